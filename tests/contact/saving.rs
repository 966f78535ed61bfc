//! A loaded run goes on as the original does, and an edited save is refused or runs without a panic.

use hecs_desk::contact::{DVec2, Layers, dvec2};
use hecs_desk::prelude::*;
use hecs_desk::replay::SelfTest;
use hecs_desk::save::Format;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value, json};

use crate::cases::galperin;
use crate::geometry::{GRAVITY, ball, point, puck, rect, wall};
use crate::marching::scatter;
use crate::mayhem::round;
use crate::rig::{Game, Log, Rig, assert_at, assert_close, assert_refused, at};

/// The world of `galperin_scene`, as version 0.1 saved it. It must load for ever, so never write it again.
const GALPERIN: &str = include_str!("fixtures/galperin.json");
/// The world of `falling_scene`, as format 1 of the extras saved it. Never write it again.
const FALLING: &str = include_str!("fixtures/falling.json");

fn load(bytes: &[u8]) -> Result<Rig, Error> {
    let mut rig = Rig::new();
    rig.sim.load_bytes(bytes).map(|()| rig)
}

pub(crate) fn reloaded(rig: &mut Rig, format: Format) -> Rig {
    load(&rig.sim.save_to_bytes(format).unwrap()).unwrap()
}

/// The game that saved `GALPERIN` had no events but the layer's.
fn load_galperin(text: &str) -> Result<Rig, Error> {
    let (mut rig, schema) = (Rig::new(), Schema::new().version(1));
    rig.sim
        .set_schema(schema.upgrade_events(0, |old| Some(Game::Contact(old))));
    rig.sim.load_bytes(text.as_bytes()).map(|()| rig)
}

/// Galperin's 314 hits, stopped just after the 100th, under a sensor with one occupant despawned.
fn galperin_scene() -> Rig {
    let (mut rig, _) = galperin(1e4);
    rig.add(Shape::sensor(dvec2(0.0, 0.0), 20.0));
    let bystander = rig.add(Shape::disc(dvec2(5.0, 5.0), 1.0).immovable());
    let mut hits = 0;
    while hits < 100 {
        let contact = rig.next(9.0).unwrap();
        hits += u32::from(matches!(contact, Contact::Hit(_)));
        rig.bounce(contact, 1.0);
    }
    rig.despawn_unheard(bystander);
    rig
}

/// In a space that wraps: a sleeper on a box, a slider, a ball in flight, and a sensor of walls.
fn falling_scene() -> (Rig, [Entity; 6]) {
    let mut rig = Rig::with_space(40.0, 20, true);
    let shapes = [
        rect([0.0, 9.0], [9.0, 10.0]),
        ball(2.0, 11.0, 1.0),
        wall([20.0, 30.0], [28.0, 24.0]),
        ball(20.6, 30.8, 1.0),
        ball(6.0, 15.9, 1.0),
        Shape::sensor(dvec2(24.0, 24.0), 2.5).sensing_walls(),
    ];
    let entities = shapes.map(|shape| rig.add(shape));
    rig.run(0.5, 0.0);
    (rig, entities)
}

#[test]
fn a_save_of_the_first_release_goes_on_to_count_pi() {
    let log = load_galperin(GALPERIN).unwrap().run(f64::INFINITY, 1.0);
    let hits = log.iter().filter(|it| matches!(it.1, Contact::Hit(_)));
    assert_eq!((hits.count(), log.len()), (314 - 100, 314 - 100 + 3));
    assert_eq!(log, galperin_scene().run(f64::INFINITY, 1.0));
}

#[test]
fn a_save_with_extras_of_format_1_goes_on() {
    let [floor, sleeper, _, slider, flier, _] = falling_scene().1;
    let mut rig = load(FALLING.as_bytes()).unwrap();
    assert_close(rig.position(flier), 6.0, 15.9 - 4.9 / 4.0);
    assert_at(rig.run(1.0, 0.0).last().unwrap().0, 1.0);
    assert_close(rig.position(slider), 20.6 + 0.48 * 4.9, 30.8 - 0.36 * 4.9);
    rig.sim.despawn(floor).unwrap();
    rig.run(3.0, 0.0);
    assert_close(rig.position(sleeper), 2.0, 11.0 - 19.6 + 40.0);
}

#[test]
fn a_world_that_was_loaded_without_a_sim_goes_on_once_the_layer_is_added() {
    let (mut original, entities) = falling_scene();
    let snapshot = original.sim.schema().from_bytes(FALLING.as_bytes());
    let (world, scheduler) = snapshot.unwrap().restore().unwrap();
    let (sim, period) = (Sim::from_parts(world, scheduler), original.period);
    let mut rig = Rig { sim, period };
    // This builds an index before the bodies are whole.
    rig.seen(DVec2::ZERO, DVec2::ONE, Layers::ALL);
    rig.sim.add(contact::layer(Game::Touched));
    for entity in entities {
        assert_eq!(rig.body(entity).motion(), original.body(entity).motion());
    }
    assert_eq!(rig.run(3.0, 0.0), original.run(3.0, 0.0));
}

/// Plays the same rounds on two rigs, and saves and loads the second after every third.
#[track_caller]
fn assert_keeps_step(
    seed: u64,
    rounds: u32,
    make: impl Fn() -> Rig,
    play: impl Fn(&mut Rig, u32) -> Log,
) {
    let (mut original, mut copy) = (make(), make());
    for round in 0..rounds {
        if round % 3 == 0 {
            copy = reloaded(&mut copy, [Format::Binary, Format::Json][seed as usize % 2]);
        }
        let [expected, found] =
            [&mut original, &mut copy].map(|rig| (play(rig, round), rig.fingerprint()));
        assert!(found == expected, "seed {seed}, round {round}");
    }
}

#[test]
fn a_copy_that_is_loaded_again_and_again_keeps_step_even_if_its_grid_is_far_too_fine() {
    for (seed, bodies, rounds) in [
        (1, 300, 300),
        (2, 300, 300),
        (4, 300, 300),
        (5, 50_000, 100),
    ] {
        let make = || Rig::fenced(100.0, bodies);
        assert_keeps_step(seed, rounds, make, |rig, number| round(rig, seed, number));
    }
}

#[test]
fn so_does_a_copy_with_polygons_accelerations_and_a_space_that_wraps() {
    for seed in 6..14 {
        let make = || scatter(&mut Pcg64::seed_from_u64(seed), seed);
        let all = make().1;
        let play = |rig: &mut Rig, round: u32| {
            let rng = &mut Pcg64::seed_from_u64(seed << 8 | u64::from(round + 1));
            let entity = all[rng.random_range(4..28u32) as usize];
            let vector = point(rng, -9.0, 9.0);
            // Many are refused, and alike on both sides.
            match rng.random_range(0..9u32) {
                0 => _ = rig.sim.despawn(entity),
                1 | 2 => _ = rig.sim.set_rate(entity, (vector.x / 4.0).max(0.0)),
                3 => _ = rig.bodies().set_velocity(entity, vector),
                4 => _ = rig.bodies().set_position(entity, vector + 20.0),
                5 => _ = rig.bodies().set_radius(entity, vector.x / 4.0),
                _ => _ = rig.bodies().set_acceleration(entity, 3.0 * GRAVITY),
            }
            rig.run(0.1 * f64::from(round + 1), 0.3)
        };
        assert_keeps_step(seed, 59, || make().0, play);
    }
}

#[test]
fn a_save_between_any_two_events_gives_the_same_run() {
    let bounce = |sim: &mut Sim<Game>, fired: Fired<Game>| match fired.event {
        Game::Touched(Contact::Hit(hit)) => sim.contact()?.bounce(hit, 1.0),
        _ => Ok(()),
    };
    let (schema, sim) = (Schema::new(), galperin_scene().sim);
    let test = SelfTest::new(&schema, at(30.0));
    test.run_sim(sim, bounce).unwrap();
}

#[test]
fn a_rewind_forgets_the_bodies_of_the_future_and_a_query_works_at_once() {
    let mut rig = Rig::new();
    let disc = rig.add(puck(10.0, 1.0));
    let snapshot = rig.sim.snapshot().unwrap();
    rig.add(puck(20.0, 0.0));
    assert_eq!(rig.run(30.0, 1.0).len(), 1);
    rig.sim.restore(&snapshot).unwrap();
    let nearest = rig.bodies().nearest(dvec2(20.0, 50.0), 99.0, Layers::ALL);
    assert_eq!(
        nearest.map(|it| (it.entity, it.distance)),
        Some((disc, 9.0))
    );
    assert_eq!(rig.run(30.0, 1.0), []);
}

/// A fixture on one line, without its checksum.
fn editable(fixture: &str) -> String {
    let lines = fixture.lines().filter(|it| !it.contains("\"checksum\""));
    lines.map(str::trim).collect()
}

/// The fixture with the first value that is called `key` after the name of a `component` replaced.
fn edited(fixture: &str, component: &str, key: &str, value: &str) -> String {
    let (mut text, key) = (editable(fixture), format!("\"{key}\":"));
    let start = text.find(component).unwrap();
    let start = start + text[start..].find(&key).unwrap() + key.len();
    let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
    values.next();
    let end = start + values.byte_offset();
    text.replace_range(start..end, value);
    text
}

#[test]
fn an_edited_component_is_refused_with_the_cause() {
    let own_tag = r#"{"serial": 0, "entity": 4294967297}"#;
    for (component, key, value, cause) in [
        ("contact.body", "radius", "-1", "radius is -1.0"),
        ("contact.body", "mass", "0", "mass is 0.0"),
        ("contact.body", "rate", "-1", "rate is -1.0"),
        ("contact.body", "first", own_tag, "linked to itself"),
        ("contact.grid", "counts", "[99999999, 9]", "number of cells"),
        ("contact.grid", "version", "2", "format 2"),
        ("contact.extra", "version", "2", "format 2"),
        ("contact.wrap", "version", "2", "format 2"),
    ] {
        let text = edited(FALLING, component, key, value);
        assert_refused(load(text.as_bytes()), cause);
    }
}

/// Loads an edit of `GALPERIN` and runs it for a while, in little memory. True if it loaded.
fn try_out(text: &str) -> bool {
    let mut has_loaded = false;
    let memory = allocation_counter::measure(|| {
        let Ok(mut rig) = load_galperin(text) else {
            return;
        };
        has_loaded = true;
        rig.bodies().nearest(DVec2::ONE, f64::INFINITY, Layers::ALL);
        // A step ends only with a contact, so a timer bounds the layer's own events.
        rig.sim
            .spawn(())
            .set_after(Span::from_secs(1), Game::Whistle);
        rig.sim.parts().1.set_instant_limit(1000);
        for _ in 0..50 {
            match rig.sim.step().map(|fired| fired.map(|it| it.event)) {
                Ok(Some(Game::Touched(Contact::Hit(hit)))) => _ = rig.bodies().bounce(hit, 1.0),
                Ok(Some(Game::Touched(_))) => {}
                _ => break,
            }
        }
    });
    assert!(memory.bytes_max < 500_000, "{memory:?} for {text}");
    has_loaded
}

#[test]
fn no_number_in_a_body_or_a_grid_causes_a_panic_or_takes_much_memory() {
    for counts in [[3000, 3000], [10_000, 10_000], [1, 100_000_000]] {
        for width in [1e-7, 1e-3, 1.0] {
            let layout = json!({"corner": [-2.0, -5.0], "width": width, "counts": counts});
            assert!(try_out(&edited(
                GALPERIN,
                "contact.grid",
                "layout",
                &layout.to_string()
            )));
        }
    }
    let values = json!([0, 3, 65_535, u32::MAX, u64::MAX, 1e-300, 1e12, -1e59, 1e308]);
    let lines: Vec<&str> = GALPERIN.lines().collect();
    let start = lines.iter().position(|it| it.contains("contact.grid"));
    let end = lines.iter().rposition(|it| it.contains("\"owner\""));
    for index in start.unwrap()..=end.unwrap() {
        let last = lines[index].trim_end_matches(',').rsplit(' ').next();
        if let Some(number) = last.filter(|word| word.parse::<f64>().is_ok()) {
            for value in values.as_array().unwrap() {
                let line = lines[index].replace(number, &value.to_string());
                let copy = [&lines[..index], &[&line], &lines[index + 1..]].concat();
                try_out(&editable(&copy.join("\n")));
            }
        }
    }
}

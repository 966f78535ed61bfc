//! A loaded run goes on as the original does.

use std::fmt::Debug;

use hecs_desk::contact::{self, Contact, ContactEvent, Grid, Layers, Shape, Space, dvec2};
use hecs_desk::replay::SelfTest;
use hecs_desk::save::{Format, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::mayhem::{arena, round};
use crate::rig::{Rig, at, puck};

/// The world of `scene`, as version 0.1 saved it. It must load for ever, so never write it again.
const FIXTURE: &str = include_str!("fixtures/galperin.json");

fn schema() -> Schema<ContactEvent> {
    Schema::new().with(contact::components)
}

fn save(rig: &mut Rig, format: Format) -> Vec<u8> {
    schema()
        .snapshot(&mut rig.world, &rig.scheduler)
        .unwrap()
        .to_bytes(format)
        .unwrap()
}

fn load(bytes: &[u8]) -> Rig {
    let (world, scheduler) = schema().from_bytes(bytes).unwrap().restore().unwrap();
    Rig {
        space: Space::find(&world).unwrap(),
        world,
        scheduler,
    }
}

/// Galperin's 314 hits, stopped just after the 100th, under a sensor with one occupant despawned.
fn scene() -> Rig {
    let mut rig = Rig::with_grid(10.0, 100);
    rig.add(Shape::wall(dvec2(0.0, -5.0), dvec2(0.0, 5.0)));
    rig.add(Shape::disc(dvec2(3.0, 0.0), 0.2));
    rig.add(
        Shape::disc(dvec2(6.0, 0.0), 1.0)
            .velocity(dvec2(-1.0, 0.0))
            .mass(1e4),
    );
    rig.add(Shape::sensor(dvec2(0.0, 0.0), 20.0));
    let bystander = rig.add(Shape::disc(dvec2(5.0, 5.0), 1.0).immovable());
    let mut hits = 0;
    while hits < 100 {
        let contact = rig.next(at(9.0)).unwrap();
        hits += u32::from(matches!(contact, Contact::Hit(_)));
        rig.bounce(contact, 1.0);
    }
    rig.world.despawn(bystander).unwrap();
    rig
}

#[test]
fn a_save_of_the_first_release_goes_on_to_count_pi() {
    let log = load(FIXTURE.as_bytes()).run(f64::INFINITY);
    let (hits, left): (Vec<_>, Vec<_>) = log
        .iter()
        .partition::<Vec<&_>, _>(|entry| matches!(entry.1, Contact::Hit(_)));
    assert_eq!((hits.len(), left.len()), (314 - 100, 3));
    assert_eq!(log, scene().run(f64::INFINITY));
}

#[test]
fn a_copy_that_is_saved_and_loaded_again_and_again_keeps_step() {
    for (seed, format) in [(1, Format::Json), (2, Format::Binary), (3, Format::Binary)] {
        let (mut original, mut copy) = (arena(300), arena(300));
        for number in 0..300 {
            assert_eq!(
                round(&mut copy, seed, number),
                round(&mut original, seed, number)
            );
            assert_eq!(
                copy.scheduler.fingerprint(),
                original.scheduler.fingerprint()
            );
            if number % 5 == 0 {
                copy = load(&save(&mut copy, format));
            }
        }
    }
}

#[test]
fn a_save_between_any_two_events_gives_the_same_run() {
    let Rig {
        world, scheduler, ..
    } = scene();
    SelfTest::new(&schema(), at(30.0))
        .run(
            world,
            scheduler,
            |world, scheduler, fired| match contact::handle(
                world,
                scheduler,
                fired.entity,
                fired.event,
            )? {
                Some(Contact::Hit(hit)) => hit.bounce(world, scheduler, 1.0),
                _ => Ok(()),
            },
        )
        .unwrap();
}

#[test]
fn a_rewind_forgets_the_bodies_of_the_future_and_a_query_works_at_once() {
    let mut rig = Rig::new();
    let disc = rig.add(puck(10.0, 1.0));
    let snapshot = schema().snapshot(&mut rig.world, &rig.scheduler).unwrap();
    rig.add(puck(20.0, 0.0));
    assert_eq!(rig.run(30.0).len(), 1);
    snapshot.rewind(&mut rig.world, &mut rig.scheduler).unwrap();
    let nearest = rig
        .space
        .nearest(&rig.world, at(0.0), dvec2(20.0, 50.0), 99.0, Layers::ALL)
        .unwrap();
    assert_eq!((nearest.entity, nearest.distance), (disc, 9.0));
    assert_eq!(rig.run(30.0), []);
}

#[test]
fn an_edited_body_or_grid_is_refused_with_the_cause() {
    fn refusal<T: Serialize + DeserializeOwned + Debug>(value: &T, from: &str, to: &str) -> String {
        let text = serde_json::to_string(value).unwrap();
        serde_json::from_str::<T>(&text.replace(from, to))
            .unwrap_err()
            .to_string()
    }
    let mut rig = Rig::new();
    let disc = rig.add(puck(10.0, 1.0));
    let (body, grid) = (
        rig.body(disc),
        rig.world.get::<&Grid>(rig.space.entity()).unwrap(),
    );
    for (message, cause) in [
        (
            refusal(&*body, r#""radius":"#, r#""radius":-"#),
            "radius is -1.0",
        ),
        (refusal(&*body, r#""mass":1"#, r#""mass":0"#), "mass is 0.0"),
        (refusal(&*body, r#""rate":"#, r#""rate":-"#), "rate is -1.0"),
        (
            refusal(&*grid, r#""version":1"#, r#""version":2"#),
            "format 2",
        ),
        (
            refusal(&*grid, r#""counts":["#, r#""counts":[9999999"#),
            "number of cells",
        ),
    ] {
        assert!(message.contains(cause), "{message}");
    }
}

/// The fixture without its checksum.
fn editable() -> serde_json::Value {
    let mut save: serde_json::Value = serde_json::from_str(FIXTURE).unwrap();
    save.as_object_mut().unwrap().remove("checksum");
    save
}

/// Loads a save and runs it for a while. True if it loaded.
fn try_out(text: &str) -> bool {
    let Ok(Ok((mut world, mut scheduler))) = schema()
        .from_bytes(text.as_bytes())
        .map(|save| save.restore())
    else {
        return false;
    };
    if let Some(space) = Space::find(&world) {
        space.nearest(
            &world,
            scheduler.now(),
            dvec2(1.0, 1.0),
            f64::INFINITY,
            Layers::ALL,
        );
    }
    for _ in 0..50 {
        let Ok(Some(fired)) = scheduler.step(&mut world) else {
            break;
        };
        if let Ok(Some(Contact::Hit(hit))) =
            contact::handle(&mut world, &mut scheduler, fired.entity, fired.event)
        {
            let _refused = hit.bounce(&mut world, &mut scheduler, 1.0);
        }
    }
    true
}

/// The fixture with other components. The keys around them must keep their order.
fn with_edit(pointer: &str, value: &serde_json::Value) -> String {
    let mut text: String = FIXTURE
        .lines()
        .filter(|line| !line.contains("\"checksum\""))
        .collect();
    let mut save = editable();
    *save.pointer_mut(pointer).unwrap() = value.clone();
    for (table, name) in [(1, "contact.grid"), (2, "contact.body")] {
        let start = text.find(name).unwrap();
        let start = start + text[start..].find('[').unwrap();
        let mut values =
            serde_json::Deserializer::from_str(&text[start..]).into_iter::<serde_json::Value>();
        values.next();
        let end = start + values.byte_offset();
        text.replace_range(
            start..end,
            &save["content"]["archetypes"][table]["components"][name].to_string(),
        );
    }
    text
}

fn numbers(value: &serde_json::Value, path: String) -> Vec<String> {
    match value {
        serde_json::Value::Number(_) => vec![path],
        serde_json::Value::Array(all) => (0..all.len())
            .flat_map(|n| numbers(&all[n], format!("{path}/{n}")))
            .collect(),
        serde_json::Value::Object(all) => all
            .iter()
            .flat_map(|(key, value)| numbers(value, format!("{path}/{key}")))
            .collect(),
        _ => Vec::new(),
    }
}

#[test]
fn no_number_in_a_body_or_a_grid_causes_a_panic_or_takes_much_memory() {
    use serde_json::json;
    let layout = "/content/archetypes/1/components/contact.grid/0/layout";
    let mut edits = Vec::new();
    for counts in [[3000, 3000], [10_000, 10_000], [1, 100_000_000]] {
        for width in [1e-7, 1e-3, 1.0] {
            let value = json!({"corner": [-2.0, -5.0], "width": width, "counts": counts});
            assert!(try_out(&with_edit(layout, &value)));
            edits.push((layout.to_owned(), value));
        }
    }
    let values = json!([0, 3, 65_535, u32::MAX, u64::MAX, 1e-300, 1e12, -1e59, 1e308]);
    for path in numbers(&editable(), String::new()) {
        if path.contains("/contact.") {
            edits.extend(
                values
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|value| (path.clone(), value.clone())),
            );
        }
    }
    for (path, value) in edits {
        let text = with_edit(&path, &value);
        let bytes = allocation_counter::measure(|| _ = try_out(&text)).bytes_max;
        assert!(bytes < 500_000, "{bytes} bytes with {value} at {path}");
    }
}

#[test]
fn a_body_that_is_linked_to_itself_is_refused() {
    let link = "/content/archetypes/2/components/contact.body/3/links/first";
    let text = with_edit(
        link,
        &serde_json::json!({"serial": 3, "entity": 4_294_967_300u64}),
    );
    let error = schema()
        .from_bytes(text.as_bytes())
        .err()
        .unwrap()
        .to_string();
    assert!(error.contains("linked to itself"), "{error}");
}

#[test]
fn a_loaded_grid_that_is_far_too_fine_keeps_step() {
    let mut original = arena(50_000);
    let mut copy = load(&save(&mut original, Format::Binary));
    for number in 0..100 {
        assert_eq!(round(&mut copy, 5, number), round(&mut original, 5, number));
    }
    assert_eq!(
        copy.scheduler.fingerprint(),
        original.scheduler.fingerprint()
    );
}

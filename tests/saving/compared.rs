//! What a replay and the self-test compare, and when a replay is not compared.

use std::collections::{HashMap, HashSet};

use hecs_desk::prelude::*;
use hecs_desk::replay::{self, SelfTest};
use hecs_desk::save::Format;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Outcome;
use crate::game::FORMATS;

const END: Time = Time::from_secs(10);

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
enum Game {
    Blow,
    Echo,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Knight {
    health: u32,
    scars: HashSet<u32>,
    foes: HashMap<u32, HashSet<u32>>,
}

#[derive(Clone, Copy)]
struct Rules {
    damage: u32,
    /// How many more events each blow causes, and how far apart.
    echoes: u64,
    gap: Span,
}

const FIRST: Rules = Rules {
    damage: 1,
    echoes: 1,
    gap: Span::from_millis(500),
};

/// The crowd makes checks rare.
fn game(version: u32, crowd: usize) -> (Sim<Game>, Entity) {
    let mut sim = Sim::new();
    let schema = Schema::new().version(version).oldest_version(0);
    sim.set_schema(schema.component::<Knight>("knight"));
    let knight = Knight {
        health: 100,
        ..Knight::default()
    };
    let knight = sim.spawn((knight,)).entity();
    (0..crowd).for_each(|_| _ = sim.spawn(()));
    (sim, knight)
}

fn handle(sim: &mut Sim<Game>, fired: Fired<Game>, rules: Rules) -> Result<(), Error> {
    if fired.event == Game::Blow {
        let (mut timers, knight) = sim.on_query::<&mut Knight>(fired.entity)?;
        knight.health -= rules.damage;
        knight
            .scars
            .extend((0..9).map(|scar| knight.health * 9 + scar));
        knight
            .foes
            .insert(knight.health, knight.scars.iter().copied().collect());
        for echo in 0..rules.echoes {
            timers.send_after(rules.gap * echo, Game::Echo);
        }
    }
    Ok(())
}

/// Returns the times of the blows.
fn play(sim: &mut Sim<Game>, limit: Time, rules: Rules) -> Result<Vec<Time>, Error> {
    let mut blows = Vec::new();
    while let Some(fired) = sim.step_until(limit)? {
        blows.extend((fired.event == Game::Blow).then_some(fired.time));
        handle(sim, fired, rules)?;
    }
    Ok(blows)
}

fn record(blows: &[Time], crowd: usize, format: Format) -> Outcome<Vec<u8>> {
    let (mut sim, knight) = game(0, crowd);
    sim.record();
    for &time in blows {
        play(&mut sim, time, FIRST)?;
        sim.input(knight, Game::Blow);
    }
    play(&mut sim, END, FIRST)?;
    Ok(sim.recording_to_bytes(format)?)
}

fn five_blows() -> [Time; 5] {
    [1, 2, 3, 4, 5].map(Time::from_secs)
}

fn edited(json: &[u8], edit: impl FnOnce(&mut Value)) -> Outcome<Vec<u8>> {
    let mut file: Value = serde_json::from_slice(json)?;
    file["checksum"] = Value::Null;
    edit(&mut file["content"]);
    Ok(serde_json::to_vec(&file)?)
}

#[test]
fn a_replay_with_other_values_at_the_same_times_is_a_desync_and_hash_order_is_none() -> Outcome {
    for (format, crowd) in [
        (Format::Binary, 0),
        (Format::Json, 0),
        (Format::Binary, 200),
    ] {
        let (bytes, (mut sim, knight)) = (record(&five_blows(), crowd, format)?, game(0, 0));
        sim.replay_bytes(&bytes)?;
        assert!(sim.replay_is_compared());
        play(&mut sim, END, FIRST)?;
        assert_eq!(sim.world().get::<&Knight>(knight)?.health, 95);

        sim.replay_bytes(&bytes)?;
        for _ in 0..2 {
            let error = play(
                &mut sim,
                END,
                Rules {
                    damage: 10,
                    ..FIRST
                },
            )
            .unwrap_err();
            let Some(replay::Error::Desync { found, .. }) = error.downcast_ref() else {
                return Err(error.into());
            };
            assert_eq!(*found, Time::from_secs(if crowd == 0 { 1 } else { 5 }));
        }
    }
    Ok(())
}

#[test]
fn a_recording_that_is_saved_halfway_through_a_handler_replays() -> Outcome {
    let (mut sim, knight) = game(0, 0);
    sim.record();
    sim.input(knight, Game::Blow);
    assert!(sim.step()?.is_some());
    let bytes = sim.recording_to_bytes(Format::Binary)?;
    sim.replay_bytes(&bytes)?;
    assert_eq!(play(&mut sim, END, FIRST)?, [Time::ZERO]);
    Ok(())
}

#[test]
fn under_any_other_rules_an_old_recording_gives_each_input_at_its_time() -> Outcome {
    for seed in 0..60 {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut blows = [(); 8].map(|()| Time::from_millis(500 * random.random_range(0..12)));
        blows.sort();
        let rules = Rules {
            damage: random.random_range(1..10),
            echoes: random.random_range(0..4),
            gap: Span::from_millis(250 * random.random_range(0..5)),
        };
        let json = record(&blows, 0, Format::Json)?;
        let (version, bytes) = match seed % 3 {
            0 => (1, record(&blows, 0, Format::Binary)?),
            1 => (0, edited(&json, |it| it["rules"] = 999.into())?),
            _ => (
                0,
                edited(&json, |it| {
                    it["version"] = 1.into();
                    let fields = it.as_object_mut().unwrap();
                    fields
                        .retain(|name, _| ["version", "start", "inputs", "end"].contains(&&**name));
                })?,
            ),
        };
        let (mut sim, _) = game(version, 0);
        sim.replay_bytes(&bytes)?;
        let mut seen = play(&mut sim, Time::from_secs(3), rules)?;
        let halfway = sim.recording_to_bytes(Format::Binary)?;
        seen.extend(play(&mut sim, END, rules)?);
        assert_eq!(seen, blows, "seed {seed}");
        assert!(!sim.replay_is_compared() && !sim.is_replaying());

        let end = sim.checksum()?;
        sim.seek(Time::ZERO)?;
        play(&mut sim, END, rules)?;
        assert_eq!(sim.checksum()?, end, "seed {seed}");

        sim.replay_bytes(&halfway)?;
        assert!(!sim.replay_is_compared());
        assert_eq!(play(&mut sim, END, rules)?, blows, "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_recording_from_before_a_type_got_a_field_plays_without_being_compared() -> Outcome {
    #[derive(Clone, Serialize, Deserialize)]
    struct Armoured {
        health: u32,
        #[serde(default)]
        armour: u32,
    }

    let mut sim = Sim::<Game>::new();
    sim.set_schema(Schema::new().component::<Armoured>("knight"));
    sim.replay_bytes(&record(&five_blows(), 0, Format::Binary)?)?;
    assert!(!sim.replay_is_compared());
    let events = std::iter::from_fn(|| sim.step_until(END).transpose());
    assert_eq!(events.collect::<Result<Vec<_>, _>>()?.len(), 5);
    Ok(())
}

fn blow_each_second(sim: &mut Sim<Game>, entity: Entity) -> Outcome {
    let second = Span::from_secs(1);
    Ok(sim.on(entity)?.set_every(second, second, Game::Blow)?)
}

#[test]
fn hash_maps_and_sets_pass_the_self_test_and_keep_their_checksum() -> Outcome {
    let (mut sim, knight) = game(0, 0);
    blow_each_second(&mut sim, knight)?;
    play(&mut sim, Time::from_secs(3), FIRST)?;
    for format in FORMATS {
        let (before, bytes) = (sim.checksum()?, sim.save_to_bytes(format)?);
        sim.load_bytes(&bytes)?;
        assert_eq!(sim.checksum()?, before);
    }
    SelfTest::new(&sim.schema(), END).run_sim(sim, |sim, fired| handle(sim, fired, FIRST))?;
    Ok(())
}

#[test]
fn the_self_test_finds_a_list_that_is_in_hash_order() -> Outcome {
    let (mut sim, knight) = game(0, 0);
    sim.set_schema(sim.schema().component::<Vec<u32>>("queue"));
    blow_each_second(&mut sim, knight)?;
    let result = SelfTest::new(&sim.schema(), END).run_sim(sim, |sim, fired| {
        let queue = Vec::from_iter((0..50).collect::<HashSet<u32>>());
        sim.world_mut().insert_one(fired.entity, queue)
    });
    assert!(matches!(
        result,
        Err(replay::Error::ComponentsDiffer { name: "queue", .. })
    ));
    Ok(())
}

#[test]
fn the_self_test_finds_a_skipped_field_inside_a_flattened_one() -> Outcome {
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Outer {
        #[serde(flatten)]
        inner: Inner,
    }
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Inner {
        total: u32,
        #[serde(skip)]
        streak: u32,
    }

    let mut sim = Sim::new();
    sim.set_schema(Schema::new().component::<Outer>("outer"));
    let entity = sim.spawn((Outer::default(),)).entity();
    blow_each_second(&mut sim, entity)?;
    let result = SelfTest::new(&sim.schema(), END).run_sim(sim, |sim, fired| {
        sim.world()
            .get::<&mut Outer>(fired.entity)
            .map(|mut outer| {
                outer.inner.streak += 1;
                outer.inner.total += outer.inner.streak;
            })
    });
    assert!(matches!(
        result,
        Err(replay::Error::ComponentsDiffer { name: "outer", .. })
    ));
    Ok(())
}

#[test]
fn the_self_test_reports_a_component_that_cannot_be_serialised() {
    #[derive(Clone, Serialize, Deserialize)]
    enum Secret {
        #[serde(skip)]
        Hidden,
    }

    let mut sim = Sim::<Game>::new();
    sim.set_schema(Schema::new().component::<Secret>("secret"));
    sim.spawn((Secret::Hidden,));
    let schema = sim.schema();
    let test = SelfTest::new(&schema, END).formats(&[]);
    let error = test.run_sim(sim, |_, _| Ok::<(), Error>(())).unwrap_err();
    assert!(
        error.to_string().contains("component \"secret\""),
        "{error}"
    );
}

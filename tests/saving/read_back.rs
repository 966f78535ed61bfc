//! What `to_bytes` gives, `from_bytes` reads as the same. Anything else is refused when written.

use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};
use std::fmt::Debug;

use hecs_desk::hecs::{Component, World};
use hecs_desk::replay::{EventLog, Recording};
use hecs_desk::save::{Error, Format, Schema};
use hecs_desk::{Event, Scheduler, Span, Time};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::Outcome;
use crate::game::{FORMATS, Game, Run};

trait Stored: Component + Clone + Debug + PartialEq + Serialize + DeserializeOwned {}

impl<T: Component + Clone + Debug + PartialEq + Serialize + DeserializeOwned> Stored for T {}

/// Writes a value as a component of a save, as one of a recording's start, and as an input.
/// For each, gives what comes back or why it was not written. Reading must not fail.
fn trips<T: Stored>(value: &T, format: Format) -> Outcome<[Result<T, Error>; 3]> {
    let (schema, mut run) = (Schema::<Game>::new().component::<T>("value"), Run::empty());
    let mut with_input = Recording::start(&schema, &mut run.world, &run.scheduler)?;
    with_input.push(value.clone());
    with_input.step(&mut run.world, &mut run.scheduler)?;
    let entity = run.world.spawn((value.clone(),));
    let with_start = Recording::<_, T>::start(&schema, &mut run.world, &run.scheduler)?;
    let save = schema.snapshot(&mut run.world, &run.scheduler)?;

    let component = |mut world: World| world.remove_one::<T>(entity).unwrap();
    let replay = |bytes: Vec<u8>| Recording::<_, T>::from_bytes(&schema, &bytes).unwrap();
    Ok([
        (save.to_bytes(format))
            .map(|bytes| component(schema.from_bytes(&bytes).unwrap().restore().unwrap().0)),
        (with_start.to_bytes(format, &run.scheduler)).map(|bytes| component(replay(bytes).1)),
        (with_input.to_bytes(format, &run.scheduler))
            .map(|bytes| replay(bytes).0.inputs().next().unwrap().1.clone()),
    ])
}

fn assert_kept<T: Stored>(value: &T, format: Format) -> Outcome {
    for trip in trips(value, format)? {
        assert_eq!(&trip?, value);
    }
    Ok(())
}

fn assert_refused<T: Stored>(value: &T, format: Format) -> Outcome {
    let culprits = ["component \"value\"", "component \"value\"", "input"];
    for (trip, culprit) in trips(value, format)?.into_iter().zip(culprits) {
        let error = trip.expect_err("it was written");
        assert!(matches!(error, Error::Unwritable { .. }), "{error}");
        assert!(error.to_string().contains(culprit), "{error}");
    }
    Ok(())
}

fn assert_needs_json<T: Stored>(value: &T) -> Outcome {
    assert_refused(value, Format::Binary)?;
    assert_kept(value, Format::Json)
}

#[test]
fn binary_refuses_the_types_that_need_field_names_and_json_keeps_them() -> Outcome {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Sparse {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        shield: Option<u8>,
        health: u8,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Tagged {
        Circle { radius: f64 },
    }

    let (shield, health) = (None, 1);
    assert_needs_json(&Sparse { shield, health })?;
    assert_needs_json(&Tagged::Circle { radius: 0.25 })?;
    assert_needs_json(&json!({"speed": 1.5, "tags": [1, -2, null, "f64:inf"]}))
}

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
enum Mood {
    Calm,
    #[serde(skip)]
    #[allow(dead_code)]
    Debugging,
    Angry,
    Dead,
}

#[test]
fn binary_refuses_a_variant_that_would_load_as_its_neighbour() -> Outcome {
    assert_kept(&Mood::Calm, Format::Binary)?;
    assert_needs_json(&Mood::Angry)?;
    assert_needs_json(&Mood::Dead)?;
    assert_needs_json(&BTreeMap::from([(1, vec![Some(Mood::Angry), None])]))
}

#[test]
fn a_pending_event_that_would_load_as_another_is_refused_and_the_old_file_stays() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (schema, path) = (Schema::<Mood>::new(), folder.path().join("quick.sav"));
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    schema.save(&path, &mut world, &scheduler)?;
    let mut timers = scheduler.spawn(&mut world, ());
    timers.set_after(Span::from_secs(1), Mood::Angry);
    let error = schema.save(&path, &mut world, &scheduler).unwrap_err();
    assert!(error.to_string().contains("\"scheduled\""), "{error}");
    assert_eq!(schema.load(&path)?.0.len(), 0);
    Ok(())
}

#[test]
fn json_refuses_an_untagged_variant_that_would_load_as_another() -> Outcome {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Amount {
        Share(f64),
        Count(u64),
    }

    assert_kept(&Amount::Share(0.5), Format::Json)?;
    assert_refused(&Amount::Count(3), Format::Json)
}

#[test]
fn json_is_read_back_or_refused_at_every_depth_of_nesting() -> Outcome {
    let nested = |depth| (0..depth).fold(Value::Null, |inner, _| json!([inner]));
    assert_kept(&nested(100), Format::Json)?;
    for value in (115..130).map(nested) {
        for trip in trips(&value, Format::Json)?.into_iter().flatten() {
            assert_eq!(trip, value);
        }
    }
    assert_refused(&nested(130), Format::Json)
}

#[test]
fn a_collection_that_loads_in_another_order_is_written() -> Outcome {
    let sets: HashMap<u32, HashSet<u32>> = (0..40).map(|key| (key, (0..key).collect())).collect();
    let (schema, mut run) = (
        Schema::new().component::<BinaryHeap<u8>>("heap"),
        Run::empty(),
    );
    let entity = run.world.spawn((BinaryHeap::from([1u8, 5, 2, 9, 9, 3]),));
    for format in FORMATS {
        assert_kept(&sets, format)?;
        let snapshot = schema.snapshot(&mut run.world, &run.scheduler)?;
        let (mut world, _) = schema.from_bytes(&snapshot.to_bytes(format)?)?.restore()?;
        let heap: BinaryHeap<u8> = world.remove_one(entity)?;
        assert_eq!(heap.into_sorted_vec(), [1, 2, 3, 5, 9, 9]);
    }
    Ok(())
}

#[test]
fn a_recording_that_would_end_before_its_inputs_is_refused() -> Outcome {
    let (schema, mut run) = (Schema::<Game>::new(), Run::empty());
    let mut recording = Recording::start(&schema, &mut run.world, &run.scheduler)?;
    (run.scheduler).step_until(&mut run.world, Time::from_secs(5))?;
    recording.push(1u8);
    recording.step(&mut run.world, &mut run.scheduler)?;
    for format in FORMATS {
        let error = recording.to_bytes(format, &Scheduler::new()).unwrap_err();
        assert!(matches!(error, Error::Unwritable { .. }), "{error}");
    }
    Ok(())
}

#[test]
fn a_log_holds_events_that_no_save_could() -> Outcome {
    let (mut world, mut scheduler, mut log) = (World::new(), Scheduler::new(), EventLog::new());
    for mood in [Mood::Debugging, Mood::Angry, Mood::Dead] {
        scheduler.spawn(&mut world, ()).send(mood);
    }
    while let Some(fired) = scheduler.step(&mut world)? {
        log.record::<Mood>(&fired, &scheduler);
        log.add_hash(u64::MAX);
    }
    for format in FORMATS {
        let loaded = EventLog::from_bytes(&log.to_bytes(format)?)?;
        assert_eq!(loaded.events(), log.events());
        assert_eq!(loaded.events()[1].kind, "Angry");
    }
    Ok(())
}

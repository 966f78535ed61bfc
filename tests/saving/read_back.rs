//! What `to_bytes` gives, `from_bytes` reads. What it would not is refused when written.

use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};
use std::fmt::Debug;
use std::net::Ipv4Addr;

use hecs_desk::hecs::Component;
use hecs_desk::replay::EventLog;
use hecs_desk::save::{Error, Format, Schema};
use hecs_desk::{Event, Sim, Span};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::Outcome;
use crate::game::{FORMATS, Run};

trait Stored: Component + Clone + Debug + PartialEq + Serialize + DeserializeOwned {}

impl<T: Component + Clone + Debug + PartialEq + Serialize + DeserializeOwned> Stored for T {}

#[derive(Clone, Serialize, Deserialize)]
struct Carrying<T>(T);

impl<T: Stored> Event for Carrying<T> {
    type Kind = ();

    fn kind(&self) {}
}

/// Writes a value as a component of a save, as one of a recording's start, and as an input.
/// For each, gives what comes back or why it was not written. Reading must not fail.
fn trips<T: Stored>(value: &T, format: Format) -> Outcome<[Result<T, hecs_desk::Error>; 3]> {
    let mut sim = Sim::<Carrying<T>>::new();
    sim.set_schema(Schema::new().component::<T>("value"));
    let entity = sim.spawn(()).entity();
    sim.record();
    sim.input(entity, Carrying(value.clone()));
    sim.step()?;
    let with_input = sim.recording_to_bytes(format);
    sim.world_mut().insert_one(entity, value.clone())?;
    sim.record();
    let (save, with_start) = (sim.save_to_bytes(format), sim.recording_to_bytes(format));

    let component = |sim: &mut Sim<_>| sim.world_mut().remove_one::<T>(entity).unwrap();
    Ok([
        save.map(|it| sim.load_bytes(&it).map(|()| component(&mut sim)).unwrap()),
        with_start.map(|it| sim.replay_bytes(&it).map(|()| component(&mut sim)).unwrap()),
        with_input.map(|it| {
            sim.replay_bytes(&it).unwrap();
            sim.step().unwrap().unwrap().event.0
        }),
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
        assert!(
            matches!(error.downcast_ref(), Some(Error::Unwritable { .. })),
            "{error}"
        );
        assert!(error.to_string().contains(culprit), "{error}");
    }
    Ok(())
}

fn assert_kept_by_both<T: Stored>(value: &T) -> Outcome {
    FORMATS
        .into_iter()
        .try_for_each(|format| assert_kept(value, format))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
enum Tagged<T> {
    Holds { value: T },
}

#[test]
fn every_serde_attribute_works_in_both_formats() -> Outcome {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "UPPERCASE")]
    struct Sparse {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        shield: Option<u8>,
        #[serde(flatten)]
        more: BTreeMap<String, Loose>,
        health: u8,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Marker;
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Marked(Marker),
        // An address has one form for text and another for binary formats.
        Host(Ipv4Addr),
        Beside(Adjacent),
        Float(f32),
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "t", content = "c")]
    enum Adjacent {
        Pair(i64, char),
        Moody(Mood),
        #[serde(other)]
        Unknown,
    }

    let beside = [
        Adjacent::Pair(-1, 'é'),
        Adjacent::Moody(Mood::Angry),
        Adjacent::Unknown,
    ];
    let others = [
        Loose::Marked(Marker),
        Loose::Host(Ipv4Addr::LOCALHOST),
        Loose::Float(f32::INFINITY),
    ];
    let all = beside
        .map(Loose::Beside)
        .into_iter()
        .chain(others)
        .enumerate();
    let more = all.map(|(key, value)| (key.to_string(), value)).collect();
    let (shield, health) = (None, 1);
    assert_kept_by_both(&Sparse {
        shield,
        more,
        health,
    })?;
    assert_kept_by_both(&Tagged::Holds {
        value: (0.25, Some(Some(3))),
    })?;
    assert_kept_by_both(&json!({"speed": 1.5, "tags": [1, -2, null, "f64:inf"]}))
}

#[test]
fn nested_options_and_tuples_as_keys_are_kept() -> Outcome {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Wrapped(Option<Option<Mood>>);

    let moods = [None, Some(None), Some(Some(Mood::Angry))];
    let nested: Vec<_> = moods
        .into_iter()
        .map(Wrapped)
        .map(Some)
        .chain([None])
        .collect();
    let values = (
        nested,
        [Some(()), None],
        [Some(Value::Null), None],
        i128::MIN,
    );
    assert_kept_by_both(&values)?;
    assert_kept_by_both(&Tagged::Holds {
        value: (
            values.0,
            values.1,
            values.2,
            u64::MAX,
            BTreeMap::from([((1, 2), 3)]),
        ),
    })?;
    assert_kept_by_both(&BTreeMap::from([((1, 2), u128::MAX)]))
}

#[test]
fn a_type_that_changes_on_loading_is_refused() -> Outcome {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Cached {
        #[serde(skip_deserializing)]
        hits: u8,
    }

    for format in FORMATS {
        assert_kept(&Cached { hits: 0 }, format)?;
        assert_refused(&Cached { hits: 3 }, format)?;
    }
    Ok(())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Weapon {
    Club { damage: u8 },
    Bow { damage: u8, arrows: u8 },
}

#[test]
fn an_untagged_variant_that_would_load_as_an_earlier_one_is_refused() -> Outcome {
    assert_kept_by_both(&Weapon::Club { damage: 1 })?;
    for (format, arrows) in FORMATS.into_iter().zip([0, 9]) {
        let bow = Weapon::Bow { damage: 1, arrows };
        assert_refused(&bow, format)?;
        assert_refused(&HashMap::from([(1, vec![Some(bow)])]), format)?;
    }
    Ok(())
}

#[test]
fn an_event_that_would_load_as_another_is_refused_wherever_it_waits() {
    #[derive(Clone, Event, Serialize, Deserialize)]
    enum Gift {
        World(Weapon),
        #[event(system)]
        System(Weapon),
    }

    for (way, culprit) in ["scheduled", "scheduled", "news", "input"]
        .into_iter()
        .enumerate()
    {
        let (mut sim, bow) = (
            Sim::<Gift>::new(),
            Weapon::Bow {
                damage: 1,
                arrows: 2,
            },
        );
        let entity = sim.spawn(()).entity();
        match way {
            0 => _ = sim.send(entity, Gift::World(bow)),
            1 => _ = sim.send(entity, Gift::System(bow)),
            2 => sim.tell(entity, Gift::World(bow)),
            _ => sim.input(entity, Gift::World(bow)),
        }
        let error = sim.save_to_bytes(Format::Binary).unwrap_err().to_string();
        assert!(
            error.contains(culprit) && error.contains("another value"),
            "{error}"
        );
    }
}

#[test]
fn enums_and_options_count_towards_the_limit_of_nesting() -> Outcome {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Chain {
        End,
        Link(Box<Chain>),
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Shell(Option<Box<Shell>>);

    let chain = |depth| (0..depth).fold(Chain::End, |inner, _| Chain::Link(inner.into()));
    let shell = |depth| (0..depth).fold(Shell(None), |inner, _| Shell(Some(inner.into())));
    assert_kept_by_both(&(chain(100), shell(100)))?;
    assert_refused(&chain(410), Format::Binary)?;
    assert_refused(&shell(410), Format::Binary)
}

#[test]
fn a_type_that_cannot_read_what_it_writes_is_refused() -> Outcome {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Forgetful {
        #[serde(skip_serializing)]
        needed: u8,
    }

    FORMATS
        .into_iter()
        .try_for_each(|format| assert_refused(&Forgetful { needed: 1 }, format))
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
fn a_variant_after_one_that_is_skipped_loads_as_itself() -> Outcome {
    assert_kept_by_both(&BTreeMap::from([(
        1,
        vec![Mood::Calm, Mood::Angry, Mood::Dead],
    )]))?;
    let mut sim = Sim::<Mood>::new();
    sim.spawn(()).set_after(Span::from_secs(1), Mood::Angry);
    let bytes = sim.save_to_bytes(Format::Binary)?;
    sim.load_bytes(&bytes)?;
    assert_eq!(sim.step()?.map(|it| it.event), Some(Mood::Angry));
    Ok(())
}

#[test]
fn a_value_is_read_back_or_refused_at_every_depth_of_nesting() -> Outcome {
    let nested = |depth| (0..depth).fold(Value::Null, |inner, _| Value::Array(vec![inner]));
    for (format, too_deep) in [(Format::Json, 130), (Format::Binary, 400)] {
        assert_kept(&nested(100), format)?;
        for value in (115..130).map(nested) {
            for trip in trips(&value, format)?.into_iter().flatten() {
                assert_eq!(trip, value);
            }
        }
        assert_refused(&nested(too_deep), format)?;
    }
    Ok(())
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
fn a_log_holds_events_that_no_save_could() -> Outcome {
    let mut sim = Sim::<Mood>::new();
    sim.add(EventLog::new());
    for mood in [Mood::Debugging, Mood::Angry, Mood::Dead] {
        sim.spawn(()).send(mood);
        sim.step()?;
        (sim.layer_mut::<EventLog>().ok_or("no log")?).add_hash(u64::MAX);
    }
    let log = sim.layer::<EventLog>().ok_or("no log")?;
    for format in FORMATS {
        let loaded = EventLog::from_bytes(&log.to_bytes(format)?)?;
        assert_eq!(loaded.events(), log.events());
        assert_eq!(loaded.events()[1].kind, "Angry");
    }
    Ok(())
}

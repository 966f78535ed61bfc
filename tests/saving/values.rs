//! Values come back bit for bit, however they are nested.

use std::collections::BTreeMap;

use hecs_desk::Span;
use hecs_desk::hecs::{Component, Entity};
use hecs_desk::save::{Format, Schema};
use ordered_float::OrderedFloat;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Outcome;
use crate::game::{FORMATS, Game, Run};

fn round_trip<T>(value: &T, format: Format) -> Outcome<T>
where
    T: Component + Clone + Serialize + DeserializeOwned,
{
    let (schema, mut run) = (Schema::new().component::<T>("value"), Run::empty());
    let entity = run.world.spawn((value.clone(),));
    let bytes = schema
        .snapshot(&mut run.world, &run.scheduler)?
        .to_bytes(format)?;
    Ok(schema.from_bytes(&bytes)?.restore()?.0.remove_one(entity)?)
}

#[test]
fn every_kind_of_f64_keeps_its_bits() -> Outcome {
    let mut random = Pcg32::seed_from_u64(1);
    let mut values = vec![
        -0.0,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
        -f64::NAN,
        f64::MAX,
    ];
    values.extend([1, 0x7ff8_0000_dead_beef].map(f64::from_bits));
    values.extend((0..20_000).map(|_| f64::from_bits(random.random())));
    for format in FORMATS {
        let bits = round_trip(&values, format)?.into_iter().map(f64::to_bits);
        assert!(
            bits.eq(values.iter().map(|value| value.to_bits())),
            "{format:?}"
        );
    }
    Ok(())
}

#[test]
fn every_kind_of_f32_keeps_its_bits() -> Outcome {
    let mut random = Pcg32::seed_from_u64(1);
    // The last comes back one bit off if it is parsed as an `f64` and then narrowed.
    let mut values = vec![
        -0.0,
        f32::INFINITY,
        f32::NAN,
        f32::MAX,
        f32::from_bits(1),
        7.038531e-26,
    ];
    values.extend((0..20_000).map(|_| f32::from_bits(random.random())));
    for format in FORMATS {
        let bits = round_trip(&values, format)?.into_iter().map(f32::to_bits);
        assert!(
            bits.eq(values.iter().map(|value| value.to_bits())),
            "{format:?}"
        );
    }
    Ok(())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Point,
    Circle(f32),
    Line(f64, f64),
    Ring {
        radii: [f64; 2],
        owners: BTreeMap<Entity, Option<f64>>,
        id: u128,
    },
}

#[test]
fn infinity_survives_at_any_depth() -> Outcome {
    let owners = BTreeMap::from([(Entity::DANGLING, Some(f64::INFINITY))]);
    let shapes = vec![
        Shape::Point,
        Shape::Circle(f32::INFINITY),
        Shape::Line(0.1, f64::NEG_INFINITY),
        Shape::Ring {
            radii: [f64::INFINITY, 2.0],
            owners,
            id: u128::MAX,
        },
    ];
    for format in FORMATS {
        assert_eq!(round_trip(&shapes, format)?, shapes);
    }
    Ok(())
}

#[test]
fn infinity_survives_in_a_pending_event() -> Outcome {
    let mut run = Run::empty();
    let mut timers = run.scheduler.spawn(&mut run.world, ());
    timers.send_after(Span::from_secs(1), Game::Poke(f64::INFINITY));
    let Run {
        mut world,
        mut scheduler,
        ..
    } = run.copy(Format::Json)?;
    let event = scheduler.step(&mut world)?.map(|fired| fired.event);
    assert_eq!(event, Some(Game::Poke(f64::INFINITY)));
    Ok(())
}

#[test]
fn text_that_looks_like_a_float_stays_text() -> Outcome {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Cell {
        Number(f64),
        Text(String),
    }

    let texts = [
        "f64:inf",
        "str:f64:inf",
        "str:",
        "inf",
        "1.5",
        "é€",
        "a \"b\" \\",
        " \r\n",
    ];
    let mut cells = texts.map(|text| Cell::Text(text.into())).to_vec();
    cells.push(Cell::Number(f64::INFINITY));
    assert_eq!(round_trip(&cells, Format::Json)?, cells);
    let keys = BTreeMap::from(texts.map(|text| (text.to_owned(), text.to_owned())));
    assert_eq!(round_trip(&keys, Format::Json)?, keys);
    Ok(())
}

#[test]
fn floats_may_be_the_keys_of_a_map() -> Outcome {
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    #[serde(from = "f64", into = "f64")]
    struct Key(OrderedFloat<f64>);

    impl From<f64> for Key {
        fn from(value: f64) -> Self {
            Self(value.into())
        }
    }

    impl From<Key> for f64 {
        fn from(key: Key) -> Self {
            key.0.into()
        }
    }

    let map = BTreeMap::from([(Key::from(0.1), 1), (Key::from(f64::INFINITY), 2)]);
    assert_eq!(round_trip(&map, Format::Json)?, map);
    Ok(())
}

#[test]
fn an_option_inside_an_option_is_kept() -> Outcome {
    for format in FORMATS {
        for nested in [None, Some(None), Some(Some(3u8))] {
            assert_eq!(round_trip(&nested, format)?, nested);
        }
    }
    Ok(())
}

/// serde buffers these types' values before it knows what they are.
#[test]
fn json_keeps_numbers_in_tagged_flattened_and_free_form_values() -> Outcome {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Tagged {
        Disc {
            radius: f32,
            #[serde(flatten)]
            more: BTreeMap<String, f64>,
        },
    }

    let mut random = Pcg32::seed_from_u64(1);
    let discs: Vec<_> = (-37..37)
        .map(|power| Tagged::Disc {
            radius: random.random::<f32>() * 10f32.powi(power),
            more: BTreeMap::from([("mass".into(), random.random::<f64>() * 1e8f64.powi(power))]),
        })
        .collect();
    assert_eq!(round_trip(&discs, Format::Json)?, discs);
    let free: serde_json::Value =
        serde_json::from_str("[1.50, 1e3, -0.0, -7, 0.1, 123456789012345678901234567890]")?;
    assert_eq!(round_trip(&free, Format::Json)?, free);
    Ok(())
}

#[test]
fn a_number_that_was_saved_with_all_its_digits_is_a_number_in_any_build() -> Outcome {
    #[derive(Clone, hecs_desk::Event, Serialize, Deserialize)]
    struct Tick;

    let mut sim = hecs_desk::Sim::<Tick>::new();
    sim.set_schema(hecs_desk::save::Schema::new().component::<serde_json::Value>("value"));
    let entity = sim.spawn((serde_json::Value::from("here"),)).entity();
    let text = String::from_utf8(sim.save_to_bytes(Format::Json)?)?;
    let text = text.replace(r#""here""#, r#"{"$serde_json::private::Number": "1.50"}"#);
    let lines: Vec<_> = text.lines().filter(|it| !it.contains("checksum")).collect();
    sim.load_bytes(lines.concat().as_bytes())?;
    assert_eq!(
        sim.world().get::<&serde_json::Value>(entity)?.as_f64(),
        Some(1.5)
    );
    Ok(())
}

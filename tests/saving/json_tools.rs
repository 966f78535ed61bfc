//! JSON saves that have been through other tools, and values that JSON has no form for.

use std::collections::BTreeMap;

use hecs_desk::prelude::*;
use hecs_desk::save::{self, Format, Header};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Outcome;
use crate::game::Game;

/// Sorts the keys and escapes all but ASCII, as Python can, and takes each number through a double,
/// as JavaScript does.
fn rewrite(value: &Value) -> String {
    let quote = |text: &str| {
        let units = text.encode_utf16().map(|unit| match unit {
            0x61..=0x7a => char::from(unit as u8).to_string(),
            _ => format!("\\u{unit:04x}"),
        });
        format!("\"{}\"", units.collect::<String>())
    };
    match value {
        Value::String(text) => quote(text),
        Value::Number(number) => (number.as_f64().unwrap() + 0.0).to_string(),
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(rewrite).collect::<Vec<_>>().join(",")
        ),
        Value::Object(fields) => {
            let sorted: BTreeMap<_, _> = fields.iter().collect();
            let fields = sorted
                .iter()
                .map(|(key, value)| format!("{}:{}", quote(key), rewrite(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
        }
        _ => value.to_string(),
    }
}

fn through_tools(json: &[u8]) -> Outcome<Vec<u8>> {
    Ok(rewrite(&serde_json::from_slice(json)?).into_bytes())
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Tree {
    Leaf,
    Text(String),
    Unsigned(u64),
    Signed(i64),
    Wide(u128, i128),
    Unit(Option<()>),
    Maybe(Option<Option<Option<Box<Tree>>>>),
    Grid(BTreeMap<(i32, i32), Tree>),
    Numbered(BTreeMap<Option<u64>, bool>),
    Named { entries: BTreeMap<String, Tree> },
    Keyed(BTreeMap<Tree, Tree>),
}

fn tree(random: &mut Pcg32, depth: u32) -> Tree {
    let texts = [
        "é€😀",
        "int:5",
        "key:[1]",
        "some:",
        "str:",
        "f64:-0",
        "\"",
        "null",
        "",
    ];
    let text = texts[random.random_range(0..texts.len())].to_owned();
    let bits = random.random::<u128>() >> random.random_range(0..128);
    let (levels, sign) = (
        random.random_range(0..4),
        [1, -1][random.random_range(0..2)],
    );
    let kind = random.random_range(0..if depth == 0 { 7 } else { 11 });
    let mut child = || tree(random, depth - 1);
    match kind {
        0 => Tree::Leaf,
        1 => Tree::Text(text),
        2 => Tree::Unsigned(bits as u64),
        3 => Tree::Signed((bits as i64).wrapping_mul(sign)),
        4 => Tree::Wide(bits, (bits as i128).wrapping_mul(sign.into())),
        5 => Tree::Unit((levels > 1).then_some(())),
        6 => Tree::Numbered([(None, true), (Some(bits as u64), false)].into()),
        7 => {
            let inner = (levels > 2).then(|| Box::new(child()));
            Tree::Maybe((levels > 0).then_some((levels > 1).then_some(inner)))
        }
        8 => Tree::Grid((0..levels).map(|x| ((x, -x), child())).collect()),
        9 => Tree::Named {
            entries: [(text, child())].into(),
        },
        _ => Tree::Keyed((0..levels).map(|_| (child(), child())).collect()),
    }
}

#[test]
fn any_value_comes_back_from_both_formats_and_through_other_tools() -> Outcome {
    let mut sim = Sim::<Game>::new();
    sim.set_schema(Schema::new().component::<Tree>("tree"));
    let (entity, mut random) = (sim.spawn(()).entity(), Pcg32::seed_from_u64(1));
    for _ in 0..300 {
        let tree = tree(&mut random, 3);
        sim.world_mut().insert_one(entity, tree.clone())?;
        let (binary, json) = (
            sim.save_to_bytes(Format::Binary)?,
            sim.save_to_bytes(Format::Json)?,
        );
        for bytes in [binary, through_tools(&json)?, json] {
            sim.load_bytes(&bytes)?;
            assert_eq!(*sim.world().get::<&Tree>(entity)?, tree);
        }
    }
    Ok(())
}

#[test]
fn a_save_and_a_recording_are_the_same_game_after_their_numbers_went_through_doubles() -> Outcome {
    let mut sim = Sim::<Game>::new();
    sim.set_schema(Schema::new().component::<[f64; 3]>("floats"));
    sim.set_note("Château");
    // The handle has a generation of 2³⁰.
    let entity = Entity::from_bits(1 << 62).ok_or("no handle")?;
    sim.world_mut()
        .spawn_at(entity, ([-0.0, 1.0, 1.234_567_890_123_456_7e19],));
    sim.set_rate(entity, 0.7)?;
    sim.on(entity)?.send_at(Time::NEVER, Game::Pulse);
    let late = Time::from_ticks((1 << 60) + 1);
    sim.step_until(late)?;
    let (save, before) = (
        through_tools(&sim.save_to_bytes(Format::Json)?)?,
        sim.checksum()?,
    );
    sim.record();
    sim.input(entity, Game::Poke(-0.0));
    while sim.step_until(late)?.is_some() {}
    let (recording, after) = (
        through_tools(&sim.recording_to_bytes(Format::Json)?)?,
        sim.checksum()?,
    );

    sim.load_bytes(&save)?;
    assert_eq!(sim.on(entity)?.scheduled().rate(), 0.7);
    assert_eq!(
        (sim.checksum()?, Header::from_bytes(&save)?.time),
        (before, late)
    );
    sim.replay_bytes(&recording)?;
    while sim.step_until(late)?.is_some() {}
    assert!(sim.replay_is_compared() && sim.checksum()? == after);
    Ok(())
}

#[test]
fn the_old_spellings_of_integers_options_and_strings_are_read() -> Outcome {
    type Old = (u128, u64, Option<Option<u8>>, BTreeMap<String, String>);
    let mut sim = Sim::<Game>::new();
    sim.set_schema(Schema::new().component::<Old>("old"));
    let entity = sim.world_mut().spawn((Old::default(),));
    let mut file: Value = serde_json::from_slice(&sim.save_to_bytes(Format::Json)?)?;
    file["checksum"] = Value::Null;
    file["content"]["version"] = 2.into();
    file["content"]
        .as_object_mut()
        .ok_or("no content")?
        .remove("inputs");
    let values = format!(r#"[{},{},3,{{"key:1":"int:5"}}]"#, u128::MAX, u64::MAX);
    sim.load_bytes(
        file.to_string()
            .replace("[0,0,null,{}]", &values)
            .as_bytes(),
    )?;
    let texts = [("key:1".into(), "int:5".into())].into();
    assert_eq!(
        *sim.world().get::<&Old>(entity)?,
        (u128::MAX, u64::MAX, Some(Some(3)), texts)
    );
    Ok(())
}

#[test]
fn an_old_file_still_has_its_checksum_verified() -> Outcome {
    let path = format!("{}/saving/fixtures/log-v1.json", env!("CARGO_MANIFEST_DIR"));
    let edited = std::fs::read_to_string(path)?.replace("Shoot", "Shout");
    let result = hecs_desk::replay::EventLog::from_bytes(edited.as_bytes());
    assert!(matches!(result, Err(save::Error::Edited { .. })));
    Ok(())
}

#[test]
fn a_save_in_utf_16_is_told_to_be_utf_8() -> Outcome {
    let mut sim = Sim::<Game>::new();
    let json = String::from_utf8(sim.save_to_bytes(Format::Json)?)?;
    for text in [format!("\u{feff}{json}"), json] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<_> = text.encode_utf16().flat_map(order).collect();
            let error = sim.load_bytes(&bytes).unwrap_err().to_string();
            assert!(error.contains("a JSON save must be UTF-8"), "{error}");
        }
    }
    Ok(())
}

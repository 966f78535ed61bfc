//! Whatever is done to a file, reading it neither panics, hangs nor takes much memory.

use std::io::{Read, Write};

use hecs_desk::save::{Error, Format, Snapshot};
use lz4_flex::frame::{FrameDecoder, FrameEncoder};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::{Value, json};

use crate::Outcome;
use crate::fixtures;
use crate::game::{FORMATS, Game, Run, binary_save, schema};

/// The saves are a few kilobytes, and a scheduler's calendar takes some hundreds.
const MOST_BYTES: u64 = 4 << 20;
const ROUNDS: usize = 1000;

fn busy_game() -> Outcome<Run> {
    let mut run = Run::new(4, 9);
    run.steps(60)?;
    Ok(run)
}

fn mutate_bytes(original: &[u8], random: &mut Pcg32) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.random_range(1..=2) {
        let at = random.random_range(0..bytes.len());
        let end = (at + random.random_range(1..12)).min(bytes.len());
        match random.random_range(0..6) {
            0 => bytes[at] ^= 1 << random.random_range(0..8),
            1 => bytes[at] = random.random(),
            2 => bytes.truncate(at + 1),
            3 if at > 0 => drop(bytes.drain(at..end)),
            // The largest length or id that a variable-length integer can hold.
            4 => drop(bytes.splice(at..=at, [0xff; 9].into_iter().chain([1]))),
            _ => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        }
    }
    bytes
}

/// Changes one node of a JSON tree, which leaves it well formed.
fn mutate_tree(node: &mut Value, random: &mut Pcg32) {
    let mut children: Vec<_> = match node {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && random.random_range(0..12) > 0 {
        let index = random.random_range(0..children.len());
        return mutate_tree(children.swap_remove(index), random);
    }
    let extremes = [
        0,
        1,
        u64::from(u32::MAX),
        (1 << 33) - 1,
        1 << 62,
        u64::MAX - 1,
        u64::MAX,
    ];
    match (&mut *node, random.random_range(0..4)) {
        (Value::Array(items), 0) => items.extend(items.first().cloned()),
        (Value::Array(items), 1) => drop(items.pop()),
        (Value::Array(items), 2) => items.reverse(),
        (Value::Number(number), 0) => *node = json!(number.as_u64().unwrap_or(0) ^ 1),
        (_, 3) => *node = [json!(null), json!(-1), json!("x")][random.random_range(0..3)].clone(),
        _ => *node = json!(extremes[random.random_range(0..extremes.len())]),
    }
}

/// Loads into a running game. True if that succeeded, and then the game must be able to run.
fn load(running: &mut Run, read: impl FnOnce() -> Result<Snapshot<Game>, Error>) -> Outcome<bool> {
    let before = running.bytes(Format::Binary)?;
    let (world, scheduler) = (&mut running.world, &mut running.scheduler);
    let mut result = Ok(());
    let memory = allocation_counter::measure(|| {
        result = read().and_then(|snapshot| snapshot.rewind(world, scheduler));
    });
    assert!(memory.bytes_max < MOST_BYTES, "{memory:?}");
    if result.is_err() {
        assert_eq!(running.bytes(Format::Binary)?, before);
        return Ok(false);
    }
    for _ in 0..30 {
        // Handlers may fail on a world that was edited, but the scheduler must not.
        let now = running.scheduler.now();
        let Ok(Some(fired)) = running.scheduler.step(&mut running.world) else {
            break;
        };
        assert!(fired.time >= now);
        _ = running.handle(fired);
    }
    Ok(true)
}

#[test]
fn a_damaged_file_is_refused_unless_it_means_the_same() -> Outcome {
    let (schema, mut random) = (schema(), Pcg32::seed_from_u64(1));
    let mut running = Run::new(0, 3);
    for format in FORMATS {
        let original = busy_game()?.bytes(format)?;
        for _ in 0..ROUNDS {
            let bytes = mutate_bytes(&original, &mut random);
            if load(&mut running, || schema.from_bytes(&bytes))? {
                assert_eq!(schema.from_bytes(&bytes)?.to_bytes(format)?, original);
            }
        }
    }
    Ok(())
}

#[test]
fn damaged_content_of_format_1_does_no_harm() -> Outcome {
    let (schema, mut random) = (fixtures::schema(), Pcg32::seed_from_u64(2));
    let original = std::fs::read(fixtures::path("save", "v1.bin"))?.split_off(27);
    let mut loaded = 0;
    for _ in 0..3 * ROUNDS {
        let bytes = binary_save(&mutate_bytes(&original, &mut random));
        let memory = allocation_counter::measure(|| {
            loaded += usize::from(
                schema
                    .from_bytes(&bytes)
                    .and_then(|it| it.restore())
                    .is_ok(),
            );
        });
        assert!(memory.bytes_max < MOST_BYTES, "{memory:?}");
    }
    assert!((30..2 * ROUNDS).contains(&loaded), "{loaded}");
    Ok(())
}

#[test]
fn damaged_content_under_a_matching_checksum_does_no_harm() -> Outcome {
    let (schema, mut random, mut running) = (schema(), Pcg32::seed_from_u64(5), busy_game()?);
    let body = running.bytes(Format::Binary)?.split_off(27);
    let (header, rest) = body.split_at(13 + usize::from(body[1]));
    let (mut original, mut loaded) = (Vec::new(), 0);
    FrameDecoder::new(&rest[8..]).read_to_end(&mut original)?;
    for _ in 0..ROUNDS {
        let content = mutate_bytes(&original, &mut random);
        let mut body = FrameEncoder::new([header, &(content.len() as u64).to_le_bytes()].concat());
        body.write_all(&content)?;
        let bytes = binary_save(&body.finish()?);
        loaded += usize::from(load(&mut running, || schema.from_bytes(&bytes))?);
    }
    assert!(
        (10..ROUNDS / 2).contains(&loaded),
        "both outcomes are covered: {loaded}"
    );
    Ok(())
}

#[test]
fn well_formed_edits_without_a_checksum_do_no_harm() -> Outcome {
    let (schema, mut random, mut running) = (schema(), Pcg32::seed_from_u64(3), busy_game()?);
    let original: Value = serde_json::from_slice(&running.bytes(Format::Json)?)?;
    let mut loaded = 0;
    for _ in 0..2 * ROUNDS {
        let mut tree = original["content"].clone();
        mutate_tree(&mut tree, &mut random);
        let text = json!({"file": original["file"], "content": tree}).to_string();
        loaded += usize::from(load(&mut running, || schema.from_bytes(text.as_bytes()))?);
    }
    assert!(
        (30..ROUNDS).contains(&loaded),
        "both outcomes are covered: {loaded}"
    );
    Ok(())
}

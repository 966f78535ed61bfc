//! A bad save gives an error that names the cause, and leaves the running game alone.

use hecs_desk::Span;
use hecs_desk::save::{Error, Format, Schema};
use serde_json::{Value, json};

use crate::Outcome;
use crate::game::{Energy, FORMATS, Game, Run, binary_save, schema};

/// Entities 0 and 1 share archetype 1, and 2 is free. Entity 0 has a rate and a period.
fn small_game() -> Outcome<Run> {
    let mut run = Run::empty();
    let mut timers = run.scheduler.spawn(&mut run.world, (Energy(1.5),));
    timers.set_rate(2.0)?;
    timers.set_every(Span::from_secs(1), Span::from_secs(1), Game::Pulse)?;
    run.scheduler.spawn(&mut run.world, (Energy(2.5),));
    let gone = run.world.spawn(());
    run.world.despawn(gone)?;
    Ok(run)
}

/// Edits a save as a careful cheat would, without leaving a checksum, and loads it into a game.
fn refusal(pointer: &str, value: Value) -> Outcome<String> {
    let mut file: Value = serde_json::from_slice(&small_game()?.bytes(Format::Json)?)?;
    *file["content"]
        .pointer_mut(pointer)
        .ok_or(pointer.to_owned())? = value;
    file.as_object_mut()
        .ok_or("not an object")?
        .remove("checksum");

    let mut running = small_game()?;
    running.steps(3)?;
    let before = running.bytes(Format::Binary)?;
    let result = schema().from_bytes(file.to_string().as_bytes());
    let result = result.and_then(|save| save.rewind(&mut running.world, &mut running.scheduler));
    let error = result.err().ok_or(format!("{pointer} was accepted"))?;
    assert_eq!(running.bytes(Format::Binary)?, before);
    running.steps(1)?;
    Ok(error.to_string())
}

fn assert_refused(cases: impl IntoIterator<Item = (&'static str, Value, &'static str)>) -> Outcome {
    for (pointer, value, cause) in cases {
        let message = refusal(pointer, value)?;
        assert!(message.contains(cause), "{pointer}: {message}");
    }
    Ok(())
}

#[test]
fn a_period_of_zero_or_a_nan_or_negative_rate_is_refused() -> Outcome {
    let rate = "/archetypes/1/components/scheduled/0/clock/rate";
    assert_refused([
        (
            "/archetypes/1/components/scheduled/0/events/0/period",
            json!(0),
            "period of zero",
        ),
        (rate, json!(f64::NAN.to_bits()), "NaN"),
        (rate, json!((-1f64).to_bits()), "-1"),
    ])
}

#[test]
fn handles_that_hecs_would_choke_on_are_refused() -> Outcome {
    let handle = |id: u32| json!((1u64 << 32) + u64::from(id));
    assert_refused([
        ("/archetypes/1/entities/1", handle(u32::MAX), "out of range"),
        ("/free/0", handle(4_000_000_000), "out of range"),
        ("/archetypes/1/entities/1", handle(0), "occurs twice"),
        ("/free/0", handle(1), "occurs twice"),
        ("/free/0", json!(2), "Entity"),
    ])
}

#[test]
fn columns_that_do_not_fit_are_refused() -> Outcome {
    let energy = "/archetypes/1/components/energy";
    assert_refused([
        (
            energy,
            json!([1.0]),
            "\"energy\" has 1 values for 2 entities",
        ),
        (energy, json!([1.0, 2.0, 3.0]), "\"energy\""),
        (energy, json!([1.0, null]), "\"energy\""),
        ("/archetypes/1/components", json!({}), "occurs twice"),
        (
            "/archetypes/1/components",
            json!({"mana": [1, 2]}),
            "\"mana\" that the schema does not",
        ),
        (
            "/archetypes/1",
            json!({"components": {}}),
            "missing field `entities`",
        ),
    ])
}

#[test]
fn a_checkpoint_that_does_not_fit_leaves_the_game_untouched() -> Outcome {
    assert_refused([
        (
            "/checkpoint/run/now",
            json!(Span::from_secs(9).ticks()),
            "before its clock",
        ),
        ("/checkpoint/version", json!(3), "version 3"),
    ])
}

#[test]
fn a_newer_format_is_named_even_if_its_layout_is_unknown() -> Outcome {
    let json = String::from_utf8(small_game()?.bytes(Format::Json)?)?;
    let newer = json.replacen("\"version\": 3,", "\"version\": 4, \"novelty\": [],", 1);
    let error = schema().from_bytes(newer.as_bytes()).unwrap_err();
    assert!(matches!(
        error,
        Error::Version {
            found: 4,
            supported: 3,
            ..
        }
    ));
    assert!(error.to_string().contains("newer"));
    let error = schema().from_bytes(&binary_save(&[3, 0xff])).unwrap_err();
    assert!(matches!(error, Error::Version { found: 3, .. }), "{error}");
    Ok(())
}

#[test]
fn the_games_own_name_and_version_are_checked() -> Outcome {
    let mut run = small_game()?;
    let pong = |version| schema().name("pong").version(version);
    for format in FORMATS {
        let bytes = pong(3)
            .snapshot(&mut run.world, &run.scheduler)?
            .to_bytes(format)?;
        let refusal = |schema: Schema<Game>| schema.from_bytes(&bytes).unwrap_err().to_string();
        assert!(refusal(pong(2)).contains("newer version of the game, 3"));
        assert!(refusal(pong(5).oldest_version(4)).contains("older version of the game, 3"));
        assert!(refusal(pong(4)).contains("older"));
        assert!(refusal(pong(3).name("chess")).contains("by \"pong\", not by \"chess\""));
        assert_eq!(pong(5).oldest_version(3).from_bytes(&bytes)?.version(), 3);
    }
    Ok(())
}

#[test]
fn a_component_of_another_type_is_named() -> Outcome {
    for format in FORMATS {
        let changed = Schema::<Game>::new().component::<[bool; 2]>("energy");
        let mut run = Run::empty();
        run.world.spawn((Energy(0.1),));
        let error = changed.from_bytes(&run.bytes(format)?).unwrap_err();
        assert!(
            error.to_string().contains("component \"energy\""),
            "{error}"
        );
    }
    Ok(())
}

#[test]
fn every_truncation_is_called_one() -> Outcome {
    for format in FORMATS {
        let bytes = small_game()?.bytes(format)?;
        let whole = if format == Format::Json {
            bytes.trim_ascii_end()
        } else {
            &bytes
        };
        for length in 0..whole.len() {
            let error = schema().from_bytes(&bytes[..length]).unwrap_err();
            assert!(
                matches!(error, Error::Truncated { .. }),
                "{format:?} {length}: {error}"
            );
        }
    }
    Ok(())
}

#[test]
fn an_edit_that_leaves_the_file_valid_fails_the_checksum_until_that_is_deleted() -> Outcome {
    let json = String::from_utf8(small_game()?.bytes(Format::Json)?)?.replace("2.5", "9.5");
    assert!(matches!(
        schema().from_bytes(json.as_bytes()),
        Err(Error::Edited { .. })
    ));

    let json: String = json
        .lines()
        .filter(|line| !line.contains("\"checksum\""))
        .collect();
    let (mut world, _) = schema().from_bytes(json.as_bytes())?.restore()?;
    assert!(
        world
            .query_mut::<&Energy>()
            .into_iter()
            .eq(&[Energy(1.5), Energy(9.5)])
    );
    Ok(())
}

#[test]
fn other_files_are_called_what_they_are() -> Outcome {
    let mut sim = small_game()?.into_sim();
    sim.record();
    for format in FORMATS {
        let error = schema()
            .from_bytes(&sim.recording_to_bytes(format)?)
            .unwrap_err();
        assert_eq!(
            error.to_string(),
            "the file is a hecs-desk recording, not a hecs-desk save"
        );
    }
    for other in [
        &b"\x89PNG\r\n\x1a\n\0\0"[..],
        b"{\"name\": 1}",
        b"[]",
        b"hello",
    ] {
        let error = schema().from_bytes(other).unwrap_err();
        assert_eq!(error.to_string(), "the file is not a hecs-desk save");
    }
    Ok(())
}

#[test]
fn an_endless_list_of_values_that_take_no_bytes_is_refused() -> Outcome {
    let mut run = Run::empty();
    let entities = vec![run.world.spawn(())];
    // Format 1 has no names: a map of one column, which claims to be endless.
    let archetype = (entities, 1_usize, "angry", usize::MAX);
    let content = (
        1,
        "",
        0,
        run.scheduler.checkpoint(),
        0_usize,
        vec![archetype],
    );
    let bytes = binary_save(&postcard::to_stdvec::<(u32, _, u32, _, _, _)>(&content)?);
    let error = schema().from_bytes(&bytes).unwrap_err();
    assert!(error.to_string().contains("component \"angry\""), "{error}");
    Ok(())
}

#[test]
fn content_that_expands_past_the_limit_or_its_stated_size_is_refused_at_once() -> Outcome {
    let (schema, mut run) = (
        Schema::<Game>::new().component::<String>("text"),
        Run::empty(),
    );
    run.world.spawn(("a".repeat(3_000_000),));
    let bytes = (schema.snapshot(&mut run.world, &run.scheduler)?).to_bytes(Format::Binary)?;
    assert!(bytes.len() < 30_000);
    schema.clone().size_limit(3_001_000).from_bytes(&bytes)?;

    let stating = |size: u64| {
        let mut body = bytes[27..].to_vec();
        let at = 13 + usize::from(body[1]);
        body[at..at + 8].copy_from_slice(&size.to_le_bytes());
        binary_save(&body)
    };
    let limited = schema.size_limit(1_000_000);
    for (bytes, cause) in [
        (bytes.clone(), "`size_limit` is 1000000"),
        (stating(u64::MAX), "`size_limit` is 1000000"),
        (stating(1000), "not of the size"),
    ] {
        let mut message = String::new();
        let memory = allocation_counter::measure(|| {
            message = limited.from_bytes(&bytes).unwrap_err().to_string();
        });
        assert!(message.contains(cause), "{message}");
        assert!(memory.bytes_max < 300_000, "{memory:?}");
    }
    Ok(())
}

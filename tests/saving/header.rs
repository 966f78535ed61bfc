//! A file's header, read without the game's types.

use std::fs;

use hecs_desk::prelude::*;
use hecs_desk::save::{Error, Format, Header};

use crate::Outcome;
use crate::game::{Energy, Game, schema};

fn game(note: &str) -> Outcome<Sim<Game>> {
    let mut sim = Sim::new();
    sim.set_schema(schema().name("critters").version(4));
    sim.set_note(note);
    (0..3000).for_each(|index| _ = sim.spawn((Energy(f64::from(index).sqrt()),)));
    sim.step_until(Time::from_secs(90))?;
    Ok(sim)
}

#[test]
fn saves_and_recordings_tell_their_game_version_time_and_note() -> Outcome {
    let folder = tempfile::tempdir()?;
    for note in ["", "Île \"3\"\n\0f64:inf", &"long ".repeat(9000)] {
        let mut sim = game(note)?;
        sim.record();
        for name in ["save", "save.json", "tape", "tape.json"] {
            let path = folder.path().join(name);
            match name.starts_with("save") {
                true => sim.save(&path)?,
                false => sim.save_recording(&path)?,
            }
            let header = Header::read(&path)?;
            assert_eq!((&*header.game, header.version), ("critters", 4));
            assert_eq!((header.time, &*header.note), (Time::from_secs(90), note));
        }
    }
    Ok(())
}

#[test]
fn the_start_of_a_binary_file_is_enough_and_damage_to_it_is_found() -> Outcome {
    let mut bytes = game("moat")?.save_to_bytes(Format::Binary)?;
    assert_eq!(Header::from_bytes(&bytes[..100])?.note, "moat");
    for length in 0..70 {
        let result = Header::from_bytes(&bytes[..length]);
        assert!(
            matches!(result, Err(Error::Truncated { .. })),
            "{length}: {result:?}"
        );
    }
    bytes[50] ^= 1;
    assert!(matches!(
        Header::from_bytes(&bytes),
        Err(Error::Edited { .. })
    ));
    Ok(())
}

#[test]
fn another_file_has_no_header() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("file");
    assert!(matches!(Header::read(&path), Err(Error::Io { .. })));
    for content in ["hello", "{\"content\": 1}"] {
        fs::write(&path, content)?;
        assert!(matches!(Header::read(&path), Err(Error::WrongFile { .. })));
    }
    Ok(())
}

//! Files of every stored format, which every later release must still read.
//!
//! Never rewrite one. For a new format version, add files: `write_missing` makes those that
//! `FILES` names and that do not exist.

use std::path::{Path, PathBuf};

use hecs_desk::hecs::World;
use hecs_desk::replay::{EventLog, Recording, Step};
use hecs_desk::save::{Format, Header, Schema};
use hecs_desk::{Event, Scheduler, Span, Time};
use serde::{Deserialize, Serialize};

use crate::Outcome;

/// The last two are as this release writes them.
const FILES: [(&str, Format); 5] = [
    ("v1.bin", Format::Binary),
    ("v1.json", Format::Json),
    ("v2.bin", Format::Binary),
    ("v3.bin", Format::Binary),
    ("v3.json", Format::Json),
];
const END: Time = Time::from_secs(10);

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
enum Tower {
    Shoot,
    Hit { damage: f32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Range(f64);

#[derive(Default)]
struct Sprite;

fn schema() -> Schema<Tower> {
    let schema = Schema::new().name("towers").version(7);
    schema
        .component::<Range>("range")
        .not_saved::<Sprite>("sprite")
}

fn path(content: &str, file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("saving/fixtures/{content}-{file}"))
}

/// At 1 s. The tower runs at half rate, and has three shots to go, 1 s apart on its own clock.
fn game() -> Outcome<(World, Scheduler<Tower>)> {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let gone = world.spawn((Range(0.1),));
    let mut tower = scheduler.spawn(&mut world, (Range(f64::INFINITY), Sprite));
    tower.set_rate(0.5)?;
    tower.set_repeat(Span::from_secs(1), Span::from_secs(1), 3, Tower::Shoot)?;
    tower.send_after(Span::from_secs(3), Tower::Hit { damage: 0.1 });
    world.despawn(gone)?;
    scheduler.step_until(&mut world, Time::from_secs(1))?;
    Ok((world, scheduler))
}

/// An input is the damage of a hit on the tower.
fn play(
    recording: &mut Recording<Tower, f32>,
    (world, scheduler): &mut (World, Scheduler<Tower>),
    limit: Time,
    log: &mut EventLog,
) -> Outcome {
    while let Some(step) = recording.step_until(world, scheduler, limit)? {
        match step {
            Step::Event(fired) => log.record(&fired, scheduler),
            Step::Input(damage) => {
                let tower = world.iter().next().ok_or("no tower")?.entity();
                scheduler.send(world, tower, Tower::Hit { damage });
            }
            _ => {}
        }
    }
    Ok(())
}

/// The bytes of a save, a recording and an event log, as this release writes them.
fn write(format: Format) -> Outcome<[(&'static str, Vec<u8>); 3]> {
    let (mut game, mut log) = (game()?, EventLog::new());
    let save = schema().snapshot(&mut game.0, &game.1)?.to_bytes(format)?;
    let mut recording = Recording::start(&schema(), &mut game.0, &game.1)?;
    play(&mut recording, &mut game, Time::from_secs(5), &mut log)?;
    recording.push(f32::INFINITY);
    play(&mut recording, &mut game, END, &mut log)?;
    let recording = recording.to_bytes(format, &game.1)?;
    Ok([
        ("save", save),
        ("recording", recording),
        ("log", log.to_bytes(format)?),
    ])
}

#[test]
fn saves_load() -> Outcome {
    for (file, _) in FILES {
        let (mut world, mut scheduler) = schema().load(path("save", file))?;
        assert_eq!(scheduler.now(), Time::from_secs(1));
        let hit = Tower::Hit { damage: 0.1 };
        for (second, event) in [
            (2, Tower::Shoot),
            (3, hit),
            (4, Tower::Shoot),
            (6, Tower::Shoot),
        ] {
            let fired = scheduler.step(&mut world)?.ok_or("an event is missing")?;
            assert_eq!((fired.time, fired.event), (Time::from_secs(second), event));
            let (range, _) = world.query_one_mut::<(&Range, &Sprite)>(fired.entity)?;
            assert_eq!(*range, Range(f64::INFINITY));
        }
        assert!(scheduler.step(&mut world)?.is_none());
        assert_eq!(format!("{:?}", world.spawn(())), "0v2");
    }
    Ok(())
}

#[test]
fn recordings_replay_as_their_logs_say() -> Outcome {
    for (file, _) in FILES {
        let (mut replay, world, scheduler) = Recording::load(&schema(), path("recording", file))?;
        assert!(replay.inputs().eq([(Time::from_secs(5), &f32::INFINITY)]));
        let mut log = EventLog::new();
        play(&mut replay, &mut (world, scheduler), END, &mut log)?;
        assert!(!replay.is_replaying());
        assert!(
            log.events()
                .iter()
                .map(|event| event.time)
                .eq((2..=6).map(Time::from_secs))
        );
        assert_eq!(EventLog::load(path("log", file))?.events(), log.events());
    }
    Ok(())
}

#[test]
fn headers_are_read() -> Outcome {
    for (file, _) in FILES {
        for content in ["save", "recording"] {
            let header = Header::read(path(content, file))?;
            assert_eq!((&*header.game, header.version), ("towers", 7));
            assert_eq!((header.time, &*header.note), (Time::from_secs(1), ""));
        }
    }
    Ok(())
}

/// A file without what may change while its format stays: line ends, and the choices of the compressor.
fn essence(mut bytes: Vec<u8>, format: Format) -> Outcome<Vec<u8>> {
    if format == Format::Json {
        bytes.retain(|&byte| byte != b'\r');
        return Ok(bytes);
    }
    let body = bytes.iter().position(|&byte| byte == 0).ok_or("no label")? + 13;
    let frame = body + 13 + usize::from(bytes[body + 1]) + 8;
    let mut essence = bytes[body..frame].to_vec();
    std::io::copy(
        &mut lz4_flex::frame::FrameDecoder::new(&bytes[frame..]),
        &mut essence,
    )?;
    Ok(essence)
}

#[test]
fn what_is_written_changes_only_with_the_format_version() -> Outcome {
    for &(file, format) in &FILES[3..] {
        for (content, bytes) in write(format)? {
            let stored = essence(std::fs::read(path(content, file))?, format)?;
            assert!(stored == essence(bytes, format)?, "{content}-{file}");
        }
    }
    Ok(())
}

#[test]
fn a_snapshot_in_postcard_is_the_body_of_format_1_and_keeps_its_checksum() -> Outcome {
    let (stored, (mut world, scheduler)) = (std::fs::read(path("save", "v1.bin"))?, game()?);
    let snapshot = schema().snapshot(&mut world, &scheduler)?;
    assert!(stored == crate::game::binary_save(&postcard::to_stdvec(&snapshot)?));
    assert_eq!(stored[23..27], snapshot.checksum()?.to_le_bytes());
    Ok(())
}

#[test]
#[ignore = "writes to the source tree"]
fn write_missing() -> Outcome {
    for (file, format) in FILES {
        for (content, bytes) in write(format)? {
            if !path(content, file).exists() {
                std::fs::write(path(content, file), bytes)?;
            }
        }
    }
    what_is_written_changes_only_with_the_format_version()
}

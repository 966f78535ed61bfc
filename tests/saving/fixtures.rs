//! Files of every stored format, which every later release must still read.
//!
//! Never rewrite one. For a new format version, add files: `write_missing` makes those that
//! `FILES` names and that do not exist.

use std::path::{Path, PathBuf};

use hecs_desk::hecs::Entity;
use hecs_desk::replay::EventLog;
use hecs_desk::save::{Format, Header, Schema};
use hecs_desk::{Event, Sim, Span, Time};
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
pub(crate) enum Tower {
    Shoot,
    Hit { damage: f32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Range(f64);

#[derive(Default)]
struct Sprite;

pub(crate) fn schema() -> Schema<Tower> {
    let schema = Schema::new().name("towers").version(7);
    schema
        .component::<Range>("range")
        .not_saved::<Sprite>("sprite")
}

pub(crate) fn path(content: &str, file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("saving/fixtures/{content}-{file}"))
}

/// At 1 s. The tower runs at half rate, and has three shots to go, 1 s apart on its own clock.
fn game() -> Outcome<Sim<Tower>> {
    let mut sim = empty();
    let gone = sim.world_mut().spawn((Range(0.1),));
    let mut tower = sim.spawn((Range(f64::INFINITY), Sprite));
    tower.set_rate(0.5)?;
    tower.set_repeat(Span::from_secs(1), Span::from_secs(1), 3, Tower::Shoot)?;
    tower.send_after(Span::from_secs(3), Tower::Hit { damage: 0.1 });
    sim.despawn(gone)?;
    sim.step_until(Time::from_secs(1))?;
    Ok(sim)
}

fn empty() -> Sim<Tower> {
    let mut sim = Sim::new();
    sim.set_schema(schema());
    sim.add(EventLog::new());
    sim
}

fn hit(damage: f32) -> (Entity, Tower) {
    let tower = Entity::from_bits(1 << 32 | 1).unwrap();
    (tower, Tower::Hit { damage })
}

fn play(sim: &mut Sim<Tower>, limit: Time) -> Outcome<Vec<(Time, Tower)>> {
    let steps = std::iter::from_fn(|| sim.step_until(limit).transpose());
    Ok(steps
        .map(|it| it.map(|it| (it.time, it.event)))
        .collect::<Result<_, _>>()?)
}

/// The bytes of a save, a recording and an event log, as this release writes them.
fn write(format: Format) -> Outcome<[(&'static str, Vec<u8>); 3]> {
    let (mut sim, (tower, hit)) = (game()?, hit(f32::INFINITY));
    let save = sim.save_to_bytes(format)?;
    sim.record();
    play(&mut sim, Time::from_secs(5))?;
    sim.input(tower, hit);
    play(&mut sim, END)?;
    let log = sim.layer::<EventLog>().ok_or("no log")?.to_bytes(format)?;
    let recording = sim.recording_to_bytes(format)?;
    Ok([("save", save), ("recording", recording), ("log", log)])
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
        let (mut sim, bytes) = (empty(), std::fs::read(path("recording", file))?);
        match file.starts_with("v3") {
            true => sim.replay_bytes(&bytes)?,
            // Their inputs are numbers.
            false => sim.replay_converting(&bytes, |&damage| hit(damage))?,
        }
        let events = play(&mut sim, END)?;
        assert!(
            events
                .iter()
                .map(|it| it.0)
                .eq((2..=6).map(Time::from_secs))
        );
        assert!(events[3].1 == hit(f32::INFINITY).1 && !sim.is_replaying());
        let log = sim.layer::<EventLog>().ok_or("no log")?;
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
fn every_format_is_upgraded() -> Outcome {
    let newer = schema()
        .version(8)
        .upgrade(7, "range", |_: Range| (Range(9.0),));
    let newer = newer.upgrade_events(7, |old: Tower| (old != Tower::Shoot).then_some(old));
    for (file, _) in FILES {
        let mut sim = Sim::<Tower>::new();
        sim.set_schema(newer.clone());
        sim.load(path("save", file))?;
        let (tower, hit) = hit(0.1);
        assert_eq!(play(&mut sim, END)?, [(Time::from_secs(3), hit)]);
        assert_eq!(*sim.world().get::<&Range>(tower)?, Range(9.0));
    }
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

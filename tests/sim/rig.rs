//! The events of the small tests, and ways to run them.

use std::time::Duration;

use hecs_desk::prelude::*;
use hecs_desk::realtime::ManualClock;
use hecs_desk::save::Format;
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
pub(crate) enum Game {
    Tick,
    Key(u32),
    Said(u32),
    Touched(Contact),
    Served(Notice),
    Rewound,
    #[event(system)]
    Render,
    #[event(system)]
    Command,
    #[event(nested)]
    Contact(ContactEvent),
    #[event(nested)]
    Queue(QueueEvent),
    #[event(nested)]
    Fuse(Fuse),
    #[event(priority = 1)]
    Urgent,
    #[event(nested)]
    Clock(ClockEvent),
}

/// A plug-in's event.
#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
pub(crate) struct Fuse;

pub(crate) fn secs(seconds: u64) -> Time {
    Time::from_secs(seconds)
}

pub(crate) fn with_layers() -> Sim<Game> {
    let mut sim = Sim::new();
    sim.add(contact::layer(Game::Touched));
    sim.add(queueing::layer(Game::Served));
    sim
}

pub(crate) fn tick_every(sim: &mut Sim<Game>, millis: u64) -> Outcome<Entity> {
    let (mut timers, period) = (sim.spawn(()), Span::from_millis(millis));
    timers.set_every(period, period, Game::Tick)?;
    Ok(timers.entity())
}

/// Puts the `Sim` in real time at 50 frames a second. Returns its clock and its screen.
pub(crate) fn open_window(sim: &mut Sim<Game>) -> Outcome<(ManualClock, Entity)> {
    let (clock, screen) = (ManualClock::new(), sim.spawn(()).entity());
    sim.set_clock(clock.clone());
    sim.real_time(screen, Game::Render, FrameRate::fixed(50)?)?;
    Ok((clock, screen))
}

pub(crate) fn next(sim: &mut Sim<Game>) -> Outcome<Fired<Game>> {
    sim.step()?.ok_or(Error::other("nothing fired"))
}

pub(crate) fn until(sim: &mut Sim<Game>, limit: Time) -> Outcome<Vec<(Time, Game)>> {
    let steps = std::iter::from_fn(|| sim.step_until(limit).transpose());
    steps
        .map(|fired| fired.map(|it| (it.time, it.event)))
        .collect()
}

/// What fires up to the end of so many frames, but for the frames.
pub(crate) fn frames(sim: &mut Sim<Game>, count: u32) -> Outcome<Vec<Game>> {
    let mut events = Vec::new();
    for _ in 0..count {
        loop {
            match next(sim)?.event {
                Game::Render => break,
                event => events.push(event),
            }
        }
    }
    Ok(events)
}

/// Saves the game, and loads it into a new `Sim`.
pub(crate) fn reloaded(sim: &mut Sim<Game>, format: Format) -> Outcome<Sim<Game>> {
    let mut copy = with_layers();
    let bytes = sim.snapshot()?.to_bytes(format)?;
    copy.restore(&copy.schema().from_bytes(&bytes)?)?;
    Ok(copy)
}

pub(crate) fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub(crate) fn fixture(name: &str) -> String {
    format!("{}/sim/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Copies of a JSON save with no checksum line, in each of which one number is one of `edits`.
pub(crate) fn with_each_number_edited(json: &str, edits: &[&str]) -> Vec<String> {
    let lines = json.lines().filter(|line| !line.contains("\"checksum\""));
    let (lines, mut copies): (Vec<&str>, _) = (lines.collect(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        let last = line.trim_end_matches(',').rsplit(' ').next();
        if let Some(number) = last.filter(|word| word.parse::<f64>().is_ok()) {
            copies.extend(edits.iter().map(|edit| {
                let edited = line.replace(number, edit);
                [&lines[..index], &[&edited], &lines[index + 1..]]
                    .concat()
                    .join("\n")
            }));
        }
    }
    copies
}

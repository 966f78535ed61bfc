//! Events beside a frame loop: sleepers, a scene at rest, and frame rates.

mod awake;
mod frames;
mod rest;

use hecs_desk::Event;
use peers::{Result, Suite};

#[derive(Clone, Event)]
enum Game {
    Sample,
    #[event(system)]
    Render,
}

fn main() -> Result<()> {
    let suite = Suite::from_args("decoupled", &["awake", "rest", "frames"])?;
    if suite.wants("awake") {
        awake::run(&suite)?;
    }
    if suite.wants("rest") {
        rest::run(&suite)?;
    }
    if suite.wants("frames") {
        frames::run(&suite)?;
    }
    Ok(())
}

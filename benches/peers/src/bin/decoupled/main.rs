//! Events beside a frame loop: sleepers, a bound on error, a scene at rest, and frame rates.

mod awake;
mod error;
mod frames;
mod rest;

use hecs_desk::Event;
use peers::{Result, Suite, Table};

#[derive(Clone, Event)]
enum Game {
    Sample,
    #[event(system)]
    Render,
}

fn main() -> Result<()> {
    let suite = Suite::from_args("decoupled", &["awake", "error", "rest", "frames"])?;
    let mut targets = Table::targets();
    if suite.wants("awake") {
        awake::run(&suite, &mut targets)?;
    }
    if suite.wants("error") {
        error::run(&suite, &mut targets)?;
    }
    if suite.wants("rest") {
        rest::run(&suite, &mut targets)?;
    }
    if suite.wants("frames") {
        frames::run(&suite, &mut targets)?;
    }
    suite.table("targets", &targets)
}

//! Events beside a frame loop: sleepers, a scene at rest, and frame rates.

mod awake;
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
    let suite = Suite::from_args("decoupled", &["awake", "rest", "frames"])?;
    let mut targets = Table::targets();
    if suite.wants("awake") {
        awake::run(&suite, &mut targets)?;
    }
    if suite.wants("rest") {
        rest::run(&suite, &mut targets)?;
    }
    if suite.wants("frames") {
        frames::run(&suite, &mut targets)?;
    }
    println!("## targets\n\n{targets}");
    Ok(())
}

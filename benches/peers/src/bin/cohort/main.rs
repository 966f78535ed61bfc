//! Cohorts beside a frame loop and single events.

mod choice;
mod sleepers;
mod spread;
mod walker;

use hecs_desk::Event;
use peers::{Result, Suite};

#[derive(Clone, Event)]
struct Move;

fn main() -> Result<()> {
    let suite = Suite::from_args("cohort", &["spread", "sleepers", "choice"])?;
    if suite.wants("spread") {
        spread::run(&suite)?;
    }
    if suite.wants("sleepers") {
        sleepers::run(&suite)?;
    }
    if suite.wants("choice") {
        choice::run(&suite)?;
    }
    Ok(())
}

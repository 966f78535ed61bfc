//! What saving, rolling back and recording cost, beside doing without them.

mod formats;
mod model;
mod recording;
mod restoring;
mod rollback;

use peers::{Result, Suite};

fn main() -> Result<()> {
    let suite = Suite::from_args("saving", &["restoring", "formats", "rollback", "recording"])?;
    if suite.wants("restoring") {
        restoring::run(&suite)?;
    }
    if suite.wants("formats") {
        formats::run(&suite)?;
    }
    if suite.wants("rollback") {
        rollback::run(&suite)?;
    }
    if suite.wants("recording") {
        recording::run(&suite)?;
    }
    Ok(())
}

//! What a `Sim` and its layers add to the bare scheduler.

mod hold;
#[allow(dead_code, reason = "the kernel suite runs the other workloads")]
#[path = "../../../../model/mod.rs"]
mod model;

use peers::{Result, Suite};

fn main() -> Result<()> {
    let suite = Suite::from_args("sim", &["hold", "watching"])?;
    if suite.wants("hold") {
        hold::layers(&suite)?;
    }
    if suite.wants("watching") {
        hold::watching(&suite)?;
    }
    Ok(())
}

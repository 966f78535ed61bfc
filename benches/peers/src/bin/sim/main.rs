//! What a `Sim` and its layers add to the bare scheduler.

mod hold;
#[allow(dead_code, reason = "the kernel suite runs the other workloads")]
#[path = "../../../../model/mod.rs"]
mod model;

use peers::{Result, Suite, Table};

fn main() -> Result<()> {
    let suite = Suite::from_args("sim", &["hold"])?;
    let mut targets = Table::targets();
    if suite.wants("hold") {
        hold::run(&suite, &mut targets)?;
    }
    println!("## targets\n\n{targets}");
    Ok(())
}

//! The scheduler beside its peers. `benches/README.md` gives the method and the figures.

mod contenders;
mod crossover;
#[path = "../../../../model/mod.rs"]
mod model;
mod race;
mod throughput;

use anyhow::{Result, ensure};
use peers::{Suite, show};

use crate::contenders::Who;

/// Every contender's world is in memory at once.
const MOST_ENTITIES: u64 = 20_000_000;

fn main() -> Result<()> {
    let suite = Suite::from_args("kernel", &["hold", "messages", "polling"])?;
    Who::chosen(&suite)?;

    if suite.wants("hold") {
        throughput::hold(&suite)?;
    }
    if suite.wants("messages") {
        throughput::messages(&suite)?;
    }
    if suite.wants("polling") {
        crossover::run(&suite)?;
    }
    Ok(())
}

fn entities(size: u64) -> Result<u32> {
    let most = show::count(MOST_ENTITIES);
    ensure!(size <= MOST_ENTITIES, "the largest size is {most}");
    Ok(size.try_into()?)
}

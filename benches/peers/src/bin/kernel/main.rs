//! The scheduler beside its peers. `benches/README.md` gives the method and the figures.

mod contenders;
mod crossover;
mod latency;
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
    let parts = [&throughput::PARTS[..], &["sleepers", "latency", "polling"]].concat();
    let suite = Suite::from_args("kernel", &parts)?;
    Who::chosen(&suite)?;

    for part in throughput::PARTS {
        if suite.wants(part) {
            throughput::run(&suite, part)?;
        }
    }
    if suite.wants("sleepers") {
        throughput::sleepers(&suite)?;
    }
    if suite.wants("latency") {
        latency::run(&suite)?;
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

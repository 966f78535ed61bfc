//! The scheduler beside its peers. `docs/performance.md` gives the method and the figures.

mod contenders;
mod crossover;
mod latency;
#[path = "../../../../model/mod.rs"]
mod model;
mod race;
mod targets;
mod throughput;

use anyhow::{Result, ensure};
use peers::{Suite, Table, show};

use crate::contenders::Who;

/// Every contender's world is in memory at once.
const MOST_ENTITIES: u64 = 20_000_000;

fn main() -> Result<()> {
    let parts = [&throughput::PARTS[..], &["sleepers", "latency", "polling"]].concat();
    let suite = Suite::from_args("kernel", &parts)?;
    Who::chosen(&suite)?;

    let mut table = Table::targets();
    for part in throughput::PARTS {
        if suite.wants(part) {
            let series = throughput::run(&suite, part)?;
            if part == "hold" {
                targets::hold(&mut table, &series);
            }
            targets::worst_size(&mut table, &series);
        }
    }
    if suite.wants("sleepers") {
        targets::sleepers(&mut table, &throughput::sleepers(&suite)?);
    }
    if suite.wants("latency") {
        targets::latency(&mut table, &latency::run(&suite)?);
    }
    if suite.wants("polling") {
        crossover::run(&suite)?;
    }

    if parts.iter().all(|part| suite.wants(part)) {
        suite.table("targets", &table)?;
    } else if !table.is_empty() {
        // Some of the targets must not replace all of them in the manual.
        println!("## targets of these parts\n\n{table}");
    }
    Ok(())
}

fn entities(size: u64) -> Result<u32> {
    let most = show::count(MOST_ENTITIES);
    ensure!(size <= MOST_ENTITIES, "the largest size is {most}");
    Ok(size.try_into()?)
}

//! What a cohort adds to each member's memory.

use hecs_desk::prelude::*;
use peers::{Result, Suite, Table, show};

use crate::bytes_held;

#[derive(Clone, Event)]
struct Beat;

/// Members wait from one beat to `longest` beats, log-uniformly. All have had a visit.
fn game(members: u64, longest: f64, joins: bool) -> Result<Sim<Beat>> {
    let mut sim = Sim::new();
    let cohort = sim.spawn_cohort(Span::hz(60), Beat)?;
    for index in 0..members {
        let beats = longest.powf((index as f64 * std::f64::consts::SQRT_2).fract());
        let member = sim.world_mut().spawn((Span::from_secs_f64(beats / 60.0),));
        if joins {
            sim.cohort(cohort)?.join(member, Span::ZERO)?;
        }
    }
    while sim.step_until(Time::from_secs(2))?.is_some() {
        sim.cohort(cohort)?.visit::<&Span>(|_, wait| *wait)?;
    }
    Ok(sim)
}

pub(crate) fn run(suite: &Suite) -> Result<()> {
    let mut table = Table::new(["members", "waits up to 100 beats", "up to 10,000"]);
    for members in suite.sizes(&[10_000, 100_000, 1_000_000], &[10_000]) {
        let each = [100.0, 10_000.0].map(|longest| {
            let held = |joins: bool| bytes_held(|| game(members, longest, joins).expect("valid"));
            show::bytes((held(true) - held(false)) / members as f64)
        });
        table.row([show::count(members)].into_iter().chain(each));
    }
    suite.table("member", &table)
}

//! How long single steps take.
//!
//! A run is the same every time, so each step is timed in several runs and the least is kept. What
//! the scheduler does in that step stays in; a pre-emption by the operating system drops out.

use std::time::Instant;

use anyhow::{Context, Result};
use hecs_desk::{Span, hecs::Entity};
use peers::{Suite, Table, show};

use crate::model::{
    delays::{Delays, noise},
    desk::{Desk, Signal},
    workload::{Churn, Hold, Periodic, Timeouts, Workload},
};

const RUNS: usize = 3;

pub(crate) fn run(suite: &Suite) -> Result<()> {
    let pending = suite.sizes(&[1_000_000], &[10_000]).into_iter().max();
    let pending = pending.context("no size")?;
    let n = crate::entities(pending)?;
    // Enough for most events to come round, and for the calendar to spread its upper tiers.
    let steps = n as usize * 3 / 2;
    let hold = Hold::new(n, Delays::exponential(1.0));

    let heading = format!("{} pending", show::count(pending));
    let mut table = Table::new([&heading, "first step", "median", "p99.9", "longest"]);
    let mut report = |name: &str, mut times: Vec<f64>| {
        let first = times[0];
        times.sort_by(f64::total_cmp);
        let at = |share: f64| times[((times.len() - 1) as f64 * share).round() as usize];
        let cells = [first, at(0.5), at(0.999), at(1.0)].map(show::duration);
        table.row([name.to_owned()].into_iter().chain(cells));
    };

    // Timeouts and churn keep two events on each entity.
    let half = n.div_ceil(2);
    report("hold", fresh(steps, &hold)?);
    report("skewed", fresh(steps, &Hold::new(n, Delays::skewed()))?);
    report("periodic", fresh(steps, &Periodic(n))?);
    report("timeouts", fresh(steps, &Timeouts::new(half))?);
    report("churn", fresh(steps, &Churn::new(half))?);
    report("instant", fresh(steps, &Hold::together(n))?);
    let times = least(steps / 10, || rewound(&hold))?;
    report("hold, after `rewind`", times);
    for (name, survivors) in [("9 in 10", n.div_ceil(10)), ("all but one", 1)] {
        let times = least(steps / 10, || despawned(&hold, survivors))?;
        report(&format!("hold, after despawning {name}"), times);
    }
    suite.table("latency", &table)
}

fn fresh<W: Workload>(steps: usize, workload: &W) -> Result<Vec<f64>> {
    least(steps, || Ok(Desk::new(workload.clone())))
}

/// Each step's least time, in seconds, over runs that begin from `start`. Handlers are not timed.
fn least<W: Workload>(steps: usize, start: impl Fn() -> Result<Desk<W>>) -> Result<Vec<f64>> {
    let mut times = vec![f64::INFINITY; steps.max(1)];
    for _ in 0..RUNS {
        let mut desk = start()?;
        for time in &mut times {
            let before = Instant::now();
            let fired = desk.scheduler.step(&mut desk.world);
            *time = time.min(before.elapsed().as_secs_f64());
            desk.handle(fired?.context("the calendar ran dry")?);
        }
    }
    Ok(times)
}

fn rewound(hold: &Hold) -> Result<Desk<Hold>> {
    let mut desk = under_way(hold)?;
    let checkpoint = desk.scheduler.checkpoint();
    desk.scheduler.rewind(&checkpoint, &mut desk.world)?;
    Ok(desk)
}

/// Keeps so many entities, chosen at random. A lone survivor is put behind every dead entry, which
/// is the worst case.
fn despawned(hold: &Hold, survivors: u32) -> Result<Desk<Hold>> {
    let mut desk = under_way(hold)?;
    let mut entities: Vec<Entity> = desk.world.iter().map(|found| found.entity()).collect();
    entities.sort_by_cached_key(|entity| noise(1, entity.id()));
    for entity in entities.split_off(survivors as usize) {
        desk.world.despawn(entity)?;
    }
    if let [last] = entities[..] {
        let mut timers = desk.scheduler.on(&mut desk.world, last)?;
        timers.set_after(Span::from_secs(60), Signal::Wake(last.id()));
    }
    Ok(desk)
}

fn under_way(hold: &Hold) -> Result<Desk<Hold>> {
    let mut desk = Desk::new(hold.clone());
    for _ in 0..hold.entities() / 10 {
        let fired = desk.scheduler.step(&mut desk.world)?;
        desk.handle(fired.context("the calendar ran dry")?);
    }
    Ok(desk)
}

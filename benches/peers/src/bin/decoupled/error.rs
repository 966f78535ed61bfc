//! One bound on the distance from the last stored position, for speeds over a factor of 1,000.

use anyhow::ensure;
use hecs_desk::hecs::World;
use hecs_desk::motion::Motion;
use hecs_desk::sampling::{Activity, Sampling};
use hecs_desk::{Scheduler, Span, Time};
use peers::{Result, Suite, Table, Target, cpu_seconds, show};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::Game;

const BOUND: f64 = 1.0;

#[derive(Default)]
struct Tally {
    updates: u64,
    worst_error: f64,
}

impl Tally {
    fn update(&mut self, motion: &mut Motion<2>, now: Time) {
        let error = motion.distance_at(now, motion.stored_position());
        (self.updates, self.worst_error) = (self.updates + 1, self.worst_error.max(error));
        motion.advance(now);
    }
}

fn own_rates(movers: &[Motion<2>], end: Time) -> Result<Tally> {
    let (mut world, mut scheduler, mut tally) =
        (World::new(), Scheduler::<Game>::new(), Tally::default());
    let sampling = Sampling::position_error(BOUND)?;
    for motion in movers {
        let mut timers = scheduler.spawn(&mut world, (*motion,));
        sampling.start(&mut timers, Activity::of(motion, Time::ZERO), Game::Sample);
    }
    while let Some(fired) = scheduler.step_until(&mut world, end)? {
        let (mut timers, motion) =
            scheduler.on_query::<&mut Motion<2>>(&mut world, fired.entity)?;
        tally.update(motion, fired.time);
        sampling.schedule(&mut timers, Activity::of(motion, fired.time), Game::Sample);
    }
    Ok(tally)
}

/// The longest step that keeps the fastest object within the bound.
fn best_fixed_step(movers: &[Motion<2>], end: Time) -> Result<Tally> {
    let fastest = movers
        .iter()
        .map(|motion| motion.speed_at(Time::ZERO))
        .fold(0.0, f64::max);
    let step = Span::from_secs_f64(BOUND / fastest);
    let mut world: World = movers.iter().map(|&motion| (motion,)).collect();
    let (mut now, mut tally) = (Time::ZERO + step, Tally::default());
    while now <= end {
        for motion in world.query_mut::<&mut Motion<2>>() {
            tally.update(motion, now);
        }
        now += step;
    }
    Ok(tally)
}

pub(crate) fn run(suite: &Suite, targets: &mut Table) -> Result<()> {
    let mut random = Pcg64::seed_from_u64(1);
    let mover = |_| Motion::new(Time::ZERO, [0.0; 2], [1000f64.powf(random.random()), 0.0]);
    let movers: Vec<Motion<2>> = (0..10_000).map(mover).collect();
    let end = Time::from_secs(suite.pick(2, 1));

    let contenders = [own_rates, best_fixed_step];
    let mut tallies = [Ok(Tally::default()), Ok(Tally::default())];
    let costs = suite.interleave(2, |index| {
        cpu_seconds(|| tallies[index] = contenders[index](&movers, end))
    });
    let [own, fixed] = tallies;
    let (own, fixed) = (own?, fixed?);

    let mut table = Table::new(["loop", "updates", "worst error, of the bound", "CPU time"]);
    for (name, tally, cost) in [
        ("own sampling rates", &own, costs[0]),
        ("best fixed step", &fixed, costs[1]),
    ] {
        let error = tally.worst_error / BOUND;
        ensure!(
            (error - 1.0).abs() < 1e-6,
            "the worst error of {name} is {error} of the bound"
        );
        table.row([
            name.into(),
            show::count(tally.updates),
            show::percent(error),
            show::duration(cost),
        ]);
    }
    let ratio = fixed.updates as f64 / own.updates as f64;
    targets.target(
        "fewer updates than the best fixed step",
        ratio,
        Target::AtLeast(6.0),
        show::times,
    );
    suite.table("error", &table)
}

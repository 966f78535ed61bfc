//! Which of a query, a cohort and single events is fastest, by the cost and the rate of visits.

use hecs_desk::prelude::*;
use peers::{Map, Result, Suite, cpu_seconds, show};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::Move;
use crate::walker::{FRAME, Position, Walker, Walking, beats, cohort, fixed_step};

/// The mean number of frames between two visits.
const INTERVALS: [u64; 6] = [3600, 600, 60, 12, 3, 1];

/// What a frame loop needs to skip the objects that are not due.
struct Countdown(u32);

fn count_down<const TURNS: usize>(world: &mut World, frames: u64) {
    for _ in 0..frames {
        for (left, (position, walker), &period) in
            world.query_mut::<(&mut Countdown, Walking, &u32)>()
        {
            left.0 -= 1;
            if left.0 == 0 {
                left.0 = period;
                walker.walk::<TURNS>(position, f64::from(period) / 60.0);
            }
        }
    }
}

fn events<const TURNS: usize>(sim: &mut Sim<Move>, frames: u64) {
    let end = sim.now() + FRAME * frames;
    while let Some(fired) = sim.step_until(end).expect("no stall") {
        let found = sim.on_query::<Walking>(fired.entity);
        let (mut timers, (position, walker)) = found.expect("only walkers fire");
        let wait = walker.patience();
        walker.walk::<TURNS>(position, wait.as_secs_f64());
        timers.set_after(wait, Move);
    }
}

/// The time for one object and simulated second, for each contender; and for one plain visit.
fn cell<const TURNS: usize>(suite: &Suite, objects: u64, interval: u64) -> Result<([f64; 3], f64)> {
    let mut random = Pcg64::seed_from_u64(1);
    let (mut counted, mut single, mut members) = (World::new(), Sim::new(), Vec::new());
    for _ in 0..objects {
        let period = random.random_range(interval - interval / 2..=interval + interval / 2);
        let first = random.random_range(1..=period);
        // A little over, so that rounding never costs a member a beat.
        let walker = Walker::visited_every(period as f64 + 1e-3, &mut random);
        counted.spawn((
            Position::default(),
            walker,
            Countdown(first as u32),
            period as u32,
        ));
        let phase = FRAME.as_secs_f64() * (first as f64 - random.random::<f64>());
        (single.spawn(walker.bundle())).set_after(Span::from_secs_f64(phase), Move);
        members.push((walker, FRAME * first));
    }
    let mut together = cohort(members)?;

    let visits = suite.pick(400_000, 40_000) / (TURNS as u64 / 4).max(1);
    let frames = (visits * interval / objects).clamp(2, 300);
    let all = if TURNS == 0 { 30 } else { 1 };
    let mut plain: World = (counted.query_mut::<&Walker>().into_iter())
        .take(if TURNS > 4 { 10_000 } else { usize::MAX })
        .map(|walker| walker.bundle())
        .collect();
    let steps = f64::from(plain.len()) * all as f64;
    let [step, countdown, cohort, events] = suite.compare([
        &mut || cpu_seconds(|| fixed_step::<TURNS>(&mut plain, all)) / steps,
        &mut || cpu_seconds(|| count_down::<TURNS>(&mut counted, frames)),
        &mut || cpu_seconds(|| beats::<TURNS>(&mut together, frames)),
        &mut || cpu_seconds(|| events::<TURNS>(&mut single, frames)),
    ]);
    let each = |cost: f64| cost * 60.0 / (frames * objects) as f64;
    let query = each(countdown).min(step * 60.0);
    Ok(([query, each(cohort), each(events)], step))
}

fn row<const TURNS: usize>(suite: &Suite, objects: u64, map: &mut Map<3>) -> Result<()> {
    let cells = INTERVALS.map(|interval| cell::<TURNS>(suite, objects, interval));
    let (cells, steps): (Vec<_>, Vec<_>) = cells.into_iter().collect::<Result<_>>()?;
    map.row(show::duration(peers::median(steps)), cells);
    Ok(())
}

pub(crate) fn run(suite: &Suite) -> Result<()> {
    let objects = suite.sizes(&[100_000], &[10_000])[0];
    let mut map = Map::new(
        format!(
            "The time that each of {} objects takes in a simulated second",
            show::count(objects)
        ),
        ["query", "cohort", "events"],
        (
            "mean time between two visits to an object",
            "cost of a visit",
        ),
        INTERVALS.map(|frames| match frames {
            1 => "every frame".into(),
            _ => show::duration(frames as f64 / 60.0),
        }),
    );
    row::<128>(suite, objects, &mut map)?;
    row::<8>(suite, objects, &mut map)?;
    row::<1>(suite, objects, &mut map)?;
    row::<0>(suite, objects, &mut map)?;
    println!("## choice\n\n{}", map.table());
    suite.chart("choice", &map)
}

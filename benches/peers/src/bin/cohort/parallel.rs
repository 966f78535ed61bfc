//! A dear visit on all cores, and on one.

use std::thread::available_parallelism;

use hecs_desk::prelude::*;
use peers::{Result, Suite, Table, seconds, show};
use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::Move;
use crate::walker::{FRAME, Position, Walker, Walking, beats, cohort};

const TURNS: usize = 128;

fn parallel_beats(sim: &mut Sim<Move>, frames: u64) {
    let end = sim.now() + FRAME * frames;
    while let Some(fired) = sim.step_until(end).expect("no stall") {
        let mut cohort = sim.cohort(fired.entity).expect("only the cohort fires");
        let visited = cohort.visit_parallel::<(&Position, &Walker), Walking, _>(
            |look, (&(mut position), &(mut walker))| {
                walker.walk::<TURNS>(&mut position, look.elapsed().as_secs_f64());
                (position, walker)
            },
            |_, (position, walker), moved| {
                (*position, *walker) = moved;
                walker.patience()
            },
        );
        visited.expect("nothing is despawned");
    }
}

pub(crate) fn run(suite: &Suite) -> Result<()> {
    let (members, frames) = (suite.sizes(&[10_000], &[10_000])[0], suite.pick(60, 6));
    let mut random = Pcg64::seed_from_u64(1);
    let walkers: Vec<(Walker, Span)> = (0..members)
        .map(|_| Walker::of_the_spread(&mut random))
        .map(|walker| (walker, walker.patience()))
        .collect();
    let (mut one, mut all, mut visits) = (cohort(walkers.clone())?, cohort(walkers)?, 0);
    let [serial, parallel] = suite.compare([
        &mut || seconds(|| visits += beats::<TURNS>(&mut one, frames)),
        &mut || seconds(|| parallel_beats(&mut all, frames)),
    ]);
    let visits = visits as f64 / suite.repeats() as f64;
    let mut table = Table::new(["members", "cores", "`visit`", "`visit_parallel`", "speed"]);
    table.row([
        show::count(members),
        available_parallelism()?.to_string(),
        show::duration(serial / visits),
        show::duration(parallel / visits),
        show::times(serial / parallel),
    ]);
    suite.table("parallel", &table)
}

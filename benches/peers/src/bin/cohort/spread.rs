//! Speeds over a factor of 100, under one bound on the distance moved between two visits.

use hecs_desk::prelude::*;
use peers::{Result, Suite, Table, cpu_seconds, show};
use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::walker::{Walker, beats, cohort, fixed_step};

fn row<const TURNS: usize>(suite: &Suite, objects: u64) -> Result<[String; 6]> {
    let mut random = Pcg64::seed_from_u64(1);
    let walkers: Vec<Walker> = (0..objects)
        .map(|_| Walker::of_the_spread(&mut random))
        .collect();
    let mut world: World = walkers.iter().map(|walker| walker.bundle()).collect();
    let mut sim = cohort(walkers.iter().map(|&walker| (walker, walker.patience())))?;
    // By then the slowest has had a visit.
    beats::<TURNS>(&mut sim, 100);
    fixed_step::<TURNS>(&mut world, 1);

    let frames = (suite.pick(6_000_000, 600_000) / objects).max(12);
    let mut visits = 0;
    let [fixed, own] = suite.compare([
        &mut || cpu_seconds(|| fixed_step::<TURNS>(&mut world, frames)),
        &mut || cpu_seconds(|| visits += beats::<TURNS>(&mut sim, frames)),
    ]);
    let steps = (objects * frames) as f64;
    let visits = visits as f64 / suite.repeats() as f64;
    Ok([
        match TURNS {
            0 => "adds a velocity".into(),
            _ => format!("{TURNS} `sin_cos`"),
        },
        show::count(objects),
        show::duration(fixed / steps),
        show::duration(own / visits),
        show::times((own / visits) / (fixed / steps)),
        show::times(fixed / own),
    ])
}

pub(crate) fn run(suite: &Suite) -> Result<()> {
    let mut table = Table::new([
        "a visit",
        "objects",
        "in the fixed step",
        "in a cohort",
        "costs",
        "cohort's speed in all",
    ]);
    let usual = suite.sizes(&[100_000], &[10_000])[0];
    table.row(row::<0>(suite, usual)?);
    for objects in suite.sizes(&[10_000, 100_000, 1_000_000], &[10_000]) {
        table.row(row::<1>(suite, objects)?);
    }
    table.row(row::<4>(suite, usual)?);
    suite.table("spread", &table)
}

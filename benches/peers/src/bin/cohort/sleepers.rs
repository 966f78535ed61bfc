//! What a cohort's sleepers cost those that are awake.

use anyhow::ensure;
use hecs_desk::prelude::*;
use peers::{Result, Suite, Table, cpu_seconds, show};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use crate::walker::{Walker, beats, cohort};

const AWAKE: usize = 10_000;
const FRAMES: u64 = 600;

pub(crate) fn run(suite: &Suite) -> Result<()> {
    let asleep = usize::try_from(suite.sizes(&[1_000_000], &[100_000])[0])?;
    let mut random = Pcg64::seed_from_u64(1);
    let mut members: Vec<(Walker, Span)> = (0..AWAKE)
        .map(|_| Walker::of_the_spread(&mut random))
        .map(|walker| (walker, walker.patience()))
        .collect();
    let alone = cohort(members.iter().copied())?;
    members.resize(AWAKE + asleep, (members[0].0, Span::FOREVER));
    let apart = cohort(members.iter().copied())?;
    members.shuffle(&mut random);
    let mut sims = [alone, apart, cohort(members)?];

    let mut visits = [0; 3];
    let costs = suite.interleave(3, |index| {
        cpu_seconds(|| visits[index] += beats::<1>(&mut sims[index], FRAMES))
    });
    ensure!(visits == [visits[0]; 3], "the visits differ: {visits:?}");

    let mut table = Table::new(["sleepers", "a simulated second", "against none"]);
    let many = show::count(asleep as u64);
    let names = [
        "none".into(),
        format!("{many}, spawned after the others"),
        format!("{many}, mixed in at random"),
    ];
    for (name, cost) in names.into_iter().zip(&costs) {
        let second = show::duration(cost * 60.0 / FRAMES as f64);
        table.row([name, second, show::times(cost / costs[0])]);
    }
    suite.table("sleepers", &table)
}

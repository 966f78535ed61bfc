//! The hold model and three periodic timers, beside `BinaryHeap` with one hecs look-up. `benches/peers` has the full comparison.

#[allow(dead_code, reason = "benches/peers runs the other workloads")]
mod model;

use std::{env, time::Instant};

use model::{
    delays::Delays,
    desk::Desk,
    queue::{Heap, Queued},
    runner::Runner,
    workload::{Hold, Staggered, Workload},
};

const SIZES: [u32; 3] = [100, 10_000, 1_000_000];
const REPEATS: usize = 7;
const EVENTS: u64 = 200_000;

fn main() {
    // `cargo test --all-targets` runs this too, without the flag, and should not have to wait.
    let benching = env::args().any(|argument| argument == "--bench");
    let sizes = if benching { &SIZES } else { &SIZES[..1] };

    println!("| workload     | entities | hecs-desk | BinaryHeap |  ratio |");
    println!("| ------------ | -------: | --------: | ---------: | -----: |");
    for &entities in sizes {
        row("hold", Hold::new(entities, Delays::exponential(1.0)));
    }
    for &entities in sizes {
        row("three timers", Staggered::<false>(entities));
    }
}

fn row(name: &str, workload: impl Workload) {
    let (entities, [desk, heap]) = (workload.entities(), nanoseconds_per_event(&workload));
    let ratio = heap / desk;
    println!("| {name:12} | {entities:8} | {desk:6.1} ns | {heap:7.1} ns | {ratio:5.2}x |");
}

/// The medians of samples that the two take in turn.
fn nanoseconds_per_event(workload: &impl Workload) -> [f64; 2] {
    let desk = Box::new(Desk::<_>::new(workload.clone()));
    let heap = Box::new(Queued::new(workload.clone(), Heap::new()));
    let mut runners = [
        Runner::new(desk, workload, EVENTS),
        Runner::new(heap, workload, EVENTS),
    ];

    let rounds = [(); REPEATS].map(|()| runners.each_mut().map(|runner| runner.sample(seconds)));
    let [desk, heap] = runners.each_mut().map(Runner::tally);
    assert_eq!(desk, heap, "the two fired different events");

    [0, 1].map(|contender| {
        let mut samples = rounds.map(|round| round[contender]);
        samples.sort_by(f64::total_cmp);
        samples[REPEATS / 2] * 1e9
    })
}

fn seconds(work: &mut dyn FnMut()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

//! The hold model beside `BinaryHeap` with one hecs look-up. `benches/peers` has the full comparison.

#[allow(dead_code, reason = "benches/peers runs the rest")]
mod model;

use std::{env, time::Instant};

use model::{
    desk::Desk,
    queue::{Heap, Queued},
    runner::Runner,
    workload::Workload,
};

const SIZES: [u32; 3] = [100, 10_000, 1_000_000];
const REPEATS: usize = 7;
const EVENTS: u64 = 200_000;

fn main() {
    // `cargo test --all-targets` runs this too, without the flag, and should not have to wait.
    let benching = env::args().any(|argument| argument == "--bench");
    let sizes = if benching { &SIZES } else { &SIZES[..1] };

    println!("| entities | hecs-desk | BinaryHeap |  ratio |");
    println!("| -------: | --------: | ---------: | -----: |");
    for &entities in sizes {
        let [desk, heap] = nanoseconds_per_event(&Workload::hold(entities, 1.0));
        let ratio = heap / desk;
        println!("| {entities:8} | {desk:6.1} ns | {heap:7.1} ns | {ratio:5.2}x |");
    }
}

/// The medians of samples that the two take in turn.
fn nanoseconds_per_event(workload: &Workload) -> [f64; 2] {
    let desk = Box::new(Desk::new(workload.clone()));
    let heap = Box::new(Queued::new(workload.clone(), Heap::default()));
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

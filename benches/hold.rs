//! The hold model beside `BinaryHeap` with one hecs look-up. `benches/peers` has the full comparison.

#[allow(dead_code, reason = "benches/peers runs the other workloads")]
mod model;

use std::{env, time::Instant};

use model::{
    delays::Delays,
    desk::Desk,
    queue::{Heap, Queued},
    runner::Runner,
    workload::Hold,
};

/// Entities, and how many times as fast as the heap this crate should be with so many.
const TARGETS: [(u32, f64); 3] = [(100, 0.8), (10_000, 1.5), (1_000_000, 5.0)];
const REPEATS: usize = 7;
const EVENTS: u64 = 200_000;

fn main() {
    // `cargo test --all-targets` runs this too, without the flag, and should not have to wait.
    let benching = env::args().any(|argument| argument == "--bench");
    let targets = if benching { &TARGETS } else { &TARGETS[..1] };

    println!("| entities | hecs-desk | BinaryHeap |  ratio | target | result |");
    println!("| -------: | --------: | ---------: | -----: | -----: | ------ |");
    for &(entities, target) in targets {
        let [desk, heap] = nanoseconds_per_event(entities);
        let ratio = heap / desk;
        let result = if ratio >= target { "met" } else { "missed" };
        println!(
            "| {entities:8} | {desk:6.1} ns | {heap:7.1} ns | {ratio:5.2}x | {target:5}x | {result:6} |"
        );
    }
}

/// The medians of samples that the two take in turn.
fn nanoseconds_per_event(entities: u32) -> [f64; 2] {
    let hold = Hold::new(entities, Delays::exponential(1.0));
    let desk = Box::new(Desk::<_, true>::new(hold.clone()));
    let heap = Box::new(Queued::new(hold.clone(), Heap::new()));
    let mut runners = [
        Runner::new(desk, &hold, EVENTS),
        Runner::new(heap, &hold, EVENTS),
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

//! What scheduling adds to an entity's memory.
//!
//! This is apart from the suite `kernel` because counting slows every allocation, and so would slow
//! the peers that allocate for each event.

#[allow(dead_code, reason = "the suite `kernel` runs the rest")]
#[path = "../../../../model/mod.rs"]
mod model;

use std::alloc::System;

use cap::Cap;
use hecs_desk::{TICKS_PER_SECOND, hecs::World};
use peers::{Result, Suite, Table, show};

use crate::model::{
    desk::Desk,
    queue::{Heap, Queued},
    runner::{Body, Contender},
    workload::Workload,
};

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

fn main() -> Result<()> {
    let suite = Suite::from_args("memory", &["entities"])?;
    let mut table = Table::new(["entities", "hecs-desk", "BinaryHeap"]);
    for size in suite.sizes(&[10_000, 100_000, 1_000_000], &[10_000]) {
        let [desk, heap] = bytes_each(&Workload::hold(size.try_into()?, 1.0));
        table.row([show::count(size), show::bytes(desk), show::bytes(heap)]);
    }
    suite.table("entities", &table)
}

/// What hecs-desk adds to each entity, and what the heap does.
fn bytes_each(workload: &Workload) -> [f64; 2] {
    let bare = bytes_held(|| {
        let mut world = World::new();
        for _ in 0..workload.entities() {
            world.spawn((Body::default(),));
        }
        world
    });
    // The workload's table of delays is no part of the scheduler.
    let others = bare + bytes_held(|| workload.clone());
    let start = || Desk::new(workload.clone());
    let desk = bytes_held(start).max(bytes_held(|| warm(start())));
    // The heap's length never changes.
    let heap = bytes_held(|| Queued::new(workload.clone(), Heap::default()));
    [desk, heap].map(|bytes| (bytes - others) / f64::from(workload.entities()))
}

fn warm(mut contender: impl Contender) -> impl Contender {
    contender.run_until(8 * TICKS_PER_SECOND);
    contender
}

/// The bytes that the result of `make` has asked for and not given back, used or not.
fn bytes_held<T>(make: impl FnOnce() -> T) -> f64 {
    let before = ALLOCATOR.allocated();
    let _held = std::hint::black_box(make());
    (ALLOCATOR.allocated() - before) as f64
}

//! What scheduling adds to an entity's memory.
//!
//! This is apart from the suite `kernel` because counting slows every allocation, and so would slow
//! the peers that allocate for each event.

mod member;
#[allow(dead_code, reason = "the suite `kernel` runs the other workloads")]
#[path = "../../../../model/mod.rs"]
mod model;

use std::alloc::System;

use cap::Cap;
use hecs_desk::{Scheduled, TICKS_PER_SECOND, hecs::World};
use peers::{Result, Suite, Table, Target, show};

use crate::model::{
    delays::Delays,
    desk::{Desk, Signal},
    queue::{Heap, Queued},
    runner::{Body, Contender},
    workload::Hold,
};

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

fn main() -> Result<()> {
    let suite = Suite::from_args("memory", &["hold", "member"])?;
    if suite.wants("member") {
        member::run(&suite)?;
    }
    let mut table = Table::new([
        "entities",
        "`Scheduled`",
        "index and spare room",
        "hecs-desk in all",
        "BinaryHeap",
        "target",
        "result",
    ]);
    for size in suite.sizes(&[10_000, 100_000, 1_000_000], &[10_000]) {
        let hold = Hold::new(size.try_into()?, Delays::exponential(1.0));
        let bare = bytes_held(|| {
            let mut world = World::new();
            for _ in 0..size {
                world.spawn((Body::default(),));
            }
            world
        });
        // The workload's table of delays is no part of the scheduler.
        let others = bare + bytes_held(|| hold.clone());
        let each = |bytes: f64| (bytes - others) / size as f64;
        let desk = each(bytes_held(|| warm(Desk::<_, true>::new(hold.clone()))));
        let heap = each(bytes_held(|| warm(Queued::new(hold.clone(), Heap::new()))));

        let component = size_of::<Scheduled<Signal>>() as f64;
        let figures = [component, desk - component, desk, heap].map(show::bytes);
        let verdict = Target::AtMost(128.0).judge(desk, show::bytes);
        let row = [show::count(size)].into_iter().chain(figures);
        table.row(row.chain(verdict));
    }
    suite.table("hold", &table)
}

/// After each entity has fired twice, on average.
fn warm(mut contender: impl Contender) -> impl Contender {
    contender.run_until(2 * TICKS_PER_SECOND);
    contender
}

/// The bytes that the result of `make` has asked for and not given back, used or not.
fn bytes_held<T>(make: impl FnOnce() -> T) -> f64 {
    let before = ALLOCATOR.allocated();
    let _held = std::hint::black_box(make());
    (ALLOCATOR.allocated() - before) as f64
}

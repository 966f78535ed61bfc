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
use hecs_desk::{TICKS_PER_SECOND, hecs::World};
use peers::{Result, Suite, Table, show};

use crate::model::{
    delays::Delays,
    desk::Desk,
    queue::{Heap, Queued},
    runner::{Body, Contender},
    workload::{Hold, Staggered, Workload},
};

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

fn main() -> Result<()> {
    let suite = Suite::from_args("memory", &["entities", "member"])?;
    if suite.wants("entities") {
        entities(&suite)?;
    }
    if suite.wants("member") {
        member::run(&suite)?;
    }
    Ok(())
}

fn entities(suite: &Suite) -> Result<()> {
    let sizes = suite.sizes(&[10_000, 100_000, 1_000_000], &[10_000]);
    let headings = sizes.iter().map(|&size| show::count(size));
    let mut table = Table::new(["entities".to_owned()].into_iter().chain(headings));
    let sizes: Vec<u32> = (sizes.into_iter().map(u32::try_from)).collect::<Result<_, _>>()?;
    let mut row = |name: &str, cell: fn(u32) -> String| {
        let cells = sizes.iter().map(|&size| cell(size));
        table.row([name.to_owned()].into_iter().chain(cells));
    };
    row("one timer", |size| {
        cell(Hold::new(size, Delays::exponential(1.0)))
    });
    row("three periodic timers", |size| {
        cell(Staggered::<false>(size))
    });
    row("the same, with counts and rates", |size| {
        cell(Staggered::<true>(size))
    });
    suite.table("entities", &table)
}

/// Bytes for each entity, and in brackets those of the heap.
fn cell(workload: impl Workload) -> String {
    let bare = bytes_held(|| {
        let mut world = World::new();
        for _ in 0..workload.entities() {
            world.spawn((Body::default(),));
        }
        world
    });
    // The workload's table of delays is no part of the scheduler.
    let others = bare + bytes_held(|| workload.clone());
    let start = || Desk::<_>::new(workload.clone());
    let desk = bytes_held(start).max(bytes_held(|| warm(start())));
    // The heap's length never changes.
    let heap = bytes_held(|| Queued::new(workload.clone(), Heap::new()));
    let each = |bytes: f64| show::bytes((bytes - others) / f64::from(workload.entities()));
    format!("{} ({})", each(desk), each(heap))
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

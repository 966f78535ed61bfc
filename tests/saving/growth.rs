//! Each call's work grows with its own job and with nothing else.

use std::cell::Cell;

use hecs_desk::hecs::{EntityBuilder, World};
use hecs_desk::save::{Format, Schema};
use hecs_desk::{Scheduler, Span};
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::game::{Game, Run};

thread_local!(static CLONES: Cell<u64> = const { Cell::new(0) });

/// Counts each time that it is cloned.
#[derive(Serialize, Deserialize)]
struct Counted;

impl Clone for Counted {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Flag<const N: usize>;

macro_rules! flags {
    ($($n:literal)*) => {
        fn schema() -> Schema<Game> {
            Schema::new().component::<Counted>("counted")$(.component::<Flag<$n>>(stringify!($n)))*
        }

        /// An entity whose flags are the bits of `number`.
        fn spawn_flagged(world: &mut World, number: u64) {
            let mut builder = EntityBuilder::new();
            $(if number >> $n & 1 == 1 { builder.add(Flag::<$n>); })*
            world.spawn(builder.add(Counted).build());
        }
    };
}
flags!(0 1 2 3 4 5 6 7 8 9);

/// The allocations, the bytes allocated and the clones of one call.
fn work(call: impl FnOnce()) -> [u64; 3] {
    CLONES.set(0);
    let memory = allocation_counter::measure(call);
    [memory.count_total, memory.bytes_total, CLONES.get()]
}

fn work_of_each_call(run: &mut Run) -> Outcome<Vec<(&'static str, [u64; 3])>> {
    let (
        schema,
        Run {
            world, scheduler, ..
        },
    ) = (schema(), run);
    let save = schema.snapshot(world, scheduler)?;
    let (binary, json) = (save.to_bytes(Format::Binary)?, save.to_bytes(Format::Json)?);
    let (mut other, mut its) = (World::new(), Scheduler::new());
    Ok(vec![
        ("snapshot", work(|| _ = schema.snapshot(world, scheduler))),
        ("restore", work(|| _ = save.restore())),
        ("rewind", work(|| _ = save.rewind(world, scheduler))),
        ("rebuild", work(|| _ = save.rewind(&mut other, &mut its))),
        ("to binary", work(|| _ = save.to_bytes(Format::Binary))),
        ("to JSON", work(|| _ = save.to_bytes(Format::Json))),
        ("from binary", work(|| _ = schema.from_bytes(&binary))),
        ("from JSON", work(|| _ = schema.from_bytes(&json))),
    ])
}

/// Quadratic work would be sixteen times as much. Eight leaves room for a vector's doubling.
fn assert_linear(fill: impl Fn(&mut Run, u64)) -> Outcome {
    let [small, large] = [250, 1000].map(|size| {
        let mut run = Run::empty();
        fill(&mut run, size);
        work_of_each_call(&mut run)
    });
    for ((call, small), (_, large)) in small?.into_iter().zip(large?) {
        let is_linear = (0..3).all(|index| large[index] <= 8 * small[index]);
        assert!(is_linear, "{call}: {small:?}, then {large:?}");
    }
    Ok(())
}

#[test]
fn work_is_linear_in_live_and_free_entities() -> Outcome {
    assert_linear(|run, size| {
        let gone: Vec<_> = (0..size).map(|_| run.world.spawn(())).collect();
        for delay in 0..size {
            let mut timers = run.scheduler.spawn(&mut run.world, (Counted,));
            timers.set_after(Span::from_millis(delay), Game::Act);
        }
        for entity in gone {
            run.world.despawn(entity).unwrap();
        }
    })
}

#[test]
fn work_is_linear_in_the_events_of_one_entity() -> Outcome {
    assert_linear(|run, size| {
        let mut timers = run.scheduler.spawn(&mut run.world, (Counted,));
        timers.set_rate(0.5).unwrap();
        for delay in (0..size).rev() {
            timers.send_after(Span::from_millis(delay), Game::Act);
        }
    })
}

#[test]
fn work_is_linear_in_archetypes() -> Outcome {
    assert_linear(|run, size| (0..size).for_each(|number| spawn_flagged(&mut run.world, number)))
}

#[test]
fn a_snapshot_clones_each_component_once_and_its_own_clone_copies_nothing() -> Outcome {
    let (schema, mut run) = (schema(), Run::empty());
    (0..100).for_each(|number| spawn_flagged(&mut run.world, number % 4));
    let save = schema.snapshot(&mut run.world, &run.scheduler)?;
    assert_eq!(work(|| drop((save.clone(), schema.clone()))), [0; 3]);
    for (call, [_, _, clones]) in work_of_each_call(&mut run)? {
        let copies = ["snapshot", "restore", "rewind", "rebuild"].contains(&call);
        assert_eq!(clones, if copies { 100 } else { 0 }, "{call}");
    }
    Ok(())
}

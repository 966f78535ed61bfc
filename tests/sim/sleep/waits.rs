use hecs_desk::prelude::*;
use hecs_desk::trace::Cause;

use super::Colony::{self, Other, Put, Take};
use super::{ColonyKind as Kind, assert_refused, colony, fired, secs, until};
use crate::Outcome;

/// The second, the entity and the source of all that fires.
fn ends(sim: &mut Sim<Colony>, second: u64) -> Outcome<Vec<(f64, Entity, Option<Entity>)>> {
    let fired = fired(sim, second)?.into_iter();
    Ok(fired
        .map(|it| (it.time.as_secs_f64(), it.entity, it.source))
        .collect())
}

#[test]
fn waking_one_wakes_the_first_that_still_waits_with_that_kind() -> Outcome {
    let (mut sim, [chest, filler, gone, busy, first, second, third]) = colony();
    sim.wait(filler, &[chest], Span::FOREVER, Put)?;
    for waiter in [gone, busy, first, second, third] {
        sim.wait(waiter, &[chest], Span::FOREVER, Take)?;
    }
    sim.world_mut().despawn(gone)?;
    sim.on(busy)?.set_after(secs(100), Take);
    assert_eq!(sim.scheduler().world_events(), 0);

    assert_eq!(sim.wake_one(chest, Kind::Take), Some(first));
    assert_eq!(sim.wake_all(chest, Kind::Take), 2);
    assert_eq!(sim.wake_one(chest, Kind::Take), None);
    assert_eq!(sim.wake_one(chest, Kind::Put), Some(filler));
    let expected = [first, second, third, filler].map(|it| (0.0, it, Some(chest)));
    assert_eq!(ends(&mut sim, 9)?, expected);
    Ok(())
}

#[test]
fn a_wait_ends_once_and_its_source_says_how() -> Outcome {
    let (mut sim, [chest, belt, woken, patient]) = colony();
    // In the chest's own handler, where a timer's source would be the chest.
    sim.send(chest, Other);
    sim.step()?;
    sim.wait(woken, &[chest, belt], secs(5), Take)?;
    sim.wait(patient, &[chest], secs(5), Take)?;
    until(&mut sim, 3)?;
    assert_eq!(sim.wake_all(belt, Kind::Take), 1);
    assert_eq!(
        ends(&mut sim, 9)?,
        [(3.0, woken, Some(belt)), (5.0, patient, None)]
    );
    assert_eq!(sim.wake_all(chest, Kind::Take), 0);
    Ok(())
}

#[test]
fn a_frozen_waiter_wakes_when_it_thaws_and_waiters_hear_of_a_despawn() -> Outcome {
    let (mut sim, [chest, frozen, taker, filler]) = colony();
    sim.wait(frozen, &[chest], secs(1), Take)?;
    sim.clock_of(frozen)?.freeze()?;
    assert_eq!(sim.wake_one(chest, Kind::Take), Some(frozen));
    sim.wait(taker, &[chest], Span::FOREVER, Take)?;
    sim.wait(filler, &[chest], Span::FOREVER, Put)?;
    assert_eq!(ends(&mut sim, 4)?, []);

    sim.despawn(chest)?;
    assert_eq!(
        ends(&mut sim, 6)?,
        [taker, filler].map(|it| (4.0, it, Some(chest)))
    );
    sim.clock_of(frozen)?.thaw()?;
    assert_eq!(ends(&mut sim, 9)?, [(6.0, frozen, Some(chest))]);
    Ok(())
}

#[test]
fn a_wait_on_something_that_has_gone_is_refused_and_replaces_nothing() -> Outcome {
    let (mut sim, [chest, gone, waiter]) = colony();
    sim.despawn(gone)?;
    sim.on(waiter)?.set_after(secs(2), Take);
    assert_refused(
        sim.wait(waiter, &[chest, gone], secs(5), Take),
        "no such entity",
    );
    assert_eq!([chest, gone].map(|it| sim.wake_all(it, Kind::Take)), [0, 0]);
    assert_eq!(until(&mut sim, 9)?, [(2.0, Take)]);
    Ok(())
}

#[test]
fn the_cause_of_a_waking_is_the_handler_that_woke() -> Outcome {
    let (mut sim, [chest, waiter]) = colony();
    sim.add(Trace::new(10));
    sim.wait(waiter, &[chest], secs(5), Take)?;
    sim.send(chest, Other);
    sim.step()?;
    sim.wake_one(chest, Kind::Take);
    let woken = fired(&mut sim, 9)?[0].ticket;
    let cause = sim.layer::<Trace<Colony>>().map(|trace| trace.cause(woken));
    assert!(matches!(cause, Some(Cause::Event(entry)) if entry.kind == Kind::Other));
    Ok(())
}

#[test]
fn waits_that_time_out_leave_no_memory_behind() -> Outcome {
    let (mut sim, [chest, steady, waiter]) = colony();
    // It keeps the dead entries from simply leaving by the front of the line.
    sim.wait(steady, &[chest], Span::FOREVER, Take)?;
    let mut wait = || -> Outcome {
        sim.wait(waiter, &[chest], secs(1), Take)?;
        sim.step().map(drop)
    };
    wait()?;
    let mut result = Ok(());
    let usage = allocation_counter::measure(|| result = (0..100_000).try_for_each(|_| wait()));
    result?;
    assert!(usage.bytes_max < 10_000, "{usage:?}");
    assert_eq!(sim.wake_all(chest, Kind::Take), 1);
    Ok(())
}

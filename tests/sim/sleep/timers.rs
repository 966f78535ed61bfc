use hecs_desk::prelude::*;

use super::Colony::{self, Other, Put, Take, Work};
use super::{ColonyKind as Kind, assert_refused, colony, secs, take_out, until};
use crate::Outcome;

fn progress(sim: &mut Sim<Colony>, entity: Entity) -> Outcome<Option<f64>> {
    let timers = sim.on(entity)?;
    Ok(timers.scheduled().progress(Kind::Work, timers.now()))
}

#[test]
fn a_new_period_keeps_the_progress_and_leaves_other_timers_alone() -> Outcome {
    let (mut sim, [mill]) = colony();
    sim.on(mill)?.set_every(secs(40), secs(40), Work)?;
    sim.on(mill)?.set_after(secs(50), Other);
    until(&mut sim, 30)?;
    assert_refused(
        sim.on(mill)?.retime(Kind::Work, Span::ZERO),
        "period of zero",
    );
    assert_eq!(sim.on(mill)?.retime(Kind::Work, secs(20))?, 1);
    assert_eq!(sim.on(mill)?.retime(Kind::Take, secs(20))?, 0);
    assert_eq!(progress(&mut sim, mill)?, Some(0.75));
    assert_eq!(
        until(&mut sim, 60)?,
        [(35.0, Work), (50.0, Other), (55.0, Work)]
    );
    Ok(())
}

#[test]
fn a_timer_without_an_end_or_a_length_can_be_retimed() -> Outcome {
    for (old, new, due) in [
        (Span::FOREVER, secs(3), 3),
        (Span::ZERO, secs(3), 3),
        (secs(3), Span::ZERO, 0),
    ] {
        let (mut sim, [mill]) = colony();
        sim.on(mill)?.set_after(old, Work);
        sim.on(mill)?.retime(Kind::Work, new)?;
        assert_eq!(until(&mut sim, 9)?, [(f64::from(due), Work)]);
    }
    Ok(())
}

#[test]
fn a_suspended_timer_keeps_its_progress_and_its_count() -> Outcome {
    let (mut sim, [smith]) = colony();
    sim.on(smith)?.set_repeat(secs(5), secs(5), 3, Work)?;
    sim.on(smith)?.set_after(secs(9), Other);
    assert_eq!(until(&mut sim, 7)?, [(5.0, Work)]);
    assert_eq!(
        [
            sim.on(smith)?.suspend(Kind::Work),
            sim.on(smith)?.suspend(Kind::Work)
        ],
        [1, 0]
    );
    assert_eq!(until(&mut sim, 20)?, [(9.0, Other)]);

    assert_eq!(progress(&mut sim, smith)?, Some(0.4));
    let timers = sim.on(smith)?;
    let pending = timers
        .scheduled()
        .iter()
        .map(|it| (it.suspended, it.held, it.repeats));
    assert_eq!(pending.collect::<Vec<_>>(), [(true, true, Some(2))]);
    assert_eq!(
        [
            sim.on(smith)?.resume(Kind::Work),
            sim.on(smith)?.resume(Kind::Work)
        ],
        [1, 0]
    );
    assert_eq!(until(&mut sim, 99)?, [(23.0, Work), (28.0, Work)]);
    Ok(())
}

#[test]
fn a_resumed_event_counts_on_the_clock_that_it_had_however_many_the_entity_has() -> Outcome {
    for others in [0, 30] {
        let (mut sim, [smith]) = colony();
        (0..others).for_each(|_| _ = sim.on(smith).map(|mut it| it.send_at(Time::NEVER, Put)));
        sim.on(smith)?.set_after(secs(4), Work);
        sim.on(smith)?.send_after(secs(5), Other);
        for kind in [Kind::Work, Kind::Other] {
            sim.on(smith)?.suspend(kind);
        }
        sim.set_rate(smith, 0.5)?;
        until(&mut sim, 10)?;
        for kind in [Kind::Work, Kind::Other] {
            sim.on(smith)?.resume(kind);
        }
        assert_eq!(until(&mut sim, 99)?, [(15.0, Other), (18.0, Work)]);
    }
    Ok(())
}

#[test]
fn timers_that_are_put_back_keep_their_order_in_time_overdue_or_from_another_run() -> Outcome {
    for (back_at, other_run) in [(1, false), (5, false), (9, false), (1, true), (9, true)] {
        let (mut sim, [one, two]) = colony();
        sim.on(one)?.set_after(secs(5), Work);
        sim.on(two)?.set_after(secs(5), Take);
        sim.on(one)?.set_after(secs(5), Put);
        sim.on(two)?.set_after(secs(4), Other);
        let chunk = take_out(&mut sim, &[one, two])?;
        if other_run {
            sim = colony::<2>().0;
        }
        assert_eq!(until(&mut sim, back_at)?, []);
        assert_eq!(sim.put_back(chunk)?, 2);

        let at = |second: u64| second.max(back_at) as f64;
        let expected = [(at(4), Other), (at(5), Work), (at(5), Take), (at(5), Put)];
        assert_eq!(until(&mut sim, 99)?, expected);
    }
    Ok(())
}

#[test]
fn an_unloaded_chunk_keeps_its_waits_and_its_mail_and_catches_up() -> Outcome {
    let (mut sim, [region, chest, furnace, gone]) = colony();
    sim.clock_of(furnace)?.follow(region)?;
    sim.on(furnace)?.set_repeat(secs(10), secs(10), 3, Work)?;
    sim.wait(furnace, &[chest], Span::FOREVER, Take)?;
    sim.clock_of(region)?.freeze()?;
    let chunk = take_out(&mut sim, &[furnace, gone])?;
    sim.despawn(gone)?;
    assert_eq!(sim.wake_one(chest, Kind::Take), None);
    sim.on(furnace)?.send_after(secs(40), Other);
    until(&mut sim, 25)?;

    assert_eq!(sim.put_back(chunk)?, 1);
    sim.clock_of(region)?.catch_up(10.0)?;
    assert_eq!(
        until(&mut sim, 50)?,
        [
            (25.0, Take),
            (26.0, Work),
            (27.0, Work),
            (30.0, Work),
            (40.0, Other)
        ]
    );
    Ok(())
}

#[test]
fn a_timer_that_was_set_meanwhile_moves_to_the_clock_that_is_put_back() -> Outcome {
    let (mut sim, [furnace]) = colony();
    sim.set_rate(furnace, 0.5)?;
    let chunk = take_out(&mut sim, &[furnace])?;
    sim.on(furnace)?.set_after(secs(10), Work);
    until(&mut sim, 4)?;
    sim.put_back(chunk)?;
    assert_eq!(until(&mut sim, 99)?, [(16.0, Work)]);
    Ok(())
}

#[test]
fn timers_from_another_run_come_before_those_that_are_set_after_they_are_put_back() -> Outcome {
    let (mut sim, [one, _]) = colony();
    for _ in 0..9 {
        sim.on(one)?.set_after(secs(5), Work);
    }
    let chunk = take_out(&mut sim, &[one])?;
    let (mut sim, [_, two]) = colony();
    sim.put_back(chunk)?;
    sim.on(two)?.set_after(secs(5), Take);
    assert_eq!(until(&mut sim, 99)?, [(5.0, Work), (5.0, Take)]);
    Ok(())
}

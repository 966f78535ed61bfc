use hecs_desk::contact::dvec2;
use hecs_desk::prelude::*;
use hecs_desk::sleep::Timing;
use hecs_desk::trace::Cause;

use super::Colony::{self, Other, Work};
use super::{assert_refused, colony, fired, rate, secs, until};
use crate::Outcome;

#[test]
fn a_machine_runs_on_its_grid_in_its_region() -> Outcome {
    let (mut sim, [region, grid, machine]) = colony();
    sim.clock_of(machine)?.follow(grid)?;
    sim.clock_of(grid)?.follow(region)?;
    sim.on(machine)?.set_after(secs(10), Work);
    for (second, entity, rate) in [
        (2, grid, 0.5),
        (4, region, 0.0),
        (7, region, 1.0),
        (9, grid, 1.0),
    ] {
        assert_eq!(until(&mut sim, second)?, []);
        sim.set_rate(entity, rate)?;
    }
    assert_eq!(until(&mut sim, 99)?, [(15.0, Work)]);
    Ok(())
}

#[test]
fn bad_calls_on_a_clock_are_refused_and_change_nothing() -> Outcome {
    let (mut sim, [region, grid, machine, gone]) = colony();
    sim.despawn(gone)?;
    sim.clock_of(machine)?.follow(grid)?;
    sim.clock_of(grid)?.follow(region)?;
    sim.set_rate(region, 0.5)?;
    for leader in [region, grid, machine] {
        assert_refused(sim.clock_of(region)?.follow(leader), "would follow itself");
    }
    assert_refused(sim.clock_of(machine)?.follow(gone), "no such entity");
    assert_refused(sim.clock_of(gone), "no such entity");
    for factor in [f64::NAN, -1.0, 2e6] {
        assert_refused(sim.clock_of(grid)?.slow(factor, secs(1)), "invalid rate");
        assert_refused(sim.clock_of(grid)?.catch_up(factor), "invalid rate");
    }
    assert_refused(sim.clock_of(grid)?.catch_up(1.0), "never catches up");
    assert_refused(sim.clock_of(grid)?.catch_up(2.0), "only `freeze`");
    assert_eq!(rate(&mut sim, machine)?, 0.5);

    let mut bare = Sim::<Colony>::new();
    let entity = bare.spawn(()).entity();
    assert_refused(bare.clock_of(entity)?.slow(0.5, secs(1)), "sleep::layer()");
    Ok(())
}

#[test]
fn timed_slows_stack_and_leave_the_rate_exactly_as_it_was() -> Outcome {
    let (mut sim, [orc]) = colony();
    sim.on(orc)?.set_after(secs(10), Work);
    until(&mut sim, 1)?;
    sim.clock_of(orc)?.slow(0.5, secs(4))?;
    until(&mut sim, 2)?;
    sim.clock_of(orc)?.slow(0.5, secs(2))?;
    sim.cancel_all(orc)?;
    sim.on(orc)?.set_after(Span::from_millis(8500), Work);
    assert_eq!(until(&mut sim, 20)?, [(12.5, Work)]);

    for factor in [0.3, 0.7, 1.1, 0.0] {
        sim.clock_of(orc)?
            .slow(factor, Span::from_secs_f64(factor + 1.0))?;
    }
    until(&mut sim, 30)?;
    assert_eq!(rate(&mut sim, orc)?, 1.0);
    sim.clock_of(orc)?.slow(0.0, Span::FOREVER)?;
    sim.clock_of(orc)?.end_slows()?;
    assert_eq!(
        (rate(&mut sim, orc)?, sim.on(orc)?.scheduled().len()),
        (1.0, 0)
    );
    Ok(())
}

#[test]
fn a_rate_set_through_timers_is_one_factor_and_the_product_stops_at_the_highest() -> Outcome {
    let (mut sim, [grid, machine]) = colony();
    sim.clock_of(machine)?.follow(grid)?;
    sim.on(grid)?.set_rate(0.5)?;
    until(&mut sim, 1)?;
    sim.on(machine)?.set_rate(0.5)?;
    until(&mut sim, 2)?;
    assert_eq!(rate(&mut sim, machine)?, 0.25);

    sim.set_rate(grid, 1e6)?;
    sim.set_rate(machine, 1e6)?;
    assert_eq!(rate(&mut sim, machine)?, 1e6);
    (0..60).try_for_each(|_| sim.clock_of(machine)?.slow(1e6, secs(1)))?;
    sim.set_rate(grid, 0.0)?;
    assert_eq!(rate(&mut sim, machine)?, 0.0);
    Ok(())
}

#[test]
fn a_slowed_walker_arrives_where_its_timer_says_as_a_body_and_as_a_motion() -> Outcome {
    let (mut sim, [road]) = colony();
    sim.add(contact::layer(Colony::Touched));
    Space::new(sim.world_mut(), dvec2(-10.0, -10.0), dvec2(100.0, 10.0), 4)?;
    let shape = Shape::disc(dvec2(0.0, 0.0), 0.5).velocity(dvec2(10.0, 0.0));
    let walker = sim.contact()?.spawn(shape, ())?;
    let motion = Motion::new(sim.own_time(walker), [0.0], [10.0]);
    sim.clock_of(walker)?.follow(road)?;
    sim.on(walker)?.set_after(secs(4), Work);
    until(&mut sim, 1)?;
    sim.set_rate(road, 0.5)?;

    assert_eq!(until(&mut sim, 7)?, [(7.0, Work)]);
    assert_eq!(
        sim.world().get::<&Body>(walker)?.position(sim.now()).x,
        40.0
    );
    assert_eq!(motion.position_at(sim.own_time(walker)), [40.0]);
    Ok(())
}

#[test]
fn a_cohorts_member_goes_by_the_clock_that_it_follows() -> Outcome {
    let (mut sim, [region, member]) = colony();
    let cohort = sim.spawn_cohort(secs(1), Other)?;
    sim.cohort(cohort)?.join(member, secs(3))?;
    sim.clock_of(member)?.follow(region)?;
    sim.set_rate(region, 0.5)?;
    assert_eq!(until(&mut sim, 6)?, [(6.0, Other)]);
    Ok(())
}

#[test]
fn a_frozen_furnace_catches_up_with_each_firing_at_its_own_time() -> Outcome {
    for (chained, follows) in [(false, false), (true, false), (false, true), (true, true)] {
        let (mut sim, [furnace, region]) = colony();
        let frozen = if follows { region } else { furnace };
        sim.clock_of(furnace)?.follow(region)?;
        match chained {
            true => sim.on(furnace)?.set_after(secs(10), Work),
            false => sim.on(furnace)?.set_repeat(secs(10), secs(10), 6, Work)?,
        }
        until(&mut sim, 5)?;
        sim.clock_of(frozen)?.freeze()?;
        assert_eq!(until(&mut sim, 47)?, []);
        let now = sim.now();
        let (timers, timing) = sim.on_query::<&Timing>(frozen)?;
        assert_eq!(timing.behind(timers.scheduled(), now), secs(42));
        sim.clock_of(frozen)?.catch_up(1000.0)?;

        let (mut times, mut readings) = (Vec::new(), Vec::new());
        while let Some(fired) = sim.step()? {
            times.push(fired.time);
            readings.push(sim.own_time(furnace));
            if chained && times.len() < 6 {
                sim.on(furnace)?.set_after(secs(10), Work);
            }
        }
        assert_eq!(readings, [10, 20, 30, 40, 50, 60].map(Time::from_secs));
        assert!(times[3] < Time::from_millis(47_050));
        assert_eq!(times[4..], [50, 60].map(Time::from_secs));
    }
    Ok(())
}

#[test]
fn catching_up_at_any_speed_ends_on_the_exact_reading_and_a_thaw_keeps_the_loss() -> Outcome {
    for speed in [1.5, 7.3, 999.9, 1e6] {
        let (mut sim, [region, machine]) = colony();
        sim.clock_of(machine)?.follow(region)?;
        sim.clock_of(region)?.freeze()?;
        until(&mut sim, 13)?;
        sim.clock_of(region)?.catch_up(speed)?;
        until(&mut sim, 100)?;
        assert_eq!([region, machine].map(|it| sim.own_time(it)), [sim.now(); 2]);

        sim.clock_of(region)?.freeze()?;
        until(&mut sim, 110)?;
        sim.clock_of(region)?.thaw()?;
        until(&mut sim, 120)?;
        assert_eq!(sim.own_time(machine), Time::from_secs(110));
    }
    Ok(())
}

#[test]
fn the_followers_of_a_despawned_grid_go_on_to_follow_its_region() -> Outcome {
    let (mut sim, [region, grid, machine]) = colony();
    sim.clock_of(machine)?.follow(grid)?;
    sim.clock_of(grid)?.follow(region)?;
    sim.set_rate(grid, 0.0)?;
    sim.despawn(grid)?;
    assert_eq!(rate(&mut sim, machine)?, 1.0);
    sim.set_rate(region, 0.25)?;
    assert_eq!(rate(&mut sim, machine)?, 0.25);
    Ok(())
}

#[test]
fn followers_that_are_despawned_without_a_word_leave_no_memory_behind() -> Outcome {
    let (mut sim, [grid]) = colony();
    let mut churn = || -> Outcome {
        let machine = sim.spawn(()).entity();
        sim.clock_of(machine)?.follow(grid)?;
        Ok(sim.world_mut().despawn(machine)?)
    };
    churn()?;
    let mut result = Ok(());
    let usage = allocation_counter::measure(|| result = (0..10_000).try_for_each(|_| churn()));
    assert!(usage.bytes_current < 1000, "{usage:?}");
    result
}

#[test]
fn the_trace_shows_who_cast_a_slow_that_ends() -> Outcome {
    let (mut sim, [orc]) = colony();
    sim.add(Trace::new(10));
    sim.send(orc, Other);
    let cast = sim.step()?.map(|it| it.ticket);
    sim.clock_of(orc)?.slow(0.5, secs(1))?;
    fired(&mut sim, 2)?;

    let trace = sim.layer::<Trace<Colony>>().expect("it was added");
    let end = trace.iter().last().expect("the slow has ended");
    assert_eq!(end.kind, ClockEvent::SlowEnds.into());
    assert!(matches!(trace.cause(end.ticket), Cause::Event(it) if Some(it.ticket) == cast));
    Ok(())
}

#[test]
fn a_clock_is_frozen_only_until_it_starts_to_catch_up() -> Outcome {
    let (mut sim, [region]) = colony();
    sim.clock_of(region)?.freeze()?;
    until(&mut sim, 5)?;
    assert!(sim.world().get::<&Timing>(region)?.is_frozen());
    sim.clock_of(region)?.catch_up(2.0)?;
    assert!(!sim.world().get::<&Timing>(region)?.is_frozen());
    Ok(())
}

//! Timers on the wall clock.

use hecs_desk::monitor::Monitor;
use hecs_desk::prelude::*;
use hecs_desk::realtime::ManualClock;
use hecs_desk::save::Format;

use crate::Outcome;
use crate::rig::{
    Game, GameKind, frames, ms, next, open_window, reloaded, secs, tick_every, until,
};

/// A `Sim` that is not in real time, its clock, and an entity.
fn by_hand() -> (Sim<Game>, ManualClock, Entity) {
    let (mut sim, clock) = (Sim::new(), ManualClock::new());
    sim.set_clock(clock.clone());
    let entity = sim.world_mut().spawn(());
    (sim, clock, entity)
}

/// The events that come without the world's time moving.
fn due(sim: &mut Sim<Game>) -> Outcome<Vec<Game>> {
    let events = until(sim, sim.now())?.into_iter();
    Ok(events.map(|(_, event)| event).collect())
}

fn next_but_frames(sim: &mut Sim<Game>) -> Outcome<Game> {
    loop {
        match next(sim)?.event {
            Game::Render => {}
            event => return Ok(event),
        }
    }
}

#[test]
fn a_menus_timer_fires_on_time_in_a_paused_game_and_leaves_the_world_alone() -> Outcome {
    for (has_frames, animating) in [(false, false), (true, false), (true, true)] {
        let (mut sim, mut clock, menu) = by_hand();
        sim.real_time_headless();
        if has_frames {
            clock = open_window(&mut sim)?.0;
            sim.runner_mut().set_animating(animating);
        }
        tick_every(&mut sim, 100)?;
        assert_eq!(next_but_frames(&mut sim)?, Game::Tick);
        sim.pause();
        let world = |sim: &Sim<Game>| (sim.now(), sim.scheduler().fingerprint());
        let (before, start) = (world(&sim), clock.elapsed());
        // Between two frames.
        sim.on_wall(menu)?.set_after(ms(2007), Game::Command);
        assert_eq!(next_but_frames(&mut sim)?, Game::Command);
        assert_eq!((clock.elapsed() - start, world(&sim)), (ms(2007), before));
    }
    Ok(())
}

#[test]
fn the_speed_and_the_entitys_rate_have_no_say() -> Outcome {
    let (mut sim, clock, entity) = by_hand();
    sim.real_time_headless();
    sim.set_speed(3.0)?;
    sim.set_rate(entity, 0.0)?;
    sim.on_wall(entity)?
        .set_every(ms(1000), ms(2000), Game::Key(1))?;
    for second in [1, 3, 5] {
        let fired = next(&mut sim)?;
        assert_eq!((fired.entity, fired.source), (entity, None));
        assert_eq!(
            (clock.elapsed(), fired.time),
            (ms(1000 * second), secs(3 * second))
        );
    }
    Ok(())
}

#[test]
fn a_timer_replaces_its_kind_on_its_entity_and_those_due_together_keep_their_order() -> Outcome {
    let (mut sim, clock, entity) = by_hand();
    let other = sim.spawn(()).entity();
    sim.on_wall(other)?.set_after(ms(30), Game::Key(0));
    let mut timers = sim.on_wall(entity)?;
    timers.set_every(ms(10), ms(10), Game::Key(1))?;
    timers.set_after(ms(30), Game::Key(2));
    timers.set_after(ms(20), Game::Said(3));
    timers.set_after(ms(20), Game::Tick);
    timers.set_after(Span::FOREVER, Game::Urgent);
    let refused = timers.set_every(ms(1), ms(0), Game::Key(4));
    assert!(matches!(refused, Err(Error::ZeroPeriod { .. })));
    assert!(timers.cancel(GameKind::Tick) && !timers.cancel(GameKind::Tick));

    clock.advance(ms(19));
    assert_eq!(due(&mut sim)?, []);
    assert_eq!(sim.on_wall(entity)?.remaining(GameKind::Key), Some(ms(11)));
    clock.advance(ms(11));
    assert_eq!(due(&mut sim)?, [Game::Said(3), Game::Key(0), Game::Key(2)]);
    assert_eq!(sim.on_wall(entity)?.remaining(GameKind::Key), None);
    Ok(())
}

#[test]
fn without_real_time_a_due_timer_comes_before_the_clock_jumps() -> Outcome {
    for monitored in [false, true] {
        let (mut sim, clock, entity) = by_hand();
        if monitored {
            sim.set_monitor(Monitor::new());
        }
        tick_every(&mut sim, 1000)?;
        sim.on_wall(entity)?.set_after(ms(5), Game::Key(1));
        until(&mut sim, secs(2))?;
        clock.advance(ms(5));
        let fired = next(&mut sim)?;
        assert_eq!((fired.time, fired.event), (secs(2), Game::Key(1)));
    }
    Ok(())
}

#[test]
fn a_periodic_timer_that_has_missed_periods_fires_once_and_keeps_its_grid() -> Outcome {
    let (mut sim, clock, entity) = by_hand();
    sim.on_wall(entity)?
        .set_every(ms(5), ms(10), Game::Command)?;
    clock.advance(ms(78));
    assert_eq!(due(&mut sim)?, [Game::Command]);
    assert_eq!(
        sim.on_wall(entity)?.remaining(GameKind::Command),
        Some(ms(7))
    );
    Ok(())
}

#[test]
fn a_timer_set_early_counts_across_a_new_clock_and_does_not_start_the_world() -> Outcome {
    let (mut sim, _, entity) = by_hand();
    sim.set_speed(1.0)?;
    sim.on_wall(entity)?.set_after(ms(3000), Game::Command);
    let (clock, _) = open_window(&mut sim)?;
    clock.advance(ms(2000));
    assert_eq!(next_but_frames(&mut sim)?, Game::Command);
    assert_eq!((clock.elapsed(), sim.now()), (ms(3000), secs(1)));
    Ok(())
}

#[test]
fn a_rewind_leaves_them_alone_and_a_save_does_not_hold_them() -> Outcome {
    let (mut sim, clock, entity) = by_hand();
    let start = sim.snapshot()?;
    sim.on_wall(entity)?.set_after(ms(10), Game::Key(1));
    let mut copy = reloaded(&mut sim, Format::Binary)?;
    assert_eq!(copy.on_wall(entity)?.remaining(GameKind::Key), None);
    sim.restore(&start)?;
    clock.advance(ms(10));
    assert_eq!(due(&mut sim)?, [Game::Key(1)]);
    Ok(())
}

#[test]
fn a_replay_has_a_world_event_once_though_its_handlers_set_the_timer_again() -> Outcome {
    let (mut sim, clock, entity) = by_hand();
    sim.on(entity)?.send_at(secs(1), Game::Tick);
    sim.record();
    // Each second of the world takes one of the wall.
    let play = |sim: &mut Sim<Game>, wall: u64| -> Outcome<Vec<Time>> {
        let mut keys = Vec::new();
        for second in 1..=5 {
            clock.advance(ms(wall));
            while let Some(fired) = sim.step_until(secs(second))? {
                match fired.event {
                    Game::Tick => sim.on_wall(entity)?.set_after(ms(2000), Game::Key(1)),
                    _ => keys.push(fired.time),
                }
            }
        }
        Ok(keys)
    };
    assert_eq!(play(&mut sim, 1000)?, [secs(2)]);
    let fingerprint = sim.scheduler().fingerprint();
    for wall in [1000, 0] {
        sim.seek(Time::ZERO)?;
        assert_eq!(play(&mut sim, wall)?, [secs(2)]);
        clock.advance(ms(9000));
        assert_eq!(until(&mut sim, secs(5))?, []);
        assert_eq!(sim.scheduler().fingerprint(), fingerprint);
    }
    assert_eq!(until(&mut sim, secs(6))?, []);
    Ok(())
}

#[test]
fn a_system_event_comes_in_the_middle_of_a_seek() -> Outcome {
    let (mut sim, clock, menu) = by_hand();
    tick_every(&mut sim, 1000)?;
    sim.record();
    until(&mut sim, secs(9))?;
    sim.seek(secs(8))?;
    assert_eq!(next(&mut sim)?.time, secs(1));
    sim.on_wall(menu)?.set_after(ms(5), Game::Command);
    clock.advance(ms(5));
    assert_eq!(next(&mut sim)?.event, Game::Command);
    assert!(sim.seek_progress().is_some());
    Ok(())
}

#[test]
fn the_timers_of_despawned_entities_are_dropped_without_a_word() -> Outcome {
    let mut sim = Sim::new();
    open_window(&mut sim)?;
    let gone = sim.spawn(()).entity();
    sim.on_wall(gone)?.set_every(ms(5), ms(5), Game::Command)?;
    sim.despawn(gone)?;
    assert_eq!(frames(&mut sim, 3)?, []);
    assert_eq!(sim.runner().status().undelivered, 0);
    assert!(matches!(sim.on_wall(gone), Err(Error::NoSuchEntity { .. })));
    Ok(())
}

#[test]
fn reset_timeouts_and_closed_connections_leave_no_memory_behind() -> Outcome {
    let (mut sim, _, steady) = by_hand();
    let mut churn = || -> Outcome {
        for _ in 0..20_000 {
            let connection = sim.world_mut().spawn(());
            for entity in [connection, steady] {
                sim.on_wall(entity)?.set_after(ms(3_600_000), Game::Command);
            }
            sim.despawn(connection)?;
        }
        Ok(())
    };
    let mut result = Ok(());
    let usage = allocation_counter::measure(|| result = churn());
    assert!(usage.bytes_max < 100_000, "{usage:?}");
    assert!(sim.on_wall(steady)?.cancel(GameKind::Command));
    result
}

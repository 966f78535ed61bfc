//! Real time, input and the pause.

use hecs_desk::monitor::Monitor;
use hecs_desk::prelude::*;
use hecs_desk::realtime::ManualClock;

use crate::Outcome;
use crate::rig::{Game, frames, ms, next, open_window, secs, tick_every, until};

#[test]
fn a_frame_comes_through_the_calendar_after_the_events_of_its_instant() -> Outcome {
    let mut sim = Sim::new();
    let (clock, screen) = open_window(&mut sim)?;
    tick_every(&mut sim, 20)?;
    frames(&mut sim, 1)?;
    assert_eq!(next(&mut sim)?.event, Game::Tick);
    let frame = next(&mut sim)?;
    assert_eq!((frame.entity, frame.time), (screen, Time::from_millis(20)));
    assert!(frame.ticket.is_system() && frame.ticket.order() == 2);
    assert_eq!(clock.elapsed(), ms(20));
    Ok(())
}

#[test]
fn a_limit_ends_a_run_in_real_time_and_a_later_one_goes_on() -> Outcome {
    let (mut sim, clock) = (Sim::new(), ManualClock::new());
    sim.real_time_headless();
    sim.set_clock(clock.clone());
    tick_every(&mut sim, 700)?;
    for (limit, ticks) in [(1, 1), (3, 3)] {
        assert_eq!(until(&mut sim, secs(limit))?.len(), ticks);
        assert_eq!(
            (sim.now(), clock.elapsed()),
            (secs(limit), ms(1000 * limit))
        );
    }
    Ok(())
}

#[test]
fn input_from_a_frame_comes_at_that_frames_time_even_when_nothing_moves() -> Outcome {
    let mut sim = Sim::new();
    let (clock, screen) = open_window(&mut sim)?;
    sim.runner_mut()
        .set_frame_rate(FrameRate::fixed(50)?.when_idle(0));
    frames(&mut sim, 3)?;
    sim.runner_mut().set_animating(false);
    frames(&mut sim, 1)?;
    sim.input(screen, Game::Key(1));
    let key = next(&mut sim)?;
    assert_eq!(
        (key.event, key.time, key.source),
        (Game::Key(1), Time::from_millis(60), None)
    );
    assert!(clock.elapsed() <= ms(80));
    Ok(())
}

#[test]
fn input_from_a_handler_waits_for_its_end_and_has_no_source() -> Outcome {
    let mut sim = Sim::new();
    let ticker = tick_every(&mut sim, 1000)?;
    next(&mut sim)?;
    sim.input(ticker, Game::Key(1));
    sim.send(ticker, Game::Key(2));
    let [sent, input] = [next(&mut sim)?, next(&mut sim)?].map(|it| (it.event, it.source));
    assert_eq!(
        [sent, input],
        [(Game::Key(2), Some(ticker)), (Game::Key(1), None)]
    );
    Ok(())
}

#[test]
fn a_sender_works_without_real_time_and_cannot_keep_the_clock_from_moving() -> Outcome {
    let mut sim = Sim::new();
    let (ticker, sender) = (tick_every(&mut sim, 1000)?, sim.sender(4));
    let mut keys = 0;
    while sim.now() < secs(3) {
        while sender.send(ticker, Game::Key(0)).is_ok() {}
        keys += u32::from(next(&mut sim)?.event == Game::Key(0));
    }
    assert_eq!(keys, 3 * 4);
    while sender.send(ticker, Game::Key(0)).is_ok() {}
    sender.stop();
    assert_eq!(
        until(&mut sim, Time::NEVER)?,
        vec![(secs(3), Game::Key(0)); 4]
    );
    Ok(())
}

#[test]
fn a_pause_holds_the_rest_of_the_instant_and_owes_no_time() -> Outcome {
    let mut sim = Sim::new();
    let (clock, screen) = open_window(&mut sim)?;
    for key in 1..=3 {
        sim.on(screen)?
            .send_at(Time::from_millis(10), Game::Key(key));
    }
    frames(&mut sim, 1)?;
    assert_eq!(next(&mut sim)?.event, Game::Key(1));
    sim.pause();
    assert_eq!(frames(&mut sim, 100)?, []);
    assert!(sim.is_paused() && sim.now() == Time::from_millis(10));

    sim.input(screen, Game::Command);
    assert_eq!(frames(&mut sim, 2)?, [Game::Command]);
    sim.single_step();
    assert_eq!(frames(&mut sim, 2)?, [Game::Key(2)]);

    clock.advance(ms(200));
    sim.resume();
    assert_eq!(frames(&mut sim, 1)?, [Game::Key(3)]);
    assert_eq!((sim.now(), sim.speed()), (Time::from_millis(10), 1.0));
    frames(&mut sim, 1)?;
    assert_eq!(sim.now(), Time::from_millis(30));
    Ok(())
}

#[test]
fn an_input_during_a_pause_is_handled_and_the_pause_goes_on() -> Outcome {
    for recording in [false, true] {
        let mut sim = Sim::new();
        let (_, screen) = open_window(&mut sim)?;
        tick_every(&mut sim, 1000)?;
        let sender = sim.sender(1);
        if recording {
            sim.record();
        }
        sim.single_step();
        sim.single_step();
        assert_eq!(frames(&mut sim, 3)?, [Game::Tick, Game::Tick]);
        sim.input(screen, Game::Key(1));
        sender.send(screen, Game::Key(2))?;
        assert_eq!(frames(&mut sim, 100)?, [Game::Key(1), Game::Key(2)]);
        assert!(sim.is_paused() && sim.now() == secs(2));
    }
    Ok(())
}

#[test]
fn without_real_time_a_paused_step_gives_nothing_and_leaves_the_clock() -> Outcome {
    let mut sim = Sim::new();
    tick_every(&mut sim, 1000)?;
    sim.pause();
    assert_eq!((until(&mut sim, secs(5))?, sim.now()), (vec![], Time::ZERO));
    sim.single_step();
    assert_eq!(until(&mut sim, secs(5))?, [(secs(1), Game::Tick)]);
    sim.resume();
    assert_eq!(until(&mut sim, secs(5))?.len(), 4);
    sim.stop();
    assert!(sim.step()?.is_none());
    Ok(())
}

#[test]
fn the_speed_set_during_a_pause_holds_after_it() -> Outcome {
    let mut sim = Sim::new();
    open_window(&mut sim)?;
    frames(&mut sim, 1)?;
    sim.pause();
    sim.set_speed(3.0)?;
    assert!(sim.set_speed(f64::NAN).is_err());
    frames(&mut sim, 5)?;
    sim.resume();
    frames(&mut sim, 50)?;
    assert_eq!(sim.now(), secs(3));
    Ok(())
}

#[test]
fn frames_go_on_when_the_screen_has_gone() -> Outcome {
    let mut sim = Sim::new();
    let (clock, screen) = open_window(&mut sim)?;
    sim.despawn(screen)?;
    sim.input(screen, Game::Key(1));
    assert_eq!(frames(&mut sim, 51)?, []);
    assert_eq!(
        (clock.elapsed(), sim.runner().status().undelivered),
        (ms(1000), 1)
    );
    Ok(())
}

#[test]
fn a_monitor_counts_with_or_without_real_time_and_forgets_visits_that_a_rewind_undoes() -> Outcome {
    for real_time in [false, true] {
        let mut sim = Sim::new();
        sim.set_monitor(Monitor::new());
        if real_time {
            open_window(&mut sim)?;
        }
        let ticker = tick_every(&mut sim, 100)?;
        let start = sim.snapshot()?;
        until(&mut sim, secs(1))?;
        let read = |it: &Monitor<Game>| (it.total().events, it.sampling_rate(ticker, secs(1)));
        assert_eq!(sim.monitor().map(read), Some((10, Some(10.0))));
        let frames = sim.monitor().map(|it| it.total().frames);
        assert_eq!(frames, Some(if real_time { 50 } else { 1 }));
        sim.restore(&start)?;
        assert_eq!(sim.monitor().map(read), Some((10, None)));
    }
    Ok(())
}

#[test]
fn a_crowded_frame_is_counted_in_full_and_is_cut_short_when_its_events_turn_slow() -> Outcome {
    let mut sim = Sim::new();
    let (clock, _) = open_window(&mut sim)?;
    sim.set_monitor(Monitor::new());
    for _ in 0..1000 {
        tick_every(&mut sim, 20)?;
    }
    let fired = frames(&mut sim, 4)?.len() as u64;
    let last = sim.monitor().and_then(|it| it.frames().last().copied());
    assert!(fired >= 3000 && last.is_some_and(|it| it.visited == 1000));

    let mut slow = 0;
    for number in 0.. {
        if next(&mut sim)?.event == Game::Render {
            break;
        }
        if number >= 100 {
            clock.advance(ms(5));
            slow += 1;
        }
    }
    assert!((1..100).contains(&slow), "{slow}");
    Ok(())
}

#[test]
fn input_for_a_system_or_for_nobody_changes_no_entity_and_a_stop_ends_a_plain_run() -> Outcome {
    let mut sim = Sim::new();
    let (console, gone) = (sim.world_mut().spawn(()), tick_every(&mut sim, 1000)?);
    tick_every(&mut sim, 1000)?;
    sim.despawn(gone)?;
    sim.input(gone, Game::Command);
    sim.input(console, Game::Command);
    let heard = next(&mut sim)?;
    assert_eq!((heard.entity, heard.event), (console, Game::Command));
    assert!(
        !sim.world()
            .satisfies::<&hecs_desk::Scheduled<Game>>(console)
    );
    sim.tell(console, Game::Said(1));
    sim.stop();
    assert_eq!(sim.step()?, None);
    Ok(())
}

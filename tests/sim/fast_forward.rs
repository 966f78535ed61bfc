//! Making up time: when the game asks, and after a suspend.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use hecs_desk::prelude::*;
use hecs_desk::realtime::{ManualClock, WallClock};
use hecs_desk::save::Format;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::rig::{Game, frames, ms, next, open_window, secs, tick_every, until};

const HOUR: Span = Span::from_secs(3600);
const CLICK: Game = Game::Key(1);

/// A game in a window, after its first frame. Its player catches a fish, a `Tick`, every 3 s.
fn fishing() -> Outcome<(Sim<Game>, ManualClock, Entity)> {
    let mut sim = Sim::new();
    let (clock, _) = open_window(&mut sim)?;
    let player = tick_every(&mut sim, 3000)?;
    frames(&mut sim, 1)?;
    Ok((sim, clock, player))
}

/// The number of fish before the click, and its time.
fn fish_until_click(sim: &mut Sim<Game>) -> Outcome<(u32, Time)> {
    let mut fish = 0;
    loop {
        match next(sim)?.event {
            Game::Tick => fish += 1,
            CLICK => return Ok((fish, sim.now())),
            _ => {}
        }
    }
}

#[test]
fn an_hour_after_a_load_takes_no_wall_time_and_a_click_counts_afterwards() -> Outcome {
    let (mut sim, clock, player) = fishing()?;
    let save = sim.save_to_bytes(Format::Binary)?;
    frames(&mut sim, 10)?;
    sim.load_bytes(&save)?;
    let wall = clock.elapsed();
    sim.fast_forward(HOUR);
    sim.input(player, CLICK);
    assert_eq!(fish_until_click(&mut sim)?, (1200, secs(3600)));
    assert!(clock.elapsed() - wall <= ms(20));
    assert_eq!(sim.fast_forward_progress(), None);
    frames(&mut sim, 51)?;
    assert_eq!(sim.now(), secs(3601));
    Ok(())
}

#[test]
fn a_long_one_has_frames_with_progress_and_system_input_but_holds_all_other_input() -> Outcome {
    let (mut sim, clock, player) = fishing()?;
    sim.input(player, Game::Said(0));
    sim.fast_forward(HOUR);
    sim.sender(1).send(player, Game::Said(1))?;
    sim.on_wall(player)?.set_after(ms(100), Game::Said(2));
    sim.on_wall(player)?.set_after(ms(200), Game::Command);
    let (mut progress, mut heard) = (Vec::new(), Vec::new());
    while sim.now() <= secs(3600) {
        match next(&mut sim)?.event {
            Game::Tick => clock.advance(ms(1)),
            Game::Render => progress.extend(sim.fast_forward_progress()),
            Game::Command => assert!(sim.now() < secs(900) && heard.len() == 1),
            event => heard.push((sim.now(), event)),
        }
    }
    let said = [(0, 0), (3600, 1), (3600, 2)].map(|(at, word)| (secs(at), Game::Said(word)));
    assert_eq!(heard, said);
    // The fish take 1.2 s, which is 60 frames less the grace that each gives to input.
    assert!((50..=61).contains(&progress.len()), "{progress:?}");
    assert!(progress.is_sorted() && progress[progress.len() - 1] > 0.95);
    assert!(sim.now() <= secs(3600) + Span::from_millis(40));
    Ok(())
}

#[test]
fn a_second_call_adds_and_neither_a_speed_of_0_nor_a_limit_holds_it() -> Outcome {
    for real_time in [false, true] {
        let mut sim = Sim::new();
        let player = tick_every(&mut sim, 3000)?;
        if real_time {
            open_window(&mut sim)?;
        }
        sim.fast_forward(Span::from_secs(30));
        while next(&mut sim)?.event != Game::Tick {}
        sim.set_speed(0.0)?;
        sim.input(player, CLICK);
        sim.fast_forward(Span::from_secs(31));
        let mut events = until(&mut sim, secs(4))?;
        events.retain(|(_, event)| *event != Game::Render);
        assert_eq!((events.len(), sim.now()), (19, secs(61)));
        assert_eq!(fish_until_click(&mut sim)?, (0, secs(61)));
    }
    Ok(())
}

#[test]
fn a_pause_holds_it_until_a_resume_or_an_input() -> Outcome {
    let (mut sim, _, player) = fishing()?;
    sim.fast_forward(HOUR);
    sim.pause();
    assert_eq!(frames(&mut sim, 5)?, []);
    sim.single_step();
    assert_eq!(frames(&mut sim, 5)?, [Game::Tick]);
    sim.resume();
    while next(&mut sim)?.time < secs(1800) {}
    sim.pause();
    assert_eq!(frames(&mut sim, 5)?, []);
    assert_eq!(sim.fast_forward_progress(), Some(0.5));

    sim.input(player, CLICK);
    assert_eq!(fish_until_click(&mut sim)?, (600, secs(3600)));
    frames(&mut sim, 5)?;
    assert!(sim.is_paused() && sim.now() == secs(3600));
    Ok(())
}

#[test]
fn a_load_a_rollback_or_a_seek_ends_it_and_drops_its_input() -> Outcome {
    for way in 0..3 {
        let (mut sim, _, player) = fishing()?;
        sim.record();
        let (save, snapshot) = (sim.save_to_bytes(Format::Binary)?, sim.snapshot()?);
        sim.fast_forward(HOUR);
        sim.input(player, CLICK);
        while next(&mut sim)?.time < secs(9) {}
        match way {
            0 => sim.load_bytes(&save)?,
            1 => sim.restore(&snapshot)?,
            _ => sim.seek(Time::ZERO)?,
        }
        assert_eq!(frames(&mut sim, 10)?, []);
        assert!(sim.now() <= Time::from_millis(200) && sim.fast_forward_progress().is_none());
    }
    Ok(())
}

#[test]
fn a_recording_has_the_input_at_its_arrival() -> Outcome {
    let (mut sim, _, player) = fishing()?;
    sim.record();
    sim.fast_forward(HOUR);
    sim.input(player, CLICK);
    fish_until_click(&mut sim)?;
    let mut replay = Sim::<Game>::new();
    replay.replay_bytes(&sim.recording_to_bytes(Format::Binary)?)?;
    replay.fast_forward(HOUR + HOUR);
    assert_eq!(fish_until_click(&mut replay)?, (1200, secs(3600)));
    Ok(())
}

#[test]
fn a_flood_of_input_waits_in_its_senders_queue() -> Outcome {
    let mut sim = Sim::new();
    let (player, sender) = (tick_every(&mut sim, 3000)?, sim.sender(4));
    sim.fast_forward(HOUR);
    let mut accepted = 0;
    while next(&mut sim)?.time < secs(3600) {
        while sender.send(player, CLICK).is_ok() {
            accepted += 1;
        }
    }
    sender.stop();
    assert_eq!(accepted, 8);
    assert_eq!(until(&mut sim, Time::NEVER)?, vec![(secs(3600), CLICK); 8]);
    Ok(())
}

#[test]
fn a_sleep_of_two_hours_is_made_up_over_several_frames_as_far_as_the_setting_allows() -> Outcome {
    for (most, fish, dropped) in [(8 * 3600, 2400, 0), (3600, 1200, 3_599_750)] {
        let (mut sim, clock, player) = fishing()?;
        sim.runner_mut().make_up_to(Span::from_secs(most));
        clock.advance(ms(7_200_000));
        // The click that wakes the device comes before the next step.
        sim.input(player, CLICK);
        let (mut caught, mut drawn) = (0, 0);
        loop {
            match next(&mut sim)?.event {
                Game::Tick => caught += 1,
                Game::Render => drawn += 1,
                _ => break,
            }
            clock.advance(ms(1));
        }
        assert_eq!((caught, sim.runner().status().dropped), (fish, ms(dropped)));
        assert!(drawn > 40 && sim.now() >= secs(3 * fish));
    }
    Ok(())
}

/// A clock like `Instant` on Linux: its readings leave out a suspend.
#[derive(Clone, Default)]
struct Laptop(ManualClock, Arc<Mutex<Duration>>);

impl WallClock for Laptop {
    fn now(&mut self) -> Duration {
        self.0.now()
    }

    fn missed(&mut self) -> Duration {
        std::mem::take(&mut self.1.lock().unwrap())
    }
}

#[test]
fn a_suspend_that_the_readings_leave_out_is_made_up_or_else_reported() -> Outcome {
    for (most, fish, dropped) in [(HOUR, 200, 0), (Span::ZERO, 0, 600_000)] {
        let (mut sim, laptop) = (Sim::new(), Laptop::default());
        tick_every(&mut sim, 3000)?;
        sim.set_clock(laptop.clone());
        sim.real_time_headless();
        sim.runner_mut().make_up_to(most);
        until(&mut sim, Time::NEVER)?;
        *laptop.1.lock().unwrap() = ms(600_000);
        assert_eq!(until(&mut sim, Time::NEVER)?.len(), fish);
        assert_eq!(sim.runner().status().dropped, ms(dropped));
    }
    Ok(())
}

#[test]
fn made_up_time_follows_the_speed_and_stops_at_a_limit() -> Outcome {
    let (mut sim, clock, player) = fishing()?;
    sim.runner_mut().make_up_to(HOUR);
    sim.set_speed(10.0)?;
    clock.advance(ms(100_000));
    until(&mut sim, secs(400))?;
    assert_eq!(sim.now(), secs(400));
    // The other 60 s of wall time count at the new speed.
    sim.set_speed(1.0)?;
    sim.input(player, CLICK);
    assert_eq!(fish_until_click(&mut sim)?.1, secs(460));
    Ok(())
}

#[test]
fn nothing_is_made_up_for_a_game_that_was_paused_or_has_been_replaced() -> Outcome {
    for paused in [false, true] {
        let (mut sim, clock, _) = fishing()?;
        sim.runner_mut().make_up_to(HOUR);
        let save = sim.save_to_bytes(Format::Binary)?;
        if paused {
            sim.pause();
        }
        clock.advance(ms(600_000));
        if paused {
            sim.resume();
        } else {
            sim.load_bytes(&save)?;
        }
        assert_eq!(frames(&mut sim, 10)?, []);
    }
    Ok(())
}

#[test]
fn a_world_of_slow_events_arrives_and_a_suspend_on_the_way_is_made_up_too() -> Outcome {
    for (suspend, arrival) in [(0, 30), (60_000, 90)] {
        let (mut sim, clock, player) = fishing()?;
        sim.runner_mut().make_up_to(HOUR);
        sim.fast_forward(Span::from_secs(30));
        sim.input(player, CLICK);
        clock.advance(ms(suspend));
        while let event = next(&mut sim)?.event
            && event != CLICK
        {
            clock.advance(ms(if event == Game::Tick { 5000 } else { 0 }));
            assert!(sim.now() <= secs(arrival));
        }
        assert_eq!(sim.now(), secs(arrival));
    }
    Ok(())
}

#[test]
fn through_any_suspends_each_click_counts_at_the_time_of_the_wall() -> Outcome {
    for seed in 0..40 {
        let (mut sim, clock, player) = fishing()?;
        let (mut dice, sender) = (Pcg32::seed_from_u64(seed), sim.sender(1));
        sim.runner_mut().make_up_to(HOUR);
        let (mut asked, mut fish) = (Span::ZERO, 0);
        for _ in 0..10 {
            clock.advance(ms(dice.random_range(300..100_000)));
            if dice.random() {
                let span = Span::from_secs(dice.random_range(0..100));
                sim.fast_forward(span);
                asked += span;
            }
            match dice.random_range(0..3) {
                0 => sim.input(player, CLICK),
                1 => sender.send(player, CLICK)?,
                _ => sim.on_wall(player)?.set_after(ms(0), CLICK),
            }
            let (more, time) = fish_until_click(&mut sim)?;
            fish += u64::from(more);
            assert_eq!(
                time,
                Time::ZERO + asked + Span::from(clock.elapsed()),
                "seed {seed}"
            );
            assert_eq!(fish, (time.as_secs_f64() / 3.0) as u64);
            frames(&mut sim, 1)?;
        }
    }
    Ok(())
}

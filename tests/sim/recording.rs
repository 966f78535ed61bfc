//! Recording, replaying and seeking in the one loop.

use hecs_desk::prelude::*;
use hecs_desk::save::Format;

use crate::Outcome;
use crate::rig::{Game, frames, ms, next, open_window, secs, tick_every, until};

/// Ticks each second, and has had a key at 2 s and at 4 s of the 5 s that are recorded.
fn recorded() -> Outcome<(Sim<Game>, Entity)> {
    let mut sim = Sim::new();
    let ticker = tick_every(&mut sim, 1000)?;
    let sender = sim.sender(1);
    sim.record();
    until(&mut sim, secs(2))?;
    sim.input(ticker, Game::Key(2));
    until(&mut sim, secs(4))?;
    sender.send(ticker, Game::Key(4))?;
    until(&mut sim, secs(5))?;
    Ok((sim, ticker))
}

fn keys(sim: &mut Sim<Game>, limit: Time) -> Outcome<Vec<(Time, Game)>> {
    let mut events = until(sim, limit)?;
    events.retain(|(_, event)| *event != Game::Tick);
    Ok(events)
}

#[test]
fn a_replay_has_the_input_of_handlers_and_threads_and_ignores_new_input() -> Outcome {
    let (mut live, ticker) = recorded()?;
    let mut sim = Sim::new();
    sim.replay_bytes(&live.recording_to_bytes(Format::Json)?)?;
    assert!(sim.is_replaying());
    sim.input(ticker, Game::Key(9));
    assert_eq!(
        keys(&mut sim, secs(5))?,
        [(secs(2), Game::Key(2)), (secs(4), Game::Key(4))]
    );
    assert_eq!(
        sim.scheduler().fingerprint(),
        live.scheduler().fingerprint()
    );
    assert!(!sim.is_replaying() && sim.runner().status().undelivered == 1);
    Ok(())
}

#[test]
fn a_seek_says_when_to_rebuild_what_is_not_saved() -> Outcome {
    #[derive(Default)]
    struct Sprite(u32);

    let mut sim = Sim::new();
    open_window(&mut sim)?;
    sim.set_schema(Schema::new().not_saved::<Sprite>("sprite"));
    sim.on_rewind(Game::Rewound);
    sim.record();
    let player = sim.spawn((Sprite(7),)).entity();
    tick_every(&mut sim, 100)?;
    frames(&mut sim, 50)?;

    sim.seek(Time::from_millis(250))?;
    assert_eq!(next(&mut sim)?.event, Game::Rewound);
    assert_eq!(sim.world().get::<&Sprite>(player)?.0, 0);
    assert_eq!(frames(&mut sim, 1)?, [Game::Tick, Game::Tick]);
    assert_eq!(sim.now(), Time::from_millis(250));
    Ok(())
}

/// Runs to the next frame, with 1 ms of wall time for each event.
fn slow_frame(sim: &mut Sim<Game>, clock: &hecs_desk::realtime::ManualClock) -> Outcome {
    while next(sim)?.event != Game::Render {
        clock.advance(ms(1));
    }
    Ok(())
}

#[test]
fn a_long_seek_is_spread_over_frames_and_arrives_exactly_even_while_paused() -> Outcome {
    let mut live = Sim::new();
    tick_every(&mut live, 10)?;
    live.record();
    until(&mut live, secs(20))?;

    for paused in [false, true] {
        let mut sim = Sim::new();
        let (clock, _) = open_window(&mut sim)?;
        sim.replay_bytes(&live.recording_to_bytes(Format::Binary)?)?;
        if paused {
            sim.pause();
        }
        sim.seek(secs(10))?;
        let mut progress = Vec::new();
        while let Some(share) = sim.seek_progress() {
            progress.push(share);
            let before = clock.elapsed();
            slow_frame(&mut sim, &clock)?;
            assert!(clock.elapsed() - before < ms(30));
        }
        // 1,000 events take a wall second, which is 40 to 50 frames.
        assert!((40..=51).contains(&progress.len()), "{progress:?}");
        assert!(progress.is_sorted_by(|a, b| a < b) && progress[progress.len() - 1] > 0.95);
        assert_eq!(sim.now(), secs(10));
        assert!(!sim.runner().status().overloaded);

        frames(&mut sim, 50)?;
        let gone_on = (sim.now() - secs(10)).as_secs_f64();
        assert!(
            (gone_on - if paused { 0.0 } else { 1.0 }).abs() < 0.03,
            "{gone_on}"
        );
    }
    Ok(())
}

#[test]
fn a_second_seek_takes_the_place_of_one_that_is_on_its_way() -> Outcome {
    let (mut sim, _) = recorded()?;
    sim.seek(Time::ZERO)?;
    until(&mut sim, Time::ZERO)?;
    sim.seek(secs(5))?;
    assert_eq!(next(&mut sim)?.time, secs(1));
    sim.seek(secs(3))?;
    assert_eq!(until(&mut sim, Time::ZERO)?.len(), 3);
    assert_eq!((sim.now(), sim.seek_progress()), (secs(3), None));
    Ok(())
}

#[test]
fn a_monitor_knows_the_sampling_rates_when_a_seek_arrives() -> Outcome {
    let mut sim = Sim::new();
    let ticker = tick_every(&mut sim, 100)?;
    sim.set_monitor(hecs_desk::monitor::Monitor::new());
    sim.set_seek_interval(1);
    sim.record();
    until(&mut sim, secs(9))?;
    sim.pause();
    for goal in [secs(3), secs(8)] {
        sim.seek(goal)?;
        assert_eq!(until(&mut sim, goal)?.len(), 10);
        let rate = sim.monitor().and_then(|it| it.sampling_rate(ticker, goal));
        assert!(rate.is_some_and(|it| (it - 10.0).abs() < 0.01), "{rate:?}");
    }
    Ok(())
}

#[test]
fn a_recording_starts_afresh_when_asked_or_at_a_load_and_can_be_stopped() -> Outcome {
    let (mut sim, ticker) = recorded()?;
    let (at_five, foreign) = (sim.save_to_bytes(Format::Binary)?, Sim::new().snapshot()?);
    until(&mut sim, secs(6))?;
    sim.record();
    assert_eq!(sim.recorded(), Some(secs(6)..=secs(6)));
    until(&mut sim, secs(7))?;
    sim.load_bytes(&at_five)?;
    until(&mut sim, secs(8))?;
    assert_eq!(sim.recorded(), Some(secs(5)..=secs(8)));

    sim.input(ticker, Game::Key(8));
    until(&mut sim, secs(9))?;
    sim.seek(secs(6))?;
    assert!(sim.is_replaying());
    until(&mut sim, secs(7))?;
    sim.stop_recording();
    assert_eq!(keys(&mut sim, secs(10))?, []);
    assert_eq!(sim.recorded(), None);

    sim.record();
    until(&mut sim, secs(11))?;
    sim.restore(&foreign)?;
    until(&mut sim, secs(1))?;
    assert_eq!(sim.recorded(), Some(Time::ZERO..=secs(1)));
    Ok(())
}

#[test]
fn a_seek_runs_from_the_last_snapshot_that_the_budget_allows() -> Outcome {
    for (budget, events) in [(1 << 20, 1..=100), (0, 950..=950)] {
        let mut sim = Sim::new();
        tick_every(&mut sim, 10)?;
        sim.record();
        until(&mut sim, Time::ZERO)?;
        sim.set_seek_budget(budget);
        sim.set_seek_interval(100);
        until(&mut sim, secs(10))?;
        let goal = Time::from_millis(9_500);
        sim.seek(goal)?;
        let repeated = until(&mut sim, goal)?.len();
        assert!(events.contains(&repeated), "{repeated} with {budget} bytes");
    }
    Ok(())
}

#[test]
fn a_note_is_in_the_recording_that_the_next_load_starts() -> Outcome {
    let (mut sim, _) = recorded()?;
    let save = sim.save_to_bytes(Format::Binary)?;
    sim.set_note("the siege");
    sim.load_bytes(&save)?;
    until(&mut sim, secs(6))?;
    let json = sim.recording_to_bytes(Format::Json)?;
    assert!(String::from_utf8_lossy(&json).contains("the siege"));
    Ok(())
}

//! Saving and loading from inside the loop.

use hecs_desk::prelude::*;
use hecs_desk::save::{Format, Header};

use crate::Outcome;
use crate::rig::{
    Game, fixture, frames, next, open_window, reloaded, secs, tick_every, until, with_layers,
};

/// A game at 1 s, in which two pieces of news are unheard.
fn with_news() -> Outcome<Sim<Game>> {
    let mut sim = with_layers();
    let ticker = tick_every(&mut sim, 1000)?;
    next(&mut sim)?;
    sim.tell(ticker, Game::Said(1));
    sim.tell(ticker, Game::Said(2));
    Ok(sim)
}

fn three_steps(sim: &mut Sim<Game>) -> Outcome<[Fired<Game>; 3]> {
    Ok([next(sim)?, next(sim)?, next(sim)?])
}

#[test]
fn unheard_news_survives_a_save_and_a_rollback() -> Outcome {
    let mut sim = with_news()?;
    let snapshot = sim.snapshot()?;
    let copies = [
        reloaded(&mut sim, Format::Binary)?,
        reloaded(&mut sim, Format::Json)?,
    ];
    let expected = three_steps(&mut sim)?;
    assert_eq!(
        expected.clone().map(|it| it.event),
        [Game::Said(1), Game::Said(2), Game::Tick]
    );

    sim.tell(expected[0].entity, Game::Said(3));
    sim.restore(&snapshot)?;
    for mut copy in copies.into_iter().chain([sim]) {
        assert_eq!(three_steps(&mut copy)?, expected);
    }
    Ok(())
}

#[test]
fn a_save_with_news_and_a_note_loads() -> Outcome {
    let expected = three_steps(&mut with_news()?)?;
    for name in ["news-v2.json", "news-v2.save"] {
        let path = fixture(name);
        let mut sim = with_layers();
        assert_eq!(Header::read(&path)?.note, "two unheard");
        sim.load(path)?;
        assert_eq!(three_steps(&mut sim)?, expected);
    }
    Ok(())
}

#[test]
fn a_load_in_a_handler_keeps_the_frames_going_and_says_that_it_happened() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("headless.save");
    let mut headless = Sim::new();
    tick_every(&mut headless, 100)?;
    until(&mut headless, secs(60))?;
    headless.save(&path)?;

    let mut sim = Sim::new();
    let ticker = tick_every(&mut sim, 30)?;
    open_window(&mut sim)?;
    sim.on_rewind(Game::Rewound);
    sim.record();
    while next(&mut sim)?.event != Game::Tick {}
    sim.input(ticker, Game::Key(1));
    sim.load(&path)?;
    assert_eq!(sim.now(), secs(60));

    let events = frames(&mut sim, 51)?;
    assert_eq!(events, [vec![Game::Rewound], vec![Game::Tick; 10]].concat());
    assert_eq!(sim.recorded(), Some(secs(60)..=secs(61)));
    Ok(())
}

#[test]
fn a_load_that_fails_leaves_the_game_and_its_recording_alone() -> Outcome {
    let mut sim = Sim::new();
    tick_every(&mut sim, 1000)?;
    sim.record();
    until(&mut sim, secs(2))?;
    assert!(sim.load("no such file").is_err() && sim.replay_bytes(b"{}").is_err());
    assert_eq!(next(&mut sim)?.time, secs(3));
    assert_eq!(sim.recorded(), Some(Time::ZERO..=secs(3)));
    Ok(())
}

#[test]
fn a_recording_may_be_asked_for_before_the_schema_and_the_layers() -> Outcome {
    let mut sim = Sim::new();
    sim.record();
    Space::new(
        sim.world_mut(),
        contact::DVec2::ZERO,
        contact::DVec2::ONE,
        1,
    )?;
    sim.spawn((7_u8,));
    sim.set_schema(Schema::new().component::<u8>("number"));
    sim.add(contact::layer(Game::Touched));
    until(&mut sim, secs(1))?;
    sim.seek(Time::ZERO)?;
    until(&mut sim, Time::ZERO)?;
    assert_eq!((sim.now(), sim.world().len()), (Time::ZERO, 2));
    Ok(())
}

#[test]
fn a_recording_that_cannot_start_says_why_and_the_game_goes_on() -> Outcome {
    let mut sim = Sim::new();
    sim.spawn((7_u8,)).send(Game::Tick);
    sim.record();
    assert!(
        sim.step()
            .is_err_and(|error| error.to_string().contains("does not list"))
    );
    assert_eq!((next(&mut sim)?.event, sim.recorded()), (Game::Tick, None));
    Ok(())
}

#[test]
fn a_rollback_drops_the_input_and_the_news_of_the_future_and_the_steps_left_in_a_pause() -> Outcome
{
    let mut sim = Sim::new();
    let ticker = tick_every(&mut sim, 1000)?;
    let start = sim.snapshot()?;
    sim.input(ticker, Game::Key(1));
    sim.tell(ticker, Game::Said(1));
    sim.single_step();
    sim.restore(&start)?;
    assert!(sim.is_paused());
    assert_eq!(until(&mut sim, secs(1))?, []);
    sim.resume();
    assert!(!sim.is_paused());
    assert_eq!(until(&mut sim, secs(1))?, [(secs(1), Game::Tick)]);
    Ok(())
}

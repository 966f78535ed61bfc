//! A replay is the run that was recorded.

use hecs_desk::replay::{Error, Recording, Step};
use hecs_desk::save::{self, Format};
use hecs_desk::{Span, Time};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::game::{Energy, FORMATS, Game, Input, Run, schema};

pub(crate) const END: Time = Time::from_secs(10);

/// Plays until `END` with inputs at random places: after frames, and among the events of an instant.
pub(crate) fn record(run: &mut Run, seed: u64) -> Outcome<Recording<Game, Input>> {
    let mut random = Pcg32::seed_from_u64(seed);
    let mut recording = Recording::start(&schema(), &mut run.world, &run.scheduler)?;
    recording.set_snapshot_interval(100);
    while run.scheduler.now() < END {
        let limit = END.min(run.scheduler.now() + Span::hz(60));
        loop {
            match random.random_range(0..60) {
                0 => recording.push(Input::Hatch(1)),
                1..4 => recording.push(Input::PokeFirst),
                _ => {}
            }
            match recording.step_until(&mut run.world, &mut run.scheduler, limit)? {
                Some(step) => run.apply(step)?,
                None => break,
            }
        }
    }
    Ok(recording)
}

pub(crate) fn reload(
    recording: &Recording<Game, Input>,
    run: &Run,
    format: Format,
) -> Outcome<(Recording<Game, Input>, Run)> {
    let bytes = recording.to_bytes(format, &run.scheduler)?;
    let (replay, world, scheduler) = Recording::from_bytes(&schema(), &bytes)?;
    Ok((replay, (world, scheduler).into()))
}

#[test]
fn a_replay_is_the_same_run_however_time_is_cut() -> Outcome {
    for (seed, format) in (0..).zip(FORMATS) {
        let mut live = Run::new(seed, 10);
        let recording = record(&mut live, seed)?;
        assert!(recording.inputs().len() > 100);
        for frame in [
            Span::hz(1000),
            Span::hz(144),
            Span::hz(7),
            Span::from_secs(100),
        ] {
            let (mut replay, mut run) = reload(&recording, &live, format)?;
            assert_eq!(replay.end_time(&run.scheduler), END);
            while replay.is_replaying() {
                run.play(&mut replay, END.min(run.scheduler.now() + frame))?;
            }
            assert_eq!(run.seen, live.seen);
            assert_eq!(run.state(), live.state());
        }
    }
    Ok(())
}

#[test]
fn a_replay_is_the_same_run_with_other_system_events_among_the_inputs() -> Outcome {
    let mut live = Run::new(2, 10);
    let mut screen = live.scheduler.spawn(&mut live.world, ());
    screen.set_every(Span::ZERO, Span::hz(60), Game::Render)?;
    let screen = screen.entity();
    let recording = record(&mut live, 2)?;
    for rate in [0, 25, 100] {
        let (mut replay, mut run) = reload(&recording, &live, Format::Binary)?;
        let mut timers = run.scheduler.on(&mut run.world, screen)?;
        timers.set_every(Span::hz(rate), Span::hz(rate), Game::Render)?;
        run.play(&mut replay, END)?;
        assert_eq!(run.seen, live.seen);
    }
    Ok(())
}

#[test]
fn an_input_between_two_events_of_one_instant_keeps_its_place_and_has_no_source() -> Outcome {
    let mut live = Run::empty();
    let mut timers = live.scheduler.spawn(&mut live.world, (Energy(1.0),));
    timers.send_after(Span::from_secs(1), Game::Pulse);
    timers.send_after(Span::from_secs(1), Game::Pulse);
    let mut recording = Recording::start(&schema(), &mut live.world, &live.scheduler)?;
    let first = recording.step(&mut live.world, &mut live.scheduler)?;
    live.apply(first.ok_or("nothing fired")?)?;
    recording.push(Input::PokeFirst);
    live.play(&mut recording, END)?;

    let (mut replay, mut run) = reload(&recording, &live, Format::Json)?;
    run.play(&mut replay, END)?;
    for run in [live, run] {
        let seen: Vec<_> = run.seen.into_iter().map(|seen| (seen.4, seen.2)).collect();
        assert_eq!(
            seen,
            [
                (Game::Pulse, None),
                (Game::Poke(0.5), None),
                (Game::Pulse, None)
            ]
        );
    }
    Ok(())
}

#[test]
fn a_recording_may_start_from_a_loaded_save_and_go_through_a_file() -> Outcome {
    let mut before = Run::new(3, 10);
    before.steps(333)?;
    let mut live = before.copy(Format::Json)?;
    let recording = record(&mut live, 3)?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("game.rec");
    recording.save(&path, &live.scheduler)?;

    let (mut replay, world, scheduler) = Recording::load(&schema(), path)?;
    assert_eq!(replay.start_time(), before.scheduler.now());
    let mut run = Run::from((world, scheduler));
    run.play(&mut replay, END)?;
    assert_eq!(run.seen, live.seen);
    Ok(())
}

#[test]
fn a_loop_that_sleeps_wakes_for_an_input() -> Outcome {
    let (mut live, second) = (Run::empty(), Time::from_secs(1));
    let mut recording = Recording::start(&schema(), &mut live.world, &live.scheduler)?;
    live.play(&mut recording, second)?;
    assert_eq!(recording.next_time(&live.world, &mut live.scheduler), None);
    recording.push(Input::PokeFirst);
    assert_eq!(
        recording.next_time(&live.world, &mut live.scheduler),
        Some(second)
    );
    live.play(&mut recording, END)?;
    let (replay, mut run) = reload(&recording, &live, Format::Binary)?;
    assert_eq!(
        replay.next_time(&run.world, &mut run.scheduler),
        Some(second)
    );
    Ok(())
}

#[test]
fn after_its_end_a_replay_goes_on_recording() -> Outcome {
    let later = END + Span::from_secs(1);
    let mut live = Run::new(4, 10);
    let mut recording = record(&mut live, 4)?;
    let (mut replay, mut run) = reload(&recording, &live, Format::Binary)?;
    run.play(&mut replay, END)?;
    for (run, recording) in [(&mut live, &mut recording), (&mut run, &mut replay)] {
        assert!(!recording.is_replaying());
        recording.push(Input::Hatch(2));
        run.play(recording, later)?;
    }
    assert_eq!(run.seen, live.seen);
    assert!(replay.inputs().eq(recording.inputs()));
    Ok(())
}

#[test]
fn a_change_that_was_not_recorded_is_reported_between_the_inputs_around_it() -> Outcome {
    let mut live = Run::new(5, 10);
    let mut recording = Recording::start(&schema(), &mut live.world, &live.scheduler)?;
    for second in 1..=4 {
        live.play(&mut recording, Time::from_secs(second))?;
        match second {
            2 => live.apply(Step::Input(Input::Hatch(1)))?,
            _ => recording.push(Input::PokeFirst),
        }
    }
    let (mut replay, mut run) = reload(&recording, &live, Format::Binary)?;
    for _ in 0..2 {
        let error = run.play(&mut replay, END).unwrap_err();
        let Some(&Error::Desync { agreed, found, .. }) = error.downcast_ref() else {
            return Err(error);
        };
        assert!(Time::from_secs(1) <= agreed && agreed <= Time::from_secs(2));
        assert!(
            Time::from_secs(2) < found && found <= Time::from_secs(3),
            "{error}"
        );
    }
    replay.go_live();
    run.play(&mut replay, END)?;
    assert_eq!(replay.inputs().len(), 1);
    Ok(())
}

#[test]
fn an_input_after_the_game_was_replaced_by_an_earlier_one_is_an_error() -> Outcome {
    let mut run = Run::new(6, 10);
    let earlier = run.copy(Format::Binary)?;
    let mut recording = record(&mut run, 6)?;
    run = earlier;
    recording.push(Input::PokeFirst);
    let error = run.play(&mut recording, END).unwrap_err();
    assert!(
        matches!(error.downcast_ref(), Some(Error::Desync { .. })),
        "{error}"
    );
    Ok(())
}

#[test]
fn an_unlisted_component_is_reported_and_the_game_can_go_on() -> Outcome {
    let mut run = Run::new(7, 10);
    let mut recording = Recording::start(&schema(), &mut run.world, &run.scheduler)?;
    recording.set_snapshot_interval(50);
    let culprit = run.world.spawn((1u8,));
    let error = run.play(&mut recording, END).unwrap_err();
    let Some(Error::Save(cause)) = error.downcast_ref() else {
        return Err(error);
    };
    assert!(matches!(**cause, save::Error::Unlisted { entity, .. } if entity == culprit));
    run.world.despawn(culprit)?;
    run.play(&mut recording, END)
}

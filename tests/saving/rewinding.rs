//! A game that is rewound or replaced while it is recorded.

use hecs_desk::Time;
use hecs_desk::replay::{Error, Recording};
use hecs_desk::save::Format;

use crate::Outcome;
use crate::game::{Game, Input, Run, schema};
use crate::replay::reload;

type Tape = Recording<Game, Input>;

/// Plays to 1 s, with an input at the end.
fn begin() -> Outcome<(Run, Tape)> {
    let mut run = Run::new(1, 10);
    let mut tape = Recording::start(&schema(), &mut run.world, &run.scheduler)?;
    tape.set_snapshot_interval(20);
    run.play(&mut tape, Time::from_secs(1))?;
    tape.push(Input::Hatch(1));
    run.play(&mut tape, Time::from_secs(1))?;
    Ok((run, tape))
}

fn assert_replays(run: &mut Run, tape: &Tape) -> Outcome {
    let (mut replay, mut copy) = reload(tape, run, Format::Binary)?;
    copy.play(&mut replay, run.scheduler.now())?;
    assert_eq!(copy.state(), run.state());
    Ok(())
}

#[test]
fn a_recording_follows_a_rewind_and_forgets_just_the_inputs_since() -> Outcome {
    let (mut run, mut tape) = begin()?;
    let snapshot = schema().snapshot(&mut run.world, &run.scheduler)?;
    tape.push(Input::Hatch(2));
    run.play(&mut tape, Time::from_secs(2))?;
    tape.push(Input::PokeFirst);
    run.play(&mut tape, Time::from_secs(3))?;

    snapshot.rewind(&mut run.world, &mut run.scheduler)?;
    assert_replays(&mut run, &tape)?;
    run.play(&mut tape, Time::from_secs(5))?;
    assert_eq!(tape.inputs().len(), 1);
    assert_replays(&mut run, &tape)?;

    let end = run.state();
    for time in [Time::from_millis(2500), Time::from_secs(5)] {
        tape.seek(time);
        run.play(&mut tape, time)?;
    }
    assert_eq!(run.state(), end);
    Ok(())
}

#[test]
fn a_game_that_is_not_the_recorded_one_is_refused_at_once_and_a_seek_brings_that_back() -> Outcome {
    let (mut run, mut tape) = begin()?;
    let recorded = run.state();
    let mut other = Run::new(2, 10);
    other.steps(500)?;
    let snapshot = schema().snapshot(&mut other.world, &other.scheduler)?;
    snapshot.rewind(&mut run.world, &mut run.scheduler)?;

    let refused = tape.step(&mut run.world, &mut run.scheduler);
    assert!(matches!(refused, Err(Error::Desync { replaced: true, .. })));
    let unsaved = tape.to_bytes(Format::Binary, &run.scheduler);
    assert!(unsaved.is_err_and(|error| error.to_string().contains("loaded or rewound")));

    tape.seek(Time::from_secs(1));
    run.play(&mut tape, Time::from_secs(1))?;
    assert_eq!(run.state(), recorded);
    Ok(())
}

#[test]
fn a_rewind_to_before_the_recording_started_is_refused() -> Outcome {
    let mut run = Run::new(1, 10);
    let snapshot = schema().snapshot(&mut run.world, &run.scheduler)?;
    run.steps(50)?;
    let mut tape: Tape = Recording::start(&schema(), &mut run.world, &run.scheduler)?;
    run.play(&mut tape, Time::from_secs(1))?;
    snapshot.rewind(&mut run.world, &mut run.scheduler)?;
    let refused = tape.step(&mut run.world, &mut run.scheduler);
    assert!(matches!(refused, Err(Error::Desync { replaced: true, .. })));
    Ok(())
}

#[test]
fn a_recording_goes_on_with_a_copy_that_was_just_saved_and_loaded() -> Outcome {
    let (mut run, mut tape) = begin()?;
    run.play(&mut tape, Time::from_secs(2))?;
    run = run.copy(Format::Json)?;
    tape.push(Input::PokeFirst);
    run.play(&mut tape, Time::from_secs(3))?;
    assert_eq!(tape.inputs().len(), 2);
    assert_replays(&mut run, &tape)
}

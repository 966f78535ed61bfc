use clap::Parser;

use super::*;
use crate::cli::Options;
use crate::scenes::SCENES;
use crate::scenes::balls::{BallEvent, Balls};

fn start<M: Model>(arguments: &[&str]) -> Session<M> {
    Session::start(&Options::parse_from(["demo"].iter().chain(arguments))).unwrap()
}

/// The fingerprint at that second.
fn run_to<M: Model>(session: &mut Session<M>, second: u64) -> u64 {
    session.tape.end = Time::from_secs(second);
    while let Some(fired) = session.step().unwrap() {
        session.handle(fired).unwrap();
    }
    session.scheduler.fingerprint()
}

fn output<M: Model>(session: &mut Session<M>) -> Vec<(Tone, String)> {
    session
        .with_console(|console| console.output.iter().cloned().collect())
        .unwrap()
}

pub(crate) fn check_scrubbing<M: Model>() {
    let mut session = start::<M>(&[]);
    session
        .tape
        .recording
        .set_snapshot_interval(u64::from(session.world.len()) * 2);
    let fingerprints = [0, 1, 2, 3, 4].map(|second| run_to(&mut session, second));
    for second in [1, 3, 0, 4, 2] {
        session.seek(Time::from_secs(second), |_| {}).unwrap();
        assert_eq!(
            session.scheduler.now(),
            Time::from_secs(second),
            "{}",
            M::NAME
        );
        assert_eq!(
            session.scheduler.fingerprint(),
            fingerprints[second as usize],
            "{} at {second} s",
            M::NAME
        );
    }
    assert_eq!(
        run_to(&mut session, 5),
        run_to(&mut start::<M>(&[]), 5),
        "{}",
        M::NAME
    );
}

#[test]
fn every_scene_scrubs_back_and_forth_to_the_same_run() {
    SCENES.iter().for_each(|scene| (scene.check_scrubbing)());
}

#[test]
fn scrubbing_replays_input_and_leaves_the_console_alone() {
    let mut session = start::<Balls>(&["--at", "1.5", "spawn 30"]);
    let at_three = run_to(&mut session, 3);
    let printed = output(&mut session);
    session.seek(Time::from_secs(1), |_| {}).unwrap();
    assert_eq!(session.world.len(), 400 + 4);
    assert_eq!(run_to(&mut session, 3), at_three);
    assert_eq!(session.world.len(), 430 + 4);
    assert_eq!(output(&mut session), printed);
}

#[test]
fn a_short_seek_ahead_still_shows_the_second_before_it() {
    let mut session = start::<Balls>(&[]);
    run_to(&mut session, 3);
    session.seek(Time::from_secs(2), |_| {}).unwrap();
    let mut earliest = Time::NEVER;
    session
        .seek(Time::from_millis(2_010), |fired| {
            earliest = earliest.min(fired.time)
        })
        .unwrap();
    assert!(earliest < Time::from_millis(1_100), "{earliest}");
}

#[test]
fn a_load_cancels_the_steps_asked_for_before_it() {
    let mut session = start::<Balls>(&[]);
    let saved = session
        .schema
        .snapshot(&mut session.world, &session.scheduler)
        .unwrap();
    (session.tape.held, session.tape.steps) = (true, 2);
    let (world, scheduler) = saved.restore().unwrap();
    session.replace(world, scheduler).unwrap();
    assert_eq!(session.tape.steps, 0);
}

#[test]
fn input_during_a_replay_is_refused_until_the_user_takes_over() {
    let mut session = start::<Balls>(&[]);
    run_to(&mut session, 3);
    session.seek(Time::from_secs(1), |_| {}).unwrap();
    let spawn = session.model.spawn(&session.world, 1).unwrap();
    assert!(session.send(spawn.clone()).is_err());
    assert_eq!(
        session.tape.recording.end_time(&session.scheduler),
        Time::from_secs(3)
    );

    session.tape.recording.go_live();
    run_to(&mut session, 1);
    session.send(spawn).unwrap();
    run_to(&mut session, 2);
    assert_eq!(
        session.tape.recording.end_time(&session.scheduler),
        Time::from_secs(2)
    );
}

#[test]
fn a_held_world_fires_one_event_a_step_even_within_an_instant() {
    let mut session = start::<Balls>(&[]);
    for _ in 0..3 {
        let (fan, _) = session.model.spawn(&session.world, 1).unwrap();
        session.send((fan, BallEvent::Spawn(1))).unwrap();
    }
    (session.tape.held, session.tape.steps) = (true, 2);
    run_to(&mut session, 9);
    assert_eq!(
        (session.scheduler.now(), session.scheduler.world_events()),
        (Time::ZERO, 2)
    );
}

#[test]
fn the_console_sets_the_pace_and_its_output_fades() {
    let mut session = start::<Balls>(&["--at", "1", "fps 30", "--at", "1", "speed 2"]);
    run_to(&mut session, 10);
    assert_eq!(
        (session.pace.speed, session.pace.frame_rate),
        (2.0, FrameRate::fixed(30).unwrap())
    );
    assert_eq!(session.with_console(|console| console.fresh).unwrap(), 4);
    // Five wall seconds at speed 2.
    run_to(&mut session, 11);
    assert_eq!(session.with_console(|console| console.fresh).unwrap(), 0);
}

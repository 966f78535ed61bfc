use clap::Parser;

use super::*;
use crate::cli::Options;
use crate::platform;
use crate::scenes::SCENES;

/// As in a window, but with no wall clock and no frames.
fn start(arguments: &[&str]) -> Session {
    Session::start(&Options::parse_from(["demo"].iter().chain(arguments))).unwrap()
}

/// The fingerprint at that second.
fn run_to(session: &mut Session, second: u64) -> u64 {
    session.end = Time::from_secs(second);
    while session.advance().unwrap() != Turn::End {}
    session.stage.state().fingerprint
}

/// Fires what a seek or single steps have left to do.
fn settle(session: &mut Session) {
    assert!(session.stage.state().pace.paused);
    let cue = session.stage.run_until(Time::NEVER).unwrap();
    assert!(matches!(cue, Cue::Limit));
}

fn seek(session: &mut Session, time: Time) {
    session.end = Time::NEVER;
    session.stage.call(Call::Pause).unwrap();
    session.stage.call(Call::Seek(time)).unwrap();
    session.follow_seek();
    settle(session);
}

#[test]
fn every_scene_scrubs_back_and_forth_to_the_same_run() {
    for &Scene { name, .. } in SCENES {
        let mut session = start(&[name]);
        let interval = u64::from(session.stage.world().len()) * 2;
        session.stage.call(Call::SetSeekInterval(interval)).unwrap();
        let fingerprints = [0, 1, 2, 3, 4].map(|second| run_to(&mut session, second));
        for second in [1, 3, 0, 4, 2] {
            seek(&mut session, Time::from_secs(second));
            assert_eq!(session.stage.now(), Time::from_secs(second), "{name}");
            assert_eq!(
                session.stage.state().fingerprint,
                fingerprints[second as usize],
                "{name} at {second} s"
            );
        }
        let straight = run_to(&mut start(&[name]), 5);
        assert_eq!(run_to(&mut session, 5), straight, "{name}");
    }
}

#[test]
fn scrubbing_replays_input_and_leaves_the_console_alone() {
    let mut session = start(&["--at", "1.5", "spawn 30"]);
    let at_three = run_to(&mut session, 3);
    let printed = session.console.output.clone();
    seek(&mut session, Time::from_secs(1));
    assert_eq!(session.stage.world().len(), 400 + 4);
    assert_eq!(run_to(&mut session, 3), at_three);
    assert_eq!(session.stage.world().len(), 430 + 4);
    assert_eq!(session.console.output, printed);
}

#[test]
fn a_command_that_waits_runs_at_its_time_after_a_seek() {
    let script = ["--at", "4", "spawn 30"];
    let mut session = start(&script);
    run_to(&mut session, 3);
    seek(&mut session, Time::from_secs(1));
    seek(&mut session, Time::from_secs(2));
    assert_eq!(run_to(&mut session, 5), run_to(&mut start(&script), 5));
    assert_eq!(session.stage.world().len(), 430 + 4);
}

#[test]
fn a_seek_ahead_shows_the_second_before_it() {
    let mut session = start(&[]);
    session.stage.call(Call::SetSeekInterval(100)).unwrap();
    run_to(&mut session, 4);
    seek(&mut session, Time::ZERO);
    seek(&mut session, Time::from_secs(3));
    let earliest = session.stage.past().last().unwrap().time;
    assert!(earliest < Time::from_millis(2_010), "{earliest}");
}

#[test]
fn a_load_cancels_the_steps_asked_for_before_it() {
    let (folder, mut session) = (tempfile::tempdir().unwrap(), start(&[]));
    let path = folder.path().join("save");
    session.stage.call(Call::Save(&path)).unwrap();
    session.stage.call(Call::SingleStep).unwrap();
    session.load(&path).unwrap();
    settle(&mut session);
    assert_eq!(session.stage.state().world_events, 0);
}

#[test]
fn a_save_that_lacks_the_scene_s_parts_leaves_the_game_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("empty");
    let mut empty = hecs_desk::Sim::<Shell>::new();
    empty.set_schema(hecs_desk::save::Schema::new().name("balls"));
    empty.save(&path).unwrap();

    let mut session = start(&[]);
    run_to(&mut session, 1);
    let error = session.load(&path).unwrap_err().to_string();
    assert!(error.contains("the world has no"), "{error}");
    assert_eq!(run_to(&mut session, 2), run_to(&mut start(&[]), 2));
}

#[test]
fn input_during_a_replay_is_refused_until_the_user_takes_over() {
    let mut session = start(&[]);
    let end = |session: &Session| *session.stage.state().recorded.end();
    run_to(&mut session, 3);
    seek(&mut session, Time::from_secs(1));
    assert!(session.stage.send(Request::Spawn(1)).is_err());
    assert_eq!(end(&session), Time::from_secs(3));

    session.stage.call(Call::GoLive).unwrap();
    session.stage.send(Request::Spawn(1)).unwrap();
    run_to(&mut session, 2);
    assert_eq!(end(&session), Time::from_secs(2));
    assert_eq!(session.stage.world().len(), 401 + 4);
}

#[test]
fn each_step_fires_and_names_one_event_even_within_an_instant() {
    let mut session = start(&[]);
    for _ in 0..3 {
        session.stage.send(Request::Spawn(1)).unwrap();
    }
    for _ in 0..2 {
        session.stage.call(Call::SingleStep).unwrap();
    }
    settle(&mut session);
    assert_eq!(session.stage.now(), Time::ZERO);
    assert_eq!(session.stage.state().world_events, 2);
    let line = format!("Spawn(1) for fan 2 at {}", Time::ZERO);
    assert_eq!(session.stage.take_stepped(), [line.as_str(); 2]);
}

#[test]
fn a_step_names_a_layer_s_event_too() {
    let mut session = start(&["gas", "--objects", "10"]);
    session.stage.call(Call::SingleStep).unwrap();
    settle(&mut session);
    let lines = session.stage.take_stepped();
    assert!(matches!(&lines[..], [line] if line.starts_with("Contact(")));
}

#[test]
fn the_console_sets_the_pace_and_its_output_fades() {
    let mut session = start(&["--at", "1", "fps 30", "--at", "1", "speed 2"]);
    run_to(&mut session, 10);
    assert_eq!(
        (session.stage.state().pace.speed, session.frame_rate),
        (2.0, FrameRate::fixed(30).unwrap())
    );
    // By the wall clock, however far the world has run.
    run_to(&mut session, 11);
    assert_eq!(session.console.fresh(), 4);
    session
        .console
        .fade(platform::now() + Duration::from_secs(5));
    assert_eq!(session.console.fresh(), 0);
}

#[test]
fn an_event_for_the_wrong_entity_is_refused_in_plain_words_and_not_called_sent() {
    let mut session = start(&[]);
    session.run_line("send 2 Kick");
    let error = format!("{:#}", session.advance().unwrap_err());
    assert!(error.ends_with("is for another sort of entity"), "{error}");

    session.run_line("send 7 Kick");
    let frame = Call::SetTimer(session.screen, Time::from_secs(1), Shell::Render);
    session.stage.call(frame).unwrap();
    while session.advance().unwrap() != Turn::Frame {}
    let lines: Vec<_> = session.console.output.iter().map(|line| &line.1).collect();
    assert_eq!(
        lines,
        ["> send 2 Kick", "> send 7 Kick", "sent Kick to entity 7"]
    );
}

#[test]
fn a_reset_makes_the_queues_forget_an_overload() {
    let mean_after = |last: &str| {
        let mut session = start(&["queues"]);
        let log = session.stage.world().iter().map(|it| it.entity());
        let log = log.map(Entity::id).max().unwrap();
        for (order, until) in [("Arrivals 5", 100), ("Arrivals 1.2", 600), (last, 900)] {
            session.run_line(&format!("send {log} {order}"));
            run_to(&mut session, until);
        }
        let report = session.stage.report();
        report["security_queue"].as_f64().unwrap()
    };
    // At a load near 60%, theory gives about one. The overload left over 200 to work off.
    assert!(mean_after("Read") > 15.0);
    assert!(mean_after("Reset") < 3.0);
}

#[test]
fn the_visited_line_is_of_the_present_whatever_led_there() {
    let line = |session: &Session| crate::visualizer::visited_line(session.stage.as_ref());
    let script = ["--at", "0", "send 2 Fan false"];
    let mut session = start(&[&["--objects", "100"], &script[..]].concat());
    run_to(&mut session, 1);
    let live = line(&session);
    assert!(!live.starts_with("visited 0 "));
    run_to(&mut session, 40);
    seek(&mut session, Time::from_secs(1));
    assert_eq!(line(&session), live);
    seek(&mut session, Time::from_secs(39));
    assert_eq!(session.stage.report()["awake"], 0);
    assert!(line(&session).starts_with("visited 0 of 102 "));
}

use clap::Parser;

use super::*;
use crate::scenes::SCENES;

/// As in a window, but with no wall clock and no frames.
fn start(arguments: &[&str]) -> Run {
    Run::start(&Options::parse_from(["demo"].iter().chain(arguments))).unwrap()
}

/// The fingerprint at that second.
fn run_to(run: &mut Run, second: u64) -> u64 {
    run.end = Time::from_secs(second);
    while run.next_frame().unwrap() {}
    run.sim.state().fingerprint
}

fn seek(run: &mut Run, second: u64) -> u64 {
    run.sim.seek(Time::from_secs(second));
    run_to(run, second)
}

/// Fires what single steps have asked for.
fn finish_steps(run: &mut Run) {
    assert!(run.sim.state().paused);
    assert!(matches!(run.sim.run_until(Time::NEVER), Ok(Stop::Limit)));
}

/// With the inspector as the scene has it at the start.
fn watched(arguments: &[&str]) -> Run {
    let mut run = start(arguments);
    _ = crate::egui::Context::default().run(Default::default(), |it| run.sim.inspect(it));
    run
}

#[test]
fn every_scene_scrubs_back_and_forth_to_the_same_run() {
    for &Scene { name, .. } in SCENES {
        let mut run = start(&[name]);
        let interval = u64::from(run.sim.world().len()) * 2;
        run.sim.set_seek_interval(interval);
        let fingerprints = [0, 1, 2, 3, 4].map(|second| run_to(&mut run, second));
        for second in [1, 3, 0, 4, 2] {
            let expected = fingerprints[second as usize];
            assert_eq!(seek(&mut run, second), expected, "{name} at {second} s");
            assert_eq!(run.sim.state().now, Time::from_secs(second), "{name}");
        }
        let straight = run_to(&mut start(&[name]), 5);
        assert_eq!(run_to(&mut run, 5), straight, "{name}");
    }
}

#[test]
fn scrubbing_replays_input_refuses_more_and_leaves_the_console_alone() {
    let mut run = start(&["--at", "1.5", "spawn 30"]);
    let at_three = run_to(&mut run, 3);
    let printed = run.console.output.clone();
    seek(&mut run, 1);
    assert_eq!(run.sim.world().len(), 400 + 4);
    assert!(run.sim.send(Request::Spawn(1)).is_err());
    assert_eq!(run_to(&mut run, 3), at_three);
    assert_eq!(run.sim.world().len(), 430 + 4);
    assert_eq!(run.console.output, printed);
}

#[test]
fn a_command_that_waits_runs_at_its_time_after_a_seek() {
    let script = ["--at", "4", "spawn 30"];
    let mut run = start(&script);
    run_to(&mut run, 3);
    seek(&mut run, 1);
    seek(&mut run, 2);
    assert_eq!(run_to(&mut run, 5), run_to(&mut start(&script), 5));
    assert_eq!(run.sim.world().len(), 430 + 4);
}

#[test]
fn a_seek_ahead_shows_the_second_before_it() {
    let mut run = watched(&[]);
    run.sim.set_seek_interval(100);
    run_to(&mut run, 4);
    seek(&mut run, 0);
    seek(&mut run, 3);
    let earliest = run.sim.past().last().unwrap().time;
    assert!(earliest < Time::from_millis(2_010), "{earliest}");
}

#[test]
fn a_load_cancels_the_steps_asked_for_before_it() {
    let (folder, mut run) = (tempfile::tempdir().unwrap(), start(&[]));
    let path = folder.path().join("save");
    run.sim.save(&path).unwrap();
    run.sim.single_step();
    run.load(&path).unwrap();
    finish_steps(&mut run);
    assert_eq!(run.sim.state().world_events, 0);
}

#[test]
fn a_save_that_lacks_the_scene_s_parts_leaves_the_game_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("empty");
    let mut empty = hecs_desk::Sim::<Shell>::new();
    empty.set_schema(hecs_desk::save::Schema::new().name("balls"));
    empty.save(&path).unwrap();

    let mut run = start(&[]);
    run_to(&mut run, 1);
    let error = run.load(&path).unwrap_err().to_string();
    assert!(error.contains("the world has no"), "{error}");
    assert_eq!(run_to(&mut run, 2), run_to(&mut start(&[]), 2));
}

#[test]
fn each_step_fires_one_event_even_within_an_instant() {
    let mut run = start(&[]);
    for _ in 0..3 {
        run.command("spawn 1").unwrap();
    }
    run.sim.single_step();
    run.sim.single_step();
    finish_steps(&mut run);
    assert_eq!(run.sim.state().world_events, 2);
}

#[test]
fn nothing_watches_a_run_while_the_inspector_is_closed() {
    for (scene, is_open) in [("balls", true), ("factory", false)] {
        let mut run = watched(&[scene]);
        run_to(&mut run, 1);
        assert_eq!(run.sim.past().next().is_some(), is_open);
    }
}

#[test]
fn the_command_fps_sets_the_frames_in_each_second_of_the_wall_clock() {
    use hecs_desk::realtime::ManualClock;
    let (mut run, clock) = (start(&["--objects", "5"]), ManualClock::new());
    run.sim.set_clock(clock.clone());
    run.sim.start_frames(run.screen, run.frame_rate).unwrap();
    for (rate, expected) in [("10", 10), ("144", 144), ("adaptive", 60), ("1", 1)] {
        run.command(&format!("fps {rate}")).unwrap();
        let mut frames = Vec::new();
        while frames.len() < 2 * expected + 3 {
            assert!(run.next_frame().unwrap());
            run.sim.end_frame(run.frame_rate, true);
            frames.push(clock.elapsed().as_secs_f64());
        }
        assert!(
            (frames[2 + 2 * expected] - frames[2] - 2.0).abs() < 1e-3,
            "{rate}: {frames:?}"
        );
    }
}

#[test]
fn an_event_that_needs_a_value_says_which() {
    let error = start(&[]).command("send 2 Fan").unwrap_err();
    assert_eq!(error.to_string(), "Fan needs true or false after it");
}

#[test]
fn the_console_sets_the_pace_and_its_output_fades() {
    let mut run = start(&["--at", "1", "fps 30", "--at", "1", "speed 2"]);
    run_to(&mut run, 11);
    assert_eq!(run.sim.state().speed, 2.0);
    assert_eq!(run.frame_rate, FrameRate::fixed(30).unwrap());
    // By the wall clock, however far the world has run.
    assert_eq!(run.console.fresh(), 4);
    run.console.fade(platform::now() + Duration::from_secs(5));
    assert_eq!(run.console.fresh(), 0);
}

#[test]
fn an_event_for_the_wrong_entity_is_refused_in_plain_words_and_not_called_sent() {
    let mut run = start(&[]);
    run.command("send 2 Kick").unwrap();
    let error = format!("{:#}", run.next_frame().unwrap_err());
    assert!(error.ends_with("is for another sort of entity"), "{error}");

    run.command("send 7 Kick").unwrap();
    let due = Some(Time::from_secs(1));
    run.sim.set_timer(run.screen, due, Shell::Render).unwrap();
    assert!(run.next_frame().unwrap());
    let lines: Vec<_> = run.console.output.iter().map(|line| &line.1).collect();
    assert_eq!(
        lines,
        ["> send 2 Kick", "> send 7 Kick", "sent Kick to entity 7"]
    );
}

#[test]
fn the_visited_line_is_of_the_present_whatever_led_there() {
    let line = |run: &Run| crate::visualizer::visited_line(run.sim.as_ref()).unwrap();
    let mut run = watched(&["--objects", "100", "--at", "0", "send 2 Fan false"]);
    run_to(&mut run, 1);
    let live = line(&run);
    assert!(!live.starts_with("visited 0 "));
    run_to(&mut run, 40);
    seek(&mut run, 1);
    assert_eq!(line(&run), live);
    seek(&mut run, 39);
    assert!(line(&run).starts_with("visited 0 of 102 "));
}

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

/// Fires what single steps have asked for, and returns the lines that name it.
fn finish_steps(run: &mut Run) -> Vec<String> {
    assert!(run.sim.state().paused);
    assert!(matches!(run.sim.run_until(Time::NEVER), Ok(Stop::Limit)));
    run.sim.take_stepped()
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
    let mut run = start(&[]);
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
fn each_step_fires_and_names_one_event_even_within_an_instant() {
    let mut run = start(&[]);
    for _ in 0..3 {
        run.command("spawn 1").unwrap();
    }
    run.sim.single_step();
    run.sim.single_step();
    let line = format!("Spawn(1) for fan 2 at {}", Time::ZERO);
    assert_eq!(finish_steps(&mut run), [line.as_str(); 2]);
    assert_eq!(run.sim.state().world_events, 2);
}

#[test]
fn a_step_names_a_layer_s_event_too() {
    let mut run = start(&["gas", "--objects", "10"]);
    run.sim.single_step();
    assert!(matches!(&finish_steps(&mut run)[..], [line] if line.starts_with("Contact(")));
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
    let line = |run: &Run| crate::visualizer::visited_line(run.sim.as_ref());
    let mut run = start(&["--objects", "100", "--at", "0", "send 2 Fan false"]);
    run_to(&mut run, 1);
    let live = line(&run);
    assert!(!live.starts_with("visited 0 "));
    run_to(&mut run, 40);
    seek(&mut run, 1);
    assert_eq!(line(&run), live);
    seek(&mut run, 39);
    assert!(line(&run).starts_with("visited 0 of 102 "));
}

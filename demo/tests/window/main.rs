//! The real window, under Xvfb. Where that is missing, each test says that it was skipped.
#![cfg(target_os = "linux")]

mod desktop;
mod input;

use desktop::{Area, Desktop, count, is_ball_at_rest, is_vivid};

/// The upper half of the box, its floor, and the timeline's rows, in a window of 1280 by 800.
const AIR: Area = (20..940, 150..320);
const FLOOR: Area = (160..800, 360..480);
const TIMELINE: Area = (120..930, 570..750);

#[test]
fn falling_balls_are_tinted_and_slow_drawing_changes_no_event() {
    let Some(desktop) = Desktop::new() else {
        return;
    };
    let (shown, picture) = desktop.run("show --seconds 0.6 --slow-draw 40");
    let headless = desktop.headless("--seconds 0.6");
    assert_eq!(shown["simulated_seconds"], 0.6);
    assert_eq!(shown["fingerprint"], headless["fingerprint"]);

    assert_eq!(picture.dimensions(), (1280, 800));
    // Some hundred balls are up there, of about a hundred pixels each.
    assert!(count(&picture, AIR, is_vivid) > 3_000);
    assert!(count(&picture, FLOOR, is_ball_at_rest) < 500);
    assert!(count(&picture, TIMELINE, is_vivid) > 300);
}

#[test]
fn balls_at_rest_lie_grey_on_the_floor_and_the_timeline_is_empty() {
    let Some(desktop) = Desktop::new() else {
        return;
    };
    let script = r#"show --seconds 30 --at 0 "speed 50" --at 0 "send 2 Fan false""#;
    let (shown, picture) = desktop.run(script);
    assert_eq!(shown["awake"], 0);

    assert_eq!(
        count(&picture, AIR, is_vivid) + count(&picture, FLOOR, is_vivid),
        0
    );
    assert!(count(&picture, FLOOR, is_ball_at_rest) > 8_000);
    assert_eq!(count(&picture, TIMELINE, is_vivid), 0);
}

#[test]
fn members_of_a_cohort_have_ticks_and_no_limit_is_found_at_speed_2() {
    let Some(desktop) = Desktop::new() else {
        return;
    };
    let script = r#"show load --objects 100 --loop cohorts --seconds 3 --at 0 "speed 2""#;
    let (shown, picture) = desktop.run(script);
    assert_eq!(shown["loop"], "cohorts");
    assert!(shown.get("cohorts_limit").is_none());

    // Only the ramp and the cohort have events, so more than two rows with ticks show members.
    let has_ticks = |&y: &u32| count(&picture, (200..760, y..y + 1), is_vivid) > 0;
    assert!((575..745).step_by(13).filter(has_ticks).count() > 6);
}

#[test]
fn keys_step_save_and_load() {
    let Some(desktop) = Desktop::new() else {
        return;
    };
    // It starts paused, and is saved there. The load undoes the first two steps.
    let script = "xdotool key period period ctrl+l period period period";
    let (shown, _) = desktop.play(r#"--objects 20 --at 0 "speed 0""#, script);
    assert_eq!(shown["world_events"], 3);
}

#[test]
fn the_window_draws_and_takes_keys_during_a_long_seek() {
    let Some(desktop) = Desktop::new() else {
        return;
    };
    // A recording from a file has no snapshots, so a press near the end of the bar has far to go.
    desktop.headless("--seconds 2000 --fps 1 --record tape");
    let script = r#"
        show --replay tape --fps 240 &
        frame
        xdotool mousemove 990 528; frame
        xdotool mousedown 1 key ctrl+q
        wait $!"#;
    let (shown, picture) = desktop.run(script);
    let reached = shown["simulated_seconds"].as_f64();
    assert!(reached.is_some_and(|time| time < 1500.0), "{reached:?}");

    // The handle is at the goal already, and the bar is not filled up to it.
    assert!(count(&picture, (980..1000, 520..538), is_vivid) > 60);
    assert_eq!(count(&picture, (950..975, 520..538), is_vivid), 0);
}

//! The real window, under Xvfb. Where that is missing, each test says that it was skipped.
#![cfg(target_os = "linux")]

mod input;

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use image::RgbImage;
use serde_json::Value;
use tempfile::tempdir;

const DEMO: &str = env!("CARGO_BIN_EXE_hecs-desk-demo");

type Area = (Range<u32>, Range<u32>);
/// The upper half of the box, its floor, and the timeline's rows, in a window of 1280 by 800.
const AIR: Area = (20..940, 150..320);
const FLOOR: Area = (160..800, 360..480);
const TIMELINE: Area = (120..930, 570..750);

fn have(tools: &[&str]) -> bool {
    let missing = tools
        .iter()
        .find(|tool| Command::new(tool).arg("--help").output().is_err());
    if let Some(tool) = missing {
        // Written directly, since the test harness hides what `eprintln!` prints.
        let mut unhidden = std::io::stderr();
        writeln!(unhidden, "SKIPPED: the window test needs {tool}").unwrap();
    }
    missing.is_none()
}

/// Runs a shell script, in which `$DEMO` prints a summary, on a display of its own.
fn on_display(folder: &Path, script: &str) -> Value {
    on_screen(folder, "1280x800", script)
}

fn on_screen(folder: &Path, size: &str, script: &str) -> Value {
    // Two servers that start together may pick one display number.
    static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let mut command = Command::new("xvfb-run");
    command.args([
        "-a",
        "-s",
        &format!("-screen 0 {size}x24 -noreset"),
        "timeout",
        "120",
        "sh",
        "-c",
        script,
    ]);
    summary(command.env("DEMO", DEMO).current_dir(folder))
}

fn summary(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    let text = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{}: {text:?}", output.status);
    serde_json::from_str(text[0].lines().last().unwrap()).unwrap()
}

fn count(picture: &RgbImage, (across, down): Area, test: fn([u8; 3]) -> bool) -> usize {
    let pixels = down.flat_map(|y| across.clone().map(move |x| picture.get_pixel(x, y).0));
    pixels.filter(|&pixel| test(pixel)).count()
}

/// The tints of sampling rates and the marks of the timeline are vivid, and nothing else there is.
fn is_vivid(pixel: [u8; 3]) -> bool {
    pixel.iter().max().unwrap() - pixel.iter().min().unwrap() > 70
}

fn is_ball_at_rest(pixel: [u8; 3]) -> bool {
    pixel == [72, 84, 108]
}

#[test]
fn falling_balls_are_tinted_and_slow_drawing_changes_no_event() {
    if !have(&["xvfb-run"]) {
        return;
    }
    let folder = tempdir().unwrap();
    let shown = on_display(
        folder.path(),
        r#""$DEMO" --seconds 0.6 --slow-draw 40 --json --screenshot shot.png"#,
    );
    let headless = summary(Command::new(DEMO).args(["--seconds", "0.6", "--headless", "--json"]));
    assert_eq!(shown["simulated_seconds"], 0.6);
    assert_eq!(shown["fingerprint"], headless["fingerprint"]);

    let picture = image::open(folder.path().join("shot.png"))
        .unwrap()
        .into_rgb8();
    assert_eq!(picture.dimensions(), (1280, 800));
    // Some hundred balls are up there, of about a hundred pixels each.
    assert!(count(&picture, AIR, is_vivid) > 3_000);
    assert!(count(&picture, FLOOR, is_ball_at_rest) < 500);
    assert!(count(&picture, TIMELINE, is_vivid) > 300);
}

#[test]
fn balls_at_rest_lie_grey_on_the_floor_and_the_timeline_is_empty() {
    if !have(&["xvfb-run"]) {
        return;
    }
    let folder = tempdir().unwrap();
    let script = r#""$DEMO" --seconds 30 --at 0 "speed 50" --at 0 "send 2 Fan false" --json --screenshot shot.png"#;
    assert_eq!(on_display(folder.path(), script)["awake"], 0);

    let picture = image::open(folder.path().join("shot.png"))
        .unwrap()
        .into_rgb8();
    assert_eq!(
        count(&picture, AIR, is_vivid) + count(&picture, FLOOR, is_vivid),
        0
    );
    assert!(count(&picture, FLOOR, is_ball_at_rest) > 8_000);
    assert_eq!(count(&picture, TIMELINE, is_vivid), 0);
}

#[test]
fn members_of_a_cohort_have_ticks_and_no_limit_is_found_at_speed_2() {
    if !have(&["xvfb-run"]) {
        return;
    }
    let folder = tempdir().unwrap();
    let script = r#""$DEMO" load --objects 100 --loop cohorts --seconds 3 --at 0 "speed 2" --json --screenshot shot.png"#;
    let shown = on_display(folder.path(), script);
    assert_eq!(shown["loop"], "cohorts");
    assert!(shown.get("cohorts_limit").is_none());

    let picture = image::open(folder.path().join("shot.png"))
        .unwrap()
        .into_rgb8();
    // Only the ramp and the cohort have events, so more than two rows with ticks show members.
    let has_ticks = |&y: &u32| count(&picture, (200..760, y..y + 1), is_vivid) > 0;
    assert!((575..745).step_by(13).filter(has_ticks).count() > 6);
}

#[test]
fn keys_step_save_and_load() {
    if !have(&["xvfb-run", "xdotool"]) {
        return;
    }
    // It starts paused. The save shows that keys arrive; the load undoes the first two steps.
    let script = r#"
        "$DEMO" --objects 20 --at 0 "speed 0" --json &
        until [ -e balls.quicksave ]; do xdotool mousemove 400 200 key ctrl+s; sleep 0.2; done
        xdotool key period period ctrl+l period period period ctrl+q
        wait $!"#;
    let folder = tempdir().unwrap();
    assert_eq!(on_display(folder.path(), script)["world_events"], 3);
}

#[test]
fn the_window_draws_and_takes_keys_during_a_long_seek() {
    if !have(&["xvfb-run", "xdotool"]) {
        return;
    }
    // A recording from a file has no snapshots, so a press near the end of the bar has far to go.
    let script = r#"
        "$DEMO" --seconds 2000 --headless --fps 1 --record tape
        "$DEMO" --replay tape --fps 240 --json --screenshot shot.png &
        until [ -e balls.quicksave ]; do xdotool mousemove 990 528 key ctrl+s; sleep 0.2; done
        xdotool mousedown 1 key ctrl+q
        wait $!"#;
    let folder = tempdir().unwrap();
    let reached = on_display(folder.path(), script)["simulated_seconds"].as_f64();
    assert!(reached.is_some_and(|time| time < 1500.0), "{reached:?}");

    // The handle is at the goal already, and the bar is not filled up to it.
    let picture = image::open(folder.path().join("shot.png"))
        .unwrap()
        .into_rgb8();
    assert!(count(&picture, (980..1000, 520..538), is_vivid) > 60);
    assert_eq!(count(&picture, (950..975, 520..538), is_vivid), 0);
}

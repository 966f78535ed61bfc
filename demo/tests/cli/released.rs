//! Saves and recordings that a released demo wrote open, and go on as they did in that release.
//!
//! Commit 593da11 wrote `fixtures/0.1.0`, and commit 2816d19 the folder of its name. For each scene,
//! `runs.json` has the arguments of the run, and the summaries that the same binary printed at its end
//! and at a later time. Never regenerate them.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::{Demo, Summary};

/// Scenes whose rules have been corrected since those releases, each with the figures that the
/// correction can change. Marbles no longer gain energy as they roll, a ball in a calm is visited
/// before it can pass through a wall, and the factory's scripts need other events than its timers did.
const CORRECTED: [(&str, &[&str]); 3] = [
    ("factory", &["fingerprint", "world_events"]),
    (
        "pachinko",
        &["fingerprint", "world_events", "hits", "asleep", "moving"],
    ),
    ("load", &["fingerprint", "world_events", "cohort_visits"]),
];

#[derive(Deserialize)]
struct Run {
    when_saved: Summary,
    later: Summary,
}

fn among_files_of(release: &str) -> Demo<PathBuf> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/fixtures");
    Demo(fixtures.join(release))
}

/// Opens each file of a kind, without naming its scene. Returns how many there were.
fn check_files(release: &str, kind: &str, flag: &str) -> usize {
    let demo = among_files_of(release);
    let runs = std::fs::read(demo.file("runs.json")).expect("a release has runs");
    let runs: Vec<Run> = serde_json::from_slice(&runs).expect("a list of runs");
    let mut opened = 0;
    for run in runs {
        let scene = run.later["scene"].as_str().expect("a name");
        let files = ["bin", "json"].map(|format| format!("{scene}-{kind}.{format}"));
        for file in files.iter().filter(|file| demo.file(file).exists()) {
            for expected in [&run.when_saved, &run.later] {
                let seconds = &expected["simulated_seconds"];
                let mut found = demo.outcome(&format!("{flag} {file} --seconds {seconds}"));
                // A later release may add figures.
                found.retain(|field, _| expected.contains_key(field));
                let mut expected = expected.clone();
                // A save that has only been opened has not met the new rules yet. But the factory's
                // upgrade starts scripts, and each start is an event.
                let has_run =
                    kind == "recording" || expected != run.when_saved || scene == "factory";
                let corrected = CORRECTED.iter().filter(|it| has_run && it.0 == scene);
                for &field in corrected.flat_map(|it| it.1) {
                    assert_eq!(
                        found.remove(field).is_some(),
                        expected.remove(field).is_some()
                    );
                }
                assert_eq!(found, expected, "{release}/{file} at {seconds} s");
            }
            opened += 1;
        }
    }
    opened
}

#[test]
fn released_saves_go_on_as_they_did() {
    assert_eq!(check_files("0.1.0", "save", "--load"), 8 + 8);
    assert_eq!(check_files("2816d19", "save", "--load"), 10 + 5);
}

#[test]
fn released_recordings_replay_and_go_on_as_they_did() {
    assert_eq!(check_files("0.1.0", "recording", "--replay"), 8 + 2);
    assert_eq!(check_files("2816d19", "recording", "--replay"), 10 + 2);
}

#[test]
fn a_released_recording_says_that_it_is_not_compared() {
    let output = among_files_of("2816d19").run("--headless --replay faucet-recording.bin");
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("not compared"));
}

/// The demo wrote `fixtures/factory-v0` before the factory ran on scripts, under each loop, with `factory
/// --objects 20 --seed 7 --at 28 "send 4 Freeze true" --seconds 30`. The figures are that demo's.
#[test]
fn an_old_factory_goes_on_from_a_freeze_and_a_meal_under_either_loop() {
    let (demo, folder) = (among_files_of("factory-v0"), Demo::new());
    for main_loop in ["discrete", "continuous"] {
        let file = format!("{main_loop}.bin");
        std::fs::copy(demo.file(&file), folder.file(&file)).unwrap();
        for (second, expected) in [
            (30, [4, 3, 13, 40]),
            (45, [3, 4, 13, 45]),
            (90, [3, 4, 13, 85]),
        ] {
            let found = demo.outcome(&format!(
                "--load {file} --at 35 send+4+Freeze+false --seconds {second}"
            ));
            let figures = ["working", "starved", "blocked", "made"].map(|it| found[it].as_u64());
            assert_eq!(figures, expected.map(Some), "{file} at {second} s");
            assert_eq!(found["loop"], main_loop);
        }

        // Only the frame loop keeps these figures in the components.
        folder.summary(&format!(
            "--load {file} --loop continuous --seconds 30.1 --save now.json"
        ));
        let save: Value =
            serde_json::from_slice(&std::fs::read(folder.file("now.json")).unwrap()).unwrap();
        let first = |name: &str| {
            let mut archetypes = save["content"]["archetypes"].as_array().unwrap().iter();
            archetypes
                .find_map(|it| it["components"][name].get(0))
                .unwrap()
        };
        let (district, worker) = (first("district"), first("worker"));
        assert!(district["frozen"] == true && worker["eating"] == true);
        for (found, expected) in [
            (&district["behind"], 2.1),
            (&worker["food"], 56.27),
            (&worker["left"], 2.47),
        ] {
            assert!(
                (found.as_f64().unwrap() - expected).abs() < 0.05,
                "{file}: {found}"
            );
        }
    }
}

use std::fs;

use hecs_desk_demo::scene_names;
use serde_json::Value;
use tempfile::tempdir;

use crate::{assert_refused, outcome};

#[test]
fn every_scene_goes_on_from_a_save_as_it_would_have() {
    let folder = tempdir().unwrap();
    let run = |arguments: String| outcome(folder.path(), &arguments);
    for scene in scene_names() {
        let expected = run(format!("{scene} --seconds 4"));
        for file in ["save", "save.json"] {
            run(format!("{scene} --seconds 1.7 --fps 144 --save {file}"));
            // The file names the scene.
            assert_eq!(
                run(format!("--load {file} --seconds 4")),
                expected,
                "{scene} from {file}"
            );
        }
    }
}

#[test]
fn a_json_save_with_sorted_keys_and_no_checksum_names_its_scene() {
    let folder = tempdir().unwrap();
    let (run, path) = (
        |arguments: String| outcome(folder.path(), &arguments),
        folder.path().join("save.json"),
    );
    for scene in scene_names() {
        let expected = run(format!("{scene} --seconds 0.5 --save save.json"));
        let mut file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        file.as_object_mut().unwrap().remove("checksum").unwrap();
        file.sort_all_objects();
        fs::write(&path, file.to_string()).unwrap();
        assert_eq!(run("--load save.json --seconds 0.5".into()), expected);
    }
}

#[test]
fn every_scene_replays_and_traces() {
    let folder = tempdir().unwrap();
    let run = |arguments: String| outcome(folder.path(), &arguments);
    for scene in scene_names() {
        let recorded = run(format!("{scene} --seconds 3 --seed 5 --record tape"));
        assert_eq!(
            run("--replay tape --fps 10".to_owned()),
            recorded,
            "{scene}"
        );

        let traced = run(format!("{scene} --seconds 1.2 --trace trace.json"));
        let trace: Value =
            serde_json::from_slice(&fs::read(folder.path().join("trace.json")).unwrap()).unwrap();
        let slices = trace["traceEvents"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|record| record["ph"] == "X");
        assert_eq!(
            slices.count() as u64,
            traced["world_events"].as_u64().unwrap().min(50_000),
            "{scene}"
        );
    }
}

#[test]
fn a_replay_has_the_input_of_the_recorded_run() {
    let folder = tempdir().unwrap();
    let run = |arguments: &str| outcome(folder.path(), arguments);
    let input = "--at 0.5 spawn+25 --at 1.25 send+9+Kick --at 2 send+2+Switch+\"continuous\"";
    let recorded = run(&format!("--seconds 3 {input} --record tape.json"));
    assert_eq!(
        (&recorded["balls"], &recorded["loop"]),
        (&425.into(), &"continuous".into())
    );
    assert_eq!(run("--replay tape.json --fps 144"), recorded);
    assert_eq!(
        run("--replay tape.json --seconds 1"),
        run("--seconds 1 --at 0.5 spawn+25")
    );
    assert_eq!(
        run("--replay tape.json --seconds 4"),
        run(&format!("--seconds 4 {input}"))
    );
}

#[test]
fn a_recording_may_start_from_a_save() {
    let folder = tempdir().unwrap();
    let run = |arguments: &str| outcome(folder.path(), arguments);
    run("--seconds 1 --save save");
    run("--load save --seconds 3 --at 2 spawn+5 --record tape");
    assert_eq!(run("--replay tape"), run("--seconds 3 --at 2 spawn+5"));
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    outcome(folder, "--seconds 2 --save save --record tape");
    let save = fs::read(folder.join("save")).unwrap();
    fs::write(folder.join("short"), &save[..save.len() / 2]).unwrap();

    assert_refused(
        folder,
        "--headless --load missing",
        1,
        "cannot read missing",
    );
    assert_refused(folder, "--headless --load short", 1, "truncated");
    assert_refused(folder, "--headless --load tape", 1, "recording");
    assert_refused(folder, "--headless --replay save", 1, "cannot read save");
    assert_refused(
        folder,
        "--headless --load save --seconds 1",
        2,
        "the file starts at 2",
    );
    for scene in scene_names().filter(|&scene| scene != "balls") {
        assert_refused(
            folder,
            &format!("{scene} --headless --load save"),
            1,
            "balls",
        );
    }
}

use std::fs;

use hecs_desk_demo::scene_names;
use serde_json::Value;

use crate::Demo;

fn read_json(demo: &Demo, file: &str) -> Value {
    serde_json::from_slice(&fs::read(demo.file(file)).unwrap()).unwrap()
}

#[test]
fn every_scene_goes_on_from_a_save_as_it_would_have() {
    let demo = Demo::new();
    for scene in scene_names() {
        let expected = demo.outcome(&format!("{scene} --seconds 4"));
        for file in ["save", "save.json"] {
            demo.outcome(&format!("{scene} --seconds 1.7 --fps 144 --save {file}"));
            // The file names the scene.
            let loaded = demo.outcome(&format!("--load {file} --seconds 4"));
            assert_eq!(loaded, expected, "{scene} from {file}");
        }
    }
}

#[test]
fn a_json_save_with_sorted_keys_and_no_checksum_names_its_scene() {
    let demo = Demo::new();
    for scene in scene_names() {
        let expected = demo.outcome(&format!("{scene} --seconds 0.5 --save save.json"));
        let mut file = read_json(&demo, "save.json");
        file.as_object_mut().unwrap().remove("checksum").unwrap();
        file.sort_all_objects();
        fs::write(demo.file("save.json"), file.to_string()).unwrap();
        assert_eq!(demo.outcome("--load save.json --seconds 0.5"), expected);
    }
}

#[test]
fn every_scene_replays_and_traces() {
    let demo = Demo::new();
    for scene in scene_names() {
        let recording = format!("{scene} --seconds 3 --seed 5 --record tape");
        demo.assert_same(&recording, "--replay tape --fps 10");

        let traced = demo.outcome(&format!("{scene} --seconds 1.2 --trace trace.json"));
        let trace = read_json(&demo, "trace.json");
        let records = trace["traceEvents"].as_array().unwrap();
        let slices = records.iter().filter(|record| record["ph"] == "X").count();
        let events = traced["world_events"].as_u64().unwrap();
        assert_eq!(slices as u64, events.min(50_000), "{scene}");
    }
}

#[test]
fn a_replay_has_the_input_of_the_recorded_run() {
    let demo = Demo::new();
    let input = "--at 0.5 spawn+25 --at 1.25 send+9+Kick --at 2 send+2+Switch+\"continuous\"";
    let recorded = demo.outcome(&format!("--seconds 3 {input} --record tape.json"));
    assert_eq!(recorded["balls"], 425);
    assert_eq!(recorded["loop"], "continuous");
    assert_eq!(demo.outcome("--replay tape.json --fps 144"), recorded);
    demo.assert_same(
        "--replay tape.json --seconds 1",
        "--seconds 1 --at 0.5 spawn+25",
    );
    demo.assert_same(
        "--replay tape.json --seconds 4",
        &format!("--seconds 4 {input}"),
    );
}

#[test]
fn a_recording_may_start_from_a_save() {
    let demo = Demo::new();
    demo.outcome("--seconds 1 --save save");
    demo.outcome("--load save --seconds 3 --at 2 spawn+5 --record tape");
    demo.assert_same("--replay tape", "--seconds 3 --at 2 spawn+5");
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let demo = Demo::new();
    demo.outcome("--seconds 2 --save save --record tape");
    let save = fs::read(demo.file("save")).unwrap();
    fs::write(demo.file("short"), &save[..save.len() / 2]).unwrap();

    for (arguments, status, cause) in [
        ("--load missing", 1, "cannot read missing"),
        ("--load short", 1, "truncated"),
        ("--load tape", 1, "recording"),
        ("--replay save", 1, "cannot read save"),
        ("--load save --seconds 1", 2, "the file starts at 2"),
    ] {
        demo.assert_refused(&format!("--headless {arguments}"), status, cause);
    }
    for scene in scene_names().filter(|&scene| scene != "balls") {
        demo.assert_refused(&format!("{scene} --headless --load save"), 1, "balls");
    }
}

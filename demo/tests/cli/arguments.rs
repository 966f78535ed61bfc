use crate::Demo;

#[test]
fn wrong_arguments_exit_with_2_and_name_the_cause() {
    for (arguments, cause) in [
        ("bals", "possible values: balls"),
        ("--frames 3", "--frames"),
        ("--objects -1", "--objects"),
        ("--objects 0", "from 1 to 2000000"),
        ("--objects 99999999999", "from 1 to 2000000"),
        ("--seed x", "--seed"),
        ("--fps 0", "0 is not from 1"),
        ("--fps fast", "adaptive"),
        ("--seconds -1", "from 0 to"),
        ("--seconds NaN", "from 0 to"),
        ("--seconds inf", "from 0 to"),
        ("--loop fixed", "discrete, continuous"),
        ("--slow-draw 5000", "--slow-draw"),
        ("--screenshot a.png", "cannot be used with"),
        ("--load a --replay b", "cannot be used with"),
        ("--save missing/a", "no folder missing"),
        ("--trace .", "is a folder"),
        ("--save a --record a", "--save writes the same file"),
        ("--replay a --save a", "would overwrite the recording"),
        ("--load a --trace a", "would overwrite the save"),
        ("wall --loop continuous", "no choice of loops"),
        ("balls --loop cohorts", "does not have that loop"),
        ("--at soon help", "from 0 to"),
        ("--at 1 jump", "no command \"jump\""),
        ("--at 0 send+9999+Kick", "no entity 9999"),
        ("--at 0 send+7+Explode", "unknown variant `Explode`"),
        ("--at 0 send+7+Shell.Render", "system event"),
    ] {
        Demo::new().assert_refused(&format!("{arguments} --headless"), 2, cause);
    }
}

#[test]
fn an_event_that_its_entity_cannot_take_is_an_error_and_no_panic() {
    Demo::new().assert_refused(
        "--headless --at 1 send+2+Kick",
        1,
        "Kick failed for entity 2",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_suggests_headless() {
    Demo::new().assert_refused("balls", 1, "--headless");
}

#[test]
fn the_help_lists_every_scene() {
    let help = String::from_utf8(Demo::new().run("--help").stdout).unwrap();
    for scene in hecs_desk_demo::scene_names() {
        assert!(help.contains(&format!("- {scene}:")), "{scene}");
    }
}

#[test]
fn json_has_the_promised_fields() {
    let summary = Demo::new().summary("Balls --objects 50 --seconds 2.5");
    assert_eq!(summary["scene"], "balls");
    assert_eq!(summary["balls"], 50);
    assert_eq!(summary["simulated_seconds"], 2.5);
    assert_eq!(summary["frames"], 150);
    assert!(summary["world_events"].as_u64().unwrap() > 50);
    assert!(summary["wall_seconds"].as_f64().unwrap() > 0.0);
    assert!(u64::from_str_radix(summary["fingerprint"].as_str().unwrap(), 16).is_ok());
}

#[test]
fn progress_stays_out_of_a_pipe() {
    assert!(Demo::new().run("--headless --seconds 5").stderr.is_empty());
}

#[test]
fn of_many_balls_ten_thousand_are_dropped() {
    assert_eq!(
        Demo::new().summary("--objects 30000 --seconds 0")["awake"],
        10_000
    );
}

#[test]
fn the_seed_decides_the_run() {
    let fingerprint = |seed: u64| {
        Demo::new().outcome(&format!("--seconds 1 --seed {seed}"))["fingerprint"].clone()
    };
    assert_eq!(fingerprint(7), fingerprint(7));
    assert_ne!(fingerprint(7), fingerprint(8));
}

#[test]
fn the_scene_load_stays_with_the_loop_that_is_named() {
    for name in ["discrete", "continuous", "cohorts"] {
        let arguments = format!("load --objects 50 --seconds 4 --loop {name}");
        let summary = Demo::new().summary(&arguments);
        assert_eq!(summary["loop"], name);
        let steps = if name == "continuous" { 59 + 180 } else { 0 };
        assert_eq!(summary["frame_loop_visits"], 50 * steps);
        assert_eq!(summary["cohort_visits"] != 0, name == "cohorts");
        // Only a window has frames to measure.
        assert!(!summary.keys().any(|field| field.ends_with("limit")));
    }
}

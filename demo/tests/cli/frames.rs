use hecs_desk_demo::scene_names;

use crate::Demo;

#[test]
fn every_scene_runs_the_same_at_any_frame_rate() {
    for scene in scene_names() {
        let at = |fps: &str| Demo::new().outcome(&format!("{scene} --seconds 4 --fps {fps}"));
        let expected = at("60");
        assert!(expected["world_events"].as_u64().unwrap() > 0, "{scene}");
        for fps in ["10", "30", "144", "240", "adaptive", "10 --slow-draw 2"] {
            assert_eq!(at(fps), expected, "{scene} at --fps {fps}");
        }
    }
}

#[test]
fn a_fixed_rate_gives_that_many_frames() {
    for fps in [10, 30, 60, 144, 240] {
        assert_eq!(
            Demo::new().summary(&format!("--seconds 2 --fps {fps}"))["frames"],
            2 * fps
        );
    }
}

#[test]
fn slow_drawing_costs_an_adaptive_run_frames_and_no_events() {
    let usual = Demo::new().summary("--seconds 1");
    let slow = Demo::new().summary("--seconds 1 --fps adaptive --slow-draw 50");
    // The first frame is on time; the rest come at 20 a second at best, and at the floor of 10 at worst.
    assert!(
        (10..=21).contains(&slow["frames"].as_u64().unwrap()),
        "{slow:?}"
    );
    assert_eq!(slow["fingerprint"], usual["fingerprint"]);
}

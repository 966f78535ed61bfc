use super::model::Outcome::{Bounced, Passed, Stopped};
use super::model::{Body, FRAME, Lane, Outcome, Shape, Stepped, Wall, WallEventKind};
use crate::scene::{Loop, only};
use crate::scenes::trial::Trial;

fn outcomes(trial: &Trial<Wall>, main_loop: Loop) -> Vec<Outcome> {
    let lanes = trial
        .all::<Lane>()
        .into_iter()
        .filter(|lane| lane.main_loop == main_loop);
    lanes.filter_map(|lane| lane.outcome).collect()
}

#[test]
fn events_follow_arrival_and_the_frame_loop_follows_storage_in_every_round() {
    let mut trial = Trial::<Wall>::new();
    for round in 0..3 {
        trial.run_to(round * 8 + 7);
        assert_eq!(
            outcomes(&trial, Loop::Discrete),
            [Bounced, Bounced, Passed, Passed, Stopped]
        );
        assert_eq!(
            outcomes(&trial, Loop::Continuous),
            [Bounced, Passed, Bounced, Passed, Passed]
        );
    }
    let keys = [
        "frame_loop_wrong",
        "frame_loop_tunnelled",
        "events_wrong",
        "events_tunnelled",
    ];
    assert_eq!(keys.map(|key| trial.figure(key)), [2.0, 1.0, 0.0, 0.0]);
}

#[test]
fn every_ball_and_missile_arrives_inside_one_frame() {
    let mut trial = Trial::<Wall>::new();
    let frames: Vec<u64> = (trial.fired_by(7, WallEventKind::Arrive).iter())
        .filter(|fired| trial.get::<Body>(fired.entity).shape != Shape::Bullet)
        .map(|fired| fired.time.ticks() / FRAME.ticks())
        .collect();
    assert_eq!(frames, [6; 8]);
}

#[test]
fn moving_the_first_body_to_the_end_of_storage_changes_the_frame_loop_s_answer() {
    let mut trial = Trial::<Wall>::new();
    let ball = only::<Stepped>(trial.sim.world()).unwrap();
    trial.sim.world_mut().remove_one::<Stepped>(ball).unwrap();
    trial.sim.world_mut().insert_one(ball, Stepped).unwrap();
    trial.run_to(7);
    assert_eq!(outcomes(&trial, Loop::Continuous)[0], Passed);
}

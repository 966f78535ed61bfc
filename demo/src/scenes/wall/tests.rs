use hecs_desk::Time;
use hecs_desk::hecs::Entity;

use super::model::Outcome::{Bounced, Passed, Stopped};
use super::model::{Body, FRAME, Lane, Outcome, Shape, Stepped, Wall, WallEvent};
use crate::scene::Loop;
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
        trial.until(Time::from_secs(round * 8 + 7));
        assert_eq!(
            outcomes(&trial, Loop::Discrete),
            [Bounced, Bounced, Passed, Passed, Stopped]
        );
        assert_eq!(
            outcomes(&trial, Loop::Continuous),
            [Bounced, Passed, Bounced, Passed, Passed]
        );
    }
    let report = trial.report();
    let keys = [
        "frame_loop_wrong",
        "frame_loop_tunnelled",
        "events_wrong",
        "events_tunnelled",
    ];
    assert_eq!(keys.map(|key| report[key].as_u64()), [2, 1, 0, 0].map(Some));
}

#[test]
fn every_ball_and_missile_arrives_inside_one_frame() {
    let mut trial = Trial::<Wall>::new();
    let log = trial.until(Time::from_secs(7));
    let frames: Vec<u64> = (log.iter())
        .filter(|fired| matches!(fired.event, WallEvent::Arrive))
        .filter(|fired| {
            trial.sim.world().get::<&Body>(fired.entity).unwrap().shape != Shape::Bullet
        })
        .map(|fired| fired.time.ticks() / FRAME.ticks())
        .collect();
    assert_eq!(frames, [6; 8]);
}

#[test]
fn moving_the_first_body_to_the_end_of_storage_changes_the_frame_loop_s_answer() {
    let mut trial = Trial::<Wall>::new();
    let ball = trial
        .sim
        .world()
        .query::<Entity>()
        .with::<&Stepped>()
        .iter()
        .next()
        .unwrap();
    trial.sim.world_mut().remove_one::<Stepped>(ball).unwrap();
    trial.sim.world_mut().insert_one(ball, Stepped).unwrap();
    trial.until(Time::from_secs(7));
    assert_eq!(outcomes(&trial, Loop::Continuous)[0], Passed);
}

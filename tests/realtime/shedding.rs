//! Objects that lower their sampling rates under load.

use std::time::Duration;

use hecs_desk::Span;
use hecs_desk::hecs::Entity;
use hecs_desk::realtime::Load;
use hecs_desk::sampling::{Activity, Sampling};

use crate::rig::{Game, Log, Rig, adaptive, assert_near};

/// 100 objects at 50 Hz that need `share` of the machine, of which `stubborn` do not opt in.
pub(crate) fn crowd(share: f64, stubborn: usize) -> Rig {
    let mut rig = Rig::windowed(adaptive(10, 60));
    for index in 0..100 {
        spawn(&mut rig, if index < stubborn { 1 } else { 16 });
    }
    rig.event_cost = Duration::from_secs_f64(share / 5_000.0);
    rig.draw_cost = Duration::from_millis(5);
    rig.sim.runner_mut().shed_load(rig.player, Game::Load);
    rig
}

fn spawn(rig: &mut Rig, factor: u32) -> Entity {
    let sampling = Sampling::fixed(50.0).unwrap().sheddable(factor);
    let mut timers = rig.sim.spawn((sampling,));
    sampling.start(&mut timers, Activity::AWAKE, Game::Sample);
    timers.entity()
}

/// Each factor that was sent, without the repeats.
fn factors(log: &Log) -> Vec<u32> {
    let loads = log
        .events
        .iter()
        .filter_map(|(_, fired)| match fired.event {
            Game::Load(load) => Some(load.factor()),
            _ => None,
        });
    let mut factors: Vec<u32> = loads.collect();
    factors.dedup();
    factors
}

#[test]
fn nothing_is_shed_while_giving_up_frames_is_enough() {
    let log = crowd(0.9, 0).run(10.0);
    assert!(factors(&log).is_empty());
    assert_near(log.speed(), 1.0, 0.01);
}

#[test]
fn shedding_brings_back_full_speed_and_ends_with_the_load() {
    let mut rig = crowd(3.0, 0);
    // Three machines' work fits in one at a quarter of the rate.
    rig.run(20.0);
    assert_eq!(rig.sim.runner().status().load.factor(), 4);
    assert!(rig.run(60.0).speed() > 0.97);

    rig.event_cost /= 20;
    rig.run(5.0);
    assert_eq!(rig.sim.runner().status().load, Load::NONE);
    assert_near(rig.run(1.0).events.len() as f64, 5_000.0, 100.0);
}

#[test]
fn under_a_steady_load_a_lower_level_is_tried_ever_more_rarely() {
    let mut rig = crowd(1.5, 0);
    rig.run(150.0);
    assert!(factors(&rig.run(100.0)).len() <= 3);
}

#[test]
fn shedding_ends_even_when_most_of_the_work_cannot_be_shed() {
    let mut rig = crowd(1.2, 70);
    rig.run(5.0);
    assert!(rig.sim.runner().status().load > Load::NONE);
    rig.event_cost = rig.event_cost * 2 / 3;
    rig.run(30.0);
    assert_eq!(rig.sim.runner().status().load, Load::NONE);
}

#[test]
fn only_objects_that_opted_in_slow_down_and_late_comers_follow() {
    let mut rig = crowd(10.0, 0);
    rig.run(10.0);
    let objects = [1, 2].map(|factor| spawn(&mut rig, factor));
    rig.run(2.5);
    let intervals = objects.map(|object| {
        let sampling = rig.sim.world().get::<&Sampling>(object).unwrap();
        sampling.interval(Activity::AWAKE).unwrap()
    });
    assert_eq!(intervals, [Span::hz(50), Span::hz(25)]);
}

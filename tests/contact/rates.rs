//! Bodies whose clocks run slow, fast or not at all.

use hecs_desk::contact::{DVec2, dvec2};
use hecs_desk::prelude::*;
use hecs_desk::save::Format;

use crate::geometry::{barrier, puck};
use crate::rig::{Game, Rig, assert_exact, at, times};
use crate::saving::reloaded;

#[test]
fn frost_slows_the_motion_and_the_clock_together_however_it_is_set() {
    type SetRate = fn(&mut Sim<Game>, Entity, f64) -> Result<(), Error>;
    let setters: [SetRate; 2] = [Sim::set_rate, |sim, disc, rate| {
        sim.on(disc)?.set_rate(rate)
    }];
    for set_rate in setters {
        let mut rig = Rig::new();
        rig.add(barrier(21.0));
        let disc = rig.add(puck(10.0, 2.0));
        rig.run(1.0, 1.0);
        set_rate(&mut rig.sim, disc, 0.25).unwrap();
        assert_eq!(rig.sim.on(disc).unwrap().scheduled().rate(), 0.25);
        let mut copy = reloaded(&mut rig, Format::Json);
        assert_eq!(times(&copy.run(19.0, 1.0)), [at(17.0)]);
        assert_eq!(times(&rig.run(19.0, 1.0)), [at(17.0)]);
        assert_eq!(rig.velocity(disc).x, -2.0);
        assert_eq!(rig.body(disc).motion().velocity_at(at(19.0)), [-0.5, 0.0]);
        set_rate(&mut rig.sim, disc, 1.0).unwrap();
        rig.run(20.0, 1.0);
        assert_exact(rig.position(disc), 17.0, 50.0);
    }
}

#[test]
fn a_frozen_disc_is_a_post_and_goes_on_as_before_when_it_thaws() {
    let mut rig = Rig::new();
    let (ball, frozen) = (rig.add(puck(10.0, 1.0)), rig.add(puck(20.0, 3.0)));
    rig.sim.set_rate(frozen, 0.0).unwrap();
    assert_eq!(times(&rig.run(10.0, 1.0)), [at(8.0)]);
    assert_eq!(rig.velocity(ball).x, -1.0);
    rig.sim.set_rate(frozen, 1.0).unwrap();
    rig.run(12.0, 1.0);
    assert_exact(rig.position(frozen), 26.0, 50.0);
}

#[test]
fn a_body_given_to_a_slowed_entity_takes_its_rate() {
    let mut rig = Rig::new();
    let entity = rig.sim.spawn(()).entity();
    rig.sim.set_rate(entity, 0.5).unwrap();
    rig.bodies().insert(entity, puck(10.0, 2.0)).unwrap();
    rig.run(4.0, 1.0);
    assert_exact(rig.position(entity), 14.0, 50.0);
}

#[test]
fn a_trip_ends_on_its_target_whatever_frost_does_on_the_way() {
    let mut rig = Rig::new();
    let (walker, target) = (rig.add(puck(10.0, 0.0)), dvec2(16.0, 58.0));
    let trip = rig.bodies().head_for(walker, target, 2.0).unwrap();
    assert_eq!(trip, Span::from_secs(5));
    rig.run(1.0, 1.0);
    rig.sim.set_rate(walker, 0.25).unwrap();
    rig.run(17.0, 1.0);
    assert_eq!(rig.sim.on(walker).unwrap().own_time(), at(0.0) + trip);
    assert_exact(rig.position(walker), 16.0, 58.0);

    let (here, mut bodies) = (rig.position(walker), rig.bodies());
    assert!(bodies.head_for(walker, target, 0.0).is_err());
    assert_eq!(bodies.head_for(walker, here, 2.0), Ok(Span::ZERO));
    assert_eq!(rig.velocity(walker), DVec2::ZERO);
}

#[test]
fn a_shot_leads_a_slowed_target_by_its_real_motion() {
    let mut rig = Rig::new();
    let target = rig.add(puck(10.0, 6.0));
    rig.sim.set_rate(target, 0.5).unwrap();
    let aim = |x: f64, y: f64, speed: f64| rig.body(target).intercept(at(0.0), dvec2(x, y), speed);
    // Across a 3-4-5 triangle, head on as fast and slower, and from the very spot.
    assert_eq!(aim(10.0, 42.0, 5.0), Some(dvec2(16.0, 50.0)));
    assert_eq!(aim(22.0, 50.0, 3.0), Some(dvec2(16.0, 50.0)));
    assert_eq!(aim(22.0, 50.0, 1.0), Some(dvec2(19.0, 50.0)));
    assert_eq!(aim(10.0, 50.0, 1.0), Some(dvec2(10.0, 50.0)));
    for (y, speed) in [
        (50.0, 3.0),
        (50.0, 2.0),
        (0.0, 1.0),
        (50.0, -9.0),
        (50.0, f64::NAN),
    ] {
        assert_eq!(aim(0.0, y, speed), None);
    }
}

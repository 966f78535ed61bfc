//! Bodies whose clocks run slow, fast or not at all.

use hecs_desk::contact::{self, ContactEvent, DVec2, dvec2};
use hecs_desk::hecs::Entity;
use hecs_desk::{Scheduled, Span};

use crate::rig::{Rig, assert_near, at, barrier, puck, times};

fn set_rate(rig: &mut Rig, entity: Entity, rate: f64) {
    contact::set_rate(&mut rig.world, &mut rig.scheduler, entity, rate).unwrap();
}

#[test]
fn frost_slows_the_motion_and_the_clock_together() {
    let mut rig = Rig::new();
    rig.add(barrier(21.0));
    let disc = rig.add(puck(10.0, 2.0));
    rig.run(1.0);
    set_rate(&mut rig, disc, 0.25);
    assert_eq!(
        rig.world
            .get::<&Scheduled<ContactEvent>>(disc)
            .unwrap()
            .rate(),
        0.25
    );
    assert_eq!(times(&rig.run(19.0)), [at(17.0)]);
    assert_eq!(
        (rig.velocity(disc).x, rig.body(disc).world_velocity().x),
        (-2.0, -0.5)
    );
    set_rate(&mut rig, disc, 1.0);
    rig.run(20.0);
    assert_near(rig.position(disc), 17.0, 50.0);
}

#[test]
fn a_frozen_disc_is_a_post_and_goes_on_as_before_when_it_thaws() {
    let mut rig = Rig::new();
    let (ball, frozen) = (rig.add(puck(10.0, 1.0)), rig.add(puck(20.0, 3.0)));
    set_rate(&mut rig, frozen, 0.0);
    assert_eq!(times(&rig.run(10.0)), [at(8.0)]);
    assert_eq!(rig.velocity(ball).x, -1.0);
    set_rate(&mut rig, frozen, 1.0);
    rig.run(12.0);
    assert_near(rig.position(frozen), 26.0, 50.0);
}

#[test]
fn a_rate_set_on_the_timers_alone_leaves_contacts_on_time() {
    let mut rig = Rig::new();
    rig.add(barrier(21.0));
    let disc = rig.add(puck(10.0, 2.0));
    rig.scheduler
        .on(&mut rig.world, disc)
        .unwrap()
        .set_rate(0.0)
        .unwrap();
    assert_eq!(times(&rig.run(9.0)), [at(5.0)]);
}

#[test]
fn a_body_given_to_a_slowed_entity_takes_its_rate() {
    let mut rig = Rig::new();
    let mut timers = rig.scheduler.spawn(&mut rig.world, ());
    timers.set_rate(0.5).unwrap();
    let entity = timers.entity();
    rig.space
        .insert(&mut rig.world, &mut rig.scheduler, entity, puck(10.0, 2.0))
        .unwrap();
    rig.run(4.0);
    assert_near(rig.position(entity), 14.0, 50.0);
}

#[test]
fn a_trip_ends_on_its_target_whatever_frost_does_on_the_way() {
    let mut rig = Rig::new();
    let (walker, target) = (rig.add(puck(10.0, 0.0)), dvec2(16.0, 58.0));
    let trip = contact::head_for(&mut rig.world, &mut rig.scheduler, walker, target, 2.0).unwrap();
    assert_eq!(trip, Span::from_secs(5));
    rig.run(1.0);
    set_rate(&mut rig, walker, 0.25);
    rig.run(17.0);
    let clock = rig
        .world
        .get::<&Scheduled<ContactEvent>>(walker)
        .unwrap()
        .clock(at(17.0));
    assert_eq!(clock, at(0.0) + trip);
    assert_near(rig.position(walker), 16.0, 58.0);

    let (here, world, scheduler) = (rig.position(walker), &mut rig.world, &mut rig.scheduler);
    assert!(contact::head_for(world, scheduler, walker, target, 0.0).is_err());
    assert_eq!(
        contact::head_for(world, scheduler, walker, here, 2.0),
        Ok(Span::ZERO)
    );
    assert_eq!(rig.velocity(walker), DVec2::ZERO);
}

#[test]
fn a_shot_leads_a_slowed_target_by_its_real_motion() {
    let mut rig = Rig::new();
    let target = rig.add(puck(10.0, 6.0));
    set_rate(&mut rig, target, 0.5);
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

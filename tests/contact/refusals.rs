//! Bad input is refused with its cause, and changes nothing.

use hecs_desk::contact::{ContactError, DVec2, Layers, dvec2};
use hecs_desk::prelude::*;

use crate::geometry::{GRAVITY, barrier, puck, rect};
use crate::rig::{Rig, assert_refused, at, times};

#[test]
fn a_bad_shape_is_refused_by_name_and_spawns_nothing() {
    let (mut rig, here) = (Rig::new(), DVec2::ZERO);
    for (shape, cause) in [
        (
            Shape::disc(dvec2(f64::NAN, 0.0), 1.0),
            "x coordinate is NaN",
        ),
        (Shape::disc(dvec2(0.0, 1e13), 1.0), "y coordinate"),
        (Shape::disc(here, f64::NAN), "radius is NaN"),
        (Shape::disc(here, 0.0), "radius is 0.0"),
        (Shape::sensor(here, -1.0), "range is -1.0"),
        (Shape::sensor(here, 1.0).roll_call(Span::ZERO), "roll call"),
        (puck(5.0, f64::INFINITY), "x velocity is inf"),
        (puck(5.0, 0.0).mass(0.0), "mass is 0.0"),
        (puck(5.0, 0.0).mass(f64::NAN), "mass is NaN"),
        (Shape::wall(here, here), "wall's length"),
        (Shape::wall(here, DVec2::NAN), "NaN"),
        (barrier(5.0).velocity(DVec2::X), "a wall cannot move"),
    ] {
        assert_refused(rig.try_add(shape), cause);
    }
    assert_eq!(rig.sim.world().len(), 1);
}

#[test]
fn a_bad_space_is_refused_before_anything_is_allocated() {
    let mut world = World::new();
    for (max, bodies, cause) in [
        (dvec2(-1.0, 1.0), 10, "width"),
        (dvec2(1.0, 0.0), 10, "height"),
        (DVec2::NAN, 10, "NaN"),
        (DVec2::ONE, usize::MAX, "number of bodies"),
    ] {
        assert_refused(Space::new(&mut world, DVec2::ZERO, max, bodies), cause);
    }
    assert_eq!(Space::find(&world), None);
}

#[test]
fn an_overlap_is_refused_and_names_the_body_in_the_way() {
    let mut rig = Rig::new();
    let (disc, wall) = (rig.add(puck(10.0, 0.0)), rig.add(barrier(30.0)));
    for (shape, other) in [
        (puck(11.9, 0.0), disc),
        (puck(10.0, 0.0), disc),
        (barrier(10.5), disc),
        (puck(29.5, 0.0), wall),
    ] {
        assert!(
            matches!(rig.try_add(shape), Err(ContactError::Overlap { with, .. }) if with == other)
        );
    }
    // Touching is not overlapping, and neither is lying on something that cannot be hit.
    rig.add(puck(12.0, 0.0));
    rig.add(puck(10.0, 0.0).layers(Layers::ALL, Layers::NONE));
    assert_eq!(rig.run(1.0, 1.0), []);
}

#[test]
fn a_body_that_may_overlap_hits_at_once_and_only_once() {
    for (x, speed) in [(11.0, 1.0), (11.0, -1.0), (10.0, 0.0), (10.0, 1.0)] {
        let mut rig = Rig::new();
        rig.add(puck(10.0, 0.0));
        rig.run(1.0, 1.0);
        let shot = rig.add(puck(x, speed).may_overlap());
        assert_eq!(times(&rig.run(9.0, 1.0)), [at(1.0)]);
        assert!(rig.position(shot).is_finite());
    }
}

#[test]
fn a_refused_change_leaves_the_run_as_it_was() {
    let mut rig = Rig::new();
    let (disc, wall) = (rig.add(puck(10.0, 1.0)), rig.add(barrier(20.0)));
    let crate_ = rig.add(rect([0.0, 0.0], [1.0, 1.0]));
    let bare = rig.sim.world_mut().spawn(());
    assert_refused(rig.sim.set_rate(disc, -1.0), "rate");
    let mut bodies = rig.bodies();
    assert_refused(bodies.set_velocity(disc, DVec2::NAN), "NaN");
    assert_refused(bodies.set_velocity(wall, DVec2::X), "wall");
    assert_refused(bodies.set_velocity(bare, DVec2::X), "no body");
    assert_refused(
        bodies.set_acceleration(disc, DVec2::NAN),
        "x acceleration is NaN",
    );
    assert_refused(
        bodies.set_acceleration(crate_, GRAVITY),
        "polygon cannot accelerate",
    );
    assert_refused(bodies.set_position(disc, dvec2(20.0, 5.0)), "overlap");
    assert_refused(bodies.set_position(disc, DVec2::INFINITY), "inf");
    assert_refused(bodies.set_radius(disc, 11.0), "overlap");
    assert_refused(bodies.set_radius(wall, 1.0), "wall");
    assert_refused(bodies.remove(bare), "no body");
    assert_refused(bodies.insert(disc, puck(20.0, 0.0)), "overlap");

    let Some(Contact::Hit(hit)) = rig.next(20.0) else {
        panic!("no hit")
    };
    assert_eq!(rig.sim.now(), at(9.0));
    for restitution in [f64::NAN, -0.1, 1.1] {
        assert_refused(rig.bodies().bounce(hit, restitution), "restitution");
    }
    rig.sim.world_mut().despawn(wall).unwrap();
    let late = rig.bodies().bounce(hit, 1.0);
    assert!(matches!(late, Err(ContactError::NoBody { entity, .. }) if entity == wall));
    assert_eq!(rig.velocity(disc), DVec2::X);
}

#[test]
fn a_copied_body_is_not_a_second_body() {
    let mut rig = Rig::new();
    let disc = rig.add(puck(10.0, 0.0));
    let body = Body::clone(&rig.body(disc));
    let copy = rig.sim.world_mut().spawn((body,));
    let result = rig.bodies().set_velocity(copy, DVec2::X);
    assert!(matches!(result, Err(ContactError::NoBody { .. })));
}

#[test]
fn a_despawned_space_says_so() {
    let mut rig = Rig::new();
    rig.sim.despawn(rig.space().entity()).unwrap();
    let refusal = rig.try_add(puck(10.0, 0.0));
    assert!(matches!(refusal, Err(ContactError::NoSpace { .. })));
}

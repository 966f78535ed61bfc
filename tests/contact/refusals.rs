//! Bad input is refused with its cause, and changes nothing.

use hecs_desk::Span;
use hecs_desk::contact::{self, Body, Contact, DVec2, Error, Layers, Shape, Space, dvec2};

use crate::rig::{Rig, at, barrier, puck, times};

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
        let message = rig.try_add(shape).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(rig.world.len(), 1);
}

#[test]
fn a_bad_space_is_refused_before_anything_is_allocated() {
    let mut world = hecs_desk::hecs::World::new();
    for (max, bodies, cause) in [
        (dvec2(-1.0, 1.0), 10, "width"),
        (dvec2(1.0, 0.0), 10, "height"),
        (DVec2::NAN, 10, "NaN"),
        (DVec2::ONE, usize::MAX, "number of bodies"),
    ] {
        let message = Space::new(&mut world, DVec2::ZERO, max, bodies)
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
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
        assert!(matches!(rig.try_add(shape), Err(Error::Overlap { with, .. }) if with == other));
    }
    // Touching is not overlapping, and neither is lying on something that cannot be hit.
    rig.add(puck(12.0, 0.0));
    rig.add(puck(10.0, 0.0).layers(Layers::ALL, Layers::NONE));
    assert_eq!(rig.run(1.0), []);
}

#[test]
fn a_body_that_may_overlap_hits_at_once_and_only_once() {
    for (x, speed) in [(11.0, 1.0), (11.0, -1.0), (10.0, 0.0), (10.0, 1.0)] {
        let mut rig = Rig::new();
        rig.add(puck(10.0, 0.0));
        rig.run(1.0);
        let shot = rig.add(puck(x, speed).may_overlap());
        assert_eq!(times(&rig.run(9.0)), [at(1.0)]);
        assert!(rig.position(shot).is_finite());
    }
}

#[test]
fn a_refused_change_leaves_the_run_as_it_was() {
    let mut rig = Rig::new();
    let (disc, wall) = (rig.add(puck(10.0, 1.0)), rig.add(barrier(20.0)));
    let bare = rig.world.spawn(());
    let (world, scheduler) = (&mut rig.world, &mut rig.scheduler);
    for (result, cause) in [
        (
            contact::set_velocity(world, scheduler, disc, DVec2::NAN),
            "NaN",
        ),
        (
            contact::set_velocity(world, scheduler, wall, DVec2::X),
            "wall",
        ),
        (
            contact::set_velocity(world, scheduler, bare, DVec2::X),
            "no body",
        ),
        (
            contact::set_position(world, scheduler, disc, dvec2(20.0, 5.0)),
            "overlap",
        ),
        (
            contact::set_position(world, scheduler, disc, DVec2::INFINITY),
            "inf",
        ),
        (contact::set_radius(world, scheduler, disc, 11.0), "overlap"),
        (contact::set_radius(world, scheduler, wall, 1.0), "wall"),
        (contact::set_rate(world, scheduler, disc, -1.0), "rate"),
        (contact::remove(world, scheduler, bare), "no body"),
        (
            rig.space.insert(world, scheduler, disc, puck(20.0, 0.0)),
            "overlap",
        ),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }

    let Some(Contact::Hit(hit)) = rig.next(at(20.0)) else {
        panic!("no hit")
    };
    assert_eq!(rig.scheduler.now(), at(9.0));
    for restitution in [f64::NAN, -0.1, 1.1] {
        assert!(
            hit.bounce(&mut rig.world, &mut rig.scheduler, restitution)
                .is_err()
        );
    }
    rig.world.despawn(wall).unwrap();
    let late = hit.bounce(&mut rig.world, &mut rig.scheduler, 1.0);
    assert!(matches!(late, Err(Error::NoBody { entity, .. }) if entity == wall));
    assert_eq!(rig.velocity(disc), DVec2::X);
}

#[test]
fn a_copied_body_is_not_a_second_body() {
    let mut rig = Rig::new();
    let disc = rig.add(puck(10.0, 0.0));
    let body = Body::clone(&rig.body(disc));
    let copy = rig.world.spawn((body,));
    let result = contact::set_velocity(&mut rig.world, &mut rig.scheduler, copy, DVec2::X);
    assert!(matches!(result, Err(Error::NoBody { .. })));
}

#[test]
fn a_despawned_space_says_so() {
    let mut rig = Rig::new();
    rig.world.despawn(rig.space.entity()).unwrap();
    assert!(matches!(
        rig.try_add(puck(10.0, 0.0)),
        Err(Error::NoSpace { .. })
    ));
}

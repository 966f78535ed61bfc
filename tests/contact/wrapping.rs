//! Spaces whose opposite edges are joined.

use hecs_desk::contact::{Cast, ContactError, DVec2, Layers, dvec2};
use hecs_desk::prelude::*;

use crate::geometry::{ball, rect, wall};
use crate::rig::{Rig, assert_close, assert_refused, at, times};

fn world() -> Rig {
    Rig::with_space(20.0, 50, true)
}

#[test]
fn discs_hit_across_the_edge() {
    let mut rig = world();
    let discs = [(2.0, -1.0), (18.0, 1.0)]
        .map(|(x, speed)| rig.add(Shape::disc(dvec2(x, 5.0), 1.0).velocity(dvec2(speed, 0.0))));
    assert_eq!(times(&rig.run(18.0, 1.0)), [1.0, 9.0, 17.0].map(at));
    assert_close(rig.position(discs[0]), 2.0, 5.0);
}

#[test]
fn a_disc_comes_in_at_the_opposite_corner_and_meets_what_it_passed_again() {
    let mut rig = world();
    let disc = rig.add(Shape::disc(dvec2(-5.0, 35.0), 1.0).velocity(DVec2::ONE));
    assert_close(rig.position(disc), 15.0, 15.0);
    rig.add(Shape::disc(DVec2::ZERO, 1.0));
    rig.add(Shape::sensor(DVec2::ZERO, 3.0).layers(Layers::single(1), Layers::ALL));
    // The post enters once. On each lap the disc enters, hits and leaves.
    assert_eq!(rig.run_with(52.0, |_, _| {}).len(), 1 + 3 * 3);
    assert_close(rig.position(disc), 7.0, 7.0);
}

#[test]
fn a_ball_slides_round_a_floor_that_joins_itself() {
    for floor in [wall([0.0, 2.0], [20.0, 2.0]), rect([0.0, 1.0], [20.0, 2.0])] {
        let mut rig = world();
        rig.add(floor);
        let ball = rig.add(ball(5.0, 3.0, 1.0).velocity(dvec2(-3.0, 0.0)));
        assert_eq!(rig.run(101.0, 0.5), []);
        assert_close(rig.position(ball), 2.0, 3.0);
    }
}

#[test]
fn overlaps_queries_and_casts_reach_across_the_edge() {
    let mut rig = world();
    let disc = rig.add(Shape::disc(dvec2(0.5, 5.0), 1.0));
    let mut bodies = rig.bodies();
    let refusal = bodies.spawn(Shape::disc(dvec2(19.0, 5.0), 1.0), ());
    assert!(matches!(refusal, Err(ContactError::Overlap { .. })));
    let found = bodies.within(dvec2(17.0, 5.0), 99.0, Layers::ALL);
    assert_eq!((found.len(), found[0].distance), (1, 2.5));
    let found = bodies
        .cast(Cast::ray(dvec2(10.0, 5.0), dvec2(99.0, 5.0)))
        .unwrap();
    assert_close(found.point, 19.5, 5.0);
    assert_eq!(
        bodies.cast(Cast::ray(dvec2(10.0, 9.0), dvec2(1e12, 9.0))),
        None
    );
    assert_eq!(
        rig.seen(dvec2(58.0, 4.0), dvec2(59.6, 6.0), Layers::ALL),
        [disc]
    );
}

#[test]
fn a_body_that_is_too_large_for_the_space_is_refused() {
    let mut rig = world();
    let disc = rig.add(Shape::disc(DVec2::ONE, 5.0));
    let sensor = Shape::sensor(DVec2::ONE, 5.1);
    for shape in [
        sensor,
        wall([9.0, 9.0], [21.0, 9.0]),
        rect([0.0, 9.0], [21.0, 10.0]),
    ] {
        assert_refused(rig.try_add(shape), "in a space that wraps");
    }
    assert_refused(rig.bodies().set_radius(disc, 5.1), "in a space that wraps");
    assert_eq!(rig.body(disc).radius(), 5.0);
}

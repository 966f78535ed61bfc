//! Spaces whose opposite edges are joined.

use hecs_desk::contact::{Cast, DVec2, Layers, dvec2};
use hecs_desk::prelude::*;

use crate::rig::{at, times};
use crate::stage::{Stage, assert_close, ball, rect, wall};

fn world() -> Stage {
    Stage::with_grid(20.0, 50, true)
}

#[test]
fn discs_hit_across_the_edge() {
    let mut stage = world();
    let discs = [(2.0, -1.0), (18.0, 1.0)]
        .map(|(x, speed)| stage.add(Shape::disc(dvec2(x, 5.0), 1.0).velocity(dvec2(speed, 0.0))));
    assert_eq!(times(&stage.run(18.0, 1.0)), [1.0, 9.0, 17.0].map(at));
    assert_close(stage.position(discs[0]), 2.0, 5.0);
}

#[test]
fn a_disc_comes_in_at_the_opposite_corner_and_meets_what_it_passed_again() {
    let mut stage = world();
    let disc = stage.add(Shape::disc(dvec2(-5.0, 35.0), 1.0).velocity(DVec2::ONE));
    assert_close(stage.position(disc), 15.0, 15.0);
    stage.add(Shape::disc(DVec2::ZERO, 1.0));
    stage.add(Shape::sensor(DVec2::ZERO, 3.0).layers(Layers::single(1), Layers::ALL));
    // The post enters once. On each lap the disc enters, hits and leaves.
    assert_eq!(stage.run_with(52.0, |_, _| {}).len(), 1 + 3 * 3);
    assert_close(stage.position(disc), 7.0, 7.0);
}

#[test]
fn a_ball_slides_round_a_floor_that_joins_itself() {
    for floor in [wall([0.0, 2.0], [20.0, 2.0]), rect([0.0, 1.0], [20.0, 2.0])] {
        let mut stage = world();
        stage.add(floor);
        let ball = stage.add(ball(5.0, 3.0, 1.0).velocity(dvec2(-3.0, 0.0)));
        assert_eq!(stage.run(101.0, 0.5), []);
        assert_close(stage.position(ball), 2.0, 3.0);
    }
}

#[test]
fn overlaps_queries_and_casts_reach_across_the_edge() {
    let mut stage = world();
    let disc = stage.add(Shape::disc(dvec2(0.5, 5.0), 1.0));
    let mut bodies = stage.bodies();
    let refusal = bodies.spawn(Shape::disc(dvec2(19.0, 5.0), 1.0), ());
    assert!(matches!(refusal, Err(contact::Error::Overlap { .. })));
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
    let (world, space) = (stage.sim.world(), stage.body(disc).space());
    assert_eq!(
        space.in_rect(
            world,
            at(0.0),
            dvec2(58.0, 4.0),
            dvec2(59.6, 6.0),
            Layers::ALL
        ),
        [disc]
    );
}

#[test]
fn a_body_that_is_too_large_for_the_space_is_refused() {
    let mut stage = world();
    let disc = stage.add(Shape::disc(DVec2::ONE, 5.0));
    let mut bodies = stage.bodies();
    let shapes = [
        Shape::sensor(DVec2::ONE, 5.1),
        wall([9.0, 9.0], [21.0, 9.0]),
        rect([0.0, 9.0], [21.0, 10.0]),
    ];
    let refusals = shapes.map(|shape| bodies.spawn(shape, ()).unwrap_err());
    for refusal in refusals
        .into_iter()
        .chain(bodies.set_radius(disc, 5.1).err())
    {
        assert!(
            refusal.to_string().contains("in a space that wraps"),
            "{refusal}"
        );
    }
    assert_eq!(stage.body(disc).radius(), 5.0);
}

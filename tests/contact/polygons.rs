//! Boxes and convex polygons.

use hecs_desk::contact::{DVec2, Layers, dvec2};
use hecs_desk::prelude::*;

use crate::rig::{at, times};
use crate::stage::{GRAVITY, Stage, assert_at, assert_close, rect, wall};

#[test]
fn a_moving_box_knocks_a_disc_off_at_twice_its_speed_and_none_may_start_inside_it() {
    let mut stage = Stage::new();
    let crate_ = stage.add(rect([-6.0, -3.0], [0.0, 3.0]).velocity(DVec2::X));
    let disc = stage.add(Shape::disc(dvec2(4.0, 0.0), 1.0));
    let refusal = stage.bodies().spawn(Shape::disc(dvec2(-3.0, 0.0), 1.0), ());
    assert!(matches!(refusal, Err(contact::Error::Overlap { with, .. }) if with == crate_));
    let refusal = stage.bodies().spawn(rect([1.0, -3.0], [9.0, 3.0]), ());
    assert!(matches!(refusal, Err(contact::Error::Overlap { with, .. }) if with == disc));

    let log = stage.run(9.0, 1.0);
    assert_eq!(times(&log), [at(3.0)]);
    let Contact::Hit(hit) = log[0].1 else {
        panic!()
    };
    assert_eq!(
        (hit.a, hit.b, hit.normal, hit.point),
        (disc, crate_, DVec2::X, dvec2(3.0, 0.0))
    );
    assert_eq!(
        (stage.velocity(disc).x, stage.velocity(crate_).x),
        (2.0, 1.0)
    );
}

#[test]
fn a_disc_bounces_off_a_corner_as_off_a_point() {
    let mut stage = Stage::new();
    stage.add(rect([10.0, 0.0], [20.0, 10.0]));
    let disc = stage.add(Shape::disc(dvec2(0.0, 13.0), 5.0).velocity(DVec2::X));
    assert_at(stage.run(9.0, 1.0)[0].0, 6.0);
    // The normal is (-0.8, 0.6).
    assert_close(stage.velocity(disc), -0.28, 0.96);
}

#[test]
fn no_speed_takes_a_disc_through_a_thin_box() {
    for speed in [1e3, 1e6, 1e9] {
        for pull in [DVec2::ZERO, GRAVITY / 10.0] {
            let mut stage = Stage::new();
            stage.add(rect([1.0, 0.0], [1.001, 40.0]));
            stage.add(rect([39.0, 0.0], [39.001, 40.0]));
            let shot = Shape::disc(dvec2(20.0, 20.0), 0.01).velocity(dvec2(speed, 0.0));
            stage.add(shot.acceleration(pull));
            assert_eq!(stage.run(100.0 * 37.979 / speed, 1.0).len(), 100, "{speed}");
        }
    }
}

#[test]
fn a_sensor_hears_of_a_polygon_and_of_a_wall_only_if_it_asked() {
    let sensor = Shape::sensor(dvec2(0.0, 5.0), 0.1).velocity(dvec2(20.0, 0.0));
    let (thin, thick) = (
        wall([10.0, 0.0], [10.0, 9.0]),
        rect([10.0, 0.0], [30.0, 9.0]),
    );
    for (sensor, solid, expected) in [
        (sensor, thin, &[][..]),
        (sensor.sensing_walls(), thin, &[0.495, 0.505]),
        (sensor, thick, &[0.495, 1.505]),
    ] {
        let mut stage = Stage::new();
        let (sensor, body) = (stage.add(sensor), stage.add(solid));
        let news = [
            Contact::Entered { sensor, body },
            Contact::Left { sensor, body },
        ];
        let expected: Vec<_> = expected
            .iter()
            .map(|&seconds| at(seconds))
            .zip(news)
            .collect();
        assert_eq!(stage.run(9.0, 1.0), expected);
    }
}

#[test]
fn a_sensor_hears_of_a_wall_that_is_put_in_it_and_despawned() {
    let mut stage = Stage::new();
    let sensor = stage.add(Shape::sensor(dvec2(5.0, 5.0), 2.0).sensing_walls());
    let body = stage.add(wall([0.0, 4.0], [30.0, 4.0]));
    assert_eq!(
        stage.run(1.0, 1.0),
        [(at(0.0), Contact::Entered { sensor, body })]
    );
    assert_eq!(stage.bodies().inside(sensor), [body]);
    stage.sim.despawn(body).unwrap();
    assert_eq!(
        stage.run(2.0, 1.0),
        [(at(1.0), Contact::Left { sensor, body })]
    );
}

#[test]
fn corners_may_go_either_way_and_repeat_but_must_be_convex() {
    let mut stage = Stage::new();
    let mut corners = |points: &[[f64; 2]]| {
        let points: Vec<DVec2> = points.iter().map(|&point| point.into()).collect();
        let entity = stage
            .bodies()
            .spawn(Shape::polygon(&points), ())
            .map_err(|error| error.to_string())?;
        Ok::<_, String>(
            stage
                .body(entity)
                .corners(at(0.0))
                .map(|at| at.to_array())
                .collect::<Vec<_>>(),
        )
    };
    let [a, b, c] = [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]];
    assert_eq!(corners(&[c, b, a]), Ok(vec![a, b, c]));
    assert_eq!(corners(&[a, [2.0, 0.0], b, b, c, a]), Ok(vec![a, b, c]));
    for (points, cause) in [
        (&[a, b, [1.0, 1.0], c][..], "convex"),
        (&[a, [4.0, 4.0], b, c], "convex"),
        (&[a, [2.0, 0.0], b], "convex"),
        (&[a, a, a], "convex"),
        (&[a, b], "number of corners is 2"),
        (&[], "number of corners is 0"),
        (&[a; 13], "number of corners is 13"),
        (&[a, b, [f64::NAN, 1.0]], "NaN"),
    ] {
        let message = corners(points).unwrap_err();
        assert!(message.contains(cause), "{points:?}: {message}");
    }
}

#[test]
fn queries_measure_to_a_polygon_s_outline() {
    let mut stage = Stage::new();
    let corners = [dvec2(0.0, 0.0), dvec2(8.0, 0.0), dvec2(0.0, 6.0)];
    let triangle = stage.add(Shape::polygon(&corners));
    for (point, distance) in [([7.0, 7.0], 5.0), ([11.0, -4.0], 5.0), ([1.0, 2.0], -1.0)] {
        let found = stage
            .bodies()
            .nearest(point.into(), 9.0, Layers::ALL)
            .unwrap();
        assert!((found.distance - distance).abs() < 1e-12, "{found:?}");
    }
    assert_eq!(stage.bodies().within(dvec2(7.0, 7.0), 4.9, Layers::ALL), []);
    let (world, space) = (stage.sim.world(), stage.body(triangle).space());
    let seen = |min: [f64; 2]| {
        space
            .in_rect(
                world,
                at(0.0),
                min.into(),
                DVec2::from(min) + 1.0,
                Layers::ALL,
            )
            .len()
    };
    assert_eq!(
        [[1.0, 1.0], [3.9, 2.9], [4.1, 3.1], [8.1, -0.5]].map(seen),
        [1, 1, 0, 0]
    );
}

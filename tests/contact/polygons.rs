//! Boxes and convex polygons.

use hecs_desk::contact::{ContactError, DVec2, Layers, dvec2};
use hecs_desk::prelude::*;

use crate::geometry::{GRAVITY, rect, wall};
use crate::rig::{Rig, assert_refused, at, times};

#[test]
fn a_moving_box_knocks_a_disc_off_at_twice_its_speed_and_none_may_start_inside_it() {
    let mut rig = Rig::new();
    let crate_ = rig.add(rect([-6.0, -3.0], [0.0, 3.0]).velocity(DVec2::X));
    let disc = rig.add(Shape::disc(dvec2(4.0, 0.0), 1.0));
    let refusal = rig.try_add(Shape::disc(dvec2(-3.0, 0.0), 1.0));
    assert!(matches!(refusal, Err(ContactError::Overlap { with, .. }) if with == crate_));
    let refusal = rig.try_add(rect([1.0, -3.0], [9.0, 3.0]));
    assert!(matches!(refusal, Err(ContactError::Overlap { with, .. }) if with == disc));

    let log = rig.run(9.0, 1.0);
    assert_eq!(times(&log), [at(3.0)]);
    let Contact::Hit(hit) = log[0].1 else {
        panic!()
    };
    assert_eq!(
        (hit.a, hit.b, hit.normal, hit.point),
        (disc, crate_, DVec2::X, dvec2(3.0, 0.0))
    );
    assert_eq!((rig.velocity(disc).x, rig.velocity(crate_).x), (2.0, 1.0));
}

#[test]
fn no_speed_takes_a_disc_through_a_thin_box() {
    for speed in [1e3, 1e6, 1e9] {
        for pull in [DVec2::ZERO, GRAVITY / 10.0] {
            let mut rig = Rig::new();
            rig.add(rect([1.0, 0.0], [1.001, 40.0]));
            rig.add(rect([39.0, 0.0], [39.001, 40.0]));
            let shot = Shape::disc(dvec2(20.0, 20.0), 0.01).velocity(dvec2(speed, 0.0));
            rig.add(shot.acceleration(pull));
            assert_eq!(rig.run(100.0 * 37.979 / speed, 1.0).len(), 100, "{speed}");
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
        let mut rig = Rig::new();
        let (sensor, body) = (rig.add(sensor), rig.add(solid));
        let news = [
            Contact::Entered { sensor, body },
            Contact::Left { sensor, body },
        ];
        let expected: Vec<_> = expected
            .iter()
            .map(|&seconds| at(seconds))
            .zip(news)
            .collect();
        assert_eq!(rig.run(9.0, 1.0), expected);
    }
}

#[test]
fn a_sensor_hears_of_a_wall_that_is_put_in_it_and_despawned() {
    let mut rig = Rig::new();
    let sensor = rig.add(Shape::sensor(dvec2(5.0, 5.0), 2.0).sensing_walls());
    let body = rig.add(wall([0.0, 4.0], [30.0, 4.0]));
    assert_eq!(
        rig.run(1.0, 1.0),
        [(at(0.0), Contact::Entered { sensor, body })]
    );
    assert_eq!(rig.bodies().inside(sensor), [body]);
    rig.sim.despawn(body).unwrap();
    assert_eq!(
        rig.run(2.0, 1.0),
        [(at(1.0), Contact::Left { sensor, body })]
    );
}

#[test]
fn corners_may_go_either_way_and_repeat_but_must_be_convex() {
    let mut rig = Rig::new();
    let mut corners = |points: &[[f64; 2]]| -> Result<Vec<[f64; 2]>, ContactError> {
        let points: Vec<DVec2> = points.iter().map(|&point| point.into()).collect();
        let entity = rig.try_add(Shape::polygon(&points))?;
        Ok(rig.body(entity).corners(at(0.0)).map(Into::into).collect())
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
        assert_refused(corners(points), cause);
    }
}

#[test]
fn queries_measure_to_a_polygon_s_outline() {
    let mut rig = Rig::new();
    let corners = [dvec2(0.0, 0.0), dvec2(8.0, 0.0), dvec2(0.0, 6.0)];
    let triangle = rig.add(Shape::polygon(&corners));
    for (point, distance) in [([7.0, 7.0], 5.0), ([11.0, -4.0], 5.0), ([1.0, 2.0], -1.0)] {
        let found = rig
            .bodies()
            .nearest(point.into(), 9.0, Layers::ALL)
            .unwrap();
        assert!((found.distance - distance).abs() < 1e-12, "{found:?}");
    }
    assert_eq!(rig.bodies().within(dvec2(7.0, 7.0), 4.9, Layers::ALL), []);
    let seen = |x: f64, y: f64| rig.seen(dvec2(x, y), dvec2(x, y) + 1.0, Layers::ALL);
    assert_eq!([seen(1.0, 1.0), seen(3.9, 2.9)], [[triangle]; 2]);
    assert_eq!([seen(4.1, 3.1), seen(8.1, -0.5)], [[]; 2]);
}

//! Entering and leaving a range.

use hecs_desk::contact::{Layers, dvec2};
use hecs_desk::prelude::*;

use crate::geometry::{barrier, puck};
use crate::rig::{Rig, at, times};

fn range(x: f64) -> Shape {
    Shape::sensor(dvec2(x, 50.0), 9.0)
}

fn visit(sensor: Entity, body: Entity, from: f64, to: f64) -> [(Time, Contact); 2] {
    [
        (at(from), Contact::Entered { sensor, body }),
        (at(to), Contact::Left { sensor, body }),
    ]
}

#[test]
fn a_disc_is_reported_as_it_first_touches_and_last_leaves_whichever_moves() {
    for (disc_speed, sensor_speed) in [(2.0, 0.0), (0.0, -2.0), (1.5, -0.5), (3.0, 1.0)] {
        let mut rig = Rig::new();
        let body = rig.add(puck(10.0, disc_speed));
        let sensor = rig.add(range(50.0).velocity(dvec2(sensor_speed, 0.0)));
        assert_eq!(rig.run(f64::INFINITY, 1.0), visit(sensor, body, 15.0, 25.0));
    }
}

#[test]
fn a_sensor_costs_nothing_while_it_is_empty() {
    let mut rig = Rig::new();
    rig.add(range(50.0));
    rig.add(range(55.0));
    rig.add(barrier(50.0));
    rig.add(puck(10.0, 0.0));
    assert_eq!(rig.run(f64::INFINITY, 1.0), []);
    assert_eq!(rig.sim.scheduler().world_events(), 0);
}

#[test]
fn without_a_roll_call_an_occupied_sensor_costs_nothing_either() {
    let mut rig = Rig::new();
    let (body, sensor) = (
        rig.add(puck(50.0, 0.0)),
        rig.add(range(50.0).roll_call(Span::FOREVER)),
    );
    assert_eq!(
        rig.run(f64::INFINITY, 1.0),
        [(at(0.0), Contact::Entered { sensor, body })]
    );
    assert_eq!(rig.sim.scheduler().world_events(), 1);
    rig.sim.despawn(body).unwrap();
    assert_eq!(
        rig.run(f64::INFINITY, 1.0),
        [(at(0.0), Contact::Left { sensor, body })]
    );
}

#[test]
fn a_disc_that_bounces_inside_leaves_on_its_new_course() {
    let mut rig = Rig::new();
    let (body, sensor) = (rig.add(puck(10.0, 2.0)), rig.add(range(50.0)));
    rig.add(barrier(47.0));
    let log = rig.run(60.0, 1.0);
    assert_eq!([log[0], log[2]], visit(sensor, body, 15.0, 21.0));
}

#[test]
fn stopping_or_slowing_on_the_very_edge_makes_no_chatter() {
    for speed in [2.0, 11.0, 1e5] {
        for slower in [0.0, 1e-3] {
            let mut rig = Rig::new();
            let (body, sensor) = (rig.add(puck(10.0, speed)), rig.add(range(50.0)));
            let log = rig.run_with(20.0, |rig, _| rig.steer(body, slower, 0.0));
            assert_eq!(log.len(), 1);
            assert_eq!(rig.bodies().inside(sensor), [body]);
            rig.steer(body, speed, 0.0);
            let log = rig.run_with(60.0, |rig, _| rig.steer(body, slower, 0.0));
            assert_eq!(log.len(), 1);
            assert_eq!(rig.bodies().inside(sensor), []);
        }
    }
}

#[test]
fn a_query_finds_the_disc_that_has_just_entered() {
    for speed in 1..40 {
        let mut rig = Rig::new();
        let body = rig.add(Shape::disc(dvec2(10.1, 47.3), 0.7).velocity(dvec2(speed.into(), 0.1)));
        rig.add(range(50.0));
        rig.next(f64::INFINITY).unwrap();
        let found = rig.bodies().nearest(dvec2(50.0, 50.0), 9.0, Layers::ALL);
        assert_eq!(found.map(|nearby| nearby.entity), Some(body));
    }
}

#[test]
fn changes_of_place_range_and_layers_are_reported_at_once() {
    let mut rig = Rig::new();
    let (body, sensor) = (rig.add(puck(10.0, 0.0)), rig.add(range(50.0)));
    let (entered, left) = (
        Contact::Entered { sensor, body },
        Contact::Left { sensor, body },
    );
    for step in 0..8 {
        let mut bodies = rig.bodies();
        match step {
            0 => bodies.set_position(body, dvec2(55.0, 50.0)),
            1 => bodies.set_radius(sensor, 0.5),
            2 => bodies.set_radius(sensor, 500.0),
            3 => bodies.set_layers(sensor, Layers::ALL, Layers::single(5)),
            4 => bodies.set_layers(body, Layers::single(5), Layers::ALL),
            5 => bodies.set_position(sensor, dvec2(-900.0, 0.0)),
            6 => bodies.set_radius(body, 700.0),
            _ => bodies.set_position(body, dvec2(5000.0, 50.0)),
        }
        .unwrap();
        let expected = (at(step.into()), if step % 2 == 0 { entered } else { left });
        assert_eq!(rig.run(f64::from(step + 1), 1.0), [expected]);
    }
}

#[test]
fn a_disc_put_back_upstream_leaves_and_enters_again() {
    let mut rig = Rig::new();
    let body = rig.add(puck(50.0, 2.0));
    rig.add(range(50.0));
    rig.run(1.0, 1.0);
    rig.bodies().set_position(body, dvec2(10.0, 50.0)).unwrap();
    assert_eq!(times(&rig.run(60.0, 1.0)), [at(1.0), at(16.0), at(26.0)]);
}

#[test]
fn a_body_put_in_place_of_another_leaves_before_it_enters() {
    let mut rig = Rig::new();
    let (body, sensor) = (rig.add(puck(50.0, 0.0)), rig.add(range(50.0)));
    rig.run(1.0, 1.0);
    rig.bodies().insert(body, puck(50.5, 0.0)).unwrap();
    let [entered, left] = visit(sensor, body, 1.0, 1.0);
    assert_eq!(rig.run(2.0, 1.0), [left, entered]);
}

#[test]
fn a_sensor_dropped_on_a_crowd_reports_each_with_one_event() {
    let mut rig = Rig::with_grid(100.0, 10_000);
    let centres = (0..10_000).map(|n| dvec2(f64::from(n % 100), f64::from(n / 100)));
    let crowd: Vec<Entity> = centres
        .map(|centre| rig.add(Shape::disc(centre, 0.2)))
        .collect();
    let sensor = rig.add(Shape::sensor(dvec2(50.0, 50.0), 80.0));
    assert_eq!(rig.run(0.0, 1.0).len(), 10_000);
    assert_eq!(rig.sim.scheduler().world_events(), 10_000);
    assert_eq!(rig.bodies().inside(sensor), crowd);
}

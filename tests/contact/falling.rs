//! One disc that flies, bounces, slides and rests.

use hecs_desk::contact::{ContactError, DVec2, Layers, dvec2};
use hecs_desk::prelude::*;
use hecs_desk::sampling::Activity;

use crate::geometry::{GRAVITY, ball, rect, wall};
use crate::rig::{Rig, assert_at, assert_close, at};

fn floors() -> [Shape; 2] {
    [
        wall([0.0, 0.0], [40.0, 0.0]),
        rect([0.0, -1.0], [40.0, 0.0]),
    ]
}

#[test]
fn a_dropped_ball_comes_to_rest_and_falls_when_the_floor_is_despawned() {
    for floor in floors() {
        let mut rig = Rig::new();
        let (floor, ball) = (rig.add(floor), rig.add(ball(5.0, 11.0, 1.0)));
        let log = rig.run(30.0 / 7.0, 0.5);
        assert_at(log[0].0, 10.0 / 7.0);
        assert_at(log[1].0, 20.0 / 7.0);
        assert!(log.len() < 50 && rig.is_idle());
        assert_close(rig.position(ball), 5.0, 1.0);
        assert!(rig.body(ball).supports().eq([floor]));

        rig.run(10.0, 0.5);
        rig.sim.despawn(floor).unwrap();
        assert_eq!(rig.run(12.0, 0.5), []);
        assert_close(rig.position(ball), 5.0, 1.0 - 19.6);
    }
}

#[test]
fn a_ball_falls_however_its_floor_is_taken_away() {
    type Take = fn(&mut Rig, Entity) -> Result<(), ContactError>;
    let takers: [Take; 4] = [
        |rig, floor| rig.bodies().remove(floor),
        |rig, floor| rig.bodies().set_layers(floor, Layers::NONE, Layers::NONE),
        |rig, floor| rig.bodies().set_position(floor, dvec2(100.0, 0.0)),
        |rig, floor| rig.bodies().insert(floor, wall([9.0, 0.0], [20.0, 0.0])),
    ];
    for take in takers {
        let mut rig = Rig::new();
        let floor = rig.add(floors()[1]);
        let stack = [1.0, 3.0, 5.0].map(|y| rig.add(ball(5.0, y, 1.0)));
        assert!(rig.is_idle());
        take(&mut rig, floor).unwrap();
        assert_eq!(rig.run(1.0, 0.5), []);
        assert_close(rig.position(stack[2]), 5.0, 5.0 - 4.9);
    }
}

#[test]
fn a_disc_slides_down_a_slope_with_no_hits_and_flies_off_the_end() {
    let down = dvec2(0.75f64.sqrt(), -0.5);
    let (top, end) = (dvec2(3.0, 30.0), dvec2(3.0, 30.0) + 10.0 * down);
    let slopes = [
        vec![Shape::wall(top - down, end)],
        vec![
            Shape::wall(end, top + 4.0 * down),
            Shape::wall(top, top + 4.0 * down),
        ],
        vec![Shape::polygon(&[top, end, dvec2(top.x, end.y)])],
    ];
    for slope in slopes {
        let mut rig = Rig::new();
        slope.into_iter().for_each(|part| _ = rig.add(part));
        let disc = rig.add(Shape::disc(top + down.perp(), 1.0).acceleration(GRAVITY));
        let seconds = (20.0f64 / 4.9).sqrt();
        assert!((seconds - 2.0203).abs() < 1e-4);
        for flight in [0.0, 1.5] {
            assert_eq!(rig.run(seconds + flight, 0.5), []);
            let expected =
                end + down.perp() + (down * 4.9 * seconds + GRAVITY * flight / 2.0) * flight;
            assert_close(rig.position(disc), expected.x, expected.y);
        }
    }
}

#[test]
fn a_slow_disc_slides_over_tiles_and_rolls_off_the_last() {
    let mut rig = Rig::new();
    let tile = |n: i32| rect([0.1 * f64::from(n), 9.0], [0.1 * f64::from(n + 1), 10.0]);
    let tiles: Vec<Entity> = (0..10).map(|n| rig.add(tile(n))).collect();
    let disc = rig.add(ball(0.05, 10.5, 0.5).velocity(dvec2(0.1, 0.0)));
    assert_eq!(rig.run(9.4, 0.5), []);
    assert_close(rig.position(disc), 0.99, 10.5);
    let hits = rig.run_with(14.0, |rig, contact| {
        rig.assert_apart(&[disc], &tiles, 1e-7);
        rig.bounce(contact, 0.5);
    });
    assert!(hits.len() < 100 && rig.position(disc).y < 0.0);
}

#[test]
fn an_elastic_ball_keeps_its_height() {
    let mut rig = Rig::new();
    rig.add(floors()[0]);
    let ball = rig.add(ball(5.0, 5.9, 1.0));
    assert_eq!(rig.run(2000.0, 1.0).len(), 1000);
    assert_close(rig.position(ball), 5.0, 5.9);
}

#[test]
fn a_ball_comes_to_rest_at_any_scale_restitution_and_handler() {
    for scale in [1e-4, 1.0, 1e5] {
        for restitution in [0.0, 0.5, 0.99] {
            for own_bounce in [false, true] {
                let mut rig = Rig::with_grid(40.0 * scale, 100);
                rig.add(wall([0.0, 0.0], [40.0 * scale, 0.0]));
                let ball =
                    rig.add(ball(5.0 * scale, 3.0 * scale, scale).acceleration(GRAVITY * scale));
                let log = rig.run_with(200.0, |rig, contact| match contact {
                    Contact::Hit(hit) if own_bounce => {
                        rig.steer(ball, 0.0, hit.speed * restitution)
                    }
                    _ => rig.bounce(contact, restitution),
                });
                assert!(log.len() < 500 && rig.is_idle());
                assert_close(rig.position(ball) / scale, 5.0, 1.0);
            }
        }
    }
}

#[test]
fn a_ball_that_is_let_through_a_platform_is_reported_again_on_its_way_down() {
    for platform in [wall([0.0, 5.0], [9.0, 5.0]), rect([0.0, 4.0], [9.0, 5.0])] {
        let mut rig = Rig::new();
        rig.add(platform);
        let ball = rig.add(ball(5.0, 0.0, 1.0).velocity(dvec2(0.0, 14.0)));
        let log = rig.run_with(9.0, |rig, contact| {
            if matches!(contact, Contact::Hit(hit) if hit.normal.y > 0.0) {
                rig.bounce(contact, 0.0);
            }
        });
        assert_eq!(log.len(), 2);
        assert_close(rig.position(ball), 5.0, 6.0);
    }
}

#[test]
fn a_resting_ball_is_knocked_along_its_floor_and_is_a_post_from_above() {
    let mut rig = Rig::new();
    rig.add(floors()[0]);
    let target = rig.add(ball(10.0, 1.0, 1.0));
    let dropped = rig.add(ball(10.0, 7.9, 1.0));
    assert_eq!(rig.run(2.0, 1.0).len(), 1);
    assert_close(rig.position(dropped), 10.0, 7.9);
    rig.sim.despawn(dropped).unwrap();

    let cue = rig.add(ball(2.0, 1.0, 1.0).velocity(dvec2(3.0, 0.0)));
    assert_eq!(rig.run(5.0, 1.0).len(), 1);
    assert_close(rig.position(cue), 8.0, 1.0);
    assert_close(rig.position(target), 13.0, 1.0);
}

#[test]
fn a_ball_rides_a_lift_and_is_thrown_when_it_stops() {
    let mut rig = Rig::new();
    let lift = rig.add(rect([0.0, -1.0], [9.0, 0.0]));
    let ball = rig.add(ball(5.0, 1.0, 1.0));
    rig.steer(lift, 0.0, 4.9);
    assert_eq!(rig.run(2.0, 0.0).len(), 1);
    assert_close(rig.position(ball), 5.0, 10.8);
    rig.steer(lift, 0.0, 0.0);
    assert_at(rig.run(4.0, 0.0)[0].0, 3.0);

    // With no friction it stays behind, until the lift has gone from under it.
    rig.steer(lift, 5.0, 0.0);
    assert_eq!(rig.run(6.0, 0.0), []);
    assert_close(rig.position(ball), 5.0, 10.8 - 4.9);
}

#[test]
fn a_slow_paddle_pushes_a_row_of_resting_balls() {
    for (speed, restitution) in [(0.05, 0.0), (0.05, 0.5), (2.0, 0.0), (2.0, 0.5)] {
        let mut rig = Rig::new();
        let floor = rig.add(rect([0.0, -1.0], [400.0, 0.0]));
        let paddle = rig.add(rect([0.0, 0.1], [1.0, 3.0]).velocity(dvec2(speed, 0.0)));
        let balls = [3.0, 5.0, 7.5].map(|x| rig.add(ball(x, 1.0, 1.0)));
        rig.run(10.0 / speed, restitution);
        assert_close(rig.position(paddle), 10.5, 1.55);
        rig.assert_apart(&balls, &[floor, paddle], 1e-7);
    }
}

#[test]
fn a_slow_disc_sleeps_in_a_groove_and_falls_when_one_side_goes() {
    let mut rig = Rig::new();
    let sides = [
        wall([10.0, 10.0], [0.0, 20.0]),
        wall([10.0, 10.0], [20.0, 20.0]),
    ]
    .map(|side| rig.add(side));
    let ball = rig.add(ball(8.0, 18.0, 1.0));
    rig.run(30.0, 0.5);
    let bottom = dvec2(10.0, 10.0 + 2f64.sqrt());
    assert!(rig.is_idle() && rig.position(ball).distance(bottom) < 0.02);
    rig.sim.despawn(sides[0]).unwrap();
    rig.run(33.0, 0.5);
    assert!(rig.position(ball).y < 0.0);
}

#[test]
fn a_rate_slows_a_fall_and_a_slide_and_zero_freezes_them() {
    let mut rig = Rig::new();
    rig.add(wall([0.0, 30.0], [40.0, 0.0]));
    let discs = [ball(-9.0, 30.0, 1.0), ball(0.6, 30.8, 1.0)].map(|disc| rig.add(disc));
    // Their own clocks read 1 + 1 + 0 + 0.5 seconds at the end.
    for (until, rate) in [(1.0, 0.5), (3.0, 0.0), (7.0, 2.0), (7.25, 1.0)] {
        assert_eq!(rig.run(until, 0.5), []);
        discs
            .iter()
            .for_each(|&disc| rig.sim.set_rate(disc, rate).unwrap());
        assert_eq!(rig.is_idle(), rate == 0.0);
    }
    let fall = 4.9 * 2.5 * 2.5;
    assert_close(rig.position(discs[0]), -9.0, 30.0 - fall);
    assert_close(rig.velocity(discs[0]), 0.0, -9.8 * 2.5);
    assert_close(
        rig.position(discs[1]),
        0.6 + 0.48 * fall,
        30.8 - 0.36 * fall,
    );
}

#[test]
fn a_slowed_ball_bounces_as_high_and_takes_longer() {
    let mut rig = Rig::new();
    rig.add(floors()[0]);
    let ball = rig.add(ball(5.0, 11.0, 1.0));
    rig.sim.set_rate(ball, 0.25).unwrap();
    assert_at(rig.run(60.0 / 7.0, 0.5)[0].0, 40.0 / 7.0);
    assert_close(rig.position(ball), 5.0, 3.5);
    rig.run(120.0 / 7.0, 0.5);
    rig.sim.set_rate(ball, 3.0).unwrap();
    assert!(rig.is_idle());
}

#[test]
fn an_acceleration_can_be_given_and_taken_at_any_time() {
    let mut rig = Rig::new();
    rig.add(floors()[1]);
    let disc = rig.add(Shape::disc(dvec2(5.0, 5.9), 1.0));
    rig.bodies().set_acceleration(disc, GRAVITY).unwrap();
    assert_at(rig.run(2.0, 0.0)[0].0, 1.0);
    rig.bodies()
        .set_acceleration(disc, dvec2(0.0, 2.0))
        .unwrap();
    rig.run(3.0, 0.0);
    rig.bodies().set_acceleration(disc, DVec2::ZERO).unwrap();
    rig.run(4.0, 0.0);
    assert_close(rig.position(disc), 5.0, 4.0);
}

#[test]
fn a_body_yields_its_motion_for_sampling_and_aiming() {
    let mut rig = Rig::new();
    rig.add(floors()[0]);
    let resting = rig.add(ball(30.0, 1.0, 1.0));
    let thrown = rig.add(ball(0.0, 30.0, 1.0).velocity(dvec2(3.0, 0.0)));
    let expected = Motion::new(at(0.0), [0.0, 30.0], [3.0, 0.0]).with_acceleration(GRAVITY);
    assert_eq!(rig.body(thrown).motion(), expected);
    assert_eq!(
        Activity::of(&rig.body(resting).motion(), at(1.0)),
        Activity::RESTING
    );

    // After a second it is at (3, 25.1), which is 13 from here.
    let aim = |speed| rig.body(thrown).intercept(at(0.0), dvec2(8.0, 13.1), speed);
    assert_close(aim(13.0).unwrap(), 3.0, 25.1);
    assert_eq!(aim(0.1), None);
}

#[test]
fn a_sensor_hears_a_thrown_ball_on_its_way_up_and_down() {
    let mut rig = Rig::new();
    rig.add(Shape::sensor(dvec2(5.0, 14.7 / 2.0), 14.7 / 2.0 - 1.0));
    rig.add(ball(5.0, -4.9 * 5.0, 1.0).velocity(dvec2(0.0, 9.8 * 3.0)));
    let log = rig.run(9.0, 1.0);
    // Its height is 19.6 - 4.9 (t - 3)², and it touches the range from 0 to 14.7.
    assert_eq!(log.len(), 4);
    for (number, seconds) in [1.0, 2.0, 4.0, 5.0].into_iter().enumerate() {
        assert_at(log[number].0, seconds);
        assert_eq!(
            matches!(log[number].1, Contact::Entered { .. }),
            number % 2 == 0
        );
    }
}

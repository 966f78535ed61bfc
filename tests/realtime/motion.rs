//! Positions between samples, and predictions.

use hecs_desk::motion::Motion;
use hecs_desk::{Span, Time};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::rig::assert_near;

const START: Time = Time::ZERO;
const ORIGIN: [f64; 2] = [0.0, 0.0];
const UP: [f64; 2] = [0.0, 1.0];

fn mover(position: [f64; 2], velocity: [f64; 2], acceleration: [f64; 2]) -> Motion<2> {
    Motion::new(START, position, velocity).with_acceleration(acceleration)
}

fn seconds(time: Option<Time>) -> f64 {
    time.unwrap().as_secs_f64()
}

#[test]
fn sampling_does_not_change_the_course_and_changes_start_where_it_is() {
    let mut ball = mover([0.0, 80.0], [2.0, 0.0], [0.0, -10.0]);
    ball.advance(Time::from_secs(2));
    assert_eq!(ball.stored_position(), [4.0, 60.0]);
    assert_eq!(ball.position_at(Time::from_secs(1)), [2.0, 75.0]);
    assert_eq!(ball.position_at(Time::from_secs(4)), [8.0, 0.0]);

    ball.set_acceleration(Time::from_secs(3), ORIGIN);
    assert_eq!(ball.position_at(Time::from_secs(4)), [8.0, 5.0]);
    ball.set_velocity(Time::from_secs(4), (3.0, 4.0));
    assert_eq!(ball.speed_at(Time::from_secs(9)), 5.0);
    ball.set_position(Time::from_secs(5), ORIGIN);
    ball.stop(Time::from_secs(6));
    assert!(ball.is_resting());
    assert_eq!(ball.position_at(Time::NEVER), [3.0, 4.0]);
}

#[test]
fn a_century_old_world_is_as_precise_as_a_new_one() {
    let late = Time::from_secs(100 * 365 * 86_400);
    let bullet = Motion::new(late, [1.0], [-1000.0]);
    assert_eq!(bullet.position_at(late + Span::from_micros(500)), [0.5]);
    assert_eq!(
        bullet.reaches_plane(late, [0.0], [1.0]),
        Some(late + Span::from_millis(1))
    );
}

#[test]
fn a_plane_is_reached_only_when_heading_into_it() {
    let reaches = |y, speed, pull| {
        let time =
            mover([0.0, y], [1.0, speed], [0.0, pull]).reaches_plane(START, ORIGIN, [0.0, 7.0]);
        time.map(Time::as_secs_f64)
    };
    assert_eq!(reaches(6.0, -2.0, 0.0), Some(3.0));
    assert_eq!(reaches(15.0, 10.0, -10.0), Some(3.0), "thrown up");
    assert_eq!(reaches(3.0, -4.0, 2.0), Some(1.0), "braking too late");
    assert_eq!(reaches(5.0, -4.0, 2.0), None, "braking in time");
    assert_eq!(reaches(6.0, 0.0, 0.0), None, "parallel");
    assert_eq!(reaches(0.0, 0.0, 0.0), None, "sliding along it");
    assert_eq!(reaches(-1e-12, 10.0, -10.0), Some(2.0), "just bounced");
    assert_eq!(reaches(0.0, 0.0, -10.0), Some(0.0), "pressed into it");
    assert_eq!(reaches(-1.0, -1.0, 0.0), Some(0.0), "already through");
    assert_eq!(
        reaches(-9.0, 10.0, -10.0),
        Some(1.0),
        "turning back behind it"
    );
    assert_eq!(reaches(1.0, -1e-12, 0.0), None, "after the end of time");
}

#[test]
fn an_elastic_ball_keeps_its_rhythm_for_10_000_bounces() {
    let (mut ball, mut now) = (mover([0.0, 4.9], ORIGIN, [0.0, -9.8]), START);
    for _ in 0..10_000 {
        now = ball.reaches_plane(now, ORIGIN, UP).unwrap();
        ball.bounce(now, UP, 1.0);
    }
    assert_near(now.as_secs_f64(), 19_999.0, 1e-5);
}

#[test]
fn a_dropped_ball_comes_to_rest_on_a_floor() {
    let (mut ball, mut landings) = (mover([0.0, 10.0], ORIGIN, [0.0, -9.8]), vec![START]);
    while let Some(now) = ball.reaches_plane(landings[landings.len() - 1], ORIGIN, [0.0, 3.0]) {
        assert_eq!(
            ball.bounce_or_rest(now, [0.0, 3.0], 0.5, 0.001),
            ball.is_resting()
        );
        landings.push(now);
        assert!(landings.len() < 50 && now.as_secs_f64() < 30.0 / 7.0);
    }
    assert_near(landings[1].as_secs_f64(), 10.0 / 7.0, 1e-9);
    assert!(ball.is_resting());
    assert_near(ball.position_at(Time::from_secs(9))[1], 0.0, 1e-8);
}

#[test]
fn a_ball_that_rests_on_any_slope_slides_and_never_reaches_it_again() {
    let mut rng = Pcg64::seed_from_u64(1);
    for _ in 0..500 {
        let normal = [rng.random_range(-3.0..3.0), 1.0];
        let lowest_hop = rng.random_range(-0.01..0.01f64).max(0.0);
        let (mut ball, mut now) = (
            mover([0.0, 2.0], [rng.random_range(-9.0..9.0), 0.0], [0.0, -9.8]),
            START,
        );
        let rests = (0..50).any(|_| {
            now = ball.reaches_plane(now, ORIGIN, normal).unwrap();
            ball.bounce_or_rest(now, normal, 0.5, lowest_hop)
        });
        assert!(rests);
        let slope = normal[0];
        assert_near(
            ball.acceleration()[0],
            9.8 * slope / (1.0 + slope * slope),
            1e-9,
        );
        for later in [0, 1, 1000] {
            assert_eq!(
                ball.reaches_plane(now + Span::from_secs(later), ORIGIN, normal),
                None
            );
        }
    }
}

#[test]
fn a_bounce_keeps_the_speed_along_the_wall_and_happens_once() {
    let mut ball = mover(ORIGIN, [3.0, -4.0], ORIGIN);
    ball.bounce(START, [0.0, 2.0], 0.5);
    ball.bounce(START, [0.0, 2.0], 0.5);
    assert_eq!(ball.velocity_at(START), [3.0, 2.0]);
}

#[test]
fn a_faint_acceleration_gives_the_answer_of_none() {
    for faint in [0.0, 1e-15, -1e-15, 1e-40, 1e-160, -1e-300, 5e-324] {
        let ball = mover([-10.0, 3.0], [2.0, 0.0], [faint, faint]);
        assert_eq!(
            ball.comes_within(START, ORIGIN, 5.0),
            Some(Time::from_secs(3)),
            "{faint}"
        );
        assert_eq!(
            ball.reaches_plane(START, ORIGIN, [-1.0, 0.0]),
            Some(Time::from_secs(5))
        );
    }
}

#[test]
fn a_millimetre_decides_a_hit_from_a_thousand_kilometres() {
    for (speed, pull, arrival) in [
        (1e3, 0.0, 1000.0),
        (0.0, 2.0, 1000.0),
        (1500.0, -1.0, 1000.0),
    ] {
        let shot = |offset| mover([-1e6, offset], [speed, 0.0], [pull, 0.0]);
        let final_speed = speed + pull * arrival;
        let hit = shot(0.003).comes_within(START, ORIGIN, 0.005);
        assert_near(seconds(hit), arrival - 0.004 / final_speed, 1e-9);
        assert_eq!(shot(0.006).comes_within(START, ORIGIN, 0.005), None);
    }
}

#[test]
fn a_range_counts_only_while_closing_in() {
    let within = |x, speed, pull| {
        let time = mover([x, 0.0], [speed, 0.0], [pull, 0.0]).comes_within(START, ORIGIN, 2.0);
        time.map(Time::as_secs_f64)
    };
    assert_eq!(within(1.0, -1.0, 0.0), Some(0.0), "inside and closing");
    assert_eq!(within(1.0, 1.0, 0.0), None, "inside and leaving");
    assert_eq!(within(1.0, 0.0, 0.0), None, "inside and still");
    assert_eq!(within(1.0, 0.0, -1.0), Some(0.0), "inside and setting off");
    assert_eq!(within(2.0, 3.0, -2.0), Some(3.0), "leaving and pulled back");
    assert_eq!(within(6.0, 0.0, -2.0), Some(2.0), "from rest");
    assert_eq!(within(9.0, -4.0, 2.0), None, "turning back short");
}

#[test]
fn two_movers_under_one_gravity_meet_as_if_there_were_none() {
    let gravity = [0.0, 0.0, -9.8];
    let dart = Motion::new(START, [0.0; 3], [8.0, 0.0, 6.0]).with_acceleration(gravity);
    let mut monkey = Motion::resting([16.0, 0.0, 12.0]).with_acceleration(gravity);
    monkey.advance(Time::from_millis(300));
    let now = Time::from_millis(500);
    assert_eq!(dart.meets(now, &monkey, 1.0), Some(Time::from_millis(1900)));
    assert_eq!(monkey.meets(now, &dart, 1.0), Some(Time::from_millis(1900)));
}

#[test]
fn nonsense_predicts_nothing() {
    for pull in [0.0, -1.0] {
        let ball = mover([0.0, 5.0], [0.0, -1.0], [0.0, pull]);
        assert_eq!(ball.comes_within(START, ORIGIN, f64::NAN), None);
        assert_eq!(ball.comes_within(START, ORIGIN, -1.0), None);
        assert_eq!(ball.comes_within(START, [f64::NAN, 0.0], 1.0), None);
        assert_eq!(ball.reaches_plane(START, [0.0, f64::NAN], UP), None);
        assert_eq!(ball.reaches_plane(START, ORIGIN, ORIGIN), None);
    }
}

#[test]
fn predictions_agree_with_a_fine_march_at_every_scale() {
    let mut rng = Pcg64::seed_from_u64(3);
    let step = Span::from_millis(2);
    let mut hits = 0;
    for _ in 0..1_500 {
        let scale = 10f64.powi(rng.random_range(-6..=9));
        let mut vector = |size: f64| [(); 2].map(|()| rng.random_range(-size..size) * scale);
        let [a, b] = [(); 2].map(|()| mover(vector(5.0), vector(4.0), vector(2.0)));
        let range = rng.random_range(0.5..3.0) * scale;
        let distance = |time| a.distance_at(time, b.position_at(time));
        if distance(START) <= range {
            continue;
        }
        let marched = (0..5_000)
            .map(|n| START + step * n)
            .find(|&time| distance(time) <= range);
        let predicted = a.meets(START, &b, range);
        if let Some(time) = predicted {
            assert_near(distance(time) / range, 1.0, 1e-6);
        }
        if let Some(time) = marched {
            assert!(predicted.is_some_and(|predicted| predicted <= time));
            hits += 1;
        }
    }
    assert!(hits > 100, "only {hits} cases met");
}

//! `Pacer`, alone and driving frames.

use std::time::Duration;

use hecs_desk::{Error, Pacer, Span, TICKS_PER_SECOND};
use rand::{RngExt, SeedableRng};

use crate::rig::Game::*;
use crate::rig::{Rig, ms};

const fn wall(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A pacer whose base is the reading 0.
fn started(speed: f64) -> Pacer {
    let mut pacer = Pacer::default();
    pacer.set_speed(wall(0), speed).unwrap();
    pacer
}

#[test]
fn the_first_reading_and_one_that_goes_back_owe_nothing_and_are_the_new_base() {
    let mut pacer = Pacer::new();
    let steps = [9000, 9010, 50, 70].map(|reading| pacer.step(wall(reading)));
    assert_eq!(steps, [0, 10, 0, 20].map(ms));
    assert_eq!((pacer.speed(), pacer.dropped()), (1.0, Duration::ZERO));
}

#[test]
fn an_hour_of_uneven_readings_is_exact_at_any_speed() {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
    let hour = Duration::from_secs(3600);
    for (above, below) in [(1, 1), (1, 3), (3, 10), (1, 1_000_000_000), (20, 1)] {
        let mut pacer = started(above as f64 / below as f64);
        let (mut reading, mut total) = (Duration::ZERO, Span::ZERO);
        while reading < hour {
            reading = hour.min(reading + Duration::from_nanos(rng.random_range(0..200_000_000)));
            total += pacer.step(reading);
        }
        let exact = (3600 * TICKS_PER_SECOND * above + below / 2) / below;
        assert_eq!(total.ticks(), exact, "at {above}/{below}");
    }
}

#[test]
fn fractions_of_a_tick_are_kept_across_changes_of_speed() {
    let mut pacer = started(1.0);
    let mut total = Span::ZERO;
    for nanos in 0..4000 {
        let reading = Duration::from_nanos(nanos);
        let speed = [0.125, 0.0, 1.5, 0.375][nanos as usize % 4];
        pacer.set_speed(reading, speed).unwrap();
        if nanos % 3 == 0 {
            total += pacer.step(reading);
        }
    }
    total += pacer.step(Duration::from_micros(4));
    assert_eq!(total, Span::from_micros(2));
}

#[test]
fn time_before_a_change_is_owed_at_the_old_speed() {
    let mut pacer = started(2.0);
    pacer.set_speed(wall(10), 0.0).unwrap();
    pacer.set_speed(wall(30), 10.0).unwrap();
    assert_eq!(pacer.step(wall(33)), ms(20 + 30));
}

#[test]
fn a_bad_speed_is_refused_and_is_not_a_reading() {
    let mut pacer = started(2.0);
    for speed in [-1.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let result = pacer.set_speed(wall(9000), speed);
        assert!(matches!(result, Err(Error::InvalidRate { .. })));
    }
    assert_eq!((pacer.speed(), pacer.step(wall(10))), (2.0, ms(20)));
}

#[test]
fn a_suspend_is_dropped_and_the_next_frame_is_normal() {
    let mut pacer = started(1.0);
    let eight_hours = wall(8 * 3_600_000);
    assert_eq!(pacer.step(eight_hours), ms(250));
    assert_eq!(pacer.step(eight_hours + wall(16)), ms(16));
    assert_eq!(pacer.dropped(), eight_hours - wall(250));
}

#[test]
fn the_longest_step_is_wall_time_and_holds_for_a_change_of_speed_too() {
    let mut pacer = started(10.0);
    pacer.set_max_step(wall(100));
    assert_eq!(pacer.step(wall(100)), ms(1000));
    assert_eq!(pacer.step(wall(300)), ms(1000));
    pacer.set_speed(wall(900), 1.0).unwrap();
    assert_eq!(pacer.step(wall(900)), ms(1000));
    assert_eq!(pacer.dropped(), wall(100 + 500));
}

#[test]
fn an_expected_sleep_is_allowed_for_one_step() {
    let mut pacer = started(1.0);
    pacer.expect_sleep(wall(600));
    pacer.expect_sleep(wall(400));
    assert_eq!(pacer.step(wall(2000)), ms(1250));
    pacer.expect_sleep(wall(1000));
    assert_eq!(pacer.step(wall(2010)), ms(10));
    assert_eq!(pacer.step(wall(3010)), ms(250));
}

#[test]
fn an_expected_sleep_is_spent_once_across_a_change_of_speed() {
    let mut pacer = started(1.0);
    pacer.expect_sleep(wall(1000));
    pacer.set_speed(wall(1000), 1.0).unwrap();
    assert_eq!(pacer.step(wall(2000)), ms(1000 + 250 + 250));
}

#[test]
fn huge_speeds_and_readings_saturate() {
    let mut pacer = started(f64::MAX);
    assert_eq!(pacer.step(wall(0)), Span::ZERO);
    assert_eq!(pacer.step(wall(1)), Span::FOREVER);
    pacer.set_speed(wall(1), 1.0).unwrap();
    assert_eq!(pacer.step(wall(2)), ms(1));
    for _ in 0..2 {
        assert_eq!(pacer.step(Duration::MAX), ms(250));
        pacer.step(Duration::ZERO);
    }
    assert_eq!(pacer.dropped(), Duration::MAX);
    pacer.expect_sleep(Duration::MAX);
    pacer.expect_sleep(Duration::MAX);
    assert_eq!(pacer.step(Duration::MAX), Span::FOREVER);
}

#[test]
fn the_longest_reading_is_exact_at_a_tiny_speed() {
    let mut pacer = started(1.0 / (1_u64 << 60) as f64);
    pacer.set_max_step(Duration::MAX);
    assert_eq!(pacer.step(Duration::from_secs(1 << 63)), Span::from_secs(8));
}

#[test]
fn wall_time_is_rounded_up() {
    let nanos = |speed: f64, ticks: u64| {
        let time = started(speed).wall_time(Span::from_ticks(ticks));
        time.map(|time| time.as_nanos())
    };
    assert_eq!(nanos(1.0, 0), Some(0));
    assert_eq!(nanos(1.0, 441), Some(125));
    assert_eq!(nanos(1.0, 442), Some(126));
    assert_eq!(nanos(0.5, 441), Some(250));
    assert_eq!(nanos(f64::MAX, 1), Some(1));
    assert_eq!(nanos(5e-324, 1), Some(Duration::MAX.as_nanos()));
    assert_eq!(nanos(1e6, u64::MAX), Some(Duration::MAX.as_nanos()));
    assert_eq!((nanos(0.0, 1), nanos(-0.0, 0)), (None, None));
}

#[test]
fn sleeping_for_the_wall_time_of_a_span_always_covers_it() {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(2);
    let (mut pacer, mut reading) = (started(1.0), Duration::ZERO);
    for _ in 0..2000 {
        let speed = rng.random_range(0.001..10.0);
        pacer.set_speed(reading, speed).unwrap();
        let span = Span::from_ticks(rng.random_range(0..1 << 40));
        let sleep = pacer.wall_time(span).unwrap();
        pacer.expect_sleep(sleep);
        reading += sleep;
        let owed = pacer.step(reading);
        // A nanosecond at these speeds is under 36 ticks.
        assert!(owed >= span && (owed - span).ticks() <= 36);
    }
}

#[test]
fn frames_keep_coming_at_any_speed_and_leave_no_backlog() {
    let (mut rig, [e, screen]) = Rig::new();
    rig.on(e).set_every(ms(200), ms(200), A).unwrap();
    let mut pacer = Pacer::new();
    let mut frame = 0;
    let reading = |frame: u32| Duration::from_secs(1) * frame / 60;
    for (speed, firings) in [(20.0, 200), (1.0, 10), (0.0, 0), (100.0, 1000), (0.01, 0)] {
        pacer.set_speed(reading(frame), speed).unwrap();
        let (start, before) = (rig.scheduler.now(), rig.scheduler.world_events());
        for _ in 0..120 {
            frame += 1;
            rig.on(screen).set_after(pacer.step(reading(frame)), Frame);
            assert!((0..100).any(|_| rig.fire().event == Frame));
        }
        assert_eq!(rig.scheduler.world_events() - before, firings);
        assert_eq!(
            rig.scheduler.now() - start,
            Span::from_secs_f64(2.0 * speed)
        );
    }
}

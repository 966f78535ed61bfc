//! Simulated time against the wall clock.

use std::time::Duration;

use hecs_desk::{Span, Time};

use crate::rig::{Game, LateClock, Rig, assert_near, fixed, ms};

#[test]
fn a_change_of_speed_leaves_no_backlog() {
    let mut rig = Rig::windowed(fixed(60));
    rig.tick_every(Span::from_millis(200));
    rig.sim.set_speed(20.0).unwrap();
    assert_eq!(rig.run(2.0).events.len(), 200);
    rig.sim.set_speed(1.0).unwrap();
    assert_eq!(rig.run(2.0).events.len(), 10);
    assert_eq!(rig.sim.now(), Time::from_secs(42));
    assert_eq!(rig.sim.runner().status().lag, Duration::ZERO);
}

#[test]
fn a_jump_of_eight_hours_covers_250_ms_and_the_rest_is_dropped() {
    let mut rig = Rig::windowed(fixed(60));
    rig.run(1.0);
    let jump = Duration::from_secs(8 * 3600);
    rig.clock.advance(jump);

    assert_eq!(rig.step().time, Time::from_millis(1250));
    assert_eq!(rig.sim.runner().status().dropped, jump - ms(250));
    assert_near(rig.step().time.as_secs_f64(), 1.25 + 1.0 / 60.0, 1e-8);
    assert_eq!(rig.run(1.0).frames.len(), 60);
    assert!(!rig.sim.runner().status().overloaded);
}

#[test]
fn a_suspend_during_the_sleep_between_frames_also_covers_250_ms() {
    let suspend = Duration::from_secs(8 * 3600);
    let rig = Rig::on(|clock| LateClock(clock, suspend));
    assert_eq!(
        rig.with_frames(fixed(60)).step().time,
        Time::from_millis(250)
    );
}

#[test]
fn frames_and_input_keep_their_pace_at_any_speed() {
    for (speed, millis) in [(0.0, 0), (0.01, 20), (100.0, 200_000)] {
        let mut rig = Rig::windowed(fixed(60));
        rig.tick_every(Span::from_millis(200));
        rig.sim.set_speed(speed).unwrap();
        assert_eq!(rig.run(1.0).frames.len(), 60);

        rig.sim.sender(1).send(rig.player, Game::Key(7)).unwrap();
        let log = rig.run(1.0);
        assert_eq!(log.frames.len(), 60);
        let (wall, key) = &log.events[0];
        assert_eq!((*wall, &key.event), (ms(1000), &Game::Key(7)));
        assert_eq!(rig.sim.now(), Time::from_millis(millis));
    }
}

#[test]
fn late_wake_ups_do_not_add_up_over_an_hour() {
    let mut rig = Rig::on(|clock| LateClock(clock, ms(3)));
    rig.tick_every(Span::from_secs(1));
    let last = (0..3600).map(|_| rig.step()).last().unwrap();
    assert_eq!(last.time, Time::from_secs(3600));
    assert_eq!(rig.clock.elapsed(), ms(3_600_003));
    assert_eq!(rig.sim.runner().status().dropped, Duration::ZERO);
}

#[test]
fn late_wake_ups_do_not_lower_the_frame_rate() {
    let rig = Rig::on(|clock| LateClock(clock, ms(3)));
    assert_eq!(rig.with_frames(fixed(60)).run(10.0).frames.len(), 600);
}

#[test]
fn one_frame_a_second_loses_no_time() {
    let mut rig = Rig::windowed(fixed(1));
    rig.draw_cost = ms(400);
    assert_near(rig.run(10.0).speed(), 1.0, 1e-9);
}

#[test]
fn a_long_sleep_is_not_taken_for_a_suspend() {
    let mut rig = Rig::headless();
    rig.tick_every(Span::from_secs(86_400));
    assert_eq!(rig.step().time, Time::from_secs(86_400));
    assert_eq!(rig.clock.elapsed(), Duration::from_secs(86_400));
}

#[test]
fn a_headless_sleep_follows_a_change_of_speed() {
    let mut rig = Rig::headless();
    rig.tick_every(Span::from_secs(10));
    rig.step();
    rig.clock.advance(ms(200));
    rig.sim.set_speed(0.5).unwrap();
    assert_eq!(rig.step().time, Time::from_secs(20));
    assert_eq!(rig.clock.elapsed(), ms(10_000 + 2 * 10_000));
}

#[test]
fn after_a_load_or_a_rewind_time_goes_on_from_the_new_clock() {
    let mut rig = Rig::windowed(fixed(60));
    let start = rig.sim.scheduler().checkpoint();
    rig.run(1.0);
    let (world, scheduler) = rig.sim.parts();
    scheduler.step_until(world, Time::from_secs(600)).unwrap();
    rig.run(1.0);
    assert_eq!(rig.sim.now(), Time::from_secs(601));

    let (world, scheduler) = rig.sim.parts();
    scheduler.rewind(&start, world).unwrap();
    rig.run(1.0);
    assert_eq!(rig.sim.now(), Time::from_secs(1));
}

#[test]
fn a_clock_that_goes_back_counts_as_standing_still() {
    let mut readings = [5_000, 5_100, 1_000, 1_100].into_iter();
    let now = std::sync::Arc::new(std::sync::Mutex::new(ms(0)));
    let shared = now.clone();
    let mut rig = Rig::on(|_| move || *shared.lock().unwrap());
    for expected in [0, 100, 100, 200] {
        *now.lock().unwrap() = ms(readings.next().unwrap());
        assert!(rig.try_step().is_none());
        assert_eq!(rig.sim.now(), Time::from_millis(expected));
    }
}

#[test]
fn a_bad_speed_is_refused_and_the_old_one_stays() {
    let mut rig = Rig::windowed(fixed(60));
    for speed in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(rig.sim.set_speed(speed).is_err());
    }
    assert_near(rig.run(1.0).speed(), 1.0, 1e-9);
}

//! Criteria and the intervals that they give.

use hecs_desk::motion::Motion;
use hecs_desk::realtime::Load;
use hecs_desk::sampling::{Activity, Sampling, stagger};
use hecs_desk::{Error, Sim};
use hecs_desk::{Span, Time};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::rig::{Game, assert_near};

#[test]
fn bands_are_linear_inside_and_level_outside() -> Result<(), Error> {
    let by_speed = Sampling::by_speed((2.0, 10.0), (7.0, 60.0))?;
    for (speed, rate) in [(0.1, 10), (4.0, 30), (-4.0, 30), (1e9, 60), (f64::NAN, 60)] {
        assert_eq!(
            by_speed.interval(Activity::moving(speed)),
            Some(Span::hz(rate))
        );
    }
    let by_distance = Sampling::by_distance((10.0, 60.0), (60.0, 10.0))?;
    for (distance, rate) in [(0.0, 60), (45.0, 25), (f64::INFINITY, 10), (f64::NAN, 60)] {
        let activity = Activity::AWAKE.at_distance(distance);
        assert_eq!(by_distance.interval(activity), Some(Span::hz(rate)));
    }
    Ok(())
}

#[test]
fn limits_win_over_the_criterion_and_over_load() -> Result<(), Error> {
    let sampling = Sampling::position_error(1.0)?.with_limits(5.0, 50.0)?;
    for (speed, rate) in [(1e-300, 5), (25.0, 25), (f64::INFINITY, 50), (f64::NAN, 50)] {
        assert_eq!(
            sampling.interval(Activity::moving(speed)),
            Some(Span::hz(rate))
        );
    }

    let mut sim = Sim::<Game>::new();
    sim.world_mut().spawn((sampling.sheddable(64),));
    Load::from_level(u8::MAX).apply(sim.world_mut());
    let shed = *sim
        .world_mut()
        .query_mut::<&Sampling>()
        .into_iter()
        .next()
        .unwrap();
    assert_eq!(shed.interval(Activity::moving(40.0)), Some(Span::hz(5)));
    Ok(())
}

#[test]
fn an_object_that_comes_to_rest_loses_its_event_under_every_criterion() -> Result<(), Error> {
    for sampling in [
        Sampling::fixed(10.0)?,
        Sampling::by_speed((0.0, 1.0), (1.0, 2.0))?,
        Sampling::position_error(1.0)?.with_limits(1.0, 2.0)?,
        Sampling::by_distance((0.0, 2.0), (1.0, 1.0))?,
    ] {
        let mut sim = Sim::<Game>::new();
        let mut timers = sim.spawn(());
        sampling.schedule(&mut timers, Activity::moving(1.0), Game::Sample);
        assert_eq!(timers.scheduled().len(), 1);
        let resting = Activity::of(&Motion::resting([1.0]), Time::ZERO);
        assert_eq!(sampling.schedule(&mut timers, resting, Game::Sample), None);
        assert!(timers.scheduled().is_empty());
    }
    Ok(())
}

#[test]
fn a_new_criterion_replaces_the_pending_sample() -> Result<(), Error> {
    let mut sim = Sim::<Game>::new();
    let mut timers = sim.spawn(());
    for rate in [1.0, 50.0] {
        Sampling::fixed(rate)?.schedule(&mut timers, Activity::AWAKE, Game::Sample);
    }
    let due: Vec<Time> = timers
        .scheduled()
        .iter()
        .map(|pending| pending.time)
        .collect();
    assert_eq!(due, [Time::from_millis(20)]);
    Ok(())
}

#[test]
fn the_position_error_stays_within_its_bound_and_reaches_it() -> Result<(), Error> {
    let mut rng = Pcg64::seed_from_u64(5);
    let sampling = Sampling::position_error(0.1)?;
    let mut worst: f64 = 0.0;
    for _ in 0..300 {
        let mut vector = || [(); 2].map(|()| rng.random_range(-20.0..20.0));
        let mut ball = Motion::<2>::new(Time::ZERO, vector(), vector()).with_acceleration(vector());
        for _ in 0..100 {
            let next = ball.time() + sampling.interval(Activity::of(&ball, ball.time())).unwrap();
            worst = worst.max(ball.distance_at(next, ball.stored_position()));
            ball.advance(next);
        }
    }
    assert_near(worst, 0.1, 1e-7);
    let from_rest = Activity::accelerating(0.0, 20.0);
    assert_eq!(sampling.interval(from_rest), Some(Span::from_millis(100)));
    Ok(())
}

#[test]
fn speeds_over_a_factor_of_1000_need_6_9_times_fewer_updates_than_one_fixed_step() {
    let sampling = Sampling::position_error(1.0).unwrap();
    let rate = |speed| {
        1.0 / sampling
            .interval(Activity::moving(speed))
            .unwrap()
            .as_secs_f64()
    };
    let speeds = (0..1000).map(|index| 1000f64.powf((f64::from(index) + 0.5) / 1000.0));
    let mean_rate = speeds.map(rate).sum::<f64>() / 1000.0;
    assert_near(rate(1000.0) / mean_rate, 1000f64.ln() / 0.999, 0.001);
}

#[test]
fn ten_thousand_objects_of_one_period_share_no_instant_and_no_frame_is_crowded() {
    let (mut sim, sampling) = (Sim::<Game>::new(), Sampling::fixed(1.0).unwrap());
    for _ in 0..10_000 {
        let mut timers = sim.spawn(());
        sampling.start(&mut timers, Activity::AWAKE, Game::Tick);
    }
    let (mut frames, mut last) = ([0; 50], Time::ZERO);
    while let Some(fired) = sim.step().unwrap() {
        assert!(fired.time > last);
        last = fired.time;
        frames[((last.ticks() - 1) / Span::hz(50).ticks()) as usize] += 1;
    }
    assert!(
        frames.iter().all(|count| (197..=203).contains(count)),
        "{frames:?}"
    );
    assert_eq!(stagger(Span::FOREVER, 1), Span::FOREVER);
    assert_eq!(stagger(Span::from_ticks(1), 1), Span::from_ticks(1));
}

#[test]
fn bad_numbers_are_refused_by_name() {
    let fine = Sampling::fixed(1.0).unwrap();
    for (result, cause) in [
        (Sampling::fixed(0.0), "sampling rate of 0"),
        (Sampling::fixed(f64::NAN), "sampling rate of NaN"),
        (Sampling::position_error(-1.0), "position error of -1"),
        (
            Sampling::by_speed((5.0, 1.0), (2.0, 9.0)),
            "lower speed, 5, is above",
        ),
        (
            Sampling::by_distance((0.0, 9.0), (f64::INFINITY, 1.0)),
            "distance of inf",
        ),
        (
            fine.with_limits(9.0, 3.0),
            "lower sampling rate, 9, is above",
        ),
        (fine.with_limits(0.0, 0.0), "sampling rate of 0"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

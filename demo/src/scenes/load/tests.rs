use std::cell::RefCell;
use std::time::Duration;

use hecs_desk::monitor::Usage;
use hecs_desk::motion::Motion;
use hecs_desk::realtime::{FrameRate, ManualClock};
use hecs_desk::{Span, Time};

use super::course::Course;
use super::model::{Load, LoadEvent, Ramp};
use super::readings::{Readings, Verdict};
use super::view::LoadView;
use super::wind::{INFLOW, SIZE, STEP_BOUND, TOP_SPEED, wind};
use crate::egui::{CentralPanel, Context, RawInput, Shape};
use crate::scene::Loop::{self, Cohorts, Continuous, Discrete};
use crate::scene::{Frame, Model, Report, Shell, View};
use crate::scenes::trial::Trial;

/// The count and the loop half way through each second. The loop is `None` once the ramp has ended.
fn stages(trial: &mut Trial<Load>, seconds: u64) -> Vec<(usize, Option<Loop>)> {
    let stages = (0..seconds).map(|second| {
        trial.until(Time::from_millis(second * 1000 + 500));
        let ramp = &trial.all::<Ramp>()[0];
        (ramp.balls.len(), ramp.since.map(|_| ramp.main_loop))
    });
    stages.collect()
}

/// Each count under each loop, and then the end.
fn ramp_of(counts: &[usize], loops: &[Loop]) -> Vec<(usize, Option<Loop>)> {
    let stages = (counts.iter()).flat_map(|&count| loops.iter().map(move |&it| (count, Some(it))));
    stages.chain([(2_000, None)]).collect()
}

#[test]
fn each_count_runs_under_every_loop_and_the_ramp_ends_where_it_began() {
    let mut trial = Trial::<Load>::with_objects(5_000);
    assert_eq!(
        stages(&mut trial, 10),
        ramp_of(&[2_000, 4_000, 5_000], &[Discrete, Continuous, Cohorts])
    );
    assert_eq!(trial.sim.world().len(), 2_001);
}

#[test]
fn a_world_from_before_cohorts_goes_on_with_its_two_loops() {
    let mut trial = Trial::<Load>::with_objects(2_100);
    let ramp = trial.model.ramp;
    trial.sim.world_mut().remove_one::<Course>(ramp).unwrap();
    assert_eq!(
        stages(&mut trial, 5),
        ramp_of(&[2_000, 2_100], &[Discrete, Continuous])
    );
    let next = Course::without_cohorts().after(32_000, Continuous, 1_000_000);
    assert_eq!(next, Some((64_000, Discrete)));
}

#[test]
fn large_counts_double_in_two_steps() {
    let next = |&count: &u32| Some(Course::new().after(count, Cohorts, 150_000)?.0);
    let counts = std::iter::successors(Some(16_000), next).map(|count| count / 1_000);
    assert!(counts.eq([16, 32, 48, 64, 96, 128, 150]));
}

#[test]
fn the_ramp_goes_on_without_a_retired_loop_and_ends_with_the_last() {
    let mut trial = Trial::<Load>::with_objects(2_100);
    let ramp = trial.model.ramp;
    trial.sim.send(ramp, LoadEvent::Retire(Continuous));
    assert_eq!(
        stages(&mut trial, 5),
        ramp_of(&[2_000, 2_100], &[Discrete, Cohorts])
    );

    let mut trial = Trial::<Load>::new();
    for main_loop in Loop::ALL {
        trial.sim.send(ramp, LoadEvent::Retire(main_loop));
    }
    assert_eq!(stages(&mut trial, 2), ramp_of(&[2_000], &[Discrete]));
}

#[test]
fn a_chosen_loop_runs_alone_and_stays_after_the_ramp() {
    for chosen in Loop::ALL {
        let mut trial = Trial::<Load>::with_objects(2_100);
        trial.sim.send(trial.model.ramp, LoadEvent::Choose(chosen));
        assert_eq!(stages(&mut trial, 3), ramp_of(&[2_000, 2_100], &[chosen]));
        let after = trial.until(Time::from_millis(2_600));
        assert!(!after.is_empty());
        assert!(after.iter().all(|fired| matches!(
            (chosen, &fired.event),
            (Discrete, LoadEvent::Sample)
                | (Continuous, LoadEvent::Step)
                | (Cohorts, LoadEvent::Beat)
        )));
    }
}

#[test]
fn sixty_hertz_is_no_more_than_the_frame_loop_needs() {
    let grid =
        (0..=400).flat_map(|x| (0..=80).map(move |y| [f64::from(x) / 20.0, f64::from(y) / 20.0]));
    let fastest = grid.map(wind).map(|[u, v]| u.hypot(v)).fold(0.0, f64::max);
    assert!((0.97..=1.0).contains(&(fastest / TOP_SPEED)), "{fastest}");
}

#[test]
fn the_wind_dies_down_towards_each_wall() {
    for (x, y) in (1..400).flat_map(|x| (1..80).map(move |y| (x, y))) {
        let point = [f64::from(x) / 20.0, f64::from(y) / 20.0];
        for axis in 0..2 {
            let to_wall = point[axis].min(SIZE[axis] - point[axis]);
            assert!(wind(point)[axis].abs() < INFLOW * to_wall, "at {point:?}");
        }
    }
}

#[test]
fn no_ball_leaves_the_field_in_five_minutes() {
    // The frame loop makes ten times the visits, and its steps are the shortest.
    for (main_loop, balls) in [(Discrete, 500), (Cohorts, 500), (Continuous, 100)] {
        let mut trial = Trial::<Load>::with_objects(balls);
        trial
            .sim
            .send(trial.model.ramp, LoadEvent::Choose(main_loop));
        for now in (1..=300).map(Time::from_secs) {
            trial.watch(now, |_, _| {});
            for motion in trial.all::<Motion<2>>() {
                let at = motion.position_at(now);
                let is_inside = |axis: usize| (-1e-12..SIZE[axis] + 1e-12).contains(&at[axis]);
                assert!(
                    is_inside(0) && is_inside(1),
                    "{main_loop:?}: {at:?} at {now}"
                );
            }
        }
    }
}

#[test]
fn every_loop_keeps_the_bound_and_own_rates_need_far_fewer_visits() {
    let mut trial = Trial::<Load>::with_objects(2_000);
    let mut samples = 0;
    for millis in (7..3_000).step_by(7) {
        let now = Time::from_millis(millis);
        samples += trial
            .until(now)
            .iter()
            .filter(|fired| matches!(fired.event, LoadEvent::Sample))
            .count();
        for motion in trial.all::<Motion<2>>() {
            assert!(motion.distance_at(now, motion.stored_position()) <= STEP_BOUND + 1e-9);
            let [x, y] = motion.position_at(now);
            assert!((-0.1..SIZE[0] + 0.1).contains(&x) && (-0.1..SIZE[1] + 0.1).contains(&y));
        }
    }
    // Lightness is log-uniform over a factor of 100, so its mean is 0.99 / ln 100, under a quarter.
    assert!((1..2_000 * 60 / 4).contains(&samples), "{samples}");
    assert_eq!(trial.figure("frame_loop_visits"), 2_000.0 * 59.0);
    // Rounding a wait down to whole beats at worst halves it.
    let in_cohort = trial.figure("cohort_visits") as usize;
    assert!((samples..2 * samples).contains(&in_cohort), "{in_cohort}");
}

/// The wall clock is charged a price for each visit and 20 ms for each frame. So 25 frames a second
/// are left where the visits take half of the time.
#[test]
fn the_limits_and_ratios_that_are_shown_are_those_of_what_the_loops_cost() {
    let (Trial { mut sim, mut model }, clock) =
        (Trial::<Load>::with_objects(8_000), ManualClock::new());
    let (screen, orders, mut view) = (
        sim.spawn(()).entity(),
        RefCell::default(),
        LoadView::default(),
    );
    sim.set_clock(clock.clone());
    sim.real_time(screen, Shell::Render, FrameRate::default())
        .unwrap();
    let (mut spent, mut lines, context) = ([0.0; 3], Vec::new(), Context::default());
    while let Some(fired) = sim.step_until(Time::from_millis(8_990)).unwrap() {
        let (event, before) = (fired.event.clone(), model.course(sim.world()).cohort_visits);
        model.handle(&mut sim, fired).unwrap();
        let ramp = sim.world().get::<&Ramp>(model.ramp).unwrap();
        let balls = ramp.balls.len() as u64;
        let (main_loop, nanos) = match event {
            LoadEvent::Step => (Continuous, 3_000 * balls),
            LoadEvent::Sample => (Discrete, 14_000),
            LoadEvent::Beat => (
                Cohorts,
                20_000 * (model.course(sim.world()).cohort_visits - before),
            ),
            LoadEvent::Shell(_) => {
                let (world, now, orders) = (sim.world(), sim.now(), &orders);
                let frame = Frame {
                    model: &model,
                    sim: &sim,
                    world,
                    now,
                    pointer: None,
                    tints: None,
                    orders,
                };
                view.measure(&frame, &ramp);
                let drawn = context.run(RawInput::default(), |it| {
                    _ = CentralPanel::default().show(it, |ui| view.panel(&frame, ui))
                });
                lines = drawn.shapes;
                clock.advance(Duration::from_millis(20));
                continue;
            }
            _ => continue,
        };
        clock.advance(Duration::from_nanos(nanos));
        spent[main_loop as usize] += nanos as f64 * 1e-9;
    }
    // Each loop has had a second with each of 2,000, 4,000 and 8,000 balls.
    let limit = |main_loop: Loop| 0.5 * 14_000.0 / spent[main_loop as usize];
    let mut report = Report::default();
    view.report(&mut report);
    let shown = report.to_json()["frame_loop_limit"].as_f64().unwrap();
    assert!(
        (shown / limit(Continuous) - 1.0).abs() < 0.1,
        "{shown} of {spent:?}"
    );
    for (name, main_loop) in [("Events", Discrete), ("Cohorts", Cohorts)] {
        let ratio = lines.iter().find_map(|it| match &it.shape {
            Shape::Text(it) => it
                .galley
                .text()
                .strip_prefix(name)?
                .strip_suffix('×')?
                .rsplit(' ')
                .next()?
                .parse::<f64>()
                .ok(),
            _ => None,
        });
        let expected = limit(main_loop) / limit(Continuous);
        assert!(
            ratio.is_some_and(|it| (it / expected - 1.0).abs() < 0.1),
            "{name}: {ratio:?} for {expected}"
        );
    }
}

/// Adds a frame of so many milliseconds, in which so many pass in the world.
fn add(readings: &mut Readings, balls: u32, wall: u64, simulated: u64) -> Verdict {
    let mut cost = Usage::default();
    cost.simulate = Duration::from_millis(wall);
    readings.add(balls, cost, Span::from_millis(simulated));
    readings.verdict()
}

#[test]
fn the_mark_lies_where_the_frame_rate_falls_under_25_for_good() {
    let mut readings = Readings::default();
    let mut after = |balls, millis| add(&mut readings, balls, millis, millis);
    assert_eq!(after(1_000, 20), Verdict::Holds(1_000));
    assert!(matches!(after(2_000, 50), Verdict::Limit(_)));
    assert_eq!(after(4_000, 25), Verdict::Holds(4_000), "only a dip");
    // From 40 frames a second to 10: 25 lies half way.
    assert_eq!(after(8_000, 100), Verdict::Limit(6_000));
}

#[test]
fn there_is_no_limit_without_a_reading_on_each_side_of_it() {
    assert_eq!(Readings::default().verdict(), Verdict::Unmeasured);
    let mut readings = Readings::default();
    assert_eq!(add(&mut readings, 8_000, 50, 50), Verdict::Behind(8_000));
    // The stage of 4,000 went by at another speed.
    assert_eq!(add(&mut readings, 2_000, 20, 20), Verdict::Behind(8_000));
}

#[test]
fn measuring_starts_once_the_world_has_caught_up() {
    let mut readings = Readings::default();
    assert_eq!(add(&mut readings, 2_000, 100, 160), Verdict::Unmeasured);
    assert_eq!(add(&mut readings, 2_000, 30, 30), Verdict::Holds(2_000));
    // From then on every frame counts: two in 130 ms.
    assert_eq!(add(&mut readings, 2_000, 100, 160), Verdict::Behind(2_000));
}

#[test]
fn frames_that_are_kept_by_slowing_the_world_down_do_not_count() {
    let mut readings = Readings::default();
    add(&mut readings, 2_000, 20, 20);
    assert_eq!(add(&mut readings, 4_000, 20, 10), Verdict::Behind(4_000));
}

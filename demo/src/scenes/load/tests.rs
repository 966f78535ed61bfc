use std::time::Duration;

use hecs_desk::Time;
use hecs_desk::motion::Motion;

use super::model::{Load, LoadEvent, Ramp};
use super::readings::Readings;
use super::wind::{SIZE, STEP_BOUND, TOP_SPEED, wind};
use crate::scene::FrameCost;
use crate::scene::Loop::{Continuous, Discrete};
use crate::scenes::trial::Trial;

#[test]
fn each_count_runs_under_both_loops_and_the_ramp_ends_where_it_began() {
    let mut trial = Trial::<Load>::with_objects(5_000);
    let stages = (0..7).map(|second| {
        trial.until(Time::from_millis(second * 1000 + 500));
        let ramp = &trial.all::<Ramp>()[0];
        (ramp.balls.len(), ramp.since.map(|_| ramp.main_loop))
    });
    let measured = [2_000, 4_000, 5_000]
        .into_iter()
        .flat_map(|n| [(n, Some(Discrete)), (n, Some(Continuous))]);
    assert!(stages.eq(measured.chain([(2_000, None)])));
    assert_eq!(trial.sim.world().len(), 2_001);
}

#[test]
fn sixty_hertz_is_no_more_than_the_frame_loop_needs() {
    let grid =
        (0..=400).flat_map(|x| (0..=80).map(move |y| [f64::from(x) / 20.0, f64::from(y) / 20.0]));
    let fastest = grid.map(wind).map(|[u, v]| u.hypot(v)).fold(0.0, f64::max);
    assert!((0.97..=1.0).contains(&(fastest / TOP_SPEED)), "{fastest}");
}

#[test]
fn both_loops_keep_the_bound_and_events_need_far_fewer_visits() {
    let mut trial = Trial::<Load>::with_objects(2_000);
    let mut samples = 0;
    for millis in (7..2_000).step_by(7) {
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
    assert_eq!(trial.report()["frame_loop_visits"], 2_000 * 59);
}

#[test]
fn the_mark_lies_where_the_frame_rate_falls_under_25_for_good() {
    let mut readings = Readings::default();
    let mut limit_after = |balls, millis| {
        let simulate = Duration::from_millis(millis);
        readings.add(
            balls,
            FrameCost {
                simulate,
                ..FrameCost::default()
            },
        );
        readings.limit()
    };
    assert_eq!(limit_after(1 << 10, 20), None);
    assert!(limit_after(1 << 11, 50).is_some());
    assert_eq!(limit_after(1 << 12, 25), None, "that was only a dip");
    // From 40 frames a second to 10: 25 lies half way.
    assert!((limit_after(1 << 13, 100).unwrap() - 12.5).abs() < 1e-9);
}

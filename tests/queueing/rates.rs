//! Sources whose rate changes with time.

use hecs_desk::queueing::{EXIT, Error, Model, Notice, Source, Until};

use crate::rig::{assert_refused, now};

fn arrivals(rota: &[(f64, f64)], until: Until) -> Result<Vec<f64>, Error> {
    let mut times = Vec::new();
    let model = Model::new().source(Source::rates("in", rota.to_vec()).to(EXIT));
    model.run_with(until, |queues, notice| {
        times.extend(matches!(notice, Notice::Spawned { .. }).then(|| now(queues)));
        Ok(())
    })?;
    Ok(times)
}

/// Within four standard deviations of a Poisson count.
#[track_caller]
fn assert_about(count: usize, mean: f64) {
    assert!(
        (count as f64 - mean).abs() < 4.0 * mean.sqrt(),
        "{count} is far from {mean}"
    );
}

#[test]
fn each_period_gets_the_arrivals_of_its_own_rate() {
    let times = arrivals(&[(10.0, 0.05), (10.0, 5.0)], Until::time(40_000.0)).unwrap();
    let within = |from, to| {
        times
            .iter()
            .filter(|&time| (from..to).contains(&(time % 20.0)))
            .count()
    };
    assert_about(within(0.0, 10.0), 1_000.0);
    assert_about(within(10.0, 20.0), 100_000.0);
    // The rate changes at once.
    assert_about(within(10.0, 10.1), 1_000.0);
    assert_about(within(0.0, 1.0), 100.0);
}

#[test]
fn a_gap_passes_any_number_of_rounds_and_never_ends_in_a_closed_period() {
    let times = arrivals(&[(1.0, 0.0), (1.0, 3e-6), (1.0, 0.0)], Until::time(1e9)).unwrap();
    assert_about(times.len(), 1_000.0);
    assert!(times.iter().all(|time| (1.0..=2.0).contains(&(time % 3.0))));
    assert_eq!(arrivals(&[(1.0, 0.0)], Until::empty()), Ok(vec![]));
}

#[test]
fn an_infinite_period_ends_the_rota() {
    let times = arrivals(&[(5.0, 0.0), (f64::INFINITY, 100.0)], Until::time(15.0)).unwrap();
    assert_about(times.len(), 1_000.0);
    assert!(times[0] >= 5.0);
    let day = Source::rates("in", [(10.0, 100.0), (f64::INFINITY, 0.0)]).to(EXIT);
    let report = Model::new().source(day).run(Until::empty()).unwrap();
    assert_about(report.network.arrivals as usize, 1_000.0);
    assert!(report.to <= 10.0);
}

#[test]
fn a_bad_rota_is_refused() {
    for (period, cause) in [
        ((1.0, -1.0), "a rate is -1"),
        ((1.0, f64::NAN), "a rate is NaN"),
        ((1.0, f64::INFINITY), "a rate is inf"),
        ((-1.0, 1.0), "the length of a period is negative"),
        ((0.0, 1.0), "takes no time"),
    ] {
        assert_refused(arrivals(&[period], Until::time(1.0)), cause);
    }
}

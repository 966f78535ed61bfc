//! Draws use `libm`, whatever `rand_distr` uses in this build, and are otherwise that crate's own.

use hecs_desk::queueing::rand_distr::{
    Beta, Cauchy, Distribution, Exp, Gamma, LogNormal, Normal, OpenClosed01, Pareto,
    StandardNormal, StandardUniform, Weibull,
};
use hecs_desk::queueing::{Model, Source, Station, Times, Until};

/// At this many seconds a tick is finer than the last bit of a draw.
const SCALE: f64 = 1e8;

/// Sorted. Stations of one name have the same random numbers.
fn draws(times: impl Into<Times>) -> Vec<f64> {
    let model = Model::new()
        .records()
        .source(Source::population("crowd", 20_000).to("desk"))
        .station(Station::new("desk", times.into()).unlimited());
    let records = model.run(Until::empty()).unwrap().records;
    records.iter().map(|visit| visit.departed).collect()
}

#[test]
fn draws_are_those_of_libm_to_the_last_bit() {
    let weibull = OpenClosed01.map(|u: f64| SCALE * libm::pow(-libm::log(u), 0.25));
    assert!(draws(Weibull::new(SCALE, 4.0).unwrap()) == draws(Times::custom(weibull)));

    let pareto = OpenClosed01.map(|u: f64| SCALE * libm::pow(u, -0.125));
    assert!(draws(Pareto::new(SCALE, 8.0).unwrap()) == draws(Times::custom(pareto)));

    let cauchy = StandardUniform.map(|u: f64| SCALE + 10.0 * libm::tan(std::f64::consts::PI * u));
    assert!(draws(Cauchy::new(SCALE, 10.0).unwrap()) == draws(Times::custom(cauchy)));

    // With this deviation, a normal draw's last bit is rounded away.
    let log_normal = StandardNormal.map(|z: f64| libm::exp(18.0 + 1e-6 * z));
    assert!(draws(LogNormal::new(18.0, 1e-6).unwrap()) == draws(Times::custom(log_normal)));
}

/// Returns the longest draw.
fn assert_near_its_own<D>(distribution: D) -> f64
where
    D: Distribution<f64> + Into<Times> + Copy + Send + Sync + 'static,
{
    let (portable, own) = (draws(distribution), draws(Times::custom(distribution)));
    assert_eq!((portable.len(), own.len()), (20_000, 20_000));
    for (portable, own) in portable.iter().zip(&own) {
        assert!((portable - own).abs() < 1e-6, "{portable} and {own}");
    }
    portable[portable.len() - 1]
}

#[test]
fn draws_agree_with_rand_distrs_even_in_the_tails_that_are_computed_again() {
    assert!(assert_near_its_own(Normal::new(1e7, 1e6).unwrap()) > 1e7 + 3.66e6);
    assert!(assert_near_its_own(Exp::new(1e-6).unwrap()) > 7.7e6);
    assert_near_its_own(Gamma::new(0.5, 1e6).unwrap());
    assert_near_its_own(Beta::new(0.5, 3.0).unwrap());
}

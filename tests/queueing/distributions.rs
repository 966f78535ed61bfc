//! Stored times hold the private fields of `rand_distr`'s types. These tests fail if an upgrade of
//! that crate changes the fields or the draws.

use std::collections::BTreeMap;

use hecs_desk::Sim;
use hecs_desk::queueing::rand_distr::{
    Beta, Cauchy, ChiSquared, Exp, FisherF, Frechet, Gamma, Gumbel, InverseGaussian, LogNormal,
    Normal, NormalInverseGaussian, Pareto, Pert, SkewNormal, StudentT, Triangular, Uniform,
    Weibull,
};
use hecs_desk::queueing::{Model, Source, Station, Times};

use crate::Fallible;
use crate::rig::{Game, assert_refused, fixture, game, stored_networks, swap_in};

/// Every distribution, once for each algorithm that its parameters choose between.
fn every_distribution() -> Vec<(&'static str, Times)> {
    vec![
        ("fixed", 1.5.into()),
        ("exponential", Times::exponential(2.0)),
        ("uniform", Times::uniform(1.0, 3.0)),
        ("normal", Times::normal(1.0, 2.0)),
        ("list", Times::list([1.0, 2.0, 4.0])),
        ("choice", Times::choice([1.0, 2.0, 4.0])),
        ("Beta, above 1", Beta::new(2.0, 5.0).unwrap().into()),
        ("Beta, below 1", Beta::new(0.5, 3.0).unwrap().into()),
        ("Cauchy", Cauchy::new(50.0, 0.5).unwrap().into()),
        ("ChiSquared, 1", ChiSquared::new(1.0).unwrap().into()),
        ("ChiSquared, 5", ChiSquared::new(5.0).unwrap().into()),
        ("Exp", Exp::new(0.5).unwrap().into()),
        ("FisherF", FisherF::new(3.0, 8.0).unwrap().into()),
        ("Frechet", Frechet::new(1.0, 2.0, 3.0).unwrap().into()),
        ("Gamma, below 1", Gamma::new(0.5, 2.0).unwrap().into()),
        ("Gamma, 1", Gamma::new(1.0, 2.0).unwrap().into()),
        ("Gamma, above 1", Gamma::new(3.0, 2.0).unwrap().into()),
        ("Gumbel", Gumbel::new(9.0, 2.0).unwrap().into()),
        (
            "InverseGaussian",
            InverseGaussian::new(2.0, 3.0).unwrap().into(),
        ),
        ("LogNormal", LogNormal::new(1.0, 0.5).unwrap().into()),
        ("Normal", Normal::new(9.0, 1.0).unwrap().into()),
        (
            "NormalInverseGaussian",
            NormalInverseGaussian::new(2.0, 1.5).unwrap().into(),
        ),
        ("Pareto", Pareto::new(2.0, 3.0).unwrap().into()),
        ("Pert", Pert::new(1.0, 6.0).with_mode(2.0).unwrap().into()),
        ("SkewNormal", SkewNormal::new(9.0, 2.0, 3.0).unwrap().into()),
        ("StudentT", StudentT::new(4.0).unwrap().into()),
        ("Triangular", Triangular::new(1.0, 6.0, 2.0).unwrap().into()),
        ("Uniform", Uniform::new(1.0, 3.0).unwrap().into()),
        ("Weibull", Weibull::new(2.0, 1.5).unwrap().into()),
    ]
}

/// A station for each distribution, where eight clients are about to arrive.
fn spawned() -> Fallible<Sim<Game>> {
    let mut model = Model::new().records();
    for (name, times) in every_distribution() {
        model = model
            .station(Station::new(name, times).unlimited())
            .source(Source::population(format!("to {name}"), 8).to(name));
    }
    game(&model)
}

/// Compares the services of each station, shortest first. A negative draw counts as zero.
fn assert_draws_as_released(mut sim: Sim<Game>) -> Fallible {
    while let Some(step) = sim.step().transpose() {
        if step.is_err() {
            assert_refused(step, "which is negative");
        }
    }
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for visit in sim.queues()?.report().records {
        found.entry(visit.station).or_default().push(visit.departed);
    }
    let released: BTreeMap<String, Vec<f64>> =
        serde_json::from_slice(&fixture("distributions-draws.json")).unwrap();
    assert_eq!(found.len(), every_distribution().len());
    for (name, draws) in found {
        assert_eq!(draws.len(), 8, "{name}");
        for (draw, released) in draws.iter().zip(&released[&name]) {
            // The platform's maths may differ in the last bit.
            assert!((draw - released).abs() < 1e-9, "{name}: {draws:?}");
        }
    }
    Ok(())
}

#[test]
fn every_distribution_is_stored_and_draws_as_in_the_first_release() -> Fallible {
    let mut sim = spawned()?;
    let network = sim.queues()?.network().clone();
    let json = fixture("distributions-v1.json");
    assert!(serde_json::to_vec(&network).unwrap() == json.trim_ascii_end());
    assert!(postcard::to_stdvec(&network).unwrap() == fixture("distributions-v1.bin"));
    assert_draws_as_released(sim)
}

#[test]
fn every_stored_distribution_goes_on_with_the_same_draws() -> Fallible {
    for network in stored_networks("distributions-v1") {
        let mut sim = spawned()?;
        swap_in(&mut sim, network)?;
        assert_draws_as_released(sim)?;
    }
    Ok(())
}

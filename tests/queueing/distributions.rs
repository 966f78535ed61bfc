//! Stored times hold the private fields of `rand_distr`'s types. These tests fail if an upgrade of
//! that crate changes the fields or the draws.

use std::collections::BTreeMap;

use hecs_desk::Scheduler;
use hecs_desk::hecs::World;
use hecs_desk::queueing::rand_distr::{
    Beta, Cauchy, ChiSquared, Exp, FisherF, Frechet, Gamma, Gumbel, InverseGaussian, LogNormal,
    Normal, NormalInverseGaussian, Pareto, Pert, SkewNormal, StudentT, Triangular, Uniform,
    Weibull,
};
use hecs_desk::queueing::{
    Error, Model, Network, QueueEvent, Queues, Source, Station, Times, Until,
};

const JSON: &str = "queueing/fixtures/distributions-v1.json";
const BINARY: &str = "queueing/fixtures/distributions-v1.bin";
const DRAWS: &str = "queueing/fixtures/distributions-draws.json";

/// Every distribution, once for each algorithm that its parameters choose between.
fn every_distribution() -> Vec<(&'static str, Times)> {
    vec![
        ("fixed", Times::fixed(1.5)),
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
fn spawned<'a>(world: &'a mut World, scheduler: &'a mut Scheduler<QueueEvent>) -> Queues<'a> {
    let mut model = Model::new().records();
    for (name, times) in every_distribution() {
        model = model
            .station(Station::new(name, times).unlimited())
            .source(Source::population(format!("to {name}"), 8).to(name));
    }
    model.spawn(world, scheduler).unwrap()
}

/// The services of each station, shortest first. A negative draw counts as zero.
fn draws(queues: &mut Queues<'_>) -> BTreeMap<String, Vec<f64>> {
    while let Err(error) = queues.run(Until::empty()) {
        assert!(matches!(error, Error::Invalid { .. }), "{error}");
    }
    let mut draws = BTreeMap::<_, Vec<_>>::new();
    for visit in queues.take_records() {
        draws.entry(visit.station).or_default().push(visit.departed);
    }
    draws
}

#[track_caller]
fn assert_released(found: &BTreeMap<String, Vec<f64>>) {
    let released: BTreeMap<String, Vec<f64>> =
        serde_json::from_slice(&std::fs::read(DRAWS).unwrap()).unwrap();
    assert_eq!(found.len(), every_distribution().len());
    for (name, draws) in found {
        assert_eq!(draws.len(), 8, "{name}");
        for (draw, released) in draws.iter().zip(&released[name]) {
            // The platform's maths may differ in the last bit.
            assert!((draw - released).abs() < 1e-9, "{name}: {draws:?}");
        }
    }
}

#[test]
fn every_distribution_draws_what_it_did_in_the_first_release() {
    assert_released(&draws(&mut spawned(
        &mut World::new(),
        &mut Scheduler::new(),
    )));
}

#[test]
fn every_distribution_is_stored_as_it_was_in_the_first_release() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let queues = spawned(&mut world, &mut scheduler);
    let json = serde_json::to_string(queues.network()).unwrap();
    assert!(json == std::fs::read_to_string(JSON).unwrap().trim_end());
    assert!(postcard::to_stdvec(queues.network()).unwrap() == std::fs::read(BINARY).unwrap());
}

#[test]
fn every_stored_distribution_goes_on_with_the_same_draws() {
    let loaded: [Network; 2] = [
        serde_json::from_slice(&std::fs::read(JSON).unwrap()).unwrap(),
        postcard::from_bytes(&std::fs::read(BINARY).unwrap()).unwrap(),
    ];
    for network in loaded {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        let entity = spawned(&mut world, &mut scheduler).entity();
        world.insert_one(entity, network).unwrap();
        assert_released(&draws(
            &mut Queues::open(&mut world, &mut scheduler, entity).unwrap(),
        ));
    }
}

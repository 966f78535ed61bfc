//! Small models, ways to run them, and what a run did in the terms in which the tests state it.

use std::fmt::{Debug, Display};

use hecs_desk::prelude::*;
use hecs_desk::queueing::{Client, Model, Outcome, Queues, Report, Source, Station, Until};
use hecs_desk::save::Format;
use serde::{Deserialize, Serialize};

use crate::Fallible;

/// Clients of the default class come at these times to a station, which must be called "s".
pub(crate) fn at(times: &[f64], station: Station) -> Model {
    let source = Source::at("in", times.to_vec()).to("s");
    Model::new().records().source(source).station(station)
}

/// Adds a class, whose clients come to "s" at these times.
pub(crate) fn with_class(model: Model, name: &str, priority: i32, times: &[f64]) -> Model {
    let source = Source::at(name, times.to_vec()).class(name).to("s");
    model.class(name, priority).source(source)
}

/// Ordinary and urgent clients come to the station "s" at these times.
pub(crate) fn mixed(station: Station, ordinary: &[f64], urgent: &[f64]) -> Model {
    with_class(at(ordinary, station), "urgent", 1, urgent)
}

/// Lets `stages` run a model alone, in two replications, and gives the report of the first.
#[track_caller]
pub(crate) fn staged(
    model: &Model,
    stages: impl Fn(&mut Queues<'_>) -> Result<(), queueing::Error> + Sync,
) -> Report {
    model.replicate_with(2, stages).unwrap().reports()[0].clone()
}

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
pub(crate) enum Game {
    Heard(Notice),
    #[event(nested)]
    Queue(QueueEvent),
    #[event(nested)]
    Clock(ClockEvent),
}

pub(crate) type Listener = fn(&mut Queues<'_, Game>, Notice) -> Result<(), queueing::Error>;

pub(crate) fn empty_game() -> Sim<Game> {
    let mut sim = Sim::new();
    sim.add(queueing::layer(Game::Heard));
    sim
}

pub(crate) fn game(model: &Model) -> Fallible<Sim<Game>> {
    let mut sim = empty_game();
    model.spawn_in(&mut sim)?;
    Ok(sim)
}

/// Runs a game up to this second, and answers each notice with `listener`.
pub(crate) fn play(sim: &mut Sim<Game>, second: f64, listener: Listener) -> Fallible {
    while let Some(fired) = sim.step_until(Time::from_secs_f64(second))? {
        if let Game::Heard(notice) = fired.event {
            listener(&mut sim.queues()?, notice)?;
        }
    }
    Ok(())
}

/// Runs a game up to this second, and gives each notice with its time.
pub(crate) fn until(sim: &mut Sim<Game>, second: u64) -> Fallible<Vec<(f64, Notice)>> {
    let mut heard = Vec::new();
    while let Some(fired) = sim.step_until(Time::from_secs(second))? {
        if let Game::Heard(notice) = fired.event {
            heard.push((fired.time.as_secs_f64(), notice));
        }
    }
    Ok(heard)
}

/// Saves the game, and loads it into a new `Sim`.
pub(crate) fn reloaded(sim: &mut Sim<Game>, format: Format) -> Fallible<Sim<Game>> {
    let mut copy = empty_game();
    copy.load_bytes(&sim.save_to_bytes(format)?)?;
    Ok(copy)
}

/// Puts a network that was read from a file in the place of the game's own.
pub(crate) fn swap_in(sim: &mut Sim<Game>, network: queueing::Network) -> Fallible {
    let entity = sim.queues()?.entity();
    Ok(sim.world_mut().insert_one(entity, network)?)
}

pub(crate) fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("queueing/fixtures/{name}")).unwrap()
}

/// A stored network, read from its JSON and from its binary fixture.
pub(crate) fn stored_networks(name: &str) -> [queueing::Network; 2] {
    [
        serde_json::from_slice(&fixture(&format!("{name}.json"))).unwrap(),
        postcard::from_bytes(&fixture(&format!("{name}.bin"))).unwrap(),
    ]
}

/// The number of the client that a notice is about.
pub(crate) fn number(queues: &Queues<'_>, notice: Notice) -> u64 {
    let client = notice.client().unwrap();
    queues.world().get::<&Client>(client).unwrap().number()
}

pub(crate) fn now(queues: &Queues<'_>) -> f64 {
    queues.now().as_secs_f64()
}

/// Each start of a service as (client, time), until nothing is left.
pub(crate) fn starts(model: &Model) -> Vec<(u64, f64)> {
    let mut starts = Vec::new();
    let listener = |queues: &mut Queues<'_>, notice| {
        if let Notice::Started { .. } = notice {
            starts.push((number(queues, notice), now(queues)));
        }
        Ok(())
    };
    model.run_with(Until::empty(), listener).unwrap();
    starts
}

/// Each end of a visit as (client, time, outcome), until nothing is left.
pub(crate) fn ends(model: Model) -> Vec<(u64, f64, Outcome)> {
    recorded(&model.records().run(Until::empty()).unwrap())
}

pub(crate) fn recorded(report: &Report) -> Vec<(u64, f64, Outcome)> {
    report
        .records
        .iter()
        .map(|it| (it.client, it.departed, it.outcome))
        .collect()
}

#[track_caller]
pub(crate) fn assert_close(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-9 * expected.abs().max(1.0),
        "{found} is not {expected}"
    );
}

#[track_caller]
pub(crate) fn assert_refused(result: Result<impl Debug, impl Display>, message: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

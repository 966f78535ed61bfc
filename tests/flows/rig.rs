//! A game of levels that are all named "x", and ways to run it.

use hecs_desk::flow::Reason;
use hecs_desk::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
pub(crate) enum Game {
    Low,
    High,
    Done,
    #[event(nested)]
    Flow(FlowEvent),
    #[event(nested)]
    Clock(ClockEvent),
    #[event(nested)]
    Script(ScriptEvent),
}

pub(crate) const X: &str = "x";

pub(crate) fn game() -> Sim<Game> {
    let mut sim = Sim::new();
    sim.add(flow::layer());
    sim.add(sleep::layer());
    sim
}

pub(crate) fn level(value: f64, capacity: f64) -> Level<Game> {
    Level::new(X, value).with_limits(0.0, capacity)
}

pub(crate) fn add(sim: &mut Sim<Game>, level: Level<Game>) -> Outcome<Entity> {
    let entity = sim.spawn(()).entity();
    sim.add_level(entity, level).map(|()| entity)
}

/// A negative rate takes.
pub(crate) fn between(rates: &[(Entity, f64)]) -> Flow {
    rates
        .iter()
        .fold(Flow::new(), |flow, &(entity, rate)| match rate {
            0.0.. => flow.gives(entity, X, rate),
            _ => flow.takes(entity, X, -rate),
        })
}

pub(crate) fn start(sim: &mut Sim<Game>, flow: Flow) -> Outcome<Entity> {
    let entity = sim.spawn(()).entity();
    sim.add_flow(entity, flow).map(|()| entity)
}

pub(crate) fn run(sim: &mut Sim<Game>, rates: &[(Entity, f64)]) -> Outcome<Entity> {
    start(sim, between(rates))
}

/// What the loop gets up to that second.
pub(crate) fn until(sim: &mut Sim<Game>, second: u64) -> Outcome<Vec<(f64, Game)>> {
    let steps = std::iter::from_fn(|| sim.step_until(Time::from_secs(second)).transpose());
    steps
        .map(|it| it.map(|it| (it.time.as_secs_f64(), it.event)))
        .collect()
}

pub(crate) fn value(sim: &mut Sim<Game>, entity: Entity) -> Outcome<f64> {
    Ok(sim.level(entity, X)?.value())
}

pub(crate) fn held(sim: &mut Sim<Game>, flow: Entity) -> Outcome<Option<(Entity, Reason)>> {
    Ok(sim.flow(flow)?.held_by().map(|it| (it.entity, it.reason)))
}

#[track_caller]
pub(crate) fn assert_near(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-8 * expected.abs().max(1.0),
        "{found} is not {expected}"
    );
}

#[track_caller]
pub(crate) fn assert_shares(sim: &mut Sim<Game>, shares: &[(Entity, f64)]) {
    for &(flow, share) in shares {
        assert_near(sim.flow(flow).expect("it has a flow").share(), share);
    }
}

/// Both ways to despawn.
pub(crate) const DESPAWNS: [fn(&mut Sim<Game>, Entity) -> Outcome; 2] =
    [Sim::despawn, |sim, entity| {
        Ok(sim.world_mut().despawn(entity)?)
    }];

//! Group clocks, waits, levels, and the editing of one timer.

mod catching_up;
mod clocks;
mod levels;
mod model;
mod sizes;
mod stored;
mod timers;
mod waits;
mod wakings;

use hecs_desk::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
enum Colony {
    Work,
    Other,
    Take,
    Put,
    Hungry,
    Starving,
    Full,
    Touched(Contact),
    #[event(nested)]
    Clock(ClockEvent),
    #[event(nested)]
    Contact(ContactEvent),
}

fn secs(seconds: u64) -> Span {
    Span::from_secs(seconds)
}

/// A game with so many entities.
fn colony<const N: usize>() -> (Sim<Colony>, [Entity; N]) {
    let mut sim = Sim::new();
    sim.add(sleep::layer());
    let entities = std::array::from_fn(|_| sim.spawn(()).entity());
    (sim, entities)
}

/// All that fires up to this second.
fn fired(sim: &mut Sim<Colony>, second: u64) -> Outcome<Vec<Fired<Colony>>> {
    std::iter::from_fn(|| sim.step_until(Time::from_secs(second)).transpose()).collect()
}

/// The times and events of [`fired`].
fn until(sim: &mut Sim<Colony>, second: u64) -> Outcome<Vec<(f64, Colony)>> {
    let fired = fired(sim, second)?.into_iter();
    Ok(fired.map(|it| (it.time.as_secs_f64(), it.event)).collect())
}

fn rate(sim: &mut Sim<Colony>, entity: Entity) -> Outcome<f64> {
    Ok(sim.on(entity)?.scheduled().rate())
}

type Chunk = Vec<(Entity, Scheduled<Colony>)>;

fn take_out(sim: &mut Sim<Colony>, entities: &[Entity]) -> Outcome<Chunk> {
    let take = |&entity: &Entity| Ok((entity, sim.world_mut().remove_one(entity)?));
    entities.iter().map(take).collect()
}

fn put_back(sim: &mut Sim<Colony>, chunk: &mut Chunk) -> Outcome {
    sim.put_back(chunk.drain(..)).map(drop)
}

#[track_caller]
fn assert_refused<T>(result: Outcome<T>, words: &str) {
    let message = result.err().map(|error| error.to_string());
    assert!(
        message.as_ref().is_some_and(|it| it.contains(words)),
        "{message:?}"
    );
}

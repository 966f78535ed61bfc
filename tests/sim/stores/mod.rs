//! Stores: takes, puts and claims.

mod endings;
mod lines;
mod model;
mod stored;

use hecs_desk::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
enum Mill {
    Took(Result<(), Missed>),
    Gave(Result<(), Missed>),
    Claimed(Result<(), Missed>),
    Done,
    Spilled(Box<Store>),
    #[event(nested)]
    Clock(ClockEvent),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Iron,
    Coal,
}

impl store::Good for Item {}

const TOOK: Mill = Mill::Took(Ok(()));
const GAVE: Mill = Mill::Gave(Ok(()));
const CLAIMED: Mill = Mill::Claimed(Ok(()));

/// A game with so many entities that are no stores.
fn mill<const N: usize>() -> (Sim<Mill>, [Entity; N]) {
    let mut sim = Sim::new();
    sim.add(sleep::layer());
    sim.add(store::layer().spills(Mill::Spilled));
    let entities = std::array::from_fn(|_| sim.spawn(()).entity());
    (sim, entities)
}

fn add(sim: &mut Sim<Mill>, store: Store) -> Entity {
    sim.spawn((store,)).entity()
}

/// Who hears what up to this second, and when.
fn until(sim: &mut Sim<Mill>, second: u64) -> Outcome<Vec<(u64, Entity, Mill)>> {
    let steps = std::iter::from_fn(|| sim.step_until(Time::from_secs(second)).transpose());
    let brief = |it: Fired<Mill>| (it.time.as_secs_f64() as u64, it.entity, it.event);
    steps.map(|fired| fired.map(brief)).collect()
}

fn total(sim: &Sim<Mill>, store: Entity) -> Outcome<u32> {
    Ok(sim.world().get::<&Store>(store)?.total())
}

fn despawn(sim: &mut Sim<Mill>, entity: Entity, is_plain: bool) -> Outcome {
    match is_plain {
        true => Ok(sim.world_mut().despawn(entity)?),
        false => sim.despawn(entity),
    }
}

//! A game whose scripts say what they do, and ways to run it.

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use hecs_desk::script::Scripts;
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
pub(crate) enum Game {
    Said(String),
    Order(u32),
    Opened,
    Touched(Contact),
    #[event(nested)]
    Script(ScriptEvent),
    #[event(nested)]
    Clock(ClockEvent),
    #[event(nested)]
    Contact(ContactEvent),
}

pub(crate) const fn secs(seconds: u64) -> Span {
    Span::from_secs(seconds)
}

pub(crate) fn say(sim: &mut Sim<Game>, words: impl std::fmt::Debug) {
    let words = format!("{words:?}").replace('"', "");
    sim.tell(Entity::DANGLING, Game::Said(words));
}

pub(crate) fn game<const N: usize>(scripts: Scripts<Game>) -> (Sim<Game>, [Entity; N]) {
    let mut sim = Sim::new();
    sim.add(scripts);
    sim.add(sleep::layer());
    let entities = std::array::from_fn(|_| sim.spawn(()).entity());
    (sim, entities)
}

pub(crate) fn add(sim: &mut Sim<Game>, store: Store) -> Entity {
    sim.spawn((store,)).entity()
}

/// How many it holds, and how many of those are free.
pub(crate) fn held(sim: &Sim<Game>, store: Entity) -> Outcome<(u32, u32)> {
    let store = sim.world().get::<&Store>(store)?;
    Ok((store.total(), store.free(())))
}

/// What is said, and what fails, up to that second. The game goes through a file before every step.
pub(crate) fn until(sim: &mut Sim<Game>, second: u64) -> Outcome<Vec<String>> {
    let mut said = Vec::new();
    for format in [Format::Json, Format::Binary].into_iter().cycle() {
        let (file, checksum) = (sim.save_to_bytes(format)?, sim.checksum()?);
        sim.load_bytes(&file)?;
        assert_eq!(sim.checksum()?, checksum);
        let Some(fired) = sim.step_until(Time::from_secs(second))? else {
            break;
        };
        let time = fired.time.as_secs_f64();
        match fired.event {
            Game::Said(words) => said.push(format!("{time} {words}")),
            Game::Script(failure) => said.push(format!("{time} {failure}")),
            _ => {}
        }
    }
    Ok(said)
}

/// Both ways to despawn.
pub(crate) const DESPAWNS: [fn(&mut Sim<Game>, Entity) -> Outcome; 2] =
    [Sim::despawn, |sim, entity| {
        Ok(sim.world_mut().despawn(entity)?)
    }];

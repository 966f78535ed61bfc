//! A small game that depends on everything a save could lose: handles, the order of queries, a
//! random generator, floats, rates, periods, sources and ties.

use hecs_desk::hecs::{Entity, World};
use hecs_desk::save::{Format, Schema};
use hecs_desk::{Error, Event, Fired, Scheduler, Sim, Span, Time};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::Outcome;

pub(crate) const FORMATS: [Format; 2] = [Format::Binary, Format::Json];

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
pub(crate) enum Game {
    Act,
    Pulse,
    #[event(priority = 1)]
    Poke(f64),
    #[event(system)]
    Render,
    #[event(system)]
    Sound,
    /// These two come as input.
    Hatch(u32),
    PokeFirst,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Energy(pub(crate) f64);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Dice(Pcg32);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Angry;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Sprite(pub(crate) u32);

pub(crate) fn schema() -> Schema<Game> {
    Schema::new()
        .component::<Energy>("energy")
        .component::<Dice>("dice")
        .component::<Angry>("angry")
        .not_saved::<Sprite>("sprite")
}

/// A binary save with this body, and a checksum that matches it.
pub(crate) fn binary_save(body: &[u8]) -> Vec<u8> {
    let (length, checksum) = (body.len() as u64, crc32fast::hash(body));
    [
        b"hecs-desk save\0",
        &length.to_le_bytes()[..],
        &checksum.to_le_bytes(),
        body,
    ]
    .concat()
}

/// Everything that a handler can see of a world event.
pub(crate) type Seen = (Time, Entity, Option<Entity>, u64, Game);

pub(crate) struct Run {
    pub(crate) world: World,
    pub(crate) scheduler: Scheduler<Game>,
    pub(crate) seen: Vec<Seen>,
}

impl From<(World, Scheduler<Game>)> for Run {
    fn from((world, scheduler): (World, Scheduler<Game>)) -> Self {
        let seen = Vec::new();
        Self {
            world,
            scheduler,
            seen,
        }
    }
}

impl Run {
    pub(crate) fn empty() -> Self {
        (World::new(), Scheduler::new()).into()
    }

    pub(crate) fn new(seed: u64, critters: u32) -> Self {
        let mut run = Self::empty();
        for index in 0..critters {
            hatch(
                &mut run.world,
                &mut run.scheduler,
                seed * 1000 + u64::from(index),
            );
        }
        run
    }

    pub(crate) fn handle(&mut self, fired: Fired<Game>) -> Outcome {
        self.seen.extend(seen(&fired));
        Ok(handle(&mut self.world, &mut self.scheduler, fired)?)
    }

    /// Runs for so many events of any kind.
    pub(crate) fn steps(&mut self, count: usize) -> Outcome {
        for _ in 0..count {
            let fired = self
                .scheduler
                .step(&mut self.world)?
                .ok_or("the game died out")?;
            self.handle(fired)?;
        }
        Ok(())
    }

    pub(crate) fn bytes(&mut self, format: Format) -> Outcome<Vec<u8>> {
        Ok(schema()
            .snapshot(&mut self.world, &self.scheduler)?
            .to_bytes(format)?)
    }

    pub(crate) fn copy(&mut self, format: Format) -> Outcome<Self> {
        Ok(schema().from_bytes(&self.bytes(format)?)?.restore()?.into())
    }

    pub(crate) fn state(&mut self) -> State {
        state(&mut self.world, &self.scheduler)
    }

    pub(crate) fn into_sim(self) -> Sim<Game> {
        let mut sim = Sim::from_parts(self.world, self.scheduler);
        sim.set_schema(schema());
        sim
    }
}

fn seen(fired: &Fired<Game>) -> Option<Seen> {
    let (order, event) = (fired.ticket.order(), fired.event.clone());
    (!fired.ticket.is_system()).then_some((fired.time, fired.entity, fired.source, order, event))
}

pub(crate) type State = (u64, Vec<(Entity, u64, bool)>, Vec<Entity>);

/// The world's state in the order of a query, read without any help from `save`.
pub(crate) fn state(world: &mut World, scheduler: &Scheduler<Game>) -> State {
    let critters = (world.query_mut::<(Entity, &Energy, Option<&Angry>)>()).into_iter();
    let critters = critters.map(|(it, energy, angry)| (it, energy.0.to_bits(), angry.is_some()));
    let critters = critters.collect();
    (
        scheduler.fingerprint(),
        critters,
        world.freelist().collect(),
    )
}

/// Handles the events up to `limit`, and returns those of the world.
pub(crate) fn play(sim: &mut Sim<Game>, limit: Time) -> Result<Vec<Seen>, Error> {
    let mut events = Vec::new();
    while let Some(fired) = sim.step_until(limit)? {
        events.extend(seen(&fired));
        handle_in(sim, fired)?;
    }
    Ok(events)
}

pub(crate) fn handle_in(sim: &mut Sim<Game>, fired: Fired<Game>) -> Result<(), Error> {
    let (world, scheduler) = sim.parts();
    handle(world, scheduler, fired)
}

/// Handles the next event.
pub(crate) fn step(sim: &mut Sim<Game>) -> Outcome {
    let fired = sim.step()?.ok_or("the game died out")?;
    Ok(handle_in(sim, fired)?)
}

fn first_critter(world: &mut World) -> Option<Entity> {
    world
        .query_mut::<Entity>()
        .with::<&Energy>()
        .into_iter()
        .next()
}

fn hatch(world: &mut World, scheduler: &mut Scheduler<Game>, seed: u64) {
    let critter = (Energy(1.0), Dice(Pcg32::seed_from_u64(seed)), Sprite(7));
    scheduler
        .spawn(world, critter)
        .set_after(Span::from_millis(10), Game::Act);
}

fn handle(
    world: &mut World,
    scheduler: &mut Scheduler<Game>,
    fired: Fired<Game>,
) -> Result<(), Error> {
    let me = fired.entity;
    match fired.event {
        Game::Act => act(world, scheduler, me)?,
        Game::Pulse => world.get::<&mut Energy>(me)?.0 *= 0.9,
        Game::Poke(amount) => world.get::<&mut Energy>(me)?.0 += amount,
        Game::Hatch(count) => (0..count).for_each(|seed| hatch(world, scheduler, seed.into())),
        Game::PokeFirst => {
            first_critter(world).and_then(|first| scheduler.send(world, first, Game::Poke(0.5)));
        }
        Game::Render | Game::Sound => {}
    }
    Ok(())
}

fn act(world: &mut World, scheduler: &mut Scheduler<Game>, me: Entity) -> Result<(), Error> {
    let (dice, energy) = world.query_one_mut::<(&mut Dice, &Energy)>(me)?;
    let (choice, share) = (dice.0.random_range(0..9u32), dice.0.random::<f64>());
    // Whole hundredths of a second, so that many events tie.
    let delay = Span::from_millis(10) * (1 + (energy.0 * 1e9) as u64 % 3 + u64::from(choice));
    let seed = dice.0.random();
    let (first, crowd) = (first_critter(world), world.len());
    let mut timers = scheduler.on(world, me)?;
    timers.set_after(delay, Game::Act);
    match choice {
        0 => timers.set_repeat(delay, delay, 3, Game::Pulse)?,
        1 => timers.set_rate(0.5 + share)?,
        2 => _ = timers.send_after(Span::from_millis(5), Game::Sound),
        3 if crowd < 30 => hatch(world, scheduler, seed),
        4 if crowd > 8 => world.despawn(me)?,
        5 => world.insert_one(me, Angry)?,
        6 => _ = world.remove_one::<Angry>(me),
        _ => _ = first.and_then(|first| scheduler.send(world, first, Game::Poke(share))),
    }
    Ok(())
}

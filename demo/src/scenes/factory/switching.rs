//! Going between scripts and the frame loop's countdowns: to draw, to rebuild a line, and to switch loops.

use anyhow::Result;
use hecs_desk::hecs::{Component, Entity, EntityRef, World};
use hecs_desk::script::{self, Status};
use hecs_desk::sleep::{Level, Levels, Timing};
use hecs_desk::{Scheduled, Time, store};

use super::model::{FactoryEvent as Event, Game};
use super::parts::*;
use super::sleeping::{eat, pack, supply, work};
use crate::scene::{Loop, get};

/// A component that a script leaves behind while it runs.
pub(super) trait Scripted: Component + Copy {
    /// As the frame loop would have it.
    fn catch_up(&mut self, entity: EntityRef<'_>, now: Time);

    fn read(entity: EntityRef<'_>, now: Time) -> Option<Self> {
        let mut value = *entity.get::<&Self>()?;
        value.catch_up(entity, now);
        Some(value)
    }

    /// Brings the component up to date, and stops the script.
    fn pause(sim: &mut Game, entity: Entity) -> Result<()> {
        if let Some(value) = Self::read(sim.world().entity(entity)?, sim.now()) {
            *get::<Self>(sim, entity)? = value;
            sim.stop_script(entity)?;
        }
        Ok(())
    }
}

/// The seconds that the script has yet to sleep, if it does.
fn left(entity: EntityRef<'_>, script: Option<Status>, now: Time) -> Option<f32> {
    let timer = script.filter(|it| it.place.starts_with("sleep"))?.timer;
    let left = entity.get::<&Scheduled<Event>>()?.remaining(timer, now)?;
    Some(left.as_secs_f64() as f32)
}

impl Scripted for Machine {
    fn catch_up(&mut self, entity: EntityRef<'_>, now: Time) {
        let script = script::stack::<Event>(entity).next();
        match script.map_or("", |it| it.place) {
            place if place.starts_with("take") => self.state = State::Starved,
            place if place.starts_with("put") => self.state = State::Blocked,
            _ => {}
        }
        if let Some(left) = left(entity, script, now).filter(|&it| it > 0.0) {
            (self.state, self.left) = (State::Working, left);
        } else if script.is_some_and(|it| it.place.starts_with("sleep")) {
            self.state = State::Blocked;
        }
    }
}

impl Scripted for Worker {
    fn catch_up(&mut self, entity: EntityRef<'_>, now: Time) {
        let job = script::stack::<Event>(entity).next();
        self.left = left(entity, job, now).unwrap_or(self.left);
        self.eating = job.map_or(self.eating, |it| it.is_interrupted);
        if let Ok((levels, scheduled)) = entity.query::<(&Levels<Event>, &Scheduled<Event>)>().get()
        {
            self.food = levels
                .get(FOOD)
                .map_or(self.food, |it| it.value(scheduled, now) as f32);
        }
    }
}

impl Scripted for District {
    fn catch_up(&mut self, entity: EntityRef<'_>, now: Time) {
        self.left = left(entity, script::stack::<Event>(entity).next(), now).unwrap_or(self.left);
        if let Ok((timing, scheduled)) = entity.query::<(&Timing, &Scheduled<Event>)>().get() {
            let lag = timing.behind(scheduled, now);
            let hastes = timing
                .slows()
                .map(|(rate, end)| (rate - 1.0) * (end + lag - now).as_secs_f64());
            self.behind += (lag.as_secs_f64() + hastes.sum::<f64>()) as f32;
        }
    }
}

pub(super) fn resume_machine(sim: &mut Game, entity: Entity) -> Result<()> {
    let machine = get::<Machine>(sim, entity)?;
    machine.left = match machine.state {
        State::Starved => machine.building.seconds().into(),
        State::Working => machine.left,
        State::Blocked => 0.0,
    };
    let script = work(*machine);
    Ok(sim.start(entity, script)?)
}

pub(super) fn resume_worker(sim: &mut Game, entity: Entity, packing: f32) -> Result<()> {
    let worker = *get::<Worker>(sim, entity)?;
    let food = Level::new(FOOD, worker.food.into()).with_slope(WORKING.into());
    sim.add_level(entity, food.falling_to(HUNGRY.into(), Event::Hungry))?;
    sim.start(entity, pack(worker.left, packing))?;
    if worker.eating || worker.food <= HUNGRY {
        sim.interrupt(entity, eat())?;
    }
    Ok(())
}

/// The time that the frame loop had yet to make up becomes a haste.
pub(super) fn resume_district(sim: &mut Game, entity: Entity) -> Result<()> {
    let behind = std::mem::take(&mut get::<District>(sim, entity)?.behind);
    if behind > 0.0 {
        (sim.clock_of(entity)?).slow(CATCH_UP.into(), span(behind / (CATCH_UP - 1.0)))?;
    }
    sim.start(entity, supply())?;
    set_clocks(sim, entity)
}

/// Makes a district's clock and its supply agree with what the player has chosen.
pub(super) fn set_clocks(sim: &mut Game, entity: Entity) -> Result<()> {
    let district = *get::<District>(sim, entity)?;
    match (get::<Timing>(sim, entity)?.is_frozen(), district.frozen) {
        (false, true) => sim.clock_of(entity)?.freeze()?,
        (true, false) => sim.clock_of(entity)?.catch_up(CATCH_UP.into())?,
        _ => {}
    }
    Ok(sim.flow(entity)?.throttle(district.power().into())?)
}

/// A store, with the count that the running loop keeps.
pub(super) fn read_store(world: &World, main_loop: Loop, entity: Entity) -> Option<Store> {
    let mut small = *world.get::<&Store>(entity).ok()?;
    if main_loop == Loop::Discrete {
        small.count = world.get::<&store::Store>(entity).ok()?.total() as u8;
    }
    Some(small)
}

/// Copies the count of the scripts' store into the frame loop's.
pub(super) fn copy_count(sim: &mut Game, entity: Entity) {
    if let Ok((small, store)) = sim
        .world_mut()
        .query_one_mut::<(&mut Store, &store::Store)>(entity)
    {
        small.count = store.total() as u8;
    }
}

/// Turns the frame loop's countdowns into scripts.
pub(super) fn start(sim: &mut Game, packing: f32) -> Result<()> {
    for entity in all::<Store>(sim) {
        let count = get::<Store>(sim, entity)?.count;
        sim.set_count(entity, u32::from(count))?;
    }
    all::<District>(sim).try_for_each(|it| resume_district(sim, it))?;
    all::<Worker>(sim).try_for_each(|it| resume_worker(sim, it, packing))?;
    all::<Machine>(sim).try_for_each(|it| resume_machine(sim, it))
}

/// Turns the scripts into countdowns.
pub(super) fn stop(sim: &mut Game) -> Result<()> {
    all::<Store>(sim).for_each(|it| copy_count(sim, it));
    all::<Machine>(sim).try_for_each(|it| Machine::pause(sim, it))?;
    for entity in all::<Worker>(sim) {
        Worker::pause(sim, entity)?;
        sim.level(entity, FOOD)?.remove();
    }
    for entity in all::<District>(sim) {
        District::pause(sim, entity)?;
        sim.clock_of(entity)?.thaw()?;
        sim.clock_of(entity)?.end_slows()?;
    }
    Ok(())
}

pub(super) fn all<T: Component>(sim: &mut Game) -> std::vec::IntoIter<Entity> {
    Vec::from_iter(sim.world_mut().query_mut::<Entity>().with::<&T>()).into_iter()
}

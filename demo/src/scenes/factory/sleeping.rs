//! The factory on events. A machine has one: the end of its job, or a wait on a store.

use anyhow::Result;
use hecs_desk::hecs::{Component, Entity, EntityRef};
use hecs_desk::sleep::{Level, Levels, Timing};
use hecs_desk::{Scheduled, Span, Time};

use super::model::{FactoryEvent as Event, FactoryEventKind as Kind, Game};
use super::parts::*;
use crate::scene::get;

const FOOD: &str = "food";

/// A machine has done its job, or was woken. It goes on as far as it can.
pub(super) fn go_on(sim: &mut Game, entity: Entity, office: Entity) -> Result<()> {
    let machine = *get::<Machine>(sim, entity)?;
    if machine.state != State::Starved {
        if !put(sim, machine.to)? {
            return sleep(sim, entity, State::Blocked, machine.to, Event::Room);
        }
        if machine.finishes {
            get::<Office>(sim, office)?.made += u64::from(Store::BATCH);
        }
    }
    if machine.building != Building::Mine && !take(sim, machine.from)? {
        return sleep(sim, entity, State::Starved, machine.from, Event::Goods);
    }
    let (mut timers, machine) = sim.on_query::<&mut Machine>(entity)?;
    machine.state = State::Working;
    timers.set_after(
        Span::from_secs(machine.building.seconds().into()),
        Event::Done,
    );
    Ok(())
}

fn sleep(
    sim: &mut Game,
    machine: Entity,
    state: State,
    store: Option<Entity>,
    until: Event,
) -> Result<()> {
    get::<Machine>(sim, machine)?.state = state;
    Ok(sim.wait(machine, store.as_slice(), Span::FOREVER, until)?)
}

fn put(sim: &mut Game, into: Option<Entity>) -> Result<bool> {
    let Some(entity) = into else { return Ok(false) };
    let store = get::<Store>(sim, entity)?;
    let done = store.put();
    if done && store.has_goods() {
        sim.wake_one(entity, Kind::Goods);
    }
    Ok(done)
}

fn take(sim: &mut Game, from: Option<Entity>) -> Result<bool> {
    let Some(entity) = from else { return Ok(false) };
    let store = get::<Store>(sim, entity)?;
    let done = store.take();
    if done && store.has_room() {
        sim.wake_one(entity, Kind::Room);
    }
    Ok(done)
}

/// Has a sleeper look again, at stores that may be new to it. The event takes the place of its wait.
pub(super) fn nudge(sim: &mut Game, machine: Entity) -> Result<()> {
    let (mut timers, machine) = sim.on_query::<&Machine>(machine)?;
    match machine.state {
        State::Starved => timers.set_after(Span::ZERO, Event::Goods),
        State::Blocked => timers.set_after(Span::ZERO, Event::Room),
        State::Working => {}
    }
    Ok(())
}

pub(super) fn pack(sim: &mut Game, worker: Entity) {
    if let Some(chest) = Worker::pack(sim.world_mut(), worker) {
        sim.wake_all(chest, Kind::Room);
    }
}

/// A meal holds up the worker's job, which then goes on from where it was.
pub(super) fn set_eating(sim: &mut Game, entity: Entity, eating: bool) -> Result<()> {
    let (mut timers, worker) = sim.on_query::<&mut Worker>(entity)?;
    worker.eating = eating;
    match eating {
        true => timers.suspend(Kind::Packed),
        false => timers.resume(Kind::Packed),
    };
    let slope = if eating { EATING } else { WORKING };
    Ok(sim.level(entity, FOOD)?.set_slope(slope.into())?)
}

pub(super) fn set_packing(sim: &mut Game, seconds: f32) -> Result<()> {
    for (worker, _) in all::<Worker>(sim) {
        sim.on(worker)?.retime(Kind::Packed, span(seconds))?;
    }
    Ok(())
}

pub(super) fn turn_grid(sim: &mut Game, entity: Entity) -> Result<()> {
    let (mut timers, district) = sim.on_query::<&mut District>(entity)?;
    timers.set_after(span(district.turn()), Event::Brownout);
    set_clocks(sim, entity)
}

/// Makes the clocks of a district and its grid agree with its `District`. All others follow these two.
pub(super) fn set_clocks(sim: &mut Game, entity: Entity) -> Result<()> {
    let (district, timing) = sim
        .world_mut()
        .query_one_mut::<(&District, &Timing)>(entity)?;
    let (district, was_frozen) = (*district, timing.is_frozen());
    match (was_frozen, district.frozen) {
        (false, true) => sim.clock_of(entity)?.freeze()?,
        (true, false) => sim.clock_of(entity)?.catch_up(CATCH_UP.into())?,
        _ => {}
    }
    Ok(sim.set_rate(district.grid, district.power().into())?)
}

/// Turns the frame loop's countdowns into events.
pub(super) fn start(sim: &mut Game, packing: f32) -> Result<()> {
    for (entity, district) in all::<District>(sim) {
        sim.on(entity)?
            .set_after(span(district.left), Event::Brownout);
        set_clocks(sim, entity)?;
    }
    for (entity, worker) in all::<Worker>(sim) {
        sim.on(entity)?
            .set_every(span(worker.left), span(packing), Event::Packed)?;
        let food = Level::new(FOOD, worker.food.into())
            .falling_to(HUNGRY.into(), Event::Hungry)
            .rising_to(FULL.into(), Event::Fed);
        sim.add_level(entity, food)?;
        set_eating(sim, entity, worker.eating)?;
    }
    for (entity, machine) in all::<Machine>(sim) {
        match machine.state {
            State::Working => sim.on(entity)?.set_after(span(machine.left), Event::Done),
            State::Starved | State::Blocked => nudge(sim, entity)?,
        }
    }
    Ok(())
}

/// Turns the events into countdowns.
pub(super) fn stop(sim: &mut Game) -> Result<()> {
    let now = sim.now();
    for (entity, mut district) in all::<District>(sim) {
        let found = sim.world().entity(entity)?;
        district.left = left(found, Kind::Brownout, now).unwrap_or(district.left);
        sim.world_mut().insert_one(entity, district)?;
        sim.clock_of(entity)?.thaw()?;
        sim.cancel_all(entity)?;
    }
    for (entity, mut worker) in all::<Worker>(sim) {
        let found = sim.world().entity(entity)?;
        worker.left = left(found, Kind::Packed, now).unwrap_or(worker.left);
        worker.food = food(found, now).unwrap_or(worker.food);
        sim.world_mut().insert_one(entity, worker)?;
        sim.level(entity, FOOD)?.remove();
        sim.cancel_all(entity)?;
    }
    for (entity, _) in all::<Machine>(sim) {
        let left = left(sim.world().entity(entity)?, Kind::Done, now);
        let (mut timers, machine) = sim.on_query::<&mut Machine>(entity)?;
        machine.left = left.unwrap_or(0.0);
        timers.cancel_all();
    }
    Ok(())
}

/// The seconds until an event, on its entity's clock. This and the next two are `None` under the frame loop.
pub(super) fn left(entity: EntityRef<'_>, kind: Kind, now: Time) -> Option<f32> {
    let left = entity.get::<&Scheduled<Event>>()?.remaining(kind, now)?;
    Some(left.as_secs_f64() as f32)
}

pub(super) fn food(worker: EntityRef<'_>, now: Time) -> Option<f32> {
    let mut query = worker.query::<(&Levels<Event>, &Scheduled<Event>)>();
    let (levels, scheduled) = query.get().ok()?;
    Some(levels.get(FOOD)?.value(scheduled, now) as f32)
}

/// The seconds that a district has to make up.
pub(super) fn behind(district: EntityRef<'_>, now: Time) -> Option<f32> {
    let mut query = district.query::<(&Timing, &Scheduled<Event>)>();
    let (timing, scheduled) = query.get().ok()?;
    Some(timing.behind(scheduled, now).as_secs_f64() as f32).filter(|&behind| behind > 0.0)
}

fn all<T: Component + Copy>(sim: &mut Game) -> Vec<(Entity, T)> {
    let query = sim.world_mut().query_mut::<(Entity, &T)>();
    query
        .into_iter()
        .map(|(entity, it)| (entity, *it))
        .collect()
}

fn span(seconds: f32) -> Span {
    Span::from_secs_f64(seconds.into())
}

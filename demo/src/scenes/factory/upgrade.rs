//! Opening the saves and recordings of version 0, in which the factory ran on timers and waits.

use anyhow::Result;
use hecs_desk::hecs::Entity;
use hecs_desk::save::Schema;
use hecs_desk::sleep::{ClockEvent, Waiters};
use hecs_desk::{Error, Time};
use serde::Deserialize;

use super::model::{Factory, FactoryEvent as Event, FactoryEventKind as Kind, Game};
use super::parts::*;
use super::switching::{self, Scripted, all};
use super::{floor, links};
use crate::scene::{Loop, Model, Shell, get, only};

#[derive(Deserialize)]
enum OldEvent {
    Done,
    Goods,
    Room,
    Packed,
    Hungry,
    Fed,
    Brownout,
    Step,
    Clock(ClockEvent),
    Shell(Shell),
    Place(Tile, Building),
    Remove(Tile),
    Cut(bool),
    Freeze(bool),
    Packing(f32),
    Switch(Loop),
}

pub(super) fn add(schema: Schema<Event>) -> Schema<Event> {
    let schema = schema.version(1).upgrade_events(0, |old| {
        Some(match old {
            OldEvent::Goods | OldEvent::Room | OldEvent::Fed => return None,
            // `Step` holds the countdowns until the world's upgrade has read them.
            OldEvent::Done | OldEvent::Packed | OldEvent::Brownout | OldEvent::Step => Event::Step,
            OldEvent::Hungry => Event::Hungry,
            OldEvent::Clock(it) => Event::Clock(it),
            OldEvent::Shell(it) => Event::Shell(it),
            OldEvent::Place(tile, building) => Event::Place(tile, building),
            OldEvent::Remove(tile) => Event::Remove(tile),
            OldEvent::Cut(it) => Event::Cut(it),
            OldEvent::Freeze(it) => Event::Freeze(it),
            OldEvent::Packing(it) => Event::Packing(it),
            OldEvent::Switch(it) => Event::Switch(it),
        })
    });
    schema.upgrade_world(0, |sim| world(sim).map_err(Error::other))
}

fn world(sim: &mut Game) -> Result<()> {
    Factory::install(sim);
    for entity in all::<Store>(sim) {
        let store = get::<Store>(sim, entity)?.for_scripts()?;
        sim.world_mut().insert_one(entity, store)?;
        sim.world_mut().remove_one::<Waiters>(entity).ok();
    }
    for entity in all::<Machine>(sim) {
        let left = take_countdown(sim, entity)?;
        let machine = get::<Machine>(sim, entity)?;
        machine.left = left.unwrap_or(machine.left);
        if let (Building::Assembler, Some(inlet), Some(outlet)) =
            (machine.building, machine.from, machine.to)
        {
            sim.world_mut()
                .insert_one(entity, Hoppers(inlet, Some(outlet)))?;
        }
    }
    for entity in all::<Worker>(sim) {
        Worker::pause(sim, entity)?;
        if let Some(left) = take_countdown(sim, entity)? {
            get::<Worker>(sim, entity)?.left = left;
        }
    }
    for entity in all::<District>(sim) {
        if let Some(left) = take_countdown(sim, entity)? {
            get::<District>(sim, entity)?.left = left;
        }
        let District { number, grid, .. } = *get::<District>(sim, entity)?;
        sim.world_mut().insert_one(grid, Grid(number))?;
        sim.set_rate(grid, 1.0)?;
        floor::wire(sim, entity, grid)?;
        (0..LINES as u8).try_for_each(|line| links::link(sim, entity, line, true).map(drop))?;
    }
    let office = get::<Office>(sim, only::<Office>(sim.world())?)?.clone();
    match office.main_loop {
        Loop::Discrete => switching::start(sim, office.packing),
        _ => Ok(()),
    }
}

fn take_countdown(sim: &mut Game, entity: Entity) -> Result<Option<f32>> {
    let (now, mut timers): (Time, _) = (sim.now(), sim.on(entity)?);
    let left = timers.scheduled().remaining(Kind::Step, now);
    timers.cancel(Kind::Step);
    Ok(left.map(|it| it.as_secs_f64() as f32))
}

//! Creeps: how they leave the cave, walk, suffer and go.

use anyhow::Result;
use hecs_desk::contact::{Body, DVec2, Shape};
use hecs_desk::hecs::Entity;
use hecs_desk::{Sim, Span};
use serde::{Deserialize, Serialize};

use super::event::{DefenceEvent, DefenceEventKind};
use super::puff::{Look, puff};
use super::rules::{
    CHILL, CREEPS, DOSE_PERIOD, DOSES, Design, HEALING, SHOTS, Species, TOWERS, WAGES, WAVES,
    Weapon,
};
use super::valley::{Outcome, Valley, settle};
use crate::scene::get;

/// Between the starts of two columns of one wave.
const COLUMN_GAP: Span = Span::from_secs(4);

/// Creeps of one species that are still in the cave. The repeats left of its `March` say how many.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Column {
    valley: Entity,
    species: Species,
    wave: u8,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Creep {
    valley: Entity,
    pub(super) species: Species,
    pub(super) health: u32,
    pub(super) full_health: u32,
    /// The number of the corner that it is walking to, and where that is.
    pub(super) leg: u8,
    pub(super) goal: DVec2,
    /// The strength of the last poison that it took.
    dose: u32,
}

pub(super) fn send_wave(sim: &mut Sim<DefenceEvent>, entity: Entity) -> Result<()> {
    let valley = get::<Valley>(sim, entity)?;
    let Some(&columns) = WAVES.get(usize::from(valley.wave)) else {
        return Ok(());
    };
    valley.wave += 1;
    valley.foes += columns.iter().map(|column| column.1).sum::<u32>();
    valley.earn(WAGES);
    let wave = valley.wave;
    for (place, &(species, count)) in (0..).zip(columns) {
        muster(sim, entity, species, wave, count, COLUMN_GAP * place)?;
    }
    Ok(())
}

fn muster(
    sim: &mut Sim<DefenceEvent>,
    valley: Entity,
    species: Species,
    wave: u8,
    count: u32,
    delay: Span,
) -> Result<()> {
    let column = Column {
        valley,
        species,
        wave,
    };
    let spacing = Span::from_millis(species.traits().spacing);
    let mut timers = sim.spawn((column,));
    Ok(timers.set_repeat(delay, spacing, count, DefenceEvent::March)?)
}

pub(super) fn march(sim: &mut Sim<DefenceEvent>, entity: Entity) -> Result<()> {
    let (timers, &column) = sim.on_query::<&Column>(entity)?;
    let is_last = !timers.scheduled().contains(DefenceEventKind::March);
    let is_over = get::<Valley>(sim, column.valley)?.outcome != Outcome::Playing;
    if is_last || is_over {
        sim.despawn(entity)?;
    }
    if !is_over {
        spawn_creep(sim, column.valley, column.species, column.wave)?;
    }
    Ok(())
}

pub(super) fn spawn_creep(
    sim: &mut Sim<DefenceEvent>,
    valley: Entity,
    species: Species,
    wave: u8,
) -> Result<Entity> {
    let map = &get::<Valley>(sim, valley)?.map;
    let (at, health) = (map.cave(), species.health(wave, map.menace()));
    let creep = Creep {
        valley,
        species,
        health,
        full_health: health,
        leg: 0,
        goal: at,
        dose: 0,
    };
    // A shot may be flying past the cave.
    let shape = Shape::disc(at, species.traits().radius)
        .layers(CREEPS, SHOTS | TOWERS)
        .may_overlap();
    let entity = sim.contact()?.spawn(shape, (creep,))?;
    turn(sim, entity)?;
    Ok(entity)
}

pub(super) fn turn(sim: &mut Sim<DefenceEvent>, entity: Entity) -> Result<()> {
    let creep = *get::<Creep>(sim, entity)?;
    let (leg, traits) = (creep.leg.saturating_add(1), creep.species.traits());
    let map = &get::<Valley>(sim, creep.valley)?.map;
    let Some(goal) = map.corners().nth(leg.into()) else {
        remove(sim, entity, Look::Breach(traits.harm))?;
        return settle(sim, creep.valley, 0, traits.harm);
    };
    *get::<Creep>(sim, entity)? = Creep { leg, goal, ..creep };
    // The timer and the motion both run on the creep's own clock, so frost cannot part them.
    let trip = sim.contact()?.head_for(entity, goal, traits.speed)?;
    let mut timers = sim.on(entity)?;
    timers.set_after(trip, DefenceEvent::Turn);
    Ok(())
}

pub(super) fn suffer(sim: &mut Sim<DefenceEvent>, entity: Entity, design: Design) -> Result<()> {
    let now = sim.now();
    let (timers, creep) = sim.on_query::<&mut Creep>(entity)?;
    // On the world's clock, frost neither prolongs itself nor slows poison.
    let mut timers = timers.on_world_clock();
    let softness = creep.species.traits().softness;
    match design.weapon {
        Weapon::Poison => {
            let is_poisoned = timers.scheduled().contains(DefenceEventKind::Dose);
            if !is_poisoned || design.damage() >= creep.dose {
                creep.dose = design.damage();
                // A fresh course keeps the beat of the old, or many towers would put it off for ever.
                let next = timers.scheduled().remaining(DefenceEventKind::Dose, now);
                let dose = DefenceEvent::Dose(creep.dose);
                timers.set_repeat(next.unwrap_or(DOSE_PERIOD), DOSE_PERIOD, DOSES, dose)?;
            }
            return Ok(());
        }
        Weapon::Frost if design.chill() <= timers.scheduled().rate() => {
            timers.set_after(CHILL, DefenceEvent::Thaw);
            sim.set_rate(entity, design.chill())?;
        }
        Weapon::Frost | Weapon::Crossbow => {}
    }
    hurt(sim, entity, design.damage() * softness / 100)
}

pub(super) fn hurt(sim: &mut Sim<DefenceEvent>, entity: Entity, damage: u32) -> Result<()> {
    let (mut timers, creep) = sim.on_query::<&mut Creep>(entity)?;
    creep.health = creep.health.saturating_sub(damage);
    if creep.health > 0 {
        if creep.species == Species::Troll {
            timers.set_unless_pending(Span::from_secs(1), DefenceEvent::Heal);
        }
        return Ok(());
    }
    // Its pending turn, doses and thaw go with it.
    let (valley, species) = (creep.valley, creep.species);
    remove(sim, entity, Look::Death(species))?;
    settle(sim, valley, species.traits().bounty, 0)
}

pub(super) fn heal(sim: &mut Sim<DefenceEvent>, entity: Entity) -> Result<()> {
    let (mut timers, creep) = sim.on_query::<&mut Creep>(entity)?;
    let healed = creep.health.saturating_add(creep.full_health / HEALING);
    creep.health = healed.min(creep.full_health);
    if creep.health < creep.full_health {
        timers.set_after(Span::from_secs(1), DefenceEvent::Heal);
    }
    Ok(())
}

pub(super) fn thaw(sim: &mut Sim<DefenceEvent>, entity: Entity) -> Result<()> {
    // The console can send this to anything.
    get::<Creep>(sim, entity)?;
    Ok(sim.set_rate(entity, 1.0)?)
}

fn remove(sim: &mut Sim<DefenceEvent>, entity: Entity, look: Look) -> Result<()> {
    let now = sim.now();
    let at = get::<Body>(sim, entity)?.position(now);
    puff(sim, at, look);
    Ok(sim.despawn(entity)?)
}

//! All that a player can do. The user and the built-in player send the same messages.

use anyhow::Result;
use hecs_desk::hecs::Entity;
use hecs_desk::{Scheduled, Sim, Span, Time};

use super::event::{DefenceEvent, DefenceEventKind, Order};
use super::map::Cell;
use super::puff::{Look, Refusal, puff};
use super::rules::{THINKING, WAVE_PERIOD, Weapon};
use super::towers::{Tower, raise_tower};
use super::valley::{Outcome, Valley};
use crate::scene::get;

/// The gold for calling the next wave: one for each whole second gained. `None` if there is no wave to call.
pub(super) fn call_bonus(timers: &Scheduled<DefenceEvent>, now: Time) -> Option<u32> {
    let gained = timers.remaining(DefenceEventKind::Wave, now)?;
    Some(gained.as_secs_f64() as u32)
}

pub(super) fn obey(sim: &mut Sim<DefenceEvent>, entity: Entity, order: Order) -> Result<()> {
    if get::<Valley>(sim, entity)?.outcome != Outcome::Playing {
        return Ok(());
    }
    let (cell, look) = match order {
        Order::Build(weapon, cell) => (cell, build(sim, entity, weapon, cell)?),
        Order::Upgrade(cell) => (cell, upgrade(sim, entity, cell)?),
        Order::Sell(cell) => (cell, sell(sim, entity, cell)?),
        Order::Call => return call(sim, entity),
        Order::Autoplay(on) => return set_autoplay(sim, entity, on),
    };
    let at = get::<Valley>(sim, entity)?.map.centre(cell);
    puff(sim, at, look);
    Ok(())
}

fn build(sim: &mut Sim<DefenceEvent>, entity: Entity, weapon: Weapon, cell: Cell) -> Result<Look> {
    let (valley, design) = (get::<Valley>(sim, entity)?, weapon.basic());
    if !valley.is_free(cell) {
        return Ok(Look::Refused(Refusal::NoRoom));
    }
    let Some(gold) = valley.gold.checked_sub(design.worth()) else {
        return Ok(Look::Refused(Refusal::NoGold));
    };
    valley.gold = gold;
    let at = valley.map.centre(cell);
    let tower = raise_tower(sim, at, design)?;
    get::<Valley>(sim, entity)?.towers.push((cell, tower));
    Ok(Look::Built)
}

fn upgrade(sim: &mut Sim<DefenceEvent>, entity: Entity, cell: Cell) -> Result<Look> {
    let Some(tower) = get::<Valley>(sim, entity)?.tower_at(cell) else {
        return Ok(Look::Refused(Refusal::NoTower));
    };
    let old = get::<Tower>(sim, tower)?.design;
    let Some((new, price)) = old.upgraded().zip(old.upgrade_price()) else {
        return Ok(Look::Refused(Refusal::TopLevel));
    };
    let valley = get::<Valley>(sim, entity)?;
    let Some(gold) = valley.gold.checked_sub(price) else {
        return Ok(Look::Refused(Refusal::NoGold));
    };
    valley.gold = gold;
    get::<Tower>(sim, tower)?.design = new;
    sim.contact()?.set_radius(tower, new.range())?;
    Ok(Look::Built)
}

fn sell(sim: &mut Sim<DefenceEvent>, entity: Entity, cell: Cell) -> Result<Look> {
    let Some(tower) = get::<Valley>(sim, entity)?.tower_at(cell) else {
        return Ok(Look::Refused(Refusal::NoTower));
    };
    let refund = get::<Tower>(sim, tower)?.design.refund();
    sim.despawn(tower)?;
    let valley = get::<Valley>(sim, entity)?;
    valley.towers.retain(|built| built.1 != tower);
    valley.earn(refund);
    Ok(Look::Gold(refund))
}

fn call(sim: &mut Sim<DefenceEvent>, entity: Entity) -> Result<()> {
    let now = sim.now();
    let (mut timers, valley) = sim.on_query::<&mut Valley>(entity)?;
    let waves = timers.scheduled().repeats(DefenceEventKind::Wave);
    let Some((waves, bonus)) = waves.zip(call_bonus(timers.scheduled(), now)) else {
        return Ok(());
    };
    timers.set_repeat(Span::ZERO, WAVE_PERIOD, waves, DefenceEvent::Wave)?;
    valley.earn(bonus);
    let cave = valley.map.cave();
    puff(sim, cave, Look::Gold(bonus));
    Ok(())
}

fn set_autoplay(sim: &mut Sim<DefenceEvent>, entity: Entity, on: bool) -> Result<()> {
    let (mut timers, valley) = sim.on_query::<&mut Valley>(entity)?;
    valley.autoplay = on;
    if on {
        timers.set_every(Span::ZERO, THINKING, DefenceEvent::Think)?;
    } else {
        timers.cancel(DefenceEventKind::Think);
    }
    Ok(())
}

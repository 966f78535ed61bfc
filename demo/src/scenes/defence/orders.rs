//! All that a player can do. The user and the built-in player send the same messages.

use anyhow::Result;
use hecs_desk::contact;
use hecs_desk::hecs::Entity;
use hecs_desk::{Event, Scheduled, Span, Time};
use serde::{Deserialize, Serialize};

use super::map::Cell;
use super::model::{DefenceEvent, DefenceEventKind, Game};
use super::player::THINKING;
use super::puff::Look;
use super::rules::{WAVE_PERIOD, Weapon};
use super::towers::Tower;
use super::valley::{Outcome, Valley};

/// A message to a valley. One that cannot be carried out changes nothing, and the map shows why.
#[derive(Clone, Copy, Debug, Event, Serialize, Deserialize)]
pub enum Order {
    /// Builds a tower on a tile of grass.
    Build(Weapon, Cell),
    /// Raises a tower by one level.
    Upgrade(Cell),
    /// Takes a tower down, for most of its price.
    Sell(Cell),
    /// Brings on the next wave now, for a bonus.
    Call,
    /// Hands the valley to the built-in player, or takes it back.
    Autoplay(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Refusal {
    NoGold,
    NoRoom,
    NoTower,
    TopLevel,
}

/// The gold for calling the next wave: one for each whole second gained. `None` if there is no wave to call.
pub(super) fn call_bonus(timers: &Scheduled<DefenceEvent>, now: Time) -> Option<u32> {
    let gained = timers.remaining(DefenceEventKind::Wave, now)?;
    Some(gained.as_secs_f64() as u32)
}

impl Game<'_> {
    pub(super) fn obey(&mut self, entity: Entity, order: Order) -> Result<()> {
        if self.get::<Valley>(entity)?.outcome != Outcome::Playing {
            return Ok(());
        }
        let (cell, look) = match order {
            Order::Build(weapon, cell) => (cell, self.build(entity, weapon, cell)?),
            Order::Upgrade(cell) => (cell, self.upgrade(entity, cell)?),
            Order::Sell(cell) => (cell, self.sell(entity, cell)?),
            Order::Call => return self.call(entity),
            Order::Autoplay(on) => return self.set_autoplay(entity, on),
        };
        let at = self.get::<Valley>(entity)?.map.centre(cell);
        self.puff(at, look);
        Ok(())
    }

    fn build(&mut self, entity: Entity, weapon: Weapon, cell: Cell) -> Result<Look> {
        let (valley, design) = (self.get::<Valley>(entity)?, weapon.basic());
        if !valley.is_free(cell) {
            return Ok(Look::Refused(Refusal::NoRoom));
        }
        let Some(gold) = valley.gold.checked_sub(design.worth()) else {
            return Ok(Look::Refused(Refusal::NoGold));
        };
        valley.gold = gold;
        let at = valley.map.centre(cell);
        let tower = self.raise_tower(at, design)?;
        self.get::<Valley>(entity)?.towers.push((cell, tower));
        Ok(Look::Built)
    }

    fn upgrade(&mut self, entity: Entity, cell: Cell) -> Result<Look> {
        let Some(tower) = self.get::<Valley>(entity)?.tower_at(cell) else {
            return Ok(Look::Refused(Refusal::NoTower));
        };
        let old = self.get::<Tower>(tower)?.design;
        let Some((new, price)) = old.upgraded().zip(old.upgrade_price()) else {
            return Ok(Look::Refused(Refusal::TopLevel));
        };
        let valley = self.get::<Valley>(entity)?;
        let Some(gold) = valley.gold.checked_sub(price) else {
            return Ok(Look::Refused(Refusal::NoGold));
        };
        valley.gold = gold;
        self.get::<Tower>(tower)?.design = new;
        contact::set_radius(self.world, self.scheduler, tower, new.range())?;
        Ok(Look::Built)
    }

    fn sell(&mut self, entity: Entity, cell: Cell) -> Result<Look> {
        let Some(tower) = self.get::<Valley>(entity)?.tower_at(cell) else {
            return Ok(Look::Refused(Refusal::NoTower));
        };
        let refund = self.get::<Tower>(tower)?.design.refund();
        contact::despawn(self.world, self.scheduler, tower)?;
        let valley = self.get::<Valley>(entity)?;
        valley.towers.retain(|built| built.1 != tower);
        valley.earn(refund);
        Ok(Look::Gold(refund))
    }

    fn call(&mut self, entity: Entity) -> Result<()> {
        let (mut timers, valley) = self.scheduler.on_query::<&mut Valley>(self.world, entity)?;
        let waves = timers.scheduled().repeats(DefenceEventKind::Wave);
        let Some((waves, bonus)) = waves.zip(call_bonus(timers.scheduled(), self.now)) else {
            return Ok(());
        };
        timers.set_repeat(Span::ZERO, WAVE_PERIOD, waves, DefenceEvent::Wave)?;
        valley.earn(bonus);
        let cave = valley.map.cave();
        self.puff(cave, Look::Gold(bonus));
        Ok(())
    }

    fn set_autoplay(&mut self, entity: Entity, on: bool) -> Result<()> {
        let (mut timers, valley) = self.scheduler.on_query::<&mut Valley>(self.world, entity)?;
        valley.autoplay = on;
        if on {
            timers.set_every(Span::ZERO, THINKING, DefenceEvent::Think)?;
        } else {
            timers.cancel(DefenceEventKind::Think);
        }
        Ok(())
    }
}

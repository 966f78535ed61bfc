//! Creeps: how they leave the cave, walk, suffer and go.

use anyhow::Result;
use hecs_desk::Span;
use hecs_desk::contact::{self, DVec2, Shape};
use hecs_desk::hecs::Entity;
use serde::{Deserialize, Serialize};

use super::model::{DefenceEvent, DefenceEventKind, Game};
use super::puff::Look;
use super::rules::{
    CHILL, CREEPS, DOSE_PERIOD, DOSES, Design, HEALING, SHOTS, Species, TOWERS, Weapon,
};
use super::valley::{Outcome, Valley};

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

impl Game<'_> {
    pub(super) fn muster(
        &mut self,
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
        let mut timers = self.scheduler.spawn(self.world, (column,));
        Ok(timers.set_repeat(delay, spacing, count, DefenceEvent::March)?)
    }

    pub(super) fn march(&mut self, entity: Entity) -> Result<()> {
        let (timers, &column) = self.scheduler.on_query::<&Column>(self.world, entity)?;
        let is_last = !timers.scheduled().contains(DefenceEventKind::March);
        let is_over = self.get::<Valley>(column.valley)?.outcome != Outcome::Playing;
        if is_last || is_over {
            self.world.despawn(entity)?;
        }
        if !is_over {
            self.spawn_creep(column.valley, column.species, column.wave)?;
        }
        Ok(())
    }

    pub(super) fn spawn_creep(
        &mut self,
        valley: Entity,
        species: Species,
        wave: u8,
    ) -> Result<Entity> {
        let map = &self.get::<Valley>(valley)?.map;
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
        let entity = self
            .space
            .spawn(self.world, self.scheduler, shape, (creep,))?;
        self.turn(entity)?;
        Ok(entity)
    }

    pub(super) fn turn(&mut self, entity: Entity) -> Result<()> {
        let creep = *self.get::<Creep>(entity)?;
        let (leg, traits) = (creep.leg.saturating_add(1), creep.species.traits());
        let map = &self.get::<Valley>(creep.valley)?.map;
        let Some(goal) = map.corners().nth(leg.into()) else {
            self.remove(entity, Look::Breach(traits.harm))?;
            return self.settle(creep.valley, 0, traits.harm);
        };
        *self.get::<Creep>(entity)? = Creep { leg, goal, ..creep };
        // The timer and the motion both run on the creep's own clock, so frost cannot part them.
        let trip = contact::head_for(self.world, self.scheduler, entity, goal, traits.speed)?;
        let mut timers = self.scheduler.on(self.world, entity)?;
        timers.set_after(trip, DefenceEvent::Turn);
        Ok(())
    }

    pub(super) fn suffer(&mut self, entity: Entity, design: Design) -> Result<()> {
        let (timers, creep) = self.scheduler.on_query::<&mut Creep>(self.world, entity)?;
        // On the world's clock, frost neither prolongs itself nor slows poison.
        let mut timers = timers.on_world_clock();
        let softness = creep.species.traits().softness;
        match design.weapon {
            Weapon::Poison => {
                let is_poisoned = timers.scheduled().contains(DefenceEventKind::Dose);
                if !is_poisoned || design.damage() >= creep.dose {
                    creep.dose = design.damage();
                    // A fresh course keeps the beat of the old, or many towers would put it off for ever.
                    let next = timers
                        .scheduled()
                        .remaining(DefenceEventKind::Dose, self.now);
                    let dose = DefenceEvent::Dose(creep.dose);
                    timers.set_repeat(next.unwrap_or(DOSE_PERIOD), DOSE_PERIOD, DOSES, dose)?;
                }
                return Ok(());
            }
            Weapon::Frost if design.chill() <= timers.scheduled().rate() => {
                timers.set_after(CHILL, DefenceEvent::Thaw);
                contact::set_rate(self.world, self.scheduler, entity, design.chill())?;
            }
            Weapon::Frost | Weapon::Crossbow => {}
        }
        self.hurt(entity, design.damage() * softness / 100)
    }

    pub(super) fn hurt(&mut self, entity: Entity, damage: u32) -> Result<()> {
        let (mut timers, creep) = self.scheduler.on_query::<&mut Creep>(self.world, entity)?;
        creep.health = creep.health.saturating_sub(damage);
        if creep.health > 0 {
            if creep.species == Species::Troll {
                timers.set_unless_pending(Span::from_secs(1), DefenceEvent::Heal);
            }
            return Ok(());
        }
        // Its pending turn, doses and thaw go with it.
        let (valley, species) = (creep.valley, creep.species);
        self.remove(entity, Look::Death(species))?;
        self.settle(valley, species.traits().bounty, 0)
    }

    pub(super) fn heal(&mut self, entity: Entity) -> Result<()> {
        let (mut timers, creep) = self.scheduler.on_query::<&mut Creep>(self.world, entity)?;
        let healed = creep.health.saturating_add(creep.full_health / HEALING);
        creep.health = healed.min(creep.full_health);
        if creep.health < creep.full_health {
            timers.set_after(Span::from_secs(1), DefenceEvent::Heal);
        }
        Ok(())
    }

    pub(super) fn thaw(&mut self, entity: Entity) -> Result<()> {
        Ok(contact::set_rate(self.world, self.scheduler, entity, 1.0)?)
    }

    fn remove(&mut self, entity: Entity, look: Look) -> Result<()> {
        let at = self.position(entity)?;
        self.puff(at, look);
        Ok(contact::despawn(self.world, self.scheduler, entity)?)
    }
}

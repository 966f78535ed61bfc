//! Towers. A tower's body is a sensor, and with nothing in range it has no event pending.

use anyhow::Result;
use hecs_desk::contact::{self, Body, DVec2, Shape};
use hecs_desk::hecs::Entity;
use hecs_desk::{Scheduled, Span};
use serde::{Deserialize, Serialize};

use super::creeps::Creep;
use super::model::{DefenceEvent, DefenceEventKind, Game};
use super::rules::{CREEPS, Design, TOWERS, Weapon};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Tower {
    pub(super) design: Design,
    /// The direction of its last shot.
    pub(super) facing: DVec2,
}

impl Game<'_> {
    pub(super) fn raise_tower(&mut self, at: DVec2, design: Design) -> Result<Entity> {
        let tower = Tower {
            design,
            facing: DVec2::NEG_X,
        };
        // Creeps go by `contact::despawn`, which tells the sensor.
        let range = Shape::sensor(at, design.range())
            .layers(TOWERS, CREEPS)
            .roll_call(Span::FOREVER);
        Ok(self
            .space
            .spawn(self.world, self.scheduler, range, (tower,))?)
    }

    /// A tower that is reloading is awake already, and must not shoot early.
    pub(super) fn wake(&mut self, tower: Entity) -> Result<()> {
        let mut timers = self.scheduler.on(self.world, tower)?;
        timers.set_unless_pending(Span::ZERO, DefenceEvent::Aim);
        Ok(())
    }

    pub(super) fn aim(&mut self, entity: Entity) -> Result<()> {
        let design = self.get::<Tower>(entity)?.design;
        let Some(target) = self.choose_target(entity, design.weapon) else {
            return Ok(());
        };
        let (from, now) = (self.position(entity)?, self.now);
        let body = self.get::<Body>(target)?;
        let to = body.intercept(now, from, design.shot_speed());
        let to = to.unwrap_or(body.position(now));
        self.shoot(entity, design, from, to)?;

        let (mut timers, tower) = self.scheduler.on_query::<&mut Tower>(self.world, entity)?;
        tower.facing = (to - from).normalize_or(tower.facing);
        timers.set_after(design.reload(), DefenceEvent::Aim);
        Ok(())
    }

    /// The creep in range that is nearest to the keep. Frost and poison prefer one that is free of them.
    fn choose_target(&self, tower: Entity, weapon: Weapon) -> Option<Entity> {
        let rank = |entity: Entity| {
            let mut query = self
                .world
                .query_one::<(&Creep, &Body, &Scheduled<DefenceEvent>)>(entity);
            let (creep, body, timers) = query.get().ok()?;
            let is_fresh = match weapon {
                Weapon::Crossbow => true,
                Weapon::Frost => !timers.contains(DefenceEventKind::Thaw),
                Weapon::Poison => !timers.contains(DefenceEventKind::Dose),
            };
            let to_go = body.position(self.now).distance(creep.goal);
            Some(((is_fresh, creep.leg, -to_go), entity))
        };
        let ranked = contact::inside(self.world, tower)
            .into_iter()
            .filter_map(rank);
        let best = ranked.reduce(|best, next| if next.0 > best.0 { next } else { best });
        best.map(|best| best.1)
    }
}

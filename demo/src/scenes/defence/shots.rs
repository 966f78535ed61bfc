//! Shots. Each is a small disc that strikes the first creep in its way, which may not be its target.

use anyhow::Result;
use hecs_desk::Span;
use hecs_desk::contact::{self, DVec2, Shape};
use hecs_desk::hecs::Entity;
use serde::{Deserialize, Serialize};

use super::model::{DefenceEvent, Game};
use super::puff::Look;
use super::rules::{CREEPS, Design, SHOTS};

const RADIUS: f64 = 0.09;
/// How long a shot flies on past the point that it was aimed at.
const OVERSHOOT: Span = Span::from_millis(50);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Shot {
    pub(super) design: Design,
    tower: Entity,
}

impl Game<'_> {
    pub(super) fn shoot(
        &mut self,
        tower: Entity,
        design: Design,
        from: DVec2,
        to: DVec2,
    ) -> Result<()> {
        let shape = Shape::disc(from, RADIUS)
            .layers(SHOTS, CREEPS)
            .may_overlap();
        let shot = (Shot { design, tower },);
        let entity = self.space.spawn(self.world, self.scheduler, shape, shot)?;
        let trip = contact::head_for(self.world, self.scheduler, entity, to, design.shot_speed())?;
        let mut timers = self.scheduler.on(self.world, entity)?;
        timers.set_after(trip + OVERSHOOT, DefenceEvent::Land);
        Ok(())
    }

    /// Ends a shot's flight, on the creep that it `touched` or on the ground.
    pub(super) fn land(&mut self, entity: Entity, touched: Option<Entity>) -> Result<()> {
        let Shot { design, tower } = *self.get::<Shot>(entity)?;
        let at = self.position(entity)?;
        contact::despawn(self.world, self.scheduler, entity)?;
        let victims = match design.splash() {
            Some(splash) => {
                let near = self.space.within(self.world, self.now, at, splash, CREEPS);
                near.iter().map(|creep| creep.entity).collect()
            }
            None => Vec::from_iter(touched),
        };
        if !victims.is_empty() {
            self.puff(at, Look::Impact(design));
        }
        for creep in victims {
            let mut timers = self.scheduler.on(self.world, creep)?.sent_by(Some(tower));
            timers.send(DefenceEvent::Struck(design));
        }
        Ok(())
    }
}

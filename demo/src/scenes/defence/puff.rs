//! Short-lived marks on the map. They live in the world so that a replay or a scrub shows them too, and the
//! view animates each by the progress of its one timer.

use anyhow::Result;
use hecs_desk::Span;
use hecs_desk::contact::DVec2;
use hecs_desk::hecs::Entity;
use serde::{Deserialize, Serialize};

use super::model::{DefenceEvent, Game};
use super::orders::Refusal;
use super::rules::{Design, Species};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Puff {
    pub(super) at: DVec2,
    pub(super) look: Look,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Look {
    Impact(Design),
    Death(Species),
    /// A creep got into the keep, and took so many lives.
    Breach(u32),
    Built,
    Gold(u32),
    Refused(Refusal),
}

impl Game<'_> {
    pub(super) fn puff(&mut self, at: DVec2, look: Look) {
        let life = Span::from_millis(match look {
            Look::Impact(_) | Look::Built => 400,
            Look::Death(_) => 800,
            Look::Breach(_) | Look::Gold(_) | Look::Refused(_) => 1_200,
        });
        let mut timers = self.scheduler.spawn(self.world, (Puff { at, look },));
        timers.set_after(life, DefenceEvent::Vanish);
    }

    pub(super) fn vanish(&mut self, entity: Entity) -> Result<()> {
        // The console can send this to anything.
        self.get::<Puff>(entity)?;
        Ok(self.world.despawn(entity)?)
    }
}

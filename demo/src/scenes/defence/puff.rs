//! Short-lived marks on the map. They live in the world so that a replay or a scrub shows them too, and the
//! view animates each by the progress of its one timer.

use anyhow::Result;
use hecs_desk::contact::DVec2;
use hecs_desk::hecs::Entity;
use hecs_desk::{Sim, Span};
use serde::{Deserialize, Serialize};

use super::event::DefenceEvent;
use super::rules::{Design, Species};
use crate::scene::get;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Refusal {
    NoGold,
    NoRoom,
    NoTower,
    TopLevel,
}

pub(super) fn puff(sim: &mut Sim<DefenceEvent>, at: DVec2, look: Look) {
    let life = Span::from_millis(match look {
        Look::Impact(_) | Look::Built => 400,
        Look::Death(_) => 800,
        Look::Breach(_) | Look::Gold(_) | Look::Refused(_) => 1_200,
    });
    let mut timers = sim.spawn((Puff { at, look },));
    timers.set_after(life, DefenceEvent::Vanish);
}

pub(super) fn vanish(sim: &mut Sim<DefenceEvent>, entity: Entity) -> Result<()> {
    // The console can send this to anything.
    get::<Puff>(sim, entity)?;
    Ok(sim.despawn(entity)?)
}

//! Shots. Each is a small disc that strikes the first creep in its way, which may not be its target.

use anyhow::Result;
use hecs_desk::contact::{Body, DVec2, Shape};
use hecs_desk::hecs::Entity;
use hecs_desk::{Sim, Span};
use serde::{Deserialize, Serialize};

use super::event::DefenceEvent;
use super::puff::{Look, puff};
use super::rules::{CREEPS, Design, SHOTS};
use crate::scene::get;

const RADIUS: f64 = 0.09;
/// How long a shot flies on past the point that it was aimed at.
const OVERSHOOT: Span = Span::from_millis(50);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Shot {
    pub(super) design: Design,
    tower: Entity,
}

pub(super) fn shoot(
    sim: &mut Sim<DefenceEvent>,
    tower: Entity,
    design: Design,
    from: DVec2,
    to: DVec2,
) -> Result<()> {
    let shape = Shape::disc(from, RADIUS)
        .layers(SHOTS, CREEPS)
        .may_overlap();
    let shot = (Shot { design, tower },);
    let entity = sim.contact()?.spawn(shape, shot)?;
    let trip = sim.contact()?.head_for(entity, to, design.shot_speed())?;
    let mut timers = sim.on(entity)?;
    timers.set_after(trip + OVERSHOOT, DefenceEvent::Land);
    Ok(())
}

/// Ends a shot's flight, on the creep that it `touched` or on the ground.
pub(super) fn land(
    sim: &mut Sim<DefenceEvent>,
    entity: Entity,
    touched: Option<Entity>,
) -> Result<()> {
    let Shot { design, tower } = *get::<Shot>(sim, entity)?;
    let now = sim.now();
    let at = get::<Body>(sim, entity)?.position(now);
    sim.despawn(entity)?;
    let victims = match design.splash() {
        Some(splash) => {
            let near = sim.contact()?.within(at, splash, CREEPS);
            near.iter().map(|creep| creep.entity).collect()
        }
        None => Vec::from_iter(touched),
    };
    if !victims.is_empty() {
        puff(sim, at, Look::Impact(design));
    }
    for creep in victims {
        let mut timers = sim.on(creep)?.sent_by(Some(tower));
        timers.send(DefenceEvent::Struck(design));
    }
    Ok(())
}

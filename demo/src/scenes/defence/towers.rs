//! Towers. A tower's body is a sensor, and with nothing in range it has no event pending.

use anyhow::Result;
use hecs_desk::contact::{Body, DVec2, Shape};
use hecs_desk::hecs::Entity;
use hecs_desk::{Scheduled, Sim, Span};
use serde::{Deserialize, Serialize};

use super::creeps::Creep;
use super::event::{DefenceEvent, DefenceEventKind};
use super::rules::{CREEPS, Design, TOWERS, Weapon};
use super::shots::shoot;
use crate::scene::get;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Tower {
    pub(super) design: Design,
    /// The direction of its last shot.
    pub(super) facing: DVec2,
}

pub(super) fn raise_tower(
    sim: &mut Sim<DefenceEvent>,
    at: DVec2,
    design: Design,
) -> Result<Entity> {
    let tower = Tower {
        design,
        facing: DVec2::NEG_X,
    };
    // Creeps go by `Sim::despawn`, which tells the sensor.
    let range = Shape::sensor(at, design.range())
        .layers(TOWERS, CREEPS)
        .roll_call(Span::FOREVER);
    Ok(sim.contact()?.spawn(range, (tower,))?)
}

/// A tower that is reloading is awake already, and must not shoot early.
pub(super) fn wake(sim: &mut Sim<DefenceEvent>, tower: Entity) -> Result<()> {
    let mut timers = sim.on(tower)?;
    timers.set_unless_pending(Span::ZERO, DefenceEvent::Aim);
    Ok(())
}

pub(super) fn aim(sim: &mut Sim<DefenceEvent>, entity: Entity) -> Result<()> {
    let design = get::<Tower>(sim, entity)?.design;
    let in_range = sim.contact()?.inside(entity);
    let Some(target) = choose_target(sim, in_range, design.weapon) else {
        return Ok(());
    };
    let now = sim.now();
    let from = get::<Body>(sim, entity)?.position(now);
    let body = get::<Body>(sim, target)?;
    let to = body.intercept(now, from, design.shot_speed());
    let to = to.unwrap_or(body.position(now));
    shoot(sim, entity, design, from, to)?;

    let (mut timers, tower) = sim.on_query::<&mut Tower>(entity)?;
    tower.facing = (to - from).normalize_or(tower.facing);
    timers.set_after(design.reload(), DefenceEvent::Aim);
    Ok(())
}

/// The creep in range that is nearest to the keep. Frost and poison prefer one that is free of them.
fn choose_target(sim: &Sim<DefenceEvent>, in_range: Vec<Entity>, weapon: Weapon) -> Option<Entity> {
    let rank = |entity: Entity| {
        let mut query = sim
            .world()
            .query_one::<(&Creep, &Body, &Scheduled<DefenceEvent>)>(entity);
        let (creep, body, timers) = query.get().ok()?;
        let is_fresh = match weapon {
            Weapon::Crossbow => true,
            Weapon::Frost => !timers.contains(DefenceEventKind::Thaw),
            Weapon::Poison => !timers.contains(DefenceEventKind::Dose),
        };
        let to_go = body.position(sim.now()).distance(creep.goal);
        Some(((is_fresh, creep.leg, -to_go), entity))
    };
    let ranked = in_range.into_iter().filter_map(rank);
    let best = ranked.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|best| best.1)
}

//! Short ways to reach one entity's components.

use anyhow::Result;
use hecs_desk::Sim;
use hecs_desk::contact::{Body, DVec2};
use hecs_desk::hecs::{Component, Entity};

use super::event::DefenceEvent;

pub(super) fn get<T: Component>(sim: &mut Sim<DefenceEvent>, entity: Entity) -> Result<&mut T> {
    Ok(sim.world_mut().query_one_mut::<&mut T>(entity)?)
}

pub(super) fn position(sim: &mut Sim<DefenceEvent>, entity: Entity) -> Result<DVec2> {
    let now = sim.now();
    Ok(get::<Body>(sim, entity)?.position(now))
}

//! The factory on events: a script for each machine, worker and district.

use anyhow::Result;
use hecs_desk::{hecs::Entity, script, script::*};

use super::{model::Game, parts::*};
use crate::scene::{get, only};

#[script]
pub(super) async fn work(sim: &mut Game, me: Entity, mut it: Machine) -> Result<()> {
    loop {
        if it.state == State::Starved && it.building != Building::Mine {
            let Some(from) = it.from else { break };
            take(from, it.building.lot()).await?;
        }
        it.state = State::Working;
        sleep(span(it.left)).await?;
        (it.state, it.left) = (State::Blocked, it.building.seconds().into());
        let Some(to) = it.to else { break };
        put(to, it.building.lot()).await?;
        if it.finishes {
            get::<Office>(sim, only::<Office>(sim.world())?)?.made += u64::from(Store::BATCH);
        }
        it.state = State::Starved;
    }
    get::<Machine>(sim, me).map(|machine| *machine = it) // It lacks a store, and so ends.
}

#[script]
pub(super) async fn pack(sim: &mut Game, me: Entity, mut left: f32, whole: f32) -> Result<()> {
    loop {
        sleep(span(std::mem::replace(&mut left, whole))).await?;
        if let Some((chest, count @ 1..)) = Worker::pack(sim.world_mut(), me) {
            take(chest, count).await?;
        }
    }
}

#[script]
pub(super) async fn eat(sim: &mut Game, me: Entity) -> Result<()> {
    sim.level(me, FOOD)?.set_slope(EATING.into())?;
    rises_to(me, FOOD, FULL.into()).await?;
    Ok(sim.level(me, FOOD)?.set_slope(WORKING.into())?)
}

#[script]
pub(super) async fn supply(sim: &mut Game, me: Entity) -> Result<()> {
    loop {
        let district = *get::<District>(sim, me)?;
        sim.flow(me)?.throttle(district.power().into())?;
        sleep(span(district.left)).await?;
        get::<District>(sim, me).map(|it| it.left = it.turn())?;
    }
}

//! A valley's purse, lives and waves, and how its game ends.

use anyhow::Result;
use hecs_desk::Sim;
use hecs_desk::contact::DVec2;
use hecs_desk::hecs::Entity;
use rand::RngExt;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::event::{DefenceEvent, DefenceEventKind};
use super::map::{Cell, Map};
use super::rules::{GOLD, LIVES, THINKING, WAVE_PERIOD, WAVES};
use crate::scene::{get, only};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Outcome {
    Playing,
    Won,
    Lost,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Valley {
    pub(super) map: Map,
    pub(super) gold: u32,
    pub(super) lives: u32,
    /// How many waves have set out.
    pub(super) wave: u8,
    /// The creeps of those waves that are on the road, or still in the cave.
    pub(super) foes: u32,
    pub(super) kills: u32,
    /// Oldest first.
    pub(super) towers: Vec<(Cell, Entity)>,
    pub(super) outcome: Outcome,
    /// Whether the built-in player has it.
    pub(super) autoplay: bool,
}

/// The whole map, and a running tally so that nothing has to go round the valleys.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Realm {
    /// Row by row, from the bottom left.
    pub(super) valleys: Vec<Entity>,
    pub(super) columns: u32,
    pub(super) size: DVec2,
    pub(super) won: u32,
    pub(super) lost: u32,
}

impl Valley {
    pub(super) fn found(
        sim: &mut Sim<DefenceEvent>,
        map: Map,
        random: &mut Pcg32,
    ) -> Result<Entity> {
        let valley = Self {
            map,
            gold: GOLD,
            lives: LIVES,
            wave: 0,
            foes: 0,
            kills: 0,
            towers: Vec::new(),
            outcome: Outcome::Playing,
            autoplay: true,
        };
        let mut timers = sim.spawn((valley,));
        timers.set_repeat(
            WAVE_PERIOD,
            WAVE_PERIOD,
            WAVES.len() as u32,
            DefenceEvent::Wave,
        )?;
        // Out of step, so that a large map does not do all its work at a few instants.
        let first = THINKING.mul_f64(random.random_range(0.1..1.0));
        timers.set_every(first, THINKING, DefenceEvent::Think)?;
        Ok(timers.entity())
    }

    pub(super) fn tower_at(&self, cell: Cell) -> Option<Entity> {
        let found = self.towers.iter().find(|tower| tower.0 == cell);
        found.map(|tower| tower.1)
    }

    pub(super) fn is_free(&self, cell: Cell) -> bool {
        self.map.is_grass(cell) && self.tower_at(cell).is_none()
    }

    pub(super) fn earn(&mut self, gold: u32) {
        self.gold = self.gold.saturating_add(gold);
    }
}

/// Counts a creep out. It paid `bounty` if it was killed, and took `harm` lives if it was not.
pub(super) fn settle(
    sim: &mut Sim<DefenceEvent>,
    entity: Entity,
    bounty: u32,
    harm: u32,
) -> Result<()> {
    let (mut timers, valley) = sim.on_query::<&mut Valley>(entity)?;
    if valley.outcome != Outcome::Playing {
        return Ok(());
    }
    valley.earn(bounty);
    valley.kills += u32::from(harm == 0);
    valley.lives = valley.lives.saturating_sub(harm);
    valley.foes = valley.foes.saturating_sub(1);
    let outcome = match (valley.lives, valley.foes) {
        (0, _) => Outcome::Lost,
        (_, 0) if usize::from(valley.wave) == WAVES.len() => Outcome::Won,
        _ => return Ok(()),
    };
    valley.outcome = outcome;
    timers.cancel(DefenceEventKind::Wave);
    timers.cancel(DefenceEventKind::Think);
    let realm = only::<Realm>(sim.world())?;
    let realm = get::<Realm>(sim, realm)?;
    realm.won += u32::from(outcome == Outcome::Won);
    realm.lost += u32::from(outcome == Outcome::Lost);
    Ok(())
}

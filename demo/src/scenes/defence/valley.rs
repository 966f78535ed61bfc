//! A valley's purse, lives and waves, and how its game ends.

use anyhow::Result;
use hecs_desk::hecs::{Entity, World};
use hecs_desk::{Scheduler, Span};
use rand::RngExt;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::map::{Cell, Map};
use super::model::{DefenceEvent, DefenceEventKind, Game, Realm};
use super::player::THINKING;
use super::rules::{GOLD, LIVES, WAGES, WAVE_PERIOD, WAVES};

/// Between the starts of two columns of one wave.
const COLUMN_GAP: Span = Span::from_secs(4);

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

impl Valley {
    pub(super) fn found(
        world: &mut World,
        scheduler: &mut Scheduler<DefenceEvent>,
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
        let mut timers = scheduler.spawn(world, (valley,));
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

impl Game<'_> {
    pub(super) fn send_wave(&mut self, entity: Entity) -> Result<()> {
        let valley = self.get::<Valley>(entity)?;
        let Some(&columns) = WAVES.get(usize::from(valley.wave)) else {
            return Ok(());
        };
        valley.wave += 1;
        valley.foes += columns.iter().map(|column| column.1).sum::<u32>();
        valley.earn(WAGES);
        let wave = valley.wave;
        for (place, &(species, count)) in (0..).zip(columns) {
            self.muster(entity, species, wave, count, COLUMN_GAP * place)?;
        }
        Ok(())
    }

    /// Counts a creep out. It paid `bounty` if it was killed, and took `harm` lives if it was not.
    pub(super) fn settle(&mut self, entity: Entity, bounty: u32, harm: u32) -> Result<()> {
        let (mut timers, valley) = self.scheduler.on_query::<&mut Valley>(self.world, entity)?;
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
        let realm = self.get::<Realm>(self.realm)?;
        realm.won += u32::from(outcome == Outcome::Won);
        realm.lost += u32::from(outcome == Outcome::Lost);
        Ok(())
    }
}

//! The components, and the rules that both loops share.

use hecs_desk::hecs::{Entity, World};
use hecs_desk::{Error, Span, store};
use serde::{Deserialize, Serialize};

use crate::scene::Loop;

/// A district has this many lines, of this many tiles. Goods move from left to right.
pub(super) const LINES: usize = 6;
pub(super) const TILES: usize = 11;

/// A grid has full power for so many seconds, and then half for so many.
pub(super) const STEADY: f32 = 34.0;
pub(super) const BROWNOUT: f32 = 6.0;
/// How many times as fast a district runs while it catches up.
pub(super) const CATCH_UP: f32 = 8.0;

/// A worker's food runs from `FULL` down to `HUNGRY` at work, and back at a meal, by so much a second.
pub(super) const FOOD: &str = "food";
pub(super) const FULL: f32 = 100.0;
pub(super) const HUNGRY: f32 = 20.0;
pub(super) const WORKING: f32 = -2.0;
pub(super) const EATING: f32 = 16.0;

/// What can stand on a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Building {
    /// Digs one ore, and drops it past any other mines.
    Mine,
    /// Moves one item from the tile on its left to that on its right.
    Inserter,
    /// Turns five items into five better ones. It has a hopper on each side.
    Assembler,
    /// Holds items. It is not a machine.
    Chest,
}

impl Building {
    /// How long one job takes at full power.
    pub(super) fn seconds(self) -> u8 {
        match self {
            Self::Mine => 2,
            Self::Inserter => 1,
            Self::Assembler => 5,
            Self::Chest => 0,
        }
    }

    /// How many items one job takes and gives.
    pub(super) fn lot(self) -> u32 {
        u32::from(if self == Self::Assembler {
            Store::BATCH
        } else {
            1
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum State {
    Working,
    /// It has nothing to work on.
    Starved,
    /// It has no room for what it has made.
    Blocked,
}

/// A store holds one kind at a time, and a machine makes one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Goods {
    #[default]
    Ore,
    Plates,
    Finished,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Machine {
    pub(super) building: Building,
    pub(super) state: State,
    #[serde(default)]
    pub(super) gives: Goods,
    /// Whether it turns plates into finished goods.
    pub(super) finishes: bool,
    /// The stores that it takes from and puts into.
    pub(super) from: Option<Entity>,
    pub(super) to: Option<Entity>,
    /// For the frame loop: its district's number, and the seconds left of its job.
    pub(super) district: u32,
    pub(super) left: f32,
}

/// A machine's own stores: an assembler's inlet and outlet, or the tray of an inserter that stands
/// next to a mine or another inserter.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Hoppers(pub(super) Entity, pub(super) Option<Entity>);

/// A chest, a hopper or a tray. Its count is the frame loop's; scripts use the crate's store beside it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Store {
    pub(super) count: u8,
    pub(super) capacity: u8,
    #[serde(default)]
    pub(super) goods: Goods,
    /// How many items go in at once, and how many come out.
    lot_in: u8,
    lot_out: u8,
}

impl Store {
    pub(super) const BATCH: u8 = 5;
    pub(super) const CHEST: Self = Self::empty(16, 1, 1);
    pub(super) const TRAY: Self = Self::empty(1, 1, 1);
    pub(super) const INLET: Self = Self::empty(10, 1, Self::BATCH);
    pub(super) const OUTLET: Self = Self::empty(10, Self::BATCH, 1);

    const fn empty(capacity: u8, lot_in: u8, lot_out: u8) -> Self {
        Self {
            count: 0,
            capacity,
            goods: Goods::Ore,
            lot_in,
            lot_out,
        }
    }

    pub(super) fn for_scripts(self) -> Result<store::Store, Error> {
        store::Store::new(self.capacity.into()).with(u32::from(self.count))
    }

    fn has_goods(self) -> bool {
        self.count >= self.lot_out
    }

    fn has_room(self) -> bool {
        self.capacity.saturating_sub(self.count) >= self.lot_in
    }

    pub(super) fn take(&mut self) -> bool {
        self.has_goods()
            .then(|| self.count -= self.lot_out)
            .is_some()
    }

    pub(super) fn put(&mut self) -> bool {
        self.has_room().then(|| self.count += self.lot_in).is_some()
    }
}

/// A place in a district, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tile {
    pub(super) line: u8,
    pub(super) column: u8,
}

/// A building's district, by number, and its tile.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Site(pub(super) u32, pub(super) Tile);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct District {
    pub(super) number: u32,
    /// Its clock follows the district's, and the machines' clocks follow it.
    pub(super) grid: Entity,
    pub(super) browned_out: bool,
    pub(super) cut: bool,
    pub(super) frozen: bool,
    /// For the frame loop: the seconds until a brownout begins or ends, and those to make up.
    pub(super) left: f32,
    pub(super) behind: f32,
}

impl District {
    pub(super) fn power(&self) -> f32 {
        match (self.cut, self.browned_out) {
            (true, _) => 0.0,
            (false, true) => 0.5,
            (false, false) => 1.0,
        }
    }

    /// As on the floor.
    pub(super) fn name(number: u32) -> String {
        format!("District {}", number + 1)
    }

    /// Begins or ends a brownout, and returns the seconds until the next turn.
    pub(super) fn turn(&mut self) -> f32 {
        self.browned_out = !self.browned_out;
        if self.browned_out { BROWNOUT } else { STEADY }
    }
}

/// The clock of a district's machines, with the district's number.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Grid(pub(super) u32);

/// What stands in a district, and who works there.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Floor {
    pub(super) lines: [[Option<Entity>; TILES]; LINES],
    pub(super) workers: Vec<Entity>,
}

/// Goes round some lines, and at each packs what is in the last chest.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Worker {
    pub(super) district: Entity,
    /// Its first and last line, and the one that it is at.
    pub(super) round: (u8, u8),
    pub(super) line: u8,
    pub(super) eating: bool,
    /// For the frame loop: its food, and the seconds left of its job.
    pub(super) food: f32,
    pub(super) left: f32,
}

impl Worker {
    /// Empties the chest of its line, if there is one, and goes to the next line. Returns the chest, and
    /// the count in the scripts' store, which only a script may empty.
    pub(super) fn pack(world: &mut World, worker: Entity) -> Option<(Entity, u32)> {
        let worker = world.query_one_mut::<&mut Self>(worker).ok()?;
        let (district, line, (first, last)) = (worker.district, worker.line, worker.round);
        worker.line = if line < last { line + 1 } else { first };
        let floor = world.query_one_mut::<&Floor>(district).ok()?;
        let chest = floor.lines.get(usize::from(line))?[TILES - 1]?;
        let stores = world.query_one_mut::<(&mut Store, &store::Store)>(chest);
        let (small, store) = stores.ok()?;
        small.count = 0;
        Some((chest, store.total()))
    }
}

/// The one entity that stands for the whole factory.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Office {
    pub(super) main_loop: Loop,
    /// The seconds that a worker takes for one chest. The slower they are, the more machines wait.
    pub(super) packing: f32,
    /// Finished goods.
    pub(super) made: u64,
}

pub(super) fn span(seconds: f32) -> Span {
    Span::from_secs_f64(seconds.into())
}

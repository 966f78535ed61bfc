//! The ground of a valley: its tiles, its road and its trees. A tile is one unit wide.

use hecs_desk::contact::{DVec2, dvec2};
use rand::RngExt;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

const COLUMNS: i8 = 18;
const ROWS: i8 = 11;
pub(super) const SIZE: DVec2 = dvec2(COLUMNS as f64, ROWS as f64);
/// From the corner of one valley to that of the next.
pub(super) const PITCH: DVec2 = dvec2(SIZE.x + 1.0, SIZE.y + 1.0);

/// A tile of a valley: its column and row, from the bottom left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell(pub i8, pub i8);

impl Cell {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| Self(column, row)))
    }

    fn is_inside(self) -> bool {
        (0..COLUMNS).contains(&self.0) && (0..ROWS).contains(&self.1)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Road {
    Meander,
    Loop,
    Hairpin,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Map {
    /// The bottom left corner.
    pub(super) origin: DVec2,
    road: Road,
    pub(super) trees: Vec<Cell>,
}

impl Map {
    pub(super) fn new(origin: DVec2, number: u64, random: &mut Pcg32) -> Self {
        let mut map = Self {
            origin,
            road: [Road::Hairpin, Road::Loop, Road::Meander][(number % 3) as usize],
            trees: Vec::new(),
        };
        // Woods line the rim, where they cost the player little.
        let trees = Cell::all().filter(|&cell| {
            let Cell(column, row) = cell;
            let on_rim = column % (COLUMNS - 1) == 0 || row % (ROWS - 1) == 0;
            random.random_ratio(if on_rim { 55 } else { 7 }, 100) && !map.is_road(cell)
        });
        map.trees = trees.collect();
        map
    }

    /// The tiles at which the road starts, turns and ends.
    #[rustfmt::skip]
    fn turns(&self) -> &'static [(i8, i8)] {
        match self.road {
            Road::Meander => &[(0, 8), (3, 8), (3, 2), (7, 2), (7, 8), (14, 8), (14, 5), (10, 5), (10, 2), (16, 2)],
            Road::Loop => &[(0, 2), (7, 2), (7, 8), (3, 8), (3, 5), (11, 5), (11, 2), (14, 2), (14, 8), (16, 8)],
            Road::Hairpin => &[(0, 8), (13, 8), (13, 5), (3, 5), (3, 2), (16, 2)],
        }
    }

    /// A road that gives towers more chances has tougher creeps.
    pub(super) fn menace(&self) -> u32 {
        match self.road {
            Road::Meander => 15,
            Road::Loop => 12,
            Road::Hairpin => 6,
        }
    }

    /// The middles of the tiles where it turns, from the cave to the keep.
    pub(super) fn corners(&self) -> impl Iterator<Item = DVec2> {
        self.turns().iter().map(|&(x, y)| self.centre(Cell(x, y)))
    }

    pub(super) fn cave(&self) -> DVec2 {
        self.corners().next().unwrap_or(self.origin)
    }

    pub(super) fn keep(&self) -> DVec2 {
        self.corners().last().unwrap_or(self.origin)
    }

    pub(super) fn centre(&self, Cell(column, row): Cell) -> DVec2 {
        self.origin + dvec2(column.into(), row.into()) + 0.5
    }

    pub(super) fn cell_at(&self, point: DVec2) -> Option<Cell> {
        let inside = (point - self.origin).floor();
        Some(Cell(inside.x as i8, inside.y as i8)).filter(|cell| cell.is_inside())
    }

    pub(super) fn is_road(&self, Cell(column, row): Cell) -> bool {
        let between = |value: i8, a: i8, b: i8| (a.min(b)..=a.max(b)).contains(&value);
        self.turns()
            .windows(2)
            .any(|leg| between(column, leg[0].0, leg[1].0) && between(row, leg[0].1, leg[1].1))
    }

    pub(super) fn is_grass(&self, cell: Cell) -> bool {
        cell.is_inside() && !self.is_road(cell) && !self.trees.contains(&cell)
    }
}

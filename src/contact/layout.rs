//! The geometry of the grid.
//!
//! Cells double in width from one level to the next, up to a level of one cell. A body is filed by
//! its centre, on the first level whose cells are wider than it is. The outermost cells reach to
//! infinity, so a body that flies off has no more crossings.

use std::ops::Range;

use glam::DVec2;

use super::error::check_bounds;
use super::{ContactError, Figure, Form, Full, Moment, check};
use crate::Time;

const MOST_BODIES: f64 = 16_777_216.0;
/// Fewer means more crossings, and more means more pairs to try.
const BODIES_PER_CELL: f64 = 2.5;
/// Rings of cells around the bounds, so that bodies inside never look at those that flew off.
const MARGIN: u32 = 2;
/// The share of a cell's width that a body may take. The rest covers a crossing that fires up to
/// a tick late.
const FILL: f64 = 0.98;

/// No wall is cut into more pieces than this, however fine the grid.
const MOST_PIECES: u32 = 1 << 16;

/// Names a cell of the grid: its level, and its column and row there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct CellAddress {
    pub(super) level: u32,
    pub(super) cell: [u32; 2],
}

impl CellAddress {
    /// The cell that holds this one, on a level that is no finer.
    #[inline]
    pub(super) fn on_level(self, level: u32) -> Self {
        let cell = each_axis(|axis| self.cell[axis] >> (level - self.level));
        Self { level, cell }
    }
}

/// The columns and the rows of a block of cells.
pub(super) type Block = [Range<u32>; 2];

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Layout {
    corner: [f64; 2],
    /// Of a cell on level 0.
    width: f64,
    /// Columns and rows on level 0.
    counts: [u32; 2],
}

/// `array::map` is not inlined, which costs here.
#[inline(always)]
fn each_axis<T>(value: impl Fn(usize) -> T) -> [T; 2] {
    [value(0), value(1)]
}

impl Layout {
    pub(super) fn new(min: DVec2, max: DVec2, bodies: usize) -> Result<Self, ContactError> {
        check_bounds(min, max)?;
        let size = max - min;
        check("number of bodies", bodies as f64, 0.0, MOST_BODIES)?;
        let cells = (bodies as f64 / BODIES_PER_CELL).max(1.0);
        let width = (size.x * size.y / cells)
            .sqrt()
            .max(size.max_element() / cells);
        Ok(Self {
            corner: (min - width * f64::from(MARGIN)).to_array(),
            width,
            counts: size
                .to_array()
                .map(|side| (side / width).ceil() as u32 + 2 * MARGIN),
        })
    }

    #[cfg(feature = "serde")]
    pub(super) fn read<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let layout: Self = serde::Deserialize::deserialize(from)?;
        let ([columns, rows], [x, y]) = (layout.counts.map(f64::from), layout.corner);
        check("number of cells", columns * rows, 1.0, 6.0 * MOST_BODIES)
            .and(check(
                "cell's width",
                layout.width,
                f64::MIN_POSITIVE,
                f64::MAX,
            ))
            .and(check("grid's corner", x, f64::MIN, f64::MAX))
            .and(check("grid's corner", y, f64::MIN, f64::MAX))
            .map_err(|error| serde::de::Error::custom(format!("in a space, {error}")))?;
        Ok(layout)
    }

    pub(super) fn top_level(&self) -> u32 {
        u32::BITS - (self.counts[0].max(self.counts[1]) - 1).leading_zeros()
    }

    #[inline]
    pub(super) fn counts(&self, level: u32) -> [u32; 2] {
        each_axis(|axis| ((self.counts[axis] - 1) >> level) + 1)
    }

    #[inline]
    pub(super) fn width(&self, level: u32) -> f64 {
        self.width * f64::from(1u32 << level)
    }

    #[inline]
    fn level_for(&self, diameter: f64) -> u32 {
        let top = self.top_level();
        (0..top)
            .find(|&level| diameter <= FILL * self.width(level))
            .unwrap_or(top)
    }

    #[inline]
    fn address_at(&self, point: DVec2, level: u32) -> CellAddress {
        let cell = each_axis(|axis| {
            let finest = ((point[axis] - self.corner[axis]) / self.width) as u32;
            finest.min(self.counts[axis] - 1) >> level
        });
        CellAddress { level, cell }
    }

    /// Where a body belongs at the start of its course. For a wall, only the level counts.
    #[inline]
    pub(super) fn address(&self, figure: &Figure) -> CellAddress {
        let diameter = match figure.form {
            // A wall that fits in the space stays on level 0; a longer one is cut more coarsely.
            Form::Wall => {
                let pieces = (2 * (self.counts[0] + self.counts[1])).min(MOST_PIECES);
                // In cells finer than its coordinates, rounding would smear a piece over many.
                let rounding = figure.origin.abs().max_element() * f64::EPSILON;
                (figure.size / f64::from(pieces)).max(rounding)
            }
            _ => 2.0 * figure.size,
        };
        self.address_at(figure.origin, self.level_for(diameter))
    }

    /// Whether an address that comes from a file is one of this grid's.
    pub(super) fn has(&self, address: CellAddress) -> bool {
        address.level <= self.top_level()
            && (0..2).all(|axis| address.cell[axis] < self.counts(address.level)[axis])
    }

    /// Calls `visit` once with each cell that a body is filed in: for a wall, all that it runs
    /// through.
    #[inline]
    pub(super) fn for_addresses(
        &self,
        figure: &Figure,
        address: CellAddress,
        mut visit: impl FnMut(CellAddress),
    ) {
        if figure.form != Form::Wall || address.level == self.top_level() {
            return visit(address);
        }
        self.wall_addresses(figure, address.level)
            .into_iter()
            .for_each(visit);
    }

    /// How many pieces a wall is cut into on a level. Zero for what is filed whole.
    pub(super) fn pieces(&self, figure: &Figure, level: u32) -> usize {
        if figure.form != Form::Wall || level == self.top_level() {
            return 0;
        }
        (figure.size / self.width(level)) as usize + 1
    }

    fn wall_addresses(&self, wall: &Figure, level: u32) -> Vec<CellAddress> {
        let pieces = self.pieces(wall, level) as u32;
        let joint =
            |n: u32| wall.origin + wall.vector * (wall.size * f64::from(n) / f64::from(pieces));
        let mut addresses = Vec::new();
        for piece in 0..pieces {
            let (from, to) = (joint(piece), joint(piece + 1));
            let [columns, rows] = self.covering(from.min(to), from.max(to), 0.0, level);
            for row in rows {
                let cells = columns.clone().map(|column| [column, row]);
                addresses.extend(cells.map(|cell| CellAddress { level, cell }));
            }
        }
        addresses.sort_unstable();
        addresses.dedup();
        addresses
    }

    /// The cells of `level` whose bodies can touch one in `address`: those that overlap it when both
    /// have grown by half their own width.
    #[inline]
    pub(super) fn around(&self, address: CellAddress, level: u32) -> Block {
        let counts = self.counts(level);
        each_axis(|axis| {
            // In halves of the finest cell.
            let twice = 2 * i64::from(address.cell[axis]);
            let (low, high) = ((twice - 1) << address.level, (twice + 3) << address.level);
            let first = ((low - (3 << level)) >> (level + 1)) + 1;
            let last = (high + (1 << level) - 1) >> (level + 1);
            first.max(0) as u32..(last + 1).min(counts[axis].into()) as u32
        })
    }

    /// The cells of `level` from which a body of this `radius` can reach into a rectangle.
    #[inline]
    pub(super) fn covering(&self, min: DVec2, max: DVec2, radius: f64, level: u32) -> Block {
        let reach = radius + 0.5 * (1.0 - FILL) * self.width;
        let (low, high) = (
            self.address_at(min - reach, level),
            self.address_at(max + reach, level),
        );
        each_axis(|axis| low.cell[axis]..high.cell[axis] + 1)
    }

    /// How far a line from `point` goes before it is another `width` into the grid along an axis.
    /// Outside the grid it passes no cells.
    #[inline]
    pub(super) fn stride(&self, point: DVec2, direction: DVec2, width: f64) -> f64 {
        let [x, y] = each_axis(|axis| {
            let (side, ahead) = (
                self.width * f64::from(self.counts[axis]),
                point[axis] - self.corner[axis],
            );
            let into = if direction[axis] > 0.0 {
                ahead
            } else {
                side - ahead
            };
            let way = if into < side {
                width - into.min(0.0)
            } else {
                f64::INFINITY
            };
            way / direction[axis].abs()
        });
        x.min(y)
    }

    /// When a body that is no wall leaves `address`, and for which cell.
    #[inline]
    pub(super) fn crossing(
        &self,
        figure: &Full,
        address: CellAddress,
        now: Time,
    ) -> (Moment, CellAddress) {
        let (counts, width) = (self.counts(address.level), self.width(address.level));
        if figure.curved {
            let side = |high: u32| {
                DVec2::from(each_axis(|axis| match address.cell[axis] + high {
                    0 => f64::NEG_INFINITY,
                    edge if edge == counts[axis] => f64::INFINITY,
                    edge => self.corner[axis] + f64::from(edge) * width,
                }))
            };
            let (moment, axis, way) =
                figure
                    .start()
                    .leaves(figure.since(), now, [side(0), side(1)]);
            let mut next = address;
            next.cell[axis] = address.cell[axis].wrapping_add_signed(way as i32);
            return (moment, next);
        }
        let [x, y] = each_axis(|axis| {
            let (cell, velocity) = (address.cell[axis], figure.vector[axis]);
            let edge = cell + u32::from(velocity > 0.0);
            let distance = self.corner[axis] + f64::from(edge) * width - figure.origin[axis];
            let open = (velocity == 0.0) | (edge == 0) | (edge == counts[axis]);
            if open {
                f64::INFINITY
            } else {
                distance / velocity
            }
        });
        let (axis, seconds) = if y < x { (1, y) } else { (0, x) };
        if seconds == f64::INFINITY {
            return (Moment::NEVER, address);
        }
        let mut next = address;
        next.cell[axis] = address.cell[axis] + 2 * u32::from(figure.vector[axis] > 0.0) - 1;
        (figure.since().after(seconds), next)
    }
}

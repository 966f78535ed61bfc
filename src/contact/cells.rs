//! The cells of one level of the grid.

use std::collections::BTreeMap;

use super::CellAddress;
use super::layout::Block;

pub(super) const INLINE: usize = 5;

/// Entity ids, in half a cache line.
#[derive(Clone, Debug, Default)]
#[repr(align(32))]
pub(super) struct Cell {
    pub(super) ids: [u32; INLINE],
    pub(super) len: u32,
    /// Only while `ids` is full. Boxed to keep the cell small.
    #[allow(clippy::box_collection)]
    pub(super) spill: Option<Box<Vec<u32>>>,
}

impl Cell {
    #[inline]
    pub(super) fn push(&mut self, id: u32) {
        if let Some(free) = self.ids.get_mut(self.len as usize) {
            *free = id;
            self.len += 1;
        } else {
            self.spill.get_or_insert_default().push(id);
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, id: u32) {
        let last = self
            .spill
            .as_mut()
            .and_then(|spill| spill.pop())
            .unwrap_or_else(|| {
                self.len -= 1;
                self.ids[self.len as usize]
            });
        // Stale ids past `len` may be overwritten too, which saves a branch.
        for held in &mut self.ids {
            *held = if *held == id { last } else { *held };
        }
        if let Some(spill) = &mut self.spill {
            if let Some(held) = spill.iter_mut().find(|held| **held == id) {
                *held = last;
            }
            if spill.is_empty() {
                self.spill = None;
            }
        }
    }
}

/// A level is sparse until it is spread out, so that its size alone takes no memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Level {
    /// Every cell, row by row. Empty while the level is sparse.
    pub(super) cells: Vec<Cell>,
    pub(super) columns: usize,
    /// The occupied cells of a sparse level, by row and column.
    sparse: BTreeMap<[u32; 2], Cell>,
    pub(super) entries: usize,
    /// No radius here is larger. It is not lowered when bodies go, so no result may depend on it.
    pub(super) largest: f64,
}

impl Level {
    /// Gives every cell its storage, unless there are more than `most`.
    pub(super) fn spread(&mut self, counts: [u32; 2], most: usize) {
        let [columns, rows] = counts.map(|count| count as usize);
        if self.cells.is_empty() && columns * rows <= most {
            self.columns = columns;
            self.cells = vec![Cell::default(); columns * rows];
            for ([row, column], cell) in std::mem::take(&mut self.sparse) {
                self.cells[row as usize * columns + column as usize] = cell;
            }
        }
    }

    #[inline]
    pub(super) fn push(&mut self, address: CellAddress, id: u32) {
        let [column, row] = address.cell;
        match self
            .cells
            .get_mut(row as usize * self.columns + column as usize)
        {
            Some(cell) => cell.push(id),
            None => self.sparse.entry([row, column]).or_default().push(id),
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, address: CellAddress, id: u32) {
        let [column, row] = address.cell;
        if let Some(cell) = self
            .cells
            .get_mut(row as usize * self.columns + column as usize)
        {
            cell.remove(id);
        } else if let Some(cell) = self.sparse.get_mut(&[row, column]) {
            cell.remove(id);
            if cell.len == 0 {
                self.sparse.remove(&[row, column]);
            }
        }
    }

    /// The ids in a block of a sparse level. Empty rows cost nothing.
    #[cold]
    pub(super) fn sparse_ids(&self, [columns, rows]: Block) -> Vec<u32> {
        let (mut ids, mut from) = (Vec::new(), [rows.start, columns.start]);
        while let Some((&[row, column], cell)) = self.sparse.range(from..).next()
            && row < rows.end
        {
            from = if column < columns.start {
                [row, columns.start]
            } else if column >= columns.end {
                [row + 1, columns.start]
            } else {
                ids.extend(&cell.ids[..cell.len as usize]);
                ids.extend(cell.spill.iter().flat_map(|spill| spill.iter()));
                [row, column + 1]
            };
        }
        ids
    }
}

//! Which bodies are in which cell. It is never saved, but rebuilt from the `Body` components.
//!
//! It may hold bodies that were despawned behind its back, and the order within a cell is an
//! accident of history. No result may depend on either: whoever picks a body from here breaks ties
//! by serial number, and checks that the one picked is still in the world.

use glam::DVec2;
use hecs::{Entity, World};
use prefetch_index::prefetch_index;

use super::body::Body;
use super::layout::{Block, Layout, Place};
use super::links::Tag;
use super::predict::Figure;
use super::space::Space;

const INLINE: usize = 5;
/// Neighbours are gathered this many at a time before any is read, so that their cache misses
/// overlap.
const BATCH: usize = 64;

/// Entity ids, in half a cache line.
#[derive(Clone, Debug, Default)]
#[repr(align(32))]
struct Cell {
    ids: [u32; INLINE],
    len: u32,
    /// Only while `ids` is full. Boxed to keep the cell small.
    #[allow(clippy::box_collection)]
    spill: Option<Box<Vec<u32>>>,
}

impl Cell {
    #[inline]
    fn push(&mut self, id: u32) {
        if let Some(free) = self.ids.get_mut(self.len as usize) {
            *free = id;
            self.len += 1;
        } else {
            self.spill.get_or_insert_default().push(id);
        }
    }

    #[inline]
    fn remove(&mut self, id: u32) {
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

#[derive(Clone, Debug, Default)]
struct Level {
    /// Row by row. Empty until a body is first filed on this level.
    cells: Vec<Cell>,
    columns: usize,
    entries: usize,
    /// No radius here is larger. It is not lowered when bodies go, so no result may depend on it.
    largest: f64,
}

impl Level {
    #[inline]
    fn cell(&mut self, place: Place) -> &mut Cell {
        &mut self.cells[place.cell[1] as usize * self.columns + place.cell[0] as usize]
    }
}

#[derive(Clone, Copy, Debug)]
struct Record {
    tag: Tag,
    place: Place,
}

/// `figures` and `records` are indexed by entity id, so an id that is used again evicts its last
/// holder, and despawning can never make them grow.
#[derive(Debug)]
pub(super) struct Index {
    pub(super) space: Space,
    pub(super) layout: Layout,
    levels: Vec<Level>,
    /// One bit for each level that has entries.
    occupied: u32,
    figures: Vec<Figure>,
    records: Vec<Option<Record>>,
    swept: usize,
}

impl Index {
    pub(super) fn build(world: &World, space: Space, layout: Layout) -> Self {
        let mut index = Self {
            space,
            layout,
            levels: vec![Level::default(); layout.top_level() as usize + 1],
            occupied: 0,
            figures: Vec::new(),
            records: Vec::new(),
            swept: 0,
        };
        for (entity, body) in world.query::<(Entity, &Body)>().iter() {
            if body.space == space && body.owner == entity {
                let figure = body.figure();
                let fresh = layout.place(&figure);
                let sound = body.place.level == fresh.level && layout.has(body.place);
                index.insert(
                    body.tag(entity),
                    figure,
                    if sound { body.place } else { fresh },
                );
            }
        }
        index
    }

    #[inline]
    pub(super) fn figure(&self, id: u32) -> &Figure {
        &self.figures[id as usize]
    }

    /// Starts to load what an event on this entity will need, while its component is looked up.
    #[inline]
    pub(super) fn prefetch(&self, id: u32) {
        prefetch_index(&self.figures, id as usize);
        prefetch_index(&self.records, id as usize);
    }

    /// For a figure that has neither left its cell nor grown.
    #[inline]
    pub(super) fn set_figure(&mut self, id: u32, figure: Figure) {
        self.figures[id as usize] = figure;
    }

    #[inline]
    pub(super) fn tag(&self, id: u32) -> Option<Tag> {
        Some(self.records.get(id as usize)?.as_ref()?.tag)
    }

    /// None if the body is not filed here.
    #[inline]
    pub(super) fn place(&self, tag: Tag) -> Option<Place> {
        let record = self.records.get(tag.entity.id() as usize)?.as_ref()?;
        (record.tag == tag).then_some(record.place)
    }

    pub(super) fn insert(&mut self, tag: Tag, figure: Figure, place: Place) {
        let id = tag.entity.id();
        self.remove(id);
        if self.records.len() <= id as usize {
            self.records.resize(id as usize + 1, None);
            self.figures.resize(id as usize + 1, Figure::VACANT);
        }
        self.figures[id as usize] = figure;
        self.records[id as usize] = Some(Record { tag, place });
        let level = &mut self.levels[place.level as usize];
        if level.cells.is_empty() {
            let [columns, rows] = self.layout.counts(place.level);
            level.columns = columns as usize;
            level.cells = vec![Cell::default(); columns as usize * rows as usize];
        }
        self.layout
            .for_places(&figure, place, |place| level.cell(place).push(id));
        level.entries += 1;
        level.largest = level.largest.max(figure.radius());
        self.occupied |= 1 << place.level;
    }

    pub(super) fn remove(&mut self, id: u32) {
        let Some(Record { place, .. }) = self.records.get_mut(id as usize).and_then(Option::take)
        else {
            return;
        };
        let level = &mut self.levels[place.level as usize];
        self.layout
            .for_places(&self.figures[id as usize], place, |place| {
                level.cell(place).remove(id)
            });
        level.entries -= 1;
        if level.entries == 0 {
            self.occupied &= !(1 << place.level);
        }
    }

    /// Moves a disc or a sensor to another cell of its level.
    #[inline]
    pub(super) fn shift(&mut self, id: u32, to: Place) {
        if let Some(record) = &mut self.records[id as usize] {
            let level = &mut self.levels[to.level as usize];
            level.cell(record.place).remove(id);
            level.cell(to).push(id);
            record.place = to;
        }
    }

    /// Looks at the next few records, and drops those of despawned bodies.
    pub(super) fn sweep(&mut self, world: &World, records: usize) {
        for _ in 0..records.min(self.records.len()) {
            self.swept = (self.swept + 1) % self.records.len();
            let id = self.swept as u32;
            if self
                .tag(id)
                .is_some_and(|tag| !Body::exists(world, self.space, tag))
            {
                self.remove(id);
            }
        }
    }

    /// Visits the bodies, on the levels in the mask, that can touch one in `place`. A wall may come
    /// up more than once.
    pub(super) fn for_around(&self, place: Place, levels: u32, visit: impl FnMut(u32, &Figure)) {
        let block = |level| self.layout.around(place, level);
        self.for_blocks(levels, block, |_, _| true, visit);
    }

    /// Visits at least the bodies that reach into a rectangle. A wall may come up more than once.
    pub(super) fn for_rect(&self, min: DVec2, max: DVec2, visit: impl FnMut(u32, &Figure)) {
        self.sift_rect([min, max], u32::MAX, |_, _| true, visit);
    }

    /// As `for_rect`, but only those on the levels in the mask that `keep` passes. If that has no
    /// branches, then the cache misses of all the neighbours overlap.
    #[inline]
    pub(super) fn sift_rect(
        &self,
        [min, max]: [DVec2; 2],
        levels: u32,
        keep: impl Fn(u32, &Figure) -> bool,
        visit: impl FnMut(u32, &Figure),
    ) {
        let block = |level: u32| {
            self.layout
                .covering(min, max, self.levels[level as usize].largest, level)
        };
        self.for_blocks(levels, block, keep, visit);
    }

    #[inline]
    fn for_blocks(
        &self,
        levels: u32,
        block: impl Fn(u32) -> Block,
        keep: impl Fn(u32, &Figure) -> bool,
        mut visit: impl FnMut(u32, &Figure),
    ) {
        let figures = &self.figures[..];
        let mut flush = |ids: &[u32]| {
            for ids in ids.chunks(BATCH) {
                let mut kept = 0u64;
                for (bit, &id) in ids.iter().enumerate() {
                    kept |= u64::from(keep(id, &figures[id as usize])) << bit;
                }
                while kept != 0 {
                    let id = ids[kept.trailing_zeros() as usize];
                    kept &= kept - 1;
                    visit(id, &figures[id as usize]);
                }
            }
        };
        let (mut batch, mut len) = ([0; BATCH], 0);
        let mut levels = levels & self.occupied;
        while levels != 0 {
            let number = levels.trailing_zeros();
            levels &= levels - 1;
            let (level, [columns, rows]) = (&self.levels[number as usize], block(number));
            for row in rows {
                let start = row as usize * level.columns + columns.start as usize;
                for cell in &level.cells[start..start + columns.len()] {
                    if len > BATCH - INLINE {
                        flush(&batch[..std::mem::take(&mut len)]);
                    }
                    batch[len..len + INLINE].copy_from_slice(&cell.ids);
                    len += cell.len as usize;
                    if let Some(spill) = &cell.spill {
                        flush(spill);
                    }
                }
            }
        }
        for &id in &batch[..len] {
            prefetch_index(figures, id as usize);
        }
        flush(&batch[..len]);
    }
}

//! Which bodies are in which cell. It is never saved, but rebuilt from the `Body` components.
//!
//! It may hold bodies whose going the layer has not heard of, and the order within a cell is an
//! accident of history. No result may depend on either: whoever picks a body from here breaks ties
//! by serial number, and checks that the one picked is still in the world.

use std::collections::BTreeSet;
use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::DVec2;
use hecs::{Entity, World};
use prefetch_index::prefetch_index;

use super::cells::{INLINE, Level};
use super::layout::Block;
use super::outlook::Outlooks;
use super::{
    Body, CellAddress, Extra, Figure, Form, Full, Layout, Moment, PLAIN, Space, Tag, Wrap, steps,
};

/// Neighbours are gathered this many at a time before any is read, so that their cache misses
/// overlap.
const BATCH: usize = 64;

/// The numbers of a loaded grid may be anything, so the cells that get storage, on one level or for
/// all walls, are limited to so many, and so many more for each body.
const ALLOWANCE: (usize, usize) = (1024, 64);
/// Past that allowance a wall is filed on a level where it is at most this many cells long.
const SHORT_WALL: usize = 16;

#[derive(Clone, Copy, Debug)]
struct Record {
    tag: Tag,
    address: CellAddress,
    /// The level that it is filed on: that of `address`, or a coarser one for a wall.
    level: u32,
}

/// `figures`, `extras` and `records` are indexed by entity id, so an id that is used again evicts its last
/// holder, and despawning can never make them grow.
#[derive(Debug)]
pub(super) struct Index {
    pub(super) space: Space,
    pub(super) layout: Layout,
    pub(super) wrap: Option<Wrap>,
    levels: Vec<Level>,
    /// One bit for each level that has entries.
    occupied: u32,
    figures: Vec<Figure>,
    /// Only as long as the bodies that are not plain need.
    extras: Vec<Option<Arc<Extra>>>,
    /// Their pulls again, close together for the look at a neighbour.
    pulls: Vec<DVec2>,
    /// The serial number of each support, with the id of each disc that rests on it.
    riders: BTreeSet<(u64, u32)>,
    records: Vec<Option<Record>>,
    bodies: usize,
    /// See `ALLOWANCE`.
    allowance: usize,
    wall_cells: usize,
    pub(super) outlooks: Outlooks,
}

fn allowance(bodies: usize) -> usize {
    bodies
        .saturating_mul(ALLOWANCE.1)
        .saturating_add(ALLOWANCE.0)
}

impl Index {
    /// For a new space, whose size the program chose.
    pub(super) fn new(world: &World, space: Space, layout: Layout) -> Self {
        let wrap = world.get::<&Wrap>(space.0).map(|wrap| *wrap);
        Self {
            wrap: wrap.ok().filter(Wrap::is_sound),
            extras: Vec::new(),
            pulls: Vec::new(),
            riders: BTreeSet::new(),
            space,
            layout,
            levels: vec![Level::default(); layout.top_level() as usize + 1],
            occupied: 0,
            figures: Vec::new(),
            records: Vec::new(),
            bodies: 0,
            allowance: usize::MAX,
            wall_cells: 0,
            outlooks: Outlooks::default(),
        }
    }

    /// For a space that was loaded or copied.
    pub(super) fn build(world: &World, space: Space, layout: Layout) -> Self {
        let is_member = |entity: Entity, body: &Body| body.space == space && body.owner == entity;
        let mut query = world.query::<(Entity, &Body)>();
        let members = query
            .iter()
            .filter(|(entity, body)| is_member(*entity, body))
            .count();
        let mut index = Self::new(world, space, layout);
        index.allowance = allowance(members);
        for (entity, body) in query.iter() {
            steps::count(1);
            if is_member(entity, body) {
                let fresh = layout.address(&body.full());
                let sound = body.address.level == fresh.level && layout.has(body.address);
                index.insert(
                    body.tag(entity),
                    body,
                    if sound { body.address } else { fresh },
                );
            }
        }
        index
    }

    #[inline]
    pub(super) fn figure(&self, id: u32) -> &Figure {
        &self.figures[id as usize]
    }

    #[inline]
    pub(super) fn full(&self, id: u32) -> Full<'_> {
        let figure = self.figures[id as usize];
        let extra = (!figure.plain).then(|| self.extras[id as usize].as_deref());
        let extra = extra.flatten().unwrap_or(&PLAIN);
        Full { figure, extra }
    }

    #[inline]
    pub(super) fn pull(&self, id: u32) -> DVec2 {
        self.pulls.get(id as usize).copied().unwrap_or_default()
    }

    /// Two bodies, of which one is round. The first is the image that is nearest to the second.
    #[inline]
    pub(super) fn pair(&self, a: Tag, b: Tag, moment: Moment) -> [Full<'_>; 2] {
        let (a, b) = (self.full(a.entity.id()), self.full(b.entity.id()));
        let Some(wrap) = &self.wrap else {
            return [a, b];
        };
        let images = wrap
            .shifts([wrap.min, wrap.max])
            .into_iter()
            .map(|shift| a.shifted(shift));
        let deeper = |x: &Full, y: &Full| x.depth(&b, moment).total_cmp(&y.depth(&b, moment));
        [images.max_by(deeper).unwrap_or(a), b]
    }

    /// The shifts of the images of a rectangle. Unless the space wraps there is one, of zero.
    #[inline]
    pub(super) fn shifts(&self, rect: [DVec2; 2]) -> ArrayVec<DVec2, 9> {
        (self.wrap).map_or_else(
            || [DVec2::ZERO].into_iter().collect(),
            |wrap| wrap.shifts(rect),
        )
    }

    #[inline]
    pub(super) fn fold(&self, point: DVec2) -> DVec2 {
        self.wrap.map_or(point, |wrap| wrap.fold(point))
    }

    /// The length of a cast's next step.
    #[inline]
    pub(super) fn stride(&self, point: DVec2, direction: DVec2, radius: f64) -> f64 {
        let finest = self.occupied.trailing_zeros().min(self.layout.top_level());
        let stride = self
            .layout
            .stride(point, direction, self.layout.width(finest) + radius);
        self.wrap
            .map_or(stride, |wrap| stride.min(0.25 * wrap.size().min_element()))
    }

    #[inline]
    pub(super) fn has_riders(&self) -> bool {
        !self.riders.is_empty()
    }

    /// The discs that rest on a body, youngest first.
    #[inline]
    pub(super) fn riders(&self, Tag { serial, .. }: Tag) -> Vec<Tag> {
        let ids = self.riders.range((serial, 0)..=(serial, u32::MAX));
        let mut tags: Vec<Tag> = ids.filter_map(|&(_, id)| self.tag(id)).collect();
        tags.sort_by(|a, b| b.cmp(a));
        tags
    }

    fn set_extra(&mut self, id: u32, new: Option<&Arc<Extra>>) {
        if new.is_some() && self.extras.len() <= id as usize {
            self.extras.resize(id as usize + 1, None);
            self.pulls.resize(id as usize + 1, DVec2::ZERO);
        }
        if let Some(held) = self.extras.get_mut(id as usize)
            && held.as_ref().map(Arc::as_ptr) != new.map(Arc::as_ptr)
        {
            for support in held.iter().flat_map(|old| &old.footing.supports) {
                self.riders.remove(&(support.serial, id));
            }
            let supports = new.iter().flat_map(|new| &new.footing.supports);
            self.riders
                .extend(supports.map(|support| (support.serial, id)));
            self.pulls[id as usize] = new.map_or(DVec2::ZERO, |new| new.footing.pull);
            *held = new.cloned();
        }
    }

    /// Starts to load what an event on this entity will need, while its component is looked up.
    #[inline]
    pub(super) fn prefetch(&self, id: u32) {
        prefetch_index(&self.figures, id as usize);
        prefetch_index(&self.records, id as usize);
    }

    /// For a body that has neither left its cell nor grown.
    #[inline]
    pub(super) fn update(&mut self, id: u32, body: &Body) {
        self.touch(id);
        self.figures[id as usize] = body.full().figure;
        if body.extra.is_some() {
            self.set_extra(id, body.extra.as_ref());
        }
    }

    #[inline]
    pub(super) fn tag(&self, id: u32) -> Option<Tag> {
        Some(self.records.get(id as usize)?.as_ref()?.tag)
    }

    /// None if the body is not filed here.
    #[inline]
    pub(super) fn address(&self, tag: Tag) -> Option<CellAddress> {
        let record = self.records.get(tag.entity.id() as usize)?.as_ref()?;
        (record.tag == tag).then_some(record.address)
    }

    pub(super) fn insert(&mut self, tag: Tag, body: &Body, address: CellAddress) {
        let (id, figure) = (tag.entity.id(), body.full().figure);
        self.remove(id);
        if self.records.len() <= id as usize {
            self.records.resize(id as usize + 1, None);
            self.figures.resize(id as usize + 1, figure);
        }
        self.update(id, body);
        let mut level = address.level;
        let spare = self
            .allowance
            .saturating_sub(self.wall_cells)
            .max(SHORT_WALL);
        while self.layout.pieces(&figure, level) > spare {
            level += 1;
        }
        self.records[id as usize] = Some(Record {
            tag,
            address,
            level,
        });
        self.wall_cells += self.layout.pieces(&figure, level);
        self.bodies += 1;
        self.occupied |= 1 << level;
        self.allowance = self.allowance.max(allowance(self.bodies));
        if self.levels[level as usize].entries == 0 || self.bodies.is_power_of_two() {
            self.spread();
        }
        let cells = &mut self.levels[level as usize];
        self.layout
            .for_addresses(&figure, address.on_level(level), |address| {
                cells.push(address, id)
            });
        cells.entries += 1;
        if figure.form != Form::Wall {
            cells.largest = cells.largest.max(figure.size);
        }
    }

    fn spread(&mut self) {
        for (number, level) in (0..).zip(&mut self.levels) {
            if self.occupied >> number & 1 == 1 {
                level.spread(self.layout.counts(number), self.allowance);
            }
        }
    }

    pub(super) fn remove(&mut self, id: u32) {
        let Some(record) = self.records.get_mut(id as usize).and_then(Option::take) else {
            return;
        };
        let (figure, level) = (
            &self.figures[id as usize],
            &mut self.levels[record.level as usize],
        );
        self.layout
            .for_addresses(figure, record.address.on_level(record.level), |address| {
                level.remove(address, id)
            });
        self.wall_cells -= self.layout.pieces(figure, record.level);
        self.bodies -= 1;
        level.entries -= 1;
        if level.entries == 0 {
            self.occupied &= !(1 << record.level);
        }
        self.outlooks.forget(id);
        self.set_extra(id, None);
    }

    /// Notes that `holder` has gained or lost its link to `other`.
    #[inline]
    pub(super) fn touch_link(&mut self, holder: Tag, other: Tag) {
        if self.outlooks.has(holder.entity.id()) {
            self.touch(other.entity.id());
        }
    }

    /// Notes that what others foresee of a body may have changed.
    #[inline]
    fn touch(&mut self, id: u32) {
        self.outlooks.note(id, self.bodies);
    }

    /// Moves a body that is no wall to another cell of its level.
    #[inline]
    pub(super) fn shift(&mut self, id: u32, to: CellAddress) {
        self.touch(id);
        if let Some(record) = &mut self.records[id as usize] {
            let level = &mut self.levels[to.level as usize];
            level.remove(record.address, id);
            level.push(to, id);
            record.address = to;
        }
    }

    /// Visits the bodies, on the levels in the mask, that can meet `me` while it is in the cell where
    /// its course starts, each with the image of `me` that it can meet. One may come up more than once.
    pub(super) fn for_around(
        &self,
        me: &Full,
        levels: u32,
        mut visit: impl FnMut(&Full, Tag, &Full),
    ) {
        for shift in self.shifts(
            self.wrap
                .map_or([me.origin; 2], |wrap| [wrap.min, wrap.max]),
        ) {
            let me = me.shifted(shift);
            self.layout
                .for_addresses(&me, self.layout.address(&me), |address| {
                    let block = |level| self.layout.around(address, level);
                    self.for_blocks(
                        levels,
                        block,
                        |_, other| me.can_meet(other),
                        |id| {
                            self.tag(id).inspect(|&tag| visit(&me, tag, &self.full(id)));
                        },
                    );
                });
        }
    }

    /// Visits at least the bodies that reach into a rectangle, each with the shift of the image of
    /// the rectangle that it may reach into. One may come up more than once.
    pub(super) fn for_rect(&self, rect: [DVec2; 2], mut visit: impl FnMut(DVec2, Tag, &Full)) {
        for shift in self.shifts(rect) {
            self.sift_rect(
                rect.map(|corner| corner + shift),
                u32::MAX,
                |_, _| true,
                |id| {
                    self.tag(id)
                        .inspect(|&tag| visit(shift, tag, &self.full(id)));
                },
            );
        }
    }

    /// Visits those of one image, on the levels in the mask, that `keep` passes. If that has no
    /// branches, then the cache misses of all the neighbours overlap.
    #[inline]
    pub(super) fn sift_rect(
        &self,
        [min, max]: [DVec2; 2],
        levels: u32,
        keep: impl Fn(u32, &Figure) -> bool,
        visit: impl FnMut(u32),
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
        mut visit: impl FnMut(u32),
    ) {
        let figures = &self.figures[..];
        let mut flush = |ids: &[u32]| {
            steps::count(ids.len());
            for ids in ids.chunks(BATCH) {
                let mut kept = 0u64;
                for (bit, &id) in ids.iter().enumerate() {
                    kept |= u64::from(keep(id, &figures[id as usize])) << bit;
                }
                while kept != 0 {
                    let id = ids[kept.trailing_zeros() as usize];
                    kept &= kept - 1;
                    visit(id);
                }
            }
        };
        let (mut batch, mut len) = ([0; BATCH], 0);
        let mut levels = levels & self.occupied;
        while levels != 0 {
            let number = levels.trailing_zeros();
            levels &= levels - 1;
            let (level, [columns, rows]) = (&self.levels[number as usize], block(number));
            if level.cells.is_empty() {
                flush(&level.sparse_ids([columns, rows]));
                continue;
            }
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

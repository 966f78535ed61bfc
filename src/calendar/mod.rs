//! The calendar queue: a priority queue over integer keys that knows nothing of entities or events.
//!
//! Entries wait unsorted in tiers of buckets over the bits of their key. The earliest few are
//! *opened*: taken out and sorted once. Everything opened comes before everything that waits.

mod bucket;
mod sort;
#[cfg(test)]
mod tests;
mod tier;

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use sort::Sorter;
use tier::{Branch, Spares};

/// Bounds on how many entries are opened at once. The upper one bounds the time that takes.
const MIN_OPENING: usize = 16;
const MAX_OPENING: usize = 4096;

/// How many latecomers are always tolerated before what is open is closed again.
const MAX_LATECOMERS: usize = 256;

/// Entries come out by time, then by rank. Equal keys are allowed, and come out in any order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<T> {
    pub(crate) rank: u64,
    pub(crate) time: u64,
    pub(crate) item: T,
}

impl<T> Entry<T> {
    #[inline]
    fn key(&self) -> u128 {
        u128::from(self.time) << 64 | u128::from(self.rank)
    }
}

impl<T> Ord for Entry<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl<T> PartialOrd for Entry<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Entry<T> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl<T> Eq for Entry<T> {}

/// How far a sweep has come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor(u128);

pub(crate) struct Calendar<T> {
    /// Sorted. Those before `next` have been popped.
    open: Vec<Entry<T>>,
    next: usize,
    /// The last key opened. No waiting entry has a lower one.
    horizon: u128,
    /// Entries pushed below the horizon.
    latecomers: BinaryHeap<Reverse<Entry<T>>>,
    /// The most latecomers there have been since the last opening.
    crowd: usize,
    /// How many entries the next opening may take.
    opening: usize,
    waiting: Branch<T>,
    len: usize,
    /// Storage for this many entries is at hand.
    reserved: usize,
    spares: Spares<T>,
    sorter: Sorter<T>,
}

impl<T: Copy> Calendar<T> {
    pub(crate) fn new() -> Self {
        Self {
            open: Vec::new(),
            next: 0,
            horizon: 0,
            latecomers: BinaryHeap::new(),
            crowd: 0,
            opening: MIN_OPENING,
            waiting: Branch::default(),
            len: 0,
            reserved: 0,
            spares: Spares::new(),
            sorter: Sorter::new(),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn push(&mut self, entry: Entry<T>) {
        self.len += 1;
        if self.len > self.reserved {
            self.reserve();
        }
        if entry.key() < self.horizon {
            self.push_late(entry);
        } else {
            self.waiting.push(entry, &mut self.spares);
        }
    }

    /// The first entry.
    #[inline]
    pub(crate) fn peek(&mut self) -> Option<Entry<T>> {
        if self.next == self.open.len() && self.latecomers.is_empty() {
            self.open_more();
        }
        match self.first_latecomer() {
            None => self.open.get(self.next).copied(),
            latecomer => latecomer,
        }
    }

    /// Removes the entry that `peek` has just returned.
    #[inline]
    pub(crate) fn advance(&mut self) {
        self.len -= 1;
        if self.first_latecomer().is_some() {
            self.latecomers.pop();
        } else {
            self.next += 1;
        }
    }

    /// The sorted entries that come next, unless a latecomer gets between them.
    #[inline]
    pub(crate) fn upcoming(&self) -> &[Entry<T>] {
        &self.open[self.next..]
    }

    /// Whether entries wait so long, counted in pops, that their items will have left the cache.
    #[inline]
    pub(crate) fn turns_slowly(&self) -> bool {
        self.opening >= MAX_OPENING / 8
    }

    /// Hands a few waiting entries, from `cursor` on, to `keep`. That moves those worth keeping to
    /// the front and returns their number; it may change a rank only in bits that order nothing else.
    /// Returns where to go on, or `None` at the end.
    pub(crate) fn sweep(
        &mut self,
        cursor: Cursor,
        mut keep: impl FnMut(&mut [Entry<T>]) -> usize,
    ) -> Option<Cursor> {
        let mut counted = |entries: &mut [Entry<T>]| {
            let kept = keep(entries);
            self.len -= entries.len() - kept;
            kept
        };
        let next = self
            .waiting
            .sweep(cursor.0..=u128::MAX, &mut self.spares, &mut counted)?;
        (next != u128::MAX).then_some(Cursor(next))
    }

    /// Empties the calendar and keeps its storage.
    pub(crate) fn clear(&mut self) {
        self.waiting.clear(&mut self.spares);
        self.open.clear();
        self.latecomers.clear();
        (self.next, self.horizon, self.len) = (0, 0, 0);
    }

    /// The earliest latecomer, if it comes before the next open entry.
    #[inline]
    fn first_latecomer(&self) -> Option<Entry<T>> {
        let Reverse(latecomer) = self.latecomers.peek()?;
        let overtaken = self
            .open
            .get(self.next)
            .is_some_and(|open| open < latecomer);
        (!overtaken).then_some(*latecomer)
    }

    fn push_late(&mut self, entry: Entry<T>) {
        self.latecomers.push(Reverse(entry));
        self.crowd = self.crowd.max(self.latecomers.len());
        // A far entry was opened, and many earlier ones have come since: the tiers do better.
        if self.latecomers.len() > MAX_LATECOMERS.max(self.upcoming().len()) {
            let latecomers = self.latecomers.drain().map(|Reverse(entry)| entry);
            for entry in latecomers.chain(self.open.drain(..).skip(self.next)) {
                self.waiting.push(entry, &mut self.spares);
            }
            (self.next, self.horizon) = (0, 0);
        }
    }

    fn open_more(&mut self) {
        // Large openings are cheaper per entry, until they reach so far that latecomers pile up.
        match std::mem::take(&mut self.crowd) {
            0..=2 if self.opening < self.len => self.opening = MAX_OPENING.min(self.opening * 2),
            0..=8 => {}
            _ => self.opening = MIN_OPENING.max(self.opening / 2),
        }
        self.open.clear();
        self.next = 0;
        self.waiting
            .take_first(self.opening, &mut self.open, &mut self.spares);
        self.sorter.sort(&mut self.open);
        self.horizon = self.open.last().map_or(0, Entry::key);
    }

    /// Allocates when the number of entries peaks, and enough that nothing else has to.
    #[cold]
    fn reserve(&mut self) {
        self.reserved = self.len + self.len / 64 + 16;
        self.spares.reserve(self.reserved);
        let most_open = self.reserved.next_power_of_two().min(MAX_OPENING);
        self.open.reserve(most_open.saturating_sub(self.open.len()));
        let most_late = most_open + 1;
        self.latecomers
            .reserve(most_late.saturating_sub(self.latecomers.len()));
        self.sorter.reserve(most_open);
    }
}

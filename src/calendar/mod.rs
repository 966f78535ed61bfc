//! The calendar queue: a priority queue over integer keys that knows nothing of entities or events.
//!
//! Entries wait unsorted in tiers of buckets over the bits of their key. The earliest few are
//! *opened*: taken out and sorted once. Everything opened comes before everything that waits.

mod bucket;
mod sort;
#[cfg(test)]
mod tests;
mod tier;

use sort::Sorter;
use tier::{Branch, Spares};

/// Bounds on how many entries are opened at once. The upper one bounds the time that takes.
const MIN_OPENING: usize = 16;
const MAX_OPENING: usize = 4096;

/// An entry pushed among the open ones moves some of them. This many cost less than the tiers would.
const FREE_MOVES: usize = 8;

/// Entries come out by time, then by rank. Equal keys are allowed, and come out in any order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub(crate) rank: u64,
    pub(crate) time: u64,
    pub(crate) item: u64,
}

impl Entry {
    #[inline]
    fn key(&self) -> u128 {
        u128::from(self.time) << 64 | u128::from(self.rank)
    }
}

/// How far a sweep has come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor(u128);

pub(crate) struct Calendar {
    /// Sorted, with the first entry last.
    open: Vec<Entry>,
    /// The last key opened. No waiting entry has a lower one.
    horizon: u128,
    /// How many open entries were moved since the last opening, beyond the free moves.
    moves: usize,
    /// How many entries the last opening took, and how many the next may.
    opened: usize,
    opening: usize,
    waiting: Branch,
    len: usize,
    /// Storage for this many entries is at hand.
    reserved: usize,
    spares: Spares,
    sorter: Sorter,
}

impl Calendar {
    pub(crate) fn new() -> Self {
        Self {
            open: Vec::new(),
            horizon: 0,
            moves: 0,
            opened: 0,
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

    #[inline(always)] // or the entry goes through memory, in pieces that stall the load
    pub(crate) fn push(&mut self, entry: Entry) {
        self.len += 1;
        if self.len > self.reserved {
            self.reserve();
        }
        if entry.key() < self.horizon {
            self.push_open(entry.time, entry.rank, entry.item);
        } else {
            self.waiting.push(entry, &mut self.spares);
        }
    }

    /// The first entry.
    #[inline]
    pub(crate) fn peek(&mut self) -> Option<Entry> {
        if self.open.is_empty() {
            self.open_more();
        }
        self.open.last().copied()
    }

    /// Removes the entry that `peek` has just returned.
    #[inline]
    pub(crate) fn advance(&mut self) {
        self.len -= 1;
        self.open.pop();
    }

    /// The entries that come next, in reverse.
    #[inline]
    pub(crate) fn upcoming(&self) -> &[Entry] {
        &self.open
    }

    /// Hands a few waiting entries, from `cursor` on, to `keep`. That moves those worth keeping to
    /// the front and returns their number; it may change a rank only in bits that order nothing else.
    /// Returns where to go on, or `None` at the end.
    pub(crate) fn sweep(
        &mut self,
        cursor: Cursor,
        mut keep: impl FnMut(&mut [Entry]) -> usize,
    ) -> Option<Cursor> {
        let mut counted = |entries: &mut [Entry]| {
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
        (self.horizon, self.len) = (0, 0);
    }

    #[inline(never)]
    fn push_open(&mut self, time: u64, rank: u64, item: u64) {
        let entry = Entry { time, rank, item };
        self.open.push(entry);
        self.moves += sort::settle_last(&mut self.open, entry).saturating_sub(FREE_MOVES);
        if self.moves > 4 * self.opening || self.open.len() > 2 * self.opening {
            self.close();
        }
    }

    /// The opening reached too far ahead, perhaps to one distant entry: the tiers do better.
    #[cold]
    fn close(&mut self) {
        while let Some(entry) = self.open.pop() {
            self.waiting.push(entry, &mut self.spares);
        }
        (self.horizon, self.opened) = (0, 0);
        self.opening = MIN_OPENING.max(self.opening / 2);
    }

    #[inline(never)]
    fn open_more(&mut self) {
        // Large openings are cheaper per entry, until pushes keep landing in them. Only one that
        // was needed grows, since no sweep reaches what is open.
        let (moves, step) = (std::mem::take(&mut self.moves), self.opening / 8);
        if moves > self.opening {
            self.opening = MIN_OPENING.max(self.opening - step);
        } else if moves < self.opening / 2 && self.opened > self.opening / 4 {
            self.opening = MAX_OPENING.min(self.opening + step);
        }
        let largest = self
            .waiting
            .take_first(self.opening, &mut self.open, &mut self.spares);
        self.opened = self.open.len();
        self.sorter.sort(&mut self.open, largest);
        self.horizon = self.open.first().map_or(0, Entry::key);
    }

    /// Allocates when the number of entries peaks, and enough that nothing else has to.
    #[cold]
    fn reserve(&mut self) {
        // Doubling keeps late peaks rare; in a large calendar it would waste too much.
        self.reserved = self.len + (self.len / 64).max(self.len.clamp(16, 8192));
        self.spares.reserve(self.reserved);
        let room = self.reserved.next_power_of_two();
        let most_open = room.min(2 * MAX_OPENING + 1);
        self.open
            .reserve_exact(most_open.saturating_sub(self.open.len()));
        self.sorter.reserve(room.min(MAX_OPENING));
    }
}

//! The calendar queue: a priority queue over integer keys that knows nothing of entities or events.
//!
//! An entry's key is 128 bits: its time, then its rank within the instant. A heap keeps every key partly sorted. The calendar
//! sorts only those that are about to fire, and files the rest by their digits, like a radix sort that is put off until needed.
//!
//! Here it is with decimal digits. The real one has digits of six bits, so a *tier* has 64 buckets.
//!
//! ```text
//!           open, sorted  │  waiting, unsorted
//!   pop ←  4102 4107 4111 │  tier 4___ ─┬─ 1: tier 41__ ─┬─ 2: [4129 4120]
//!                         │             │                └─ 8: [4183]
//!              horizon: 4111            ├─ 3: [4390 4302 4355]
//!                                       └─ 7: [4718]
//! ```
//!
//! - **Push.** 4361 is past the horizon, so it follows its digits to bucket 3 and is appended, with no comparison. 4105 is
//!   before the horizon, so it is inserted among the open entries.
//! - **Pop** takes the first open entry. When none is left, the earliest buckets are *opened*: taken out and sorted, by a
//!   counting pass and an insertion pass. The horizon moves to the last of them.
//! - **Spread.** A bucket becomes a tier when it is too large to open, as bucket 1 was, or when it reaches 16,384 entries,
//!   which bounds the work of one step. The tier starts at the first digit in which its keys differ. So no bucket width needs
//!   tuning, and the events of one instant are told apart by their ranks.
//! - **Adapt.** A large opening is cheaper for each entry, until pushes keep landing in it. Its size follows those
//!   insertions, from 16 to 4,096.
//!
//! An entry only moves down, and a key has few digits, so the amortised cost is constant.
//!
//! Up to eight *lanes* lie beside the tiers. Timers of one period are re-armed in the order in which they will fire, so a lane
//! is first in, first out, and refuses an entry that would break its order. A pop takes the earliest of all.
//!
//! Everything opened comes before everything that waits.

mod bucket;
mod lane;
mod open;
mod sort;
#[cfg(test)]
mod tests;
mod tier;

use lane::{LaneCursor, Lanes};
pub(crate) use open::BATCH;
use open::Open;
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
pub(crate) struct Cursor {
    /// In the tiers, which come first. `u128::MAX` once they are done.
    key: u128,
    lanes: LaneCursor,
}

pub(crate) struct Calendar {
    open: Open,
    /// The last key opened. No waiting entry has a lower one.
    horizon: u128,
    /// How many open entries were moved since the last opening, beyond the free moves.
    moves: usize,
    /// How many entries the last opening took, and how many the next may.
    opened: usize,
    opening: usize,
    waiting: Branch,
    lanes: Lanes,
    /// The last entry that was peeked at is in a lane.
    peeked_lane: bool,
    len: usize,
    /// Storage for this many entries is at hand.
    reserved: usize,
    spares: Spares,
    sorter: Sorter,
}

impl Calendar {
    pub(crate) fn new() -> Self {
        Self {
            open: Open::default(),
            horizon: 0,
            moves: 0,
            opened: 0,
            opening: MIN_OPENING,
            waiting: Branch::default(),
            lanes: Lanes::default(),
            peeked_lane: false,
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
        self.grow();
        self.place(entry);
    }

    /// [`push`](Self::push) for an entry that is due `period` after the one that has just come out.
    #[inline(always)]
    pub(crate) fn push_periodic(&mut self, entry: Entry, period: u64) {
        self.grow();
        if !self.lanes.offer(entry, period, &mut self.spares.chunks) {
            self.place_out_of_line(entry.time, entry.rank, entry.item);
        }
    }

    /// The first entry.
    #[inline]
    pub(crate) fn peek(&mut self) -> Option<Entry> {
        self.front().first().copied()
    }

    /// [`peek`](Self::peek), which every so often shows a batch of the entries that come next, in
    /// reverse. Nearly every entry is shown once, shortly before it comes out.
    #[inline(always)]
    pub(crate) fn peek_and_show(&mut self, show: impl FnOnce(&[Entry])) -> Option<Entry> {
        let front = self.front();
        if let Some(batch) = front.next_batch() {
            show(batch);
        }
        front.first().copied()
    }

    /// Removes the entry that was just peeked at.
    #[inline(always)]
    pub(crate) fn advance(&mut self) {
        self.len -= 1;
        match self.peeked_lane {
            true => self.lanes.advance(&mut self.spares.chunks),
            false => _ = self.open.entries.pop(),
        }
    }

    /// Entries that come soon, in reverse: the rest of the list that was last peeked at.
    #[inline]
    pub(crate) fn upcoming(&self) -> &[Entry] {
        match self.peeked_lane {
            true => &self.lanes.leader().entries,
            false => &self.open.entries,
        }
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
        if cursor.key == u128::MAX {
            let pool = &mut self.spares.chunks;
            let lanes = self.lanes.sweep(cursor.lanes, pool, &mut counted)?;
            return Some(Cursor { lanes, ..cursor });
        }
        let keys = cursor.key..=u128::MAX;
        let next = self.waiting.sweep(keys, &mut self.spares, &mut counted);
        let key = next.unwrap_or(u128::MAX);
        Some(Cursor { key, ..cursor })
    }

    /// Empties the calendar and keeps its storage.
    pub(crate) fn clear(&mut self) {
        self.waiting.clear(&mut self.spares);
        self.lanes.clear(&mut self.spares.chunks);
        self.open.entries.clear();
        (self.horizon, self.len) = (0, 0);
    }

    /// The list that has the first entry, if there is any.
    #[inline(always)]
    fn front(&mut self) -> &mut Open {
        if self.open.entries.is_empty() && !self.waiting.is_empty() {
            self.open_more();
        }
        let lane = self.lanes.leader_before(self.open.first());
        self.peeked_lane = lane.is_some();
        lane.unwrap_or(&mut self.open)
    }

    #[inline(always)]
    fn grow(&mut self) {
        self.len += 1;
        if self.len > self.reserved {
            self.reserve();
        }
    }

    #[inline(always)]
    fn place(&mut self, entry: Entry) {
        if entry.key() < self.horizon {
            self.push_open(entry.time, entry.rank, entry.item);
        } else if self.len == 1 {
            // The only entry is first, and needs no tier.
            self.horizon = entry.key();
            self.open.entries.push(entry);
        } else {
            self.waiting.push(entry, &mut self.spares);
        }
    }

    #[inline(never)]
    fn place_out_of_line(&mut self, time: u64, rank: u64, item: u64) {
        self.place(Entry { time, rank, item });
    }

    #[inline(never)]
    fn push_open(&mut self, time: u64, rank: u64, item: u64) {
        let (entry, open) = (Entry { time, rank, item }, &mut self.open.entries);
        open.push(entry);
        self.moves += sort::settle_last(open, entry).saturating_sub(FREE_MOVES);
        if self.moves > 4 * self.opening || open.len() > 2 * self.opening {
            self.close();
        }
    }

    /// The opening reached too far ahead, perhaps to one distant entry: the tiers do better.
    #[cold]
    fn close(&mut self) {
        while let Some(entry) = self.open.entries.pop() {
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
        let open = self.open.refill();
        let largest = (self.waiting).take_first(self.opening, open, &mut self.spares);
        self.opened = open.len();
        self.sorter.sort(open, largest);
        self.horizon = open.first().map_or(0, Entry::key);
    }

    /// Allocates when the number of entries peaks, and enough that nothing else has to.
    #[cold]
    fn reserve(&mut self) {
        // Doubling keeps late peaks rare; in a large calendar it would waste too much.
        self.reserved = self.len + (self.len / 64).max(self.len.clamp(16, 8192));
        self.spares.reserve(self.reserved);
        let room = self.reserved.next_power_of_two();
        let most_open = room.min(2 * MAX_OPENING + 1);
        let open = &mut self.open.entries;
        open.reserve_exact(most_open.saturating_sub(open.len()));
        self.sorter.reserve(room.min(MAX_OPENING));
    }
}

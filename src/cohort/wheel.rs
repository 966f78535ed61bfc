//! Which members are due at which beat. It knows members only by their slots.
//!
//! Each of the next 64 beats has a row with one bit for each slot, and beat `b` uses row `b % 64`.
//! Reading a row gives its slots in rising order, which is nearly the order of hecs's storage. A
//! second level, with one bit for each word of the first, skips the sleepers 4,096 at a time. Later
//! beats wait in a tree.

use std::collections::BTreeMap;

use hashbrown::HashSet;

pub(super) const ROWS: u64 = 64;

/// One word of each row. They lie together because a visit reads one row and writes others.
type Block = [u64; ROWS as usize];

#[derive(Clone, Default)]
pub(super) struct Wheel {
    /// The first beat that has a row. Nothing is due before it.
    base: u64,
    words: Vec<Block>,
    /// A bit for each word that is not zero.
    summaries: Vec<Block>,
    /// A bit for each row that is not empty.
    occupied: u64,
    /// The slots for each beat beyond the rows. No set is empty.
    far: BTreeMap<u64, HashSet<u32>>,
}

/// The rows, borrowed as slices, so that a loop of insertions keeps their addresses in registers.
pub(super) struct Rows<'a> {
    base: u64,
    words: &'a mut [Block],
    summaries: &'a mut [Block],
    occupied: &'a mut u64,
    /// The rows that were written, which `occupied` learns of at the end.
    written: u64,
}

impl Drop for Rows<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.occupied |= self.written;
    }
}

impl Rows<'_> {
    /// Makes a slot due fewer than [`ROWS`] beats after the base.
    #[inline(always)]
    pub(super) fn insert(&mut self, slot: u32, ahead: u64) {
        let (word, row) = (slot as usize / 64, row_of(self.base + ahead));
        self.words[word][row] |= 1 << (slot % 64);
        self.summaries[word / 64][row] |= 1 << (word % 64);
        self.written |= 1 << row;
    }
}

fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let one = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        one
    })
}

#[inline]
fn row_of(beat: u64) -> usize {
    (beat % ROWS) as usize
}

impl Wheel {
    #[inline]
    pub(super) fn base(&self) -> u64 {
        self.base
    }

    /// Makes room for the slots below `slots`.
    pub(super) fn cover(&mut self, slots: usize) {
        let words = slots.div_ceil(64);
        for (level, length) in [
            (&mut self.words, words),
            (&mut self.summaries, words.div_ceil(64)),
        ] {
            if length > level.len() {
                level.reserve_exact(length - level.len());
                level.resize(length, [0; ROWS as usize]);
            }
        }
    }

    /// The slot must not be in the wheel, nor `beat` before its base.
    pub(super) fn insert(&mut self, slot: u32, beat: u64) {
        match beat - self.base {
            ahead @ ..ROWS => self.rows().insert(slot, ahead),
            _ => drop(self.far.entry(beat).or_default().insert(slot)),
        }
    }

    #[inline(always)]
    pub(super) fn rows(&mut self) -> Rows<'_> {
        Rows {
            base: self.base,
            words: &mut self.words,
            summaries: &mut self.summaries,
            occupied: &mut self.occupied,
            written: 0,
        }
    }

    /// Takes a slot out, and returns its beat. It is in the rows, or else due at `far_beat`.
    pub(super) fn remove(&mut self, slot: u32, far_beat: u64) -> Option<u64> {
        let (word, bit) = (slot as usize / 64, 1 << (slot % 64));
        let Some(row) = ones(self.occupied).find(|&row| self.words[word][row] & bit != 0) else {
            let slots = self.far.get_mut(&far_beat)?;
            let found = slots.remove(&slot);
            if slots.is_empty() {
                self.far.remove(&far_beat);
            }
            return found.then_some(far_beat);
        };
        self.words[word][row] &= !bit;
        if self.words[word][row] == 0 {
            self.summaries[word / 64][row] &= !(1 << (word % 64));
            if self.summaries[word / 64][row] == 0 && self.summaries.iter().all(|it| it[row] == 0) {
                self.occupied &= !(1 << row);
            }
        }
        Some(self.base + (row as u64).wrapping_sub(self.base) % ROWS)
    }

    /// The first beat at which anyone is due.
    pub(super) fn first(&self) -> Option<u64> {
        let ahead = ones(self.occupied.rotate_right(row_of(self.base) as u32)).next();
        let near = ahead.map(|ahead| self.base + ahead as u64);
        near.or_else(|| self.far.keys().next().copied())
    }

    /// Moves the base on to `beat`. Those who were due before it are then due at it.
    pub(super) fn advance(&mut self, beat: u64) {
        if beat <= self.base {
            return;
        }
        let mut overdue = Vec::new();
        while let Some(first) = self
            .first()
            .filter(|&first| first < beat && self.occupied != 0)
        {
            self.base = first;
            (0..self.parts()).for_each(|part| self.take_part(part, &mut overdue));
        }
        self.base = beat;
        overdue.into_iter().for_each(|slot| self.insert(slot, beat));
        while let Some(first) = self.far.first_entry()
            && first.key().saturating_sub(beat) < ROWS
        {
            let (due, slots) = first.remove_entry();
            let (ahead, mut rows) = (due.saturating_sub(beat), self.rows());
            slots.into_iter().for_each(|slot| rows.insert(slot, ahead));
        }
    }

    /// A row is read in so many parts, of 4,096 slots each.
    #[inline]
    pub(super) fn parts(&self) -> usize {
        self.summaries.len()
    }

    /// Moves one part of those who are due at the base to `slots`. The parts are taken in turn.
    #[inline]
    pub(super) fn take_part(&mut self, part: usize, slots: &mut Vec<u32>) {
        let row = row_of(self.base);
        for word in ones(std::mem::take(&mut self.summaries[part][row])) {
            let word = part * 64 + word;
            let mut bits = std::mem::take(&mut self.words[word][row]);
            // With its length known, the list is extended without a check for each slot.
            slots.extend((0..bits.count_ones()).map(|_| {
                let slot = word as u32 * 64 + bits.trailing_zeros();
                bits &= bits - 1;
                slot
            }));
        }
        if part + 1 == self.parts() {
            self.occupied &= !(1 << row);
        }
    }

    /// Whether a slot is due at the base.
    pub(super) fn is_due(&self, slot: u32) -> bool {
        self.words[slot as usize / 64][row_of(self.base)] & (1 << (slot % 64)) != 0
    }

    /// Those who are due at the base, in order.
    pub(super) fn due(&self) -> impl Iterator<Item = u32> {
        let row = row_of(self.base);
        let parts = self.summaries.iter().enumerate();
        let words =
            parts.flat_map(move |(part, it)| ones(it[row]).map(move |word| part * 64 + word));
        words.flat_map(move |word| {
            ones(self.words[word][row]).map(move |bit| (word * 64 + bit) as u32)
        })
    }

    /// Takes everyone out.
    pub(super) fn clear(&mut self) {
        self.words.fill([0; ROWS as usize]);
        self.summaries.fill([0; ROWS as usize]);
        self.far.clear();
        self.occupied = 0;
    }
}

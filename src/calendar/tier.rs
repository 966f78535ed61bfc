//! Tiers of buckets over the bits of the key: a radix tree that skips the bits that all keys share.
//!
//! A bucket is spread into a tier of its own when it is too large to open, or as soon as it is
//! crowded. So no single call moves more than `CROWDED` entries per tier, however many are pending.

use std::mem;
use std::ops::RangeInclusive;

use super::Entry;
use super::bucket::{Bucket, CHUNK, Pool};

const DIGIT_BITS: u32 = 6;
const BRANCHES: usize = 1 << DIGIT_BITS;

/// A power of two. Small in tests, so that they get there.
const CROWDED: usize = if cfg!(test) { 256 } else { 16_384 };

pub(super) enum Branch {
    Bucket(Bucket),
    /// Never empty.
    Tier(Box<Tier>),
}

impl Default for Branch {
    fn default() -> Self {
        Self::Bucket(Bucket::default())
    }
}

/// Holds the keys for which `key & mask` is `base`, by the digit at `shift`, just below the mask.
#[repr(C)] // what a push reads comes first
pub(super) struct Tier {
    /// A short cut for the usual tier, whose digit lies wholly in the time: `base` and `shift` for
    /// the time alone, and `BRANCHES`. Any other tier has no time digits.
    time_base: u64,
    time_shift: u32,
    time_digits: u64,
    /// One bit for each branch that is not empty.
    occupied: u64,
    base: u128,
    mask: u128,
    shift: u32,
    branches: [Branch; BRANCHES],
}

impl Tier {
    fn boxed() -> Box<Self> {
        Box::new(Self {
            time_base: 0,
            time_shift: 0,
            time_digits: 0,
            occupied: 0,
            base: 0,
            mask: 0,
            shift: 0,
            branches: std::array::from_fn(|_| Branch::default()),
        })
    }

    /// Sets which keys an empty tier holds: those around `key`.
    fn place(&mut self, key: u128, shift: u32) {
        self.shift = shift;
        self.mask = u128::MAX << shift << DIGIT_BITS;
        self.base = key & self.mask;
        self.time_base = (self.base >> 64) as u64;
        self.time_shift = shift.saturating_sub(64);
        self.time_digits = if shift >= 64 { BRANCHES as u64 } else { 0 };
    }

    /// Which branch is for this entry, if the tier covers it.
    #[inline(always)]
    fn digit(&self, entry: &Entry) -> Option<usize> {
        let digit = (entry.time ^ self.time_base) >> self.time_shift;
        if digit < self.time_digits {
            return Some(digit as usize);
        }
        (entry.key() & self.mask == self.base).then(|| self.digit_of(entry.key()))
    }

    #[inline]
    fn digit_of(&self, key: u128) -> usize {
        (key >> self.shift) as usize % BRANCHES
    }

    #[inline]
    fn occupy(&mut self, digit: usize) -> &mut Branch {
        self.occupied |= 1 << (digit % BRANCHES);
        &mut self.branches[digit % BRANCHES]
    }
}

/// Storage that is not in use.
pub(super) struct Spares {
    pub(super) chunks: Pool,
    #[expect(
        clippy::vec_box,
        reason = "tiers move in and out of the tree by pointer"
    )]
    tiers: Vec<Box<Tier>>,
    tiers_allocated: usize,
}

impl Spares {
    pub(super) fn new() -> Self {
        Self {
            chunks: Pool::default(),
            tiers: Vec::new(),
            tiers_allocated: 0,
        }
    }

    /// Makes room for this many entries, and for the part-filled chunks that come with them.
    pub(super) fn reserve(&mut self, entries: usize) {
        let tiers = (entries / 4).min(24) + entries / CROWDED;
        let part_filled = entries.min(8 * BRANCHES) + entries / CROWDED * BRANCHES / 4;
        self.chunks.reserve(entries / CHUNK + part_filled);
        while self.tiers_allocated < tiers {
            self.allocate_tier();
        }
    }

    fn allocate_tier(&mut self) {
        self.tiers_allocated += 1;
        self.tiers.reserve(self.tiers_allocated - self.tiers.len());
        self.tiers.push(Tier::boxed());
    }

    /// An empty tier around `key` that tells apart keys that differ in the highest of these `bits`.
    fn tier(&mut self, key: u128, bits: u128, min_shift: u32) -> Box<Tier> {
        let mut tier = loop {
            match self.tiers.pop() {
                Some(tier) => break tier,
                None => self.allocate_tier(),
            }
        };
        tier.place(
            key,
            (bits.ilog2() + 1).saturating_sub(DIGIT_BITS).max(min_shift),
        );
        tier
    }
}

impl Branch {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Bucket(bucket) if bucket.len() == 0)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, entry: Entry, spares: &mut Spares) {
        let mut branch = self;
        loop {
            match branch {
                Self::Tier(tier) => {
                    let digit = tier
                        .digit(&entry)
                        .unwrap_or_else(|| widen(tier, entry.key(), spares));
                    branch = tier.occupy(digit);
                }
                Self::Bucket(bucket) => {
                    bucket.push(entry, &mut spares.chunks);
                    // Equal keys cannot be spread; trying only at each doubling keeps that cheap.
                    if bucket.len() >= CROWDED && bucket.len().is_power_of_two() {
                        branch.spread(spares);
                    }
                    return;
                }
            }
        }
    }

    /// Turns a bucket into a tier, unless all its keys are equal.
    #[inline(never)]
    fn spread(&mut self, spares: &mut Spares) {
        let Self::Bucket(bucket) = self else { return };
        let (key, bits) = bucket.spread();
        if bits == 0 {
            return;
        }
        let mut tier = spares.tier(key, bits, 0);
        bucket.drain(&mut spares.chunks, |entries, pool| {
            for &entry in entries {
                // The new tier covers every entry, and has only buckets.
                if let Some(digit) = tier.digit(&entry)
                    && let Self::Bucket(bucket) = tier.occupy(digit)
                {
                    bucket.push(entry, pool);
                }
            }
        });
        *self = Self::Tier(tier);
    }

    /// Moves the earliest buckets to `taken`: at least one, and no more than fit within `limit`.
    /// Returns the size of the largest.
    pub(super) fn take_first(
        &mut self,
        limit: usize,
        taken: &mut Vec<Entry>,
        spares: &mut Spares,
    ) -> usize {
        if matches!(self, Self::Bucket(bucket) if bucket.len() > limit) {
            self.spread(spares);
        }
        let tier = match self {
            Self::Bucket(bucket) => return append(bucket, taken, spares),
            Self::Tier(tier) => tier,
        };
        let mut largest = 0;
        while tier.occupied != 0 {
            let branch = &mut tier.branches[tier.occupied.trailing_zeros() as usize];
            largest = largest.max(match branch {
                Self::Bucket(bucket) if taken.len() + bucket.len() <= limit => {
                    append(bucket, taken, spares)
                }
                _ if taken.is_empty() => branch.take_first(limit, taken, spares),
                _ => break,
            });
            if !branch.is_empty() {
                break;
            }
            tier.occupied &= tier.occupied - 1;
        }
        self.prune(spares);
        largest
    }

    /// Sweeps one chunk of the first bucket within `keys`. Returns the key at which to go on.
    pub(super) fn sweep(
        &mut self,
        keys: RangeInclusive<u128>,
        spares: &mut Spares,
        keep: &mut impl FnMut(&mut [Entry]) -> usize,
    ) -> Option<u128> {
        let (from, to) = keys.into_inner();
        let tier = match self {
            Self::Bucket(bucket) => {
                let finished = bucket.sweep(&mut spares.chunks, keep);
                return Some(if finished { to.saturating_add(1) } else { from });
            }
            Self::Tier(tier) => tier,
        };
        let first = (from.saturating_sub(tier.base) >> tier.shift).min(BRANCHES as u128) as usize;
        for digit in first..BRANCHES {
            let branch = &mut tier.branches[digit];
            if branch.is_empty() {
                continue;
            }
            let last = tier.base | (digit as u128) << tier.shift | ((1 << tier.shift) - 1);
            if let Some(next) = branch.sweep(from..=last.min(to), spares, keep) {
                if branch.is_empty() {
                    tier.occupied &= !(1 << digit);
                }
                self.prune(spares);
                return Some(next);
            }
        }
        None
    }

    pub(super) fn clear(&mut self, spares: &mut Spares) {
        match self {
            Self::Bucket(bucket) => bucket.drain(&mut spares.chunks, |_, _| {}),
            Self::Tier(tier) => {
                tier.branches
                    .iter_mut()
                    .for_each(|branch| branch.clear(spares));
                tier.occupied = 0;
                self.prune(spares);
            }
        }
    }

    /// Removes a tier that is empty, or that only leads to another.
    #[inline]
    fn prune(&mut self, spares: &mut Spares) {
        let Self::Tier(tier) = self else { return };
        let first = &mut tier.branches[tier.occupied.trailing_zeros() as usize % BRANCHES];
        // A lone bucket keeps its tier, or each entry pushed beside it would spread it again.
        if tier.occupied == 0 || tier.occupied.is_power_of_two() && matches!(first, Self::Tier(_)) {
            tier.occupied = 0;
            let rest = mem::take(first);
            if let Self::Tier(tier) = mem::replace(self, rest) {
                spares.tiers.push(tier);
            }
        }
    }
}

#[inline]
fn append(bucket: &mut Bucket, taken: &mut Vec<Entry>, spares: &mut Spares) -> usize {
    let len = bucket.len();
    bucket.drain(&mut spares.chunks, |entries, _| {
        taken.extend_from_slice(entries)
    });
    len
}

/// Puts a tier above this one that also covers `key`, and returns the digit for it.
#[cold]
fn widen(tier: &mut Box<Tier>, key: u128, spares: &mut Spares) -> usize {
    let wide = spares.tier(key, key ^ tier.base, tier.shift + DIGIT_BITS);
    let narrow = mem::replace(tier, wide);
    let digit = tier.digit_of(narrow.base);
    *tier.occupy(digit) = Branch::Tier(narrow);
    tier.digit_of(key)
}

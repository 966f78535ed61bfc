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
#[repr(C)] // all but the branches in one cache line
pub(super) struct Tier {
    base: u128,
    mask: u128,
    shift: u32,
    /// One bit for each branch that is not empty.
    occupied: u64,
    branches: [Branch; BRANCHES],
}

impl Tier {
    fn boxed() -> Box<Self> {
        Box::new(Self {
            base: 0,
            mask: 0,
            shift: 0,
            occupied: 0,
            branches: std::array::from_fn(|_| Branch::default()),
        })
    }

    #[inline]
    fn covers(&self, key: u128) -> bool {
        key & self.mask == self.base
    }

    /// The branch for a key that this tier covers, marked as occupied.
    #[inline]
    fn occupy(&mut self, key: u128) -> &mut Branch {
        let digit = (key >> self.shift) as usize % BRANCHES;
        self.occupied |= 1 << digit;
        &mut self.branches[digit]
    }
}

/// Storage that is not in use.
pub(super) struct Spares {
    chunks: Pool,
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
        tier.shift = (bits.ilog2() + 1).saturating_sub(DIGIT_BITS).max(min_shift);
        tier.mask = u128::MAX << tier.shift << DIGIT_BITS;
        tier.base = key & tier.mask;
        tier
    }
}

impl Branch {
    #[inline]
    fn is_empty(&self) -> bool {
        matches!(self, Self::Bucket(bucket) if bucket.len() == 0)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, entry: Entry, spares: &mut Spares) {
        let key = entry.key();
        let mut branch = self;
        loop {
            match branch {
                Self::Tier(tier) => {
                    if !tier.covers(key) {
                        widen(tier, key, spares);
                    }
                    branch = tier.occupy(key);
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
                // A new tier has only buckets.
                if let Self::Bucket(bucket) = tier.occupy(entry.key()) {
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

/// Puts a tier above this one that also covers `key`.
#[cold]
fn widen(tier: &mut Box<Tier>, key: u128, spares: &mut Spares) {
    let first = tier.base;
    let wide = spares.tier(key, key ^ first, tier.shift + DIGIT_BITS);
    let narrow = mem::replace(tier, wide);
    *tier.occupy(first) = Branch::Tier(narrow);
}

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

pub(super) enum Branch<T> {
    Bucket(Bucket<T>),
    /// Never empty.
    Tier(Box<Tier<T>>),
}

impl<T> Default for Branch<T> {
    fn default() -> Self {
        Self::Bucket(Bucket::default())
    }
}

/// Branch `i` holds the keys for which `key >> shift` is `base + i`.
pub(super) struct Tier<T> {
    base: u128,
    shift: u32,
    /// One bit for each branch that is not empty.
    occupied: u64,
    branches: [Branch<T>; BRANCHES],
}

impl<T> Tier<T> {
    fn boxed() -> Box<Self> {
        Box::new(Self {
            base: 0,
            shift: 0,
            occupied: 0,
            branches: std::array::from_fn(|_| Branch::default()),
        })
    }

    #[inline]
    fn covers(&self, key: u128) -> bool {
        (key >> self.shift) ^ self.base < BRANCHES as u128
    }

    /// The branch for a key that this tier covers, marked as occupied.
    #[inline]
    fn occupy(&mut self, key: u128) -> &mut Branch<T> {
        let digit = (key >> self.shift) as usize % BRANCHES;
        self.occupied |= 1 << digit;
        &mut self.branches[digit]
    }
}

/// Storage that is not in use.
pub(super) struct Spares<T> {
    chunks: Pool<T>,
    #[expect(
        clippy::vec_box,
        reason = "tiers move in and out of the tree by pointer"
    )]
    tiers: Vec<Box<Tier<T>>>,
    tiers_allocated: usize,
}

impl<T> Spares<T> {
    pub(super) fn new() -> Self {
        Self {
            chunks: Pool::new(),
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
    fn tier(&mut self, key: u128, bits: u128, min_shift: u32) -> Box<Tier<T>> {
        let mut tier = loop {
            match self.tiers.pop() {
                Some(tier) => break tier,
                None => self.allocate_tier(),
            }
        };
        tier.shift = (bits.ilog2() + 1).saturating_sub(DIGIT_BITS).max(min_shift);
        tier.base = key >> tier.shift >> DIGIT_BITS << DIGIT_BITS;
        tier
    }
}

impl<T: Copy> Branch<T> {
    #[inline]
    fn is_empty(&self) -> bool {
        matches!(self, Self::Bucket(bucket) if bucket.len() == 0)
    }

    #[inline]
    pub(super) fn push(&mut self, entry: Entry<T>, spares: &mut Spares<T>) {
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
    fn spread(&mut self, spares: &mut Spares<T>) {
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
    pub(super) fn take_first(
        &mut self,
        limit: usize,
        taken: &mut Vec<Entry<T>>,
        spares: &mut Spares<T>,
    ) {
        if matches!(self, Self::Bucket(bucket) if bucket.len() > limit) {
            self.spread(spares);
        }
        let tier = match self {
            Self::Bucket(bucket) => return append(bucket, taken, spares),
            Self::Tier(tier) => tier,
        };
        while tier.occupied != 0 {
            let branch = &mut tier.branches[tier.occupied.trailing_zeros() as usize];
            match branch {
                Self::Bucket(bucket) if taken.len() + bucket.len() <= limit => {
                    append(bucket, taken, spares)
                }
                _ if taken.is_empty() => branch.take_first(limit, taken, spares),
                _ => break,
            }
            if !branch.is_empty() {
                break;
            }
            tier.occupied &= tier.occupied - 1;
        }
        self.prune(spares);
    }

    /// Sweeps one chunk of the first bucket within `keys`. Returns the key at which to go on.
    pub(super) fn sweep(
        &mut self,
        keys: RangeInclusive<u128>,
        spares: &mut Spares<T>,
        keep: &mut impl FnMut(&mut [Entry<T>]) -> usize,
    ) -> Option<u128> {
        let (from, to) = keys.into_inner();
        let tier = match self {
            Self::Bucket(bucket) => {
                let finished = bucket.sweep(&mut spares.chunks, keep);
                return Some(if finished { to.saturating_add(1) } else { from });
            }
            Self::Tier(tier) => tier,
        };
        let first = (from >> tier.shift)
            .saturating_sub(tier.base)
            .min(BRANCHES as u128) as usize;
        for digit in first..BRANCHES {
            let branch = &mut tier.branches[digit];
            if branch.is_empty() {
                continue;
            }
            let last = (tier.base + digit as u128) << tier.shift | ((1 << tier.shift) - 1);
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

    pub(super) fn clear(&mut self, spares: &mut Spares<T>) {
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
    fn prune(&mut self, spares: &mut Spares<T>) {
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
fn append<T: Copy>(bucket: &mut Bucket<T>, taken: &mut Vec<Entry<T>>, spares: &mut Spares<T>) {
    bucket.drain(&mut spares.chunks, |entries, _| {
        taken.extend_from_slice(entries)
    });
}

/// Puts a tier above this one that also covers `key`.
#[cold]
fn widen<T>(tier: &mut Box<Tier<T>>, key: u128, spares: &mut Spares<T>) {
    let first = tier.base << tier.shift;
    let wide = spares.tier(key, key ^ first, tier.shift + DIGIT_BITS);
    let narrow = mem::replace(tier, wide);
    *tier.occupy(first) = Branch::Tier(narrow);
}

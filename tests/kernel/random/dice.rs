//! Draws the arguments of the operations.

use std::ops::RangeInclusive;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::Probe;
use super::model::NEVER;

/// What sort of run to make.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub(super) operations: u64,
    pub(super) entities: usize,
    pub(super) kinds: u16,
    /// The most events that one operation schedules.
    pub(super) burst: u64,
    /// A delay has about this many bits, each count being as likely.
    pub(super) delay_bits: RangeInclusive<u32>,
    /// What that is multiplied by.
    pub(super) delay_unit: u64,
    pub(super) rates: &'static [f64],
    pub(super) instant_limit: u64,
    pub(super) start: u64,
}

pub(super) struct Dice {
    pub(super) shape: Shape,
    pub(super) seed: u64,
    rng: Pcg64,
}

impl Dice {
    pub(super) fn new(shape: Shape, seed: u64) -> Self {
        let rng = Pcg64::seed_from_u64(seed);
        Self { shape, seed, rng }
    }

    pub(super) fn below(&mut self, bound: u64) -> u64 {
        self.rng.random_range(0..bound)
    }

    pub(super) fn one_in(&mut self, times: u64) -> bool {
        self.below(times) == 0
    }

    pub(super) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize].clone()
    }

    pub(super) fn delay(&mut self) -> u64 {
        match self.below(40) {
            0 => NEVER,
            1..=4 => 0,
            _ => {
                let bits = self.rng.random_range(self.shape.delay_bits.clone());
                self.rng.random::<u64>().unbounded_shr(64 - bits) * self.shape.delay_unit
            }
        }
    }

    /// Mostly ahead of `now`.
    pub(super) fn time(&mut self, now: u64) -> u64 {
        if self.one_in(8) {
            now.saturating_sub(self.delay())
        } else {
            now.saturating_add(self.delay())
        }
    }

    pub(super) fn kind(&mut self) -> u16 {
        self.rng.random_range(0..self.shape.kinds)
    }

    pub(super) fn event(&mut self) -> Probe {
        Probe {
            kind: self.kind(),
            priority: self.pick(&[0, 0, 0, 0, 1, -1, i8::MAX, i8::MIN]),
            system: self.one_in(6),
            payload: self.rng.random(),
        }
    }
}

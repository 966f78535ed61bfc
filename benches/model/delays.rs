//! Delays that cost a few nanoseconds to draw, and are the same for every contender.

use hecs_desk::TICKS_PER_SECOND;

const CELLS: usize = 1024;

/// Random bits for an entity's event. They depend on no earlier draw, so contenders that order
/// ties differently still draw the same.
#[inline]
pub(crate) fn noise(time: u64, id: u32) -> u64 {
    let bits = (u64::from(id) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ time;
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb)
}

/// A distribution, as straight pieces between its quantiles. Every delay is even and above zero.
#[derive(Clone)]
pub(crate) struct Delays {
    quantiles: Box<[u64; CELLS + 1]>,
    /// The running sum of each cell's mean.
    sums: Vec<u64>,
}

impl Delays {
    /// With this mean, in seconds.
    pub(crate) fn exponential(mean: f64) -> Self {
        let quantiles = Box::new(std::array::from_fn(|index| {
            let share = index as f64 / CELLS as f64;
            let seconds = -mean * (1.0 - share * 0.9999).ln();
            ((seconds * TICKS_PER_SECOND as f64) as u64).max(2)
        }));
        let mut sum = 0;
        let sums = quantiles.windows(2).map(|cell| {
            sum += cell[0].midpoint(cell[1]);
            sum
        });
        Self {
            sums: sums.collect(),
            quantiles,
        }
    }

    pub(crate) fn mean(&self) -> u64 {
        self.sums[CELLS - 1] / CELLS as u64
    }

    #[inline]
    pub(crate) fn draw(&self, bits: u64) -> u64 {
        self.within((bits >> 54) as usize, bits)
    }

    /// The time left of the delay that is running at a random instant, when long
    /// delays are likelier. Starting from these puts a run in its steady state at once.
    pub(crate) fn running(&self, bits: u64) -> u64 {
        let mark = share_of(self.sums[CELLS - 1], bits);
        let cell = self.sums.partition_point(|&sum| sum <= mark);
        let whole = self.within(cell, noise(bits, 0));
        let gone = share_of(whole, noise(bits, 1)) & !1;
        whole - gone
    }

    #[inline]
    fn within(&self, cell: usize, bits: u64) -> u64 {
        let (low, high) = (self.quantiles[cell], self.quantiles[cell + 1]);
        (low + share_of(high - low, bits << 10)) & !1
    }
}

/// A random number below `whole`.
#[inline]
fn share_of(whole: u64, bits: u64) -> u64 {
    ((u128::from(whole) * u128::from(bits)) >> 64) as u64
}

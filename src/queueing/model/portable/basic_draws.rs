//! The draws of which the other distributions are made.
//!
//! `rand_distr` has the normal and the exponential one only for `f64`, from tables that are private.
//! Their values come from plain arithmetic, except in the tails, where they take a logarithm. So such
//! a value is computed again from the same random bits.

use std::convert::Infallible;

use rand::{Rng, RngExt, TryRng};
use rand_distr::{Distribution, Exp1, Open01, OpenClosed01, StandardNormal, StandardUniform};

use super::Portable;

/// Where the tails begin, in tables of 256 layers.
const NORMAL_TAIL: f64 = 3.654_152_885_361_009;
const EXPONENTIAL_TAIL: f64 = 7.697_117_470_131_05;

macro_rules! exact {
    ($($uniform:ty),*) => {$(
        impl Distribution<Portable> for $uniform {
            fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Portable {
                Portable(rng.sample(self))
            }
        }
    )*};
}

exact!(StandardUniform, Open01, OpenClosed01);

impl Distribution<Portable> for StandardNormal {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Portable {
        let mut rng = Remembering { rng, last: [0; 2] };
        let draw: f64 = rng.sample(self);
        if draw.abs() < NORMAL_TAIL {
            return Portable(draw);
        }
        // The last word only decided whether to accept the one before it.
        let uniform: f64 = Always(rng.last[0]).sample(Open01);
        Portable((NORMAL_TAIL - libm::log(uniform) / NORMAL_TAIL).copysign(draw))
    }
}

impl Distribution<Portable> for Exp1 {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Portable {
        let mut rng = Remembering { rng, last: [0; 2] };
        let draw: f64 = rng.sample(self);
        if draw < EXPONENTIAL_TAIL {
            return Portable(draw);
        }
        Portable(EXPONENTIAL_TAIL - libm::log(Always(rng.last[1]).random()))
    }
}

/// A generator that keeps its last two words, the latest last.
struct Remembering<'a, R: ?Sized> {
    rng: &'a mut R,
    last: [u64; 2],
}

impl<R: Rng + ?Sized> TryRng for Remembering<'_, R> {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.rng.try_next_u32()
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.last = [self.last[1], self.rng.next_u64()];
        Ok(self.last[1])
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.rng.try_fill_bytes(bytes)
    }
}

/// A generator of one word, so that `rand` turns it into a float just as it did before.
struct Always(u64);

impl TryRng for Always {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.0 as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand::rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

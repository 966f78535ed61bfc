//! The molecules' speeds, beside what theory expects of them.

use hecs_desk::contact::Body;
use hecs_desk::hecs::World;
use serde::{Deserialize, Serialize};

/// The histogram reaches this many times the root-mean-square speed.
pub(super) const WIDEST: f64 = 3.0;
const BINS: usize = 300;

/// One of the small discs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Molecule;

/// A fine histogram of the speeds, in units of their root mean square.
pub(super) struct Speeds {
    /// The share of the molecules in each bin.
    shares: Vec<f64>,
}

/// The share of a two-dimensional gas in equilibrium that is slower than `speed`.
fn maxwell_below(speed: f64) -> f64 {
    1.0 - libm::exp(-speed * speed)
}

/// The slope of [`maxwell_below`].
pub(super) fn maxwell(speed: f64) -> f64 {
    2.0 * speed * libm::exp(-speed * speed)
}

impl Speeds {
    pub(super) fn of(world: &World) -> Self {
        let mut bodies = world.query::<&Body>().with::<&Molecule>();
        let speeds: Vec<f64> = bodies.iter().map(|body| body.velocity().length()).collect();
        let count = speeds.len() as f64;
        let typical = (speeds.iter().map(|speed| speed * speed).sum::<f64>() / count).sqrt();
        let mut shares = vec![0.0; BINS];
        for speed in speeds {
            // The nudge keeps equal speeds, which lie on the edge of a bin, together.
            let bin = speed / typical / WIDEST * BINS as f64 + 1e-6;
            if let Some(share) = shares.get_mut(bin as usize) {
                *share += 1.0 / count;
            }
        }
        Self { shares }
    }

    /// The middle and the height of each of `bars` bars, scaled as [`maxwell`] is.
    pub(super) fn bars(&self, bars: usize) -> impl Iterator<Item = (f64, f64)> {
        let width = WIDEST / bars as f64;
        let bar = move |(index, bins): (usize, &[f64])| {
            (
                (index as f64 + 0.5) * width,
                bins.iter().sum::<f64>() / width,
            )
        };
        self.shares.chunks(BINS / bars).enumerate().map(bar)
    }

    /// The Kolmogorov-Smirnov distance: the most, over all speeds, by which the share of slower
    /// molecules differs from theory.
    pub(super) fn distance_from_maxwell(&self) -> f64 {
        let (mut below, mut distance) = (0.0, 0.0f64);
        for (index, share) in self.shares.iter().enumerate() {
            below += share;
            distance = distance
                .max((below - maxwell_below((index + 1) as f64 * WIDEST / BINS as f64)).abs());
        }
        distance
    }
}

//! The state that both sides start from, and what is measured of it afterwards.

use std::f64::consts::PI;

use hecs_desk::contact::{DVec2, dvec2};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

/// Discs a metre across are the scale that rapier's defaults are made for.
pub const RADIUS: f64 = 0.5;
/// The share of the box that the discs cover when each is hit once a second.
pub const COVER: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Disc {
    pub position: DVec2,
    pub velocity: DVec2,
}

/// Equal discs in a box with one corner at the origin.
pub struct Gas {
    pub size: DVec2,
    pub discs: Vec<Disc>,
}

/// Hits on one disc in a second at unit temperature, by Enskog's theory with Henderson's pair
/// correlation.
pub fn hit_rate(cover: f64) -> f64 {
    let crowding = (1.0 - 7.0 * cover / 16.0) / (1.0 - cover).powi(2);
    4.0 * cover * crowding / (RADIUS * PI.sqrt())
}

impl Gas {
    /// On a triangular lattice, with Maxwell's speeds at one temperature whatever the cover.
    pub fn lattice(count: u64, cover: f64) -> Self {
        let columns = (count as f64).sqrt().ceil() as u64;
        let row_height = 0.75f64.sqrt();
        let rows = count.div_ceil(columns);
        let extent = dvec2(columns as f64 + 0.5, (rows - 1) as f64 * row_height + 1.0);
        let spacing =
            (count as f64 * PI * RADIUS * RADIUS / cover / extent.element_product()).sqrt();
        let mut rng = Pcg64::seed_from_u64(1);
        let mut discs: Vec<Disc> = (0..count)
            .map(|n| {
                let (column, row) = ((n % columns) as f64, n / columns);
                let place = dvec2(column + 0.5 * (row % 2) as f64, row as f64 * row_height);
                let velocity = dvec2(rng.sample(StandardNormal), rng.sample(StandardNormal));
                Disc {
                    position: (place + 0.5) * spacing,
                    velocity: velocity / hit_rate(COVER),
                }
            })
            .collect();
        // In a long run neighbours in the box are not neighbours in memory, so do not start so.
        rand::seq::SliceRandom::shuffle(&mut discs[..], &mut rng);
        Self {
            size: extent * spacing,
            discs,
        }
    }

    pub fn energy(&self) -> f64 {
        self.discs
            .iter()
            .map(|disc| 0.5 * disc.velocity.length_squared())
            .sum()
    }
}

//! Shapes for the tests, and distances that share no code with the layer.

use hecs_desk::contact::{DVec2, dvec2};
use hecs_desk::prelude::*;
use rand::RngExt;
use rand_pcg::Pcg64;

pub(crate) const GRAVITY: DVec2 = dvec2(0.0, -9.8);

/// A disc of radius 1 on the line y = 50, moving along it.
pub(crate) fn puck(x: f64, speed: f64) -> Shape {
    Shape::disc(dvec2(x, 50.0), 1.0).velocity(dvec2(speed, 0.0))
}

/// A wall across the whole grid.
pub(crate) fn barrier(x: f64) -> Shape {
    Shape::wall(dvec2(x, 0.0), dvec2(x, 100.0))
}

/// A disc under gravity.
pub(crate) fn ball(x: f64, y: f64, radius: f64) -> Shape {
    Shape::disc(dvec2(x, y), radius).acceleration(GRAVITY)
}

pub(crate) fn wall(from: [f64; 2], to: [f64; 2]) -> Shape {
    Shape::wall(from.into(), to.into())
}

pub(crate) fn rect(min: [f64; 2], max: [f64; 2]) -> Shape {
    Shape::rect(min.into(), max.into())
}

/// With 3 to 8 corners on a circle.
pub(crate) fn random_polygon(rng: &mut Pcg64, centre: DVec2, radius: f64) -> Shape {
    let count = rng.random_range(3..9u32);
    let turn = rng.random_range(0.0..6.0);
    let corner = |n: u32| {
        let share = (f64::from(n) + rng.random_range(0.0..0.8)) / f64::from(count);
        centre + radius * DVec2::from_angle(turn + share * std::f64::consts::TAU)
    };
    Shape::polygon(&(0..count).map(corner).collect::<Vec<_>>())
}

pub(crate) fn point(rng: &mut Pcg64, min: f64, max: f64) -> DVec2 {
    dvec2(rng.random_range(min..max), rng.random_range(min..max))
}

/// All that is within `radius` of one corner, two, or the polygon of more.
#[derive(Debug)]
pub(crate) struct Outline {
    pub(crate) corners: Vec<DVec2>,
    pub(crate) radius: f64,
}

impl Outline {
    /// From the nearest copy of a point. Negative inside.
    pub(crate) fn gap(&self, point: DVec2, shifts: &[DVec2]) -> f64 {
        let from = |point: DVec2| {
            let (mut distance, mut is_inside) = (f64::INFINITY, self.corners.len() > 2);
            for (n, &a) in self.corners.iter().enumerate() {
                let side = self.corners[(n + 1) % self.corners.len()] - a;
                let share = (point - a).dot(side) / side.length_squared().max(1e-300);
                distance = distance.min(point.distance(a + side * share.clamp(0.0, 1.0)));
                is_inside &= side.perp_dot(point - a) > 0.0;
            }
            if is_inside { -distance } else { distance }
        };
        shifts
            .iter()
            .map(|&shift| from(point + shift))
            .fold(f64::INFINITY, f64::min)
            - self.radius
    }
}

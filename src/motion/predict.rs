//! When a parabola reaches a plane or a sphere, in seconds from its start.
//!
//! No formula here subtracts nearly equal numbers or divides by a leading coefficient that may be
//! tiny. A faint acceleration, or a small target far away, is therefore no special case.

use arrayvec::ArrayVec;

use super::vector::{add_scaled, dot, length};
use crate::TICKS_PER_SECOND;

/// The whole range of time, in seconds.
const HORIZON: f64 = u64::MAX as f64 / TICKS_PER_SECOND as f64;

pub(super) struct Path<const N: usize> {
    pub(super) position: [f64; N],
    pub(super) velocity: [f64; N],
    pub(super) acceleration: [f64; N],
}

impl<const N: usize> Path<N> {
    pub(super) fn position(&self, seconds: f64) -> [f64; N] {
        add_scaled(self.position, self.velocity(seconds / 2.0), seconds)
    }

    pub(super) fn velocity(&self, seconds: f64) -> [f64; N] {
        add_scaled(self.velocity, self.acceleration, seconds)
    }

    fn is_closing(&self, seconds: f64) -> bool {
        dot(self.position(seconds), self.velocity(seconds)) < 0.0
    }
}

/// The first time at which `gap + speed t + pull t² / 2` is at most zero and falling.
pub(super) fn plane(gap: f64, speed: f64, pull: f64) -> Option<f64> {
    let discriminant = speed * speed - 2.0 * pull * gap;
    if discriminant.is_nan() {
        None
    } else if speed < 0.0 && gap <= 0.0 {
        Some(0.0)
    } else if speed < 0.0 {
        (discriminant >= 0.0).then(|| 2.0 * gap / (discriminant.sqrt() - speed))
    } else {
        // If it turns back while still behind the plane, the answer is the turning point.
        (pull < 0.0).then(|| (speed + discriminant.max(0.0).sqrt()) / -pull)
    }
}

/// The first time at which the path is within `range` of the origin and closing in.
pub(super) fn sphere<const N: usize>(path: &Path<N>, range: f64) -> Option<f64> {
    if range.is_nan() || range < 0.0 {
        None
    } else if path.acceleration == [0.0; N] {
        sphere_on_line(path, range)
    } else {
        sphere_on_parabola(path, range)
    }
}

fn sphere_on_line<const N: usize>(path: &Path<N>, range: f64) -> Option<f64> {
    if !path.is_closing(0.0) {
        return None;
    }
    let (distance, speed) = (length(path.position), length(path.velocity));
    if distance <= range {
        return Some(0.0);
    }
    let closing = -dot(path.position, path.velocity);
    let miss = length(path.position(closing / dot(path.velocity, path.velocity)));
    (miss <= range).then(|| {
        let half_chord = ((range - miss) * (range + miss)).sqrt();
        (distance - range) * (distance + range) / (closing + speed * half_chord)
    })
}

/// The squared distance is a quartic, whose closed form is too fragile. Instead, time is split
/// where the distance turns, and the first falling stretch that gets within range is bisected.
/// Distances come from the vectors, not from the quartic's coefficients, which cancel.
fn sphere_on_parabola<const N: usize>(path: &Path<N>, range: f64) -> Option<f64> {
    let within = |seconds: f64| length(path.position(seconds)) <= range;
    let mut start = 0.0;
    for bend in bends(path) {
        // Between two bends, the distance turns at most once.
        let (closing, closing_later) = (path.is_closing(start), path.is_closing(bend));
        if closing || closing_later {
            let turn = || bisect(start, bend, |t| path.is_closing(t) == closing_later);
            let from = if closing { start } else { turn() };
            let to = if closing_later { bend } else { turn() };
            if within(from) {
                return Some(from);
            }
            if within(to) {
                return Some(bisect(from, to, within));
            }
        }
        start = bend;
    }
    None
}

/// The times at which the squared distance has no curvature, in order, and then the horizon.
fn bends<const N: usize>(path: &Path<N>) -> ArrayVec<f64, 3> {
    let a = 1.5 * dot(path.acceleration, path.acceleration);
    let b = 3.0 * dot(path.velocity, path.acceleration);
    let c = dot(path.velocity, path.velocity) + dot(path.position, path.acceleration);
    let q = -0.5 * (b + (b * b - 4.0 * a * c).sqrt().copysign(b));
    // Roots that do not exist come out as NaN or infinite, and are filtered.
    let roots = [q / a, c / q].into_iter();
    let mut bends: ArrayVec<f64, 3> = roots.filter(|&t| t > 0.0 && t < HORIZON).collect();
    bends.sort_by(f64::total_cmp);
    bends.push(HORIZON);
    bends
}

/// The least time in `(low, high]` that passes a test which `low` fails and `high` passes. Positive
/// floats are ordered as their bits are, so this is exact after at most 63 halvings at any scale.
fn bisect(low: f64, high: f64, passes: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (low.to_bits(), high.to_bits());
    while high - low > 1 {
        let middle = low.midpoint(high);
        if passes(f64::from_bits(middle)) {
            high = middle;
        } else {
            low = middle;
        }
    }
    f64::from_bits(high)
}

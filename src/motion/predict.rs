//! When a parabola reaches a plane or a sphere, in seconds from its start. `Motion` and the contact
//! layer's bodies both predict with this.
//!
//! No formula here subtracts nearly equal numbers or divides by a leading coefficient that may be
//! tiny. A faint acceleration, or a small target far away, is therefore no special case.

use arrayvec::ArrayVec;

use super::vector::{add_scaled, dot, length};
use crate::TICKS_PER_SECOND;

/// The whole range of time, in seconds.
pub(crate) const HORIZON: f64 = u64::MAX as f64 / TICKS_PER_SECOND as f64;

pub(crate) struct Path<const N: usize> {
    pub(crate) position: [f64; N],
    pub(crate) velocity: [f64; N],
    pub(crate) acceleration: [f64; N],
}

impl<const N: usize> Path<N> {
    #[inline]
    pub(crate) fn position(&self, seconds: f64) -> [f64; N] {
        add_scaled(self.position, self.velocity(seconds / 2.0), seconds)
    }

    #[inline]
    pub(crate) fn velocity(&self, seconds: f64) -> [f64; N] {
        add_scaled(self.velocity, self.acceleration, seconds)
    }

    /// From the origin.
    #[inline]
    pub(crate) fn distance(&self, seconds: f64) -> f64 {
        length(self.position(seconds))
    }

    fn is_closing(&self, seconds: f64) -> bool {
        dot(self.position(seconds), self.velocity(seconds)) < 0.0
    }
}

/// The speed at which a hop against this `pull` must start to reach this `height`.
#[inline]
pub(crate) fn hop_speed(pull: f64, height: f64) -> f64 {
    (2.0 * pull * height).sqrt()
}

/// The first time at which `gap + speed t + pull t² / 2` is at most zero and falling.
#[inline]
pub(crate) fn plane(gap: f64, speed: f64, pull: f64) -> Option<f64> {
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

fn sphere_on_parabola<const N: usize>(path: &Path<N>, range: f64) -> Option<f64> {
    stretches::<N, true>(path, [0.0, HORIZON])
        .filter(|stretch| stretch.closing)
        .find_map(|stretch| stretch.first_past(path, range))
}

/// The first time at which a sphere that grows from the origin at `speed` reaches a parabola.
#[cfg(feature = "contact")]
pub(crate) fn overtaken(path: &Path<2>, speed: f64) -> Option<f64> {
    let is_caught = |t: f64| path.distance(t) <= speed * t;
    let is_gaining = |t: f64| dot(path.position(t), path.velocity(t)) < speed * speed * t;
    let mut start = 0.0;
    let mut ends = bends(path, speed).into_iter().filter(|_| speed > 0.0);
    ends.find_map(|bend| {
        let from = std::mem::replace(&mut start, bend);
        let turns = is_gaining(from) && !is_gaining(bend);
        let to = if turns {
            bisect(from, bend, |t| !is_gaining(t))
        } else {
            bend
        };
        let first = is_caught(from).then_some(from);
        first.or_else(|| is_caught(to).then(|| bisect(from, to, is_caught)))
    })
}

/// A time in which a path only nears the origin, or only leaves it. See [`solve`] for `EXACT`.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<const EXACT: bool> {
    pub(crate) from: f64,
    pub(crate) to: f64,
    pub(crate) closing: bool,
}

impl<const EXACT: bool> Stretch<EXACT> {
    /// The first time in it at which the path is within `range` if it is closing, or else beyond.
    pub(crate) fn first_past<const N: usize>(self, path: &Path<N>, range: f64) -> Option<f64> {
        let is_past = |gap: f64| (gap <= 0.0) == self.closing;
        if is_past(path.distance(self.from) - range) {
            return Some(self.from);
        }
        let gap = |t: f64| {
            let distance = path.distance(t);
            [
                distance - range,
                dot(path.position(t), path.velocity(t)) / distance,
            ]
        };
        is_past(gap(self.to)[0]).then(|| solve::<EXACT>(self.from, self.to, gap, is_past))
    }
}

/// The stretches of a parabola that reach into a window of time, in order. Their ends do not depend
/// on the window.
///
/// The squared distance is a quartic, whose closed form is too fragile. Instead, time is split
/// where the distance turns, so that each part has one root at most. Distances come from the vectors,
/// not from the quartic's coefficients, which cancel.
pub(crate) fn stretches<const N: usize, const EXACT: bool>(
    path: &Path<N>,
    [earliest, latest]: [f64; 2],
) -> impl Iterator<Item = Stretch<EXACT>> {
    // By this time the acceleration has long outweighed the rest, and the distance only grows.
    let (speed, pull) = (length(path.velocity), length(path.acceleration));
    let last_turn = 4.0 * (speed + (pull * length(path.position)).sqrt()) / pull;
    let mut start = 0.0;
    let is_wanted = move |from: f64, to: f64| to >= earliest && from <= latest;
    let stretch = |from, to, closing| Stretch { from, to, closing };
    bends(path, 0.0)
        .into_iter()
        .map(move |bend| (std::mem::replace(&mut start, bend), bend))
        .filter(move |&(from, to)| is_wanted(from, to))
        .flat_map(move |(from, to)| {
            // Between two bends, the distance turns at most once.
            let (first, last) = (path.is_closing(from), path.is_closing(to));
            let rate = |t: f64| {
                let (position, velocity) = (path.position(t), path.velocity(t));
                [
                    dot(position, velocity),
                    dot(velocity, velocity) + dot(position, path.acceleration),
                ]
            };
            let high = if EXACT {
                to
            } else {
                to.min(last_turn).max(from)
            };
            let turn = (first != last)
                .then(|| solve::<EXACT>(from, high, rate, |rate| (rate < 0.0) == last));
            std::iter::once(stretch(from, turn.unwrap_or(to), first))
                .chain(turn.map(|turn| stretch(turn, to, last)))
        })
        .filter(move |stretch| is_wanted(stretch.from, stretch.to))
}

/// The times at which the squared distance, less that of a sphere which grows at `speed`, has no
/// curvature, in order, and then the horizon.
fn bends<const N: usize>(path: &Path<N>, speed: f64) -> ArrayVec<f64, 3> {
    let a = 1.5 * dot(path.acceleration, path.acceleration);
    let b = 3.0 * dot(path.velocity, path.acceleration);
    let c = dot(path.velocity, path.velocity) + dot(path.position, path.acceleration);
    let c = c - speed * speed;
    let q = -0.5 * (b + (b * b - 4.0 * a * c).sqrt().copysign(b));
    // Roots that do not exist come out as NaN or infinite, and are filtered.
    let roots = [q / a, c / q].into_iter();
    let mut bends: ArrayVec<f64, 3> = roots.filter(|&t| t > 0.0 && t < HORIZON).collect();
    bends.sort_by(f64::total_cmp);
    bends.push(HORIZON);
    bends
}

/// The root in `(low, high]` of a function that gives its value and slope. Its value `passes` a test
/// at `high`, and fails it at `low`.
///
/// If `EXACT` it bisects, since released runs depend on the last bit of what a `Motion` predicts.
/// Otherwise it takes Newton's steps while they stay between the two, which is ten times as fast.
#[inline]
fn solve<const EXACT: bool>(
    mut low: f64,
    mut high: f64,
    function: impl Fn(f64) -> [f64; 2],
    passes: impl Fn(f64) -> bool,
) -> f64 {
    let mut guess = low.midpoint(high);
    for _ in 0..if EXACT { 0 } else { 24 } {
        let [value, slope] = function(guess);
        *(if passes(value) { &mut high } else { &mut low }) = guess;
        let next = guess - value / slope;
        if (next - guess).abs() <= 1e-12 * guess {
            return next.max(low).min(high);
        }
        guess = if next > low && next < high {
            next
        } else {
            low.midpoint(high)
        };
    }
    bisect(low, high, |t| passes(function(t)[0]))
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

//! When two bodies meet, if either is not plain.
//!
//! One of them is round. It is shrunk to a point, and the other grown by its radius and held still.
//! The point then flies on a parabola past flat faces and round corners. As in `predict`, times are
//! worked out from the start of the newer course. But a parabola can come back, so the present
//! chooses among them.

use glam::DVec2;

use super::figure::{DEEP, TOUCH};
use super::predict::Pass;
use super::{Edge, Flight, Form, Full, Moment, predict};
use crate::motion::predict::{HORIZON, plane, stretches};
use crate::{Span, Time};

/// A velocity or pull that is less than this share of those it came from is rounding.
pub(super) const NOISE: f64 = 1e-11;

/// The distance that rounding may blur, for a body of this radius at this point.
pub(super) fn blur(radius: f64, point: DVec2) -> f64 {
    TOUCH * radius + 1e-14 * point.abs().max_element()
}

/// When a pair with no link first touches, whatever their channels. A moment in the past means now.
/// One after `horizon` may be left out.
#[inline]
pub(super) fn meeting(a: &Full, b: &Full, now: Time, horizon: Moment) -> Option<Moment> {
    if a.plain & b.plain {
        return predict::meeting(a, b, now);
    }
    let (approach, start) = Approach::between(a, b);
    let from = Moment::opening(now).seconds_since(start).max(0.0);
    let window = [from, horizon.seconds_since(start).max(from)];
    if a.is_sensing(b) {
        let Approach { target, reach, .. } = approach;
        let bound = reach + target.size - target.radius();
        let is_near =
            target.form == Form::Wall || approach.flight.chord(window).nears(DVec2::ZERO, bound);
        is_near.then(|| approach.change(start, now, false).map(Moment::at))?
    } else if approach.is_sunk(from) {
        Some(start.after(from))
    } else {
        approach.hit(window).map(|hit| start.after(hit.0))
    }
}

/// When a linked pair parts.
pub(super) fn parting(a: &Full, b: &Full, now: Time) -> Option<Moment> {
    if a.is_sensing(b) && !a.can_meet(b) {
        return Some(Moment::at(now));
    } else if a.plain & b.plain {
        // On one straight course two solids meet only once, so their link needs no look.
        return a.is_sensing(b).then(|| predict::parting(a, b, now))?;
    }
    let (approach, start) = Approach::between(a, b);
    // Solids part a tick late, so that the look for a new hit begins outside.
    let lag = Span::from_ticks((!a.is_sensing(b)).into());
    let then = Time::from_ticks(now.ticks().saturating_sub(lag.ticks()));
    let exit = if then < start.tick {
        Some(start.tick)
    } else {
        approach.change(start, then, true)
    };
    Some(Moment::at(exit? + lag))
}

pub(super) struct Approach<'a> {
    /// Of the point, from the target's origin.
    flight: Flight,
    target: &'a Full<'a>,
    /// How far the target is grown.
    reach: f64,
    blur: f64,
    /// A face that the point is further behind than this is on the target's far side.
    deep: f64,
    /// The sizes of the two velocities and of the two pulls, which set the noise.
    speeds: f64,
    pulls: f64,
}

impl<'a> Approach<'a> {
    #[inline]
    fn between(a: &'a Full, b: &'a Full) -> (Self, Moment) {
        let ((a, b), start) = (a.round_first(b), a.since().later(b.since()));
        let deep = 2.0 * DEEP * a.smaller_radius(b);
        let approach = Self::new([a.flight(start), b.flight(start)], a.size, b);
        (Self { deep, ..approach }, start)
    }

    /// From the flights of a disc of this `radius` and of the target.
    #[inline]
    pub(super) fn new([flight, theirs]: [Flight; 2], radius: f64, target: &'a Full) -> Self {
        let reach = radius + target.radius();
        let size = |vector: DVec2| vector.abs().element_sum();
        let speeds = size(flight.velocity) + size(theirs.velocity);
        let pulls = size(flight.pull) + size(theirs.pull);
        let clean = |vector: DVec2, scale: f64| vector * f64::from(size(vector) > NOISE * scale);
        let blur = blur(reach, flight.position.abs().max(theirs.position.abs()));
        let flight = Flight::new(
            flight.position - theirs.position,
            clean(flight.velocity - theirs.velocity, speeds),
            clean(flight.pull - theirs.pull, pulls),
        );
        let deep = DEEP * radius + blur;
        Self {
            flight,
            target,
            reach,
            blur,
            deep,
            speeds,
            pulls,
        }
    }

    /// From the point to the grown target. Negative inside it.
    fn gap(&self, seconds: f64) -> f64 {
        let point = self.target.origin + self.flight.after(seconds).position;
        self.target.core(self.target.since(), point).1 - self.reach
    }

    #[inline]
    pub(super) fn is_sunk(&self, seconds: f64) -> bool {
        let point = self.flight.after(seconds).position;
        let is_clear = |edge: &Edge| edge.height(point) > self.reach;
        !self.target.extra.hull.0.iter().any(is_clear) && self.gap(seconds) < -self.deep
    }

    /// The point's height over a grown face, and the speed and the pull away from that.
    #[inline]
    fn over(&self, edge: &Edge) -> [f64; 3] {
        let outward = |vector: DVec2, scale: f64| {
            let part = vector.dot(edge.outward());
            if part.abs() > NOISE * scale {
                part
            } else {
                0.0
            }
        };
        [
            edge.height(self.flight.position) - self.reach,
            outward(self.flight.velocity, self.speeds),
            outward(self.flight.pull, self.pulls),
        ]
    }

    /// When the point, which is past an end of the face after `seconds`, comes level with that end.
    fn comes_level(&self, edge: &Edge, seconds: f64) -> Option<f64> {
        let flight = self.flight.after(seconds);
        let along = (flight.position - edge.corner).dot(edge.along);
        let (gap, outwards) = if along < 0.5 * edge.length {
            (-along, -edge.along)
        } else {
            (along - edge.length, edge.along)
        };
        let wait = plane(
            gap,
            flight.velocity.dot(outwards),
            flight.pull.dot(outwards),
        )?;
        Some(seconds + wait)
    }

    /// The first time in a window at which the point is on the grown target and heading in, and the
    /// normal there.
    pub(super) fn hit(&self, [from, mut until]: [f64; 2]) -> Option<(f64, DVec2)> {
        let (blur, mut first) = (self.blur, None);
        let at = |seconds: f64| self.flight.after(seconds).position;
        let spare = &mut Default::default();
        let edges = self.target.edges(spare);
        for edge in edges.iter().filter(|edge| edge.length > 0.0) {
            let [gap, speed, pull] = self.over(edge);
            let Some(root) = plane(gap, speed, pull).filter(|root| root.max(from) <= until) else {
                continue;
            };
            let is_sinking = |seconds: f64| speed + pull * seconds < 0.0;
            let is_shallow = |seconds: f64| edge.height(at(seconds)) >= self.reach - self.deep;
            let seconds = root.max(from);
            let hit = if edge.spans(at(seconds), blur) {
                let is_new = root >= from;
                let hits =
                    (is_new || is_sinking(from)) && (is_new && gap > 0.0 || is_shallow(seconds));
                hits.then_some(seconds)
            } else {
                // A path that slides past the corner comes level with the face just under it.
                (self.comes_level(edge, root).map(|level| level.max(from))).filter(|&level| {
                    level <= until
                        && is_shallow(level)
                        && is_sinking(level)
                        && edge.spans(at(level), blur)
                })
            };
            if let Some(seconds) = hit {
                (first, until) = (Some((seconds, edge.outward())), seconds);
            }
        }
        if self.reach == 0.0 {
            return first;
        }
        let (window, chord) = ([from, until], self.flight.chord([from, until]));
        for edge in edges
            .iter()
            .filter(|edge| chord.nears(edge.corner, self.reach))
        {
            let mut offer = |root: f64| {
                let seconds = root.max(from);
                let is_first = seconds <= until && edge.is_round(at(seconds), blur);
                if is_first {
                    let normal = (at(seconds) - edge.corner).normalize_or(DVec2::X);
                    (first, until) = (Some((seconds, normal)), seconds);
                }
                is_first
            };
            let path = self.flight.path(edge.corner);
            if self.flight.pull == DVec2::ZERO {
                let pass = Pass::new(path.position.into(), self.flight.velocity, self.reach);
                let is_closing = (at(from) - edge.corner).dot(self.flight.velocity) < 0.0;
                _ = is_closing && pass.hits(self.speeds * self.speeds) && offer(pass.entry());
                continue;
            }
            // A path that dips in by no more than rounding slides past.
            let dips = |start: f64, end: f64| end < start.min(self.reach) - self.blur;
            _ = stretches::<2, false>(&path, window)
                .filter(|part| {
                    part.closing && dips(path.distance(part.from), path.distance(part.to))
                })
                .filter_map(|part| part.first_past(&path, self.reach))
                .any(offer);
        }
        first
    }

    /// The first tick from `now` on at which the point is not where it is held to be: inside the
    /// grown target, or outside. It is inside if it next crosses the outline outwards, which unlike
    /// a distance cannot disagree with the times of the crossings.
    fn change(&self, start: Moment, now: Time, held_inside: bool) -> Option<Time> {
        let (blur, mut next) = (self.blur, [Time::NEVER; 2]);
        let at = |seconds: f64| self.flight.after(seconds).position;
        let mut cross = |seconds: f64, inwards: bool, is_on_outline: bool| {
            let (tick, next) = (start.after(seconds).tick, &mut next[usize::from(inwards)]);
            if is_on_outline && tick > now {
                *next = tick.min(*next);
            }
        };
        let window = [Moment::opening(now).seconds_since(start), HORIZON];
        for edge in self.target.edges(&mut Default::default()) {
            let [gap, speed, pull] = self.over(edge);
            for way in [1.0, -1.0]
                .into_iter()
                .filter(|_| speed * speed > 2.0 * pull * gap)
            {
                if let Some(root) = plane(way * gap, way * speed, way * pull) {
                    cross(root, way > 0.0, edge.spans(at(root), blur));
                }
            }
            let mut round =
                |root: f64, inwards| cross(root, inwards, edge.is_round(at(root), blur));
            let path = self.flight.path(edge.corner);
            let pass = Pass::new(path.position.into(), self.flight.velocity, self.reach);
            if self.flight.pull != DVec2::ZERO {
                for part in stretches::<2, false>(&path, window) {
                    let root = part.first_past(&path, self.reach);
                    root.filter(|&root| root > part.from)
                        .inspect(|&root| round(root, part.closing));
                }
            } else if pass.discriminant > 0.0 {
                round(pass.entry(), true);
                round(pass.exit(), false);
            }
        }
        let is_inside = match next {
            [Time::NEVER, Time::NEVER] => {
                self.gap(HORIZON) < self.blur * if held_inside { 1.0 } else { -1.0 }
            }
            [outwards, inwards] => outwards < inwards,
        };
        let tick = if is_inside == held_inside {
            next[usize::from(!is_inside)]
        } else {
            now
        };
        (tick != Time::NEVER).then_some(tick)
    }
}

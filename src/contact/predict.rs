//! When two plain bodies meet. Released runs depend on every bit of this arithmetic.
//!
//! A prediction is worked out from the start of the newer of the two courses, not from now. So it
//! comes out the same, to the bit, whichever side asks and whenever: the grid cannot change a
//! result, and a pending prediction is checked simply by making it again.

use glam::DVec2;

use super::figure::{DEEP, SEAM, TOUCH};
use super::{Figure, Form, Full, Moment, PLAIN};
use crate::Time;

/// Closing at less than this share of the bodies' speeds is what rounding leaves of zero.
const CREEP: f64 = 1e-12;
/// A path that cuts a circle at an angle whose square is less than this slides past it.
const GRAZE: f64 = 1e-10;

fn position(figure: &Figure, moment: Moment) -> DVec2 {
    figure.origin + figure.vector * moment.seconds_since(figure.since())
}

/// Twice the depth that keeps a link, so that dropping a link never brings a second report.
fn is_sunk(a: &Figure, b: &Figure, start: Moment) -> bool {
    let [a, b] = [*a, *b].map(|figure| Full {
        figure,
        extra: &PLAIN,
    });
    a.depth(&b, start) > 2.0 * DEEP
}

/// A quick test without branches, which every body that `me` meets within `seconds` of the start of
/// its straight course passes, and few others do.
#[inline(always)]
pub(super) fn may_meet(me: &Figure, other: &Figure, seconds: f64) -> bool {
    let lead = me.since().seconds_since(other.since());
    let apart = other.origin + other.vector * lead - me.origin;
    let velocity = other.vector - me.vector;
    let soonest = -apart.dot(velocity) / velocity.length_squared();
    // Written so that the NaN of two equal velocities becomes zero.
    let soonest = if soonest > 0.0 { soonest } else { 0.0 };
    let soonest = if soonest < seconds { soonest } else { seconds };
    let reach = 1.01 * (me.size + other.size);
    let is_near = (apart + velocity * soonest).length_squared() <= reach * reach;
    is_near | (other.form == Form::Wall) | other.curved
}

/// When a pair with no link first touches. It may be in the past, which means now.
#[inline]
pub(super) fn meeting(a: &Figure, b: &Figure, now: Time) -> Option<Moment> {
    if b.form == Form::Wall {
        return wall_hit(a, b);
    }
    if a.form == Form::Wall {
        return wall_hit(b, a);
    }
    let pass = Pass::between(a, b);
    if !((pass.excess < 0.0) | ((pass.closing > 0.0) & (pass.discriminant > 0.0))) {
        return None;
    }
    let start = a.since().later(b.since());
    if a.is_sensing(b) {
        return sighting(&pass, start, now);
    }
    if pass.excess < 0.0 && is_sunk(a, b, start) {
        return Some(start);
    }
    let speeds = a.vector.length_squared() + b.vector.length_squared();
    pass.hits(speeds).then(|| start.after(pass.entry()))
}

/// When a linked sensor and disc part.
pub(super) fn parting(a: &Figure, b: &Figure, now: Time) -> Option<Moment> {
    let (pass, start) = (Pass::between(a, b), a.since().later(b.since()));
    let distance = position(a, Moment::at(now)).distance(position(b, Moment::at(now)));
    let near = distance <= pass.reach * (1.0 + TOUCH);
    if pass.pace == 0.0 && near {
        None
    } else if pass.discriminant > 0.0 && (near || start.after(pass.entry()).tick <= now) {
        Some(start.after(pass.exit()))
    } else {
        Some(Moment::at(now))
    }
}

fn sighting(pass: &Pass, start: Moment, now: Time) -> Option<Moment> {
    // A disc that stops or slows just as it leaves has not come back.
    if pass.closing <= 0.0 && pass.excess > -2.0 * TOUCH * pass.reach * pass.reach {
        None
    } else if pass.pace == 0.0 {
        Some(start)
    } else {
        let ahead = pass.discriminant > 0.0 && start.after(pass.exit()).tick > now;
        ahead.then(|| start.after(pass.entry()))
    }
}

fn wall_hit(disc: &Figure, wall: &Figure) -> Option<Moment> {
    let start = disc.since().later(wall.since());
    let (radius, velocity, side) = (disc.size, disc.vector, wall.vector.perp());
    let from_start = position(disc, start) - wall.origin;
    let height = from_start.dot(side);
    let rising = velocity.dot(side);
    let sinking = if height < 0.0 { rising } else { -rising };
    let gap = height.abs() - radius;
    if (gap >= 0.0 && sinking <= 0.0) || disc.is_still() {
        return None;
    }
    if gap < 0.0 && is_sunk(disc, wall, start) {
        return Some(start);
    }

    let along = |seconds: f64| (from_start + velocity * seconds).dot(wall.vector);
    let (seam, speeds) = (SEAM * radius, velocity.length_squared());
    let mut past_the_end = None;
    if sinking > 0.0 && sinking * sinking > CREEP * CREEP * speeds {
        let seconds = (gap / sinking).max(0.0);
        let at = along(seconds);
        if (-seam..=wall.size + seam).contains(&at) {
            return Some(start.after(seconds));
        }
        // A path that slides past the end comes level with the wall just inside it.
        let wait = (at.max(0.0).min(wall.size) - at) / velocity.dot(wall.vector);
        let depth = sinking * (seconds + wait) - gap;
        past_the_end = (wait > 0.0 && depth <= DEEP * radius).then_some(seconds + wait);
    }
    [(0.0, -1.0), (wall.size, 1.0)]
        .into_iter()
        .filter_map(|(end, outwards)| {
            let pass = Pass::new(from_start - wall.vector * end, velocity, radius);
            let seconds = pass.hits(speeds).then(|| pass.entry())?;
            ((along(seconds) - end) * outwards > -seam).then_some(seconds)
        })
        .reduce(f64::min)
        .or(past_the_end)
        .map(|seconds| start.after(seconds))
}

/// A point in straight flight past a circle: the terms of `|apart + velocity t| = reach`.
pub(super) struct Pass {
    reach: f64,
    /// The speed, squared.
    pace: f64,
    /// Positive while the distance shrinks.
    closing: f64,
    /// Positive while outside.
    excess: f64,
    /// Positive if the line cuts the circle.
    pub(super) discriminant: f64,
}

impl Pass {
    #[inline]
    pub(super) fn new(apart: DVec2, velocity: DVec2, reach: f64) -> Self {
        let (pace, miss) = (velocity.length_squared(), apart.perp_dot(velocity));
        Self {
            reach,
            pace,
            closing: -apart.dot(velocity),
            excess: apart.length_squared() - reach * reach,
            // Unlike the schoolbook form, this keeps its digits when the point is far away.
            discriminant: pace * (reach * reach) - miss * miss,
        }
    }

    #[inline]
    fn between(a: &Figure, b: &Figure) -> Self {
        let lead = a.since().seconds_since(b.since());
        let ahead = if lead > 0.0 { lead } else { 0.0 };
        let at_a = a.origin + a.vector * (ahead - lead);
        let at_b = b.origin + b.vector * ahead;
        Self::new(at_b - at_a, b.vector - a.vector, a.size + b.size)
    }

    /// `speeds` is the sum of the squares of the bodies' own speeds.
    pub(super) fn hits(&self, speeds: f64) -> bool {
        let area = self.reach * self.reach;
        self.closing > 0.0
            && self.closing * self.closing > CREEP * CREEP * area * speeds
            && self.discriminant > GRAZE * self.pace * area
    }

    pub(super) fn entry(&self) -> f64 {
        if self.excess <= 0.0 || self.closing <= 0.0 {
            return 0.0;
        }
        self.excess / (self.closing + self.discriminant.sqrt())
    }

    pub(super) fn exit(&self) -> f64 {
        (self.closing + self.discriminant.sqrt()) / self.pace
    }
}

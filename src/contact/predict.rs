//! When two bodies meet.
//!
//! A prediction is worked out from the start of the newer of the two courses, not from now. So it
//! comes out the same, to the bit, whichever side asks and whenever: the grid cannot change a
//! result, and a pending prediction is checked simply by making it again.

use glam::DVec2;

use super::course::{Course, Moment};
use super::layers::Layers;
use crate::Time;

/// Edges this close, as a share of the radii, touch; they neither overlap nor are apart.
pub(super) const TOUCH: f64 = 1e-9;
/// An overlap of more than this share of the smaller radius is no accident of rounding.
const DEEP: f64 = 1e-3;
/// A new body may overlap by this share of the smaller radius, which sums of decimals need.
pub(super) const ALLOWED: f64 = 1e-6;
/// Closing at less than this share of the bodies' speeds is what rounding leaves of zero.
const CREEP: f64 = 1e-12;
/// A path that cuts a circle at an angle whose square is less than this slides past it.
const GRAZE: f64 = 1e-10;
/// A wall's face reaches past its ends by this share of the disc's radius, to leave no seam.
const SEAM: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Disc,
    Wall,
    Sensor,
}

/// All that a prediction needs to know of a body, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Figure {
    pub(super) origin: DVec2,
    /// The velocity, or a wall's unit direction.
    pub(super) vector: DVec2,
    /// The radius, or a wall's length.
    pub(super) size: f64,
    pub(super) tick: Time,
    pub(super) offset: f32,
    pub(super) on: Layers,
    pub(super) meets: Layers,
    pub(super) form: Form,
}

impl Figure {
    pub(super) const VACANT: Self = Self {
        origin: DVec2::ZERO,
        vector: DVec2::ZERO,
        size: 0.0,
        tick: Time::ZERO,
        offset: 0.0,
        on: Layers::NONE,
        meets: Layers::NONE,
        form: Form::Disc,
    };

    #[inline]
    pub(super) fn since(&self) -> Moment {
        Moment {
            tick: self.tick,
            offset: self.offset,
        }
    }

    #[inline]
    pub(super) fn velocity(&self) -> DVec2 {
        if self.form == Form::Wall {
            DVec2::ZERO
        } else {
            self.vector
        }
    }

    #[inline]
    pub(super) fn is_still(&self) -> bool {
        self.velocity() == DVec2::ZERO
    }

    #[inline]
    pub(super) fn radius(&self) -> f64 {
        if self.form == Form::Wall {
            0.0
        } else {
            self.size
        }
    }

    #[inline]
    pub(super) fn position(&self, moment: Moment) -> DVec2 {
        Course {
            origin: self.origin,
            velocity: self.velocity(),
            since: self.since(),
        }
        .position(moment)
    }

    /// The centre, or the point of a wall that is nearest to `point`.
    #[inline]
    pub(super) fn core(&self, moment: Moment, point: DVec2) -> DVec2 {
        if self.form == Form::Wall {
            let along = (point - self.origin).dot(self.vector);
            self.origin + self.vector * along.min(self.size).max(0.0)
        } else {
            self.position(moment)
        }
    }

    /// Whether the layers and the forms let the two meet at all.
    #[inline]
    pub(super) fn can_meet(&self, other: &Self) -> bool {
        self.on.intersects(other.meets)
            & other.on.intersects(self.meets)
            & ((self.form == Form::Disc) | (other.form == Form::Disc))
    }
}

#[inline]
pub(super) fn is_sensing(a: &Figure, b: &Figure) -> bool {
    a.form == Form::Sensor || b.form == Form::Sensor
}

/// How far the two overlap at `moment`, as a share of the smaller radius. Negative if apart.
pub(super) fn depth(a: &Figure, b: &Figure, moment: Moment) -> f64 {
    let (a, b) = if a.form == Form::Wall { (b, a) } else { (a, b) };
    let centre = a.position(moment);
    let overlap = a.size + b.radius() - centre.distance(b.core(moment, centre));
    overlap
        / if b.form == Form::Wall {
            a.size
        } else {
            a.size.min(b.size)
        }
}

/// Whether two solids are well inside each other at the start of the newer course.
pub(super) fn is_deep(a: &Figure, b: &Figure) -> bool {
    depth(a, b, a.since().later(b.since())) > DEEP
}

/// The unit vector along which `b` pushes the disc `a` when they touch at `moment`.
pub(super) fn normal(a: &Figure, b: &Figure, moment: Moment) -> DVec2 {
    let centre = a.position(moment);
    if b.form == Form::Wall {
        let (from_start, seam) = (centre - b.origin, 2.0 * SEAM * a.size);
        if (-seam..=b.size + seam).contains(&from_start.dot(b.vector)) {
            let side = b.vector.perp();
            return if from_start.dot(side) < 0.0 {
                -side
            } else {
                side
            };
        }
    }
    let apart = centre - b.core(moment, centre);
    let length = apart.length();
    if length > 0.0 {
        apart / length
    } else {
        DVec2::X
    }
}

/// A quick test without branches, which every body that `me` meets within `seconds` of the start of
/// its course passes, and few others do.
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
    ((apart + velocity * soonest).length_squared() <= reach * reach) | (other.form == Form::Wall)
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
    if is_sensing(a, b) {
        return sighting(&pass, start, now);
    }
    // Twice the depth that keeps a link, so that dropping a link never brings a second report.
    if pass.excess < 0.0 && depth(a, b, start) > 2.0 * DEEP {
        return Some(start);
    }
    let speeds = a.vector.length_squared() + b.vector.length_squared();
    pass.hits(speeds).then(|| start.after(pass.entry()))
}

/// When a linked sensor and disc part.
pub(super) fn parting(a: &Figure, b: &Figure, now: Time) -> Option<Moment> {
    let (pass, start) = (Pass::between(a, b), a.since().later(b.since()));
    let distance = a
        .position(Moment::at(now))
        .distance(b.position(Moment::at(now)));
    let near = distance <= pass.reach * (1.0 + TOUCH);
    if !a.can_meet(b) {
        Some(Moment::at(now))
    } else if pass.pace == 0.0 && near {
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
    let from_start = disc.position(start) - wall.origin;
    let height = from_start.dot(side);
    let sinking = if height < 0.0 {
        velocity.dot(side)
    } else {
        -velocity.dot(side)
    };
    let gap = height.abs() - radius;
    if (gap >= 0.0 && sinking <= 0.0) || disc.is_still() {
        return None;
    }
    if gap < 0.0 && depth(disc, wall, start) > 2.0 * DEEP {
        return Some(start);
    }

    let along = |seconds: f64| (from_start + velocity * seconds).dot(wall.vector);
    let (seam, speeds) = (SEAM * radius, velocity.length_squared());
    if sinking > 0.0 && sinking * sinking > CREEP * CREEP * speeds {
        let seconds = (gap / sinking).max(0.0);
        if (-seam..=wall.size + seam).contains(&along(seconds)) {
            return Some(start.after(seconds));
        }
    }
    [(0.0, -1.0), (wall.size, 1.0)]
        .into_iter()
        .filter_map(|(end, outwards)| {
            let pass = Pass::new(from_start - wall.vector * end, velocity, radius);
            let seconds = pass.hits(speeds).then(|| pass.entry())?;
            ((along(seconds) - end) * outwards > -seam).then_some(seconds)
        })
        .reduce(f64::min)
        .map(|seconds| start.after(seconds))
}

/// A point in straight flight past a circle: the terms of `|apart + velocity t| = reach`.
struct Pass {
    reach: f64,
    /// The speed, squared.
    pace: f64,
    /// Positive while the distance shrinks.
    closing: f64,
    /// Positive while outside.
    excess: f64,
    /// Positive if the line cuts the circle.
    discriminant: f64,
}

impl Pass {
    #[inline]
    fn new(apart: DVec2, velocity: DVec2, reach: f64) -> Self {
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
    fn hits(&self, speeds: f64) -> bool {
        let area = self.reach * self.reach;
        self.closing > 0.0
            && self.closing * self.closing > CREEP * CREEP * area * speeds
            && self.discriminant > GRAZE * self.pace * area
    }

    fn entry(&self) -> f64 {
        if self.excess <= 0.0 || self.closing <= 0.0 {
            return 0.0;
        }
        self.excess / (self.closing + self.discriminant.sqrt())
    }

    fn exit(&self) -> f64 {
        (self.closing + self.discriminant.sqrt()) / self.pace
    }
}

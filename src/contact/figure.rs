//! Bodies as predictions see them.

use std::ops::Deref;

use glam::DVec2;

use super::{Edge, Extra, Flight, Layers, Moment};
use crate::Time;

/// Edges this close, as a share of the radii, touch; they neither overlap nor are apart.
pub(super) const TOUCH: f64 = 1e-9;
/// An overlap of more than this share of the smaller radius is no accident of rounding.
pub(super) const DEEP: f64 = 1e-3;
/// A new body may overlap by this share of the smaller radius, which sums of decimals need.
pub(super) const ALLOWED: f64 = 1e-6;
/// A face reaches past its ends by this share of the disc's radius, to leave no seam.
pub(super) const SEAM: f64 = 1e-6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Form {
    #[default]
    Disc,
    Sensor,
    Wall,
    Polygon,
}

/// All that a prediction needs to know of a plain body, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Figure {
    pub(super) origin: DVec2,
    /// The velocity, or a wall's unit direction.
    pub(super) vector: DVec2,
    /// The radius, that of a circle round a polygon, or a wall's length.
    pub(super) size: f64,
    pub(super) tick: Time,
    pub(super) offset: f32,
    pub(super) on: Layers,
    pub(super) meets: Layers,
    pub(super) form: Form,
    /// It has no `Extra`.
    pub(super) plain: bool,
    /// It has a pull.
    pub(super) curved: bool,
    pub(super) senses_walls: bool,
}

impl Figure {
    #[inline]
    pub(super) fn since(&self) -> Moment {
        let Self { tick, offset, .. } = *self;
        Moment { tick, offset }
    }

    #[inline]
    pub(super) fn velocity(&self) -> DVec2 {
        match self.form {
            Form::Wall => DVec2::ZERO,
            _ => self.vector,
        }
    }

    #[inline]
    pub(super) fn is_still(&self) -> bool {
        self.velocity() == DVec2::ZERO && !self.curved
    }

    #[inline]
    pub(super) fn is_round(&self) -> bool {
        matches!(self.form, Form::Disc | Form::Sensor)
    }

    #[inline]
    pub(super) fn radius(&self) -> f64 {
        if self.is_round() { self.size } else { 0.0 }
    }

    /// Whether the channels and the forms let the two meet at all.
    #[inline]
    pub(super) fn can_meet(&self, other: &Self) -> bool {
        let sees = |a: &Self, b: &Self| {
            let wanted = b.form == Form::Polygon || (b.form == Form::Wall && a.senses_walls);
            a.form == Form::Sensor && wanted
        };
        let has_disc = (self.form == Form::Disc) | (other.form == Form::Disc);
        self.on.intersects(other.meets) & other.on.intersects(self.meets)
            && (has_disc || sees(self, other) || sees(other, self))
    }

    #[inline]
    pub(super) fn is_sensing(&self, other: &Self) -> bool {
        self.form == Form::Sensor || other.form == Form::Sensor
    }
}

/// A figure together with what does not fit in it.
#[derive(Clone, Copy)]
pub(super) struct Full<'a> {
    pub(super) figure: Figure,
    pub(super) extra: &'a Extra,
}

impl Deref for Full<'_> {
    type Target = Figure;

    #[inline]
    fn deref(&self) -> &Figure {
        &self.figure
    }
}

impl Full<'_> {
    #[inline]
    pub(super) fn shifted(mut self, shift: DVec2) -> Self {
        self.figure.origin += shift;
        self
    }

    /// Of its origin, from the start of its course.
    #[inline]
    pub(super) fn start(&self) -> Flight {
        Flight::new(self.origin, self.velocity(), self.extra.footing.pull)
    }

    #[inline]
    pub(super) fn flight(&self, moment: Moment) -> Flight {
        self.start().after(moment.seconds_since(self.since()))
    }

    /// A wall has two, there and back, which are kept in `spare`.
    #[inline]
    pub(super) fn edges<'b>(&'b self, spare: &'b mut [Edge; 2]) -> &'b [Edge] {
        match self.form {
            Form::Disc | Form::Sensor => &spare[..1],
            Form::Polygon => &self.extra.hull.0,
            Form::Wall => {
                *spare = [self.side(false), self.side(true)];
                spare
            }
        }
    }

    fn side(&self, back: bool) -> Edge {
        let along = if back { -self.vector } else { self.vector };
        Edge {
            corner: self.vector * (self.size * f64::from(back)),
            before: -along,
            along,
            length: self.size,
        }
    }

    /// The edge nearest to a point, which is measured from the body's origin.
    #[inline]
    pub(super) fn facing(&self, point: DVec2) -> Edge {
        if self.form == Form::Wall {
            return self.side(point.dot(self.vector.perp()) >= 0.0);
        }
        let higher = |a: &&Edge, b: &&Edge| a.height(point).total_cmp(&b.height(point));
        let edges = self.extra.hull.0.iter();
        edges.max_by(higher).copied().unwrap_or_default()
    }

    /// The centre of a round body, or else the point of its outline that is nearest to `point`. And
    /// the distance to that, which is negative from inside a polygon.
    #[inline]
    pub(super) fn core(&self, moment: Moment, point: DVec2) -> (DVec2, f64) {
        let origin = self.flight(moment).position;
        let edge = match self.form {
            Form::Disc | Form::Sensor => return (origin, origin.distance(point)),
            Form::Wall => self.side(false),
            Form::Polygon => self.facing(point - origin),
        };
        let along = (point - origin - edge.corner).dot(edge.along);
        let core = origin + edge.corner + edge.along * along.min(edge.length).max(0.0);
        let is_inside = self.form == Form::Polygon && edge.height(point - origin) < 0.0;
        let distance = core.distance(point);
        (core, if is_inside { -distance } else { distance })
    }

    /// How far two overlap at `moment`, as a share of the smaller radius. Negative if apart.
    #[inline]
    pub(super) fn depth(&self, other: &Self, moment: Moment) -> f64 {
        let (a, b) = self.round_first(other);
        let (_, distance) = b.core(moment, a.flight(moment).position);
        (a.size + b.radius() - distance) / a.smaller_radius(b)
    }

    /// Whether two solids are well inside each other at the start of the newer course.
    #[inline]
    pub(super) fn is_deep(&self, other: &Self) -> bool {
        self.depth(other, self.since().later(other.since())) > DEEP
    }

    #[inline]
    pub(super) fn round_first<'b>(&'b self, other: &'b Self) -> (&'b Self, &'b Self) {
        if self.is_round() {
            (self, other)
        } else {
            (other, self)
        }
    }

    /// For a round body.
    #[inline]
    pub(super) fn smaller_radius(&self, other: &Self) -> f64 {
        self.size.min(if other.is_round() {
            other.size
        } else {
            self.size
        })
    }

    /// The unit vector along which it pushes a disc that touches it at `moment`, and the face that
    /// does so, if the disc's centre is within `seam` of being level with one.
    #[inline]
    pub(super) fn push(&self, moment: Moment, centre: DVec2, seam: f64) -> (DVec2, Option<Edge>) {
        if !self.is_round() {
            let point = centre - self.flight(moment).position;
            let edge = self.facing(point);
            if edge.spans(point, seam) {
                return (edge.outward(), Some(edge));
            }
        }
        let (core, length) = self.core(moment, centre);
        let normal = (centre - core) / length;
        (if length != 0.0 { normal } else { DVec2::X }, None)
    }
}

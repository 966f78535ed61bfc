//! Finds rows of discs that fill the room between two fixed solids.

use glam::DVec2;

use super::guard::NARROW;
use super::{Body, Form, Moment, Planner, Tag};

/// Normals that differ by less than this angle are in line. The corner at the mouth of a gap is too.
const IN_LINE: f64 = 0.05;
/// A row is followed this far, since in a space that wraps it may have no end.
const LONGEST: usize = 256;

impl Planner<'_> {
    /// Whether the body is fixed, or begins a straight row of discs that runs `way` to one that is.
    pub(super) fn is_backed(&self, mut tag: Tag, way: DVec2) -> bool {
        for _ in 0..LONGEST {
            let Ok(body) = self.world.get::<&Body>(tag.entity) else {
                return false;
            };
            if body.inertia().is_infinite() {
                return self.index.figure(tag.entity.id()).is_still();
            }
            match self.next_in_row(tag, way) {
                Some(next) => tag = next,
                None => return false,
            }
        }
        false
    }

    /// The oldest solid that lies straight `way` from a disc, across a narrow gap.
    fn next_in_row(&self, disc: Tag, way: DVec2) -> Option<Tag> {
        let (index, now) = (&*self.index, Moment::at(self.now));
        let me = index.full(disc.entity.id());
        let (centre, range) = (me.flight(now).position, me.size * (1.0 + NARROW));
        let mut found = Vec::new();
        index.for_rect([centre - range, centre + range], |shift, tag, other| {
            if tag != disc
                && other.form != Form::Sensor
                && me.can_meet(other)
                && other.core(now, centre + shift).1 - other.radius() <= range
                && other.push(now, centre + shift, 0.0).0.distance(-way) < IN_LINE
                && Body::exists(self.world, index.space, tag)
            {
                found.push(tag);
            }
        });
        found.into_iter().min()
    }
}

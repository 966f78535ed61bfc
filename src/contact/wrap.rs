//! A space whose opposite edges are joined.
//!
//! A body whose centre reaches an edge jumps to the opposite one. Near an edge it also looks for
//! others from its *images*: copies of itself, shifted by the size of the space.

use arrayvec::ArrayVec;
use glam::DVec2;

use super::error::check_bounds;
use super::extra::Version;
use super::{ContactError, Form, Full, check};

/// A component on the entity of such a space.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Wrap {
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    pub(super) version: Version,
    pub(super) min: DVec2,
    pub(super) max: DVec2,
}

impl Wrap {
    /// False only in an edited save.
    pub(super) fn is_sound(&self) -> bool {
        check_bounds(self.min, self.max).is_ok()
    }

    pub(super) fn size(&self) -> DVec2 {
        self.max - self.min
    }

    /// The same place, between the edges.
    pub(super) fn fold(&self, point: DVec2) -> DVec2 {
        point - self.size() * ((point - self.min) / self.size()).floor()
    }

    /// The shifts of the images of a rectangle that a body can reach into.
    pub(super) fn shifts(&self, [min, max]: [DVec2; 2]) -> ArrayVec<DVec2, 9> {
        let (low, high) = (self.min - 0.5 * self.size(), self.max + 0.5 * self.size());
        (0..9)
            .map(|n| DVec2::new((n % 3 - 1).into(), (n / 3 - 1).into()) * self.size())
            .filter(|&shift| (max + shift).cmpge(low).all() && (min + shift).cmple(high).all())
            .collect()
    }

    /// Refuses a body that nine images would not be enough for.
    pub(super) fn check(&self, body: &Full) -> Result<(), ContactError> {
        let most = 0.25 * self.size().min_element();
        check("radius in a space that wraps", body.radius(), 0.0, most)?;
        let (name, origin, min, max) = match body.form {
            Form::Wall => (
                "wall's end in a space that wraps",
                body.origin,
                self.min,
                self.max,
            ),
            _ => (
                "polygon's reach in a space that wraps",
                DVec2::ZERO,
                -0.5 * self.size(),
                0.5 * self.size(),
            ),
        };
        body.edges(&mut Default::default())
            .iter()
            .try_for_each(|edge| {
                let (corner, slack) = (origin + edge.corner, 1e-9 * self.size());
                check(name, corner.x, min.x - slack.x, max.x + slack.x)?;
                check(name, corner.y, min.y - slack.y, max.y + slack.y)
            })
    }
}

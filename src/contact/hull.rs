//! The outline of a convex polygon.

use glam::DVec2;

use super::error::check_length;
use super::{ContactError, check};

pub(super) const MOST_CORNERS: usize = 12;
/// A turn by less than this angle is no corner.
const STRAIGHT: f64 = 1e-9;

/// A corner, and the face that follows it anticlockwise. A disc has one, which is all zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Edge {
    /// From the body's origin.
    pub(super) corner: DVec2,
    /// The unit directions of the face that ends at the corner, and of the one that starts there.
    pub(super) before: DVec2,
    pub(super) along: DVec2,
    pub(super) length: f64,
}

impl Edge {
    #[inline]
    pub(super) fn outward(&self) -> DVec2 {
        -self.along.perp()
    }

    #[inline]
    pub(super) fn height(&self, point: DVec2) -> f64 {
        (point - self.corner).dot(self.outward())
    }

    /// Whether a point is level with the face, or within `seam` of that.
    #[inline]
    pub(super) fn spans(&self, point: DVec2, seam: f64) -> bool {
        let along = (point - self.corner).dot(self.along);
        self.length > 0.0 && (-seam..=self.length + seam).contains(&along)
    }

    /// Whether a point is past the ends of both faces of the corner, or within `seam` of that.
    pub(super) fn is_round(&self, point: DVec2, seam: f64) -> bool {
        let apart = point - self.corner;
        apart.dot(self.before) >= -seam && apart.dot(self.along) <= seam
    }
}

/// Empty for a body that is no polygon. It is stored as its corners.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Vec<DVec2>", into = "Vec<DVec2>"))]
pub(super) struct Hull(pub(super) Vec<Edge>);

fn edges(corners: &[DVec2]) -> impl Iterator<Item = Edge> {
    let step = |n: usize| corners[(n + 1) % corners.len()] - corners[n % corners.len()];
    let direction = move |n: usize| step(n) / step(n).length();
    (0..corners.len()).map(move |n| Edge {
        corner: corners[n],
        before: direction(n + corners.len() - 1),
        along: direction(n),
        length: step(n).length(),
    })
}

impl TryFrom<Vec<DVec2>> for Hull {
    type Error = ContactError;

    fn try_from(mut corners: Vec<DVec2>) -> Result<Self, ContactError> {
        let count = corners.len() as f64;
        check("number of corners", count, 0.0, MOST_CORNERS as f64)?;
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        let area = edges(&corners).map(|edge| edge.corner.perp_dot(edge.along) * edge.length);
        if area.sum::<f64>() < 0.0 {
            corners.reverse();
        }
        let turns = edges(&corners).filter(|edge| edge.before.distance(edge.along) > STRAIGHT);
        let hull: Vec<Edge> = edges(&turns.map(|edge| edge.corner).collect::<Vec<_>>()).collect();
        let holds =
            |edge: &Edge, point| edge.height(point) <= STRAIGHT * point.distance(edge.corner);
        let holds_all = |edge: &Edge| corners.iter().all(|&point| holds(edge, point));
        if count > 0.0 && (hull.len() < 3 || !hull.iter().all(holds_all)) {
            return Err(ContactError::NotConvex {});
        }
        (hull.iter()).try_for_each(|edge| check_length("side's length", edge.length))?;
        Ok(Self(hull))
    }
}

impl From<Hull> for Vec<DVec2> {
    fn from(hull: Hull) -> Self {
        hull.0.iter().map(|edge| edge.corner).collect()
    }
}

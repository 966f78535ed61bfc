//! The box, in metres. Each ball keeps to one plane of it, so that those at rest do not hide each other.

/// From the left wall to the right.
pub(super) const WIDTH: f64 = 20.0;
/// From the floor to the ceiling.
pub(super) const HEIGHT: f64 = 8.5;

/// How large things look at a depth, which runs from 0 at the front to 1 at the back.
pub(super) fn shrink(depth: f64) -> f64 {
    1.0 / (1.0 + 0.5 * depth)
}

/// Where a point appears, seen from the middle of the ceiling's front edge.
pub(super) fn project([x, y]: [f64; 2], depth: f64) -> [f64; 2] {
    let shrink = shrink(depth);
    [
        WIDTH / 2.0 + (x - WIDTH / 2.0) * shrink,
        HEIGHT + (y - HEIGHT) * shrink,
    ]
}

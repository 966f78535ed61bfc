use crate::egui::{Pos2, Rect, Vec2, pos2};

/// A point of the world. `y` points up. Tuples and glam's `DVec2` convert into it.
pub type Point = [f64; 2];

/// The point at this distance from a centre, anticlockwise from the right by this angle.
pub fn polar([x, y]: Point, distance: f64, angle: f64) -> Point {
    [x + distance * angle.cos(), y + distance * angle.sin()]
}

/// An upright rectangle of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The bottom left corner.
    pub min: Point,
    /// The top right corner.
    pub max: Point,
}

impl Bounds {
    /// From the bottom left corner to the top right.
    pub fn new(min: impl Into<Point>, max: impl Into<Point>) -> Self {
        Self {
            min: min.into(),
            max: max.into(),
        }
    }

    /// Of this width and height, around a centre.
    pub fn around(centre: impl Into<Point>, size: impl Into<Point>) -> Self {
        let ([x, y], [width, height]) = (centre.into(), size.into());
        Self::new(
            [x - width / 2.0, y - height / 2.0],
            [x + width / 2.0, y + height / 2.0],
        )
    }

    /// Whether a point is inside, or at most `margin` outside.
    pub fn reaches(&self, point: impl Into<Point>, margin: f64) -> bool {
        let point = point.into();
        (0..2).all(|axis| {
            point[axis] >= self.min[axis] - margin && point[axis] <= self.max[axis] + margin
        })
    }
}

/// Maps the world to a part of the window, with one scale for both axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera {
    pub(crate) viewport: Rect,
    centre: Point,
    /// Points of the screen for one unit of the world.
    pub(crate) scale: f64,
}

impl Camera {
    /// The camera that just shows `bounds`, with a small margin.
    pub(crate) fn fit(bounds: Bounds, viewport: Rect) -> Self {
        let room = (viewport.size() - Vec2::splat(24.0)).max(Vec2::splat(1.0));
        let scale =
            |axis: usize| f64::from(room[axis]) / (bounds.max[axis] - bounds.min[axis]).max(1e-9);
        Self {
            viewport,
            centre: [0, 1].map(|axis| bounds.min[axis].midpoint(bounds.max[axis])),
            scale: scale(0).min(scale(1)),
        }
    }

    pub(crate) fn to_screen(self, [x, y]: Point) -> Pos2 {
        let middle = self.viewport.center();
        pos2(
            middle.x + ((x - self.centre[0]) * self.scale) as f32,
            middle.y - ((y - self.centre[1]) * self.scale) as f32,
        )
    }

    pub(crate) fn to_world(self, position: Pos2) -> Point {
        let offset = position - self.viewport.center();
        [
            self.centre[0] + f64::from(offset.x) / self.scale,
            self.centre[1] - f64::from(offset.y) / self.scale,
        ]
    }

    pub(crate) fn visible(self) -> Bounds {
        Bounds::new(
            self.to_world(self.viewport.left_bottom()),
            self.to_world(self.viewport.right_top()),
        )
    }

    pub(crate) fn pan(&mut self, by: Vec2) {
        self.centre = self.to_world(self.viewport.center() - by);
    }

    /// Zooms so that the point under `fixed` stays there.
    pub(crate) fn zoom(&mut self, fixed: Pos2, factor: f64) {
        let before = self.to_world(fixed);
        self.scale = (self.scale * factor).clamp(1e-4, 1e5);
        self.pan(fixed - self.to_screen(before));
    }
}

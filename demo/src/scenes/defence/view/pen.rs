//! Draws small figures in their own coordinates, on the map or as icons among widgets.

use std::f64::consts::TAU;

use hecs_desk::contact::{DVec2, dvec2};

use crate::egui::{self, Color32, Pos2, Sense, Shape, Stroke, Ui, vec2};
use crate::paint::Painter;

enum Canvas<'a> {
    Map(&'a mut Painter),
    Widget(&'a egui::Painter),
}

pub(super) struct Pen<'a> {
    canvas: Canvas<'a>,
    origin: DVec2,
    /// Where the figure's point (1, 0) lies from its origin.
    axis: DVec2,
}

impl<'a> Pen<'a> {
    pub(super) fn at(painter: &'a mut Painter, origin: DVec2) -> Self {
        Self {
            canvas: Canvas::Map(painter),
            origin,
            axis: DVec2::X,
        }
    }

    /// Takes a square of `side` points in a layout, which is one unit of the figure.
    pub(super) fn icon(ui: &'a mut Ui, side: f32) -> Self {
        let (area, _) = ui.allocate_exact_size(vec2(side, side), Sense::hover());
        Self {
            canvas: Canvas::Widget(ui.painter()),
            origin: dvec2(area.center().x.into(), (-area.center().y).into()),
            axis: DVec2::X * f64::from(side),
        }
    }

    /// Turns what follows to face along `by`, and scales it by the length of that.
    pub(super) fn turn(&mut self, by: DVec2) {
        self.axis = self.axis.rotate(by);
    }

    pub(super) fn disc(&mut self, centre: impl Into<DVec2>, radius: f64, colour: Color32) {
        let (centre, radius) = (self.place(centre.into()), radius * self.axis.length());
        match &mut self.canvas {
            Canvas::Map(painter) => painter.disc(centre, radius, colour),
            Canvas::Widget(painter) => {
                _ = painter.circle_filled(flip(centre), radius as f32, colour)
            }
        }
    }

    /// It must be convex.
    pub(super) fn polygon(
        &mut self,
        corners: impl IntoIterator<Item = impl Into<DVec2>>,
        colour: Color32,
    ) {
        let corners: Vec<_> = corners
            .into_iter()
            .map(|at| self.place(at.into()))
            .collect();
        match &mut self.canvas {
            Canvas::Map(painter) => painter.polygon(corners, colour),
            Canvas::Widget(painter) => {
                let corners = corners.into_iter().map(flip).collect();
                painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
            }
        }
    }

    /// A regular polygon with a flat top.
    pub(super) fn regular(&mut self, centre: (f64, f64), radius: f64, sides: u8, colour: Color32) {
        let corners = spokes(sides, TAU / 4.0 + TAU / 2.0 / f64::from(sides));
        self.polygon(
            corners.map(|spoke| DVec2::from(centre) + spoke * radius),
            colour,
        );
    }

    /// A thick line.
    pub(super) fn bar(
        &mut self,
        from: impl Into<DVec2>,
        to: impl Into<DVec2>,
        width: f64,
        colour: Color32,
    ) {
        let (from, to) = (from.into(), to.into());
        let side = (to - from).normalize_or_zero().perp() * width / 2.0;
        self.polygon([from + side, to + side, to - side, from - side], colour);
    }

    fn place(&self, point: DVec2) -> DVec2 {
        self.origin + self.axis.rotate(point)
    }
}

/// Unit vectors spread evenly round a circle, the first at `angle`.
pub(super) fn spokes(count: u8, angle: f64) -> impl Iterator<Item = DVec2> {
    let step = TAU / f64::from(count);
    (0..count).map(move |index| DVec2::from_angle(angle + step * f64::from(index)))
}

/// On the screen, `y` points down.
fn flip(point: DVec2) -> Pos2 {
    Pos2::new(point.x as f32, -point.y as f32)
}

use std::f64::consts::TAU;
use std::fmt;

use macroquad::models::{Mesh, Vertex, draw_mesh};
use macroquad::texture::Texture2D;

use super::camera::{Bounds, Camera, Point, polar};
use super::palette;
use crate::egui::epaint::{TessellationOptions, Tessellator};
use crate::egui::{self, Align2, Color32, FontId, Pos2, Rect, Shape, Stroke, vec2};

/// Discs up to this radius in pixels are one textured quad each.
const SMALL_DISC: f32 = 20.0;
const TEXTURE_SIDE: u16 = 64;
/// The share of the texture's side that its disc covers; the rest is a transparent rim.
const DISC_SHARE: f32 = 0.9;

/// Draws shapes given in world coordinates, in the order of the calls, as a few large meshes.
///
/// Positions and radii are in the world's units; line widths and text sizes are in points of the screen.
/// What is out of view costs one comparison. Text lies over all shapes.
pub struct Painter {
    camera: Camera,
    batch: Mesh,
    tessellator: Tessellator,
    scratch: egui::Mesh,
    text: egui::Painter,
    /// What the sizes of texts are multiplied by.
    text_scale: f32,
}

impl Painter {
    /// In points. A smaller size is raised to this.
    pub(crate) const SMALLEST_TEXT: f32 = 9.0;
    /// The most vertices in one draw call.
    pub(crate) const VERTICES: usize = 60_000;
    /// The most indices in one draw call.
    pub(crate) const INDICES: usize = 120_000;

    pub(crate) fn new(camera: Camera, disc: Texture2D, text: egui::Painter) -> Self {
        let options = TessellationOptions {
            prerasterized_discs: false,
            ..Default::default()
        };
        Self {
            camera,
            batch: Mesh {
                vertices: Vec::new(),
                indices: Vec::new(),
                texture: Some(disc),
            },
            tessellator: Tessellator::new(text.pixels_per_point(), options, [1, 1], Vec::new()),
            scratch: egui::Mesh::default(),
            text,
            text_scale: 1.0,
        }
    }

    /// The part of the world that is in view.
    pub fn visible(&self) -> Bounds {
        self.camera.visible()
    }

    /// Points of the screen for one unit of the world: to leave out detail that is too small to see.
    pub fn scale(&self) -> f64 {
        self.camera.scale
    }

    /// A length of the world in points, for a text or a line that is to grow with the zoom.
    pub fn points(&self, length: f64) -> f32 {
        (length * self.camera.scale) as f32
    }

    /// Where a point of the world is in the window, to hang a widget on it.
    pub fn to_screen(&self, point: impl Into<Point>) -> Pos2 {
        self.camera.to_screen(point.into())
    }

    /// A filled disc, never too small to see. This is the fast shape: use it for crowds.
    pub fn disc(&mut self, centre: impl Into<Point>, radius: f64, colour: Color32) {
        let (centre, radius) = self.circle_on_screen(centre.into(), radius);
        let reach = Rect::from_center_size(
            centre,
            egui::Vec2::splat(2.0 * radius.max(0.8) / DISC_SHARE),
        );
        if !self.camera.viewport.intersects(reach) {
            return;
        }
        if radius * self.text.pixels_per_point() > SMALL_DISC {
            return self.shape(Shape::circle_filled(centre, radius, Color32::WHITE), colour);
        }
        let first = self.reserve(4, 6);
        let colour = straight(colour);
        self.batch.vertices.extend([
            vertex(reach.left_top(), [0.0, 0.0], colour),
            vertex(reach.right_top(), [1.0, 0.0], colour),
            vertex(reach.right_bottom(), [1.0, 1.0], colour),
            vertex(reach.left_bottom(), [0.0, 1.0], colour),
        ]);
        self.batch
            .indices
            .extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    /// The outline of a disc.
    pub fn ring(&mut self, centre: impl Into<Point>, radius: f64, width: f32, colour: Color32) {
        let (centre, radius) = self.circle_on_screen(centre.into(), radius);
        self.shape(Shape::circle_stroke(centre, radius, pen(width)), colour);
    }

    /// A faint ring, with this share of it in `colour`, clockwise from the top.
    pub fn dial(&mut self, centre: Point, radius: f64, share: f64, width: f32, colour: Color32) {
        self.ring(centre, radius, width, palette::FAINT);
        let angles = (0..=48).map(|step| (0.25 - share * f64::from(step) / 48.0) * TAU);
        if share > 0.0 {
            self.path(angles.map(|it| polar(centre, radius, it)), width, colour);
        }
    }

    /// A straight line.
    pub fn line(
        &mut self,
        from: impl Into<Point>,
        to: impl Into<Point>,
        width: f32,
        colour: Color32,
    ) {
        let ends = [from.into(), to.into()].map(|end| self.camera.to_screen(end));
        self.shape(Shape::line_segment(ends, pen(width)), colour);
    }

    /// A line through several points.
    pub fn path(
        &mut self,
        points: impl IntoIterator<Item = impl Into<Point>>,
        width: f32,
        colour: Color32,
    ) {
        self.shape(Shape::line(self.on_screen(points), pen(width)), colour);
    }

    /// A line with a head at `to`.
    pub fn arrow(
        &mut self,
        from: impl Into<Point>,
        to: impl Into<Point>,
        width: f32,
        colour: Color32,
    ) {
        let [tail, tip] = [from.into(), to.into()].map(|end| self.camera.to_screen(end));
        let head = (tip - tail).normalized() * (5.0 + 2.5 * width).min(tail.distance(tip));
        let (neck, wing) = (tip - head, head.rot90() * 0.45);
        self.shape(Shape::line_segment([tail, neck], pen(width)), colour);
        self.fill(vec![tip, neck - wing, neck + wing], colour);
    }

    /// A filled rectangle.
    pub fn rect(&mut self, bounds: Bounds, colour: Color32) {
        self.rounded_rect(bounds, 0.0, colour);
    }

    /// A filled rectangle whose corners have this radius.
    pub fn rounded_rect(&mut self, bounds: Bounds, radius: f64, colour: Color32) {
        let (rect, radius) = (self.rect_on_screen(bounds), self.points(radius));
        self.shape(Shape::rect_filled(rect, radius, Color32::WHITE), colour);
    }

    /// The same, from the bottom left corner to the top right.
    pub fn slab(&mut self, min: Point, max: Point, radius: f64, colour: Color32) {
        self.rounded_rect(Bounds { min, max }, radius, colour);
    }

    /// The outline of a rectangle.
    pub fn outline(&mut self, bounds: Bounds, width: f32, colour: Color32) {
        let rect = self.rect_on_screen(bounds);
        self.shape(
            Shape::rect_stroke(rect, 0.0, pen(width), egui::StrokeKind::Outside),
            colour,
        );
    }

    /// A filled convex polygon.
    pub fn polygon(
        &mut self,
        corners: impl IntoIterator<Item = impl Into<Point>>,
        colour: Color32,
    ) {
        self.fill(self.on_screen(corners), colour);
    }

    /// Has the texts that follow shrink with the world once its [`scale`](Self::scale) is below
    /// `least`, so that they keep clear of each other in a small window.
    pub(crate) fn shrink_text_below(&mut self, least: f64) {
        self.text_scale = (self.camera.scale / least).min(1.0) as f32;
    }

    /// Text, with the `anchor` of its box at a point.
    pub fn text(
        &mut self,
        at: impl Into<Point>,
        anchor: Align2,
        text: impl ToString,
        size: f32,
        colour: Color32,
    ) {
        let at = self.camera.to_screen(at.into());
        if self.camera.viewport.expand2(vec2(400.0, 60.0)).contains(at) {
            // Each size takes room in the font atlas, so sizes that follow the zoom are rounded.
            let ratio = self.text.pixels_per_point();
            let pixels = ((size * self.text_scale).max(Self::SMALLEST_TEXT) * ratio)
                .round()
                .min(192.0);
            let font = FontId::proportional(pixels / ratio);
            self.text.text(at, anchor, text, font, colour);
        }
    }

    /// Text that is centred on a point.
    pub fn label(&mut self, at: impl Into<Point>, text: impl ToString, size: f32, colour: Color32) {
        self.text(at, Align2::CENTER_CENTER, text, size, colour);
    }

    /// Hands what was drawn so far to macroquad.
    pub(crate) fn flush(&mut self) {
        draw_mesh(&self.batch);
        self.batch.vertices.clear();
        self.batch.indices.clear();
    }

    fn circle_on_screen(&self, centre: Point, radius: f64) -> (Pos2, f32) {
        (self.camera.to_screen(centre), self.points(radius))
    }

    fn rect_on_screen(&self, bounds: Bounds) -> Rect {
        Rect::from_two_pos(
            self.camera.to_screen(bounds.min),
            self.camera.to_screen(bounds.max),
        )
    }

    fn on_screen(&self, points: impl IntoIterator<Item = impl Into<Point>>) -> Vec<Pos2> {
        points
            .into_iter()
            .map(|point| self.camera.to_screen(point.into()))
            .collect()
    }

    fn fill(&mut self, corners: Vec<Pos2>, colour: Color32) {
        self.shape(
            Shape::convex_polygon(corners, Color32::WHITE, Stroke::NONE),
            colour,
        );
    }

    /// Adds a white shape in `colour`. egui cuts it into triangles, with edges that fade out.
    fn shape(&mut self, shape: Shape, colour: Color32) {
        if !self
            .camera
            .viewport
            .intersects(shape.visual_bounding_rect())
        {
            return;
        }
        self.scratch.clear();
        self.tessellator.tessellate_shape(shape, &mut self.scratch);
        let (vertices, indices) = (self.scratch.vertices.len(), self.scratch.indices.len());
        if vertices >= Self::VERTICES || indices >= Self::INDICES {
            return;
        }
        let first = self.reserve(vertices, indices);
        let [red, green, blue, alpha] = straight(colour);
        self.batch
            .vertices
            .extend(self.scratch.vertices.iter().map(|corner| {
                let alpha = (u16::from(alpha) * u16::from(corner.color.a()) / 255) as u8;
                vertex(corner.pos, [0.5, 0.5], [red, green, blue, alpha])
            }));
        self.batch.indices.extend(
            self.scratch
                .indices
                .iter()
                .map(|&index| first + index as u16),
        );
    }

    /// Makes room in the batch, and returns the index of the next vertex.
    fn reserve(&mut self, vertices: usize, indices: usize) -> u16 {
        if self.batch.vertices.len() + vertices >= Self::VERTICES
            || self.batch.indices.len() + indices >= Self::INDICES
        {
            self.flush();
        }
        self.batch.vertices.len() as u16
    }
}

impl fmt::Debug for Painter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Painter")
            .field("camera", &self.camera)
            .finish_non_exhaustive()
    }
}

/// A white disc with a soft edge. Its middle serves all other shapes, so that one texture batches everything.
pub(crate) fn disc_texture() -> Texture2D {
    let half = f32::from(TEXTURE_SIDE) / 2.0;
    let pixels: Vec<u8> = (0..TEXTURE_SIDE * TEXTURE_SIDE)
        .flat_map(|index| {
            let pixel = vec2(
                f32::from(index % TEXTURE_SIDE),
                f32::from(index / TEXTURE_SIDE),
            );
            let distance = (pixel - egui::Vec2::splat(half - 0.5)).length();
            let cover = (half * DISC_SHARE - distance) / 5.0 + 0.5;
            [255, 255, 255, (cover.clamp(0.0, 1.0) * 255.0) as u8]
        })
        .collect();
    Texture2D::from_rgba8(TEXTURE_SIDE, TEXTURE_SIDE, &pixels)
}

fn pen(width: f32) -> Stroke {
    Stroke::new(width, Color32::WHITE)
}

fn vertex(at: Pos2, uv: [f32; 2], color: [u8; 4]) -> Vertex {
    Vertex {
        position: [at.x, at.y, 0.0].into(),
        uv: uv.into(),
        color,
        normal: Default::default(),
    }
}

/// egui's colours are multiplied by their alpha; macroquad's are not.
fn straight(colour: Color32) -> [u8; 4] {
    let [red, green, blue, alpha] = colour.to_array();
    if alpha == 255 || alpha == 0 {
        return [red, green, blue, alpha];
    }
    let [red, green, blue] =
        [red, green, blue].map(|part| (u16::from(part) * 255 / u16::from(alpha)).min(255) as u8);
    [red, green, blue, alpha]
}

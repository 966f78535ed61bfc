//! The world's part of the window: its camera, its clicks and its picture.

use macroquad::input::{KeyCode, is_key_down};
use macroquad::texture::Texture2D;

use crate::any_sim::{AnySim, Scene};
use crate::egui::{Align, Layout, PointerButton, Pos2, Rect, Response, Sense, Ui, UiBuilder};
use crate::paint::{Camera, Painter, disc_texture};
use crate::scene::Input;
use crate::theme;
use crate::visualizer::{self, Visualizer};

/// How many points from an object a click still selects it.
const CLICK_SLACK: f64 = 6.0;
/// With one of these held, a click on an object does the other thing: it acts, or only selects.
const SHIFT: [KeyCode; 2] = [KeyCode::LeftShift, KeyCode::RightShift];

pub(super) struct Viewport {
    /// Where the user has moved it. Until then it shows what the view chooses.
    camera: Option<Camera>,
    disc: Texture2D,
    /// Where the pointer last held the world.
    grip: Option<Pos2>,
    /// Whether this press has zoomed, as two fingers do. Its release is then no click.
    pinched: bool,
}

impl Viewport {
    pub(super) fn new() -> Self {
        Self {
            camera: None,
            disc: disc_texture(),
            grip: None,
            pinched: false,
        }
    }

    /// Shows the whole scene again.
    pub(super) fn fit(&mut self) {
        self.camera = None;
    }

    /// Returns the part of the window that the scene's own bars leave free.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        scene: &Scene,
        sim: &mut dyn AnySim,
        visualizer: &mut Visualizer,
    ) -> Rect {
        let area = ui.max_rect();
        let response = ui.interact(area, ui.id().with("world"), Sense::click_and_drag());
        let mut camera = (self.camera).unwrap_or_else(|| Camera::fit(sim.bounds(), area));
        camera.viewport = area;
        self.steer(&mut camera, ui, &response);

        let buttons = [
            PointerButton::Primary,
            PointerButton::Secondary,
            PointerButton::Middle,
        ];
        let button = buttons
            .into_iter()
            .find(|&button| response.clicked_by(button) && !self.pinched);
        let click = button.zip(
            response
                .interact_pointer_pos()
                .map(|at| camera.to_world(at)),
        );
        // Where the bottom line says what a click does, it does that on an object too.
        let (acts, is_shifted) = (
            scene.keys.iter().any(|it| it.0 == "click"),
            SHIFT.into_iter().any(is_key_down),
        );
        if let Some((_, at)) = click.filter(|_| acts || !is_shifted) {
            visualizer::pick(sim, at, CLICK_SLACK / camera.scale);
        }
        sim.focus().pointer = response.hover_pos().map(|at| camera.to_world(at));
        if let Some((button, at)) = click {
            let only_looks =
                acts == is_shifted && sim.focus().visualizer && sim.focus().selected.is_some();
            sim.input(match button {
                PointerButton::Primary if only_looks => Input::Selected(at),
                _ => Input::Click(button, at),
            });
        }

        let mut painter = Painter::new(camera, self.disc.clone(), ui.painter_at(area));
        sim.draw(&mut painter);
        if sim.focus().visualizer {
            visualizer.overlay(&mut painter, sim);
        }
        painter.flush();
        let mut hud = ui.new_child(UiBuilder::new().id_salt("hud").max_rect(area));
        sim.hud(&mut hud);
        let free = hud.available_rect_before_wrap();
        self.offer_fit(ui, free);
        free
    }

    /// A touch screen has no Home key.
    fn offer_fit(&mut self, ui: &mut Ui, area: Rect) {
        let corner = UiBuilder::new().id_salt("fit").max_rect(area.shrink(8.0));
        let mut corner = ui.new_child(corner.layout(Layout::top_down(Align::Max)));
        if self.camera.is_some() && corner.button("Fit").clicked() {
            self.fit();
        }
    }

    fn steer(&mut self, camera: &mut Camera, ui: &Ui, response: &Response) {
        let (wheel, pressed, origin) = ui.input(|input| {
            let pointer = &input.pointer;
            (
                input.raw_scroll_delta.y,
                pointer.any_pressed(),
                pointer.press_origin(),
            )
        });
        if pressed {
            (self.grip, self.pinched) = (origin, false);
        }
        // Not by egui's delta, which includes the jump from where a finger was last lifted.
        if let Some(at) = response
            .interact_pointer_pos()
            .filter(|_| response.dragged())
        {
            camera.pan(at - self.grip.replace(at).unwrap_or(at));
            self.camera = Some(*camera);
        }
        if let Some(pointer) = response.hover_pos().filter(|_| wheel != 0.0) {
            camera.zoom(pointer, theme::zoom(wheel));
            (self.camera, self.pinched) = (Some(*camera), origin.is_some());
        }
    }
}

//! The world's part of the window: its camera, its clicks and its picture.

use macroquad::input::{KeyCode, is_key_down};
use macroquad::texture::Texture2D;

use crate::egui::{Align, Layout, PointerButton, Pos2, Rect, Response, Sense, Ui, UiBuilder};
use crate::paint::{Bounds, Camera, Painter, disc_texture};
use crate::scene::Input;
use crate::stage::{Focus, Stage};
use crate::theme;
use crate::visualizer::Visualizer;

/// How many points from an object a click still selects it.
const CLICK_SLACK: f64 = 6.0;
/// With one of these held, a click goes to the scene even if it is on an object.
const SHIFT: [KeyCode; 2] = [KeyCode::LeftShift, KeyCode::RightShift];

pub(super) struct Viewport {
    aim: Aim,
    disc: Texture2D,
    /// Where the pointer last held the world.
    grip: Option<Pos2>,
    /// Whether this press has zoomed, as two fingers do. Its release is then no click.
    pinched: bool,
}

#[derive(Clone, Copy)]
enum Aim {
    /// At what the view chooses.
    Scene,
    At(Bounds),
    /// Where the user has moved it.
    Free(Camera),
}

impl Viewport {
    pub(super) fn new() -> Self {
        Self {
            aim: Aim::Scene,
            disc: disc_texture(),
            grip: None,
            pinched: false,
        }
    }

    /// `None` shows the whole scene again.
    pub(super) fn look_at(&mut self, bounds: Option<Bounds>) {
        self.aim = bounds.map_or(Aim::Scene, Aim::At);
    }

    /// Returns the part of the window that the scene's own bars leave free.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        stage: &mut dyn Stage,
        visualizer: &mut Visualizer,
        speed: f64,
    ) -> Rect {
        let area = ui.max_rect();
        let response = ui.interact(area, ui.id().with("world"), Sense::click_and_drag());
        let mut camera = match self.aim {
            Aim::Scene => Camera::fit(stage.bounds(), area),
            Aim::At(bounds) => Camera::fit(bounds, area),
            Aim::Free(camera) => camera,
        };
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
        // Only the visualizer shows a selection.
        let selects = visualizer.open && !SHIFT.into_iter().any(is_key_down);
        if let Some((_, at)) = click.filter(|_| selects) {
            visualizer.pick(stage, at, CLICK_SLACK / camera.scale);
        }
        stage.set_focus(Focus {
            selected: visualizer.selected,
            pointer: response.hover_pos().map(|at| camera.to_world(at)),
            tinted: visualizer.open && visualizer.tinted,
        });
        if let Some((button, at)) = click {
            let only_looks = selects && visualizer.selected.is_some();
            stage.input(match button {
                PointerButton::Primary if only_looks => Input::Selected(at),
                _ => Input::Click(button, at),
            });
        }

        let mut painter = Painter::new(camera, self.disc.clone(), ui.painter_at(area));
        stage.draw(&mut painter);
        if visualizer.open {
            visualizer.overlay(&mut painter, stage, speed);
        }
        painter.flush();
        let mut hud = ui.new_child(UiBuilder::new().id_salt("hud").max_rect(area));
        stage.hud(&mut hud);
        let free = hud.available_rect_before_wrap();
        self.offer_fit(ui, free);
        free
    }

    /// A touch screen has no Home key.
    fn offer_fit(&mut self, ui: &mut Ui, area: Rect) {
        let corner = UiBuilder::new().id_salt("fit").max_rect(area.shrink(8.0));
        let mut corner = ui.new_child(corner.layout(Layout::top_down(Align::Max)));
        if matches!(self.aim, Aim::Free(_)) && corner.button("Fit").clicked() {
            self.aim = Aim::Scene;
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
            self.aim = Aim::Free(*camera);
        }
        if let Some(pointer) = response.hover_pos().filter(|_| wheel != 0.0) {
            camera.zoom(pointer, theme::zoom(wheel));
            (self.aim, self.pinched) = (Aim::Free(*camera), origin.is_some());
        }
    }
}

//! The world's part of the window: its camera, its clicks and its picture.

use macroquad::texture::Texture2D;

use crate::egui::{PointerButton, Response, Sense, Ui, UiBuilder};
use crate::paint::{Bounds, Camera, Painter, disc_texture};
use crate::scene::Input;
use crate::stage::{Focus, Stage};
use crate::theme;
use crate::visualizer::Visualizer;

/// How many points from an object a click still selects it.
const CLICK_SLACK: f64 = 6.0;

pub(super) struct Viewport {
    aim: Aim,
    disc: Texture2D,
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
        }
    }

    /// `None` shows the whole scene again.
    pub(super) fn look_at(&mut self, bounds: Option<Bounds>) {
        self.aim = bounds.map_or(Aim::Scene, Aim::At);
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        stage: &mut dyn Stage,
        visualizer: &mut Visualizer,
        speed: f64,
    ) {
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
            .find(|&button| response.clicked_by(button));
        let click = button.zip(
            response
                .interact_pointer_pos()
                .map(|at| camera.to_world(at)),
        );
        if let Some((_, at)) = click {
            visualizer.pick(stage, at, CLICK_SLACK / camera.scale);
        }
        stage.set_focus(Focus {
            selected: visualizer.selected,
            pointer: response.hover_pos().map(|at| camera.to_world(at)),
            tinted: visualizer.open && visualizer.tinted,
        });
        if let Some((button, at)) = click {
            stage.input(Input::Click(button, at));
        }

        let mut painter = Painter::new(camera, self.disc.clone(), ui.painter_at(area));
        stage.draw(&mut painter);
        if visualizer.open {
            visualizer.overlay(&mut painter, stage, speed);
        }
        painter.flush();
        stage.hud(&mut ui.new_child(UiBuilder::new().id_salt("hud").max_rect(area)));
    }

    fn steer(&mut self, camera: &mut Camera, ui: &Ui, response: &Response) {
        let wheel = ui.input(|input| input.raw_scroll_delta.y);
        if let Some(pointer) = response.hover_pos().filter(|_| wheel != 0.0) {
            camera.zoom(pointer, theme::zoom(wheel));
            self.aim = Aim::Free(*camera);
        }
        if response.dragged() {
            camera.pan(response.drag_delta());
            self.aim = Aim::Free(*camera);
        }
    }
}

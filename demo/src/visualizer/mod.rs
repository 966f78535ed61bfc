//! What the demo adds to the inspector: picking, and marks over the world.

mod overlay;
mod visited;

pub(crate) use visited::visited_line;

use self::overlay::Rings;
use crate::any_sim::{AnySim, Focus};
use crate::egui::Ui;
use crate::paint::{Painter, Point};
use crate::theme;

pub(crate) struct Visualizer {
    stored_positions: bool,
    messages: bool,
    rings: Rings,
}

impl Visualizer {
    pub(crate) fn new() -> Self {
        Self {
            stored_positions: true,
            messages: true,
            rings: Rings::default(),
        }
    }

    pub(crate) fn side_panel(&mut self, ui: &mut Ui, focus: &mut Focus) {
        theme::section(ui, "Sampling");
        ui.horizontal_wrapped(|ui| {
            ui.checkbox(&mut focus.tinted, "tint").on_hover_text("Colour by sampling rate, and flash at each visit");
            ui.checkbox(&mut self.stored_positions, "stored positions")
                .on_hover_text("A ring where the last event left it; the body is drawn where it is predicted to be");
            ui.checkbox(&mut self.messages, "messages").on_hover_text("An arrow from sender to receiver");
        });
        if focus.tinted {
            hecs_desk_inspector::legend(ui);
        }
    }

    /// Draws over the world.
    pub(crate) fn overlay(&mut self, painter: &mut Painter, sim: &mut dyn AnySim) {
        if self.stored_positions {
            self.rings.draw(painter, sim);
        }
        if self.messages {
            overlay::messages(painter, sim);
        }
        if let Some(entity) = sim.focus().selected {
            overlay::selection(painter, sim, entity);
        }
    }
}

/// Selects the entity nearest to a click, if it is within `slack` of it.
pub(crate) fn pick(sim: &mut dyn AnySim, [x, y]: Point, slack: f64) {
    let hits = sim.world().iter().filter_map(|entity| {
        let marker = sim.marker(entity)?;
        let distance = (marker.at[0] - x).hypot(marker.at[1] - y);
        (marker.radius > 0.0 && distance <= marker.radius + slack)
            .then_some((distance, entity.entity()))
    });
    sim.focus().selected = hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|hit| hit.1);
}

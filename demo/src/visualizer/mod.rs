//! What the demo adds to the inspector: picking, and marks over the world.

mod overlay;
mod probe;
mod visited;

use hecs_desk::hecs::Entity;
pub(crate) use probe::{Mark, Probe};
pub(crate) use visited::visited_line;

use self::overlay::Rings;
use crate::egui::Ui;
use crate::paint::{Painter, Point};
use crate::theme;

pub(crate) struct Visualizer {
    pub(crate) open: bool,
    pub(crate) tinted: bool,
    pub(crate) selected: Option<Entity>,
    stored_positions: bool,
    messages: bool,
    rings: Rings,
}

impl Visualizer {
    pub(crate) fn new(open: bool) -> Self {
        Self {
            open,
            tinted: true,
            selected: None,
            stored_positions: true,
            messages: true,
            rings: Rings::default(),
        }
    }

    pub(crate) fn select(&mut self, entity: Option<Entity>) {
        self.selected = entity;
    }

    /// Selects the entity nearest to a click, if it is within `slack` of it.
    pub(crate) fn pick(&mut self, probe: &dyn Probe, [x, y]: Point, slack: f64) {
        let hits = probe.world().iter().filter_map(|entity| {
            let place = probe.place(entity)?;
            let distance = (place.at[0] - x).hypot(place.at[1] - y);
            (place.radius > 0.0 && distance <= place.radius + slack)
                .then_some((distance, entity.entity()))
        });
        self.select(hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|hit| hit.1));
    }

    pub(crate) fn side_panel(&mut self, ui: &mut Ui) {
        theme::section(ui, "Sampling");
        ui.horizontal_wrapped(|ui| {
            ui.checkbox(&mut self.tinted, "tint").on_hover_text("Colour by sampling rate, and flash at each visit");
            ui.checkbox(&mut self.stored_positions, "stored positions")
                .on_hover_text("A ring where the last event left it; the body is drawn where it is predicted to be");
            ui.checkbox(&mut self.messages, "messages").on_hover_text("An arrow from sender to receiver");
        });
        hecs_desk_inspector::legend(ui);
    }

    /// Draws over the world. `speed` turns the wall time that things stay visible into simulated time.
    pub(crate) fn overlay(&mut self, painter: &mut Painter, probe: &dyn Probe, speed: f64) {
        if self.stored_positions {
            self.rings.draw(painter, probe);
        }
        if self.messages {
            overlay::messages(painter, probe, speed);
        }
        if let Some(entity) = self.selected {
            overlay::selection(painter, probe, entity);
        }
    }
}

//! The visualizer: who is visited, when and why, and what it costs.

mod costs;
mod history;
mod inspector;
mod overlay;
mod probe;
mod rows;
#[cfg(test)]
mod tests;
mod timeline;
mod tint;

use hecs_desk::hecs::Entity;
pub(crate) use probe::{Excerpt, KindRow, Mark, PendingMark, Probe, SWEEP_RATE};
pub(crate) use tint::tint;

use self::costs::Costs;
use self::inspector::Causes;
use self::overlay::Rings;
use self::timeline::Timeline;
use crate::egui::{self, Context, Ui};
use crate::paint::{Painter, Point};
use crate::theme;

pub(crate) struct Visualizer {
    pub(crate) open: bool,
    pub(crate) tinted: bool,
    pub(crate) selected: Option<Entity>,
    stored_positions: bool,
    messages: bool,
    causes: Option<Causes>,
    timeline: Timeline,
    costs: Costs,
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
            causes: None,
            timeline: Timeline::default(),
            costs: Costs::default(),
            rings: Rings::default(),
        }
    }

    pub(crate) fn select(&mut self, entity: Option<Entity>) {
        self.selected = entity;
        self.causes = None;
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

    /// The timeline, and beside it the selection.
    pub(crate) fn bottom_panel(&mut self, context: &Context, probe: &dyn Probe) {
        let height = (context.screen_rect().height() * 0.27).round();
        let panel = egui::TopBottomPanel::bottom("visualizer").frame(egui::Frame::NONE);
        panel
            .resizable(true)
            .default_height(height)
            .min_height(90.0)
            .show(context, |ui| {
                let side = egui::SidePanel::right("inspector")
                    .frame(theme::panel())
                    .resizable(false);
                side.exact_width(theme::SIDE_WIDTH).show_inside(ui, |ui| {
                    egui::ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| self.inspect(ui, probe));
                });
                egui::CentralPanel::default()
                    .frame(theme::panel())
                    .show_inside(ui, |ui| {
                        match self
                            .timeline
                            .show(ui, probe, self.selected, self.causes.as_ref())
                        {
                            Some(timeline::Choice::Row(entity)) => self.select(Some(entity)),
                            Some(timeline::Choice::Event(mark)) => {
                                self.causes = Some(Causes::of(mark, probe))
                            }
                            None => {}
                        }
                    });
            });
    }

    pub(crate) fn side_panel(&mut self, ui: &mut Ui, probe: &dyn Probe) {
        theme::section(ui, "Sampling");
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.tinted, "tint").on_hover_text("Colour by sampling rate, and flash at each visit");
            ui.checkbox(&mut self.stored_positions, "stored positions")
                .on_hover_text("A ring where the last event left it; the body is drawn where it is predicted to be");
            ui.checkbox(&mut self.messages, "messages").on_hover_text("An arrow from sender to receiver");
        });
        tint::legend(ui);
        self.costs.show(ui, probe);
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

    fn inspect(&mut self, ui: &mut Ui, probe: &dyn Probe) {
        if let Some(causes) = &self.causes {
            if causes.show(ui) {
                self.causes = None;
            }
        } else if let Some(entity) = self.selected {
            self.causes = inspector::entity(ui, probe, entity).map(|mark| Causes::of(mark, probe));
        } else {
            inspector::hints(ui);
        }
    }
}

/// The line that says how many entities the last frame visited. A pause keeps the last that had any.
pub(crate) fn visited_line(probe: &dyn Probe, paused: bool) -> String {
    // The screen and the console are not the scene's.
    let all = u64::from(probe.world().len().saturating_sub(2));
    let visited = match probe.frames().find(|frame| !paused || frame.visited > 0) {
        Some(frame) if probe.is_sweeping() && frame.visited > 0 => all,
        frame => frame.map_or(0, |frame| frame.visited),
    };
    let when = if paused {
        "before the pause"
    } else {
        "in this frame"
    };
    // In a long frame, entities may come and go.
    let outnumbers = visited > all;
    let (visited, all) = (theme::count(visited), theme::count(all));
    if outnumbers {
        format!("visited {visited} entities {when}; {all} are left")
    } else {
        format!("visited {visited} of {all} entities {when}")
    }
}

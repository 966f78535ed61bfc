//! When to work a list out again. One that changed in every frame could not be read.

use egui::Ui;

use crate::source::Source;

/// In wall seconds.
const PERIOD: f64 = 0.5;

#[derive(Default)]
pub(crate) struct Refresh {
    /// The wall time and the count of world events at the last one.
    last: Option<(f64, u64)>,
}

impl Refresh {
    /// True now and then, and at once if an event fires during a pause.
    pub(crate) fn is_due(&mut self, ui: &Ui, source: &dyn Source) -> bool {
        let (wall, state) = (ui.input(|input| input.time), source.state());
        let is_stepped = state.paused && state.seek_progress.is_none();
        let is_due = self.last.is_none_or(|(then, events)| match is_stepped {
            true => events != state.events,
            false => (wall - then).abs() >= PERIOD,
        });
        if is_due {
            self.last = Some((wall, state.events));
        }
        is_due
    }
}

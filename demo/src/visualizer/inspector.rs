//! The selection: an entity's `Scheduled`, or an event's chain of causes.

use hecs_desk::Time;
use hecs_desk::hecs::Entity;

use super::probe::{Mark, Probe};
use crate::egui::{Align, Layout, RichText, Ui};
use crate::paint::palette;
use crate::theme;

const LONGEST_CHAIN: usize = 10_000;
const MOST_LINES: usize = 60;

/// An event and what led to it, as of the click: the trace moves on.
pub(super) struct Causes {
    pub(super) marks: Vec<Mark>,
    /// With the kind that colours each.
    lines: Vec<(usize, String)>,
    origin: &'static str,
}

impl Causes {
    pub(super) fn of(mark: Mark, probe: &dyn Probe) -> Self {
        let causes = probe
            .chain(mark.ticket)
            .filter(|cause| cause.ticket != mark.ticket);
        let marks: Vec<_> = [mark]
            .into_iter()
            .chain(causes)
            .take(LONGEST_CHAIN)
            .collect();
        // An entity that schedules itself again and again is one line.
        let runs = marks[1..].chunk_by(|a, b| (a.entity, a.kind) == (b.entity, b.kind));
        let runs: Vec<_> = [&marks[..1]]
            .into_iter()
            .chain(runs)
            .take(MOST_LINES)
            .collect();
        let is_whole = runs.iter().map(|run| run.len()).sum::<usize>() == marks.len();
        let from_outside = is_whole
            && marks
                .last()
                .is_some_and(|first| probe.came_from_outside(first.ticket));
        let lines = runs.iter().map(|run| {
            let (kind, entity) = (probe.kind_name(run[0].kind), probe.label(run[0].entity));
            let line = match run {
                [last, .., first] => format!(
                    "{kind} ×{} for {entity}, {} to {}",
                    run.len(),
                    when(first.time),
                    when(last.time)
                ),
                _ => format!("{kind} for {entity}, {}", when(run[0].time)),
            };
            (run[0].kind, line)
        });
        let origin = if from_outside {
            "which came from the set-up or from input"
        } else {
            "and earlier events"
        };
        Self {
            lines: lines.collect(),
            marks,
            origin,
        }
    }

    /// True if it was closed.
    pub(super) fn show(&self, ui: &mut Ui) -> bool {
        let closed = ui.horizontal(|ui| {
            ui.label(theme::title("Chain of causes"));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.small_button("close").clicked()
            })
            .inner
        });
        for (index, (kind, line)) in self.lines.iter().enumerate() {
            ui.horizontal_wrapped(|ui| {
                if index > 0 {
                    ui.label(theme::note("set by"));
                }
                ui.label(RichText::new(line).color(palette::series(*kind)));
            });
        }
        ui.label(theme::note(self.origin));
        closed.inner
    }
}

/// Lists an entity's pending events, and returns the one that was clicked.
pub(super) fn entity(ui: &mut Ui, probe: &dyn Probe, entity: Entity) -> Option<Mark> {
    ui.label(theme::title(probe.label(entity)).color(palette::YELLOW));
    if !probe.world().contains(entity) {
        ui.label("It has been despawned, and its events with it.");
        return None;
    }
    if let Some(rate) = probe.sampling_rate(entity) {
        ui.label(format!("sampling rate: {rate:.1} visits a second"));
    }
    let pending = probe.pending(entity);
    ui.label(match pending.len() {
        0 => "Scheduled: nothing is pending".to_owned(),
        count => format!("Scheduled: {count} pending"),
    });
    let mut clicked = None;
    for pending in pending.iter().take(MOST_LINES) {
        let mark = pending.mark;
        let due = match mark.time {
            Time::NEVER => "held, or never due".to_owned(),
            time => format!("in {:.3} s", (time - probe.now()).as_secs_f64()),
        };
        let period = pending
            .period
            .map_or_else(String::new, |period| format!(", every {period}"));
        let sender = mark.sender().map_or_else(String::new, |sender| {
            format!(", from {}", probe.label(sender))
        });
        let text = RichText::new(format!("{} {due}{period}{sender}", pending.text));
        if ui
            .selectable_label(false, text.color(palette::series(mark.kind)))
            .clicked()
        {
            clicked = Some(mark);
        }
    }
    clicked
}

pub(super) fn hints(ui: &mut Ui) {
    ui.label(theme::title("Nothing is selected"));
    ui.label("Click an object, or the name of a row, to list its pending events.");
    ui.label(
        "Click a mark on the timeline to see why it fired. Pause first if they go by too fast.",
    );
    ui.label(theme::note(
        "Over the world or the timeline, the wheel zooms and a drag pans.",
    ));
}

pub(super) fn when(time: Time) -> String {
    match time {
        Time::NEVER => "never".to_owned(),
        time => format!("{:.3} s", time.as_secs_f64()),
    }
}

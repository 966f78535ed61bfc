//! The selection: an entity's `Scheduled` and next visits, or an event's chain of causes.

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
        // A visit's first cause is the cohort's event that it was made in.
        let causes = (mark.ticket.into_iter())
            .flat_map(|ticket| probe.chain(ticket))
            .filter(|cause| cause.ticket != mark.ticket || mark.cohort.is_some());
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
                .and_then(|first| first.ticket)
                .is_some_and(|ticket| probe.came_from_outside(ticket));
        let lines = runs.iter().map(|run| {
            let (kind, entity) = (name(&run[0], probe), probe.label(run[0].entity));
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

/// Lists an entity's next visits and pending events, and returns the one that was clicked.
pub(super) fn entity(ui: &mut Ui, probe: &dyn Probe, entity: Entity) -> Option<Mark> {
    ui.label(theme::title(probe.label(entity)).color(palette::YELLOW));
    if !probe.world().contains(entity) {
        ui.label("It has been despawned, and its events with it.");
        return None;
    }
    if let Some(rate) = probe.sampling_rate(entity) {
        ui.label(format!("sampling rate: {rate:.1} visits a second"));
    }
    let mut clicked = None;
    let mut list = |ui: &mut Ui, mark: Mark, line: String| {
        let text = RichText::new(line).color(palette::series(mark.kind));
        if ui.selectable_label(false, text).clicked() {
            clicked = Some(mark);
        }
    };
    let wait = |time: Time| format!("in {:.3} s", (time - probe.now()).as_secs_f64());
    let (visits, pending) = (probe.next_visits(entity), probe.pending(entity));
    for &mark in visits.iter().take(MOST_LINES) {
        let cohort = mark.cohort.map_or_else(String::new, |it| probe.label(it));
        let line = match mark.time {
            Time::NEVER => format!("asleep or held in {cohort}"),
            time => format!("next visit {}, with {cohort}", wait(time)),
        };
        list(ui, mark, line);
    }
    match pending.len() {
        0 if visits.is_empty() => _ = ui.label("Scheduled: nothing is pending"),
        0 => {}
        count => _ = ui.label(format!("Scheduled: {count} pending")),
    }
    for pending in pending.iter().take(MOST_LINES) {
        let mark = pending.mark;
        let due = match mark.time {
            Time::NEVER => "held, or never due".to_owned(),
            time => wait(time),
        };
        let period = pending
            .period
            .map_or_else(String::new, |period| format!(", every {period}"));
        let sender = mark.sender().map_or_else(String::new, |sender| {
            format!(", from {}", probe.label(sender))
        });
        list(ui, mark, format!("{} {due}{period}{sender}", pending.text));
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

/// The kind of an event, or the word for a member's part in it.
pub(super) fn name(mark: &Mark, probe: &dyn Probe) -> String {
    let kind = probe.kind_name(mark.kind);
    match mark.cohort {
        Some(_) => format!("{kind} visit"),
        None => kind,
    }
}

pub(super) fn when(time: Time) -> String {
    match time {
        Time::NEVER => "never".to_owned(),
        time => format!("{:.3} s", time.as_secs_f64()),
    }
}

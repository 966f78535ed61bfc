//! An event and what led to it, as of the click: the trace moves on.

use egui::{RichText, Ui};
use hecs_desk::hecs::Entity;

use crate::look::{self, when};
use crate::source::{Choice, Mark, Origin, Source};

const LONGEST_CHAIN: usize = 10_000;
const MOST_LINES: usize = 60;

pub(super) struct Causes {
    marks: Vec<Mark>,
    /// With the kind that colours each, and the entity that a click selects.
    lines: Vec<(usize, Entity, String)>,
    origin: &'static str,
}

impl Causes {
    pub(super) fn of(mark: Mark, source: &dyn Source) -> Self {
        let mut origin = match (mark.cohort, mark.number, mark.ticket) {
            // A visit's first cause is the cohort's event that it was made in.
            (Some(_), Some(number), _) => Origin::Event(number),
            (_, _, Some(ticket)) => source.cause(ticket),
            _ => Origin::Unknown,
        };
        let mut marks = vec![mark];
        while marks.len() < LONGEST_CHAIN
            && let Origin::Event(number) = origin
            && let Some(cause) = source.event(number)
        {
            origin = cause.ticket.map_or(Origin::Unknown, |it| source.cause(it));
            marks.push(cause);
        }

        // An entity that schedules itself again and again is one line.
        let runs = marks[1..].chunk_by(|a, b| (a.entity, a.kind) == (b.entity, b.kind));
        let runs: Vec<_> = [&marks[..1]].into_iter().chain(runs).collect();
        let lines = runs.iter().take(MOST_LINES).map(|run| {
            let (last, entity) = (&run[0], source.label(run[0].entity));
            let line = match run {
                [_, .., first] => format!(
                    "{} ×{} for {entity}, {} to {}",
                    source.kind_name(last.kind),
                    run.len(),
                    when(first.time),
                    when(last.time)
                ),
                _ => format!(
                    "{} for {entity}, {}",
                    source.describe(last),
                    when(last.time)
                ),
            };
            (last.kind, last.entity, line)
        });
        let lines = lines.collect();
        let origin = match (origin, runs.get(MOST_LINES)) {
            (Origin::Outside, None) => "which came from the set-up or from input",
            _ => "and earlier events",
        };
        Self {
            marks,
            lines,
            origin,
        }
    }

    pub(super) fn marks(&self) -> &[Mark] {
        &self.marks
    }

    pub(super) fn has_fired_by(&self, number: u64) -> bool {
        self.marks[0].number.is_some_and(|own| own <= number)
    }

    pub(super) fn show(&self, ui: &mut Ui) -> Option<Choice> {
        let mut choice = None;
        for (index, (kind, entity, line)) in self.lines.iter().enumerate() {
            let line = match index {
                0 => line.clone(),
                _ => format!("set by {line}"),
            };
            if look::link(ui, line, look::of_kind(ui, *kind)) {
                choice = Some(Choice::Entity(*entity));
            }
        }
        ui.label(RichText::new(self.origin).color(look::muted(ui)));
        choice
    }
}

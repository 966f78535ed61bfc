//! The entities that have lately had the most events and visits.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use egui::Ui;
use hecs_desk::Span;
use hecs_desk::hecs::Entity;

use crate::filter::Filter;
use crate::look;
use crate::refresh::Refresh;
use crate::source::{Choice, Source};

const LONGEST_STRETCH: Span = Span::from_secs(4);
const MOST_COUNTED: usize = 30_000;
const MOST_LISTED: usize = 30;

#[derive(Default)]
pub(super) struct Busiest {
    refresh: Refresh,
    heading: String,
    lines: Vec<(Entity, String)>,
}

impl Busiest {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        source: &dyn Source,
        filter: &Filter,
    ) -> Option<Choice> {
        if self.refresh.is_due(ui, source) {
            self.count(source, filter);
        }
        look::note(ui, &self.heading);
        let mut choice = None;
        for (entity, line) in &self.lines {
            if look::link(ui, line, ui.visuals().text_color()) {
                choice = Some(Choice::Entity(*entity));
            }
        }
        choice
    }

    fn count(&mut self, source: &dyn Source, filter: &Filter) {
        let now = source.state().now;
        let (mut entities, mut stretch) = (Vec::new(), Span::ZERO);
        source.recent(&mut |glance| {
            stretch = (now - glance.time).min(LONGEST_STRETCH);
            if stretch == LONGEST_STRETCH || entities.len() == MOST_COUNTED {
                return ControlFlow::Break(());
            }
            entities.extend(filter.shows(glance.kind).then_some(glance.entity));
            ControlFlow::Continue(())
        });
        entities.sort_unstable_by_key(|entity| entity.to_bits());
        let mut counts: Vec<_> = entities.chunk_by(|a, b| a == b).collect();
        counts.sort_by_key(|run| Reverse(run.len()));

        let search = filter.search();
        let found =
            (counts.iter().take(search.budget())).filter(|run| search.finds(source, run[0]));
        let lines = found.take(MOST_LISTED).map(|run| {
            let (count, share) = (run.len() as u64, run.len() as f64 / entities.len() as f64);
            let (name, count) = (source.label(run[0]), look::count(count));
            (run[0], format!("{name}: {count}, or {:.1}%", share * 100.0))
        });
        self.lines = lines.collect();
        let (all, stretch) = (look::count(entities.len() as u64), look::span(stretch));
        self.heading = format!("Of {all} events and visits in the last {stretch}");
    }
}

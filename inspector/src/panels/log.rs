//! The latest events, with their data.

use std::ops::ControlFlow;

use egui::Ui;

use crate::filter::Filter;
use crate::look;
use crate::refresh::Refresh;
use crate::source::{Choice, Mark, Source};

const MOST_LISTED: usize = 50;

#[derive(Default)]
pub(super) struct Log {
    refresh: Refresh,
    lines: Vec<(Mark, String)>,
    /// How many events were looked at, if that did not fill the list.
    searched: Option<u64>,
}

impl Log {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        source: &dyn Source,
        filter: &Filter,
    ) -> Option<Choice> {
        if self.refresh.is_due(ui, source) {
            self.read(source, filter);
        }
        let mut choice = None;
        for (mark, line) in &self.lines {
            if look::link(ui, line, look::of_kind(ui, mark.kind)) {
                choice = Some(Choice::Event(mark.clone()));
            }
        }
        if let Some(searched) = self.searched.map(look::count) {
            let which = if self.lines.is_empty() {
                "None"
            } else {
                "No other"
            };
            look::note(ui, format!("{which} among the last {searched} events"));
        }
        choice
    }

    fn read(&mut self, source: &dyn Source, filter: &Filter) {
        let search = filter.search();
        let (mut numbers, mut searched, mut budget) = (Vec::new(), 0, search.budget());
        source.recent(&mut |glance| {
            searched += u64::from(!glance.is_visit);
            if !glance.is_visit && filter.shows(glance.kind) {
                budget -= 1;
                numbers.extend(search.finds(source, glance.entity).then_some(glance.number));
            }
            match numbers.len() < MOST_LISTED && budget > 0 {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        });
        self.searched = (numbers.len() < MOST_LISTED).then_some(searched);
        let marks = numbers
            .into_iter()
            .filter_map(|number| source.event(number));
        let lines = marks.map(|mark| {
            let (event, entity) = (source.describe(&mark), source.label(mark.entity));
            let line = format!("{}  {event} for {entity}", look::when(mark.time));
            (mark, line)
        });
        self.lines = lines.collect();
    }
}

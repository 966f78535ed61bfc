//! The past of the rows on screen.
//!
//! In a crowd the trace holds only a fraction of a second, and reading all of it takes a good part of
//! a frame. So each row reads it once, and from then on adds what is new.

use std::collections::VecDeque;

use hecs_desk::Time;
use hecs_desk::hecs::Entity;

use super::probe::{Excerpt, Mark, Probe};

const MOST_MARKS: usize = 50_000;

#[derive(Default)]
pub(super) struct History {
    rows: Vec<Row>,
    /// The newest event that was read.
    read: Option<Mark>,
}

pub(super) struct Row {
    entity: Entity,
    /// Its events and visits, oldest first.
    pub(super) marks: VecDeque<Mark>,
    /// Before this time, some may be missing.
    pub(super) known_from: Time,
}

impl History {
    /// An up-to-date row for each of `entities`, in their order. Other rows are forgotten.
    pub(super) fn follow(&mut self, probe: &dyn Probe, entities: &[Entity]) -> &[Row] {
        self.rows.retain(|row| entities.contains(&row.entity));
        let old: Vec<_> = self.rows.iter().map(|row| row.entity).collect();
        let news = probe.excerpt(&old, self.read);
        self.read = news.newest;
        for row in &mut self.rows {
            row.add(&news, probe);
        }

        let mut new = entities.to_vec();
        new.retain(|entity| !old.contains(entity));
        if !new.is_empty() {
            let all = probe.excerpt(&new, None);
            self.rows.extend(new.into_iter().map(|entity| {
                let mut row = Row {
                    entity,
                    marks: VecDeque::new(),
                    known_from: Time::ZERO,
                };
                row.add(&all, probe);
                row
            }));
        }
        (self.rows).sort_by_key(|row| entities.iter().position(|&entity| entity == row.entity));
        &self.rows
    }
}

impl Row {
    fn add(&mut self, excerpt: &Excerpt, probe: &dyn Probe) {
        if !excerpt.continues {
            self.marks.clear();
            self.known_from = excerpt.events_from;
        }
        let own = (excerpt.marks.iter().rev()).filter(|mark| mark.entity == self.entity);
        self.marks.extend(own);
        if excerpt.visits_from > self.known_from && self.is_member(probe) {
            self.known_from = excerpt.visits_from;
        }
        if self.marks.len() > MOST_MARKS {
            self.marks.drain(..self.marks.len() - MOST_MARKS);
            self.known_from = self.known_from.max(self.marks[0].time);
        }
    }

    fn is_member(&self, probe: &dyn Probe) -> bool {
        self.marks.back().is_some_and(|mark| mark.cohort.is_some())
            || !probe.next_visits(self.entity).is_empty()
    }
}

//! The past of the rows on screen.
//!
//! In a crowd the trace holds only a fraction of a second, and reading all of it takes a good part of
//! a frame. So each row reads it once, and from then on adds what is new.

use std::collections::VecDeque;

use hecs_desk::Time;
use hecs_desk::hecs::Entity;

use crate::source::{Excerpt, Mark, Source};

const MOST_MARKS: usize = 50_000;

#[derive(Default)]
pub(super) struct History {
    pub(super) rows: Vec<Row>,
    /// The steps of the game's frame loop, which belong to every row. Oldest first.
    pub(super) loop_steps: VecDeque<Mark>,
    /// The number of the newest event that was read.
    read: u64,
}

pub(super) struct Row {
    pub(super) entity: Entity,
    /// It is kept after a despawn.
    pub(super) name: String,
    /// Its events and visits, oldest first.
    pub(super) marks: VecDeque<Mark>,
    /// Before this time, some may be missing.
    pub(super) known_from: Time,
}

impl History {
    /// Brings a row up to date for each of `entities`, in their order. Other rows are forgotten.
    pub(super) fn follow(&mut self, source: &dyn Source, entities: &[Entity]) {
        self.rows.retain(|row| entities.contains(&row.entity));
        let old: Vec<_> = self.rows.iter().map(|row| row.entity).collect();
        let news = source.excerpt(&old, self.read);
        self.read = source.state().events;
        self.rows.iter_mut().for_each(|row| row.add(&news, source));
        self.loop_steps.extend(news.loop_steps.into_iter().rev());
        let excess = self.loop_steps.len().saturating_sub(MOST_MARKS);
        self.loop_steps.drain(..excess);

        let mut new = entities.to_vec();
        new.retain(|entity| !old.contains(entity));
        if !new.is_empty() {
            let all = source.excerpt(&new, 0);
            self.rows.extend(new.into_iter().map(|entity| {
                let mut row = Row {
                    entity,
                    name: source.label(entity),
                    marks: VecDeque::new(),
                    known_from: Time::ZERO,
                };
                row.add(&all, source);
                row
            }));
        }
        (self.rows).sort_by_key(|row| entities.iter().position(|&entity| entity == row.entity));
    }

    pub(super) fn forget_after(&mut self, number: u64) {
        if number == 0 {
            *self = Self::default();
        }
        let lists = self.rows.iter_mut().map(|row| &mut row.marks);
        for marks in lists.chain([&mut self.loop_steps]) {
            marks.truncate(marks.partition_point(|mark| mark.number <= Some(number)));
        }
        self.read = self.read.min(number);
    }
}

impl Row {
    fn add(&mut self, excerpt: &Excerpt, source: &dyn Source) {
        if let Some(name) = source.name(self.entity) {
            self.name = name;
        }
        let own = (excerpt.marks.iter().rev()).filter(|mark| mark.entity == self.entity);
        self.marks.extend(own.cloned());
        let visits_from = excerpt.visits_from.filter(|_| self.is_member(source));
        let lost = excerpt.events_from.max(visits_from);
        self.known_from = self.known_from.max(lost.unwrap_or(Time::ZERO));
        if self.marks.len() > MOST_MARKS {
            self.marks.drain(..self.marks.len() - MOST_MARKS);
            self.known_from = self.known_from.max(self.marks[0].time);
        }
    }

    fn is_member(&self, source: &dyn Source) -> bool {
        self.marks.back().is_some_and(|mark| mark.cohort.is_some())
            || !source.next_visits(self.entity).is_empty()
    }
}

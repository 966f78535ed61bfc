//! Which entities the timeline has a row for.

use std::collections::HashSet;
use std::ops::ControlFlow;

use egui::Ui;
use hecs_desk::Time;
use hecs_desk::hecs::Entity;

use crate::filter::{Filter, Search};
use crate::refresh::Refresh;
use crate::source::Source;
use crate::walk::Walk;

/// With no more entities than this, none is hidden.
const FEW: usize = 16;
/// The busy rows are a sample.
const MOST_BUSY: usize = 500;
/// A search finds any of the others.
pub(super) const MOST_LISTED: usize = 5_000;
/// How many of the newest events and visits are searched for busy rows.
const MOST_SEARCHED: usize = 20_000;

#[derive(Default)]
pub(super) struct Rows {
    pub(super) entities: Vec<Entity>,
    refresh: Refresh,
    /// The world's, in the last frame.
    size: usize,
    walk: Walk,
    /// What the pass over the world has found so far.
    found: Vec<Entity>,
    /// A pass has ended.
    is_whole: bool,
}

impl Rows {
    /// Brings the list up to date, now and then. `since` is the left edge of the timeline.
    pub(super) fn update(&mut self, ui: &Ui, source: &dyn Source, filter: &Filter, since: Time) {
        let size = source.world().len() as usize;
        let is_few = size <= FEW;
        // A row that came late would miss the name of an entity with a short life.
        let has_grown = std::mem::replace(&mut self.size, size) < size && is_few;
        if !self.walk.is_under_way() && !self.refresh.is_due(ui, source) && !has_grown {
            return;
        }
        let search = filter.search();
        let wants_all = is_few || !matches!(search, Search::All) || source.loop_rate().is_some();
        if filter.at_rest || wants_all && filter.hidden_kinds.is_empty() {
            self.list(ui, source, filter, since);
            if is_few {
                // Such as a screen, which has only system events.
                let is_idle = |&entity: &Entity| {
                    let mut tickets =
                        (source.pending(entity).0.into_iter()).map(|due| due.mark.ticket);
                    source.world().contains(entity)
                        && source.last_visit(entity).is_none()
                        && tickets.all(|ticket| ticket.is_some_and(|it| it.is_system()))
                };
                self.entities.sort_by_key(is_idle);
            }
        } else {
            (self.walk, self.found) = Default::default();
            self.keep_busy(source, filter, since);
        }
    }

    pub(super) fn is_searching(&self) -> bool {
        self.walk.is_under_way() && !self.is_whole
    }

    /// Goes on with the list of all that the search finds, in the order of their ids.
    fn list(&mut self, ui: &Ui, source: &dyn Source, filter: &Filter, since: Time) {
        let (search, found) = (filter.search(), &mut self.found);
        let is_over = (self.walk).advance::<Entity>(source.world(), search.budget(), |entity| {
            if found.len() < MOST_LISTED && search.finds(source, entity) {
                found.push(entity);
            }
        });
        if is_over || self.found.len() == MOST_LISTED {
            let mut gone = active(source, filter, since, since);
            gone.retain(|&entity| !source.world().contains(entity));
            self.entities = std::mem::take(&mut self.found);
            self.entities.extend(gone);
            (self.walk, self.is_whole) = (Walk::default(), true);
        } else {
            ui.ctx().request_repaint();
            if self.is_whole {
                return;
            }
            self.entities.clone_from(&self.found);
        }
        (self.entities).sort_unstable_by_key(|entity| (entity.id(), entity.to_bits()));
        self.entities.dedup();
    }

    /// A newcomer takes the place of a row that has gone quiet, so that the other rows stay where they are.
    fn keep_busy(&mut self, source: &dyn Source, filter: &Filter, since: Time) {
        let lively = since + (source.state().now - since) * 3 / 4;
        let mut active = active(source, filter, since, lively);
        active.sort_unstable_by_key(|entity| entity.id());
        self.entities.truncate(MOST_BUSY);
        let listed: HashSet<_> = self.entities.iter().copied().collect();
        let busy: HashSet<_> = active.iter().copied().collect();
        // In a crowd the search is too short to show that a slow row is still busy.
        let is_cut_short = active.len() == MOST_BUSY && filter.hidden_kinds.is_empty();
        let is_busy = |entity: Entity| {
            busy.contains(&entity) || is_cut_short && source.last_visit(entity) >= Some(lively)
        };

        let mut newcomers = active.iter().copied().filter(|it| !listed.contains(it));
        let mut quiet = Vec::new();
        for (row, entity) in self.entities.iter_mut().enumerate() {
            if !is_busy(*entity) {
                match newcomers.next() {
                    Some(newcomer) => *entity = newcomer,
                    None => quiet.push(row),
                }
            }
        }
        for row in quiet.into_iter().rev() {
            self.entities.swap_remove(row);
        }
        let room = MOST_BUSY - self.entities.len();
        self.entities.extend(newcomers.take(room));
    }
}

/// The entities that have had an event or a visit since `lively`, or if those are few since `since`.
fn active(source: &dyn Source, filter: &Filter, since: Time, lively: Time) -> Vec<Entity> {
    let search = filter.search();
    let (mut seen, mut active) = (HashSet::new(), Vec::new());
    let mut budget = search.budget().min(MOST_SEARCHED);
    source.recent(&mut |glance| {
        let from = if active.len() < FEW { since } else { lively };
        if glance.time < from || budget == 0 || active.len() == MOST_BUSY {
            return ControlFlow::Break(());
        }
        if filter.shows(glance.kind) {
            budget -= 1;
            if seen.insert(glance.entity) && search.finds(source, glance.entity) {
                active.push(glance.entity);
            }
        }
        ControlFlow::Continue(())
    });
    active
}

//! What each pending event waits for. A wait is listed only by its target, so the world is searched for them.

use std::collections::HashMap;

use egui::Ui;
use hecs_desk::Ticket;
use hecs_desk::hecs::Entity;
use hecs_desk::sleep::Waiters;

use crate::refresh::Refresh;
use crate::source::{Due, Source};
use crate::walk::Walk;

/// The lines that are searched in one frame.
const SEARCHED: usize = 10_000;
pub(crate) const MOST_TARGETS: usize = 20;

#[derive(Default)]
pub(crate) struct Waits {
    refresh: Refresh,
    walk: Walk,
    /// As of the last whole pass, and of the present one. A ticket's targets never change.
    found: HashMap<Ticket, Vec<Entity>>,
    finding: HashMap<Ticket, Vec<Entity>>,
}

impl Waits {
    pub(crate) fn search(&mut self, ui: &Ui, source: &dyn Source) {
        if !self.walk.is_under_way() && !self.refresh.is_due(ui, source) {
            return;
        }
        let look_at = |(target, waiters): (Entity, &Waiters)| {
            for (_, ticket) in waiters.iter() {
                let targets = self.finding.entry(ticket).or_default();
                targets.extend(
                    (targets.len() < MOST_TARGETS && !targets.contains(&target)).then_some(target),
                );
            }
        };
        match self
            .walk
            .advance::<(Entity, &Waiters)>(source.world(), SEARCHED, look_at)
        {
            true => self.found = std::mem::take(&mut self.finding),
            false => ui.ctx().request_repaint(),
        }
    }

    pub(crate) fn targets(&self, due: &Due) -> impl Iterator<Item = Entity> {
        let found = due.mark.ticket.and_then(|it| self.found.get(&it));
        found.into_iter().flatten().copied()
    }
}

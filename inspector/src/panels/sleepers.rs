//! The waits that nothing known can end, and those who have waited longest.

use egui::Ui;
use hecs_desk::Time;
use hecs_desk::hecs::Entity;

use crate::look;
use crate::refresh::Refresh;
use crate::source::{Choice, Source};
use crate::walk::Walk;
use crate::why::Why;

const MOST_LISTED: usize = 15;
/// The entities that are looked at in one frame.
const SEARCHED: usize = 256;

#[derive(Default)]
struct Lists {
    /// Each with its last visit and its sentence.
    endless: Vec<(Option<Time>, Entity, String)>,
    longest: Vec<(Option<Time>, Entity, String)>,
}

#[derive(Default)]
pub(super) struct Sleepers {
    refresh: Refresh,
    walk: Walk,
    finding: Lists,
    /// `None` until the first pass is over.
    found: Option<Lists>,
}

impl Sleepers {
    pub(super) fn show(&mut self, ui: &mut Ui, why: &Why<'_>) -> Option<Choice> {
        if self.walk.is_under_way() || self.refresh.is_due(ui, why.source) {
            let look_at = |entity| self.finding.add(why, entity);
            match self
                .walk
                .advance::<Entity>(why.source.world(), SEARCHED, look_at)
            {
                true => self.found = Some(std::mem::take(&mut self.finding)),
                false => ui.ctx().request_repaint(),
            }
        }
        let (lists, mut choice) = (self.found.as_ref().unwrap_or(&self.finding), None);
        for (title, list) in [
            ("Waits that nothing known can end", &lists.endless),
            ("Longest waits", &lists.longest),
        ] {
            ui.strong(title);
            for (_, entity, words) in list {
                if look::link(ui, words, ui.visuals().hyperlink_color) {
                    choice = Some(Choice::Entity(*entity));
                }
            }
            if self.found.is_none() || list.is_empty() {
                look::note(
                    ui,
                    if self.found.is_none() {
                        "searching…"
                    } else {
                        "none"
                    },
                );
            }
        }
        choice
    }
}

impl Lists {
    fn add(&mut self, why: &Why<'_>, entity: Entity) {
        let source: &dyn Source = why.source;
        let since = source.last_visit(entity);
        let has_place = |list: &[(Option<Time>, Entity, String)]| {
            list.get(MOST_LISTED - 1).is_none_or(|it| since < it.0)
        };
        if !(has_place(&self.endless) || has_place(&self.longest)) || !source.is_waiting(entity) {
            return;
        }
        let mut chain = why.chain(entity);
        let list = if chain.iter().any(|it| it.has_end) {
            &mut self.longest
        } else {
            &mut self.endless
        };
        list.insert(
            list.partition_point(|it| it.0 <= since),
            (since, entity, chain.swap_remove(0).words),
        );
        list.truncate(MOST_LISTED);
    }
}

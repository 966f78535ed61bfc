//! Which entities the timeline has a row for.

use std::collections::BTreeSet;
use std::time::Duration;

use hecs_desk::Time;
use hecs_desk::hecs::Entity;

use super::probe::Probe;
use crate::platform;

const REFRESH: Duration = Duration::from_millis(500);
/// With no more entities than this, none is hidden.
const FEW: u32 = 16;
/// The busy rows are a sample; "all" lists every entity.
const MOST_BUSY: usize = 500;
/// How many of the newest events and visits are searched for rows.
const MOST_SEARCHED: usize = 20_000;

#[derive(Default)]
pub(super) struct Rows {
    /// Whether entities without an event or a visit in view have rows too.
    pub(super) all: bool,
    pub(super) entities: Vec<Entity>,
    refreshed: Option<(Duration, bool)>,
}

impl Rows {
    /// Brings the list up to date, if it is some time since that was done.
    pub(super) fn refresh(&mut self, probe: &dyn Probe, since: Time) {
        let wall = platform::now();
        let stale =
            |(then, all): (Duration, bool)| all != self.all || wall.abs_diff(then) >= REFRESH;
        if !self.entities.is_empty() && !self.refreshed.is_none_or(stale) {
            return;
        }
        if self
            .refreshed
            .replace((wall, self.all))
            .is_some_and(|(_, all)| all != self.all)
        {
            self.entities.clear();
        }

        let recent = probe.visited(since).take(MOST_SEARCHED);
        if self.all || probe.is_sweeping() || probe.world().len() <= FEW {
            let living = probe.world().iter().map(|entity| entity.entity());
            let recent = recent.map(|(_, entity)| entity);
            let gone = recent.filter(|&entity| !probe.world().contains(entity));
            self.entities = living.chain(gone).collect();
            self.entities
                .sort_unstable_by_key(|entity| (entity.id(), entity.to_bits()));
            self.entities.dedup();
            // The screen and the console have no world events, so their rows go last.
            let shell = self.entities.len().min(2);
            self.entities.rotate_left(shell);
        } else {
            // Rows that went quiet early in the view give way to livelier ones, if there are enough.
            let lively = since + (probe.now() - since) * 3 / 4;
            let mut seen = BTreeSet::new();
            let visited = recent.take_while(|&(time, entity)| {
                if seen.len() < FEW as usize {
                    seen.insert(entity);
                    return true;
                }
                time >= lively
            });
            // In a crowd the search is too short to show that a slow row is still busy.
            let listed = self.entities.iter().take(MOST_BUSY).copied();
            let still_busy: Vec<_> = listed
                .filter(|&entity| probe.last_visit(entity).is_some_and(|time| time >= lively))
                .collect();
            self.keep_busy(visited.map(|(_, entity)| entity).chain(still_busy));
        }
    }

    /// A newcomer takes the place of a row that has gone quiet, so that the other rows stay where they are.
    fn keep_busy(&mut self, recent: impl Iterator<Item = Entity>) {
        self.entities.truncate(MOST_BUSY);
        let mut latest: Vec<Option<Entity>> = Vec::new();
        for entity in recent {
            let id = entity.id() as usize;
            latest.resize(latest.len().max(id + 1), None);
            latest[id].get_or_insert(entity);
        }
        let listed: BTreeSet<_> = self.entities.iter().copied().collect();
        let mut newcomers = latest
            .iter()
            .flatten()
            .copied()
            .filter(|entity| !listed.contains(entity));
        let is_busy = |entity: Entity| latest.get(entity.id() as usize) == Some(&Some(entity));
        let mut quiet = Vec::new();
        for (row, entity) in self
            .entities
            .iter_mut()
            .enumerate()
            .filter(|(_, entity)| !is_busy(**entity))
        {
            match newcomers.next() {
                Some(newcomer) => *entity = newcomer,
                None => quiet.push(row),
            }
        }
        for row in quiet.into_iter().rev() {
            self.entities.swap_remove(row);
        }
        self.entities
            .extend(newcomers.take(MOST_BUSY - self.entities.len()));
    }
}

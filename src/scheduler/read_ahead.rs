//! Fetches the components of the entities that are due next, so that their cache misses overlap.

use std::any::TypeId;
use std::hint::black_box;

use hecs::{Component, World};

use super::ledger::{Ledger, entity_of};
use crate::calendar::{Calendar, Entry};
use crate::prefetch::prefetch;
use crate::ticket::Rank;
use crate::{Event, Scheduled};

const BATCH: usize = 32;

/// Ages of an entry, in events scheduled since, by which the entity's `Scheduled` has left the
/// cache, and then its smaller components and its place in hecs's table. Sooner than that, a second
/// look-up costs more than it saves.
const COLD: u64 = 3_000;
const VERY_COLD: u64 = 12_000;

/// Entities whose ids are this far apart each lie on a page of their own, and go cold sooner.
const SCATTERED: u32 = 50_000;
const SCATTERED_AGEING: u64 = 16;

type Fetch = fn(&mut World, &[Entry]);

#[derive(Default)]
pub(super) struct ReadAhead {
    pub(super) components: Vec<(TypeId, Fetch)>,
    /// How many upcoming entries were beyond the last batch.
    unread: usize,
}

impl ReadAhead {
    pub(super) fn add<T: Component>(&mut self) {
        let id = TypeId::of::<T>();
        if self.components.iter().all(|&(known, _)| known != id) {
            self.components.push((id, component::<T>));
        }
    }

    /// The calendar's first entry, reading ahead if the last batch is used up.
    #[inline]
    pub(super) fn peek<E: Event>(
        &mut self,
        ledger: &mut Ledger<E>,
        world: &mut World,
    ) -> Option<Entry> {
        if ledger.calendar.upcoming().len() <= self.unread {
            self.fetch::<E>(ledger, world);
        }
        ledger.calendar.upcoming().last().copied()
    }

    /// The same with no world at hand, which leaves the reading to the next step.
    pub(super) fn peek_only(&mut self, calendar: &mut Calendar) -> Option<Entry> {
        if calendar.upcoming().is_empty() {
            self.unread = usize::MAX;
        }
        calendar.peek()
    }

    #[inline(never)]
    fn fetch<E: Event>(&mut self, ledger: &mut Ledger<E>, world: &mut World) {
        ledger.calendar.peek();
        let upcoming = ledger.calendar.upcoming();
        self.unread = upcoming.len().saturating_sub(BATCH);
        let batch = &upcoming[self.unread..];
        let [first, .., last] = batch else { return };
        let middle = &batch[batch.len() / 2];
        let apart = |other: &Entry| entity_of(middle).id().abs_diff(entity_of(other).id());
        let ageing = match apart(first).max(apart(last)) {
            // Entities that come in the order of their spawning are fetched by the processor itself.
            apart if apart <= BATCH as u32 => return,
            ..SCATTERED => 1,
            SCATTERED.. => SCATTERED_AGEING,
        };
        let age = |entry: &Entry| {
            ledger
                .run
                .world_order
                .saturating_sub(Rank(entry.rank).ticket().order())
        };
        match (age(first) + age(middle) + age(last)) / 3 * ageing {
            ..COLD => {}
            COLD..VERY_COLD => located::<E>(world, batch),
            VERY_COLD.. => {
                scheduled::<E>(world, batch);
                self.components
                    .iter()
                    .for_each(|(_, fetch)| fetch(world, batch));
            }
        }
    }
}

pub(super) fn scheduled<E: Event>(world: &mut World, entries: &[Entry]) {
    // hecs first reads where the entity is stored. A loop this short has many such reads under way.
    for entry in entries {
        black_box(world.contains(entity_of(entry)));
    }
    located::<E>(world, entries);
}

fn located<E: Event>(world: &mut World, entries: &[Entry]) {
    for entry in entries.iter().rev() {
        if let Ok(scheduled) = world.query_one_mut::<&Scheduled<E>>(entity_of(entry)) {
            prefetch(scheduled);
        }
    }
    for entry in entries.iter().rev() {
        if let Ok(scheduled) = world.query_one_mut::<&Scheduled<E>>(entity_of(entry)) {
            scheduled.prefetch_heap(Rank(entry.rank).ticket());
        }
    }
}

fn component<T: Component>(world: &mut World, entries: &[Entry]) {
    for entry in entries.iter().rev() {
        if let Ok(component) = world.query_one_mut::<&T>(entity_of(entry)) {
            prefetch(component);
        }
    }
}

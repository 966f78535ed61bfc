//! Fetches the components of the entities that are due next, so that their cache misses overlap.

use std::any::TypeId;
use std::hint::black_box;

use hecs::{Component, World};
use prefetch_index::prefetch_index;

use super::ledger::entity_of;
use crate::calendar::{Calendar, Entry};
use crate::{Event, Scheduled};

const BATCH: usize = 32;
/// With fewer busy entities than these, their `Scheduled`, and then their other components and
/// hecs's table of locations, are near enough that a second look-up costs more than it saves.
const MANY: usize = 3_000;
const VERY_MANY: usize = 6_000;

type Fetch = fn(&mut World, &[Entry]);

#[derive(Default)]
pub(super) struct ReadAhead {
    components: Vec<(TypeId, Fetch)>,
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

    #[inline]
    pub(super) fn step<E: Event>(&mut self, calendar: &Calendar, world: &mut World) {
        // Outside this window, the batch is used up or other entries have been opened.
        if !(1..=BATCH).contains(&calendar.upcoming().len().wrapping_sub(self.unread)) {
            self.fetch::<E>(calendar, world);
        }
    }

    #[inline(never)]
    fn fetch<E: Event>(&mut self, calendar: &Calendar, world: &mut World) {
        self.unread = calendar.upcoming().len().saturating_sub(BATCH);
        let batch = &calendar.upcoming()[self.unread..];
        if calendar.busy() >= VERY_MANY {
            scheduled::<E>(world, batch);
            for (_, fetch) in &self.components {
                fetch(world, batch);
            }
        } else if calendar.busy() >= MANY {
            located::<E>(world, batch);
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
            scheduled.prefetch();
        }
    }
}

fn component<T: Component>(world: &mut World, entries: &[Entry]) {
    for entry in entries.iter().rev() {
        if let Ok(component) = world.query_one_mut::<&T>(entity_of(entry)) {
            prefetch_index(std::slice::from_ref(component), 0);
            if size_of::<T>() > align_of::<T>() {
                // Its end may be in the next cache line.
                prefetch_index(std::slice::from_ref(component), 1);
            }
        }
    }
}

//! Fetches the components of the entities that are due next, so that their cache misses overlap.

use std::any::TypeId;
use std::hint::black_box;

use hecs::{Component, Entity, World};
use prefetch_index::prefetch_index;

use crate::calendar::{Calendar, Entry};
use crate::{Event, Scheduled};

const BATCH: usize = 32;

type Fetch = fn(&mut World, &[Entry<Entity>]);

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
    pub(super) fn step<E: Event>(&mut self, calendar: &Calendar<Entity>, world: &mut World) {
        let upcoming = calendar.upcoming();
        // Outside this window, the batch is nearly used up or other entries have been opened.
        if calendar.turns_slowly()
            && !(1..=BATCH).contains(&upcoming.len().wrapping_sub(self.unread))
        {
            self.fetch::<E>(upcoming, world);
        }
    }

    #[inline(never)]
    fn fetch<E: Event>(&mut self, upcoming: &[Entry<Entity>], world: &mut World) {
        let batch = &upcoming[..upcoming.len().min(BATCH)];
        self.unread = upcoming.len() - batch.len();
        scheduled::<E>(world, batch);
        for (_, fetch) in &self.components {
            fetch(world, batch);
        }
    }
}

pub(super) fn scheduled<E: Event>(world: &mut World, entries: &[Entry<Entity>]) {
    // hecs first reads where the entity is stored. A loop this short has many such reads under way.
    for entry in entries {
        black_box(world.contains(entry.item));
    }
    for entry in entries {
        if let Ok(scheduled) = world.query_one_mut::<&Scheduled<E>>(entry.item) {
            scheduled.prefetch();
        }
    }
}

fn component<T: Component>(world: &mut World, entries: &[Entry<Entity>]) {
    for entry in entries {
        if let Ok(component) = world.query_one_mut::<&T>(entry.item) {
            prefetch_index(std::slice::from_ref(component), 0);
            if size_of::<T>() > align_of::<T>() {
                // Its end may be in the next cache line.
                prefetch_index(std::slice::from_ref(component), 1);
            }
        }
    }
}

//! Fetches the components of the entities that are due next, so that their cache misses overlap.

use std::any::TypeId;
use std::hint::black_box;

use hecs::{Component, Entity, World};

use super::ledger::{Run, entity_of};
use crate::calendar::{BATCH, Entry};
use crate::prefetch::prefetch;
use crate::ticket::Rank;
use crate::{Event, Scheduled};

/// How many other entities have had events by the time that an entity's `Scheduled` has left the
/// cache, and then its smaller components and its place in hecs's table. Sooner than that, a second
/// look-up costs more than it saves.
const COLD: u64 = 3_000;
const VERY_COLD: u64 = 12_000;

/// Entities whose ids are this far apart each lie on a page of their own, and go cold sooner.
const SCATTERED: u32 = 50_000;
const SCATTERED_AGEING: u64 = 16;

/// After a batch with no slot on the heap, so many are not searched for one.
const HEAP_REST: u32 = 15;

type Fetch = fn(&mut World, &[Entry]);
/// Fetches one component of a cohort's members.
pub(crate) type FetchMembers = fn(&World, &[Entity]);

#[derive(Default)]
pub(super) struct ReadAhead {
    pub(super) components: Vec<(TypeId, Fetch, FetchMembers)>,
    heap_rest: u32,
}

impl ReadAhead {
    pub(super) fn add<T: Component>(&mut self) {
        let id = TypeId::of::<T>();
        if self.components.iter().all(|&(known, ..)| known != id) {
            self.components.push((id, component::<T>, of_members::<T>));
        }
    }

    /// Whether the world is so large that more than a `Scheduled` may have to be fetched.
    pub(super) fn may_matter(&self, world: &World) -> bool {
        u64::from(world.len()) >= VERY_COLD
    }

    /// Fetches as much for a batch of upcoming entries as is likely to have left the cache.
    #[inline(never)]
    pub(super) fn fetch<E: Event>(&mut self, batch: &[Entry], run: &Run, world: &mut World) {
        let coldness = coldness(batch, run, world.len());
        if coldness < COLD {
            return;
        }
        if coldness < VERY_COLD {
            component::<Scheduled<E>>(world, batch);
        } else {
            scheduled::<E>(world, batch);
            for (_, fetch, _) in &self.components {
                fetch(world, batch);
            }
        }
        // Last, since it must wait for the components to arrive.
        self.heap_rest = match self.heap_rest {
            0 if heap_slots::<E>(world, batch) > BATCH / 8 => 0,
            0 => HEAP_REST,
            rest => rest - 1,
        };
    }
}

#[inline(never)]
pub(super) fn is_cold(batch: &[Entry], run: &Run, entities: u32) -> bool {
    coldness(batch, run, entities) >= COLD
}

/// About how many other entities have had events since those of the batch last had one.
fn coldness(batch: &[Entry], run: &Run, entities: u32) -> u64 {
    let [first, .., last] = batch else { return 0 };
    let middle = &batch[batch.len() / 2];
    let apart = |other: &Entry| entity_of(middle).id().abs_diff(entity_of(other).id());
    let ageing = match apart(first).max(apart(last)) {
        // Entities that come in the order of their spawning are fetched by the processor itself.
        apart if apart <= BATCH as u32 => 0,
        ..SCATTERED => 1,
        SCATTERED.. => SCATTERED_AGEING,
    };
    let age = |entry: &Entry| (run.world_order).saturating_sub(Rank(entry.rank).ticket().order());
    ((age(first) + age(middle) + age(last)) / 3).min(entities.into()) * ageing
}

pub(super) fn scheduled<E: Event>(world: &mut World, entries: &[Entry]) {
    // hecs first reads where the entity is stored. A loop this short has many such reads under way.
    for entry in entries {
        black_box(world.contains(entity_of(entry)));
    }
    component::<Scheduled<E>>(world, entries);
}

fn component<T: Component>(world: &mut World, entries: &[Entry]) {
    for entry in entries.iter().rev() {
        if let Ok(component) = world.query_one_mut::<&T>(entity_of(entry)) {
            prefetch(component);
        }
    }
}

fn of_members<T: Component>(world: &World, members: &[Entity]) {
    let view = world.view::<&T>();
    (members.iter().filter_map(|&member| view.get(member))).for_each(prefetch);
}

/// Returns how many of the events are stored outside their component.
fn heap_slots<E: Event>(world: &mut World, entries: &[Entry]) -> usize {
    let mut found = 0;
    for entry in entries.iter().rev() {
        if let Ok(scheduled) = world.query_one_mut::<&Scheduled<E>>(entity_of(entry)) {
            found += usize::from(scheduled.prefetch_heap(Rank(entry.rank).ticket()));
        }
    }
    found
}

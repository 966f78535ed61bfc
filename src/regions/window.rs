//! Working on many regions side by side, in batches that fit the budget.

use rayon::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::region::{Inbox, Post, failure};
use super::shelf::{Place, Taken};
use super::{Region, Regions};
use crate::{Error, Event, Time};

type Work<'a, E> = &'a (dyn Fn(&mut Region<E>, &mut Inbox<E>) -> Result<(), Error> + Sync);

impl<E: Event + Serialize + DeserializeOwned> Regions<E> {
    /// Does `work` on each region, and returns the error of the lowest. An old save is upgraded at `upgrade_time`.
    pub(super) fn visit(
        &mut self,
        mut ids: Vec<u64>,
        upgrade_time: Time,
        work: Work<'_, E>,
    ) -> Result<(), Error> {
        // Those in memory go first, or they might have to leave for the others.
        ids.sort_by_key(|id| self.in_memory.contains(id));
        let mut failures = Vec::new();
        while !ids.is_empty() {
            self.is_open = true;
            let mut batch = self.next_batch(&mut ids, &mut failures);
            let maker = &self.maker;
            failures.par_extend(batch.par_iter_mut().with_max_len(1).filter_map(|taken| {
                let (id, time) = (taken.id, taken.slot.due());
                let error = match taken.wake(maker, time, upgrade_time) {
                    Ok((region, inbox)) => {
                        work(region, inbox).map_err(|it| failure(id, region.now())(it))
                    }
                    Err(error) => Err(failure(id, time)(error)),
                };
                Some((id, error.err()?))
            }));
            self.put(batch);
            self.is_open = false;
            if let Err(error) = self.keep_to_budget() {
                failures.push((u64::MAX, error));
                break;
            }
        }
        self.note_outcome(
            failures
                .into_iter()
                .min_by_key(|it| it.0)
                .map_or(Ok(()), |it| Err(it.1)),
        )
    }

    fn next_batch(
        &mut self,
        ids: &mut Vec<u64>,
        failures: &mut Vec<(u64, Error)>,
    ) -> Vec<Taken<E>> {
        let (mut batch, mut coming, threads) = (Vec::new(), 0_u64, rayon::current_num_threads());
        while (batch.len() < threads || coming < self.budget / 8)
            && let Some(id) = ids.pop()
        {
            match self.take(id) {
                Ok(taken) => {
                    coming = coming.saturating_add(match taken.slot.place {
                        Place::Memory(_) => 0,
                        // Its size is not known yet.
                        Place::Unmade => self.budget / 8 / threads as u64 + 1,
                        _ => taken.slot.weight(),
                    });
                    batch.push(taken);
                }
                Err(error) => failures.push((id, error)),
            }
        }
        batch
    }

    /// Takes a region out of its slot and out of the indexes.
    pub(super) fn take(&mut self, id: u64) -> Result<Taken<E>, Error> {
        let save = self.read_save(id).map_err(failure(id, self.now))?;
        let slot = self.slots.remove(&id).unwrap_or_default();
        self.due.remove(&(slot.due(), id));
        if self.in_memory.remove(&id) {
            self.weight -= slot.weight();
        }
        Ok(Taken { id, slot, save })
    }

    /// Puts them back, and then sends their posts on their way, which may be to each other.
    pub(super) fn put(&mut self, batch: Vec<Taken<E>>) {
        let mut posts = Vec::new();
        for Taken { id, mut slot, .. } in batch {
            if let Place::Memory(region) = &mut slot.place {
                (slot.next, slot.entities) = (region.next(), region.world().len());
                posts.extend(region.outbox.drain(..).map(|post| (id, post)));
                self.in_memory.insert(id);
                self.weight += slot.weight();
                self.note_change(id, true);
            }
            self.due
                .extend((slot.due() != Time::NEVER).then_some((slot.due(), id)));
            self.slots.insert(id, slot);
        }
        for (id, Post { to, time, event }) in posts {
            let slot = self.slots.entry(to).or_default();
            let before = slot.due();
            slot.inbox.entry((time, id)).or_default().push(event);
            if time < before {
                self.due.remove(&(before, to));
                self.due.insert((time, to));
            }
            self.note_change(to, false);
        }
    }
}

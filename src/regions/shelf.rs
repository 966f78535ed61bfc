//! Where a region is, and how it is made, leaves memory and comes back.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::all::Slot;
use super::region::{Inbox, failure};
use super::{Region, Regions};
use crate::formats::{Format, Schema, Snapshot, inputs};
use crate::{Error, Event, Span, Time};

/// A region's id, and its save.
type Saved = (u64, Option<Vec<u8>>);

type SetUp<E> = Box<dyn Fn(&mut Region<E>) -> Result<(), Error> + Send + Sync>;

pub(super) struct Maker<E: Event> {
    pub(super) schema: Schema<E>,
    pub(super) least_delay: Span,
    pub(super) set_up: SetUp<E>,
}

pub(super) enum Place<E: Event> {
    /// It has only posts on their way.
    Unmade,
    Memory(Box<Region<E>>),
    /// Its save, or `None` if the file has that.
    Saved(Option<Vec<u8>>),
}

/// A region that is out of its slot, with its save if the file had that.
pub(super) struct Taken<E: Event> {
    pub(super) id: u64,
    pub(super) slot: Slot<E>,
    pub(super) save: Option<Vec<u8>>,
}

impl<E: Event + Serialize + DeserializeOwned> Taken<E> {
    /// Brings it into memory, or makes it at `birth`. After an error it is where it was.
    pub(super) fn wake(
        &mut self,
        maker: &Maker<E>,
        birth: Time,
        upgrade_time: Time,
    ) -> Result<(&mut Region<E>, &mut Inbox<E>), Error> {
        let save = match &self.slot.place {
            Place::Saved(save) => save.as_ref().or(self.save.as_ref()),
            _ => None,
        };
        if !matches!(self.slot.place, Place::Memory(_)) {
            let start = if save.is_none() { birth } else { Time::ZERO };
            let mut region = Region::new(self.id, maker.least_delay, save.is_none(), start)?;
            region.set_schema(maker.schema.clone());
            (maker.set_up)(&mut region)?;
            if let Some(save) = save {
                let (contents, _) = inputs::read_save(&region.schema().list, save, upgrade_time)?;
                region.outbox.clear();
                region.sim.load_snapshot(&Snapshot::new(contents))?;
            }
            region.is_new = false;
            region.sim.settle()?;
            self.slot.place = Place::Memory(Box::new(region));
        }
        match &mut self.slot.place {
            Place::Memory(region) => Ok((region, &mut self.slot.inbox)),
            _ => unreachable!("it was just put there"),
        }
    }
}

impl<E: Event + Serialize + DeserializeOwned> Regions<E> {
    /// Sends out of memory those that are needed last. It makes some room, so that they can be saved side by side.
    pub(super) fn keep_to_budget(&mut self) -> Result<(), Error> {
        if self.weight <= self.budget {
            return Ok(());
        }
        let (mut ids, mut weight) = (Vec::from_iter(self.in_memory()), self.weight);
        ids.sort_by_key(|id| {
            let slot = &self.slots[id];
            // One that is on the screen is lent again soon.
            let recent = slot
                .lent
                .filter(|it| self.now - it.0 < self.maker.least_delay);
            (
                Reverse(recent.map_or(slot.due(), |_| self.now)),
                recent.map(|it| it.1),
            )
        });
        ids.retain(|id| {
            let goes = weight > self.budget - self.budget / 8;
            weight -= if goes { self.slots[id].weight() } else { 0 };
            goes
        });
        for (id, save) in self.saves(&ids)? {
            let save = self.write_save(id, save)?;
            if let Some(slot) = self.slots.get_mut(&id) {
                (slot.place, self.weight) = (Place::Saved(save), self.weight - slot.weight());
                self.in_memory.remove(&id);
            }
        }
        Ok(())
    }

    /// Saves regions that are in memory, side by side. One that the file has as it is gets no save.
    pub(super) fn saves(&mut self, ids: &[u64]) -> Result<Vec<Saved>, Error> {
        let changed = Vec::from_iter(ids.iter().map(|&id| self.has_changed(id)));
        let mut slots = Vec::from_iter(ids.iter().filter_map(|id| self.slots.remove_entry(id)));
        self.is_open = true;
        let saves = slots
            .par_iter_mut()
            .zip(changed)
            .map(|((id, slot), has_changed)| match &mut slot.place {
                Place::Memory(region) if has_changed => {
                    let save = region
                        .save_to_bytes(Format::Binary)
                        .map_err(failure(*id, region.now()))?;
                    Ok((*id, Some(save.into_boxed_slice().into_vec())))
                }
                _ => Ok((*id, None)),
            });
        let saves = saves.collect();
        self.slots.extend(slots);
        self.is_open = false;
        saves
    }
}

/// Without a file, each region that leaves memory keeps its save.
#[cfg(not(feature = "keep"))]
impl<E: Event + Serialize + DeserializeOwned> Regions<E> {
    pub(super) fn read_save(&self, _: u64) -> Result<Option<Vec<u8>>, Error> {
        Ok(None)
    }

    fn write_save(&mut self, _: u64, save: Option<Vec<u8>>) -> Result<Option<Vec<u8>>, Error> {
        Ok(save)
    }

    fn has_changed(&self, _: u64) -> bool {
        true
    }

    pub(super) fn note_change(&mut self, _: u64, _: bool) {}
}

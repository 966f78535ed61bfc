use std::collections::{BTreeMap, VecDeque};

use hecs::Entity;

use super::{Sample, float};
use crate::{Ticket, Time};

/// A store or container as it runs.
#[derive(Clone, Debug)]
pub(crate) struct StockState {
    pub(crate) name: String,
    pub(crate) entity: Entity,
    /// Finite, so that JSON can hold it.
    pub(crate) capacity: f64,
    pub(crate) level: f64,
    /// The contents of a store. A container has `None`.
    pub(crate) items: Option<VecDeque<Entity>>,
    /// By the number of their turn.
    pub(crate) putting: BTreeMap<u64, Transfer>,
    pub(crate) taking: BTreeMap<u64, Transfer>,
    pub(crate) tally: StockTally,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StockTally {
    pub(crate) opened: Time,
    pub(crate) updated: Time,
    pub(crate) area: f64,
    pub(crate) timeouts: u64,
    pub(crate) put_wait: Sample,
    pub(crate) take_wait: Sample,
}

/// A wish to put or take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub(crate) client: Entity,
    pub(crate) amount: f64,
    pub(crate) item: Option<Entity>,
    pub(crate) since: Time,
    pub(crate) timer: Option<Ticket>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Put,
    Take,
}

impl StockState {
    pub(crate) fn line(&mut self, side: Side) -> &mut BTreeMap<u64, Transfer> {
        match side {
            Side::Put => &mut self.putting,
            Side::Take => &mut self.taking,
        }
    }

    pub(crate) fn allows(&self, side: Side, amount: f64) -> bool {
        let available = match side {
            Side::Put => self.capacity - self.level,
            Side::Take => self.level,
        };
        // The slack lets 0.1 be taken three times from 0.3.
        amount * (1.0 - 1e-9) <= available
    }

    /// Carries out a transfer that the stock allows. Gives the item that was taken.
    pub(crate) fn transfer(
        &mut self,
        side: Side,
        transfer: &Transfer,
        now: Time,
    ) -> Option<Entity> {
        (self.tally.area, self.tally.updated) = (self.area_at(now), now);
        match side {
            Side::Put => {
                self.level = (self.level + transfer.amount).min(self.capacity);
                self.tally.put_wait.add(now - transfer.since);
                self.items.as_mut()?.extend(transfer.item);
                None
            }
            Side::Take => {
                self.level = (self.level - transfer.amount).max(0.0);
                self.tally.take_wait.add(now - transfer.since);
                self.items.as_mut()?.pop_front()
            }
        }
    }

    pub(crate) fn area_at(&self, now: Time) -> f64 {
        self.tally.area + self.level * float(now - self.tally.updated)
    }

    pub(crate) fn clear_statistics(&mut self, now: Time) {
        self.tally = StockTally {
            opened: now,
            updated: now,
            ..StockTally::default()
        };
    }
}

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::{Items, Sample, float};
use crate::{Ticket, Time};

/// A store or container as it runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StockState {
    pub(crate) name: String,
    pub(crate) entity: Entity,
    /// Finite, so that JSON can hold it.
    pub(crate) capacity: f64,
    pub(crate) level: f64,
    /// The contents of a store. A container has `None`.
    pub(crate) items: Option<Items>,
    /// By the number of their turn.
    pub(crate) putting: BTreeMap<u64, Transfer>,
    pub(crate) taking: BTreeMap<u64, Transfer>,
    /// Whether transfers may have priorities.
    #[serde(skip)]
    pub(crate) ranked: bool,
    /// The same transfers, each line in the order in which it is served.
    #[serde(skip)]
    pub(crate) order: BTreeSet<(Wish, Rank)>,
    pub(crate) tally: StockTally,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StockTally {
    pub(crate) opened: Time,
    pub(crate) updated: Time,
    pub(crate) area: f64,
    pub(crate) timeouts: u64,
    pub(crate) put_wait: Sample,
    pub(crate) take_wait: Sample,
}

/// A wish to put or take.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Transfer {
    pub(crate) client: Entity,
    pub(crate) amount: f64,
    /// The item to be put.
    pub(crate) item: Option<Entity>,
    /// The item to be taken, if no other will do.
    #[serde(skip)]
    pub(crate) wanted: Option<Entity>,
    #[serde(skip)]
    pub(crate) priority: i32,
    pub(crate) since: Time,
    pub(crate) timer: Option<Ticket>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Put,
    Take,
}

/// Names a line. Those who want one item stand in a line of their own, by the bits of its entity,
/// so that they hold up nobody else.
type Wish = (Side, Option<u64>);

/// The priority and the turn of a transfer. The least is served first.
type Rank = (Reverse<i32>, u64);

fn wish(side: Side, wanted: Option<Entity>) -> Wish {
    (side, wanted.map(|item| item.to_bits().get()))
}

impl Transfer {
    fn position(&self, side: Side, turn: u64) -> (Wish, Rank) {
        (wish(side, self.wanted), (Reverse(self.priority), turn))
    }
}

impl StockState {
    fn waiting(&mut self, side: Side) -> &mut BTreeMap<u64, Transfer> {
        match side {
            Side::Put => &mut self.putting,
            Side::Take => &mut self.taking,
        }
    }

    pub(crate) fn enqueue(&mut self, side: Side, turn: u64, transfer: Transfer) {
        self.order.insert(transfer.position(side, turn));
        self.waiting(side).insert(turn, transfer);
    }

    pub(crate) fn dequeue(&mut self, turn: u64) -> Option<(Side, Transfer)> {
        let (side, transfer) = [Side::Take, Side::Put]
            .into_iter()
            .find_map(|side| Some((side, self.waiting(side).remove(&turn)?)))?;
        self.order.remove(&transfer.position(side, turn));
        Some((side, transfer))
    }

    /// Lines up the transfers of a stock that was loaded.
    pub(crate) fn build_order(&mut self) {
        let putting = self
            .putting
            .iter()
            .map(|(&turn, it)| it.position(Side::Put, turn));
        let taking = self
            .taking
            .iter()
            .map(|(&turn, it)| it.position(Side::Take, turn));
        self.order = putting.chain(taking).collect();
    }

    fn head(&self, wish: Wish) -> Option<Rank> {
        let &(found, rank) = self.order.range((wish, (Reverse(i32::MAX), 0))..).next()?;
        (found == wish).then_some(rank)
    }

    /// The turn and the transfer that are next on one side.
    ///
    /// Takers are served after every put, so of all the items only the newest can have anyone
    /// waiting for it.
    pub(crate) fn next(&mut self, side: Side) -> Option<(u64, Transfer)> {
        let items = self.items.as_ref().filter(|_| side == Side::Take);
        let newest = items.and_then(|items| items.iter().next_back().copied());
        let heads = [None, newest].map(|wanted| self.head(wish(side, wanted)));
        let (_, turn) = heads.into_iter().flatten().min()?;
        Some((turn, *self.waiting(side).get(&turn)?))
    }

    /// Whether a new transfer would stand ahead of all in its line.
    pub(crate) fn would_lead(&self, side: Side, transfer: &Transfer) -> bool {
        let head = self.head(wish(side, transfer.wanted));
        head.is_none_or(|(Reverse(priority), _)| transfer.priority > priority)
    }

    pub(crate) fn allows(&self, side: Side, transfer: &Transfer) -> bool {
        if let (Some(items), Some(wanted)) = (&self.items, transfer.wanted) {
            return items.contains(wanted);
        }
        let available = match side {
            Side::Put => self.capacity - self.level,
            Side::Take => self.level,
        };
        // The slack lets 0.1 be taken three times from 0.3.
        transfer.amount * (1.0 - 1e-9) <= available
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
                self.items.as_mut()?.push(transfer.item?);
                None
            }
            Side::Take => {
                self.level = (self.level - transfer.amount).max(0.0);
                self.tally.take_wait.add(now - transfer.since);
                self.items.as_mut()?.take(transfer.wanted)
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

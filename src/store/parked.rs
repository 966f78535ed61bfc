//! The quick way for scripts: one take or put with no request, no timer and no event.
//!
//! While nobody has a request or a claim at a store, a script that can be served at once just is, and one
//! that cannot is *parked* there. All who are parked in one line want the same count, so none holds up
//! another. Whatever does not fit this, such as any call of the game's, first turns them into requests.

use hecs::Entity;

use super::line::Side;
use super::{Amount, Store};
use crate::scheduler::Change;
use crate::{Error, Event, Sim};

/// They are searched one by one.
const MOST_PARKED: usize = 32;

/// The store and the script each have one. That of the script is saved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Parked {
    /// The script's entity in the store's, and the store in the script's.
    pub(crate) other: Entity,
    pub(crate) turn: u32,
    pub(crate) count: u16,
    pub(crate) good: u8,
    pub(crate) side: Side,
}

pub(crate) enum Tried {
    /// With whether one who is parked can now be served.
    Done(bool),
    Parked(Parked),
    NeedsRequest,
}

/// A store's goods, and the room that they leave.
struct Stock<'a>(&'a mut [(Box<str>, u32)], u32);

impl<'a> Stock<'a> {
    #[inline(always)]
    fn new(capacity: u32, goods: &'a mut [(Box<str>, u32)]) -> Self {
        let total = match goods {
            [only] => only.1,
            _ => goods.iter().map(|good| good.1).sum(),
        };
        Self(goods, capacity - total)
    }

    #[inline(always)]
    fn can_serve(&self, parked: &Parked) -> bool {
        match parked.side {
            Side::Goods => u32::from(parked.count) <= self.0[usize::from(parked.good)].1,
            Side::Room => u32::from(parked.count) <= self.1,
        }
    }

    /// Says whether one of the `others` can be served next.
    #[inline(always)]
    fn serve(&mut self, parked: Parked, others: &[Parked]) -> bool {
        let (held, count) = (
            &mut self.0[usize::from(parked.good)].1,
            u32::from(parked.count),
        );
        (*held, self.1) = match parked.side {
            Side::Goods => (*held - count, self.1 + count),
            Side::Room => (*held + count, self.1 - count),
        };
        others.iter().any(|it| self.can_serve(it))
    }
}

impl Store {
    #[inline(always)]
    pub(crate) fn try_or_park(&mut self, asker: Entity, side: Side, amount: &Amount) -> Tried {
        let has_parties = (self.books.requests.as_ref()).is_some_and(|it| !it.parties.is_empty());
        if has_parties || amount.count.wrapping_sub(1) >= self.capacity.min(u16::MAX.into()) {
            return Tried::NeedsRequest;
        }
        let Some(Ok(good)) = self
            .find(amount)
            .or_else(|| self.add_good(amount))
            .map(u8::try_from)
        else {
            return Tried::NeedsRequest;
        };
        let (other, count) = (asker, amount.count as u16);
        let mut own = Parked {
            other,
            turn: 0,
            count,
            good,
            side,
        };
        let (mut stock, parked) = (
            Stock::new(self.capacity, &mut self.goods),
            &self.books.parked[..],
        );
        let shares = |it: &&Parked| it.side == side && (side == Side::Room || it.good == good);
        match parked.iter().find(shares) {
            None if stock.can_serve(&own) => {
                self.books.last_served[side as usize] = Some(asker);
                return Tried::Done(stock.serve(own, parked));
            }
            Some(ahead) if ahead.count != count => return Tried::NeedsRequest,
            _ => own.turn = parked.last().map_or(0, |last| last.turn.saturating_add(1)),
        }
        if parked.len() == MOST_PARKED || own.turn == u32::MAX {
            return Tried::NeedsRequest;
        }
        self.books.parked.push(own);
        Tried::Parked(own)
    }

    #[cold]
    fn add_good(&mut self, amount: &Amount) -> Option<usize> {
        self.check_naming(amount)
            .ok()
            .map(|()| self.find_or_add(amount))
    }

    /// The first who can be served, and its index.
    #[inline(always)]
    pub(crate) fn next_parked(&mut self) -> Option<(usize, Parked)> {
        let stock = Stock::new(self.capacity, &mut self.goods);
        (self.books.parked.iter().copied().enumerate()).find(|it| stock.can_serve(&it.1))
    }

    /// Serves that one, and says whether another can be.
    #[inline(always)]
    pub(crate) fn serve_parked(&mut self, index: usize) -> bool {
        let parked = &mut self.books.parked;
        let last = (index + 1 == parked.len()).then(|| parked.pop()).flatten();
        let served = last.unwrap_or_else(|| parked.remove(index));
        self.books.last_served[served.side as usize] = Some(served.other);
        Stock::new(self.capacity, &mut self.goods).serve(served, parked)
    }

    /// False if it cannot be parked here, as after an upgrade that has changed the store.
    pub(crate) fn park_again(&mut self, parked: Parked) -> bool {
        self.leave_parking(parked.other);
        let has_good = usize::from(parked.good) < self.goods.len();
        if has_good {
            let index = (self.books.parked).partition_point(|it| it.turn < parked.turn);
            self.books.parked.insert(index, parked);
        }
        has_good
    }

    /// Whether they can stay parked, which an upgrade may have changed.
    pub(crate) fn is_parking_sound(&mut self) -> bool {
        let is_calm = self.next_parked().is_none() && self.parties().next().is_none();
        is_calm && (self.books.parked.iter()).all(|it| u32::from(it.count) <= self.capacity)
    }

    pub(crate) fn leave_parking(&mut self, asker: Entity) {
        self.books.parked.retain(|it| it.other != asker);
    }

    /// What a script that was parked here asks for, unless it can never be served.
    pub(crate) fn amount_of(&self, parked: Parked) -> Option<Amount> {
        let name = self
            .goods
            .get(usize::from(parked.good))?
            .0
            .as_bytes()
            .into();
        let count = parked.count.into();
        (1..=self.capacity)
            .contains(&count)
            .then_some(Amount { name, count })
    }
}

impl<E: Event> Sim<E> {
    /// Turns those who are parked at the store into requests, in their order.
    pub(crate) fn unpark(&mut self, store: Entity) -> Result<(), Error> {
        if let Ok(store) = self.world.query_one_mut::<&mut Store>(store) {
            for parked in store.books.parked.drain(..) {
                self.scheduler
                    .sim_state()
                    .note(Change::Unparked(parked.other));
            }
        }
        self.inform_layers()
    }
}

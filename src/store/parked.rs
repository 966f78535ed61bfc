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

impl Store {
    #[inline]
    pub(crate) fn try_or_park(&mut self, asker: Entity, side: Side, amount: &Amount) -> Tried {
        let Some(mut own) = self.place_for(asker, side, amount) else {
            return Tried::NeedsRequest;
        };
        let parked = &self.books.parked;
        let shares = |it: &&Parked| it.side == side && (side == Side::Room || it.good == own.good);
        match parked.iter().find(shares) {
            None if self.can_serve(own) => {
                self.serve(own, side);
                return Tried::Done(self.next_to_serve().is_some());
            }
            Some(ahead) if ahead.count != own.count => return Tried::NeedsRequest,
            _ => own.turn = parked.last().map_or(0, |last| last.turn.saturating_add(1)),
        }
        if parked.len() == MOST_PARKED || own.turn == u32::MAX {
            return Tried::NeedsRequest;
        }
        self.books.parked.push(own);
        Tried::Parked(own)
    }

    #[inline]
    fn place_for(&mut self, other: Entity, side: Side, amount: &Amount) -> Option<Parked> {
        let has_parties = (self.books.requests.as_ref()).is_some_and(|it| !it.parties.is_empty());
        if has_parties || !(1..=self.capacity).contains(&amount.count) {
            return None;
        }
        let add = |store: &mut Self| {
            store
                .check_naming(amount)
                .ok()
                .map(|()| store.find_or_add(amount))
        };
        Some(Parked {
            other,
            turn: 0,
            count: amount.count.try_into().ok()?,
            good: self.find(amount).or_else(|| add(self))?.try_into().ok()?,
            side,
        })
    }

    #[inline]
    fn can_serve(&self, parked: Parked) -> bool {
        u32::from(parked.count)
            <= match parked.side {
                Side::Goods => self.goods[usize::from(parked.good)].1,
                Side::Room => self.capacity - self.total(),
            }
    }

    #[inline]
    fn serve(&mut self, parked: Parked, side: Side) {
        let held = &mut self.goods[usize::from(parked.good)].1;
        match side {
            Side::Goods => *held -= u32::from(parked.count),
            Side::Room => *held += u32::from(parked.count),
        }
    }

    #[inline]
    fn next_to_serve(&self) -> Option<usize> {
        self.books.parked.iter().position(|&it| self.can_serve(it))
    }

    /// Serves the first who can be, and says whether another can.
    #[inline]
    pub(crate) fn serve_parked(&mut self) -> Option<(Parked, bool)> {
        let index = self.next_to_serve()?;
        let parked = self.books.parked.remove(index);
        self.serve(parked, parked.side);
        Some((parked, self.next_to_serve().is_some()))
    }

    /// Undoes [`serve_parked`](Self::serve_parked).
    pub(crate) fn take_back(&mut self, parked: Parked) {
        self.serve(
            parked,
            if parked.side == Side::Goods {
                Side::Room
            } else {
                Side::Goods
            },
        );
        self.park_again(parked);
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
    pub(crate) fn is_parking_sound(&self) -> bool {
        let fits = |it: &Parked| u32::from(it.count) <= self.capacity;
        self.next_to_serve().is_none()
            && self.parties().next().is_none()
            && self.books.parked.iter().all(fits)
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

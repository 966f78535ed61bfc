//! The storage of the usual entity: a few events that need no [`Detail`](super::slot::Detail).

use std::mem;

use hecs::Entity;

use super::slot::{Firing, Slot};
use super::storage::{FEW, INLINE};
use crate::prefetch::prefetch;
use crate::{Event, Ticket, Time};

/// Places for [`INLINE`] slots in the component, and on the heap for as many more as the entity has
/// ever needed at once. A slot stays in its place until its event is gone.
#[repr(C)] // as for `Slot`
pub(super) struct Compact<E> {
    inline: [Option<Slot<E>>; INLINE],
    more: Box<[Option<Slot<E>>]>,
}

impl<E: Clone> Clone for Compact<E> {
    #[inline(always)]
    fn clone(&self) -> Self {
        let [first, second] = &self.inline;
        Self {
            inline: [first.clone(), second.clone()],
            // Cloning even an empty box is a call.
            more: match self.more.is_empty() {
                true => Box::default(),
                false => self.more.clone(),
            },
        }
    }
}

impl<E> Default for Compact<E> {
    #[inline]
    fn default() -> Self {
        Self {
            more: Box::default(),
            inline: [const { None }; INLINE],
        }
    }
}

impl<E: Event> Compact<E> {
    #[inline]
    pub(super) fn slots(&self) -> impl Iterator<Item = &Slot<E>> {
        let places = self.inline.iter().chain(&self.more);
        places.filter_map(Option::as_ref)
    }

    #[inline]
    pub(super) fn places(&mut self) -> impl Iterator<Item = &mut Option<Slot<E>>> {
        self.inline.iter_mut().chain(&mut self.more)
    }

    /// The first place that `wanted` accepts. Unlike a search of `places`, this compiles to a
    /// straight run of tests.
    #[inline(always)]
    fn find(&mut self, wanted: impl Fn(&Option<Slot<E>>) -> bool) -> Option<&mut Option<Slot<E>>> {
        match &mut self.inline {
            [first, _] if wanted(first) => Some(first),
            [_, second] if wanted(second) => Some(second),
            _ => self.more.iter_mut().find(|place| wanted(place)),
        }
    }

    #[inline(always)]
    pub(super) fn place_of(&mut self, ticket: Ticket) -> Option<&mut Option<Slot<E>>> {
        self.find(|place| holds(place, ticket))
    }

    /// An empty place, unless one would have to be allocated.
    #[inline(always)]
    pub(super) fn vacancy(&mut self) -> Option<&mut Option<Slot<E>>> {
        self.find(Option::is_none)
    }

    /// Gives the slot back if there are [`FEW`] already.
    #[inline]
    pub(super) fn insert(&mut self, slot: Slot<E>) -> Result<(), Slot<E>> {
        if let Some(place) = self.vacancy() {
            *place = Some(slot);
        } else if INLINE + self.more.len() < FEW {
            let mut more = mem::take(&mut self.more).into_vec();
            more.reserve_exact(1);
            more.push(Some(slot));
            self.more = more.into_boxed_slice();
        } else {
            return Err(slot);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn remove_kind(&mut self, kind: E::Kind, mut lost: impl FnMut(Entity)) -> usize {
        let mut removed = 0;
        let mut clear = |place: &mut Option<Slot<E>>| {
            if let Some(slot) = place.take_if(|slot| slot.event.kind() == kind) {
                slot.cancel(&mut lost);
                removed += 1;
            }
        };
        self.inline.iter_mut().for_each(&mut clear);
        self.more.iter_mut().for_each(clear);
        removed
    }

    #[inline(always)]
    pub(super) fn fire(&mut self, ticket: Ticket, time: Time, next: Ticket) -> Option<Firing<E>> {
        let place = self.place_of(ticket)?;
        let slot = place.as_mut().filter(|slot| slot.due == time)?;
        if !slot.tag.is_periodic() {
            return place.take().map(Slot::into_last_firing);
        }
        slot.repeat(next);
        Some(slot.firing())
    }

    #[inline]
    pub(super) fn prefetch_heap(&self, ticket: Ticket) -> bool {
        let on_heap = !self.more.is_empty() && !self.inline.iter().any(|it| holds(it, ticket));
        if on_heap {
            prefetch(&*self.more);
        }
        on_heap
    }
}

#[inline(always)]
fn holds<E>(place: &Option<Slot<E>>, ticket: Ticket) -> bool {
    (place.as_ref()).is_some_and(|slot| slot.tag.ticket() == ticket)
}

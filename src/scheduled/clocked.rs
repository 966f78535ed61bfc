//! The storage of an entity with a clock and one event at a time, such as a machine on a grid.

use super::slot::{Detail, Slot};
use super::{OwnClock, OwnTime, Timer};
use crate::Ticket;

/// The event is a one-off, and the entity has no lag. So a deadline is all the [`Detail`] that it needs.
#[derive(Clone)]
#[repr(C)] // the slot goes last, which leaves the first word to tell `Storage`'s variants apart
pub(super) struct Clocked<E> {
    pub(super) clock: OwnClock,
    pub(super) deadline: OwnTime,
    pub(super) slot: Option<Slot<E>>,
}

impl<E> Clocked<E> {
    pub(super) fn new(clock: OwnClock, slot: Option<Slot<E>>) -> Self {
        let deadline = OwnTime::default();
        Self {
            clock,
            deadline,
            slot,
        }
    }

    #[inline]
    pub(super) fn detail(&self) -> Detail {
        Detail::of_deadline(self.deadline)
    }

    #[inline]
    pub(super) fn timer(&self) -> Option<Timer<&E>> {
        Some(self.slot.as_ref()?.view(|| Some(self.detail())))
    }

    /// Gives the slot back if there is one already, or if it needs more than a deadline.
    #[inline]
    pub(super) fn insert(&mut self, slot: Slot<E>, detail: Option<Detail>) -> Result<(), Slot<E>> {
        match detail.map_or(Some(OwnTime::default()), Detail::only_deadline) {
            Some(deadline) if self.slot.is_none() && !slot.tag.is_periodic() => {
                (self.slot, self.deadline) = (Some(slot), deadline);
                Ok(())
            }
            _ => Err(slot),
        }
    }

    #[inline]
    pub(super) fn take(&mut self, ticket: Option<Ticket>) -> Option<Timer<E>> {
        let is_it = |slot: &mut Slot<E>| ticket.is_none_or(|it| it == slot.tag.ticket());
        Some(self.slot.take_if(is_it)?.unpack(|| Some(self.detail())))
    }

    #[inline]
    pub(super) fn retime(&mut self, change: impl FnOnce(&mut Timer<&E>) -> bool) {
        let detail = self.detail();
        let moved = (self.slot.as_mut()).and_then(|slot| slot.retime(|| Some(detail), change));
        self.deadline = moved
            .and_then(Detail::only_deadline)
            .unwrap_or(self.deadline);
    }
}

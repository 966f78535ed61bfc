//! The storage of an entity that has had an event with a [`Detail`], many events, or a clock and several.

use hecs::Entity;

use super::overflow::Overflow;
use super::slot::{Detail, Firing, Slot};
use super::storage::{FEW, INLINE};
use super::{Lag, OwnClock, Timer};
use crate::prefetch::prefetch;
use crate::scheduled::Tie;
use crate::{Event, Ticket, Time};

/// The clock takes the room of the inline slots, and the events are on the heap.
#[derive(Clone)]
pub(super) struct Detailed<E: Event> {
    pub(super) clock: Option<OwnClock>,
    /// Empty unless there is a clock.
    pub(super) lag: Lag,
    /// At most [`FEW`], in no order. A detail means nothing unless its slot's tag says so.
    few: Vec<(Slot<E>, Detail)>,
    overflow: Option<Box<Overflow<E>>>,
}

impl<E: Event> Detailed<E> {
    /// Takes over these events, each with its stamp.
    #[cold]
    pub(super) fn new(
        clock: Option<OwnClock>,
        events: impl Iterator<Item = (Slot<E>, Detail)>,
    ) -> Self {
        let mut few = Vec::with_capacity(INLINE);
        events.for_each(|event| {
            few.reserve_exact(1);
            few.push(event);
        });
        Self {
            clock,
            lag: Lag::default(),
            few,
            overflow: None,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.few.len() + self.overflow.as_deref().map_or(0, Overflow::len)
    }

    #[inline]
    pub(super) fn insert(&mut self, slot: Slot<E>, detail: Option<Detail>) {
        if self.few.len() == FEW {
            return self.overflow.get_or_insert_default().insert(slot, detail);
        }
        self.few.reserve_exact(1);
        self.few.push((slot, detail.unwrap_or_default()));
    }

    #[inline]
    pub(super) fn remove(&mut self, ticket: Ticket) -> Option<Timer<E>> {
        let Some(index) = self.index_of(ticket) else {
            return self.overflow.as_mut()?.remove(ticket, None);
        };
        let (slot, detail) = self.few.swap_remove(index);
        Some(slot.unpack(|| Some(detail)))
    }

    #[inline]
    pub(super) fn remove_kind(&mut self, kind: E::Kind, lost: impl FnMut(Entity)) -> usize {
        match self.few.is_empty() && self.overflow.is_none() {
            true => 0,
            false => self.remove_each(kind, lost),
        }
    }

    fn remove_each(&mut self, kind: E::Kind, mut lost: impl FnMut(Entity)) -> usize {
        let before = self.few.len();
        self.few.retain(|(slot, _)| {
            let is_kept = slot.event.kind() != kind;
            if !is_kept {
                slot.cancel(&mut lost);
            }
            is_kept
        });
        let overflow = self.overflow.as_mut();
        before - self.few.len() + overflow.map_or(0, |it| it.remove_kind(kind, &mut lost))
    }

    pub(super) fn drain(&mut self, mut take: impl FnMut(Timer<E>)) {
        for (slot, detail) in self.few.drain(..) {
            take(slot.unpack(|| Some(detail)));
        }
        if let Some(overflow) = self.overflow.take() {
            overflow.into_timers().for_each(take);
        }
    }

    pub(super) fn retime(&mut self, mut change: impl FnMut(&mut Timer<&E>) -> bool) {
        self.retime_few(&mut change);
        if let Some(overflow) = &mut self.overflow {
            overflow.retime(change);
        }
    }

    pub(super) fn change_clock(
        &mut self,
        clock: OwnClock,
        mut change: impl FnMut(&mut Timer<&E>) -> bool,
    ) {
        if self.clock.replace(clock).is_none() {
            return self.retime(change);
        }
        // Since the first clock, each event that counts on it has had a detail. The many plain
        // messages of an overflow are passed over.
        self.retime_few(&mut change);
        if let Some(overflow) = &mut self.overflow {
            overflow.retime_detailed(change);
        }
    }

    fn retime_few(&mut self, change: &mut impl FnMut(&mut Timer<&E>) -> bool) {
        for (slot, detail) in &mut self.few {
            *detail = slot
                .retime(|| Some(*detail), &mut *change)
                .unwrap_or(*detail);
        }
    }

    /// The events that are not in the [`overflow`](Self::overflow).
    #[inline]
    pub(super) fn few(&self) -> impl Iterator<Item = Timer<&E>> {
        (self.few.iter()).map(|(slot, detail)| slot.view(|| Some(*detail)))
    }

    #[inline]
    pub(super) fn overflow(&self) -> Option<&Overflow<E>> {
        self.overflow.as_deref()
    }

    #[inline]
    pub(super) fn slot(&self, ticket: Ticket) -> Option<&Slot<E>> {
        match self.index_of(ticket) {
            Some(index) => Some(&self.few[index].0),
            None => self.overflow()?.slot(ticket),
        }
    }

    #[inline]
    pub(super) fn slot_mut(&mut self, ticket: Ticket) -> Option<&mut Slot<E>> {
        match self.index_of(ticket) {
            Some(index) => Some(&mut self.few[index].0),
            None => self.overflow.as_mut()?.slot_mut(ticket),
        }
    }

    pub(super) fn timer(&self, ticket: Ticket) -> Option<Timer<&E>> {
        match self.index_of(ticket).map(|index| &self.few[index]) {
            Some((slot, detail)) => Some(slot.view(|| Some(*detail))),
            None => self.overflow()?.timer(ticket),
        }
    }

    /// Whether that event's group has yet to come to its time when the world does. Its entry in the
    /// calendar is then dead.
    #[inline]
    pub(super) fn is_behind(&self, ticket: Ticket) -> bool {
        let is_behind = |timer: Timer<&E>| self.lag.world_time(timer.depth, timer.due) != timer.due;
        !self.lag.is_empty() && self.timer(ticket).is_some_and(is_behind)
    }

    /// For an entity with a lag. The event's handler will send as a member of its groups.
    #[cold]
    pub(super) fn lets_fire(&self, ticket: Ticket, tie: &Tie) -> bool {
        if let Some(mailbox) = tie.mailbox() {
            *mailbox.sender() = Some((ticket, self.lag.clone()));
        }
        !self.is_behind(ticket)
    }

    #[inline(never)]
    pub(super) fn fire(&mut self, ticket: Ticket, time: Time, next: Ticket) -> Option<Firing<E>> {
        let Some(index) = self.index_of(ticket) else {
            return self.fire_from_overflow(ticket, time, next);
        };
        let (slot, detail) = &mut self.few[index];
        if slot.due != time {
            return None;
        } else if !slot.tag.is_periodic() && !detail.has_period() {
            return Some(self.few.swap_remove(index).0.into_last_firing());
        }
        let mut repeats = false;
        let repeat = |timer: &mut Timer<&E>| {
            repeats = timer.repeat(next, self.clock.as_ref());
            repeats
        };
        *detail = slot.retime(|| Some(*detail), repeat).unwrap_or(*detail);
        Some(match repeats {
            true => slot.firing(),
            false => self.few.swap_remove(index).0.into_last_firing(),
        })
    }

    #[inline(never)]
    fn fire_from_overflow(
        &mut self,
        ticket: Ticket,
        time: Time,
        next: Ticket,
    ) -> Option<Firing<E>> {
        let mut timer = self.overflow.as_mut()?.remove(ticket, Some(time))?;
        let repeats = timer.repeat(next, self.clock.as_ref());
        let (slot, detail) = Slot::pack(timer);
        if !repeats {
            return Some(slot.into_last_firing());
        }
        let firing = slot.firing();
        self.insert(slot, detail);
        Some(firing)
    }

    #[inline]
    pub(super) fn prefetch_heap(&self) -> bool {
        prefetch(&*self.few);
        true
    }

    #[inline]
    fn index_of(&self, ticket: Ticket) -> Option<usize> {
        (self.few.iter()).position(|(slot, _)| slot.tag.ticket() == ticket)
    }
}

//! Putting events into a [`Scheduled`] and taking them out. Only the scheduler does so.

use std::mem;

use arrayvec::ArrayVec;
use hecs::Entity;
use prefetch_index::prefetch_index;

use super::overflow::Overflow;
use super::slot::{Detail, Position, Slot, Tag};
use super::{Clock, Scheduled, Timer};
use crate::{Event, Ticket, Time};

pub(super) const INLINE: usize = 2;

/// What most entities never need.
#[derive(Clone)]
pub(super) struct Rare<E: Event> {
    overflow: Option<Box<Overflow<E>>>,
    clock: Option<Clock>,
    /// Those of the inline slots, in the same order.
    details: [Detail; INLINE],
}

/// The source and the event of a firing.
type Firing<E> = (Option<Entity>, E);

impl<E: Event> Scheduled<E> {
    #[inline]
    pub(crate) fn own_clock(&self) -> Option<&Clock> {
        self.rare.as_ref()?.clock.as_ref()
    }

    #[cfg(feature = "serde")]
    pub(super) fn set_clock(&mut self, clock: Clock) {
        self.rare_mut().clock = Some(clock);
    }

    /// Whether it holds nothing at all, as after its only event has fired.
    #[inline]
    pub(crate) fn is_blank(&self) -> bool {
        self.rare.is_none() && self.inline.is_empty()
    }

    /// Inserts a one-off event into a blank component.
    #[inline(always)]
    pub(crate) fn insert_first(&mut self, timer: Timer<E>) {
        // Tells the compiler which slot is written, so the store need not wait for a load.
        self.inline.clear();
        self.inline.push(Slot::pack(timer).0);
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, timer: Timer<E>) {
        let (slot, detail) = Slot::pack(timer);
        if self.inline.is_full() {
            return self.spill(slot, detail);
        }
        self.set_detail(self.inline.len(), detail);
        self.inline.push(slot);
    }

    /// Removes this event if it is `due` then, or whenever it is due if that is `None`.
    #[inline]
    pub(crate) fn remove(&mut self, ticket: Ticket, due: Option<Time>) -> Option<Timer<E>> {
        let Some(index) = self.inline_index(ticket) else {
            return self.overflow_mut()?.remove(ticket, due);
        };
        if due.is_some_and(|due| self.inline[index].due != due) {
            return None;
        }
        Some(self.remove_inline(index))
    }

    /// Removes the events of this kind, and returns their number.
    #[inline]
    pub(crate) fn remove_kind(&mut self, kind: E::Kind) -> usize {
        let mut removed = 0;
        while let Some(index) = self
            .inline
            .iter()
            .position(|slot| slot.event.kind() == kind)
        {
            self.take_slot(index);
            removed += 1;
        }
        removed
            + self
                .overflow_mut()
                .map_or(0, |overflow| overflow.remove_kind(kind))
    }

    /// Removes every event, in no particular order.
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = Timer<E>> + use<E> {
        let inline: ArrayVec<_, INLINE> = (0..self.inline.len())
            .map(|_| self.remove_inline(0))
            .collect();
        let overflow = self.rare.as_mut().and_then(|rare| rare.overflow.take());
        inline.into_iter().chain(
            overflow
                .into_iter()
                .flat_map(|overflow| overflow.into_timers()),
        )
    }

    pub(crate) fn drain_in_firing_order(&mut self) -> impl Iterator<Item = Timer<E>> + use<E> {
        sorted(self.len(), self.drain(), |timer| timer.as_ref().position())
    }

    pub(super) fn in_firing_order(&self) -> impl Iterator<Item = Timer<&E>> {
        sorted(self.len(), self.timers(), Timer::position)
    }

    /// Lets `change` move each event in time, and say whether it did. Those that it moved have the
    /// stamp of a new index entry.
    #[inline]
    pub(crate) fn retime(&mut self, mut change: impl FnMut(&mut Timer<&E>) -> bool) {
        self.retime_inline(&mut change);
        if let Some(overflow) = self.overflow_mut() {
            overflow.retime(change);
        }
    }

    /// Sets the clock, and lets `change` [`retime`](Self::retime) the events that count on it.
    pub(crate) fn change_clock(
        &mut self,
        clock: Clock,
        mut change: impl FnMut(&mut Timer<&E>) -> bool,
    ) {
        if self.rare_mut().clock.replace(clock).is_none() {
            return self.retime(change);
        }
        // Since the first clock, each such event has had a detail. Plain messages are passed over.
        self.retime_inline(&mut change);
        if let Some(overflow) = self.overflow_mut() {
            overflow.retime_detailed(change);
        }
    }

    #[inline]
    fn retime_inline(&mut self, change: &mut impl FnMut(&mut Timer<&E>) -> bool) {
        for index in 0..self.inline.len() {
            let detail = || Some(self.rare.as_ref()?.details[index]);
            let detail = self.inline[index].retime(detail, change);
            self.set_detail(index, detail);
        }
    }

    /// Every event, in no particular order.
    #[inline]
    pub(crate) fn timers(&self) -> impl Iterator<Item = Timer<&E>> {
        self.inline_timers()
            .chain(self.overflow().into_iter().flat_map(Overflow::iter))
    }

    /// The event that an index entry stands for, unless the entry is dead.
    #[inline]
    pub(crate) fn due_at(&self, ticket: Ticket, time: Time) -> Option<&E> {
        let slot = match self.inline_index(ticket) {
            Some(index) => &self.inline[index],
            None => self.overflow()?.slot(ticket)?,
        };
        (slot.due == time).then_some(&slot.event)
    }

    /// That event's tag, for a sweep.
    #[inline]
    pub(crate) fn tag_mut(&mut self, ticket: Ticket, time: Time) -> Option<&mut Tag> {
        let slot = match self.inline_index(ticket) {
            Some(index) => &mut self.inline[index],
            None => self.overflow_mut()?.slot_mut(ticket)?,
        };
        (slot.due == time).then_some(&mut slot.tag)
    }

    /// Fires that event. If it is periodic, `rearm` is told when it is next due, and gives its ticket.
    #[inline(always)]
    pub(crate) fn fire(
        &mut self,
        ticket: Ticket,
        time: Time,
        rearm: impl FnOnce(Time, &E) -> Ticket,
    ) -> Option<Firing<E>> {
        // The usual case, with every address known in advance.
        if let [slot] = &self.inline[..]
            && slot.tag.is_one_off(ticket)
            && slot.due == time
        {
            return self.inline.pop().map(|slot| (slot.source, slot.event));
        }
        let index = match self.inline_index(ticket) {
            Some(index) if !self.inline[index].tag.is_detailed() => index,
            None if self.rare.is_none() => return None,
            _ => return self.fire_rare(ticket, time, rearm),
        };
        let slot = &mut self.inline[index];
        if slot.due != time {
            return None;
        }
        if !slot.tag.is_periodic() {
            let slot = self.take_slot(index);
            return Some((slot.source, slot.event));
        }
        slot.due += slot.span;
        slot.tag.set_ticket(rearm(slot.due, &slot.event));
        Some((slot.source, slot.event.clone()))
    }

    #[inline(never)]
    fn fire_rare(
        &mut self,
        ticket: Ticket,
        time: Time,
        rearm: impl FnOnce(Time, &E) -> Ticket,
    ) -> Option<Firing<E>> {
        let timer = self.remove(ticket, Some(time))?;
        if let Some(mut next) = timer.next_firing(self.own_clock()) {
            next.ticket = rearm(next.due, &next.event);
            self.insert(next);
        }
        Some((timer.source, timer.event))
    }

    /// Starts fetching what firing an event would read.
    #[inline]
    pub(crate) fn prefetch(&self) {
        prefetch_index(std::slice::from_ref(self), 0);
        prefetch_index(&self.inline[..0], 1);
    }

    /// The event of this kind that fires first.
    pub(super) fn first(&self, kind: E::Kind) -> Option<Timer<&E>> {
        let spilled = self.overflow().and_then(|overflow| overflow.first(kind));
        let inline = self
            .inline_timers()
            .filter(|timer| timer.event.kind() == kind);
        inline.chain(spilled).min_by_key(Timer::position)
    }

    #[inline]
    pub(super) fn overflow(&self) -> Option<&Overflow<E>> {
        self.rare.as_ref()?.overflow.as_deref()
    }

    #[inline]
    fn overflow_mut(&mut self) -> Option<&mut Overflow<E>> {
        self.rare.as_mut()?.overflow.as_deref_mut()
    }

    fn rare_mut(&mut self) -> &mut Rare<E> {
        self.rare.get_or_insert_with(|| {
            Box::new(Rare {
                overflow: None,
                clock: None,
                details: Default::default(),
            })
        })
    }

    #[inline(never)]
    fn spill(&mut self, slot: Slot<E>, detail: Option<Detail>) {
        self.rare_mut()
            .overflow
            .get_or_insert_default()
            .insert(slot, detail);
    }

    #[inline]
    fn inline_index(&self, ticket: Ticket) -> Option<usize> {
        self.inline
            .iter()
            .position(|slot| slot.tag.ticket() == ticket)
    }

    #[inline]
    fn detail(&self, index: usize) -> Option<Detail> {
        Some(self.rare.as_ref()?.details[index])
    }

    #[inline]
    fn set_detail(&mut self, index: usize, detail: Option<Detail>) {
        if let Some(detail) = detail {
            self.rare_mut().details[index] = detail;
        }
    }

    #[inline]
    fn inline_timers(&self) -> impl Iterator<Item = Timer<&E>> {
        self.inline
            .iter()
            .enumerate()
            .map(|(index, slot)| slot.view(|| self.detail(index)))
    }

    #[inline]
    fn remove_inline(&mut self, index: usize) -> Timer<E> {
        let detail = self.detail(index);
        self.take_slot(index).unpack(|| detail)
    }

    /// The last slot, with its detail, fills the gap.
    #[inline(always)]
    fn take_slot(&mut self, index: usize) -> Slot<E> {
        let last = self.inline.pop().expect("the index is that of a slot");
        let end = self.inline.len();
        let Some(gap) = self.inline.get_mut(index) else {
            return last;
        };
        if let (true, Some(rare)) = (last.tag.is_detailed(), &mut self.rare) {
            rare.details[index] = rare.details[end];
        }
        mem::replace(gap, last)
    }
}

/// Allocates only for more events than fit inline.
fn sorted<T>(
    len: usize,
    timers: impl Iterator<Item = T>,
    position: fn(&T) -> Position,
) -> Sorted<T> {
    let (mut few, mut many) = (ArrayVec::new(), Vec::new());
    if len <= INLINE {
        few.extend(timers);
        few.sort_unstable_by_key(position);
    } else {
        many.extend(timers);
        many.sort_unstable_by_key(position);
    }
    few.into_iter().chain(many)
}

type Sorted<T> = std::iter::Chain<arrayvec::IntoIter<T, INLINE>, std::vec::IntoIter<T>>;

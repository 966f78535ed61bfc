//! Putting events into a [`Scheduled`] and taking them out. Only the scheduler does so.
//!
//! `Scheduled` is 112 bytes for an event of 8. An event goes in and out as a whole `Timer`, and is stored as a slot of 40
//! bytes. *Compact* storage has two slots inline and up to six on the heap. With a rate it is *clocked*: the clock and one
//! event are inline. A second event beside a rate, a count, a ninth event, or a first delay and a period that do not fit in one word,
//! make it *detailed* for good: the clock is then inline, eight events are on the heap, and any more in hash tables.

use std::{iter::Chain, vec};

use arrayvec::{ArrayVec, IntoIter};
use hecs::Entity;

use super::clocked::Clocked;
use super::compact::Compact;
use super::detailed::Detailed;
use super::overflow::Overflow;
use super::slot::{Detail, Firing, Slot, Tag};
use super::{Counts, Lag, OwnClock, Scheduled, Timer};
use crate::{Event, Ticket, Time};

/// So many events need no allocation.
pub(super) const INLINE: usize = 2;
/// So many events are searched one by one. Any more go into an [`Overflow`].
pub(super) const FEW: usize = 8;

/// An entity starts compact. It turns clocked or detailed when it first needs to, and stays so, or an entity
/// that is slowed now and then would allocate each time.
///
/// ```text
/// Compact   | slot | slot | more ─┼─> | slot | slot | …
///
/// Clocked   | clock | deadline | slot |
///
/// Detailed  | clock | few ─┼─> | slot, detail | slot, detail | …
///                   | overflow ─┼─> hash tables by ticket
/// ```
#[derive(Clone)]
pub(super) enum Storage<E: Event> {
    Compact(Compact<E>),
    Clocked(Clocked<E>),
    Detailed(Detailed<E>),
}

/// Room for one event that needs no [`Detail`].
pub(crate) struct Vacancy<'a, E>(&'a mut Option<Slot<E>>);

impl<E> Vacancy<'_, E> {
    #[inline(always)]
    pub(crate) fn fill(self, timer: Timer<E>) {
        // The place is empty, so there is nothing to drop.
        std::mem::forget(self.0.replace(Slot::pack(timer).0));
    }
}

impl<E: Event> Scheduled<E> {
    /// It counts from the entity's [present](Self::present), which is the world's unless it has a lag.
    #[inline]
    pub(crate) fn own_clock(&self) -> Option<&OwnClock> {
        match &self.storage {
            Storage::Compact(_) => None,
            Storage::Clocked(clocked) => Some(&clocked.clock),
            Storage::Detailed(detailed) => detailed.clock.as_ref(),
        }
    }

    #[inline]
    pub(crate) fn lag(&self) -> &Lag {
        static NONE: Lag = Lag::NONE;
        self.detailed().map_or(&NONE, |detailed| &detailed.lag)
    }

    /// Sets the clock and the lag, and lets `change` [`retime`](Self::retime) every event.
    pub(crate) fn set_lag(
        &mut self,
        clock: OwnClock,
        lag: Lag,
        change: impl FnMut(&mut Timer<&E>) -> bool,
    ) {
        if lag.is_empty() && self.detailed().is_none() && self.is_empty() {
            return self.change_clock(clock, change);
        }
        let detailed = self.make_detailed();
        (detailed.clock, detailed.lag) = (Some(clock), lag);
        detailed.retime(change);
    }

    /// The quick way to [`insert`](Self::insert) a one-off event, open if the entity has no clock and
    /// has room once the events of the kind `replaced` are gone. It may remove those even if not.
    #[inline(always)]
    pub(crate) fn vacancy(
        &mut self,
        replaced: Option<E::Kind>,
        mut lost: impl FnMut(Entity, E::Kind),
    ) -> Option<Vacancy<'_, E>> {
        let Storage::Compact(compact) = &mut self.storage else {
            return None;
        };
        if let Some(kind) = replaced {
            compact.remove_kind(kind, |waker| lost(waker, kind));
        }
        compact.vacancy().map(Vacancy)
    }

    /// The quick way to [`insert`](Self::insert) a one-off event on a clock whose rate was set. It gives
    /// the time at which the event is due, or the timer back if it has no room for it.
    #[inline(always)]
    pub(crate) fn start_on_clock(
        &mut self,
        mut timer: Timer<E>,
        now: Time,
    ) -> Result<Time, Timer<E>> {
        match &mut self.storage {
            Storage::Clocked(clocked @ Clocked { slot: None, .. }) => {
                let reading = clocked.clock.read(now);
                clocked.deadline = reading.after(timer.span);
                let due = clocked.clock.due_given(reading, clocked.deadline, now);
                (timer.due, timer.counts) = (due, Counts::OnOwnClock(Some(clocked.deadline)));
                Vacancy(&mut clocked.slot).fill(timer);
                Ok(due)
            }
            _ => Err(timer),
        }
    }

    /// Stores any event. The caller indexes it.
    #[inline(always)]
    pub(crate) fn insert(&mut self, timer: Timer<E>) {
        let (slot, detail) = Slot::pack(timer);
        let refused = match (&mut self.storage, detail) {
            (Storage::Compact(compact), None) => compact.insert(slot),
            (Storage::Clocked(clocked), _) => clocked.insert(slot, detail),
            _ => Err(slot),
        };
        if let Err(slot) = refused {
            self.make_detailed().insert(slot, detail);
        }
    }

    /// Takes an event out, whole. Its index entry is dead from then on.
    #[inline]
    pub(crate) fn remove(&mut self, ticket: Ticket) -> Option<Timer<E>> {
        match &mut self.storage {
            Storage::Compact(compact) => Some(compact.place_of(ticket)?.take()?.unpack(no_detail)),
            Storage::Clocked(clocked) => clocked.take(Some(ticket)),
            Storage::Detailed(detailed) => detailed.remove(ticket),
        }
    }

    /// Makes a one-off event of the usual entity due `now`, in its place. `None` for any other.
    #[inline]
    pub(crate) fn bring_forward(
        &mut self,
        [old, new]: [Ticket; 2],
        now: Time,
        source: Entity,
        is_woken: bool,
    ) -> Option<&E> {
        let Storage::Compact(compact) = &mut self.storage else {
            return None;
        };
        let slot = compact.place_of(old)?.as_mut();
        let slot = slot.filter(|slot| !slot.tag.is_periodic())?;
        slot.bring_forward(new, now, source, is_woken);
        Some(&slot.event)
    }

    /// Removes the events of this kind, and returns their number. `lost` is given the source of each
    /// that [was woken](Timer::is_woken).
    #[inline]
    pub(crate) fn remove_kind(&mut self, kind: E::Kind, mut lost: impl FnMut(Entity)) -> usize {
        match &mut self.storage {
            Storage::Compact(compact) => compact.remove_kind(kind, lost),
            Storage::Clocked(clocked) => {
                let slot = clocked.slot.take_if(|slot| slot.event.kind() == kind);
                slot.inspect(|slot| slot.cancel(&mut lost)).is_some().into()
            }
            Storage::Detailed(detailed) => detailed.remove_kind(kind, lost),
        }
    }

    /// Removes every event and hands it to `take`, in no particular order.
    pub(crate) fn drain(&mut self, take: impl FnMut(Timer<E>)) {
        match &mut self.storage {
            Storage::Compact(compact) => {
                let slots = compact.places().filter_map(Option::take);
                slots.map(|slot| slot.unpack(no_detail)).for_each(take);
            }
            Storage::Clocked(clocked) => clocked.take(None).into_iter().for_each(take),
            Storage::Detailed(detailed) => detailed.drain(take),
        }
    }

    pub(crate) fn drain_in_firing_order(&mut self) -> impl Iterator<Item = Timer<E>> + use<E> {
        let mut list = List::with_capacity(self.len());
        self.drain(|timer| list.push(timer));
        list.sorted(|timer| timer.as_ref().position())
    }

    #[cfg(feature = "serde")]
    pub(super) fn in_order_of_due(&self) -> impl Iterator<Item = Timer<&E>> {
        self.sorted_by(Timer::position)
    }

    pub(super) fn sorted_by<'a, K: Ord>(
        &'a self,
        key: impl Fn(&Timer<&'a E>) -> K,
    ) -> impl Iterator<Item = Timer<&'a E>> {
        let mut list = List::with_capacity(self.len());
        let Ok(()) = self.try_each(|timer| {
            list.push(timer);
            Ok::<(), std::convert::Infallible>(())
        });
        list.sorted(key)
    }

    /// Lets `change` set each event's `due` and `deadline`, and say whether it did. Those that it
    /// moved have the stamp of a new index entry. For any other change, remove and insert.
    #[inline]
    pub(crate) fn retime(&mut self, mut change: impl FnMut(&mut Timer<&E>) -> bool) {
        match &mut self.storage {
            Storage::Compact(compact) => compact.places().flatten().for_each(|slot| {
                let detail = slot.retime(no_detail, &mut change);
                debug_assert!(detail.is_none(), "there is no deadline without a clock");
            }),
            Storage::Clocked(clocked) => clocked.retime(change),
            Storage::Detailed(detailed) => detailed.retime(change),
        }
    }

    /// Sets the clock, and lets `change` [`retime`](Self::retime) the events that count on it.
    pub(crate) fn change_clock(
        &mut self,
        clock: OwnClock,
        change: impl FnMut(&mut Timer<&E>) -> bool,
    ) {
        if let Storage::Compact(compact) = &mut self.storage
            && (compact.slots().enumerate()).all(|(index, it)| index == 0 && !it.tag.is_periodic())
        {
            let slot = compact.places().find_map(Option::take);
            self.storage = Storage::Clocked(Clocked::new(clock, slot));
        }
        match &mut self.storage {
            Storage::Clocked(clocked) => {
                clocked.clock = clock;
                clocked.retime(change);
            }
            _ => self.make_detailed().change_clock(clock, change),
        }
    }

    /// Every event, in no particular order.
    #[inline]
    pub(crate) fn timers(&self) -> impl Iterator<Item = Timer<&E>> {
        (self.few()).chain(self.overflow().into_iter().flat_map(Overflow::iter))
    }

    /// [`timers`](Self::timers) for a pass over the whole world. It is quicker, and compiles to less.
    #[inline(always)]
    pub(crate) fn try_each<'a, X>(
        &'a self,
        mut visit: impl FnMut(Timer<&'a E>) -> Result<(), X>,
    ) -> Result<(), X> {
        let Storage::Compact(compact) = &self.storage else {
            return self.try_each_detailed(&mut visit);
        };
        for slot in compact.slots() {
            visit(slot.view(no_detail))?;
        }
        Ok(())
    }

    #[inline(never)]
    fn try_each_detailed<'a, X>(
        &'a self,
        visit: &mut dyn FnMut(Timer<&'a E>) -> Result<(), X>,
    ) -> Result<(), X> {
        self.timers().try_for_each(visit)
    }

    /// The event of this kind that fires first.
    pub(crate) fn first(&self, kind: E::Kind) -> Option<Timer<&E>> {
        if !self.lag().is_empty() {
            return self
                .of_kind(kind)
                .min_by_key(|timer| self.place_in_line(timer));
        }
        let overflowed = self.overflow().and_then(|overflow| overflow.first(kind));
        let few = self.few().filter(|timer| timer.event.kind() == kind);
        few.chain(overflowed).min_by_key(Timer::position)
    }

    /// Whether any event [was woken](Timer::is_woken).
    #[inline]
    pub(crate) fn has_woken(&self) -> bool {
        match &self.storage {
            Storage::Compact(compact) => compact.slots().any(|slot| slot.tag.is_woken()),
            _ => self.timers().any(|timer| timer.is_woken),
        }
    }

    /// The events of this kind, in no particular order.
    pub(crate) fn of_kind(&self, kind: E::Kind) -> impl Iterator<Item = Timer<&E>> {
        let overflowed = self
            .overflow()
            .into_iter()
            .flat_map(move |it| it.of_kind(kind));
        (self.few().filter(move |timer| timer.event.kind() == kind)).chain(overflowed)
    }

    #[inline]
    pub(crate) fn timer(&self, ticket: Ticket) -> Option<Timer<&E>> {
        match &self.storage {
            Storage::Compact(_) => Some(self.slot(ticket)?.view(no_detail)),
            Storage::Clocked(clocked) => clocked.timer().filter(|it| it.ticket == ticket),
            Storage::Detailed(detailed) => detailed.timer(ticket),
        }
    }

    /// The event that an index entry stands for, unless the entry is dead.
    #[inline]
    pub(crate) fn due_at(&self, ticket: Ticket, time: Time) -> Option<&E> {
        let slot = self.slot(ticket)?;
        let is_behind = || self.detailed().is_some_and(|it| it.is_behind(ticket));
        (slot.due == time && !is_behind()).then_some(&slot.event)
    }

    /// The pending event that a ticket names.
    #[inline]
    pub(crate) fn event(&self, ticket: Ticket) -> Option<&E> {
        Some(&self.slot(ticket)?.event)
    }

    #[inline(always)]
    fn slot(&self, ticket: Ticket) -> Option<&Slot<E>> {
        match &self.storage {
            Storage::Compact(compact) => compact.slots().find(|it| it.tag.ticket() == ticket),
            Storage::Clocked(it) => it.slot.as_ref().filter(|it| it.tag.ticket() == ticket),
            Storage::Detailed(detailed) => detailed.slot(ticket),
        }
    }

    /// That event's tag, for a sweep.
    #[inline]
    pub(crate) fn tag_mut(&mut self, ticket: Ticket, time: Time) -> Option<&mut Tag> {
        let slot = match &mut self.storage {
            Storage::Compact(compact) => compact.place_of(ticket)?.as_mut()?,
            Storage::Clocked(it) => it.slot.as_mut().filter(|it| it.tag.ticket() == ticket)?,
            Storage::Detailed(detailed) if detailed.is_behind(ticket) => return None,
            Storage::Detailed(detailed) => detailed.slot_mut(ticket)?,
        };
        (slot.due == time).then_some(&mut slot.tag)
    }

    /// Fires that event, and if it is periodic re-arms it under the ticket `next`. The caller indexes that.
    #[inline(always)]
    pub(crate) fn fire(&mut self, ticket: Ticket, time: Time, next: Ticket) -> Option<Firing<E>> {
        match &mut self.storage {
            Storage::Compact(compact) => compact.fire(ticket, time, next),
            Storage::Clocked(clocked) => (clocked.slot)
                .take_if(|slot| slot.tag.ticket() == ticket && slot.due == time)
                .map(Slot::into_last_firing),
            Storage::Detailed(detailed)
                if !detailed.lag.is_empty() && !detailed.lets_fire(ticket, &self.tie) =>
            {
                None
            }
            // Rebuilt field by field, or the other arm's result would go through memory too.
            Storage::Detailed(detailed) => (detailed.fire(ticket, time, next)).map(|it| Firing {
                source: it.source,
                event: it.event,
                again: it.again,
            }),
        }
    }

    /// [`fire`](Self::fire) for an event that is due at `time` in its group.
    pub(crate) fn fire_late(
        &mut self,
        ticket: Ticket,
        time: Time,
        next: Ticket,
    ) -> Option<Firing<E>> {
        self.make_detailed().fire(ticket, time, next)
    }

    /// Starts fetching what firing that event would read outside the component. False if nothing.
    #[inline]
    pub(crate) fn prefetch_heap(&self, ticket: Ticket) -> bool {
        match &self.storage {
            Storage::Compact(compact) => compact.prefetch_heap(ticket),
            Storage::Clocked(_) => false,
            Storage::Detailed(detailed) => detailed.prefetch_heap(),
        }
    }

    /// The events that are not in an overflow.
    #[inline]
    fn few(&self) -> impl Iterator<Item = Timer<&E>> {
        let (compact, clocked) = match &self.storage {
            Storage::Compact(compact) => (Some(compact), None),
            Storage::Clocked(clocked) => (None, clocked.timer()),
            Storage::Detailed(_) => (None, None),
        };
        let slots = compact.into_iter().flat_map(Compact::slots);
        (slots.map(|slot| slot.view(no_detail)))
            .chain(clocked)
            .chain(self.detailed().into_iter().flat_map(Detailed::few))
    }

    #[inline]
    fn overflow(&self) -> Option<&Overflow<E>> {
        self.detailed()?.overflow()
    }

    #[inline]
    fn detailed(&self) -> Option<&Detailed<E>> {
        match &self.storage {
            Storage::Detailed(detailed) => Some(detailed),
            _ => None,
        }
    }

    #[inline]
    fn make_detailed(&mut self) -> &mut Detailed<E> {
        match &mut self.storage {
            Storage::Compact(compact) => {
                let slots = compact.places().filter_map(Option::take);
                let events = slots.map(|slot| (slot, Detail::default()));
                self.storage = Storage::Detailed(Detailed::new(None, events));
            }
            Storage::Clocked(clocked) => {
                let events = clocked.slot.take().map(|slot| (slot, clocked.detail()));
                self.storage =
                    Storage::Detailed(Detailed::new(Some(clocked.clock), events.into_iter()));
            }
            Storage::Detailed(_) => {}
        }
        match &mut self.storage {
            Storage::Detailed(detailed) => detailed,
            _ => unreachable!("it was just replaced"),
        }
    }
}

fn no_detail() -> Option<Detail> {
    None
}

/// A list that allocates only for more timers than most entities have.
struct List<T> {
    short: ArrayVec<T, SHORT>,
    /// Used in place of `short` if it has any capacity.
    long: Vec<T>,
}

const SHORT: usize = 4;

impl<T> List<T> {
    fn with_capacity(len: usize) -> Self {
        Self {
            short: ArrayVec::new(),
            long: Vec::with_capacity(if len > SHORT { len } else { 0 }),
        }
    }

    fn push(&mut self, timer: T) {
        match self.long.capacity() {
            0 => self.short.push(timer),
            _ => self.long.push(timer),
        }
    }

    fn sorted<K: Ord>(
        mut self,
        key: impl Fn(&T) -> K,
    ) -> Chain<IntoIter<T, SHORT>, vec::IntoIter<T>> {
        self.short.sort_unstable_by_key(&key);
        self.long.sort_unstable_by_key(&key);
        self.short.into_iter().chain(self.long)
    }
}

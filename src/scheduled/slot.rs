//! How a [`Timer`] is stored: as a small [`Slot`], and if that cannot say all, a [`Detail`] too.

use std::num::NonZero;

use hecs::Entity;

use super::clock::OwnTime;
use super::timer::{Counts, Timer};
use crate::ticket::Rank;
use crate::{Event, Span, TICKS_PER_SECOND, Ticket, Time};

/// What every event needs: 32 bytes and the event itself.
#[derive(Clone)]
#[repr(C)] // with the event first, `Storage` needs no word of its own to tell its variants apart
pub(super) struct Slot<E> {
    pub(super) event: E,
    pub(super) tag: Tag,
    pub(super) due: Time,
    pub(super) source: Option<Entity>,
    /// The ticks of the present wait, or if the tag says so, a [`Staggered`].
    wait: u64,
}

/// A ticket above a byte of flags, of which the lowest bits are the stamp.
#[derive(Clone, Copy)]
pub(crate) struct Tag(NonZero<u64>);

impl Tag {
    /// Repeats for ever, with the slot's wait as its period.
    const PERIODIC: u64 = 0x04;
    /// Repeats for ever, and has yet to fire. The slot's wait is a [`Staggered`].
    const STAGGERED: u64 = 0x08;
    const DETAILED: u64 = 0x10;
    const OWN_CLOCK: u64 = 0x20;
    const WOKEN: u64 = 0x40;
    /// Always set, so that an `Option<Slot>` is no larger than a `Slot`.
    const PRESENT: NonZero<u64> = NonZero::new(0x80).unwrap();

    #[inline]
    fn new(ticket: Ticket, flags: u64) -> Self {
        Self(Self::PRESENT | (ticket.bits() << 8 | flags))
    }

    #[inline]
    fn has(self, flags: u64) -> bool {
        self.0.get() & flags != 0
    }

    #[inline]
    pub(super) fn ticket(self) -> Ticket {
        Ticket::from_bits(self.0.get() >> 8)
    }

    #[inline]
    pub(super) fn is_woken(self) -> bool {
        self.has(Self::WOKEN)
    }

    /// Whether the slot alone says that its event repeats.
    #[inline]
    pub(super) fn is_periodic(self) -> bool {
        self.has(Self::PERIODIC | Self::STAGGERED)
    }

    /// Lets just one of several equal index entries through: the first moves the stamp on, and is
    /// given the new one.
    #[inline]
    pub(crate) fn restamp(&mut self, stamp: u8) -> Option<u8> {
        let next = (stamp + 1) & Rank::STAMP_MASK;
        (self.0.get() as u8 & Rank::STAMP_MASK == stamp).then(|| {
            self.0 = Self::PRESENT | (self.0.get() ^ u64::from(stamp ^ next));
            next
        })
    }
}

/// A first delay and a different period in one word, which spares most staggered timers a [`Detail`].
///
/// The delay has 40 bits, which is 311 s. The period has 24 and counts 72,000ths of a second, so it
/// can be any whole number of milliseconds, or of frames at the usual rates, up to 233 s.
struct Staggered(u64);

impl Staggered {
    const PERIOD_BITS: u32 = 24;
    const PERIOD_UNIT: u64 = TICKS_PER_SECOND / 72_000;

    /// `None` if they do not fit.
    #[inline]
    fn new(first: Span, period: Span) -> Option<Self> {
        let word = Self(first.ticks() << Self::PERIOD_BITS | (period.ticks() / Self::PERIOD_UNIT));
        (word.first() == first && word.period() == period).then_some(word)
    }

    #[inline]
    fn first(&self) -> Span {
        Span::from_ticks(self.0 >> Self::PERIOD_BITS)
    }

    #[inline]
    fn period(&self) -> Span {
        Span::from_ticks(self.0 % (1 << Self::PERIOD_BITS) * Self::PERIOD_UNIT)
    }
}

/// What an event needs if it has a count, counts on a clock whose rate was set or in a group that is
/// behind, or has a first delay and a period that are no [`Staggered`].
#[derive(Clone, Copy, Default)]
pub(super) struct Detail {
    /// As [stored](Counts::to_stored). Not an `Option`, which would take 8 bytes more.
    deadline: OwnTime,
    has_deadline: bool,
    /// Zero for none, here and below.
    period: Span,
    repeats: u32,
    depth: u16,
}

impl Detail {
    #[inline]
    pub(super) fn of_deadline(deadline: OwnTime) -> Self {
        Self {
            deadline,
            has_deadline: true,
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn only_deadline(self) -> Option<OwnTime> {
        let has_more = self.has_period() || self.repeats > 0 || self.depth > 0;
        (self.has_deadline && !has_more).then_some(self.deadline)
    }

    #[inline]
    pub(super) fn has_period(&self) -> bool {
        self.period != Span::ZERO
    }
}

impl<E> Slot<E> {
    /// Makes a one-off event that needs no detail due `now`, under a new ticket.
    #[inline]
    pub(super) fn bring_forward(&mut self, new: Ticket, now: Time, source: Entity, is_woken: bool) {
        let woken = if is_woken { Tag::WOKEN } else { 0 };
        self.tag = Tag::new(new, self.tag.0.get() & Tag::OWN_CLOCK | woken);
        (self.due, self.source, self.wait) = (now, Some(source), 0);
    }

    #[inline(always)]
    pub(super) fn pack(timer: Timer<E>) -> (Self, Option<Detail>) {
        let Timer {
            due,
            ticket,
            source,
            span,
            counts,
            period,
            repeats,
            event,
            depth,
            is_woken,
        } = timer;
        let (own_clock, deadline) = counts.to_stored();
        let (shape, wait) = match period {
            _ if deadline.is_some() || repeats.is_some() || depth > 0 => {
                (Tag::DETAILED, span.ticks())
            }
            None => (0, span.ticks()),
            Some(period) if period == span => (Tag::PERIODIC, span.ticks()),
            Some(period) => match Staggered::new(span, period) {
                Some(both) => (Tag::STAGGERED, both.0),
                None => (Tag::DETAILED, span.ticks()),
            },
        };
        let detail = Detail {
            deadline: deadline.unwrap_or_default(),
            has_deadline: deadline.is_some(),
            period: period.unwrap_or_default(),
            repeats: repeats.unwrap_or(0),
            depth,
        };
        let flag = |is_set: bool, flag: u64| if is_set { flag } else { 0 };
        let flags = flag(own_clock, Tag::OWN_CLOCK) | flag(is_woken, Tag::WOKEN);
        let slot = Self {
            due,
            tag: Tag::new(ticket, shape | flags),
            source,
            wait,
            event,
        };
        (slot, (shape == Tag::DETAILED).then_some(detail))
    }

    /// `detail` is asked for only if there is one.
    #[inline(always)]
    pub(super) fn unpack(self, detail: impl FnOnce() -> Option<Detail>) -> Timer<E> {
        let Self {
            due,
            tag,
            source,
            wait,
            event,
        } = self;
        let detail = (tag.has(Tag::DETAILED).then(detail).flatten()).unwrap_or_default();
        let (span, period) = if tag.has(Tag::STAGGERED) {
            (Staggered(wait).first(), Staggered(wait).period())
        } else if tag.has(Tag::PERIODIC) {
            (Span::from_ticks(wait), Span::from_ticks(wait))
        } else {
            (Span::from_ticks(wait), detail.period)
        };
        Timer {
            due,
            ticket: tag.ticket(),
            source,
            span,
            counts: Counts::from_stored(
                tag.has(Tag::OWN_CLOCK),
                detail.has_deadline.then_some(detail.deadline),
            ),
            period: (period != Span::ZERO).then_some(period),
            repeats: (detail.repeats != 0).then_some(detail.repeats),
            event,
            depth: detail.depth,
            is_woken: tag.is_woken(),
        }
    }

    #[inline(always)]
    pub(super) fn view(&self, detail: impl FnOnce() -> Option<Detail>) -> Timer<&E> {
        let Self {
            due,
            tag,
            source,
            wait,
            ref event,
        } = *self;
        Slot {
            due,
            tag,
            source,
            wait,
            event,
        }
        .unpack(detail)
    }

    /// Lets `change` move the event in time. If it does, returns the detail to store from now on.
    #[inline(always)]
    pub(super) fn retime(
        &mut self,
        detail: impl FnOnce() -> Option<Detail>,
        change: impl FnOnce(&mut Timer<&E>) -> bool,
    ) -> Option<Detail> {
        let mut timer = self.view(detail);
        if !change(&mut timer) {
            return None;
        }
        let (Slot { due, tag, wait, .. }, detail) = Slot::pack(timer);
        (self.due, self.tag, self.wait) = (due, tag, wait);
        detail
    }

    /// [`Timer::repeat`] for a slot that [is periodic](Tag::is_periodic), without unpacking it.
    #[inline(always)]
    pub(super) fn repeat(&mut self, next: Ticket) {
        if self.tag.has(Tag::STAGGERED) {
            self.wait = Staggered(self.wait).period().ticks();
        }
        self.due += Span::from_ticks(self.wait);
        self.tag = Tag::new(next, Tag::PERIODIC | self.tag.0.get() & Tag::OWN_CLOCK);
    }
}

impl<E: Event> Slot<E> {
    /// Tells `lost` of the waking that goes with this slot, if it has one.
    #[inline(always)]
    pub(super) fn cancel(&self, lost: &mut impl FnMut(Entity)) {
        if let (true, Some(waker)) = (self.tag.is_woken(), self.source) {
            lost(waker);
        }
    }
}

/// What is left in hand when an event has fired.
pub(crate) struct Firing<E> {
    pub(crate) source: Option<Entity>,
    pub(crate) event: E,
    /// When it is next due, if it was re-armed.
    pub(crate) again: Option<Time>,
}

impl<E: Clone> Slot<E> {
    /// The firing of an event that is now gone.
    #[inline(always)]
    pub(super) fn into_last_firing(self) -> Firing<E> {
        Firing {
            source: self.source,
            event: self.event,
            again: None,
        }
    }

    /// The firing of an event that has been re-armed.
    #[inline(always)]
    pub(super) fn firing(&self) -> Firing<E> {
        Firing {
            source: self.source,
            event: self.event.clone(),
            again: Some(self.due),
        }
    }
}

//! One pending event: whole as a [`Timer`], and stored as a small [`Slot`] and a rare [`Detail`].

use hecs::Entity;

use super::clock::{Clock, OwnTime};
use crate::ticket::Rank;
use crate::{Event, Span, Ticket, Time};

/// All there is to know about a pending event, be it a timer or a message.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Timer<E> {
    /// In world time; `NEVER` while held.
    pub(crate) due: Time,
    pub(crate) ticket: Ticket,
    pub(crate) source: Option<Entity>,
    /// The whole of the present wait.
    pub(crate) span: Span,
    pub(crate) own_clock: bool,
    /// `due` on the entity's clock. Present just when the event counts on it and a rate was set.
    pub(crate) deadline: Option<OwnTime>,
    pub(crate) period: Option<Span>,
    /// Firings left, this one included.
    pub(crate) repeats: Option<u32>,
    pub(crate) event: E,
}

/// Sorts one entity's events as they will fire; held ones by what they have left.
pub(crate) type Position = (Time, OwnTime, Rank);

impl<E> Timer<E> {
    pub(crate) fn as_ref(&self) -> Timer<&E> {
        let Self {
            due,
            ticket,
            source,
            span,
            own_clock,
            deadline,
            period,
            repeats,
            ref event,
        } = *self;
        Timer {
            due,
            ticket,
            source,
            span,
            own_clock,
            deadline,
            period,
            repeats,
            event,
        }
    }

    /// Makes the event due after `delay` on its clock.
    #[inline(always)]
    pub(crate) fn start(&mut self, delay: Span, now: Time, clock: Option<&Clock>) {
        match clock {
            Some(clock) if self.own_clock => self.aim(clock.read(now).after(delay), now, clock),
            _ => self.due = now + delay,
        }
    }

    /// Makes an overdue event due now.
    #[inline]
    pub(crate) fn catch_up(&mut self, now: Time, clock: Option<&Clock>) {
        if self.due < now {
            self.start(Span::ZERO, now, clock);
        }
    }

    pub(crate) fn aim(&mut self, deadline: OwnTime, now: Time, clock: &Clock) {
        self.deadline = Some(deadline);
        self.due = clock.due(deadline, now);
    }

    /// The next firing of a periodic event that fires now, still under the old ticket.
    #[inline]
    pub(super) fn next_firing(&self, clock: Option<&Clock>) -> Option<Self>
    where
        E: Clone,
    {
        let period = self.period.filter(|_| self.repeats != Some(1))?;
        let repeats = self.repeats.map(|left| left - 1);
        let mut next = Self {
            span: period,
            repeats,
            ..self.clone()
        };
        match self.deadline.zip(clock) {
            Some((deadline, clock)) => next.aim(deadline.after(period), self.due, clock),
            None => next.due += period,
        }
        Some(next)
    }
}

impl<E: Event> Timer<&E> {
    pub(crate) fn position(&self) -> Position {
        let held_until = match self.due {
            Time::NEVER => self.deadline.unwrap_or(OwnTime::NEVER),
            _ => OwnTime::default(),
        };
        (self.due, held_until, Rank::new(self.ticket, self.event))
    }
}

/// What every event needs: 32 bytes and the event itself.
#[derive(Clone)]
pub(crate) struct Slot<E> {
    pub(crate) due: Time,
    pub(crate) tag: Tag,
    pub(crate) source: Option<Entity>,
    pub(crate) span: Span,
    pub(crate) event: E,
}

/// A ticket above a byte of flags, of which the lowest bits are the stamp.
#[derive(Clone, Copy)]
pub(crate) struct Tag(u64);

impl Tag {
    const OWN_CLOCK: u64 = 0x10;
    /// Repeats for ever, with the slot's span as its period.
    const PERIODIC: u64 = 0x20;
    const DETAILED: u64 = 0x40;

    #[inline]
    pub(crate) fn ticket(self) -> Ticket {
        Ticket::from_bits(self.0 >> 8)
    }

    #[inline]
    pub(crate) fn set_ticket(&mut self, ticket: Ticket) {
        self.0 = ticket.bits() << 8 | self.0 & u64::from(!Rank::STAMP_MASK);
    }

    /// Whether this is that event, and is neither periodic nor detailed.
    #[inline]
    pub(crate) fn is_one_off(self, ticket: Ticket) -> bool {
        self.0 & (!0xff | Self::PERIODIC | Self::DETAILED) == ticket.bits() << 8
    }

    #[inline]
    pub(crate) fn is_periodic(self) -> bool {
        self.0 & Self::PERIODIC != 0
    }

    #[inline]
    pub(crate) fn is_detailed(self) -> bool {
        self.0 & Self::DETAILED != 0
    }

    /// Lets just one of several equal index entries through: the first moves the stamp on, and is
    /// given the new one.
    #[inline]
    pub(crate) fn restamp(&mut self, stamp: u8) -> Option<u8> {
        let next = (stamp + 1) & Rank::STAMP_MASK;
        (self.0 as u8 & Rank::STAMP_MASK == stamp).then(|| {
            self.0 ^= u64::from(stamp ^ next);
            next
        })
    }
}

/// What only an event with a count, a changed rate or a first delay unlike its period needs.
#[derive(Clone, Copy, Default)]
pub(super) struct Detail {
    deadline: Option<OwnTime>,
    /// Zero for none, here and below.
    period: Span,
    repeats: u32,
}

impl<E> Slot<E> {
    #[inline(always)]
    pub(super) fn pack(timer: Timer<E>) -> (Self, Option<Detail>) {
        let Timer {
            due,
            ticket,
            source,
            span,
            own_clock,
            deadline,
            period,
            repeats,
            event,
        } = timer;
        let detailed =
            deadline.is_some() || repeats.is_some() || period.is_some_and(|period| period != span);
        let shape = match (detailed, period) {
            (true, _) => Tag::DETAILED,
            (false, Some(_)) => Tag::PERIODIC,
            (false, None) => 0,
        };
        let tag = Tag(ticket.bits() << 8 | shape | if own_clock { Tag::OWN_CLOCK } else { 0 });
        let detail = Detail {
            deadline,
            period: period.unwrap_or_default(),
            repeats: repeats.unwrap_or(0),
        };
        (
            Self {
                due,
                tag,
                source,
                span,
                event,
            },
            detailed.then_some(detail),
        )
    }

    /// `detail` is asked for only if there is one.
    #[inline]
    pub(super) fn unpack(self, detail: impl FnOnce() -> Option<Detail>) -> Timer<E> {
        let Self {
            due,
            tag,
            source,
            span,
            event,
        } = self;
        let detail = tag.is_detailed().then(detail).flatten().unwrap_or_default();
        let period = if tag.is_periodic() {
            span
        } else {
            detail.period
        };
        Timer {
            due,
            ticket: tag.ticket(),
            source,
            span,
            own_clock: tag.0 & Tag::OWN_CLOCK != 0,
            deadline: detail.deadline,
            period: (period != Span::ZERO).then_some(period),
            repeats: (detail.repeats != 0).then_some(detail.repeats),
            event,
        }
    }

    #[inline]
    pub(super) fn view(&self, detail: impl FnOnce() -> Option<Detail>) -> Timer<&E> {
        let Self {
            due,
            tag,
            source,
            span,
            ref event,
        } = *self;
        Slot {
            due,
            tag,
            source,
            span,
            event,
        }
        .unpack(detail)
    }

    /// Lets `change` move the event in time. If it does, returns the detail to store from now on.
    #[inline]
    pub(super) fn retime(
        &mut self,
        detail: impl FnOnce() -> Option<Detail>,
        change: &mut impl FnMut(&mut Timer<&E>) -> bool,
    ) -> Option<Detail> {
        let mut timer = self.view(detail);
        if !change(&mut timer) {
            return None;
        }
        let (Slot { due, tag, .. }, detail) = Slot::pack(timer);
        (self.due, self.tag) = (due, tag);
        detail
    }
}

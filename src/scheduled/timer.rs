//! One pending event as a plain value, which is how it goes into a `Scheduled` and comes out.

use hecs::Entity;

use super::clock::{Clock, OwnTime};
use crate::ticket::Rank;
use crate::{Event, Span, Ticket, Time};

/// All there is to know about a pending event, be it a timer or a message.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Timer<E> {
    /// In the world's time, or at a `depth` in its group's. `NEVER` while suspended or at rate 0.
    pub(crate) due: Time,
    pub(crate) ticket: Ticket,
    pub(crate) source: Option<Entity>,
    /// The whole of the present wait.
    pub(crate) span: Span,
    pub(crate) own_clock: bool,
    /// `due` on the entity's clock. Present just when the event counts on it and a rate was set;
    /// or see [`suspend`](Self::suspend).
    pub(crate) deadline: Option<OwnTime>,
    pub(crate) period: Option<Span>,
    /// Firings left, this one included.
    pub(crate) repeats: Option<u32>,
    pub(crate) event: E,
    /// Through how many stages of its entity's [`Lag`](super::Lag) `due` goes.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) depth: u16,
    /// It was given a waking that another waiter must get if this never fires.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) is_woken: bool,
}

/// Sorts one entity's events as they will fire; held ones by what they have left.
pub(crate) type Position = (Time, OwnTime, Rank);

impl<E> Timer<E> {
    pub(crate) fn as_ref(&self) -> Timer<&E> {
        self.with(&self.event)
    }

    /// The same timer for another event.
    #[inline(always)]
    pub(crate) fn with<New>(&self, event: New) -> Timer<New> {
        Timer {
            due: self.due,
            ticket: self.ticket,
            source: self.source,
            span: self.span,
            own_clock: self.own_clock,
            deadline: self.deadline,
            period: self.period,
            repeats: self.repeats,
            event,
            depth: self.depth,
            is_woken: self.is_woken,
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

    /// Holds it with `left` to wait. A suspended timer is due `NEVER`, counts on no clock of its own and
    /// yet has a `deadline`, which no other timer does. That holds `left` in its low half, and in its
    /// high half whether it will count on the entity's clock again.
    pub(crate) fn suspend(&mut self, left: Span) {
        let own_clock = u128::from(std::mem::take(&mut self.own_clock));
        self.deadline = Some(OwnTime::from_ticks(
            own_clock << 64 | u128::from(left.ticks()),
        ));
        (self.due, self.depth) = (Time::NEVER, 0);
    }

    pub(crate) fn is_suspended(&self) -> bool {
        self.deadline.is_some() && !self.own_clock
    }

    /// Makes it ready to be [started](Self::start) or suspended anew.
    pub(crate) fn forget_deadline(&mut self) {
        if let Some(packed) = self.deadline.take().filter(|_| !self.own_clock) {
            self.own_clock = packed.ticks() >> 64 != 0;
        }
    }

    #[inline]
    pub(crate) fn aim(&mut self, deadline: OwnTime, now: Time, clock: &Clock) {
        self.deadline = Some(deadline);
        self.due = clock.due(deadline, now);
    }

    /// Moves an event that fires now on to its next firing, under the ticket `next`. False, with
    /// nothing changed, if this is its last.
    #[inline(always)]
    pub(super) fn repeat(&mut self, next: Ticket, clock: Option<&Clock>) -> bool {
        let Some(period) = self.period.filter(|_| self.repeats != Some(1)) else {
            return false;
        };
        (self.ticket, self.span) = (next, period);
        self.repeats = self.repeats.map(|left| left - 1);
        match self.deadline.zip(clock) {
            Some((deadline, clock)) => self.aim(deadline.after(period), self.due, clock),
            None => self.due += period,
        }
        true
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

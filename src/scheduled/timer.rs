//! One pending event as a plain value, which is how it goes into a `Scheduled` and comes out.

use hecs::Entity;

use super::clock::{OwnClock, OwnTime};
use crate::ticket::Rank;
use crate::{Event, Span, Ticket, Time};

/// All there is to know about a pending event, be it a timer or a message.
#[derive(Clone, Copy)]
pub(crate) struct Timer<E> {
    /// In the world's time, or at a `depth` in its group's. `NEVER` while suspended or at rate 0.
    pub(crate) due: Time,
    pub(crate) ticket: Ticket,
    pub(crate) source: Option<Entity>,
    /// The whole of the present wait.
    pub(crate) span: Span,
    pub(crate) counts: Counts,
    pub(crate) period: Option<Span>,
    /// Firings left, this one included.
    pub(crate) repeats: Option<u32>,
    pub(crate) event: E,
    /// Through how many stages of its entity's [`Lag`](super::Lag) `due` goes.
    pub(crate) depth: u16,
    /// It was given a waking that another waiter must get if this never fires.
    pub(crate) is_woken: bool,
}

/// What a timer counts down on.
#[derive(Clone, Copy)]
pub(crate) enum Counts {
    OnWorldClock,
    /// With `due` as that clock will read, once the entity has had a rate.
    OnOwnClock(Option<OwnTime>),
    /// On nothing, with so much `left` to wait on the clock that it came from.
    Suspended {
        left: Span,
        own_clock: bool,
    },
}

impl Counts {
    #[inline(always)]
    pub(crate) fn on(own_clock: bool) -> Self {
        match own_clock {
            true => Self::OnOwnClock(None),
            false => Self::OnWorldClock,
        }
    }

    /// The fields `own_clock` and `deadline` of the stored form, which is older than suspending. It
    /// shows that by a deadline without a clock: the high half is `own_clock`, and the low `left`.
    #[inline(always)]
    pub(crate) fn to_stored(self) -> (bool, Option<OwnTime>) {
        match self {
            Self::OnWorldClock => (false, None),
            Self::OnOwnClock(deadline) => (true, deadline),
            Self::Suspended { left, own_clock } => {
                let halves = u128::from(own_clock) << 64 | u128::from(left.ticks());
                (false, Some(OwnTime::from_ticks(halves)))
            }
        }
    }

    #[inline(always)]
    pub(super) fn from_stored(own_clock: bool, deadline: Option<OwnTime>) -> Self {
        match (own_clock, deadline.map(OwnTime::ticks)) {
            (true, _) => Self::OnOwnClock(deadline),
            (false, None) => Self::OnWorldClock,
            (false, Some(halves)) => Self::Suspended {
                left: Span::from_ticks(halves as u64),
                own_clock: halves >> 64 != 0,
            },
        }
    }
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
            counts: self.counts,
            period: self.period,
            repeats: self.repeats,
            event,
            depth: self.depth,
            is_woken: self.is_woken,
        }
    }

    /// Makes the event due after `delay` on its clock.
    #[inline(always)]
    pub(crate) fn start(&mut self, delay: Span, now: Time, clock: Option<&OwnClock>) {
        match clock {
            Some(clock) if self.is_on_own_clock() => {
                let reading = clock.read(now);
                self.counts = Counts::OnOwnClock(Some(reading.after(delay)));
                self.due = clock.due_given(reading, reading.after(delay), now);
            }
            _ => self.due = now + delay,
        }
    }

    /// Makes an overdue event due now.
    #[inline]
    pub(crate) fn catch_up(&mut self, now: Time, clock: Option<&OwnClock>) {
        if self.due < now {
            self.start(Span::ZERO, now, clock);
        }
    }

    /// Whether it runs, on its entity's clock.
    #[inline(always)]
    pub(crate) fn is_on_own_clock(&self) -> bool {
        matches!(self.counts, Counts::OnOwnClock(_))
    }

    /// What its entity's clock will read when it is due, if it runs on one whose rate was set.
    #[inline(always)]
    pub(crate) fn deadline(&self) -> Option<OwnTime> {
        match self.counts {
            Counts::OnOwnClock(deadline) => deadline,
            _ => None,
        }
    }

    /// Holds it with `left` to wait.
    pub(crate) fn suspend(&mut self, left: Span) {
        let own_clock = self.is_on_own_clock();
        self.counts = Counts::Suspended { left, own_clock };
        (self.due, self.depth) = (Time::NEVER, 0);
    }

    pub(crate) fn is_suspended(&self) -> bool {
        matches!(self.counts, Counts::Suspended { .. })
    }

    /// Makes it ready to be [started](Self::start) or suspended anew.
    pub(crate) fn forget_deadline(&mut self) {
        self.counts = match self.counts {
            Counts::Suspended { own_clock, .. } => Counts::on(own_clock),
            _ => Counts::on(self.is_on_own_clock()),
        };
    }

    #[inline]
    pub(crate) fn aim(&mut self, deadline: OwnTime, now: Time, clock: &OwnClock) {
        self.counts = Counts::OnOwnClock(Some(deadline));
        self.due = clock.due(deadline, now);
    }

    /// Moves an event that fires now on to its next firing, under the ticket `next`. False, with
    /// nothing changed, if this is its last.
    #[inline(always)]
    pub(super) fn repeat(&mut self, next: Ticket, clock: Option<&OwnClock>) -> bool {
        let Some(period) = self.period.filter(|_| self.repeats != Some(1)) else {
            return false;
        };
        (self.ticket, self.span) = (next, period);
        self.repeats = self.repeats.map(|left| left - 1);
        match self.deadline().zip(clock) {
            Some((deadline, clock)) => self.aim(deadline.after(period), self.due, clock),
            None => self.due += period,
        }
        true
    }
}

impl<E: Event> Timer<&E> {
    pub(crate) fn position(&self) -> Position {
        let held_until = match self.due {
            Time::NEVER => self.counts.to_stored().1.unwrap_or(OwnTime::NEVER),
            _ => OwnTime::default(),
        };
        (self.due, held_until, Rank::new(self.ticket, self.event))
    }
}

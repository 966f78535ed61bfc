//! Changing an event while it is pending.

use hecs::Entity;

use super::{Change, Timers};
use crate::scheduled::Timer;
use crate::ticket::Rank;
use crate::{Error, Event, Span, Ticket};

/// A timer that is out of its component, with what it has left to wait.
struct Taken<E> {
    timer: Timer<E>,
    left: Span,
    suspended: bool,
}

impl<E: Event> Timers<'_, E> {
    /// Holds the events of this kind, with their progress and their count, until they are
    /// [resumed](Self::resume). Returns how many were running.
    ///
    /// They stay pending, so they can still be cancelled or replaced.
    ///
    /// ```
    /// # #[cfg(not(feature = "derive"))] fn main() {}
    /// # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Event)]
    /// # enum Game { Built }
    /// # let mut sim = Sim::<Game>::new();
    /// let builder = sim.spawn(()).entity();
    /// sim.on(builder)?.set_after(Span::from_secs(10), Game::Built);
    ///
    /// sim.step_until(Time::from_secs(4))?;
    /// sim.on(builder)?.suspend(GameKind::Built); // lunch
    /// sim.step_until(Time::from_secs(60))?;
    /// sim.on(builder)?.resume(GameKind::Built);
    /// assert_eq!(sim.step()?.map(|fired| fired.time), Some(Time::from_secs(66)));
    /// # Ok(()) }
    /// ```
    pub fn suspend(&mut self, kind: impl Into<E::Kind>) -> usize {
        self.set_suspended(kind.into(), true)
    }

    /// Lets the [suspended](Self::suspend) events of this kind go on, and returns their number.
    pub fn resume(&mut self, kind: impl Into<E::Kind>) -> usize {
        self.set_suspended(kind.into(), false)
    }

    /// Gives the events of this kind a new delay, or a new period if they have one, and returns their
    /// number. Each keeps its progress: a timer that was half done has half of `span` left.
    ///
    /// # Errors
    ///
    /// [`Error::ZeroPeriod`] if `span` is zero and one of them is periodic.
    pub fn retime(
        &mut self,
        kind: impl Into<E::Kind>,
        span: impl Into<Span>,
    ) -> Result<usize, Error> {
        let (kind, span) = (kind.into(), span.into());
        if span == Span::ZERO && !self.tickets(kind, |it| it.period.is_some()).is_empty() {
            return Err(Error::ZeroPeriod {});
        }
        let tickets = self.tickets(kind, |_| true);
        self.edit(&tickets, |Taken { timer, left, .. }| {
            // A first delay that is unlike the period stretches as the period does.
            let old = timer.period.unwrap_or(timer.span);
            (timer.span, *left) = (stretch(timer.span, old, span), stretch(*left, old, span));
            timer.period = timer.period.map(|_| span);
        });
        Ok(tickets.len())
    }

    /// Makes a pending event due at once on its clock, as if `source` had just scheduled it. If it is
    /// the `only` one that was woken, its loss is noted. Returns its new ticket.
    pub(crate) fn bring_forward(&mut self, ticket: Ticket, source: Entity, only: bool) -> Ticket {
        let (now, new) = (self.now(), self.ledger.run.next_ticket(ticket.is_system()));
        if let Some(event) = (self.scheduled).bring_forward([ticket, new], now, source, only) {
            self.ledger.run.ticket(new.is_system());
            (self.ledger).schedule(self.entity, now, Rank::new(new, event));
            return new;
        }
        let Some(mut timer) = self.scheduled.remove(ticket) else {
            return ticket;
        };
        let suspended = timer.is_suspended();
        timer.forget_deadline();
        let ticket = self.ledger.run.ticket(ticket.is_system());
        timer.ticket = ticket;
        (timer.source, timer.span, timer.is_woken) = (Some(source), Span::ZERO, only);
        self.put(Taken {
            timer,
            left: Span::ZERO,
            suspended,
        });
        ticket
    }

    /// Sends a message on the entity's clock, whose loss or holding is noted as that of a waking is. It
    /// takes the place of `old`, and is suspended if that was.
    pub(crate) fn send_marked(&mut self, old: Option<Ticket>, left: Span, event: E) -> Ticket {
        let old = old.and_then(|ticket| self.scheduled.remove(ticket));
        let (mut timer, suspended) = (
            self.timer(left, true, event),
            old.is_some_and(|it| it.is_suspended()),
        );
        timer.is_woken = true;
        let ticket = timer.ticket;
        self.put(Taken {
            timer,
            left,
            suspended,
        });
        ticket
    }

    /// [`revoke`](Self::revoke) that tells no layer.
    pub(crate) fn discard(&mut self, ticket: Ticket) {
        self.scheduled.remove(ticket);
    }

    pub(crate) fn note(&mut self, change: Change<E>) {
        self.ledger.sim_state.note(change);
    }

    /// Another waiter has been given this event's waking.
    pub(crate) fn forget_waking(&mut self, ticket: Ticket) {
        self.edit(&[ticket], |taken| taken.timer.is_woken = false);
    }

    fn set_suspended(&mut self, kind: E::Kind, suspended: bool) -> usize {
        let tickets = self.tickets(kind, |timer| timer.is_suspended() != suspended);
        self.edit(&tickets, |taken| taken.suspended = suspended);
        for &ticket in &tickets {
            if self.scheduled.timer(ticket).is_some_and(|it| it.is_woken) {
                (self.ledger.sim_state).note(Change::WakingHeld(self.entity, ticket));
            }
        }
        tickets.len()
    }

    fn tickets(&self, kind: E::Kind, wanted: impl Fn(&Timer<&E>) -> bool) -> Vec<Ticket> {
        let timers = self.scheduled.of_kind(kind).filter(wanted);
        timers.map(|timer| timer.ticket).collect()
    }

    /// The events keep their tickets, as they do through a change of rate.
    fn edit(&mut self, tickets: &[Ticket], change: impl Fn(&mut Taken<E>)) {
        for &ticket in tickets {
            if let Some(mut taken) = self.take(ticket) {
                change(&mut taken);
                self.put(taken);
            }
        }
    }

    fn take(&mut self, ticket: Ticket) -> Option<Taken<E>> {
        let mut timer = self.scheduled.remove(ticket)?;
        let left = self.scheduled.remaining_of(&timer.as_ref(), self.now());
        let suspended = timer.is_suspended();
        timer.forget_deadline();
        Some(Taken {
            timer,
            left,
            suspended,
        })
    }

    #[inline]
    fn put(&mut self, taken: Taken<E>) {
        let (mut timer, left) = (taken.timer, taken.left);
        if taken.suspended {
            timer.suspend(left);
            return self.scheduled.insert(timer);
        }
        let depth = (timer.depth).max(self.depth_for(timer.is_on_own_clock(), &timer.event, true));
        self.start(timer, depth, left);
    }
}

/// `part * new / old`, to the nearest tick. Of a wait that had no end, nothing is done yet.
fn stretch(part: Span, old: Span, new: Span) -> Span {
    if part == old || part == Span::FOREVER || new == Span::FOREVER {
        return new;
    }
    let [part, old, new] = [part, old, new].map(|span| u128::from(span.ticks()));
    let ticks = (part * new + old / 2).checked_div(old).unwrap_or(0);
    Span::from_ticks(crate::scale::saturate(ticks))
}

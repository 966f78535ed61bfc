use std::fmt;

use hecs::Entity;

use super::ledger::Ledger;
use super::sim_state::Change;
use crate::scheduled::{Counts, OwnClock, OwnTime, Timer};
use crate::ticket::Rank;
use crate::{Error, Event, Scheduled, Span, Ticket, Time};

/// Schedules and cancels the events of one entity. [`Sim::on`](crate::Sim::on) gives one.
///
/// There are two ways to schedule:
///
/// - A **timer** (`set_*`) replaces the entity's pending events of the same kind. Its delay and
///   period count on the entity's [own clock](crate::Sim::set_rate).
/// - A **message** (`send*`) replaces nothing, and has a [`Ticket`]. Its delay counts on the world's
///   clock, so a slowed or frozen entity can still be hit. Those that the members of a
///   [frozen](crate::sleep::ClockMut::freeze) group have sent each other wait with it.
///
/// A [`Time`] is always the world's, and one in the past means now.
///
/// ```
/// # #[cfg(feature = "derive")] {
/// use hecs_desk::prelude::*;
///
/// #[derive(Clone, Event)]
/// enum Game { Reload, Hit(u32) }
///
/// let mut sim = Sim::<Game>::new();
/// let mut orc = sim.spawn(());
/// orc.set_after(Span::from_secs(1), Game::Reload);
/// orc.set_after(Span::from_secs(2), Game::Reload); // replaces the first
/// let arrow = orc.send_after(Span::from_secs(1), Game::Hit(5));
/// orc.send_after(Span::from_secs(1), Game::Hit(7)); // joins the first
/// assert_eq!(orc.scheduled().len(), 3);
///
/// assert!(matches!(orc.revoke(arrow), Some(Game::Hit(5))));
/// assert_eq!(orc.cancel(GameKind::Reload), 1);
/// # }
/// ```
pub struct Timers<'a, E: Event> {
    pub(super) ledger: &'a mut Ledger<E>,
    pub(super) scheduled: &'a mut Scheduled<E>,
    pub(super) entity: Entity,
    pub(super) source: Option<Entity>,
    /// Which clock delays count on, if the user has chosen.
    own_clock: Option<bool>,
}

impl<'a, E: Event> Timers<'a, E> {
    #[inline]
    pub(super) fn new(
        ledger: &'a mut Ledger<E>,
        entity: Entity,
        scheduled: &'a mut Scheduled<E>,
    ) -> Self {
        Self {
            source: ledger.run.source,
            ledger,
            scheduled,
            entity,
            own_clock: None,
        }
    }

    /// The world's time.
    #[inline]
    pub fn now(&self) -> Time {
        self.ledger.run.now
    }

    /// What the entity's [clock](crate::Sim::own_time) reads.
    #[inline]
    pub fn own_time(&self) -> Time {
        self.scheduled.clock(self.now())
    }

    /// Whose timers these are.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// What is pending.
    #[inline]
    pub fn scheduled(&self) -> &Scheduled<E> {
        self.scheduled
    }

    /// Names the source of the events that follow, in place of the entity being handled.
    #[inline]
    #[must_use]
    pub fn sent_by(self, source: Option<Entity>) -> Self {
        Self { source, ..self }
    }

    /// Counts the delays and periods that follow on the world's clock, whatever the entity's rate.
    #[inline]
    #[must_use]
    pub fn on_world_clock(self) -> Self {
        Self {
            own_clock: Some(false),
            ..self
        }
    }

    /// Counts the delays and periods that follow on the entity's clock, those of messages too.
    #[inline]
    #[must_use]
    pub fn on_own_clock(self) -> Self {
        Self {
            own_clock: Some(true),
            ..self
        }
    }

    /// Fires `event` once, after `delay`, in place of any of its kind.
    #[inline]
    pub fn set_after(&mut self, delay: impl Into<Span>, event: impl Into<E>) {
        self.once(
            delay.into(),
            self.own_clock.unwrap_or(true),
            true,
            event.into(),
        );
    }

    /// [`set_after`](Self::set_after), unless an event of its kind is pending. Returns whether it was set.
    ///
    /// Use it to wake an entity without cutting short a cooldown that is still running.
    pub fn set_unless_pending(&mut self, delay: impl Into<Span>, event: impl Into<E>) -> bool {
        let event = event.into();
        let idle = !self.scheduled.contains(event.kind());
        if idle {
            self.set_after(delay, event);
        }
        idle
    }

    /// Fires `event` once, at `time`, in place of any of its kind.
    #[inline]
    pub fn set_at(&mut self, time: Time, event: impl Into<E>) {
        self.once_at(time, true, event.into());
    }

    /// Fires `event` after `first` and then every `period`, in place of any of its kind.
    ///
    /// It keeps its grid and skips no firing. It is re-armed before it is returned, so its handler
    /// may cancel or replace it.
    ///
    /// # Errors
    ///
    /// [`Error::ZeroPeriod`]; nothing is then replaced.
    pub fn set_every(
        &mut self,
        first: impl Into<Span>,
        period: impl Into<Span>,
        event: impl Into<E>,
    ) -> Result<(), Error> {
        self.set_periodic(first.into(), period.into(), None, event.into())
    }

    /// [`set_every`](Self::set_every) that ends after `count` firings. A count of zero only cancels.
    ///
    /// ```
    /// # #[cfg(feature = "derive")] {
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Event)]
    /// # enum Game { Poison }
    /// # let mut sim = Sim::<Game>::new();
    /// let second = Span::from_secs(1);
    /// let mut orc = sim.spawn(());
    /// orc.set_repeat(second, second, 5, Game::Poison).unwrap();
    /// assert_eq!(orc.scheduled().repeats(GameKind::Poison), Some(5));
    ///
    /// while sim.step().unwrap().is_some() {}
    /// assert_eq!(sim.now(), Time::from_secs(5));
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::ZeroPeriod`]; nothing is then replaced.
    pub fn set_repeat(
        &mut self,
        first: impl Into<Span>,
        period: impl Into<Span>,
        count: u32,
        event: impl Into<E>,
    ) -> Result<(), Error> {
        self.set_periodic(first.into(), period.into(), Some(count), event.into())
    }

    /// Sends a message that is due now.
    #[inline]
    pub fn send(&mut self, event: impl Into<E>) -> Ticket {
        self.once(Span::ZERO, false, false, event.into())
    }

    /// Sends a message that is due after `delay`.
    #[inline]
    pub fn send_after(&mut self, delay: impl Into<Span>, event: impl Into<E>) -> Ticket {
        self.once(
            delay.into(),
            self.own_clock.unwrap_or(false),
            false,
            event.into(),
        )
    }

    /// Sends a message that is due at `time`.
    #[inline]
    pub fn send_at(&mut self, time: Time, event: impl Into<E>) -> Ticket {
        self.once_at(time, false, event.into())
    }

    /// Removes the timers and messages of this kind, and returns their number. They never fire,
    /// even if they are due at this very instant.
    #[inline]
    pub fn cancel(&mut self, kind: impl Into<E::Kind>) -> usize {
        let (kind, sim_state) = (kind.into(), &mut self.ledger.sim_state);
        (self.scheduled).remove_kind(kind, |waker| {
            sim_state.note_lost_waking(self.entity, waker, kind)
        })
    }

    /// Removes every pending event, and returns their number. In a [`Sim`](crate::Sim), the events of
    /// the layers stay.
    pub fn cancel_all(&mut self) -> usize {
        let (sim_state, now) = (&self.ledger.sim_state, self.now());
        if sim_state.layers.is_empty() {
            let pending = self.scheduled.len();
            self.scheduled.drain(drop);
            return pending;
        }
        let (mut tickets, mut ripe) = (Vec::new(), Vec::new());
        for timer in self.scheduled.timers() {
            if !sim_state.is_a_layers(timer.event) {
                tickets.push(timer.ticket);
                let is_ripe = timer.due <= self.scheduled.present(timer.depth, now)
                    || self.scheduled.remaining_of(&timer, now) == Span::ZERO;
                ripe.extend((timer.is_on_own_clock() && is_ripe).then(|| timer.event.kind()));
            }
        }
        tickets.sort_unstable_by_key(|ticket| ticket.bits());
        for &ticket in &tickets {
            self.revoke(ticket);
        }
        (self.ledger.sim_state).note(Change::CancelAll(self.entity, ripe));
        tickets.len()
    }

    /// Takes back one of this entity's events. `None` if it has fired or is gone.
    pub fn revoke(&mut self, ticket: Ticket) -> Option<E> {
        let timer = self.scheduled.remove(ticket)?;
        if let (true, Some(waker)) = (timer.is_woken, timer.source) {
            (self.ledger.sim_state).note_lost_waking(self.entity, waker, timer.event.kind());
        }
        Some(timer.event)
    }

    /// [`Sim::set_rate`](crate::Sim::set_rate) for a bare [`Scheduler`](crate::Scheduler). In a `Sim`
    /// it does the same, and the layers follow from this instant.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidRate`] if `rate` is negative, NaN or above 1,000,000.
    pub fn set_rate(&mut self, rate: f64) -> Result<(), Error> {
        OwnClock::check(rate)?;
        self.ledger
            .sim_state
            .note(Change::OwnRate(self.entity, rate));
        self.change_clock(rate);
        Ok(())
    }

    /// Runs the clock at a valid `rate` from its group's present on.
    #[inline]
    pub(crate) fn change_clock(&mut self, rate: f64) {
        if rate == self.scheduled.clock_rate() {
            return;
        }
        let (present, lag) = (self.present(), self.scheduled.lag().clone());
        let clock = OwnClock::from_now(rate, present, self.scheduled.own_time(self.now()));
        self.scheduled.change_clock(clock, |timer| {
            if timer.is_on_own_clock() {
                let deadline = timer.deadline().unwrap_or(OwnTime::from_world(timer.due));
                timer.aim(deadline, present, &clock);
                self.ledger.index_timer(self.entity, &lag, timer);
                if timer.is_woken && clock.is_stopped() {
                    (self.ledger.sim_state).note(Change::WakingHeld(self.entity, timer.ticket));
                }
            }
            timer.is_on_own_clock()
        });
        self.ledger.sim_state.note(Change::Rate(self.entity));
    }

    fn set_periodic(
        &mut self,
        first: Span,
        period: Span,
        repeats: Option<u32>,
        event: E,
    ) -> Result<(), Error> {
        if period == Span::ZERO {
            return Err(Error::ZeroPeriod {});
        }
        self.cancel(event.kind());
        if repeats != Some(0) {
            let timer = self.timer(first, self.own_clock.unwrap_or(true), event);
            let timer = Timer {
                period: Some(period),
                repeats,
                ..timer
            };
            self.add(timer, None);
        }
        Ok(())
    }

    #[inline(always)]
    fn once_at(&mut self, time: Time, replaces: bool, event: E) -> Ticket {
        let present =
            (self.scheduled).present(self.depth_for(false, &event, time > self.now()), self.now());
        self.once(time - present, false, replaces, event)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn once(&mut self, delay: Span, own_clock: bool, replaces: bool, event: E) -> Ticket {
        if own_clock && self.scheduled.own_clock().is_some() {
            return self.once_on_clock_apart(delay, replaces, event);
        }
        let replaced = replaces.then(|| event.kind());
        let timer = self.timer(delay, own_clock, event);
        let lost = |waker, kind| {
            self.ledger
                .sim_state
                .note_lost_waking(self.entity, waker, kind)
        };
        let Some(vacancy) = self.scheduled.vacancy(replaced, lost) else {
            return self.add(timer, replaced);
        };
        let ticket = timer.ticket;
        let (due, rank) = (timer.due, Rank::new(ticket, &timer.event));
        vacancy.fill(timer);
        self.ledger.schedule(self.entity, due, rank);
        ticket
    }

    /// A message on the entity's clock.
    #[cfg(feature = "script")]
    #[inline(always)]
    pub(crate) fn sleep(&mut self, delay: Span, event: E) {
        match self.scheduled.own_clock() {
            Some(_) => self.once_on_clock(delay, false, event),
            None => self.once(delay, true, false, event),
        };
    }

    #[inline(never)]
    fn once_on_clock_apart(&mut self, delay: Span, replaces: bool, event: E) -> Ticket {
        self.once_on_clock(delay, replaces, event)
    }

    /// [`once`](Self::once) on a clock whose rate was set.
    #[inline(always)]
    fn once_on_clock(&mut self, delay: Span, replaces: bool, event: E) -> Ticket {
        let timer = self.timer(delay, true, event);
        let (ticket, rank) = (timer.ticket, Rank::new(timer.ticket, &timer.event));
        match self.scheduled.start_on_clock(timer, self.ledger.run.now) {
            Ok(due) => self.ledger.schedule(self.entity, due, rank),
            Err(timer) => {
                let replaced = replaces.then(|| timer.event.kind());
                self.add(timer, replaced);
            }
        }
        ticket
    }

    /// A one-off event with the next ticket, due as if no rate had been set.
    #[inline(always)]
    pub(super) fn timer(&mut self, delay: Span, own_clock: bool, event: E) -> Timer<E> {
        Timer {
            due: self.now() + delay,
            ticket: self.ledger.run.ticket(event.is_system()),
            source: self.source,
            span: delay,
            counts: Counts::on(own_clock),
            period: None,
            repeats: None,
            event,
            depth: 0,
            is_woken: false,
        }
    }

    /// Starts any timer, in place of the events of the kind `replaced`.
    #[inline(never)]
    fn add(&mut self, timer: Timer<E>, replaced: Option<E::Kind>) -> Ticket {
        if let Some(kind) = replaced {
            self.cancel(kind);
        }
        let (ticket, span) = (timer.ticket, timer.span);
        let depth = self.depth_for(timer.is_on_own_clock(), &timer.event, span > Span::ZERO);
        self.start(timer, depth, span);
        ticket
    }

    /// Makes the timer pending at this depth, with so long `left` to wait.
    #[inline(always)]
    pub(super) fn start(&mut self, mut timer: Timer<E>, depth: u16, left: Span) {
        let present = self.scheduled.present(depth, self.now());
        timer.depth = depth;
        timer.start(left, present, self.scheduled.own_clock());
        (self.ledger).store(self.entity, self.scheduled, timer, present);
    }
}

impl<E: Event> fmt::Debug for Timers<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timers")
            .field("entity", &self.entity)
            .field("now", &self.now())
            .field("scheduled", &self.scheduled)
            .finish_non_exhaustive()
    }
}

//! The component that holds an entity's pending events.

mod clock;
mod clocked;
mod compact;
mod detailed;
#[cfg(feature = "serde")]
mod format;
mod lag;
mod overflow;
mod slot;
mod storage;
mod tie;
mod timer;

use std::fmt;

use hecs::Entity;

pub(crate) use clock::{FASTEST, MAX_RATE, OwnClock, OwnTime};
use compact::Compact;
pub(crate) use lag::{Lag, Progress, Shift, Stage};
use storage::Storage;
pub(crate) use tie::{GroupTimes, Mailbox, Remains, Tie};
pub(crate) use timer::{Counts, Timer};

use crate::{Event, Span, Ticket, Time};

/// The component that holds an entity's pending events and its clock.
///
/// The events live here, not in the scheduler, so they are saved and despawned with their entity.
/// Read them like any component; change them through [`Timers`](crate::Timers). A clone that
/// is put on an entity of a [`Sim`](crate::Sim) fires there too. After moving one, call
/// [`Scheduler::reindex`](crate::Scheduler::reindex).
///
/// ```
/// # #[cfg(feature = "derive")] {
/// use hecs_desk::prelude::*;
///
/// #[derive(Clone, Event)]
/// enum Game { Reload }
///
/// let mut sim = Sim::<Game>::new();
/// sim.spawn(()).set_after(Span::from_secs(4), Game::Reload);
///
/// let now = Time::from_secs(1);
/// for gun in sim.world_mut().query_mut::<&Scheduled<Game>>() {
///     assert_eq!(gun.remaining(GameKind::Reload, now), Some(Span::from_secs(3)));
///     assert_eq!(gun.progress(GameKind::Reload, now), Some(0.25));
/// }
/// # }
/// ```
pub struct Scheduled<E: Event> {
    storage: Storage<E>,
    pub(crate) tie: Tie,
}

/// Who woke an event that will never fire, and its kind.
pub(crate) type LostWakings<E> = Vec<(Entity, <E as Event>::Kind)>;

/// A pending event, as [`Scheduled::iter`] shows it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pending<'a, E> {
    /// When it is due; [`Time::NEVER`] while it is held.
    pub time: Time,
    /// The event itself.
    pub event: &'a E,
    /// The span between firings, if it is periodic.
    pub period: Option<Span>,
    /// How many firings are left, this one included, if it has a count.
    pub repeats: Option<u32>,
    /// Whether it is suspended, or waits on the entity's clock while that stands still.
    pub held: bool,
    /// Whether it is [suspended](crate::Timers::suspend).
    pub suspended: bool,
    /// The entity whose handler scheduled it.
    pub source: Option<Entity>,
    /// Its name, for [`Timers::revoke`](crate::Timers::revoke).
    pub ticket: Ticket,
}

impl<E> Clone for Pending<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Pending<'_, E> {}

impl<E: Event> Scheduled<E> {
    /// How many events are pending.
    pub fn len(&self) -> usize {
        match &self.storage {
            Storage::Compact(compact) => compact.slots().count(),
            Storage::Clocked(clocked) => clocked.slot.is_some().into(),
            Storage::Detailed(detailed) => detailed.len(),
        }
    }

    /// Whether no event is pending.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether an event of this kind is pending.
    pub fn contains(&self, kind: impl Into<E::Kind>) -> bool {
        self.first(kind.into()).is_some()
    }

    /// When the earliest event of this kind is due; [`Time::NEVER`] while it is held.
    pub fn due(&self, kind: impl Into<E::Kind>) -> Option<Time> {
        Some(self.world_due(&self.first(kind.into())?))
    }

    /// How long the earliest event of this kind has to go, on the clock that it counts on.
    pub fn remaining(&self, kind: impl Into<E::Kind>, now: Time) -> Option<Span> {
        Some(self.remaining_of(&self.first(kind.into())?, now))
    }

    /// How far the earliest event of this kind has come, from 0 when it was scheduled or re-armed
    /// to 1 when it is due.
    pub fn progress(&self, kind: impl Into<E::Kind>, now: Time) -> Option<f64> {
        let timer = self.first(kind.into())?;
        Some(match self.remaining_of(&timer, now) {
            Span::FOREVER => 0.0,
            remaining => (timer.span - remaining).ratio(timer.span),
        })
    }

    /// How many more times the earliest event of this kind fires, if it has a
    /// [count](crate::Timers::set_repeat). `None` once the last has fired.
    pub fn repeats(&self, kind: impl Into<E::Kind>) -> Option<u32> {
        self.first(kind.into())?.repeats
    }

    /// How fast the entity's clock runs against the world's; 1 until it is
    /// [set](crate::Sim::set_rate). It is 0 while frozen, and higher while catching up.
    #[inline]
    pub fn rate(&self) -> f64 {
        match (self.clock_rate(), self.lag()) {
            (rate, lag) if lag.is_empty() || rate == 0.0 => rate,
            (_, lag) if lag.frozen_by(u16::MAX).is_some() => 0.0,
            (rate, lag) => (rate * lag.speed()).min(FASTEST),
        }
    }

    /// What the entity's clock reads at world time `now`; `now` itself until a rate is set.
    pub fn clock(&self, now: Time) -> Time {
        self.own_time(now).to_time()
    }

    /// The pending events, in the order in which they will fire.
    pub fn iter(&self) -> impl Iterator<Item = Pending<'_, E>> {
        let timers = self.sorted_by(|timer| self.place_in_line(timer));
        timers.map(|timer| Pending {
            time: self.world_due(&timer),
            event: timer.event,
            period: timer.period,
            repeats: timer.repeats,
            held: self.is_held(&timer),
            suspended: timer.is_suspended(),
            source: timer.source,
            ticket: timer.ticket,
        })
    }

    /// Whether it says no more than the default.
    pub(crate) fn is_blank(&self) -> bool {
        self.is_empty() && self.own_clock().is_none()
    }

    /// The rate, leaving out what its group's lag does to it.
    #[inline]
    pub(crate) fn clock_rate(&self) -> f64 {
        self.own_clock().map_or(1.0, OwnClock::rate)
    }

    /// The entity's clock against the world's, which holds until the layers hear of a new rate.
    pub(crate) fn world_clock(&self, now: Time) -> Option<OwnClock> {
        let (clock, lag) = (*self.own_clock()?, self.lag());
        Some(match lag.is_empty() {
            true => clock,
            false => OwnClock::from_now(
                self.rate(),
                now,
                clock.read(lag.present(u16::MAX, now, &[])),
            ),
        })
    }

    /// How far the group at this depth has come, when the world has come to `now`.
    #[inline]
    pub(crate) fn present(&self, depth: u16, now: Time) -> Time {
        match self.lag().is_empty() {
            true => now,
            false => self.present_in_group(depth, now),
        }
    }

    #[inline(never)]
    fn present_in_group(&self, depth: u16, now: Time) -> Time {
        match self.tie.mailbox() {
            Some(mailbox) => self.lag().present(depth, now, &mailbox.group_times()),
            None => self.lag().present(depth, now, &[]),
        }
    }

    pub(crate) fn world_due(&self, timer: &Timer<&E>) -> Time {
        match timer.depth {
            0 => timer.due,
            depth => self.lag().world_time(depth, timer.due),
        }
    }

    fn place_in_line(&self, timer: &Timer<&E>) -> (Time, timer::Position) {
        (self.world_due(timer), timer.position())
    }

    #[inline]
    pub(crate) fn is_held(&self, timer: &Timer<&E>) -> bool {
        timer.is_suspended()
            || timer.is_on_own_clock() && self.own_clock().is_some_and(OwnClock::is_stopped)
            || timer.depth > 0 && self.lag().frozen_by(timer.depth).is_some()
    }

    /// Whether that event is held.
    #[inline]
    pub(crate) fn holds(&self, ticket: Ticket) -> bool {
        // Neither a clock nor a suspension fits in compact storage.
        !matches!(self.storage, Storage::Compact(_))
            && self.timer(ticket).is_some_and(|timer| self.is_held(&timer))
    }

    pub(crate) fn lost_wakings(&self) -> LostWakings<E> {
        let mut woken: Vec<_> = self.timers().filter(|timer| timer.is_woken).collect();
        woken.sort_unstable_by_key(|timer| timer.ticket.order());
        let lost = |timer: &Timer<&E>| Some((timer.source?, timer.event.kind()));
        woken.iter().filter_map(lost).collect()
    }

    /// A clone for a snapshot, which no scheduler need look for.
    #[cfg(feature = "save")]
    #[inline(always)]
    pub(crate) fn untied(&self) -> Self {
        let is_stray = self.tie.is_stray();
        Self {
            storage: self.storage.clone(),
            tie: if is_stray { Tie::STRAY } else { Tie::default() },
        }
    }

    pub(crate) fn own_time(&self, now: Time) -> OwnTime {
        let read = |clock: &OwnClock| clock.read(self.present(u16::MAX, now));
        self.own_clock().map_or(OwnTime::from_world(now), read)
    }

    pub(crate) fn remaining_of(&self, timer: &Timer<&E>, now: Time) -> Span {
        match timer.counts {
            Counts::Suspended { left, .. } => left,
            Counts::OnOwnClock(Some(deadline)) => deadline.since(self.own_time(now)),
            _ => timer.due - self.present(timer.depth, now),
        }
    }
}

impl<E: Event> Default for Scheduled<E> {
    #[inline]
    fn default() -> Self {
        Self {
            storage: Storage::Compact(Compact::default()),
            tie: Tie::default(),
        }
    }
}

impl<E: Event> Clone for Scheduled<E> {
    #[inline]
    fn clone(&self) -> Self {
        Self {
            storage: self.storage.clone(),
            tie: self.tie.copy(),
        }
    }
}

impl<E: Event> Drop for Scheduled<E> {
    #[inline]
    fn drop(&mut self) {
        self.tie.post(|| self.lost_wakings());
    }
}

impl<E: Event> fmt::Debug for Scheduled<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pending: Vec<_> = self
            .iter()
            .map(|pending| (pending.time, pending.event.kind()))
            .collect();
        f.debug_struct("Scheduled")
            .field("rate", &self.rate())
            .field("pending", &pending)
            .finish()
    }
}

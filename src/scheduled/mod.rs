//! The component that holds an entity's pending events.

mod clock;
mod compact;
mod detailed;
#[cfg(feature = "serde")]
mod format;
mod overflow;
mod slot;
mod storage;
mod timer;

use std::fmt;

use hecs::Entity;

pub(crate) use clock::{Clock, MAX_RATE, OwnTime};
use compact::Compact;
use storage::Storage;
pub(crate) use timer::Timer;

use crate::{Event, Span, Ticket, Time};

/// The component that holds an entity's pending events and its clock.
///
/// The events live here, not in the scheduler, so they are saved and despawned with their entity.
/// Read them like any component; change them through [`Timers`](crate::Timers). After copying or
/// moving one that is not empty, call [`Scheduler::reindex`](crate::Scheduler::reindex).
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
#[derive(Clone)]
pub struct Scheduled<E: Event> {
    storage: Storage<E>,
}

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
        Some(self.first(kind.into())?.due)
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
    /// [set](crate::Sim::set_rate).
    pub fn rate(&self) -> f64 {
        self.own_clock().map_or(1.0, Clock::rate)
    }

    /// What the entity's clock reads at world time `now`; `now` itself until a rate is set.
    pub fn clock(&self, now: Time) -> Time {
        self.own_time(now).to_time()
    }

    /// The pending events, in the order in which they will fire.
    pub fn iter(&self) -> impl Iterator<Item = Pending<'_, E>> {
        let stopped = self.own_clock().is_some_and(Clock::is_stopped);
        self.in_firing_order().map(move |timer| Pending {
            time: timer.due,
            event: timer.event,
            period: timer.period,
            repeats: timer.repeats,
            held: stopped && timer.own_clock || timer.is_suspended(),
            suspended: timer.is_suspended(),
            source: timer.source,
            ticket: timer.ticket,
        })
    }

    pub(crate) fn own_time(&self, now: Time) -> OwnTime {
        self.own_clock()
            .map_or(OwnTime::from_world(now), |clock| clock.read(now))
    }

    pub(crate) fn remaining_of(&self, timer: &Timer<&E>, now: Time) -> Span {
        match timer.deadline {
            Some(packed) if timer.is_suspended() => Span::from_ticks(packed.ticks() as u64),
            Some(deadline) => deadline.since(self.own_time(now)),
            None => timer.due - now,
        }
    }
}

impl<E: Event> Default for Scheduled<E> {
    #[inline]
    fn default() -> Self {
        Self {
            storage: Storage::Compact(Compact::default()),
        }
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

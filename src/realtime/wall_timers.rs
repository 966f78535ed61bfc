//! Timers that count on the wall clock, and come in as input.

use std::collections::{BTreeMap, HashMap};
use std::{fmt, time::Duration};

use hecs::{Entity, World};

use crate::{Error, Event, Span};

/// With fewer timers than this, those of despawned entities are left until they are due.
const FIRST_SWEEP: usize = 64;

/// One entity's timers on the wall clock. [`Sim::on_wall`](crate::Sim::on_wall) gives them.
///
/// They run whatever the pause, the speed or the entity's rate, and one that is due comes in as an
/// [`input`](crate::Sim::input). They belong to the program: saves do not hold them, and they
/// go on through a load, a seek or a rollback if their entity is in the world that it gives. Those of
/// an entity that has gone are dropped.
///
/// A replay takes its world events from the recording, so while one runs, the calls that would set
/// or cancel the timer of a world event do nothing.
pub struct WallTimers<'a, E: Event> {
    pub(super) table: &'a mut WallTable<E>,
    pub(super) entity: Entity,
    pub(super) now: Duration,
    pub(super) replaying: bool,
}

impl<E: Event> WallTimers<'_, E> {
    /// Gives `event` once, after `delay`, in place of the wall timer of its kind.
    pub fn set_after(&mut self, delay: impl Into<Span>, event: impl Into<E>) {
        self.set(delay.into(), None, event.into());
    }

    /// Gives `event` after `first` and then every `period`, in place of the wall timer of its kind.
    /// If several periods have passed unseen, it comes once, and then keeps its grid.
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
        let period = Duration::from(period.into());
        if period.is_zero() {
            return Err(Error::ZeroPeriod {});
        }
        self.set(first.into(), Some(period), event.into());
        Ok(())
    }

    /// Removes the wall timer of this kind, and says whether there was one.
    pub fn cancel(&mut self, kind: impl Into<E::Kind>) -> bool {
        let (key, table) = ((self.entity, kind.into()), &mut *self.table);
        let Some(&turn) = table.turns.get(&key) else {
            return false;
        };
        if !self.replaying || table.queue[&turn].event.is_system() {
            table.turns.remove(&key);
            table.queue.remove(&turn);
        }
        true
    }

    /// How long the wall timer of this kind has to go.
    pub fn remaining(&self, kind: impl Into<E::Kind>) -> Option<Duration> {
        let (due, _) = self.table.turns.get(&(self.entity, kind.into()))?;
        Some(due.saturating_sub(self.now))
    }

    fn set(&mut self, delay: Span, period: Option<Duration>, event: E) {
        if !self.replaying || event.is_system() {
            let (entity, due) = (self.entity, self.now.saturating_add(delay.into()));
            self.table.insert(
                due,
                WallTimer {
                    entity,
                    period,
                    event,
                },
            );
        }
    }
}

impl<E: Event> fmt::Debug for WallTimers<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("WallTimers");
        out.field("entity", &self.entity).finish_non_exhaustive()
    }
}

struct WallTimer<E> {
    entity: Entity,
    period: Option<Duration>,
    event: E,
}

/// When a timer is due, and a number that keeps those of one moment in the order of their setting.
type Turn = (Duration, u64);

/// The wall timers of all entities.
pub(super) struct WallTable<E: Event> {
    queue: BTreeMap<Turn, WallTimer<E>>,
    turns: HashMap<(Entity, E::Kind), Turn>,
    numbered: u64,
    /// The number of timers at which the next sweep is made.
    sweep_at: usize,
}

impl<E: Event> WallTable<E> {
    pub(super) fn new() -> Self {
        Self {
            queue: BTreeMap::new(),
            turns: HashMap::new(),
            numbered: 0,
            sweep_at: FIRST_SWEEP,
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub(super) fn next_due(&self) -> Option<Duration> {
        self.queue.first_key_value().map(|(&(due, _), _)| due)
    }

    /// Takes the next event that is due by `now`, of an entity that still exists.
    pub(super) fn take_due(&mut self, now: Duration, world: &World) -> Option<(Entity, E)> {
        loop {
            let first = self.queue.first_entry().filter(|it| it.key().0 <= now)?;
            let ((due, _), timer) = first.remove_entry();
            self.turns.remove(&(timer.entity, timer.event.kind()));
            if !world.contains(timer.entity) {
                continue;
            }
            let Some(period) = timer.period else {
                return Some((timer.entity, timer.event));
            };
            let input = (timer.entity, timer.event.clone());
            let late = Duration::from_nanos(((now - due).as_nanos() % period.as_nanos()) as u64);
            self.insert(now.saturating_add(period - late), timer);
            return Some(input);
        }
    }

    /// Drops the timers of despawned entities, whenever the number of timers has doubled.
    pub(super) fn sweep(&mut self, world: &World) {
        self.sweep_at = self.sweep_at.min(2 * self.queue.len() + FIRST_SWEEP);
        if self.queue.len() >= self.sweep_at {
            self.drop_gone(world);
        }
    }

    pub(super) fn drop_gone(&mut self, world: &World) {
        self.queue.retain(|_, timer| world.contains(timer.entity));
        self.turns.retain(|&(entity, _), _| world.contains(entity));
        self.sweep_at = 2 * self.queue.len() + FIRST_SWEEP;
        self.turns.shrink_to(self.sweep_at);
    }

    fn insert(&mut self, due: Duration, timer: WallTimer<E>) {
        self.numbered += 1;
        let turn = (due, self.numbered);
        if let Some(old) = (self.turns).insert((timer.entity, timer.event.kind()), turn) {
            self.queue.remove(&old);
        }
        self.queue.insert(turn, timer);
    }
}

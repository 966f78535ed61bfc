//! Waiting on another entity.
//!
//! A wait is one pending event of the waiter's, due at its timeout or never. What it waits on lists the
//! waiter with that event's ticket. Waking brings the event forward under a new ticket. So an entry
//! whose ticket is no longer pending is dead, however the wait ended, and nobody has to remove it.

use std::collections::VecDeque;

use hecs::{Entity, World};

use super::Sleep;
use crate::{Error, Event, Scheduled, Sim, Span, Ticket};

/// A shorter line is never searched for dead entries.
const SHORT: usize = 8;

/// The component of an entity that has been [waited](Sim::wait) on.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Waiters {
    #[cfg(feature = "serde")]
    version: super::version::Version,
    /// In the order of waiting.
    line: VecDeque<(Entity, Ticket)>,
    /// The line's length after the last search for dead entries, or the least since.
    alive: usize,
}

impl Waiters {
    fn new(line: VecDeque<(Entity, Ticket)>) -> Self {
        Self {
            #[cfg(feature = "serde")]
            version: super::version::Version,
            line,
            alive: 0,
        }
    }

    /// Who has joined the line, first come first, each with the ticket of the event that waits. A wait
    /// lasts as long as that ticket is [pending](Scheduled::iter).
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, Ticket)> {
        self.line.iter().copied()
    }

    fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(VecDeque::new()))
    }
}

impl<E: Event> Sim<E> {
    /// Has `event` fire on `waiter` once: when one of the entities in `on` [wakes](Self::wake_one) it or
    /// is [despawned](Self::despawn), or else after `timeout` on the waiter's clock.
    ///
    /// The event's [`source`](crate::Fired::source) is the entity that ended the wait, and `None` after
    /// a timeout. A wait is a timer: it replaces the waiter's events of its kind, and is cancelled or
    /// replaced like any other. A frozen waiter that is woken hears of it when it thaws.
    ///
    /// ```
    /// # #[cfg(not(feature = "derive"))] fn main() {}
    /// # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Event)]
    /// # enum Game { Take }
    /// # let mut sim = Sim::<Game>::new();
    /// let (chest, inserter) = (sim.spawn(()).entity(), sim.spawn(()).entity());
    /// sim.wait(inserter, &[chest], Span::FOREVER, Game::Take)?;
    /// assert!(sim.step()?.is_none());
    ///
    /// sim.wake_one(chest, GameKind::Take); // something was put into it
    /// assert_eq!(sim.step()?.and_then(|fired| fired.source), Some(chest));
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// If any of the entities has gone.
    pub fn wait(
        &mut self,
        waiter: Entity,
        on: &[Entity],
        timeout: impl Into<Span>,
        event: impl Into<E>,
    ) -> Result<(), Error> {
        if !on.iter().all(|&target| self.world().contains(target)) {
            return Err(Error::NoSuchEntity {});
        }
        let (event, mut timers) = (event.into(), self.on(waiter)?.sent_by(None).on_own_clock());
        timers.cancel(event.kind());
        let ticket = timers.send_after(timeout, event);
        on.iter()
            .try_for_each(|&target| join(self, target, (waiter, ticket)))
    }

    /// Wakes the entity that has [waited](Self::wait) longest on `target` with an event of this kind, and
    /// returns it.
    ///
    /// Kinds let one chest have some who wait for goods and some who wait for room. The call takes
    /// longer for each wait of another kind that it passes.
    pub fn wake_one(&mut self, target: Entity, kind: impl Into<E::Kind>) -> Option<Entity> {
        wake(self, target, Some(kind.into()), 1).1
    }

    /// Wakes all who [wait](Self::wait) on `target` with an event of this kind, in the order of their
    /// waiting, and returns their number.
    pub fn wake_all(&mut self, target: Entity, kind: impl Into<E::Kind>) -> usize {
        wake(self, target, Some(kind.into()), usize::MAX).0
    }
}

fn join<E: Event>(sim: &mut Sim<E>, target: Entity, entry: (Entity, Ticket)) -> Result<(), Error> {
    let world = sim.world_mut();
    let mut waiters = match world.query_one_mut::<&mut Waiters>(target) {
        Ok(waiters) if waiters.line.is_empty() => {
            waiters.line.push_back(entry);
            return Ok(());
        }
        Ok(waiters) => waiters.take(),
        Err(_) => {
            sim.add_built_in(Sleep);
            let waiters = Waiters::new(VecDeque::from([entry]));
            return Ok(sim.world_mut().insert_one(target, waiters)?);
        }
    };
    let line = &mut waiters.line;
    while line.front().is_some_and(|&it| is_dead::<E>(world, it)) {
        line.pop_front();
    }
    // Searching only when the line has doubled keeps the cost for each wait constant.
    if line.len() / 2 > waiters.alive.max(SHORT) {
        line.retain(|&it| !is_dead::<E>(world, it));
        waiters.alive = line.len();
    }
    line.push_back(entry);
    store(world, target, waiters);
    Ok(())
}

/// Wakes up to `most` of those who wait with this kind, or with any. Returns their number and the last.
pub(super) fn wake<E: Event>(
    sim: &mut Sim<E>,
    target: Entity,
    kind: Option<E::Kind>,
    most: usize,
) -> (usize, Option<Entity>) {
    let (world, scheduler) = sim.parts();
    let mut waiters = match world.query_one_mut::<&mut Waiters>(target) {
        Ok(waiters) if !waiters.line.is_empty() => waiters.take(),
        _ => return (0, None),
    };
    let (mut count, mut last, mut passed) = (0, None, Vec::new());
    while count < most
        && let Some((waiter, ticket)) = waiters.line.pop_front()
    {
        match world.query_one_mut::<Option<&mut Scheduled<E>>>(waiter) {
            Ok(Some(scheduled)) => match scheduled.event(ticket).map(Event::kind) {
                Some(own) if kind.is_none_or(|kind| kind == own) => {
                    scheduler
                        .on_component(waiter, scheduled)
                        .bring_forward(ticket, target);
                    (count, last) = (count + 1, Some(waiter));
                }
                Some(_) => passed.push((waiter, ticket)),
                None => {}
            },
            Ok(None) => passed.push((waiter, ticket)),
            Err(_) => {}
        }
    }
    passed
        .into_iter()
        .rev()
        .for_each(|it| waiters.line.push_front(it));
    store(world, target, waiters);
    (count, last)
}

/// A waiter whose `Scheduled` is out of the world keeps its place until that is put back.
fn is_dead<E: Event>(world: &mut World, (waiter, ticket): (Entity, Ticket)) -> bool {
    match world.query_one_mut::<Option<&Scheduled<E>>>(waiter) {
        Ok(scheduled) => scheduled.is_some_and(|it| it.event(ticket).is_none()),
        Err(_) => true,
    }
}

fn store(world: &mut World, target: Entity, mut waiters: Waiters) {
    let length = waiters.line.len();
    waiters.alive = waiters.alive.min(length);
    if waiters.line.capacity() > 4 * length.max(SHORT) {
        waiters.line.shrink_to(2 * length);
    }
    if let Ok(place) = world.query_one_mut::<&mut Waiters>(target) {
        *place = waiters;
    }
}

//! Waiting on another entity.
//!
//! A wait is one pending event of the waiter's, due at its timeout or never. What it waits on lists the
//! waiter with that event's ticket. Waking brings the event forward under a new ticket. So an entry
//! whose ticket is no longer pending is dead, however the wait ended, and nobody has to remove it.
//!
//! An event that `wake_one` has woken is marked. If it is cancelled, despawned or held before it fires,
//! the kernel notes that, and the waking goes to the next in line.

use std::collections::VecDeque;

use hashbrown::HashSet;
use hecs::{Entity, Satisfies, World};

use super::Sleep;
use super::unloaded::{Unloaded, keep_waking};
use crate::scheduled::Tie;
use crate::{Error, Event, Scheduled, Sim, Span, Ticket};

/// A shorter line is never searched for dead entries.
const SHORT: usize = 8;

/// The component of an entity that has been [waited](Sim::wait) on.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Waiters {
    #[cfg(feature = "serde")]
    version: crate::versioned::Version,
    line: Line,
    /// The line's length after the last search for dead entries, or the least since.
    alive: usize,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) tie: Tie,
}

/// In the order of waiting.
pub(super) type Line = VecDeque<(Entity, Ticket)>;

impl Drop for Waiters {
    fn drop(&mut self) {
        self.tie.post(|| std::mem::take(&mut self.line));
    }
}

impl Waiters {
    /// Who has joined the line, first come first, each with the ticket of the event that waits. A wait
    /// lasts as long as that ticket is [pending](Scheduled::iter).
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, Ticket)> {
        self.line.iter().copied()
    }
}

impl<E: Event> Sim<E> {
    /// Has `event` fire on `waiter` once: when one of the entities in `on` [wakes](Self::wake_one) it or
    /// is [despawned](Self::despawn), or else after `timeout` on the waiter's clock.
    ///
    /// The event's [`source`](crate::Fired::source) is the entity that ended the wait, and `None` after
    /// a timeout. A wait is a timer: it replaces the waiter's events of its kind, and is cancelled or
    /// replaced like any other. A waiter that is woken while it is held or unloaded hears of it when it
    /// goes on.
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
    /// returns it. If that event is cancelled or despawned before it fires, the next is woken.
    ///
    /// Those that are suspended, frozen or stopped keep their places, and hold up nobody. If there are
    /// no others, they are woken, but only the first of each frozen group.
    ///
    /// Kinds let one chest have some who wait for goods and some who wait for room. The call takes
    /// longer for each wait that it passes.
    pub fn wake_one(&mut self, target: Entity, kind: impl Into<E::Kind>) -> Option<Entity> {
        // Nearly always the first in line is the one, and the line need not be taken out.
        let (kind, (world, scheduler)) = (kind.into(), self.parts());
        let waiters = world.query_one_mut::<&mut Waiters>(target).ok()?;
        if waiters.line.capacity() <= 4 * SHORT {
            let (first @ (waiter, ticket), alive) = (waiters.line.pop_front()?, waiters.alive);
            waiters.alive = alive.min(waiters.line.len());
            if let Ok(scheduled) = world.query_one_mut::<&mut Scheduled<E>>(waiter)
                && scheduled.event(ticket).is_some_and(|it| it.kind() == kind)
                && !scheduled.holds(ticket)
            {
                (scheduler.on_component(waiter, scheduled)).bring_forward(ticket, target, true);
                return Some(waiter);
            }
            let waiters = world.query_one_mut::<&mut Waiters>(target).ok()?;
            waiters.line.push_front(first);
            waiters.alive = alive;
        }
        let mut line = take_line(self.world_mut(), target)?;
        let woken = wake_first(self, target, &mut line, kind, None);
        store(self.world_mut(), target, line);
        woken
    }

    /// Wakes all who [wait](Self::wait) on `target` with an event of this kind, in the order of their
    /// waiting, and returns their number.
    pub fn wake_all(&mut self, target: Entity, kind: impl Into<E::Kind>) -> usize {
        let Some(mut line) = take_line(self.world_mut(), target) else {
            return 0;
        };
        let count = wake_each(self, target, &mut line, Some(kind.into()));
        store(self.world_mut(), target, line);
        count
    }
}

fn join<E: Event>(sim: &mut Sim<E>, target: Entity, entry: (Entity, Ticket)) -> Result<(), Error> {
    let world = sim.world_mut();
    let (mut line, alive) = match world.query_one_mut::<&mut Waiters>(target) {
        Ok(waiters) if waiters.line.is_empty() => {
            waiters.line.push_back(entry);
            return Ok(());
        }
        Ok(waiters) => (std::mem::take(&mut waiters.line), waiters.alive),
        Err(_) => {
            sim.add_built_in(Sleep);
            let waiters = Waiters {
                #[cfg(feature = "serde")]
                version: crate::versioned::Version,
                line: Line::from([entry]),
                alive: 0,
                tie: sim.scheduler().tie(target),
            };
            return Ok(sim.world_mut().insert_one(target, waiters)?);
        }
    };
    let is_dead = |world: &mut World, entry| matches!(look_up::<E>(world, entry), Wait::Over);
    while line.front().is_some_and(|&it| is_dead(world, it)) {
        line.pop_front();
    }
    // Searching only when the line has doubled keeps the cost for each wait constant.
    if line.len() / 2 > alive.max(SHORT) {
        line.retain(|&it| !is_dead(world, it));
        world.query_one_mut::<&mut Waiters>(target)?.alive = line.len();
    }
    line.push_back(entry);
    store(world, target, line);
    Ok(())
}

/// What has become of an entry of a line.
enum Wait<'a, E: Event> {
    Pending(&'a mut Scheduled<E>, E::Kind),
    /// The waiter's `Scheduled` is out of the world. It keeps its place until that is put back.
    Unloaded,
    Over,
}

#[inline]
fn look_up<E: Event>(world: &mut World, (waiter, ticket): (Entity, Ticket)) -> Wait<'_, E> {
    match world.query_one_mut::<(Option<&mut Scheduled<E>>, Satisfies<&Unloaded>)>(waiter) {
        Ok((Some(scheduled), is_stand_in)) => match scheduled.event(ticket).map(Event::kind) {
            Some(kind) => Wait::Pending(scheduled, kind),
            None if is_stand_in => Wait::Unloaded,
            None => Wait::Over,
        },
        Ok((None, _)) => Wait::Unloaded,
        Err(_) => Wait::Over,
    }
}

/// Wakes the first of this kind who can run. If none can, nobody knows who will be the first to, so it
/// wakes one for each thing that holds any, except for those in the group that `held_by` leads.
#[inline]
fn wake_first<E: Event>(
    sim: &mut Sim<E>,
    target: Entity,
    line: &mut Line,
    kind: E::Kind,
    held_by: Option<Entity>,
) -> Option<Entity> {
    let (world, scheduler) = sim.parts();
    let (mut passed, mut woken, mut has_held) = (Vec::new(), None, false);
    while woken.is_none()
        && let Some(entry @ (waiter, ticket)) = line.pop_front()
    {
        match look_up::<E>(world, entry) {
            Wait::Pending(scheduled, own) if own == kind && !scheduled.holds(ticket) => {
                (scheduler.on_component(waiter, scheduled)).bring_forward(ticket, target, true);
                woken = Some(waiter);
            }
            Wait::Pending(_, own) if own != kind => passed.push(entry),
            Wait::Over => {}
            _ => {
                has_held = true;
                passed.push(entry);
            }
        }
    }
    passed.into_iter().rev().for_each(|it| line.push_front(it));
    match woken {
        None if has_held => wake_held(sim, target, line, kind, held_by),
        woken => woken,
    }
}

#[cold]
fn wake_held<E: Event>(
    sim: &mut Sim<E>,
    target: Entity,
    line: &mut Line,
    kind: E::Kind,
    held_by: Option<Entity>,
) -> Option<Entity> {
    let (world, scheduler) = sim.parts();
    let (mut holders, mut first) = (HashSet::new(), None);
    let is_with_it =
        |it: &Scheduled<E>| (it.lag().stages().iter()).any(|it| Some(it.leader) == held_by);
    line.retain(
        |&entry @ (waiter, ticket)| match look_up::<E>(world, entry) {
            Wait::Pending(scheduled, own)
                if own == kind
                    && !is_with_it(scheduled)
                    && holders.insert(holder(waiter, scheduled, ticket)) =>
            {
                (scheduler.on_component(waiter, scheduled)).bring_forward(ticket, target, true);
                first = first.or(Some(waiter));
                false
            }
            Wait::Unloaded => {
                keep_waking(world, entry, target, Some(format!("{kind:?}")), 1);
                true
            }
            _ => true,
        },
    );
    first
}

/// The leader of the frozen group that alone holds the event, or else the waiter itself.
fn holder<E: Event>(waiter: Entity, scheduled: &Scheduled<E>, ticket: Ticket) -> Entity {
    let timer = scheduled
        .timer(ticket)
        .filter(|_| scheduled.clock_rate() > 0.0);
    (timer.and_then(|timer| scheduled.lag().frozen_by(timer.depth))).unwrap_or(waiter)
}

/// An event that was woken is held before it could fire, so another waiter is woken too.
pub(crate) fn pass_on_held<E: Event>(sim: &mut Sim<E>, waiter: Entity, ticket: Ticket) {
    let world = sim.world_mut();
    if let Ok(scheduled) = world.query_one_mut::<&Scheduled<E>>(waiter)
        && let Some(timer) = scheduled.timer(ticket)
        && let (true, Some(target)) = (timer.is_woken && scheduled.is_held(&timer), timer.source)
        && let (kind, held_by) = (timer.event.kind(), holder(waiter, scheduled, ticket))
        && let Some(mut line) = take_line(world, target)
    {
        let next = wake_first(sim, target, &mut line, kind, Some(held_by));
        store(sim.world_mut(), target, line);
        if let (Some(_), Ok(mut timers)) = (next, sim.on(waiter)) {
            timers.forget_waking(ticket);
        }
    }
}

/// Wakes all who wait with this kind, or with any, and returns their number.
fn wake_each<E: Event>(
    sim: &mut Sim<E>,
    target: Entity,
    line: &mut Line,
    kind: Option<E::Kind>,
) -> usize {
    let ((world, scheduler), mut count) = (sim.parts(), 0);
    line.retain(
        |&entry @ (waiter, ticket)| match look_up::<E>(world, entry) {
            Wait::Pending(scheduled, own) if kind.is_none_or(|kind| kind == own) => {
                (scheduler.on_component(waiter, scheduled)).bring_forward(ticket, target, false);
                count += 1;
                false
            }
            Wait::Pending(..) => true,
            Wait::Unloaded => {
                keep_waking(
                    world,
                    entry,
                    target,
                    kind.map(|it| format!("{it:?}")),
                    u32::MAX,
                );
                true
            }
            Wait::Over => false,
        },
    );
    count
}

/// For a target that is being despawned.
pub(super) fn wake_every_kind<E: Event>(sim: &mut Sim<E>, target: Entity) {
    if let Some(line) = take_line(sim.world_mut(), target) {
        wake_line(sim, target, line);
    }
}

pub(super) fn wake_line<E: Event>(sim: &mut Sim<E>, target: Entity, mut line: Line) {
    wake_each(sim, target, &mut line, None);
}

/// Takes the line out, so that the world can be changed beside it. `None` if it is empty.
#[inline]
fn take_line(world: &mut World, target: Entity) -> Option<Line> {
    let waiters = world.query_one_mut::<&mut Waiters>(target).ok()?;
    (!waiters.line.is_empty()).then(|| std::mem::take(&mut waiters.line))
}

fn store(world: &mut World, target: Entity, mut line: Line) {
    if line.capacity() > 4 * line.len().max(SHORT) {
        line.shrink_to(2 * line.len());
    }
    if let Ok(waiters) = world.query_one_mut::<&mut Waiters>(target) {
        (waiters.alive, waiters.line) = (waiters.alive.min(line.len()), line);
    }
}

//! Steps whose handler is given its entity's components by the look-up that has checked the event.

use std::ops::ControlFlow;

use hecs::{Entity, Query, World};

use super::ledger::{Ledger, Run, entity_of};
use super::read_ahead::{ReadAhead, is_cold};
use super::{Scheduler, Timers, check_query};
use crate::calendar::Entry;
use crate::event::bit;
use crate::prefetch::prefetch;
use crate::ticket::Rank;
use crate::{Error, Event, Fired, Scheduled, Ticket, Time};

/// After so many events in a row, more are likely to follow.
const STREAK: u64 = 16;

/// The first entry of the calendar, whose event may be gone.
#[derive(Clone, Copy)]
pub(crate) struct Due {
    pub(crate) time: Time,
    pub(crate) entity: Entity,
    pub(crate) ticket: Ticket,
}

impl Due {
    #[inline(always)]
    pub(super) fn of(entry: &Entry) -> Self {
        Self {
            time: Time::from_ticks(entry.time),
            entity: entity_of(entry),
            ticket: Rank(entry.rank).ticket(),
        }
    }
}

impl<E: Event> Scheduler<E> {
    /// [`Sim::step_with`](crate::Sim::step_with) for a bare scheduler.
    ///
    /// # Errors
    ///
    /// As for that.
    #[inline]
    pub fn step_with<Q: Query>(
        &mut self,
        world: &mut World,
        limit: Time,
        mut handle: impl FnMut(Fired<E>, Timers<'_, E>, Q::Item<'_>) -> Option<Fired<E>>,
    ) -> Result<Option<Fired<E>>, Error> {
        check_query::<E, Q>()?;
        loop {
            if let Some(fired) =
                self.handle_plain::<Q>(world, limit, |it| it.has_late(), 0, &mut handle)
            {
                return Ok(Some(fired));
            }
            let Some(fired) = self.step_not_inlined(world, limit)? else {
                return Ok(None);
            };
            if let Some(fired) = self.offer::<Q>(world, fired, &mut handle) {
                return Ok(Some(fired));
            }
        }
    }

    /// Hands out events until one is given back, or a whole step is needed: because the scheduler
    /// `is_busy`, the event has a bit of `wanted`, its entity does not match, or nothing is due.
    #[inline(always)]
    pub(crate) fn handle_plain<Q: Query>(
        &mut self,
        world: &mut World,
        limit: Time,
        is_busy: impl Fn(&mut Self) -> bool,
        wanted: u64,
        handle: &mut impl FnMut(Fired<E>, Timers<'_, E>, Q::Item<'_>) -> Option<Fired<E>>,
    ) -> Option<Fired<E>> {
        let mut hand_out = std::convert::identity(
            #[inline(always)]
            |scheduler: &mut Self,
             due: Due,
             (scheduled, item): (&mut Scheduled<E>, Q::Item<'_>)| {
                if wanted != 0
                    && scheduled
                        .event(due.ticket)
                        .is_some_and(|it| wanted & bit(it) != 0)
                {
                    return ControlFlow::Break(None);
                }
                let fired = scheduler.fire(due, scheduled);
                match fired
                    .and_then(|it| handle(it, scheduler.on_component(due.entity, scheduled), item))
                {
                    None if !is_busy(scheduler) => ControlFlow::Continue(()),
                    fired => ControlFlow::Break(fired),
                }
            },
        );
        (!is_busy(self)).then_some(())?;
        // A view finds an entity five times as fast, but takes time to make, and bars reading ahead.
        let streak = if self.read_ahead.may_matter(world) {
            u64::MAX
        } else {
            STREAK
        };
        for _ in 0..streak {
            let due = self.peek(limit, |ahead, batch, run| {
                ahead.fetch::<E>(batch, run, world)
            })?;
            let found = world
                .query_one_mut::<(&mut Scheduled<E>, Q)>(due.entity)
                .ok()?;
            if let ControlFlow::Break(fired) = hand_out(self, due, found) {
                return fired;
            }
        }
        let (entities, mut view) = (world.len(), world.view_mut::<(&mut Scheduled<E>, Q)>());
        loop {
            let due = self.peek_due(limit, entities, |batch| {
                (batch.iter().rev())
                    .for_each(|it| _ = view.get_mut(entity_of(it)).map(|it| prefetch(it.0)));
            })?;
            if let ControlFlow::Break(fired) = hand_out(self, due, view.get_mut(due.entity)?) {
                return fired;
            }
        }
    }

    /// Gives the event back unless `handle` takes it.
    #[inline(never)]
    pub(crate) fn offer<Q: Query>(
        &mut self,
        world: &mut World,
        fired: Fired<E>,
        handle: &mut impl FnMut(Fired<E>, Timers<'_, E>, Q::Item<'_>) -> Option<Fired<E>>,
    ) -> Option<Fired<E>> {
        match self.on_query::<Q>(world, fired.entity) {
            Ok((timers, item)) => handle(fired, timers, item),
            Err(_) => Some(fired),
        }
    }

    /// The first entry, if it is due by `limit`, and the step needs neither to sweep nor to look for a stall.
    #[inline(always)]
    fn peek(
        &mut self,
        limit: Time,
        show: impl FnOnce(&mut ReadAhead, &[Entry], &Run),
    ) -> Option<Due> {
        let (Ledger { calendar, run, .. }, ahead) = (&mut self.ledger, &mut self.read_ahead);
        (run.instant_count <= run.instant_limit && self.sweeper.rests(calendar)).then_some(())?;
        let entry = calendar.peek_and_show(|batch| show(ahead, batch, run))?;
        (entry.time <= limit.ticks()).then(|| Due::of(&entry))
    }

    /// The first entry, if it is due by `limit` and can be [fired](Self::fire) without the world. `show` is
    /// given the entities that are due next if they have likely left the cache, among so many `entities`.
    #[inline(always)]
    pub(crate) fn peek_due(
        &mut self,
        limit: Time,
        entities: u32,
        show: impl FnOnce(&[Entry]),
    ) -> Option<Due> {
        self.peek(limit, |_, batch, run| {
            if is_cold(batch, run, entities) {
                show(batch);
            }
        })
    }

    /// Takes the entry that was peeked at, and fires its event unless that is gone.
    #[inline(always)]
    pub(crate) fn fire(&mut self, due: Due, scheduled: &mut Scheduled<E>) -> Option<Fired<E>> {
        self.end_effects();
        self.first_effect = self.next_order();
        self.ledger.fire(due, scheduled)
    }
}

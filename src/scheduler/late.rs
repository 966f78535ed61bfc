//! Firing the events of groups that are [behind](crate::scheduled::Lag).
//!
//! An event is *late* if it fires after the time that it has in its group. At a high speed many of
//! them share one tick of the world, and must still fire in the order of their own times. The calendar
//! knows only ticks and ranks, so they have a heap of their own, and go first in their tick.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hecs::{Entity, World};

use super::Scheduler;
use super::ledger::Ledger;
use crate::scheduled::GroupTimes;
use crate::scheduled::{Lag, Timer};
use crate::ticket::Rank;
use crate::{Error, Event, Fired, Scheduled, Time};

/// No heap smaller than this is cleared of dead entries.
const FLOOR: usize = 256;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// The world's time, then each earlier time that it has in a group, then `NEVER`.
    times: Vec<Time>,
    rank: Rank,
    entity: Entity,
}

impl Entry {
    /// `None` unless the event is late, and will fire.
    fn new<E: Event>(entity: Entity, lag: &Lag, timer: &Timer<&E>) -> Option<Self> {
        let world = lag.world_time(timer.depth, timer.due);
        if world == timer.due || world == Time::NEVER {
            return None;
        }
        let groups = lag.group_times(timer.depth, timer.due);
        let mut times = vec![world];
        times.extend(groups.iter().map(|&(_, time)| time));
        times.dedup();
        times.push(Time::NEVER);
        let rank = Rank::new(timer.ticket, timer.event);
        Some(Self {
            times,
            rank,
            entity,
        })
    }

    fn is_live<E: Event>(&self, world: &World) -> bool {
        let Ok(scheduled) = world.get::<&Scheduled<E>>(self.entity) else {
            return false;
        };
        let timer = scheduled.timer(self.rank.ticket());
        let entry = timer.and_then(|timer| Self::new(self.entity, scheduled.lag(), &timer));
        entry.as_ref() == Some(self)
    }
}

#[derive(Default)]
pub(super) struct Late {
    /// Set while the heap has an entry, or the mailbox has group times.
    pub(super) is_active: bool,
    heap: BinaryHeap<Reverse<Entry>>,
    /// The heap's length after it was last cleared of dead entries.
    live: usize,
    /// The group times of the last late event.
    last: GroupTimes,
}

impl Late {
    /// The world's time and the rank of the next late event.
    pub(super) fn next<E: Event>(&mut self, world: &World) -> Option<(Time, Rank)> {
        if self.heap.len() > 2 * self.live + FLOOR {
            let mut entries = std::mem::take(&mut self.heap).into_sorted_vec();
            entries.dedup();
            entries.retain(|entry| entry.0.is_live::<E>(world));
            (self.live, self.heap) = (entries.len(), entries.into());
        }
        while !self.heap.peek()?.0.is_live::<E>(world) {
            self.heap.pop();
        }
        (self.heap.peek()).map(|Reverse(entry)| (entry.times[0], entry.rank))
    }
}

impl<E: Event> Ledger<E> {
    /// Indexes any event of an entity with this lag.
    #[inline]
    pub(super) fn index_timer(&mut self, entity: Entity, lag: &Lag, timer: &Timer<&E>) {
        match timer.depth {
            0 => self.index(entity, timer.due, Rank::new(timer.ticket, timer.event)),
            _ => self.index_in_group(entity, lag, timer),
        }
    }

    #[inline(never)]
    fn index_in_group(&mut self, entity: Entity, lag: &Lag, timer: &Timer<&E>) {
        if let Some(entry) = Entry::new(entity, lag, timer) {
            self.late.heap.push(Reverse(entry));
            (self.late.is_active, self.sim_state.has_more_to_do) = (true, true);
        } else {
            let due = lag.world_time(timer.depth, timer.due);
            self.index(entity, due, Rank::new(timer.ticket, timer.event));
        }
    }

    pub(super) fn set_group_times(&mut self, times: GroupTimes) {
        self.late.is_active = !times.is_empty() || !self.late.heap.is_empty();
        self.sim_state.has_more_to_do |= self.late.is_active;
        *self.mailbox.group_times() = times;
    }
}

impl<E: Event> Scheduler<E> {
    /// Whether a step must look for late events.
    #[inline]
    pub(crate) fn has_late(&self) -> bool {
        self.ledger.late.is_active
    }

    /// The times of the groups within which the present handler runs.
    pub(crate) fn group_times(&self) -> GroupTimes {
        match self.has_late() {
            true => self.ledger.mailbox.group_times().clone(),
            false => Vec::new(),
        }
    }

    pub(crate) fn set_group_times(&mut self, times: GroupTimes) {
        self.ledger.set_group_times(times);
    }

    /// Fires the next event if it is a late one, and is due by `limit`.
    #[inline(never)]
    pub(super) fn step_late(
        &mut self,
        world: &mut World,
        limit: Time,
    ) -> Result<Option<Fired<E>>, Error> {
        self.end_handling();
        self.first_effect = self.next_order();
        let Some((time, rank)) = self.ledger.late.next::<E>(world) else {
            return Ok(None);
        };
        self.sweeper.step::<E>(&mut self.ledger.calendar, world);
        if time > limit || (self.next_in_calendar(world)).is_some_and(|(other, _)| other < time) {
            return Ok(None);
        }
        let (ledger, ticket) = (&mut self.ledger, rank.ticket());
        let entity = ledger.late.heap.peek().expect("`next` found it").0.entity;
        let scheduled = world.query_one_mut::<&mut Scheduled<E>>(entity)?;
        let timer = scheduled.timer(ticket).expect("its entry is live");
        let (due, times) = (
            timer.due,
            scheduled.lag().group_times(timer.depth, timer.due),
        );
        if times != ledger.late.last {
            // Time has gone on in the group, so this is no loop in zero time.
            (ledger.run.instant_count, ledger.late.last) = (0, times.clone());
        } else if ledger.run.instant_count > ledger.run.instant_limit {
            return Err(ledger.run.stall(entity, timer.event));
        }
        ledger.late.heap.pop();
        let next = ledger.run.next_ticket(ticket.is_system());
        let firing = (scheduled.fire_late(ticket, due, next)).expect("its entry is live");
        ledger.run.begin(time, entity, ticket);
        ledger.sim_state.ticket = ticket;
        ledger.set_group_times(times);
        *ledger.mailbox.sender() = Some((ticket, scheduled.lag().clone()));
        if let Some(again) = scheduled.timer(next) {
            ledger.run.ticket(next.is_system());
            ledger.index_timer(entity, scheduled.lag(), &again);
        }
        Ok(Some(Fired {
            time: ledger.run.now,
            entity,
            source: firing.source,
            ticket,
            event: firing.event,
        }))
    }
}

//! The state of a run that is not in any component, and the index of the events that are.

use std::sync::Arc;

use hecs::Entity;

use super::late::Late;
use super::sim_state::SimState;
use super::stepping::Due;
use crate::calendar::{Calendar, Entry};
use crate::scheduled::Mailbox;
use crate::scheduled::Timer;
use crate::ticket::Rank;
use crate::{Error, Event, Fired, Scheduled, Ticket, Time};

/// All that a checkpoint holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Run {
    pub(super) now: Time,
    /// The last order number given to a world event, and to a system event.
    pub(super) world_order: u64,
    pub(super) system_order: u64,
    pub(super) world_events: u64,
    pub(super) fingerprint: u64,
    /// The entity of the world event that is being handled.
    pub(super) source: Option<Entity>,
    pub(super) instant_limit: u64,
    /// World events that handlers have scheduled for `now`, at `now`.
    pub(super) instant_count: u64,
}

impl Default for Run {
    fn default() -> Self {
        Self {
            now: Time::ZERO,
            world_order: 0,
            system_order: 0,
            world_events: 0,
            fingerprint: GOLDEN_RATIO,
            source: None,
            instant_limit: 10_000_000,
            instant_count: 0,
        }
    }
}

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

impl Run {
    #[inline]
    pub(super) fn ticket(&mut self, system: bool) -> Ticket {
        let order = if system {
            &mut self.system_order
        } else {
            &mut self.world_order
        };
        *order += 1;
        Ticket::new(*order, system)
    }

    /// What [`ticket`](Self::ticket) would give.
    #[inline]
    pub(super) fn next_ticket(&self, system: bool) -> Ticket {
        let order = if system {
            self.system_order
        } else {
            self.world_order
        };
        Ticket::new(order + 1, system)
    }

    #[inline]
    pub(super) fn advance_to(&mut self, time: Time) {
        if time > self.now {
            self.now = time;
            self.instant_count = 0;
        }
    }

    /// The error for a loop in zero time, of which this is the next event. Renews the allowance.
    #[cold]
    pub(super) fn stall(&mut self, entity: Entity, event: &impl Event) -> Error {
        self.instant_count = 0;
        Error::Stalled {
            time: self.now,
            entity,
            kind: format!("{:?}", event.kind()),
        }
    }

    /// Notes that an event fires, and is handled from here on.
    #[inline]
    pub(super) fn begin(&mut self, time: Time, entity: Entity, ticket: Ticket) {
        self.advance_to(time);
        if ticket.is_system() {
            self.instant_count = 0;
        } else {
            self.source = Some(entity);
            self.world_events = self.world_events.wrapping_add(1);
            self.fingerprint = mix(mix(self.fingerprint, time.ticks()), ticket.order());
        }
    }
}

/// Fixed for ever: fingerprints are compared across releases.
#[inline]
fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash ^ word).wrapping_mul(GOLDEN_RATIO);
    product ^ product >> 32
}

/// Every event that is not due `NEVER` has an entry in the calendar with its time, rank and stamp.
/// That of a late event is in [`Late`] instead. The calendar may hold any number of other entries, which are dead or duplicates.
pub(super) struct Ledger<E: Event> {
    pub(super) run: Run,
    pub(super) calendar: Calendar,
    pub(super) late: Late,
    pub(super) sim_state: SimState<E>,
    pub(super) mailbox: Arc<Mailbox>,
    /// An event has fallen due while its `Scheduled` was out of the world.
    pub(super) has_missed: bool,
}

/// The world usually goes too, and nobody is left to hear of that.
impl<E: Event> Drop for Ledger<E> {
    fn drop(&mut self) {
        self.mailbox.listen(false);
    }
}

impl<E: Event> Ledger<E> {
    /// Stores and indexes an event that has just been started, at the `present` of its depth.
    #[inline(always)]
    pub(super) fn store(
        &mut self,
        entity: Entity,
        scheduled: &mut Scheduled<E>,
        timer: Timer<E>,
        present: Time,
    ) {
        self.count_if(timer.due == present, timer.ticket);
        self.index_timer(entity, scheduled.lag(), &timer.as_ref());
        scheduled.insert(timer);
    }

    /// Takes the first entry, and fires its event unless that is gone.
    #[inline(always)]
    pub(super) fn fire(&mut self, due: Due, scheduled: &mut Scheduled<E>) -> Option<Fired<E>> {
        let Due {
            time,
            entity,
            ticket,
        } = due;
        self.calendar.advance();
        let next = self.run.next_ticket(ticket.is_system());
        let firing = scheduled.fire(ticket, time, next)?;
        self.run.begin(time, entity, ticket);
        self.sim_state.ticket = ticket;
        if let Some(due) = firing.again {
            self.rearm(entity, due, Rank::new(next, &firing.event));
        }
        Some(Fired {
            time,
            entity,
            source: firing.source,
            ticket,
            event: firing.event,
        })
    }

    /// Drops the first entry, whose entity has no `Scheduled`.
    #[cold]
    pub(super) fn pass_absent(&mut self, entity_exists: bool) {
        self.has_missed |= entity_exists;
        self.calendar.advance();
    }

    #[inline(always)]
    fn count_if(&mut self, is_due_now: bool, ticket: Ticket) {
        if is_due_now && self.run.source.is_some() && !ticket.is_system() {
            self.run.instant_count = self.run.instant_count.saturating_add(1);
        }
    }

    /// Indexes an event that has just been given its ticket.
    #[inline(always)]
    pub(super) fn schedule(&mut self, entity: Entity, due: Time, rank: Rank) {
        self.count_if(due == self.run.now, rank.ticket());
        self.index(entity, due, rank);
    }

    #[inline(always)]
    pub(super) fn index(&mut self, entity: Entity, due: Time, rank: Rank) {
        if due != Time::NEVER {
            self.calendar.push(entry(entity, due, rank));
        }
    }

    /// Indexes the next firing of the event that fires now, which has taken the
    /// [next ticket](Run::next_ticket).
    #[inline(always)]
    pub(super) fn rearm(&mut self, entity: Entity, due: Time, rank: Rank) {
        self.run.ticket(rank.ticket().is_system());
        if due != Time::NEVER {
            let period = due.ticks().wrapping_sub(self.run.now.ticks());
            (self.calendar).push_periodic(entry(entity, due, rank), period);
        }
    }
}

#[inline(always)]
fn entry(entity: Entity, due: Time, rank: Rank) -> Entry {
    Entry {
        time: due.ticks(),
        rank: rank.0,
        item: entity.to_bits().get(),
    }
}

/// Whose event an entry stands for.
#[inline]
pub(crate) fn entity_of(entry: &Entry) -> Entity {
    Entity::from_bits(entry.item).expect("`entry` stored an entity's bits")
}

//! When a member is visited next, for tools that only read a `Sim`.

use hecs::Entity;

use super::roster::Roster;
use crate::{Event, Scheduled, Sim, Time};

/// A member's next visit in one of its cohorts. `K` is the [kind](Event::Kind) of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NextVisit<K> {
    /// The cohort.
    pub cohort: Entity,
    /// The kind of the cohort's event.
    pub kind: K,
    /// The beat at which it is due. [`Time::NEVER`] while it sleeps or is held.
    pub time: Time,
}

/// An entity's next visit in each cohort that it is a member of, soonest first.
pub fn next_visits<E: Event>(sim: &Sim<E>, member: Entity) -> Vec<NextVisit<E::Kind>> {
    let mut cohorts = sim.world().query::<(Entity, &Roster<E>, &Scheduled<E>)>();
    let visits = cohorts.iter().filter_map(|(cohort, roster, scheduled)| {
        let slot = (roster.slot_of(member)).filter(|_| sim.world().contains(member))?;
        let kind = roster.event.kind();
        // A member that a handler left out waits for the cohort's next event.
        let soonest = scheduled.due(kind).unwrap_or(Time::NEVER);
        let time = roster.due(slot, sim.now()).max(soonest);
        Some(NextVisit { cohort, kind, time })
    });
    let mut visits: Vec<_> = visits.collect();
    visits.sort_by_key(|visit| (visit.time, visit.cohort));
    visits
}

impl<E> Roster<E> {
    /// The time of the member's beat in the wheel.
    fn due(&self, slot: u32, now: Time) -> Time {
        let deadline = self.members[slot as usize].deadline;
        if deadline == Time::NEVER {
            return Time::NEVER;
        }
        let soonest = self.wheel.base() + u64::from(!self.wheel.is_due(slot));
        let reading = (self.beats).reading(self.beats.last_by(deadline).max(soonest));
        (self.beats.clock).map_or_else(|| reading.to_time(), |clock| clock.due(reading, now))
    }
}

use std::ops::{Index, IndexMut};

use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::Table;
use crate::scheduled::{OwnClock, OwnTime};
use crate::{Span, Ticket, Time};

/// The end of a list, or no station.
pub(crate) const NONE: u32 = u32::MAX;

/// A client on its way through the network, or one request for a station's servers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) entity: Entity,
    pub(crate) role: Role,
    pub(crate) phase: Phase,
    /// Whether `timer` is pending on `entity` rather than on the station.
    pub(crate) hosts_timer: bool,
    /// Whether `work` and `left` hold this visit's service yet.
    pub(crate) drawn: bool,
    /// Whether its latest visit ended without service.
    pub(crate) lost: bool,
    /// Whether it has been ousted once already in the step in hand.
    #[serde(skip)]
    pub(crate) overflowed: bool,
    pub(crate) class: u16,
    pub(crate) station: u32,
    /// The station that it is blocked on.
    pub(crate) target: u32,
    /// Its `Left` notices that are yet to be heard. Only the last of them counts.
    pub(crate) exits: u32,
    pub(crate) previous: u32,
    pub(crate) next: u32,
    /// Its index in its station's `seated`, while it is there.
    #[serde(skip)]
    pub(crate) seat: u32,
    pub(crate) units: u32,
    pub(crate) priority: i32,
    pub(crate) number: u64,
    pub(crate) entered: Time,
    pub(crate) arrived: Time,
    /// When it began to wait or to be served; in shared service, by the station's `shared_clock`.
    pub(crate) since: Time,
    pub(crate) waited: Span,
    pub(crate) work: Span,
    /// The service that remained at `since`, or at the station's last change of rate if that is later.
    pub(crate) left: Span,
    /// The end of its patience while it waits, and of its service while it is served.
    pub(crate) timer: Option<Ticket>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// A client whose entity the network spawned, and will despawn.
    Spawned,
    /// A client whose entity is the user's.
    Guest,
    /// One request, which follows no route.
    Claim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    Vacant,
    /// In the network, but at no station.
    Between,
    Waiting,
    Serving,
    /// Served, and still holding its servers.
    Finished,
    /// As `Finished`, and in the line of those who wait for room at `target`.
    Blocked,
    /// Gone, but for the listener hearing of it.
    Leaving,
}

impl Job {
    #[inline]
    pub(crate) fn new(entity: Entity, role: Role, class: u16, number: u64, now: Time) -> Self {
        Self {
            entity,
            role,
            phase: Phase::Between,
            hosts_timer: false,
            drawn: false,
            lost: false,
            overflowed: false,
            seat: 0,
            class,
            station: NONE,
            target: NONE,
            exits: 0,
            previous: NONE,
            next: NONE,
            units: 1,
            priority: 0,
            number,
            entered: now,
            arrived: now,
            since: now,
            waited: Span::ZERO,
            work: Span::ZERO,
            left: Span::ZERO,
            timer: None,
        }
    }

    /// When its service ends, if it is shared or its station has no clock.
    #[inline]
    pub(crate) fn due(&self) -> Time {
        self.since + self.left
    }

    /// When its unshared service ends on its station's clock. A clock reads the same for all times
    /// before its last change of rate.
    pub(crate) fn deadline(&self, clock: &OwnClock) -> OwnTime {
        clock.read(self.since).after(self.left)
    }

    pub(crate) fn is_at_station(&self) -> bool {
        matches!(
            self.phase,
            Phase::Waiting | Phase::Serving | Phase::Finished | Phase::Blocked
        )
    }
}

/// All jobs, in slots that are reused, so that a warm network does not allocate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Jobs {
    pub(crate) slots: Table<Job>,
    pub(crate) vacant: Vec<u32>,
}

impl Jobs {
    #[inline]
    pub(crate) fn len(&self) -> u32 {
        (self.slots.len() - self.vacant.len()) as u32
    }

    /// The slot that `insert` will use.
    #[inline]
    pub(crate) fn next_slot(&self) -> u32 {
        self.vacant
            .last()
            .copied()
            .unwrap_or(self.slots.len() as u32)
    }

    #[inline]
    pub(crate) fn insert(&mut self, job: Job) -> u32 {
        match self.vacant.pop() {
            Some(slot) => {
                self[slot] = job;
                slot
            }
            None => {
                self.slots.push(job);
                self.slots.len() as u32 - 1
            }
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, slot: u32) {
        self[slot].phase = Phase::Vacant;
        self.vacant.push(slot);
    }

    pub(crate) fn get(&self, slot: u32) -> Option<&Job> {
        let job = self.slots.get(slot as usize)?;
        (job.phase != Phase::Vacant).then_some(job)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &Job)> {
        (0..)
            .zip(self.slots.iter())
            .filter(|(_, job)| job.phase != Phase::Vacant)
    }
}

impl Index<u32> for Jobs {
    type Output = Job;

    #[inline]
    fn index(&self, slot: u32) -> &Job {
        &self.slots[slot as usize]
    }
}

impl IndexMut<u32> for Jobs {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut Job {
        &mut self.slots[slot as usize]
    }
}

//! The component of a cohort: its members, and when each wants its next visit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use hecs::{Entity, World};

use super::beats::Beats;
use super::wheel::Wheel;
use crate::scheduled::{OwnClock, OwnTime};
use crate::{Span, Time};

#[derive(Clone, Copy)]
pub(super) struct Member {
    /// `DANGLING` in a vacant slot.
    pub(super) entity: Entity,
    /// The time of its last visit. `NEVER`, which no clock reaches, marks one that has a [`Rated`].
    pub(super) last: Time,
    /// The latest time for its next visit, on the world's clock. `NEVER` while it sleeps or is held.
    pub(super) deadline: Time,
}

/// The times of a member that has had a rate, on its own clock.
#[derive(Clone, Copy)]
pub(super) struct Rated {
    /// A copy of the one in its `Scheduled`.
    pub(super) clock: OwnClock,
    pub(super) last: OwnTime,
    pub(super) deadline: OwnTime,
}

/// The time since the last visit to a member that has had a rate.
#[inline(never)]
pub(super) fn elapsed_on_own_clock(rated: &HashMap<u32, Rated>, slot: u32, now: Time) -> Span {
    let rated = &rated[&slot];
    rated.clock.read(now).since(rated.last)
}

/// Members are visited in the order of their slots, and a new one takes the lowest that is vacant.
///
/// A member is in the wheel just when its deadline is not `NEVER`. Its beat there is the last by its
/// deadline, or the wheel's base or the one after if that is later.
#[derive(Clone)]
pub(crate) struct Roster<E> {
    pub(super) event: E,
    pub(super) beats: Beats,
    pub(super) wheel: Wheel,
    pub(super) members: Vec<Member>,
    pub(super) rated: HashMap<u32, Rated>,
    pub(super) vacant: BinaryHeap<Reverse<u32>>,
    /// The slot that was last checked for a member despawned without a word.
    pub(super) swept: u32,
    /// The members' slots, found by their entities. It holds no keys, which saves 16 bytes each.
    slots: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<E> Roster<E> {
    pub(super) fn new(event: E, beats: Beats) -> Self {
        Self {
            event,
            beats,
            wheel: Wheel::default(),
            members: Vec::new(),
            rated: HashMap::new(),
            vacant: BinaryHeap::new(),
            swept: 0,
            slots: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    /// Comes before every change.
    pub(super) fn catch_up(&mut self, now: Time) {
        self.wheel.advance(self.beats.last_by(now));
    }

    pub(super) fn slot_of(&self, entity: Entity) -> Option<u32> {
        let is_its = |&slot: &u32| self.members[slot as usize].entity == entity;
        self.slots
            .find(self.hasher.hash_one(entity), is_its)
            .copied()
    }

    /// Adds a slot at the end, vacant for now.
    pub(super) fn add_slot(&mut self) -> u32 {
        let length = self.members.len();
        if length == self.members.capacity() {
            // Doubling would leave a large cohort with as much spare room as members.
            self.members
                .reserve_exact((length / 16).max(length.clamp(4, 1024)));
            self.wheel.cover(self.members.capacity());
        }
        // A clone has no spare capacity, and a grown one may have more than its wheel covers.
        self.wheel.cover(length + 1);
        self.members.push(Member {
            entity: Entity::DANGLING,
            last: Time::ZERO,
            deadline: Time::NEVER,
        });
        length as u32
    }

    /// Puts a sleeping member into a vacant slot.
    pub(super) fn seat(&mut self, slot: u32, entity: Entity, last: Time) {
        self.members[slot as usize] = Member {
            entity,
            last,
            deadline: Time::NEVER,
        };
        let hash = |&slot: &u32| self.hasher.hash_one(self.members[slot as usize].entity);
        self.slots.insert_unique(hash(&slot), slot, hash);
    }

    /// Adds a member, asleep.
    pub(super) fn add(&mut self, entity: Entity, clock: Option<OwnClock>, now: Time) -> u32 {
        let slot = self
            .vacant
            .pop()
            .map_or_else(|| self.add_slot(), |slot| slot.0);
        self.seat(slot, entity, now);
        if let Some(clock) = clock {
            self.members[slot as usize].last = Time::NEVER;
            let (last, deadline) = (clock.read(now), OwnTime::NEVER);
            self.rated.insert(
                slot,
                Rated {
                    clock,
                    last,
                    deadline,
                },
            );
        }
        slot
    }

    pub(super) fn remove(&mut self, slot: u32) {
        self.unschedule(slot);
        self.vacate(slot);
    }

    /// Removes a member that is not in the wheel.
    pub(super) fn vacate(&mut self, slot: u32) {
        let member = &mut self.members[slot as usize];
        let hash = self.hasher.hash_one(member.entity);
        if let Ok(found) = self.slots.find_entry(hash, |&other| other == slot) {
            found.remove();
        }
        (member.entity, member.deadline) = (Entity::DANGLING, Time::NEVER);
        self.rated.remove(&slot);
        self.vacant.push(Reverse(slot));
    }

    /// Checks the next two slots for a member that was despawned without a word. A sleeper is never
    /// visited, so it would otherwise keep its slot for ever.
    pub(super) fn sweep(&mut self, world: &World) {
        for _ in 0..self.members.len().min(2) {
            self.swept = self.swept.wrapping_add(1) % self.members.len() as u32;
            let entity = self.members[self.swept as usize].entity;
            if entity != Entity::DANGLING && !world.contains(entity) {
                self.remove(self.swept);
            }
        }
    }

    /// Makes the member's next visit no later than `within` from now, on its clock.
    pub(super) fn bring_forward(&mut self, slot: u32, within: Span, now: Time) {
        let deadline = match self.rated.get_mut(&slot) {
            Some(rated) => {
                rated.deadline = rated.deadline.min(rated.clock.read(now).after(within));
                rated.clock.due(rated.deadline, now)
            }
            None => now + within,
        };
        if deadline < self.members[slot as usize].deadline {
            self.reschedule(slot, deadline);
        }
    }

    /// Follows a change of the member's rate.
    pub(super) fn set_clock_of(&mut self, slot: u32, clock: OwnClock, now: Time) {
        let member = &mut self.members[slot as usize];
        let rated = self.rated.entry(slot).or_insert(Rated {
            clock,
            last: OwnTime::from_world(member.last),
            deadline: OwnTime::from_world(member.deadline),
        });
        (rated.clock, member.last) = (clock, Time::NEVER);
        let deadline = clock.due(rated.deadline, now);
        self.reschedule(slot, deadline);
    }

    /// Follows a change of the cohort's rate, which moves every beat.
    pub(super) fn set_clock(&mut self, clock: OwnClock) {
        let due: Vec<u32> = self.wheel.due().collect();
        self.beats.clock = Some(clock);
        self.wheel.clear();
        self.fill_wheel(&due);
    }

    /// Puts everyone who is awake into the empty wheel. `due`, in order, were due at its base.
    pub(super) fn fill_wheel(&mut self, due: &[u32]) {
        for slot in 0..self.members.len() as u32 {
            self.schedule(slot, due.binary_search(&slot).is_ok());
        }
    }

    fn reschedule(&mut self, slot: u32, deadline: Time) {
        let was_due = self.unschedule(slot) == Some(self.wheel.base());
        self.members[slot as usize].deadline = deadline;
        self.schedule(slot, was_due);
    }

    /// Only a member that was already due at the present beat may stay there.
    #[inline(always)]
    fn schedule(&mut self, slot: u32, was_due: bool) {
        let deadline = self.members[slot as usize].deadline;
        if deadline != Time::NEVER {
            let soonest = self.wheel.base() + u64::from(!was_due);
            self.wheel
                .insert(slot, self.beats.last_by(deadline).max(soonest));
        }
    }

    fn unschedule(&mut self, slot: u32) -> Option<u64> {
        let deadline = self.members[slot as usize].deadline;
        (deadline != Time::NEVER).then(|| self.wheel.remove(slot, self.beats.last_by(deadline)))?
    }

    /// The time on the member's clock since its last visit.
    #[cfg(feature = "parallel")]
    pub(super) fn elapsed(&self, slot: u32, now: Time) -> Span {
        match self.members[slot as usize].last {
            Time::NEVER => elapsed_on_own_clock(&self.rated, slot, now),
            last => now - last,
        }
    }

    /// Notes a visit to a member that was taken from the wheel, and puts it back.
    pub(super) fn visited(&mut self, slot: u32, within: Span, now: Time) {
        let member = &mut self.members[slot as usize];
        if member.last == Time::NEVER {
            self.visited_on_own_clock(slot, within, now);
        } else {
            (member.last, member.deadline) = (now, now + within);
        }
        self.schedule(slot, false);
    }

    fn visited_on_own_clock(&mut self, slot: u32, within: Span, now: Time) {
        let rated = self.rated.get_mut(&slot).expect("its member is marked");
        rated.last = rated.clock.read(now);
        rated.deadline = rated.last.after(within);
        self.members[slot as usize].deadline = rated.clock.due(rated.deadline, now);
    }

    /// For a member that was taken from the wheel, and could not be visited.
    #[cold]
    pub(super) fn passed_over(&mut self, slot: u32, world: &World) {
        let member = &mut self.members[slot as usize];
        member.deadline = Time::NEVER;
        if !world.contains(member.entity) {
            self.vacate(slot);
        } else if let Some(rated) = self.rated.get_mut(&slot) {
            rated.deadline = OwnTime::NEVER;
        }
    }
}

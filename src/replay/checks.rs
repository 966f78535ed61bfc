//! Hashes of the world's state along a recording, which a replay must reach too.

use hecs::World;
use serde::{Deserialize, Serialize};

use crate::Time;
use crate::formats::Point;

/// When there are more, every other one is dropped and the gap between them doubles.
const MOST: usize = 32;
/// Hashing an entity costs a fraction of an event, so this gap keeps the cost near one percent.
const EVENTS_PER_ENTITY: u64 = 8;
/// A world of no more entities than this starts with a check after every event.
const TINY_WORLD: u64 = 32;

/// So many world events have been handled, with their news, and so many inputs applied.
pub(super) type Count = (u64, usize);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Check {
    time: Time,
    events: u64,
    inputs: usize,
    state: u64,
}

impl Check {
    fn count(&self) -> Count {
        (self.events, self.inputs)
    }
}

#[derive(Clone, Default)]
pub(super) struct Checks {
    /// The state at the start of the recording.
    pub(super) start: u64,
    /// In order.
    pub(super) list: Vec<Check>,
    /// How often the list was thinned out.
    thinned: u32,
    /// The count of world events at which the next one is to be taken.
    due: u64,
    /// The last that a replay has passed, so that waiting there does not hash the world again.
    passed: Option<Count>,
}

impl Checks {
    pub(super) fn new(start: u64) -> Self {
        Self {
            start,
            ..Self::default()
        }
    }

    pub(super) fn due(&self) -> u64 {
        self.due
    }

    pub(super) fn is_in_order(&self) -> bool {
        self.list.is_sorted_by(|a, b| a.count() < b.count())
    }

    /// The game must be live, with no event being handled and no news unheard.
    pub(super) fn take(&mut self, here: Point, inputs: usize, state: u64, world: &World) {
        let events = here.events;
        self.list.retain(|check| check.count() < (events, inputs));
        if self.list.len() >= MOST {
            let mut keep = [false, true].into_iter().cycle();
            self.list.retain(|_| keep.next() == Some(true));
            self.thinned += 1;
        }
        self.list.push(Check {
            time: here.time,
            events,
            inputs,
            state,
        });
        let gap = match u64::from(world.len()) + world.freelist().len() as u64 {
            ..=TINY_WORLD => 1,
            handles => EVENTS_PER_ENTITY * handles,
        };
        // Checks that the game asked for thin the list too, and must not push the next one far off.
        let longest = (events - self.list[0].events).max(gap);
        let gap = gap.saturating_mul(2_u64.saturating_pow(self.thinned));
        self.due = events.saturating_add(gap.min(longest));
    }

    /// False if there is a check at this point, and the world is in another state.
    pub(super) fn passes(&mut self, here: Count, state: impl FnOnce() -> u64) -> bool {
        let Ok(index) = self.list.binary_search_by_key(&here, Check::count) else {
            return true;
        };
        if self.passed == Some(here) || self.list[index].state == state() {
            self.passed = Some(here);
        }
        self.passed == Some(here)
    }

    /// The time of the last one before a point.
    pub(super) fn time_before(&self, count: Count) -> Option<Time> {
        let last = self.list.iter().rfind(|check| check.count() < count);
        last.map(|check| check.time)
    }

    pub(super) fn drop_after(&mut self, count: Count) {
        let kept = self.list.partition_point(|check| check.count() <= count);
        self.list.truncate(kept);
    }
}

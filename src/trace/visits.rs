//! The latest visits that events have made to other entities, such as the members of a cohort.

use std::collections::{VecDeque, vec_deque::Iter};
use std::ops::Range;

use hecs::Entity;

/// A visit's position counts from the first visit ever.
#[derive(Clone, Default)]
pub(super) struct Visits {
    members: VecDeque<Entity>,
    /// The position of the first that is kept.
    pub(super) first: u64,
}

impl Visits {
    /// Keeps the last `capacity` of all.
    #[inline]
    pub(super) fn add(&mut self, members: &[Entity], capacity: usize) {
        for &member in members {
            if self.members.len() == capacity {
                self.members.pop_front();
                self.first += 1;
            }
            self.members.push_back(member);
        }
    }

    pub(super) fn drop_from(&mut self, position: u64) {
        self.first = self.first.min(position);
        self.members.truncate((position - self.first) as usize);
    }

    /// Those of them that are kept.
    #[inline]
    pub(super) fn of(&self, positions: &Range<u64>) -> Iter<'_, Entity> {
        let index = |position: u64| (position.clamp(self.first, self.end()) - self.first) as usize;
        (self.members).range(index(positions.start)..index(positions.end))
    }

    pub(super) fn end(&self) -> u64 {
        self.first + self.members.len() as u64
    }
}

//! The latest visits to the members of cohorts, by the event in which each was made.

use std::collections::{VecDeque, vec_deque::Iter};

use hecs::Entity;

#[derive(Clone, Default)]
pub(super) struct Visits {
    members: VecDeque<Entity>,
    /// How many have been dropped from the front. Positions count from the first visit ever.
    dropped: u64,
    /// The number of each event that made visits, and the position after its last. Both rise.
    ends: VecDeque<(u64, u64)>,
    /// The number of the newest event of which a visit was dropped to make room, or 0.
    cut: u64,
}

impl Visits {
    /// Adds visits to the newest event, and keeps the last `capacity` of all.
    pub(super) fn add(&mut self, number: u64, members: &[Entity], capacity: usize) {
        if members.is_empty() {
            return;
        }
        let given = members.len();
        let members = &members[members.len().saturating_sub(capacity)..];
        let excess = (self.members.len() + members.len()).saturating_sub(capacity);
        if given > capacity {
            self.cut = number;
        } else if excess > 0 {
            let first_kept = self.dropped + excess as u64;
            let last_cut = self.ends.partition_point(|&(_, end)| end < first_kept);
            self.cut = self.ends[last_cut].0;
        }
        self.members.drain(..excess);
        self.members.extend(members);
        self.dropped += excess as u64;
        if (self.ends.back()).is_some_and(|&(last, _)| last == number) {
            self.ends.pop_back();
        }
        self.ends.push_back((number, self.end()));
        while (self.ends.front()).is_some_and(|&(_, end)| end <= self.dropped) {
            self.ends.pop_front();
        }
    }

    /// Drops those of the events from `number` on.
    pub(super) fn drop_from(&mut self, number: u64) {
        let kept = self.ends.partition_point(|&(event, _)| event < number);
        self.members
            .truncate((self.end_before(kept) - self.dropped) as usize);
        self.ends.truncate(kept);
        self.cut = self.cut.min(number.saturating_sub(1));
    }

    /// Whether no visit of this event, or of a later one, was dropped.
    #[inline]
    pub(super) fn is_whole_from(&self, number: u64) -> bool {
        number > self.cut
    }

    #[inline]
    pub(super) fn of(&self, number: u64) -> Iter<'_, Entity> {
        // A reader asks this of every event, and most lie after the last beat.
        match self.ends.back() {
            Some(&(last, _)) if number <= last => self.search(number),
            _ => Iter::default(),
        }
    }

    fn search(&self, number: u64) -> Iter<'_, Entity> {
        let Ok(event) = self.ends.binary_search_by_key(&number, |&(event, _)| event) else {
            return Iter::default();
        };
        let index = |position: u64| (position - self.dropped) as usize;
        (self.members).range(index(self.end_before(event))..index(self.ends[event].1))
    }

    fn end(&self) -> u64 {
        self.dropped + self.members.len() as u64
    }

    fn end_before(&self, index: usize) -> u64 {
        index
            .checked_sub(1)
            .map_or(self.dropped, |before| self.ends[before].1)
    }
}

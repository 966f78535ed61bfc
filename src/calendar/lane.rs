//! First-in first-out queues for entries that need no sorting.
//!
//! Timers of one period are re-armed in the order in which they fire, so they also fire next in that
//! order. A lane keeps their entries as they come, and spares them the tiers and the sort:
//!
//! ```text
//! out <- open <- stretch <- stretch <- … <- tail <- in
//! ```
//!
//! The period only chooses the lane. A lane refuses an entry that would be out of order, so no result
//! depends on which entries go through one.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::mem;

use super::Entry;
use super::bucket::{Bucket, Pool};
use super::open::Open;

/// An entry that enters or leaves a lane may cost a look at all of them.
const MOST_LANES: usize = 8;
/// The entries in a full stretch. Small in tests, so that they get there.
const STRETCH: usize = if cfg!(test) { 40 } else { 256 };

#[derive(Default)]
struct Lane {
    period: u64,
    /// The keys of its first and last entries.
    first: u128,
    last: u128,
    /// Never empty while the lane is in use.
    open: Open,
    stretches: VecDeque<Stretch>,
    tail: Bucket,
}

/// Consecutive entries of a lane, which are opened together. Never empty.
struct Stretch {
    entries: Bucket,
    /// A sweep leaves them in another order.
    shuffled: bool,
}

impl Lane {
    #[inline(always)]
    fn push(&mut self, entry: Entry, pool: &mut Pool) {
        self.last = entry.key();
        self.tail.push(entry, pool);
        if self.tail.len() == STRETCH {
            self.end_stretch();
        }
    }

    #[cold]
    fn end_stretch(&mut self) {
        self.stretches.push_back(Stretch {
            entries: mem::take(&mut self.tail),
            shuffled: false,
        });
    }

    #[inline(never)]
    fn open_more(&mut self, pool: &mut Pool) {
        let (mut bucket, shuffled) = match self.stretches.pop_front() {
            Some(stretch) => (stretch.entries, stretch.shuffled),
            None => (mem::take(&mut self.tail), false),
        };
        let open = self.open.refill();
        bucket.drain(pool, |entries, _| open.extend_from_slice(entries));
        match shuffled {
            true => open.sort_unstable_by_key(|entry| Reverse(entry.key())),
            false => open.reverse(),
        }
    }
}

/// How far a sweep of the lanes has come. As stretches leave it may pass over some, until next time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LaneCursor {
    lane: usize,
    stretch: usize,
}

#[derive(Default)]
pub(super) struct Lanes {
    /// Those in use come first. The others keep their storage.
    lanes: [Lane; MOST_LANES],
    in_use: usize,
    /// The lane with the first entry.
    leader: usize,
    /// The first key of any other lane.
    runner_up: u128,
    /// The period and the time of the last entry that found no lane.
    applicant: (u64, u64),
}

impl Lanes {
    /// The lane with the first entry, if that comes before `rival`.
    #[inline(always)]
    pub(super) fn leader_before(&mut self, rival: Option<&Entry>) -> Option<&mut Open> {
        let lane = &mut self.lanes[self.leader % MOST_LANES];
        (self.in_use > 0 && rival.is_none_or(|rival| lane.first < rival.key()))
            .then_some(&mut lane.open)
    }

    #[inline]
    pub(super) fn leader(&self) -> &Open {
        &self.lanes[self.leader % MOST_LANES].open
    }

    /// Removes the first entry.
    #[inline]
    pub(super) fn advance(&mut self, pool: &mut Pool) {
        let lane = &mut self.lanes[self.leader % MOST_LANES];
        lane.open.entries.pop();
        if lane.open.entries.is_empty() {
            lane.open_more(pool);
        }
        match lane.open.first() {
            Some(entry) => {
                lane.first = entry.key();
                if lane.first > self.runner_up {
                    self.find_leader();
                }
            }
            None => self.release_leader(),
        }
    }

    #[cold]
    fn release_leader(&mut self) {
        self.in_use -= 1;
        self.lanes.swap(self.leader, self.in_use);
        self.find_leader();
    }

    fn find_leader(&mut self) {
        let (mut leader, mut first, mut runner_up) = (0, u128::MAX, u128::MAX);
        for (index, lane) in self.lanes[..self.in_use].iter().enumerate() {
            runner_up = runner_up.min(first.max(lane.first));
            if lane.first < first {
                (leader, first) = (index, lane.first);
            }
        }
        (self.leader, self.runner_up) = (leader, runner_up);
    }

    /// Takes an entry that is due `period` from now, if it fits in a lane.
    #[inline(always)]
    pub(super) fn offer(&mut self, entry: Entry, period: u64, pool: &mut Pool) -> bool {
        let mut lanes = self.lanes.iter_mut().take(self.in_use);
        match lanes.find(|lane| lane.period == period) {
            Some(lane) if lane.last < entry.key() => lane.push(entry, pool),
            Some(_) => return false,
            None => {
                // A lane pays only if timers share it. Two in a row, both pending, show that.
                let (last_period, last_time) =
                    mem::replace(&mut self.applicant, (period, entry.time));
                let shared = last_period == period && last_time > entry.time.wrapping_sub(period);
                if !shared || self.in_use == MOST_LANES {
                    return false;
                }
                self.start_lane(entry, period);
            }
        }
        true
    }

    #[cold]
    fn start_lane(&mut self, entry: Entry, period: u64) {
        let lane = &mut self.lanes[self.in_use];
        (lane.period, lane.first, lane.last) = (period, entry.key(), entry.key());
        let open = lane.open.refill();
        open.reserve_exact(STRETCH);
        open.push(entry);
        self.in_use += 1;
        self.find_leader();
    }

    /// Sweeps one chunk of a stretch. Returns where to go on, or `None` at the end.
    pub(super) fn sweep(
        &mut self,
        mut cursor: LaneCursor,
        pool: &mut Pool,
        keep: &mut impl FnMut(&mut [Entry]) -> usize,
    ) -> Option<LaneCursor> {
        let stretches = &mut self.lanes[..self.in_use].get_mut(cursor.lane)?.stretches;
        let Some(stretch) = stretches.get_mut(cursor.stretch) else {
            return Some(LaneCursor {
                lane: cursor.lane + 1,
                stretch: 0,
            });
        };
        stretch.shuffled = true;
        let finished = stretch.entries.sweep(pool, keep);
        if stretch.entries.len() == 0 {
            stretches.remove(cursor.stretch);
        } else if finished {
            cursor.stretch += 1;
        }
        Some(cursor)
    }

    pub(super) fn clear(&mut self, pool: &mut Pool) {
        for lane in &mut self.lanes[..self.in_use] {
            lane.open.entries.clear();
            lane.tail.drain(pool, |_, _| {});
            for mut stretch in lane.stretches.drain(..) {
                stretch.entries.drain(pool, |_, _| {});
            }
        }
        self.in_use = 0;
    }
}

//! Those who wait at one store for one good, or for room for it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound::{Excluded, Unbounded};

use hecs::Entity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Side {
    Goods,
    Room,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LineId {
    pub(super) side: Side,
    pub(super) store: Entity,
    pub(super) good: usize,
}

impl LineId {
    /// Whether both draw on the same goods or room. All of a store's goods share its room.
    pub(super) fn shares_with(self, other: Self) -> bool {
        (self.side, self.store) == (other.side, other.store)
            && (self.side == Side::Room || self.good == other.good)
    }
}

/// A request's priority, and the order number at which it was made. It is the same in every line,
/// which is why requests never deadlock.
pub(super) type Turn = (Reverse<i8>, u64);

/// Before every turn.
pub(super) const FRONT: Turn = (Reverse(i8::MAX), 0);

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) turn: Turn,
    pub(super) asker: Entity,
    /// Zero in a gap, which one who has left leaves in a lane.
    pub(super) count: u32,
    pub(super) was_passed: bool,
}

/// The places of one priority that came in order. They cost no search and no allocation.
struct Lane {
    priority: Reverse<i8>,
    places: VecDeque<Place>,
    gaps: usize,
}

impl Lane {
    /// That of the first place after this turn.
    fn index_after(&self, turn: Turn) -> usize {
        match (self.places.front(), self.places.get(1)) {
            (Some(first), _) if first.turn > turn => 0,
            (_, Some(second)) if second.turn > turn => 1,
            _ => self.places.partition_point(|place| place.turn <= turn),
        }
    }
}

#[derive(Default)]
pub(super) struct Line {
    lanes: Vec<Lane>,
    /// Those who have come back to their places, as after a freeze.
    returned: BTreeMap<Turn, Place>,
    /// The sum of all places.
    wanted: u64,
    /// By claims, and by requests that are served.
    pub(super) reserved: i64,
    /// Some request may wait for a change in this line.
    pub(super) has_refused: bool,
}

impl Line {
    pub(super) fn insert(&mut self, place: Place) {
        self.wanted += u64::from(place.count);
        let priority = place.turn.0;
        match self.lanes.iter_mut().find(|it| it.priority == priority) {
            Some(lane) if lane.places.back().is_none_or(|it| it.turn < place.turn) => {
                lane.places.push_back(place);
            }
            Some(_) => _ = self.returned.insert(place.turn, place),
            None => {
                let (places, gaps) = (VecDeque::from([place]), 0);
                self.lanes.push(Lane {
                    priority,
                    places,
                    gaps,
                });
            }
        }
    }

    pub(super) fn remove(&mut self, turn: Turn) {
        let Some(place) = self.get_mut(turn) else {
            return;
        };
        self.wanted -= u64::from(std::mem::take(&mut place.count));
        if self.returned.remove(&turn).is_none()
            && let Some(lane) = self.lanes.iter_mut().find(|it| it.priority == turn.0)
        {
            lane.gaps += 1;
            while lane.places.front().is_some_and(|it| it.count == 0) {
                lane.places.pop_front();
                lane.gaps -= 1;
            }
            if 2 * lane.gaps > lane.places.len() {
                lane.places.retain(|it| it.count > 0);
                lane.gaps = 0;
            }
        }
    }

    pub(super) fn get_mut(&mut self, turn: Turn) -> Option<&mut Place> {
        self.returned.get_mut(&turn).or_else(|| {
            let lane = self.lanes.iter_mut().find(|it| it.priority == turn.0)?;
            let index = lane.index_after(turn).checked_sub(1)?;
            (lane.places.get_mut(index)).filter(|it| it.turn == turn && it.count > 0)
        })
    }

    pub(super) fn after(&self, turn: Turn) -> Option<Place> {
        let lanes = self
            .lanes
            .iter()
            .map(|it| it.places.range(it.index_after(turn)..));
        let firsts = lanes.filter_map(|mut places| places.find(|it| it.count > 0));
        let returned = self
            .returned
            .range((Excluded(turn), Unbounded))
            .next()
            .map(|it| it.1);
        firsts.chain(returned).min_by_key(|it| it.turn).copied()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Place> {
        std::iter::successors(self.after(FRONT), |it| self.after(it.turn))
    }

    /// Whether so many of what is `spare` may go to this turn, judging by the `most` first places.
    /// `Some(true)` if that passes those ahead, as there is not enough for all.
    pub(super) fn admits(&self, turn: Turn, count: u32, spare: i64, most: usize) -> Option<bool> {
        let (mut left, mut all) = (spare, i64::from(count));
        if all > spare || self.wanted as i64 + all <= spare {
            return (all <= spare).then_some(false);
        }
        for place in self.iter().take(most).take_while(|it| it.turn < turn) {
            let theirs = i64::from(place.count);
            if theirs > left {
                return None;
            }
            left -= theirs * i64::from(place.was_passed);
            all += theirs;
        }
        (i64::from(count) <= left).then_some(all > spare)
    }
}

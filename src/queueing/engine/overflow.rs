//! Where those go for whom a station has no room.

use super::Engine;
use crate::Has;
use crate::queueing::model::Terms;
use crate::queueing::state::{Choice, Next, Part, Phase, Role, StationState, Way};
use crate::queueing::{Discipline, Outcome, QueueEvent};

impl<E: Has<QueueEvent>> Engine<'_, E> {
    /// Follows overflow routes from the station that a job has just left, until it finds a place,
    /// leaves, or comes round again.
    pub(super) fn overflow(&mut self, slot: u32, priority: Option<i32>) {
        self.state.walks += 1;
        let walk = self.state.walks;
        // The other terms were checked against the first station only.
        let terms = Terms {
            priority,
            ..Terms::USUAL
        };
        let mut index = self.state.jobs[slot].station;
        loop {
            self.state.station_mut(index).visited = walk;
            index = match self.next_unserved(slot, index, |station| &mut station.overflow) {
                Next::Station(next) if self.state.station(next).visited != walk => next,
                Next::Ask => return,
                _ => return self.exit(slot),
            };
            match self.try_enter(slot, index, &terms) {
                Some(outcome) => self.depart(slot, outcome),
                None => return,
            }
        }
    }

    /// Ends the visit of a job that has lost its place to another. A client overflows later, in
    /// `settle`, once the other has the place.
    pub(super) fn oust(&mut self, slot: u32) {
        self.depart(slot, Outcome::Full);
        let job = &self.state.jobs[slot];
        if job.role == Role::Claim {
            self.exit(slot);
        } else {
            self.state.ousted.push((slot, job.number));
        }
    }

    /// Sends the ousted along their overflow routes, and any whom they oust in turn.
    pub(super) fn overflow_ousted(&mut self) {
        let mut next = 0;
        while let Some(&(slot, number)) = self.state.ousted.get(next) {
            next += 1;
            let job = &mut self.state.jobs[slot];
            if job.phase != Phase::Between || job.number != number {
                continue;
            }
            // Where the last to come is served first, two could oust each other for ever.
            let ranked =
                self.state.stations[job.station as usize].discipline == Discipline::Priority;
            if !ranked && std::mem::replace(&mut job.overflowed, true) {
                self.exit(slot);
            } else {
                self.overflow(slot, None);
            }
        }
        for (slot, _) in self.state.ousted.drain(..) {
            self.state.jobs[slot].overflowed = false;
        }
    }

    /// Where a job goes that was not served, by the way that `pick` names. A request just ends,
    /// and so does a client that was despawned.
    pub(super) fn next_unserved(
        &mut self,
        slot: u32,
        index: u32,
        pick: fn(&mut StationState) -> &mut Way,
    ) -> Next {
        let job = &self.state.jobs[slot];
        if job.role == Role::Claim || !self.world.contains(job.entity) {
            return Next::Exit;
        }
        let way = pick(self.state.station_mut(index));
        let next = match way.choose() {
            Choice::Made(next) => next,
            Choice::Shortest => {
                // Lent out for a moment, because it looks at all the stations.
                let way = std::mem::replace(way, Way::Ask);
                let next = way.shortest(&self.state.stations);
                *pick(self.state.station_mut(index)) = way;
                next
            }
        };
        self.answerable(next, Part::Station(index))
    }
}

//! Coming to a station, waiting there, and going away, served or for want of room.

use super::{Engine, Kind};
use crate::queueing::model::Terms;
use crate::queueing::state::{
    Choice, End, Next, PATIENCE, PartId, Phase, Role, StationState, Visit, Way, shortest,
};
use crate::queueing::{Discipline, Notice, Outcome, QueueEvent};
use crate::{Has, Span};

impl<E: Has<QueueEvent>> Engine<'_, E> {
    /// Brings a job that is at no station to this one.
    #[inline]
    pub(in crate::queueing) fn enter(&mut self, slot: u32, index: u32, terms: &Terms) {
        if let Some(outcome) = self.try_enter(slot, index, terms) {
            self.depart(slot, outcome);
            self.overflow(slot, terms.priority);
        }
    }

    /// Starts or queues the job, or else says why not.
    pub(super) fn try_enter(&mut self, slot: u32, index: u32, terms: &Terms) -> Option<Outcome> {
        let (units, priority) = self.needs(slot, index, terms);
        let state = &mut *self.state;
        let (job, station) = (&mut state.jobs[slot], &mut state.stations[index as usize]);
        (job.station, job.units, job.priority) = (index, units, priority);
        job.class = terms.class.unwrap_or(job.class);
        (job.arrived, job.waited) = (self.now, Span::ZERO);
        job.drawn = terms.service.is_some();
        job.work = terms.service.unwrap_or(Span::ZERO);
        job.left = job.work;
        station.advance(self.now);
        station
            .visits
            .update(job.class, |visits| visits.arrivals += 1);
        let (client, entity) = (job.entity, station.entity);
        self.notify(Notice::Arrived {
            client,
            station: entity,
        });

        let station = self.state.station(index);
        let leads = station.would_lead(priority, &self.state.jobs);
        if station.shares() {
            if station.is_full() {
                return Some(Outcome::Full);
            }
            self.start(slot, End::Back);
        } else if leads && units <= station.free() {
            self.start(slot, newcomers_end(station));
        } else if leads && station.preempt.is_some() && self.make_way(index, units, priority, 0) {
            self.start(slot, newcomers_end(self.state.station(index)));
            self.dispatch(index);
        } else if let Some(outcome) = self.find_place(index, priority) {
            return Some(outcome);
        } else {
            self.wait(slot, newcomers_end(self.state.station(index)));
            self.arm_patience(slot, terms);
        }
        None
    }

    /// Sees to a place in the queue for one who finds no free server, or says why it does not stay.
    #[inline]
    fn find_place(&mut self, index: u32, priority: i32) -> Option<Outcome> {
        let station = &mut self.state.stations[index as usize];
        let yielder = match station
            .is_full()
            .then(|| station.yielder(priority, &self.state.jobs))
        {
            Some(None) => return Some(Outcome::Full),
            yielder => yielder.flatten(),
        };
        if station.balks() {
            return Some(Outcome::Balked);
        }
        if let Some(yielder) = yielder {
            self.stop_waiting(yielder);
            self.oust(yielder);
        }
        None
    }

    /// Changes the priority of a job that waits or is in service. It goes behind its new equals.
    pub(in crate::queueing) fn rerank(&mut self, slot: u32, priority: i32) {
        let state = &mut *self.state;
        let job = &state.jobs[slot];
        let index = if job.phase == Phase::Blocked {
            job.target
        } else {
            job.station
        };
        if job.priority == priority {
            return;
        }
        let station = &mut state.stations[index as usize];
        station.advance(self.now);
        let line = match job.phase {
            Phase::Waiting => Some(&mut station.queue),
            Phase::Blocked => {
                state.blocked_terms.entry(slot).or_default().priority = Some(priority);
                Some(&mut station.upstream)
            }
            _ => station.in_service.as_mut(),
        };
        if let Some(line) = line {
            line.remove(&mut state.jobs, slot);
            state.jobs[slot].priority = priority;
            line.push(&mut state.jobs, slot, End::Back);
        } else {
            state.jobs[slot].priority = priority;
        }
        self.dispatch(index);
    }

    /// The units and the priority with which a job would come to a station.
    #[inline]
    pub(super) fn needs(&self, slot: u32, index: u32, terms: &Terms) -> (u32, i32) {
        let class = terms.class.unwrap_or(self.state.jobs[slot].class);
        (
            terms
                .units
                .unwrap_or(self.state.station(index).units(class)),
            terms
                .priority
                .unwrap_or(self.state.classes[usize::from(class)].1),
        )
    }

    #[inline]
    pub(super) fn wait(&mut self, slot: u32, end: End) {
        let state = &mut *self.state;
        let job = &mut state.jobs[slot];
        (job.phase, job.since) = (Phase::Waiting, self.now);
        let station = &mut state.stations[job.station as usize];
        station.waiting += 1;
        station.longest = station.longest.max(station.waiting);
        station.queue.push(&mut state.jobs, slot, end);
    }

    #[inline]
    fn arm_patience(&mut self, slot: u32, terms: &Terms) {
        let state = &mut *self.state;
        let job = &state.jobs[slot];
        let index = job.station;
        let station = &mut state.stations[index as usize];
        let own = station.exceptions.get_mut(usize::from(job.class));
        let stream = own
            .and_then(|own| own.patience.as_mut())
            .or(station.usual.patience.as_mut());
        let patience = match (terms.patience, stream) {
            (Some(patience), _) => patience,
            (None, Some(stream)) => stream.draw(&station.name, PATIENCE, &mut state.fault),
            (None, None) => return,
        };
        // Others wait for its place in a blocking station, and behind a request for several units.
        let holds_up = station.blocking || job.units > 1;
        self.arm_job(slot, holds_up, patience, Kind::Renege);
        let armed = self.state.jobs[slot].timer.is_some();
        self.state.station_mut(index).impatient += u32::from(armed);
    }

    #[inline]
    pub(super) fn stop_waiting(&mut self, slot: u32) {
        let state = &mut *self.state;
        let job = &mut state.jobs[slot];
        job.waited += self.now - job.since;
        let station = &mut state.stations[job.station as usize];
        station.waiting -= 1;
        station.impatient -= u32::from(job.timer.is_some());
        station.queue.remove(&mut state.jobs, slot);
        self.disarm_job(slot);
    }

    pub(super) fn renege(&mut self, slot: u32) {
        let index = self.state.jobs[slot].station;
        self.vacate(slot, Outcome::Reneged);
        match self.next_unserved(slot, index, |station| &mut station.renege) {
            Next::Station(next) => self.enter(slot, next, &Terms::USUAL),
            Next::Exit => self.exit(slot),
            Next::Ask => {}
        }
    }

    /// Takes a job from its station, in whatever phase, and gives its place to the next.
    pub(in crate::queueing) fn vacate(&mut self, slot: u32, outcome: Outcome) {
        let index = self.state.jobs[slot].station;
        self.detach(slot, outcome);
        self.dispatch(index);
    }

    /// As `vacate`, but leaves the place empty.
    pub(in crate::queueing) fn detach(&mut self, slot: u32, outcome: Outcome) {
        let job = &self.state.jobs[slot];
        let (index, phase) = (job.station, job.phase);
        self.state.station_mut(index).advance(self.now);
        match phase {
            Phase::Waiting => self.stop_waiting(slot),
            Phase::Serving => self.stop_serving(slot),
            _ => self.stop_holding(slot),
        }
        self.depart(slot, outcome);
    }

    /// Counts the end of a visit, once the job is out of the station's lines and counts.
    #[inline]
    pub(super) fn depart(&mut self, slot: u32, outcome: Outcome) {
        let state = &mut *self.state;
        let job = &mut state.jobs[slot];
        (job.phase, job.lost) = (Phase::Between, outcome != Outcome::Served);
        let station = &mut state.stations[job.station as usize];
        let stay = self.now - job.arrived;
        station
            .visits
            .update(job.class, |visits| visits.end(outcome, job.waited, stay));
        if let Some(records) = &mut state.records {
            records.push(Visit {
                number: job.number,
                class: job.class,
                station: job.station,
                arrived: job.arrived,
                waited: job.waited,
                departed: self.now,
                outcome,
            });
        }
        let (client, station) = (job.entity, station.entity);
        self.notify(Notice::Departed {
            client,
            station,
            outcome,
        });
    }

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
        if job.role == Role::Claim || !self.sim.world().contains(job.entity) {
            return Next::Exit;
        }
        let way = pick(self.state.station_mut(index));
        let next = match way.choose() {
            Choice::Made(next) => next,
            Choice::Shortest => {
                // Lent out for a moment, because it looks at all the stations.
                let way = std::mem::replace(way, Way::Ask);
                let next = shortest(&way, &self.state.stations);
                *pick(self.state.station_mut(index)) = way;
                next
            }
        };
        self.answerable(next, PartId::Station(index))
    }
}

/// The end at which a newcomer joins both the queue and those in service.
#[inline]
fn newcomers_end(station: &StationState) -> End {
    if station.discipline == Discipline::LastCome {
        End::Front
    } else {
        End::Back
    }
}

//! Starting and ending services.

use std::cmp::Reverse;

use super::{Engine, Kind};
use crate::queueing::model::Terms;
use crate::queueing::state::{
    Choice, End, Jobs, Next, PartId, Phase, Role, SERVICE, UNLIMITED, float, shortest,
};
use crate::queueing::{Discipline, Notice, Outcome, QueueEvent};
use crate::{Has, Span, Time};

impl<E: Has<QueueEvent>> Engine<'_, E> {
    /// Starts as many of the waiting as fit. It follows every change that frees a place or a server.
    #[inline]
    pub(in crate::queueing) fn dispatch(&mut self, index: u32) {
        while let Some(slot) = self.state.station(index).queue.first() {
            let (job, station) = (&self.state.jobs[slot], self.state.station(index));
            if job.units > station.free() {
                let preempts =
                    station.preempt.is_some() && station.discipline == Discipline::Priority;
                if !(preempts && self.make_way(index, job.units, job.priority, 1)) {
                    break;
                }
            }
            self.stop_waiting(slot);
            if self.sim.world().contains(self.state.jobs[slot].entity) {
                self.start(slot, End::Back);
            } else {
                self.depart(slot, Outcome::Withdrawn);
                self.exit(slot);
            }
        }
        let state = &mut *self.state;
        let station = &state.stations[index as usize];
        if station.upstream.first().is_some() {
            state.roomy.push(index);
        }
        if !station.blocked_on.is_empty() && station.serving == 0 {
            state.suspects.push(index);
        }
        if station.shares() {
            self.reshare(index);
        }
    }

    /// Serves a job for which there are servers. `end` is its place among those in service.
    pub(super) fn start(&mut self, slot: u32, end: End) {
        let state = &mut *self.state;
        let job = &mut state.jobs[slot];
        let index = job.station;
        let station = &mut state.stations[index as usize];
        if !job.drawn {
            let own = station.exceptions.get_mut(usize::from(job.class));
            let stream = own
                .and_then(|own| own.service.as_mut())
                .unwrap_or(&mut station.usual.service);
            job.work = stream.draw(&station.name, SERVICE, &mut state.fault);
            (job.left, job.drawn) = (job.work, true);
        }
        job.phase = Phase::Serving;
        station.serving += 1;
        let (client, left, shares) = (job.entity, job.left, station.shares());
        if shares {
            job.since = station.shared_clock;
            station.shared_ends.push(Reverse((job.due(), slot)));
        } else {
            job.since = self.now;
            station.busy += job.units;
        }
        station.seat(&mut state.jobs, slot);
        if let Some(line) = &mut station.in_service {
            line.push(&mut state.jobs, slot, end);
        }
        let (entity, holds_up) = (station.entity, station.most != UNLIMITED);
        self.notify(Notice::Started {
            client,
            station: entity,
        });
        if shares {
            self.reshare(index);
        } else {
            self.arm_job(slot, holds_up, left, Kind::Finish);
        }
    }

    /// Frees a job's servers, and leaves in `left` the service that it has not had.
    #[inline]
    pub(super) fn stop_serving(&mut self, slot: u32) {
        self.disarm_job(slot);
        let state = &mut *self.state;
        let job = &mut state.jobs[slot];
        let station = &mut state.stations[job.station as usize];
        job.left = station.rest_of(job, self.now);
        station.serving -= 1;
        if !station.shares() {
            station.busy -= job.units;
        }
        station.unseat(&mut state.jobs, slot);
        if let Some(line) = &mut station.in_service {
            line.remove(&mut state.jobs, slot);
        }
    }

    /// Ends a service and sends the job along its route.
    #[inline]
    pub(in crate::queueing) fn finish(&mut self, slot: u32) {
        let job = &self.state.jobs[slot];
        let (index, class, client) = (job.station, job.class, job.entity);
        let routed = job.role != Role::Claim && self.sim.world().contains(client);
        self.state.station_mut(index).advance(self.now);
        self.stop_serving(slot);
        let next = if !routed {
            Next::Exit
        } else if let Choice::Made(next) = self.state.station_mut(index).way_mut(class).choose() {
            next
        } else {
            shortest(self.state.station(index).way(class), &self.state.stations)
        };
        match self.answerable(next, PartId::Station(index)) {
            Next::Station(next) => self.move_on(slot, next, &Terms::USUAL),
            Next::Exit => {
                self.depart(slot, Outcome::Served);
                self.dispatch(index);
                self.exit(slot);
            }
            Next::Ask => {
                self.hold(slot);
                let station = self.state.station(index).entity;
                self.notify(Notice::Finished { client, station });
                self.dispatch(index);
            }
        }
    }

    pub(super) fn finish_shared(&mut self, index: u32) {
        let Some((end, slot)) = self.first_shared(index) else {
            return;
        };
        let station = self.state.station_mut(index);
        station.advance(self.now);
        // Rounding may have left the clock a tick short.
        station.shared_clock = station.shared_clock.max(end);
        self.finish(slot);
    }

    /// Aims a sharing station's one timer at the service that will end first.
    fn reshare(&mut self, index: u32) {
        let first = self.first_shared(index);
        let station = self.state.station(index);
        let (host, share) = (station.entity, station.share());
        let delay = match first.map(|(end, _)| end - station.shared_clock) {
            Some(Span::ZERO) => Span::ZERO,
            Some(left) if left != Span::FOREVER && share > 0.0 => {
                Span::from_ticks((float(left) / share + 0.5) as u64)
            }
            _ => Span::FOREVER,
        };
        self.cancel(host, Kind::FinishShared);
        self.arm(host, delay, Kind::FinishShared, index);
    }

    /// The sharing job that ends first, and when by the station's `shared_clock`.
    fn first_shared(&mut self, index: u32) -> Option<(Time, u32)> {
        let station = &mut self.state.stations[index as usize];
        let is_live = |jobs: &Jobs, (end, slot): (Time, u32)| {
            let job = jobs.get(slot);
            job.is_some_and(|job| {
                job.phase == Phase::Serving && job.station == index && job.due() == end
            })
        };
        let ends = &mut station.shared_ends;
        if ends.len() / 2 > station.serving as usize + 8 {
            let mut live = std::mem::take(ends).into_vec();
            live.retain(|end| is_live(&self.state.jobs, end.0));
            live.sort_unstable();
            live.dedup();
            *ends = live.into();
        }
        while !is_live(&self.state.jobs, ends.peek()?.0) {
            ends.pop();
        }
        ends.peek().map(|end| end.0)
    }
}

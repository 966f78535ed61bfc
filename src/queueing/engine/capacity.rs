//! Taking servers away: pre-emption, shifts and breakdowns.

use super::{Engine, Kind};
use crate::queueing::state::{End, Line, Phase, REPAIR, UNLIMITED, UPTIME};
use crate::queueing::{Discipline, Notice, Outcome, Preempt, QueueEvent};
use crate::{Has, Span};

impl<E: Has<QueueEvent>> Engine<'_, E> {
    /// Pre-empts enough jobs to free `units`, if there are enough, and says whether they are free.
    /// `freed` is the number of places in the queue that the one who takes the units gives up.
    pub(super) fn make_way(&mut self, index: u32, units: u32, priority: i32, freed: u32) -> bool {
        let found = self.find_victims(index, units, priority);
        if let (Some(_), Some(policy)) = (found, self.state.station(index).preempt) {
            let room = self.state.station(index).room;
            self.interrupt_victims(policy, room.saturating_add(freed));
        }
        found == Some(true)
    }

    /// Leaves in `scratch` the jobs that would make way, unless there are too few. Gives `false`
    /// if some of the units have yet to come from services that end at this instant.
    pub(super) fn find_victims(&mut self, index: u32, units: u32, priority: i32) -> Option<bool> {
        let station = self.state.station(index);
        if station.preempt.is_none() || units.saturating_add(station.held) > station.working() {
            return None;
        }
        let needed = (station.busy + station.held)
            .saturating_add(units)
            .saturating_sub(station.working());
        let below = (station.discipline == Discipline::Priority).then_some(priority);
        let (taken, ending) = self.gather(index, needed, below);
        (taken + ending >= needed).then_some(taken >= needed)
    }

    /// Gathers jobs in `scratch`, the first to be interrupted first, until they have `needed` units.
    /// Gives their units, and those of the jobs passed over because they end at this instant.
    fn gather(&mut self, index: u32, needed: u32, below: Option<i32>) -> (u32, u32) {
        self.track_services(index);
        let state = &mut *self.state;
        state.scratch.clear();
        let (mut taken, mut ending) = (0, 0);
        let station = &state.stations[index as usize];
        let line = station.in_service.iter();
        for slot in line.flat_map(|line| line.iter_back(&state.jobs)) {
            let job = &state.jobs[slot];
            if taken + ending >= needed || below.is_some_and(|priority| job.priority >= priority) {
                break;
            }
            if station.end_of(job, self.now) == self.now {
                ending += job.units;
            } else {
                taken += job.units;
                state.scratch.push(slot);
            }
        }
        (taken, ending)
    }

    /// Lines up those in service, at a station that was not expected to interrupt anyone.
    fn track_services(&mut self, index: u32) {
        let state = &mut *self.state;
        let station = &mut state.stations[index as usize];
        if station.in_service.is_none() {
            let here = station.seated.iter().map(|&slot| (slot, &state.jobs[slot]));
            let mut order: Vec<_> = here
                .filter(|(_, job)| job.phase == Phase::Serving)
                .map(|(slot, job)| (job.since, job.number, slot))
                .collect();
            order.sort_unstable();
            let mut line = Line::new(station.discipline == Discipline::Priority);
            for (_, _, slot) in order {
                line.push(&mut state.jobs, slot, End::Back);
            }
            station.in_service = Some(line);
        }
    }

    /// Stops the services in `scratch`. No more than `room` wait afterwards on their account.
    fn interrupt_victims(&mut self, policy: Preempt, room: u32) {
        let victims = std::mem::take(&mut self.state.scratch);
        for (turn, &slot) in victims.iter().enumerate() {
            self.stop_serving(slot);
            let job = &mut self.state.jobs[slot];
            let station = &mut self.state.stations[job.station as usize];
            station
                .visits
                .update(job.class, |visits| visits.interruptions += 1);
            match policy {
                Preempt::Resume => {}
                Preempt::Restart => job.left = job.work,
                Preempt::Redraw => job.drawn = job.work == Span::FOREVER,
                Preempt::Evict => {
                    self.depart(slot, Outcome::Evicted);
                    self.exit(slot);
                    continue;
                }
            }
            let (client, waiting, station) = (job.entity, station.waiting, station.entity);
            // The victims that follow have the better claim to what room there is.
            if victims.len() - turn > room.saturating_sub(waiting) as usize {
                let job = &self.state.jobs[slot];
                let yielder = self
                    .state
                    .station(job.station)
                    .yielder(job.priority, &self.state.jobs);
                let Some(yielder) = yielder else {
                    self.oust(slot);
                    continue;
                };
                self.stop_waiting(yielder);
                self.oust(yielder);
            }
            self.wait(slot, End::Front);
            self.notify(Notice::Interrupted { client, station });
        }
        self.state.scratch = victims;
    }

    /// Brings the services into line with the servers that are now working.
    fn adjust(&mut self, index: u32, policy: Option<Preempt>) {
        let station = self.state.station(index);
        let excess = (station.busy + station.held).saturating_sub(station.working());
        if let Some(policy) = policy.filter(|_| excess > 0) {
            self.gather(index, excess, None);
            // Nobody takes their places at the servers, so they need none in the waiting room.
            self.interrupt_victims(policy, UNLIMITED);
        }
        self.dispatch(index);
    }

    pub(in crate::queueing) fn set_servers(&mut self, index: u32, servers: u32) {
        let station = self.state.station_mut(index);
        station.advance(self.now);
        station.servers = servers;
        let policy = station.interruption;
        self.adjust(index, policy);
    }

    pub(super) fn next_shift(&mut self, index: u32) {
        let station = self.state.station_mut(index);
        let next = station.shift as usize + 1;
        station.shift = if next < station.shifts.len() {
            next as u32
        } else {
            0
        };
        if let Some(&(_, servers)) = station.shifts.get(station.shift as usize) {
            self.arm_shift(index);
            self.set_servers(index, servers);
        }
    }

    pub(super) fn arm_shift(&mut self, index: u32) {
        let station = self.state.station_mut(index);
        let host = station.entity;
        if let Some(&(length, servers)) = station.shifts.get(station.shift as usize) {
            if length == Span::FOREVER && servers > 0 {
                station.most = servers;
            }
            self.arm(host, length, Kind::Shift, index);
        }
    }

    pub(super) fn arm_breakdown(&mut self, index: u32) {
        let station = &mut self.state.stations[index as usize];
        if let Some((uptime, _)) = &mut station.breakdowns {
            let uptime = uptime.draw(&station.name, UPTIME, &mut self.state.fault);
            let host = station.entity;
            self.arm(host, uptime, Kind::Break, index);
        }
    }

    /// Stops a station for `repair`, or for a time that it draws. One that is down stays down.
    pub(in crate::queueing) fn break_down(&mut self, index: u32, repair: Option<Span>) {
        let station = &mut self.state.stations[index as usize];
        let repair = repair.unwrap_or_else(|| match &mut station.breakdowns {
            Some((_, times)) => times.draw(&station.name, REPAIR, &mut self.state.fault),
            None => Span::FOREVER,
        });
        station.advance(self.now);
        let (host, policy) = (station.entity, station.interruption);
        if !std::mem::replace(&mut station.down, true) {
            station.failures += 1;
            self.notify(Notice::Broke { station: host });
        }
        self.cancel(host, Kind::Break);
        self.cancel(host, Kind::Repair);
        self.arm(host, repair, Kind::Repair, index);
        self.adjust(index, policy.or(Some(Preempt::Resume)));
    }

    pub(in crate::queueing) fn repair(&mut self, index: u32) {
        let station = self.state.station_mut(index);
        station.advance(self.now);
        if std::mem::take(&mut station.down) {
            let host = station.entity;
            self.cancel(host, Kind::Repair);
            self.arm_breakdown(index);
            self.notify(Notice::Repaired { station: host });
            self.dispatch(index);
        }
    }
}

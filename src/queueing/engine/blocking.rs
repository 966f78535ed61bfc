//! Served jobs that keep their servers, and the deadlocks that they can form.

use std::collections::BTreeSet;

use super::Engine;
use crate::queueing::model::Terms;
use crate::queueing::state::{End, Phase, StationState};
use crate::queueing::{Error, Notice, Outcome, QueueEvent};
use crate::{Has, Span};

impl<E: Has<QueueEvent>> Engine<'_, E> {
    /// Sends a client to a station from wherever it is, because the user says so.
    pub(in crate::queueing) fn redirect(&mut self, slot: u32, next: u32, terms: &Terms) {
        let job = &self.state.jobs[slot];
        let (index, holds) = (
            job.station,
            matches!(job.phase, Phase::Finished | Phase::Blocked),
        );
        if holds || job.phase == Phase::Serving && job.work == Span::FOREVER {
            self.state.station_mut(index).advance(self.now);
            if holds {
                self.stop_holding(slot);
            } else {
                self.stop_serving(slot);
            }
            self.move_on(slot, next, terms);
        } else {
            self.withdraw(slot);
            self.enter(slot, next, terms);
        }
    }

    /// Moves a job whose service has just stopped to `next`, or blocks it where it is.
    #[inline]
    pub(super) fn move_on(&mut self, slot: u32, next: u32, terms: &Terms) {
        let index = self.state.jobs[slot].station;
        let target = self.state.station(next);
        // One that comes back to the same station takes the place that it frees.
        if target.blocking
            && next != index
            && (target.upstream.first().is_some() || !self.admits(slot, next, terms))
        {
            self.block(slot, next, terms);
            self.dispatch(index);
        } else {
            self.depart(slot, Outcome::Served);
            self.dispatch(index);
            self.enter(slot, next, terms);
        }
    }

    fn admits(&mut self, slot: u32, index: u32, terms: &Terms) -> bool {
        let (units, priority) = self.needs(slot, index, terms);
        let station = self.state.station(index);
        if !station.is_full() || station.yielder(priority, &self.state.jobs).is_some() {
            return true;
        }
        let leads = !station.shares() && station.would_lead(priority, &self.state.jobs);
        leads
            && (units <= station.free() || self.find_victims(index, units, priority) == Some(true))
    }

    /// Lets a job whose service has just stopped keep its servers.
    pub(super) fn hold(&mut self, slot: u32) {
        let job = &mut self.state.jobs[slot];
        let station = &mut self.state.stations[job.station as usize];
        job.phase = Phase::Finished;
        station.finished += 1;
        station.held += if station.shares() { 0 } else { job.units };
        station.seat(&mut self.state.jobs, slot);
    }

    fn block(&mut self, slot: u32, next: u32, terms: &Terms) {
        self.hold(slot);
        if self.state.station(next).upstream.ranked {
            self.state.jobs[slot].priority = self.needs(slot, next, terms).1;
            // It may come first, and get in where the one that was first could not.
            self.state.roomy.push(next);
        }
        let state = &mut *self.state;
        let job = &mut state.jobs[slot];
        (job.phase, job.target) = (Phase::Blocked, next);
        let (client, station) = (job.entity, &mut state.stations[job.station as usize]);
        match station
            .blocked_on
            .iter_mut()
            .find(|(target, _)| *target == next)
        {
            Some((_, count)) => *count += 1,
            None => station.blocked_on.push((next, 1)),
        }
        if *terms != Terms::USUAL {
            state.blocked_terms.insert(slot, *terms);
        }
        let (station, target) = (station.entity, &mut state.stations[next as usize]);
        target.upstream.push(&mut state.jobs, slot, End::Back);
        let next = target.entity;
        self.notify(Notice::Blocked {
            client,
            station,
            next,
        });
    }

    /// Frees the servers of a job that is finished or blocked.
    pub(super) fn stop_holding(&mut self, slot: u32) {
        let state = &mut *self.state;
        let job = &state.jobs[slot];
        let (target, station) = (job.target, &mut state.stations[job.station as usize]);
        station.finished -= 1;
        station.held -= if station.shares() { 0 } else { job.units };
        station.unseat(&mut state.jobs, slot);
        if state.jobs[slot].phase == Phase::Blocked {
            station.blocked_on.retain_mut(|(on, count)| {
                *count -= u32::from(*on == target);
                *count > 0
            });
            state.blocked_terms.remove(&slot);
            let upstream = &mut state.stations[target as usize].upstream;
            upstream.remove(&mut state.jobs, slot);
            if upstream.first().is_some() {
                // The next in line may need fewer units.
                state.roomy.push(target);
            }
        }
    }

    /// Lets in the first of those that wait for room here, if there is some.
    pub(super) fn admit_blocked(&mut self, index: u32) {
        let Some(slot) = self.state.station(index).upstream.first() else {
            return;
        };
        let terms = self
            .state
            .blocked_terms
            .get(&slot)
            .copied()
            .unwrap_or_default();
        if self.admits(slot, index, &terms) {
            self.vacate(slot, Outcome::Served);
            self.enter(slot, index, &terms);
        }
    }

    /// Reports a deadlock if every station that this one waits for, however indirectly, is stuck.
    pub(super) fn look_for_deadlock(&mut self, start: u32) {
        let state = &mut *self.state;
        state.walks += 1;
        state.scratch.clear();
        state.scratch.push(start);
        while let Some(index) = state.scratch.pop() {
            let station = &mut state.stations[index as usize];
            if !is_stuck(station) {
                return;
            }
            if std::mem::replace(&mut station.visited, state.walks) != state.walks {
                state
                    .scratch
                    .extend(station.blocked_on.iter().map(|(target, _)| target));
            }
        }
        // Each of them waits for another, so any path leads into a ring.
        let (mut path, mut index) = (Vec::new(), start);
        let mut passed = BTreeSet::new();
        while passed.insert(index) {
            path.push(index);
            index = state.station(index).blocked_on[0].0;
        }
        let ring = path.iter().skip_while(|&&station| station != index);
        let stations = ring
            .map(|&index| state.station(index).name.clone())
            .collect();
        state.fault.get_or_insert(Error::Deadlock {
            time: self.now,
            stations,
        });
    }
}

/// Whether only room at another station can make room at this one.
fn is_stuck(station: &StationState) -> bool {
    let blocked: u32 = station.blocked_on.iter().map(|(_, count)| count).sum();
    let more_to_come = station.down || station.servers < station.most;
    blocked > 0
        && blocked == station.finished
        && station.serving == 0
        && station.impatient == 0
        && !more_to_come
}

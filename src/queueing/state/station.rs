use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hecs::Entity;
use rand::RngExt;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::{ByClass, Job, Jobs, Line, NONE, Next, Stream, Visits, Way, float};
use crate::queueing::model::Balking;
use crate::queueing::{Discipline, Preempt};
use crate::scheduled::OwnClock;
use crate::{Span, Time};

/// The number of servers or places that stands for no limit.
pub(crate) const UNLIMITED: u32 = u32::MAX;

/// A station as it runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StationState {
    pub(crate) name: String,
    pub(crate) entity: Entity,
    /// A removed station keeps its index, which the next new one takes.
    pub(crate) removed: bool,
    /// A copy of its entity's clock, from the first change of rate in a `Sim` on.
    #[serde(skip)]
    pub(crate) clock: Option<OwnClock>,

    pub(crate) discipline: Discipline,
    pub(crate) preempt: Option<Preempt>,
    pub(crate) interruption: Option<Preempt>,
    pub(crate) room: u32,
    pub(crate) blocking: bool,
    #[serde(skip)]
    pub(crate) pushes_out: bool,
    pub(crate) balking: Balking,
    pub(crate) balking_rng: Pcg32,
    pub(crate) usual: Rule,
    /// By class, as far as any has one.
    pub(crate) exceptions: Vec<Exception>,
    pub(crate) overflow: Way,
    pub(crate) renege: Way,
    pub(crate) shifts: Vec<(Span, u32)>,
    pub(crate) shift: u32,
    pub(crate) breakdowns: Option<(Stream, Stream)>,

    /// On duty now, whether or not the station is down.
    pub(crate) servers: u32,
    /// The most that it can be expected to have: the bound on a request.
    pub(crate) most: u32,
    pub(crate) down: bool,

    pub(crate) waiting: u32,
    /// Those of the waiting that will renege in time.
    pub(crate) impatient: u32,
    pub(crate) serving: u32,
    /// Served but still here, the blocked included.
    pub(crate) finished: u32,
    /// Units taken by the serving, and by the finished. Sharing takes none.
    pub(crate) busy: u32,
    pub(crate) held: u32,
    pub(crate) queue: Line,
    /// Those in service, the next to be interrupted last. Kept only once it has been needed.
    pub(crate) in_service: Option<Line>,
    /// The serving and the finished, in an order on which no result may depend.
    #[serde(skip)]
    pub(crate) seated: Vec<u32>,
    /// How many steps of the routes of other stations and sources lead here.
    #[serde(skip)]
    pub(crate) inbound: usize,
    /// Jobs at other stations that wait for room here.
    pub(crate) upstream: Line,
    /// The stations that jobs here are blocked on, and how many on each.
    pub(crate) blocked_on: Vec<(u32, u32)>,

    /// With sharing, the service that a job would have had if it had always been here.
    pub(crate) shared_clock: Time,
    /// When each sharing job ends on that clock. Entries of jobs that left early are skipped.
    pub(crate) shared_ends: BinaryHeap<Reverse<(Time, u32)>>,

    /// The last walk that passed here: a search for a place, or for a deadlock.
    pub(crate) visited: u64,
    pub(crate) opened: Time,
    /// The time up to which `areas` and `shared_clock` are complete.
    pub(crate) updated: Time,
    pub(crate) areas: Areas,
    pub(crate) longest: u32,
    pub(crate) failures: u64,
    pub(crate) visits: ByClass<Visits>,
}

/// How a station treats a client.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub(crate) service: Stream,
    pub(crate) patience: Option<Stream>,
    pub(crate) units: u32,
    pub(crate) way: Way,
}

/// Where a class departs from the usual [`Rule`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Exception {
    pub(crate) service: Option<Stream>,
    pub(crate) patience: Option<Stream>,
    pub(crate) units: Option<u32>,
    pub(crate) way: Option<Way>,
}

/// Integrals over time, in ticks.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Areas {
    pub(crate) waiting: f64,
    pub(crate) serving: f64,
    pub(crate) finished: f64,
    pub(crate) busy: f64,
    pub(crate) servers: f64,
    pub(crate) down: f64,
}

impl StationState {
    #[inline]
    pub(crate) fn shares(&self) -> bool {
        self.discipline == Discipline::Sharing
    }

    /// Servers that are on duty and working.
    #[inline]
    pub(crate) fn working(&self) -> u32 {
        if self.down { 0 } else { self.servers }
    }

    #[inline]
    pub(crate) fn free(&self) -> u32 {
        let taken = if self.shares() {
            self.serving
        } else {
            self.busy + self.held
        };
        self.working().saturating_sub(taken)
    }

    #[inline]
    pub(crate) fn present(&self) -> u32 {
        self.waiting + self.serving + self.finished
    }

    #[inline]
    pub(crate) fn seat(&mut self, jobs: &mut Jobs, slot: u32) {
        jobs[slot].seat = self.seated.len() as u32;
        self.seated.push(slot);
    }

    #[inline]
    pub(crate) fn unseat(&mut self, jobs: &mut Jobs, slot: u32) {
        let seat = jobs[slot].seat;
        self.seated.swap_remove(seat as usize);
        if let Some(&moved) = self.seated.get(seat as usize) {
            jobs[moved].seat = seat;
        }
    }

    /// Servers at work. With sharing, several jobs may have one between them.
    #[inline]
    pub(crate) fn at_work(&self) -> u32 {
        if self.shares() {
            self.serving.min(self.working())
        } else {
            self.busy
        }
    }

    /// Brings the integrals up to `now`. It comes before every change to a count.
    #[inline]
    pub(crate) fn advance(&mut self, now: Time) {
        if now > self.updated {
            self.areas = self.areas_at(now);
            if self.shares() && self.serving > 0 {
                self.shared_clock = self.shared_clock_at(now);
            }
            self.updated = now;
        }
    }

    #[inline]
    fn shared_clock_at(&self, now: Time) -> Time {
        let passed = match &self.clock {
            None => now - self.updated,
            Some(clock) => clock.read(now).since(clock.read(self.updated)),
        };
        self.shared_clock + Span::from_ticks((float(passed) * self.share() + 0.5) as u64)
    }

    /// When an unshared service ends in the world's time, at the present rate.
    #[inline]
    pub(crate) fn end_of(&self, job: &Job, now: Time) -> Time {
        match &self.clock {
            None => job.due(),
            Some(clock) => clock.due(job.deadline(clock), now),
        }
    }

    /// The service that a job which is being served has yet to get.
    #[inline]
    pub(crate) fn rest_of(&self, job: &Job, now: Time) -> Span {
        match &self.clock {
            _ if self.shares() => job.due() - self.shared_clock_at(now),
            None => job.due() - now,
            Some(clock) => job.deadline(clock).since(clock.read(now)),
        }
    }

    /// Goes on from `now` by another clock.
    pub(crate) fn set_clock(&mut self, clock: OwnClock, jobs: &mut Jobs, now: Time) {
        self.advance(now);
        for &slot in self.seated.iter().filter(|_| !self.shares()) {
            let job = &mut jobs[slot];
            let deadline = match &self.clock {
                None => clock.read(now).after(job.due() - now),
                Some(old) => job.deadline(old),
            };
            job.left = deadline.since(clock.read(job.since));
        }
        self.clock = Some(clock);
    }

    #[inline]
    pub(crate) fn areas_at(&self, now: Time) -> Areas {
        let (ticks, areas) = (float(now - self.updated), &self.areas);
        // A server in overtime is on duty, so that utilisation cannot pass 1.
        let servers = self.servers.max(self.busy + self.held);
        Areas {
            waiting: areas.waiting + ticks * f64::from(self.waiting),
            serving: areas.serving + ticks * f64::from(self.serving),
            finished: areas.finished + ticks * f64::from(self.finished),
            busy: areas.busy + ticks * f64::from(self.at_work()),
            servers: areas.servers + ticks * f64::from(servers),
            down: areas.down + ticks * f64::from(u8::from(self.down)),
        }
    }

    /// The part of a server that each sharing job gets.
    #[inline]
    pub(crate) fn share(&self) -> f64 {
        f64::from(self.at_work()) / f64::from(self.serving.max(1))
    }

    /// Whether a newcomer would stand ahead of all who wait.
    #[inline]
    pub(crate) fn would_lead(&self, priority: i32, jobs: &Jobs) -> bool {
        self.waiting == 0
            || match self.discipline {
                Discipline::LastCome => true,
                Discipline::Priority => self
                    .queue
                    .first()
                    .is_none_or(|first| priority > jobs[first].priority),
                _ => false,
            }
    }

    /// Whether there is no place for one who finds no free server.
    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        if self.shares() {
            self.present() >= self.servers.saturating_add(self.room)
        } else {
            self.waiting >= self.room
        }
    }

    /// The job whose place in the queue one of this priority may take.
    #[inline]
    pub(crate) fn yielder(&self, priority: i32, jobs: &Jobs) -> Option<u32> {
        if !self.pushes_out {
            return None;
        }
        let last = self.queue.iter_back(jobs).next();
        last.filter(|&last| jobs[last].priority < priority)
    }

    /// Whether one who could wait will not.
    #[inline]
    pub(crate) fn balks(&mut self) -> bool {
        match &self.balking {
            Balking::Never => false,
            Balking::At(length) => self.waiting >= *length,
            Balking::Chances(chances) => {
                let chance = chances.get(self.waiting as usize).or(chances.last());
                chance.is_some_and(|&chance| self.balking_rng.random::<f64>() < chance)
            }
        }
    }

    #[inline]
    pub(crate) fn units(&self, class: u16) -> u32 {
        let own = self.exceptions.get(usize::from(class));
        own.and_then(|own| own.units).unwrap_or(self.usual.units)
    }

    #[inline]
    pub(crate) fn way(&self, class: u16) -> &Way {
        let own = self.exceptions.get(usize::from(class));
        own.and_then(|own| own.way.as_ref())
            .unwrap_or(&self.usual.way)
    }

    #[inline]
    pub(crate) fn way_mut(&mut self, class: u16) -> &mut Way {
        let own = self.exceptions.get_mut(usize::from(class));
        own.and_then(|own| own.way.as_mut())
            .unwrap_or(&mut self.usual.way)
    }

    pub(crate) fn ways(&self) -> impl Iterator<Item = &Way> {
        let own = self.exceptions.iter().filter_map(|own| own.way.as_ref());
        own.chain([&self.usual.way, &self.overflow, &self.renege])
    }

    pub(crate) fn ways_mut(&mut self) -> impl Iterator<Item = &mut Way> {
        let own = self
            .exceptions
            .iter_mut()
            .filter_map(|own| own.way.as_mut());
        own.chain([&mut self.usual.way, &mut self.overflow, &mut self.renege])
    }

    pub(crate) fn has_patience(&self) -> bool {
        self.usual.patience.is_some() || self.exceptions.iter().any(|own| own.patience.is_some())
    }

    /// Whether a client could leave the network from here.
    pub(crate) fn may_leak(&self) -> bool {
        let own = self.exceptions.iter().filter_map(|own| own.way.as_ref());
        let leads_out =
            |way: &Way| matches!(way, Way::Ask) || way.targets().any(|target| target == NONE);
        own.chain([&self.usual.way]).any(leads_out)
            || self.room != UNLIMITED
            || self.has_patience()
            || !matches!(self.balking, Balking::Never)
            || [self.preempt, self.interruption].contains(&Some(Preempt::Evict))
    }

    /// Whether the network's clients get a `Scheduled` from the start on this station's account.
    /// It decides their archetype, and so the order of a game's queries: it must not change.
    pub(crate) fn has_many_servers(&self) -> bool {
        self.most > 2 && !self.shares()
    }

    /// The most units that a client asks for without a request of its own.
    pub(crate) fn most_units(&self) -> u32 {
        let own = self.exceptions.iter().filter_map(|own| own.units);
        own.fold(self.usual.units, u32::max)
    }

    /// Says why a request for `units` could never be met with at most `most` servers.
    pub(crate) fn check_units(&self, units: u32, most: u32) -> Result<(), String> {
        if units == 0 {
            Err("a request is for no units".to_owned())
        } else if units > 1 && self.shares() {
            Err(format!(
                "a request for {units} units cannot be met by processor sharing"
            ))
        } else if units > most {
            Err(format!(
                "a request for {units} units can never fit into {most}"
            ))
        } else {
            Ok(())
        }
    }

    pub(crate) fn clear_statistics(&mut self, now: Time) {
        self.advance(now);
        (self.opened, self.areas) = (now, Areas::default());
        (self.longest, self.failures) = (self.waiting, 0);
        self.visits.clear();
    }
}

/// Where a [`Way::Shortest`] leads now.
pub(crate) fn shortest(way: &Way, stations: &[StationState]) -> Next {
    let best = way.targets().min_by_key(|&index| {
        let station = &stations[index as usize];
        (station.waiting, station.free() == 0, station.present())
    });
    best.map_or(Next::Exit, Next::Station)
}

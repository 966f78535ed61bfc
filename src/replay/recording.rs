//! A game's start and every input since. It replays until it reaches its end, and from there on records.

use hecs::Entity;
use serde::{Serialize, de::DeserializeOwned};

use super::{Error, checks::Checks, keyframes::Keyframes, seeking::Seek};
use crate::formats::{Point, Recorded};
use crate::scheduler::Mark;
use crate::sim::Recorder;
use crate::{Event, Fired, Scheduler, Sim, Time};

pub(super) struct Recording<E: Event> {
    pub(super) keyframes: Keyframes,
    pub(super) inputs: Vec<Recorded<E>>,
    /// None if it was made under other rules, and a replay is not compared with it.
    pub(super) checks: Option<Checks>,
    /// How many of the inputs the game has had.
    pub(super) applied: usize,
    /// The end while replaying. None while live, when the end is wherever the game is.
    pub(super) end: Option<Point>,
    /// Where the next step is to start seeking to. It must not take effect inside a handler.
    pub(super) wanted: Option<Time>,
    pub(super) seek: Option<Seek<E>>,
    /// It goes live as soon as no seek is on its way.
    pub(super) goes_live: bool,
    /// The scheduler's lineage before the first input.
    first_lineage: Mark,
    /// The scheduler's epoch that it has followed.
    pub(super) epoch: Mark,
}

impl<E: Event> Recording<E> {
    /// `scheduler` is at the start.
    pub(super) fn new(
        keyframes: Keyframes,
        checks: Option<Checks>,
        scheduler: &Scheduler<E>,
    ) -> Self {
        Self {
            keyframes,
            inputs: Vec::new(),
            checks,
            applied: 0,
            end: None,
            wanted: None,
            seek: None,
            goes_live: false,
            first_lineage: scheduler.lineage,
            epoch: scheduler.epoch,
        }
    }

    pub(super) fn take_settings(&mut self, sim: &Sim<E>) {
        if let Some(bytes) = sim.saving.seek_budget {
            self.keyframes.set_budget(bytes);
        }
        if let Some(events) = sim.saving.seek_interval {
            self.keyframes.set_interval(events);
        }
    }

    pub(super) fn start(&self) -> Point {
        self.keyframes.start().point
    }

    pub(super) fn end(&self, scheduler: &Scheduler<E>) -> Point {
        self.end.unwrap_or_else(|| Point::of(scheduler))
    }

    pub(super) fn has_seek(&self) -> bool {
        self.wanted.is_some() || self.seek.is_some()
    }

    pub(super) fn drop_future(&mut self, scheduler: &Scheduler<E>) {
        (self.end, self.goes_live) = (None, false);
        self.inputs.truncate(self.applied);
        if let Some(checks) = &mut self.checks {
            checks.drop_after((scheduler.world_events(), self.applied));
        }
        (self.keyframes).drop_after(Point::of(scheduler), self.applied);
    }

    /// Where the last of so many inputs stands, or else the start.
    fn after(&self, inputs: usize) -> Point {
        let last = self.inputs[..inputs].last();
        last.map_or(self.start(), |last| last.after)
    }

    fn check_due(&self) -> u64 {
        self.checks.as_ref().map_or(u64::MAX, Checks::due)
    }

    fn desync(&self, found: Time) -> crate::Error {
        let agreed = self.after(self.applied).time;
        Error::Desync { agreed, found }.into()
    }
}

impl<E: Event + Serialize + DeserializeOwned> Recording<E> {
    /// Notes the state of a live game, for a replay to compare. No event may be being handled, and no
    /// news unheard.
    pub(super) fn take_check(&mut self, sim: &mut Sim<E>) {
        if let (Some(checks), None) = (&mut self.checks, self.end) {
            let (here, state) = (Point::of(&sim.scheduler), state(sim));
            checks.take(here, self.applied, state, &sim.world);
        }
    }

    /// The next event that is due by `limit`. The recorded inputs on the way are sent.
    pub(super) fn advance(
        &mut self,
        sim: &mut Sim<E>,
        limit: Time,
    ) -> Result<Option<Fired<E>>, crate::Error> {
        while let Some(end) = self.end {
            let goal = self.inputs.get(self.applied).map_or(end, |next| next.after);
            self.compare(sim, goal)?;
            let (world, scheduler) = sim.parts();
            // Checked before each step, as an input may lie between two events of one instant.
            if Point::of(scheduler) != goal {
                let fired = scheduler.step_not_inlined(world, limit.min(goal.time))?;
                if fired.is_some() || limit < goal.time {
                    return Ok(fired);
                } else if self.checks.is_some() && Point::of(scheduler) != goal {
                    return Err(self.desync(scheduler.now()));
                }
            }
            let Some(next) = self.inputs.get_mut(self.applied) else {
                self.end = None;
                break;
            };
            if limit < goal.time {
                return Ok(None);
            }
            // Under other rules the recorded point may never come. The input then follows the events
            // of its time, and that becomes its point.
            next.after = Point::of(scheduler);
            self.applied += 1;
            scheduler.lineage = next.lineage;
            scheduler.send_input(world, next.input.0, next.input.1.clone());
        }
        sim.scheduler.step_not_inlined(&mut sim.world, limit)
    }

    /// Fails if a replay can no longer reach `goal`, or is in another state than was recorded here.
    fn compare(&mut self, sim: &mut Sim<E>, goal: Point) -> Result<(), crate::Error> {
        let (here, start) = (Point::of(&sim.scheduler), self.start());
        let Some(checks) = &mut self.checks else {
            return Ok(());
        };
        let (count, found) = ((here.events, self.applied), here.time);
        if !checks.passes(count, || state(sim)) {
            let agreed = checks.time_before(count).unwrap_or(start.time);
            return Err(Error::Desync { agreed, found }.into());
        }
        let astray = here.events == goal.events && here.fingerprint != goal.fingerprint;
        match astray || !here.is_by(goal) {
            true => Err(self.desync(found)),
            false => Ok(()),
        }
    }
}

pub(super) fn state<E: Event + Serialize + DeserializeOwned>(sim: &mut Sim<E>) -> u64 {
    sim.schema().state(&mut sim.world, &sim.scheduler)
}

impl<E: Event + Serialize + DeserializeOwned> Recorder<E> for Recording<E> {
    fn due(&self) -> u64 {
        match self.is_replaying() || self.goes_live {
            true => 0,
            false => self.keyframes.due().min(self.check_due()),
        }
    }

    fn step_until(
        &mut self,
        sim: &mut Sim<E>,
        limit: Time,
    ) -> Result<Option<Fired<E>>, crate::Error> {
        let here = Point::of(&sim.scheduler);
        if here.events >= self.keyframes.due() {
            let snapshot = sim.schema().snapshot(&mut sim.world, &sim.scheduler);
            let snapshot = snapshot.map(|snapshot| snapshot.contents);
            (self.keyframes).add(snapshot, here, self.applied, sim.world.len())?;
        }
        if here.events >= self.check_due() {
            self.take_check(sim);
        }
        if self.has_seek() {
            return self.go_on_seeking(sim);
        }
        if self.goes_live {
            self.drop_future(&sim.scheduler);
        }
        self.advance(sim, limit)
    }

    fn record(&mut self, scheduler: &mut Scheduler<E>, target: Entity, event: &E) -> bool {
        if self.is_replaying() {
            return false;
        }
        self.drop_future(scheduler);
        scheduler.lineage = Mark::default();
        self.inputs.push(Recorded {
            after: Point::of(scheduler),
            input: (target, event.clone()),
            lineage: scheduler.lineage,
        });
        self.applied += 1;
        true
    }

    fn next_time(&self) -> Option<Time> {
        self.inputs.get(self.applied).map(|next| next.after.time)
    }

    fn is_replaying(&self) -> bool {
        self.end.is_some() || self.has_seek()
    }

    fn is_seeking(&self) -> bool {
        self.has_seek()
    }

    fn follow_rewind(&mut self, scheduler: &mut Scheduler<E>) -> bool {
        if scheduler.epoch == self.epoch {
            return true;
        }
        let lineage = scheduler.lineage;
        let had = match self.inputs.binary_search_by_key(&lineage, |it| it.lineage) {
            Ok(last) => last + 1,
            Err(_) if lineage == self.first_lineage => 0,
            Err(_) => return false,
        };
        if !self.after(had).is_by(Point::of(scheduler)) {
            return false;
        }
        (self.applied, self.epoch) = (had, scheduler.epoch);
        if self.end.is_none() {
            self.drop_future(scheduler);
        }
        true
    }
}

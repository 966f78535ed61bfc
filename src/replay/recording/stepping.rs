//! A step: the next request, recorded input or event, checked against the recording.

use hecs::World;

use super::{Recording, Request, Step};
use crate::replay::{Error, Place, Recorded, checks::Checks};
use crate::scheduler::Mark;
use crate::{Event, Fired, Scheduler, Time};

impl<E: Event, I: Clone> Recording<E, I> {
    /// As [`Scheduler::step`], with the inputs in their places among the events.
    ///
    /// # Errors
    ///
    /// As for [`step_until`](Self::step_until).
    #[inline(always)]
    pub fn step(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<Option<Step<E, I>>, Error> {
        self.step_until(world, scheduler, Time::NEVER)
    }

    /// As [`Scheduler::step_until`], with the inputs in their places among the events.
    ///
    /// # Errors
    ///
    /// - [`Error::Desync`] if a replay does not go as recorded, which is checked at each input, at
    ///   some other points and at the end. It recurs until you [`seek`](Self::seek) back or [`go_live`](Self::go_live).
    ///   Likewise if the game was loaded or rewound to a state that is not in the recording, which
    ///   only a seek mends.
    /// - [`Error::Save`] if a snapshot is due and a component is not listed. Calling again goes on
    ///   without that snapshot.
    /// - [`Error::Scheduler`] for the scheduler's own errors.
    #[inline(always)]
    pub fn step_until(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<Option<Step<E, I>>, Error> {
        if !self.is_idle(scheduler) {
            self.attend(world, scheduler, limit)
                .map_err(|error| *error)?;
            return Ok(self.outbox.take());
        }
        // Rebuilt field by field, which lets the caller read the event where the scheduler put
        // it. Moving it whole stalls the processor on every event.
        match scheduler.step_until(world, limit) {
            Ok(Some(fired)) => {
                self.note_event(scheduler);
                Ok(Some(Step::Event(fired.map(|event| event))))
            }
            Ok(None) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Whether the next step is the scheduler's, followed by [`note_event`](Self::note_event).
    #[inline]
    pub(crate) fn is_idle(&self, scheduler: &Scheduler<E>) -> bool {
        scheduler.world_events() < self.idle_until && scheduler.epoch == self.epoch
    }

    #[inline]
    pub(crate) fn note_event(&mut self, scheduler: &Scheduler<E>) {
        self.fingerprint = scheduler.fingerprint();
    }

    /// As [`Scheduler::next_time`], counting inputs and seeks too. A loop that sleeps needs it.
    pub fn next_time(&self, world: &World, scheduler: &mut Scheduler<E>) -> Option<Time> {
        if self.seeking.is_some() || !self.requests.is_empty() {
            return Some(scheduler.now());
        }
        let input = self.inputs.get(self.applied).map(|next| next.after.time);
        input.into_iter().chain(scheduler.next_time(world)).min()
    }

    /// A step with more to do than fire the next event.
    #[cold]
    #[inline(never)]
    fn attend(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<(), Box<Error>> {
        self.outbox = self.next_step(world, scheduler, limit)?;
        self.fingerprint = scheduler.fingerprint();
        Ok(())
    }

    fn next_step(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<Option<Step<E, I>>, Error> {
        if !self.follow(scheduler) {
            return self.recover(world, scheduler).map(Some);
        }
        if scheduler.world_events() >= self.keyframes.due() {
            self.keyframes.take(world, scheduler, self.applied)?;
        }
        if scheduler.world_events() >= self.check_due() {
            self.take_check(world, scheduler);
        }
        loop {
            if !self.redirected
                && let Some(step) = self.go_on_seeking(world, scheduler)?
            {
                return Ok(Some(step));
            }
            match self.requests.pop_front() {
                Some(Request::Input(input)) => return self.record(scheduler, input).map(Some),
                Some(Request::GoLive) => self.drop_future(scheduler),
                Some(Request::Direct(target, event)) => {
                    scheduler.end_handling();
                    let fired = Fired::direct(scheduler.now(), target, event);
                    return Ok(Some(Step::Event(fired)));
                }
                Some(Request::Seek(time)) => {
                    self.seeks -= 1;
                    self.redirected = false;
                    if self.begin_seek(world, scheduler, time)? {
                        return Ok(Some(Step::Rewound));
                    }
                }
                None => {
                    if self.end.is_none() {
                        self.idle_until = self.keyframes.due().min(self.check_due());
                    }
                    return self.advance(world, scheduler, limit);
                }
            }
        }
    }

    fn check_due(&self) -> u64 {
        self.checks.as_ref().map_or(u64::MAX, Checks::due)
    }

    /// Takes up a game that somebody else has rewound. False if it is not the recorded one.
    pub(crate) fn follow(&mut self, scheduler: &mut Scheduler<E>) -> bool {
        if scheduler.epoch == self.epoch {
            return true;
        }
        let Some(had) = self.inputs_had(scheduler) else {
            return false;
        };
        (self.applied, self.epoch, self.idle_until) = (had, scheduler.epoch, 0);
        let last = self.inputs[..had].last();
        scheduler.lineage = last.map_or(self.first_lineage, |last| last.lineage);
        if self.end.is_none() {
            self.drop_future(scheduler);
        }
        true
    }

    /// The next recorded input or event that is due by `limit`.
    pub(super) fn advance(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<Option<Step<E, I>>, Error> {
        if let Some(end) = self.end {
            let here = Place::of(scheduler);
            let goal = self.inputs.get(self.applied).map_or(end, |next| next.after);
            self.compare(world, scheduler, goal)?;
            // Checked before each step, as an input may lie between two events of one instant.
            if here != goal {
                if let Some(fired) = scheduler.step_until(world, limit.min(goal.time))? {
                    return Ok(Some(Step::Event(fired)));
                } else if limit < goal.time {
                    return Ok(None);
                } else if self.is_compared() && Place::of(scheduler) != goal {
                    return Err(self.desync(Place::of(scheduler)));
                }
            }
            let Some(next) = self.inputs.get_mut(self.applied) else {
                self.end = None;
                return self.advance(world, scheduler, limit);
            };
            if limit < goal.time {
                return Ok(None);
            }
            // Under other rules the recorded place may never come. The input then follows the events
            // of its time, and that becomes its place.
            next.after = Place::of(scheduler);
            self.applied += 1;
            scheduler.lineage = next.lineage;
            scheduler.end_handling();
            return Ok(Some(Step::Input(next.input.clone())));
        }
        Ok(scheduler.step_until(world, limit)?.map(Step::Event))
    }

    /// Fails if a replay can no longer reach `goal`, or is in another state than was recorded here.
    fn compare(
        &mut self,
        world: &mut World,
        scheduler: &Scheduler<E>,
        goal: Place,
    ) -> Result<(), Error> {
        let Some(checks) = &mut self.checks else {
            return Ok(());
        };
        let here = Place::of(scheduler);
        if !checks.passes(self.keyframes.schema(), world, scheduler, self.applied) {
            let agreed = checks.time_before((here.events, self.applied));
            return Err(Error::Desync {
                agreed: agreed.unwrap_or(self.start_time()),
                found: here.time,
                replaced: false,
            });
        }
        let astray = here.events == goal.events && here.fingerprint != goal.fingerprint;
        match astray || !here.is_by(goal) {
            true => Err(self.desync(here)),
            false => Ok(()),
        }
    }

    fn record(&mut self, scheduler: &mut Scheduler<E>, input: I) -> Result<Step<E, I>, Error> {
        let after = Place::of(scheduler);
        if !self.last_known_place().is_by(after) {
            return Err(self.desync(after));
        }
        self.drop_future(scheduler);
        scheduler.lineage = Mark::default();
        self.inputs.push(Recorded {
            after,
            input: input.clone(),
            lineage: scheduler.lineage,
        });
        self.applied += 1;
        // What the input schedules must not depend on which event happened to be handled last.
        scheduler.end_handling();
        Ok(Step::Input(input))
    }

    pub(super) fn drop_future(&mut self, scheduler: &Scheduler<E>) {
        self.end = None;
        self.inputs.truncate(self.applied);
        if let Some(checks) = &mut self.checks {
            checks.drop_after((scheduler.world_events(), self.applied));
        }
        self.keyframes
            .drop_after(Place::of(scheduler), self.applied);
    }

    pub(super) fn last_known_place(&self) -> Place {
        let last = self.inputs[..self.applied].last();
        last.map_or(self.keyframes.start().place, |last| last.after)
    }

    fn desync(&self, here: Place) -> Error {
        Error::Desync {
            agreed: self.last_known_place().time,
            found: here.time,
            replaced: false,
        }
    }

    pub(in crate::replay) fn replaced(&self, scheduler: &Scheduler<E>) -> Error {
        Error::Desync {
            agreed: self.last_known_place().time,
            found: scheduler.now(),
            replaced: true,
        }
    }
}

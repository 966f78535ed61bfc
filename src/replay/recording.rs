use std::{collections::VecDeque, fmt};

use hecs::{Entity, World};
use serde::{Deserialize, Serialize};

use super::{
    Error,
    keyframes::Keyframes,
    system_events::{self, Lifted},
};
use crate::{
    Event, Fired, Scheduler, Span, Time,
    save::{self, Schema},
    scheduler::Mark,
};

/// What a [`Recording`] asks the game to do next.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Step<E, I> {
    /// Handle an event, as if it came from the scheduler.
    Event(Fired<E>),
    /// Apply an input, whether just pushed or replayed. It may do anything to the game.
    Input(I),
    /// A seek has put the world back to a snapshot. Rebuild what is not saved, if anything.
    Rewound,
}

/// A point in the order of events. The count tells apart those of one instant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    pub(super) time: Time,
    pub(super) events: u64,
    fingerprint: u64,
}

impl Place {
    pub(super) fn of<E: Event>(scheduler: &Scheduler<E>) -> Self {
        Self {
            time: scheduler.now(),
            events: scheduler.world_events(),
            fingerprint: scheduler.fingerprint(),
        }
    }

    /// At or before `other`.
    pub(super) fn is_by(self, other: Self) -> bool {
        self.time <= other.time && self.events <= other.events
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Recorded<I> {
    pub(super) after: Place,
    pub(super) input: I,
    /// The scheduler's lineage from this input to the next. They rise along a recording.
    #[serde(skip)]
    pub(super) lineage: Mark,
}

/// Requests wait for the next step, so that they never take effect in the middle of a handler.
enum Request<E, I> {
    Input(I),
    Seek(Time),
    GoLive,
    /// A system event for an entity that has no `Scheduled`.
    Direct(Entity, E),
}

/// A seek that is on its way.
struct Seek<E> {
    from: Time,
    arrival: Time,
    carried: Vec<Lifted<E>>,
}

/// A game's start and every input since, each with its exact place among the events.
///
/// `I` is your own type for what comes from outside: a click, a command, a network message.
/// Everything else must follow from the saved world. In particular, the handlers of system events
/// must leave the world alone, and [`push`](Self::push) an input instead.
///
/// A recording replays until it reaches its end, and from there on records.
#[doc(hidden)]
pub struct Recording<E: Event, I> {
    pub(super) keyframes: Keyframes<E>,
    pub(super) inputs: Vec<Recorded<I>>,
    /// How many of the inputs the game has had.
    applied: usize,
    /// The end while replaying. None while live, when the end is wherever the game is.
    end: Option<Place>,
    seeking: Option<Seek<E>>,
    requests: VecDeque<Request<E, I>>,
    /// How many of the requests are seeks.
    seeks: usize,
    /// The seek that is on its way gives way to the requests.
    redirected: bool,
    /// A seek that jumps to a snapshot takes one that is at least this long before its goal.
    lead_in: Span,
    /// The scheduler's lineage before the first input.
    first_lineage: Mark,
    /// The scheduler's epoch at the last step.
    epoch: Mark,
    /// Its fingerprint then, by which a copy that was saved and loaded since is known.
    fingerprint: u64,
    /// Until this many world events have fired, a step is only the scheduler's.
    idle_until: u64,
    /// Where `attend` leaves its step. Returning it would keep every quick step in memory too.
    outbox: Option<Step<E, I>>,
}

impl<E: Event, I: Clone> Recording<E, I> {
    /// Starts recording from the game as it is: new, loaded or in mid-run.
    ///
    /// It follows a [rewind](save::Snapshot::rewind) to a snapshot that was taken on the way, and
    /// forgets the inputs since. Start another if the game is replaced, as by loading a save.
    ///
    /// # Errors
    ///
    /// [`save::Error::Unlisted`] if an entity has a component that the schema does not list.
    pub fn start(
        schema: &Schema<E>,
        world: &mut World,
        scheduler: &Scheduler<E>,
    ) -> Result<Self, save::Error> {
        let start = schema.snapshot(world, scheduler)?;
        let keyframes = Keyframes::new(schema, start, Place::of(scheduler), world.len());
        Ok(Self::new(keyframes, Vec::new(), None, scheduler))
    }

    pub(super) fn new(
        keyframes: Keyframes<E>,
        inputs: Vec<Recorded<I>>,
        end: Option<Place>,
        scheduler: &Scheduler<E>,
    ) -> Self {
        Self {
            keyframes,
            inputs,
            applied: 0,
            end,
            seeking: None,
            requests: VecDeque::new(),
            seeks: 0,
            redirected: false,
            lead_in: Span::ZERO,
            first_lineage: scheduler.lineage,
            epoch: scheduler.epoch,
            fingerprint: scheduler.fingerprint(),
            idle_until: 0,
            outbox: None,
        }
    }

    /// Gives the game an input. The next step records it and returns it as [`Step::Input`].
    ///
    /// During a replay, it first does what [`go_live`](Self::go_live) does. To only watch, push
    /// nothing while [`is_replaying`](Self::is_replaying).
    pub fn push(&mut self, input: I) {
        self.request(Request::Input(input));
    }

    /// Moves to a time between the start and the end, or to the nearer of them.
    ///
    /// The next steps go back to a snapshot if they need to, and then return the world's events
    /// and the inputs up to and including `time`, whatever their limit. No system event fires on
    /// the way. Those that the application has pending, such as its next frame, keep the span
    /// they have left, provided that their entity exists at `time`.
    pub fn seek(&mut self, time: Time) {
        if let Some(Request::Seek(goal)) = self.requests.back_mut() {
            *goal = time;
        } else {
            self.seeks += 1;
            self.request(Request::Seek(time));
        }
    }

    /// [`seek`](Self::seek) that does not wait for an earlier one to arrive.
    pub(crate) fn seek_instead(&mut self, time: Time, lead_in: Span) {
        self.lead_in = lead_in;
        self.redirected = self.seeking.is_some();
        self.seek(time);
    }

    pub(crate) fn seek_progress(&self, now: Time) -> Option<f64> {
        match &self.seeking {
            _ if self.seeks > 0 => Some(0.0),
            Some(seek) => Some((now - seek.from).ratio(seek.arrival - seek.from)),
            None => None,
        }
    }

    /// [`go_live`](Self::go_live) that takes effect at once unless a seek is on its way.
    pub(crate) fn go_live_soonest(&mut self, scheduler: &Scheduler<E>) {
        match self.is_seeking() || scheduler.epoch != self.epoch {
            true => self.go_live(),
            false => self.drop_future(scheduler),
        }
    }

    /// For the snapshots from here on.
    pub(crate) fn set_schema(&mut self, schema: &Schema<E>) {
        self.keyframes.schema = schema.clone();
    }

    /// Forgets the rest of a replay, and records from here.
    pub fn go_live(&mut self) {
        self.request(Request::GoLive);
    }

    /// Has the next step return a system event, with no trace of it in the world.
    pub(crate) fn pass_on(&mut self, target: Entity, event: E) {
        self.request(Request::Direct(target, event));
    }

    fn request(&mut self, request: Request<E, I>) {
        self.requests.push_back(request);
        self.idle_until = 0;
    }

    /// Limits the memory of the snapshots taken for seeking. The default is 256 MiB.
    ///
    /// When they outgrow it, every other one is dropped and the interval doubles. With 0, none is
    /// taken. The start and the inputs are always kept, and do not count.
    pub fn set_budget(&mut self, bytes: usize) {
        self.keyframes.set_budget(bytes);
        self.idle_until = 0;
    }

    /// Takes a snapshot every so many world events. Fewer make seeking quicker and play slower.
    ///
    /// The default is 64 for each entity, and at least 32,768.
    pub fn set_snapshot_interval(&mut self, events: u64) {
        self.keyframes.set_interval(events);
        self.idle_until = 0;
    }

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
    /// - [`Error::Desync`] if a replay does not go as recorded, which is checked at each input and
    ///   at the end. It recurs until you [`seek`](Self::seek) back or [`go_live`](Self::go_live).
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
                        self.idle_until = self.keyframes.due();
                    }
                    return self.advance(world, scheduler, limit);
                }
            }
        }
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

    /// With a game that is not the recorded one, only a seek can go on.
    fn recover(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<Step<E, I>, Error> {
        let mut requests = self.requests.iter();
        let Some(seek) = requests.position(|request| matches!(request, Request::Seek(_))) else {
            return Err(self.replaced(scheduler));
        };
        // The requests before it were meant for the other game.
        self.requests.drain(..seek);
        let (input, keyframe) = (self.last_known_place(), self.keyframes.last().place);
        let known = if input.is_by(keyframe) {
            keyframe
        } else {
            input
        };
        self.end = self.end.or(Some(known));
        let carried = system_events::lift(world, scheduler);
        self.jump(self.start_time(), world, scheduler)?;
        let from = scheduler.now();
        self.seeking = Some(Seek {
            from,
            arrival: from,
            carried,
        });
        Ok(Step::Rewound)
    }

    /// The next step on the way of a seek. None once there is no seek.
    fn go_on_seeking(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<Option<Step<E, I>>, Error> {
        while let Some(arrival) = self.seeking.as_ref().map(|seek| seek.arrival) {
            let result = self.advance(world, scheduler, arrival);
            match &result {
                Ok(Some(Step::Event(fired))) if fired.ticket.is_system() => continue,
                Ok(None) | Err(Error::Desync { .. }) => {
                    let carried = self
                        .seeking
                        .take()
                        .into_iter()
                        .flat_map(|seek| seek.carried);
                    system_events::put_back(carried, world, scheduler)?;
                }
                _ => {}
            }
            return result;
        }
        Ok(None)
    }

    /// The next recorded input or event that is due by `limit`.
    fn advance(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<Option<Step<E, I>>, Error> {
        while let Some(end) = self.end {
            let next = self.inputs.get(self.applied);
            let (here, goal) = (Place::of(scheduler), next.map_or(end, |next| next.after));
            // Checked before each step, as an input may lie between two events of one instant.
            if here == goal {
                let Some(next) = next else {
                    self.end = None;
                    break;
                };
                if limit < goal.time {
                    return Ok(None);
                }
                self.applied += 1;
                scheduler.lineage = next.lineage;
                scheduler.end_handling();
                return Ok(Some(Step::Input(next.input.clone())));
            }
            let astray = here.events == goal.events && here.fingerprint != goal.fingerprint;
            if astray || !here.is_by(goal) {
                return Err(self.desync(here));
            }
            if let Some(fired) = scheduler.step_until(world, limit.min(goal.time))? {
                return Ok(Some(Step::Event(fired)));
            } else if limit < goal.time {
                return Ok(None);
            } else if scheduler.world_events() < goal.events {
                return Err(self.desync(Place::of(scheduler)));
            }
        }
        Ok(scheduler.step_until(world, limit)?.map(Step::Event))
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

    fn drop_future(&mut self, scheduler: &Scheduler<E>) {
        self.end = None;
        self.inputs.truncate(self.applied);
        self.keyframes
            .drop_after(Place::of(scheduler), self.applied);
    }

    /// True if it went back, or ahead, to a snapshot.
    fn begin_seek(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        time: Time,
    ) -> Result<bool, Error> {
        let (here, end) = (Place::of(scheduler), self.end(scheduler));
        let arrival = time.min(end.time).max(self.start_time());
        let from = self.keyframes.before(arrival - self.lead_in);
        let on_the_way = from.place.is_by(here) && from.inputs <= self.applied;
        let jump = here.time > arrival || !on_the_way;
        let mut carried = self
            .seeking
            .take()
            .map_or_else(Vec::new, |seek| seek.carried);
        carried.extend(system_events::lift(world, scheduler));
        if jump {
            self.jump(arrival - self.lead_in, world, scheduler)?;
        }
        self.end = Some(end);
        let from = scheduler.now();
        self.seeking = Some(Seek {
            from,
            arrival,
            carried,
        });
        Ok(jump)
    }

    /// Goes to the last snapshot at or before `time`, less the application's system events.
    fn jump(
        &mut self,
        time: Time,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<(), Error> {
        let from = self.keyframes.before(time);
        from.snapshot.rewind(world, scheduler)?;
        system_events::lift(world, scheduler);
        (self.applied, self.epoch) = (from.inputs, scheduler.epoch);
        Ok(())
    }

    fn last_known_place(&self) -> Place {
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

    pub(super) fn replaced(&self, scheduler: &Scheduler<E>) -> Error {
        Error::Desync {
            agreed: self.last_known_place().time,
            found: scheduler.now(),
            replaced: true,
        }
    }
}

impl<E: Event, I> Recording<E, I> {
    /// The time at which the recording starts.
    pub fn start_time(&self) -> Time {
        self.keyframes.start().place.time
    }

    /// The time at which it ends, which is the scheduler's own unless it is replaying.
    pub fn end_time(&self, scheduler: &Scheduler<E>) -> Time {
        self.end(scheduler).time
    }

    pub(super) fn end(&self, scheduler: &Scheduler<E>) -> Place {
        self.end.unwrap_or_else(|| Place::of(scheduler))
    }

    /// How many of the inputs this game has had. None if it is not the recorded one.
    pub(super) fn inputs_had(&self, scheduler: &Scheduler<E>) -> Option<usize> {
        if scheduler.epoch == self.epoch {
            return Some(self.applied);
        }
        let (here, start) = (Place::of(scheduler), self.keyframes.start().place);
        let lineage = |recorded: &Recorded<I>| recorded.lineage;
        let had = match self
            .inputs
            .binary_search_by_key(&scheduler.lineage, lineage)
        {
            Ok(last) => last + 1,
            Err(_) if scheduler.lineage == self.first_lineage => 0,
            Err(_) if here.fingerprint == self.fingerprint && here.events > 0 => self.applied,
            Err(_) => return None,
        };
        let since = self.inputs[..had].last().map_or(start, |last| last.after);
        since.is_by(here).then_some(had)
    }

    /// Whether the game has yet to reach the end of what is recorded.
    pub fn is_replaying(&self) -> bool {
        self.end.is_some()
    }

    /// Whether a seek has been asked for and has not arrived.
    pub fn is_seeking(&self) -> bool {
        self.seeking.is_some() || self.seeks > 0
    }

    /// The recorded inputs and their times, in order, including those still to be replayed.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = (Time, &I)> {
        (self.inputs.iter()).map(|recorded| (recorded.after.time, &recorded.input))
    }

    /// The memory that counts against the [budget](Self::set_budget).
    ///
    /// The heap that components own is estimated, from what a sample of them serialises.
    pub fn snapshot_bytes(&self) -> usize {
        self.keyframes.bytes()
    }
}

impl<E: Event, I> fmt::Debug for Recording<E, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("start_time", &self.start_time())
            .field("inputs", &self.inputs.len())
            .field("is_replaying", &self.is_replaying())
            .finish_non_exhaustive()
    }
}

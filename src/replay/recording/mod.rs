//! A recording's state, and what can be asked of it.

mod seeking;
mod stepping;

use std::{collections::VecDeque, fmt};

use hecs::{Entity, World};

use self::seeking::Seek;
use super::{Place, Recorded, checks::Checks, keyframes::Keyframes};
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

/// Requests wait for the next step, so that they never take effect in the middle of a handler.
enum Request<E, I> {
    Input(I),
    Seek(Time),
    GoLive,
    /// A system event for an entity that has no `Scheduled`.
    Direct(Entity, E),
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
    /// None if it was made under other rules, and a replay is not compared with it.
    pub(super) checks: Option<Checks>,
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
        let checks = Checks::new(schema.state(world, scheduler), Vec::new());
        Ok(Self::new(
            keyframes,
            Vec::new(),
            Some(checks),
            None,
            scheduler,
        ))
    }

    pub(super) fn new(
        keyframes: Keyframes<E>,
        inputs: Vec<Recorded<I>>,
        checks: Option<Checks>,
        end: Option<Place>,
        scheduler: &Scheduler<E>,
    ) -> Self {
        Self {
            keyframes,
            inputs,
            checks,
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

    /// [`go_live`](Self::go_live) that takes effect at once unless a seek is on its way.
    pub(crate) fn go_live_soonest(&mut self, scheduler: &Scheduler<E>) {
        match self.is_seeking() || scheduler.epoch != self.epoch {
            true => self.go_live(),
            false => self.drop_future(scheduler),
        }
    }

    /// The inputs that were pushed, and that no step has recorded yet.
    pub(crate) fn waiting_inputs(&self) -> impl Iterator<Item = &I> {
        self.requests.iter().filter_map(|request| match request {
            Request::Input(input) => Some(input),
            _ => None,
        })
    }

    pub(crate) fn drop_waiting_inputs(&mut self) {
        self.requests
            .retain(|request| !matches!(request, Request::Input(_)));
    }

    /// Notes the state of a live game, for a replay to compare. No event may be being handled, and no
    /// news unheard.
    pub(crate) fn take_check(&mut self, world: &mut World, scheduler: &Scheduler<E>) {
        if let (Some(checks), None) = (&mut self.checks, self.end) {
            checks.take(self.keyframes.schema(), world, scheduler, self.applied);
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

    pub(crate) fn is_compared(&self) -> bool {
        self.checks.is_some()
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

//! What the program around the world does to a run: input, the pause and the end.

use std::collections::VecDeque;

use hecs::Entity;

use super::fast_forward::FastForward;
use super::{Input, Recorder, Sim};
use crate::{Error, Event, Fired, Scheduled, Time};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pause {
    Off,
    On,
    /// Once this instant is over. An input is a message, so it waits behind the instant's events.
    AfterInput,
    /// After this many more world events, which is at least one.
    After(u32),
}

impl Pause {
    pub(super) fn after<E>(self, fired: &Fired<E>) -> Self {
        match self {
            _ if fired.ticket.is_system() => self,
            Self::After(1) => Self::On,
            Self::After(steps) => Self::After(steps - 1),
            _ => self,
        }
    }
}

/// What holds for the next steps, until something [changes it](Sim::replan).
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// How far the world may run before real time is asked again.
    pub(super) until: Time,
    /// See [`Control::is_steady`].
    pub(super) is_steady: bool,
    /// It is steady, and there is no recorder or pacer with a part in a step.
    pub(super) is_plain: bool,
    /// It ends when the pacer has input.
    pub(super) polls: bool,
}

type StartRecorder<E> = fn(&mut Sim<E>) -> Result<Box<dyn Recorder<E>>, Error>;

pub(crate) struct Control<E: Event> {
    pub(super) plan: Option<Plan>,
    pub(super) pause: Pause,
    pub(crate) is_stopped: bool,
    /// Inputs wait here for the next step, so that they never take effect inside a handler.
    pub(crate) inputs: VecDeque<Input<E>>,
    /// System events from outside that cannot go through the calendar.
    pub(crate) direct: VecDeque<(Entity, E)>,
    /// How many inputs were dropped.
    pub(crate) undelivered: u64,
    /// The world was rewound, and the handles kept for it have yet to be checked against it.
    has_old_handles: bool,
    pub(crate) forward: Option<FastForward<E>>,
    /// While recording is switched on. The next step calls it, so that the start holds all the
    /// setting up.
    pub(crate) start_recorder: Option<StartRecorder<E>>,
    pub(crate) recorder: Option<Box<dyn Recorder<E>>>,
    /// The count of world events at which it or the journal is next [due](Recorder::due).
    pub(super) recorder_due: u64,
    #[cfg(feature = "keep")]
    pub(crate) journal: Option<Box<dyn super::Journal<E>>>,
    pub(crate) journal_due: u64,
}

impl<E: Event> Control<E> {
    pub(super) fn new() -> Self {
        Self {
            plan: None,
            pause: Pause::Off,
            is_stopped: false,
            inputs: VecDeque::new(),
            direct: VecDeque::new(),
            undelivered: 0,
            has_old_handles: false,
            forward: None,
            start_recorder: None,
            recorder: None,
            recorder_due: u64::MAX,
            #[cfg(feature = "keep")]
            journal: None,
            journal_due: u64::MAX,
        }
    }

    pub(crate) fn find_due(&mut self) {
        self.recorder_due = (self.recorder.as_ref())
            .map_or(u64::MAX, |it| it.due())
            .min(self.journal_due);
    }

    pub(crate) fn is_recovering(&self) -> bool {
        self.recorder.as_ref().is_some_and(|it| it.is_recovering())
    }

    /// Whether nothing here holds the world, hurries it, or comes before its next event.
    pub(super) fn is_steady(&self) -> bool {
        self.pause == Pause::Off && self.direct.is_empty() && self.forward.is_none()
    }

    /// Whether the wall clock has no say in the world's time for now.
    pub(crate) fn holds_clock(&self) -> bool {
        self.pause != Pause::Off || self.is_seeking()
    }

    #[inline]
    pub(super) fn is_seeking(&self) -> bool {
        self.recorder_due == 0 && self.recorder.as_ref().is_some_and(|it| it.is_seeking())
    }

    pub(crate) fn is_replaying(&self) -> bool {
        self.recorder.as_ref().is_some_and(|it| it.is_replaying())
    }

    /// False while input is piling up for the end of a fast-forward or a recovery, so that senders should wait.
    pub(crate) fn has_room(&self) -> bool {
        let is_forwarding = self
            .forward
            .as_ref()
            .is_some_and(|it| !it.inputs.is_empty());
        !self.is_recovering() && (self.pause == Pause::On || !is_forwarding)
    }

    /// Keeps input for the world until a fast-forward arrives, and gives any other back.
    fn keep_for_arrival(&mut self, input: Input<E>) -> Option<Input<E>> {
        let Some(forward) = self.forward.as_mut().filter(|_| !input.event.is_system()) else {
            return Some(input);
        };
        forward.inputs.push(input);
        self.let_instant_end();
        None
    }

    /// In a pause, the world runs to the end of an input's instant. Otherwise an input whose handler
    /// resumes the game would wait for ever.
    fn let_instant_end(&mut self) {
        if self.pause == Pause::On {
            self.pause = Pause::AfterInput;
        }
    }
}

impl<E: Event> Sim<E> {
    /// Gives the game an event from outside, such as a click that a frame's handler has read.
    ///
    /// The next step sends it to `target` as a message with no source, even while paused. It is
    /// recorded if a recording runs. It is dropped, and
    /// [counted](crate::realtime::Status::undelivered), if `target` has gone by then, or if it is a
    /// world event and a replay is running. A world event waits for the end of a
    /// [fast-forward](Self::fast_forward).
    pub fn input(&mut self, target: Entity, event: impl Into<E>) {
        self.queue_input((target, event.into()).into());
    }

    fn queue_input(&mut self, input: Input<E>) {
        self.read_clock();
        let input = self.control.keep_for_arrival(input);
        self.control.inputs.extend(input);
    }

    /// Has the world events in the senders' queues join the inputs that wait for the next step.
    #[cfg(feature = "save")]
    pub(crate) fn take_queued_inputs(&mut self) {
        let queued = self.pacer.get_mut().map(|pacer| pacer.take_world_inputs());
        queued
            .into_iter()
            .flatten()
            .for_each(|it| self.queue_input(it));
    }

    /// Sends now every input that waits anywhere, since no step may follow.
    #[cfg(feature = "keep")]
    pub(crate) fn send_waiting_inputs(&mut self) -> Result<(), Error> {
        self.settle()?;
        self.take_queued_inputs();
        self.end_fast_forward();
        self.deliver_waiting();
        Ok(())
    }

    pub(super) fn deliver_waiting(&mut self) {
        // A recovery puts them back.
        for _ in 0..self.control.inputs.len() {
            if let Some(input) = self.control.inputs.pop_front() {
                self.deliver(input);
            }
        }
    }

    /// Stops the world after the event in hand, even in the middle of an instant. Frames and input go
    /// on, and an input lets its instant run to the end.
    pub fn pause(&mut self) {
        self.set_pause(Pause::On);
    }

    /// Ends a pause.
    pub fn resume(&mut self) {
        self.set_pause(Pause::Off);
    }

    /// Whether the game is paused.
    pub fn is_paused(&self) -> bool {
        self.control.pause != Pause::Off
    }

    /// Pauses after one more world event, however far off. That may be a layer's event.
    pub fn single_step(&mut self) {
        self.set_pause(match self.control.pause {
            Pause::After(steps) => Pause::After(steps.saturating_add(1)),
            _ => Pause::After(1),
        });
    }

    fn set_pause(&mut self, pause: Pause) {
        self.read_clock();
        self.control.pause = pause;
        self.read_clock();
    }

    /// A call that is the first after a suspend must not reach back to before it.
    pub(crate) fn read_clock(&mut self) {
        self.with_pacer(|pacer, sim| pacer.read_clock(sim));
    }

    /// Has the next step look at all of this again.
    #[inline]
    pub(crate) fn replan(&mut self) {
        self.control.plan = None;
        self.scheduler.sim_state().has_more_to_do = true;
    }

    /// [`deliver`](Self::deliver) for an input that has not been through [`input`](Self::input).
    pub(crate) fn deliver_or_keep(&mut self, input: Input<E>) {
        if let Some(input) = self.control.keep_for_arrival(input) {
            self.deliver(input);
        }
    }

    /// Turns an input into a message that is due now, or counts it as dropped.
    fn deliver(&mut self, input: Input<E>) {
        let (control, scheduler, target) = (&mut self.control, &mut self.scheduler, input.target);
        if control.is_recovering() && !input.event.is_system() {
            control.inputs.push_back(input);
        } else if !self.world.contains(target) {
            control.undelivered += 1;
        } else if input.event.is_system() {
            // Adding a `Scheduled` would change the order of queries, and so perhaps the game.
            match control.holds_clock() || !self.world.satisfies::<&Scheduled<E>>(target) {
                true => control.direct.push_back((target, input.event)),
                false => scheduler.send_input(&mut self.world, target, input.event),
            }
        } else if (control.recorder.as_mut())
            .is_none_or(|it| it.record(scheduler, target, &input.event))
        {
            #[cfg(feature = "keep")]
            let mut input = input;
            #[cfg(feature = "keep")]
            self.with_journal(|journal, sim| journal.note(sim, &mut input));
            (self.scheduler).send_input(&mut self.world, target, input.event);
            self.control.let_instant_end();
        } else {
            control.undelivered += 1;
        }
    }

    /// When a step with this limit next has something to do, which tells real time how long it may sleep.
    pub(crate) fn next_time(&mut self, limit: Time) -> Option<Time> {
        let (now, control) = (self.now(), &self.control);
        match control.pause {
            _ if control.is_seeking() || !control.direct.is_empty() => Some(Time::ZERO),
            Pause::On => self.system_event_is_due().then_some(now),
            _ if control.forward.is_some() => Some(Time::ZERO),
            Pause::AfterInput | Pause::After(_) => Some(now),
            Pause::Off => {
                let input = control.recorder.as_ref().and_then(|it| it.next_time());
                let limit = (limit != Time::NEVER).then_some(limit);
                let event = self.scheduler.next_time(&self.world);
                [event, input, limit].into_iter().flatten().min()
            }
        }
    }

    /// Whether the next event is a system event that is due now, which a pause does not hold.
    pub(super) fn system_event_is_due(&mut self) -> bool {
        let next = self.scheduler.next_ticket(&self.world);
        next.is_some_and(|(time, ticket)| time == self.now() && ticket.is_system())
    }

    pub(super) fn rewind_control(&mut self) {
        let (control, scheduler) = (&mut self.control, &mut self.scheduler);
        if control.pause != Pause::Off {
            control.pause = Pause::On;
        }
        (control.forward, control.has_old_handles) = (None, true);
        // A game that is not the recorded one gets a new recording.
        let mut recorder = control.recorder.take();
        recorder.take_if(|it| !it.follow_rewind(scheduler));
        self.set_recorder(recorder);
        self.with_pacer(|pacer, sim| pacer.follow_rewind(sim.now()));
        self.drop_old_handles();
    }

    /// After a rewind, lets go of what was addressed to entities that the world now lacks. A seek may
    /// spawn them again on its way, so that waits for its arrival.
    pub(super) fn drop_old_handles(&mut self) {
        let (control, world) = (&mut self.control, &self.world);
        if control.has_old_handles && !control.is_seeking() {
            control.has_old_handles = false;
            let before = control.inputs.len() + control.direct.len();
            control.inputs.retain(|it| world.contains(it.target));
            control.direct.retain(|it| world.contains(it.0));
            control.undelivered += (before - control.inputs.len() - control.direct.len()) as u64;
            self.with_pacer(|pacer, sim| pacer.drop_old_handles(&sim.world));
        }
    }
}

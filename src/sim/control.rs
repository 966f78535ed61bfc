//! What stands between a `Sim` and its scheduler: input, the pause, a fast-forward, and the recording.

use std::collections::VecDeque;

use hecs::{Entity, World};

use super::fast_forward::FastForward;
#[cfg(feature = "save")]
use super::tape::Tape;
use crate::realtime::Driver;
use crate::{Error, Event, Fired, Scheduled, Scheduler, Span, Time};

/// Why a step gave no event. It travels as an error, because that leaves the runner's round as it is.
pub(super) enum Halt {
    /// The clock has reached the limit that the game gave.
    Limit,
    /// A seek has put the world back, or has arrived.
    #[cfg(feature = "save")]
    Jumped,
    /// A fast-forward has come to its end.
    Arrived,
    Failed(Box<Error>),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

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
    fn after<E>(self, fired: &Fired<E>) -> Self {
        match self {
            _ if fired.ticket.is_system() => self,
            Self::After(1) => Self::On,
            Self::After(steps) => Self::After(steps - 1),
            _ => self,
        }
    }
}

pub(super) struct Control<E: Event> {
    pub(super) pause: Pause,
    /// Inputs wait here for the next step, so that they never take effect inside a handler.
    pub(super) inputs: VecDeque<(Entity, E)>,
    /// System events from outside that cannot go through the calendar.
    direct: VecDeque<(Entity, E)>,
    pub(super) forward: Option<FastForward<E>>,
    /// The limit of the present step.
    limit: Time,
    #[cfg(feature = "save")]
    pub(super) tape: Tape<E>,
}

impl<E: Event> Control<E> {
    pub(super) fn new() -> Self {
        Self {
            pause: Pause::Off,
            inputs: VecDeque::new(),
            direct: VecDeque::new(),
            forward: None,
            limit: Time::NEVER,
            #[cfg(feature = "save")]
            tape: Tape::new(),
        }
    }

    /// Whether a step through this is just the scheduler's.
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        #[cfg(feature = "save")]
        if self.tape.is_on() {
            return false;
        }
        self.lets_through()
    }

    /// Whether the next step is the scheduler's, followed by [`after_routine`](Self::after_routine).
    #[inline]
    #[cfg_attr(not(feature = "save"), allow(unused_variables))]
    pub(super) fn is_routine(&self, scheduler: &Scheduler<E>) -> bool {
        #[cfg(feature = "save")]
        match &self.tape.recording {
            Some(recording) if !recording.is_idle(scheduler) => return false,
            None if self.tape.is_on() => return false,
            _ => {}
        }
        self.lets_through() && !self.is_seeking()
    }

    #[inline]
    #[cfg_attr(not(feature = "save"), allow(unused_variables))]
    pub(super) fn after_routine(&mut self, scheduler: &Scheduler<E>) {
        #[cfg(feature = "save")]
        if let Some(recording) = &mut self.tape.recording {
            recording.note_event(scheduler);
        }
    }

    #[inline]
    fn lets_through(&self) -> bool {
        self.pause == Pause::Off
            && self.inputs.is_empty()
            && self.direct.is_empty()
            && self.forward.is_none()
    }

    /// Whether the wall clock has no say in the world's time for now.
    #[inline]
    pub(super) fn holds_clock(&self) -> bool {
        self.pause != Pause::Off || self.is_seeking()
    }

    #[inline]
    pub(super) fn is_seeking(&self) -> bool {
        #[cfg(feature = "save")]
        return self.tape.is_seeking();
        #[cfg(not(feature = "save"))]
        false
    }

    /// Comes before each step. Returns how many inputs could not be delivered.
    #[inline]
    pub(super) fn prepare(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<u64, Error> {
        self.limit = limit;
        #[cfg(feature = "save")]
        self.tape.start(world, scheduler)?;
        let mut undelivered = 0;
        while let Some((target, event)) = self.inputs.pop_front() {
            undelivered += u64::from(!self.send_now(world, scheduler, target, event));
        }
        Ok(undelivered)
    }

    #[cfg_attr(not(feature = "save"), allow(unused_variables))]
    pub(super) fn follow_rewind(&mut self, scheduler: &mut Scheduler<E>) {
        if self.pause != Pause::Off {
            self.pause = Pause::On;
        }
        self.forward = None;
        #[cfg(feature = "save")]
        self.tape.follow_rewind(scheduler);
    }

    /// Drops the inputs whose entities a rewound world lacks, and returns their number.
    pub(super) fn drop_gone(&mut self, world: &World) -> u64 {
        let before = self.inputs.len() + self.direct.len();
        self.inputs.retain(|&(target, _)| world.contains(target));
        self.direct.retain(|&(target, _)| world.contains(target));
        (before - self.inputs.len() - self.direct.len()) as u64
    }

    /// The fast-forward that is on its way, or else an empty one.
    pub(super) fn forward_from(&mut self, now: Time) -> &mut FastForward<E> {
        self.forward.get_or_insert_with(|| FastForward::new(now))
    }

    /// Keeps input for the world until a fast-forward arrives, and gives any other back.
    pub(super) fn keep_for_arrival(&mut self, target: Entity, event: E) -> Option<E> {
        let Some(forward) = self.forward.as_mut().filter(|_| !event.is_system()) else {
            return Some(event);
        };
        forward.inputs.push((target, event));
        // As in any pause, the world runs to the end of the input's instant. Otherwise an input whose
        // handler resumes the game would wait for ever.
        if self.pause == Pause::On {
            self.pause = Pause::AfterInput;
        }
        None
    }

    fn end_fast_forward(&mut self) {
        if let Some(forward) = self.forward.take() {
            self.inputs.extend(forward.inputs);
        }
    }

    /// The next event of a fast-forward.
    fn hurry(&mut self, world: &mut World, scheduler: &mut Scheduler<E>) -> Result<Fired<E>, Halt> {
        let (now, limit) = (scheduler.now(), self.limit);
        let forward = self.forward_from(now);
        let (reach, arrival) = (forward.reach(limit).max(now), forward.arrival);
        match self.advance(world, scheduler, reach)? {
            Some(fired) => {
                self.pause = self.pause.after(&fired);
                Ok(fired)
            }
            None if reach < arrival => Err(Halt::Limit),
            None => {
                self.end_fast_forward();
                Err(Halt::Arrived)
            }
        }
    }

    fn send_now(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        target: Entity,
        event: E,
    ) -> bool {
        if !world.contains(target) {
            return false;
        }
        if event.is_system() {
            // Adding a `Scheduled` would change the order of queries, and so perhaps the game.
            if self.holds_clock() || !world.satisfies::<&Scheduled<E>>(target) {
                self.direct.push_back((target, event));
                return true;
            }
            return scheduler.send_input(world, target, event);
        }
        #[cfg(feature = "save")]
        let sent = match &mut self.tape.recording {
            Some(recording) => recording.send(world, scheduler, target, event),
            None => scheduler.send_input(world, target, event),
        };
        #[cfg(not(feature = "save"))]
        let sent = scheduler.send_input(world, target, event);
        if sent && self.pause == Pause::On {
            self.pause = Pause::AfterInput;
        }
        sent
    }

    #[inline]
    fn advance(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<Option<Fired<E>>, Halt> {
        #[cfg(feature = "save")]
        if let Some(recording) = &mut self.tape.recording {
            use crate::replay::Step;
            return match recording.next_for_game(world, scheduler, limit) {
                Ok(Some(Step::Event(fired))) => Ok(Some(fired)),
                Ok(Some(_)) => Err(Halt::Jumped),
                Ok(None) => Ok(None),
                Err(error) => Err(Error::from(error).into()),
            };
        }
        Ok(scheduler.step_until(world, limit)?)
    }
}

/// Whether the next event is a system event that is due now, which a pause does not hold.
fn system_event_is_due<E: Event>(world: &World, scheduler: &mut Scheduler<E>) -> bool {
    let next = scheduler.next_ticket(world);
    next.is_some_and(|(time, ticket)| time == scheduler.now() && ticket.is_system())
}

impl<E: Event> Driver<E> for Control<E> {
    type Error = Halt;

    #[inline]
    fn step_until(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        wanted: Time,
    ) -> Result<Option<Fired<E>>, Halt> {
        let now = scheduler.now();
        if let Some((target, event)) = self.direct.pop_front() {
            scheduler.end_handling();
            return Ok(Some(Fired::direct(now, target, event)));
        }
        #[cfg(feature = "save")]
        if self.is_seeking() {
            self.end_fast_forward();
            let fired = self.advance(world, scheduler, Time::ZERO)?;
            return fired.map(Some).ok_or(Halt::Jumped);
        }
        if self.forward.is_some() && self.pause != Pause::On {
            return self.hurry(world, scheduler).map(Some);
        }
        let fired = match self.pause {
            // Single steps may have taken the clock past the time that the runner wants.
            Pause::Off => self.advance(world, scheduler, wanted.max(now).min(self.limit))?,
            Pause::On if system_event_is_due(world, scheduler) => {
                scheduler.step_until(world, now)?
            }
            Pause::On => {
                scheduler.end_handling();
                None
            }
            pause => {
                // An error, or an empty calendar, ends what was left to do.
                self.pause = Pause::On;
                let limit = match pause {
                    Pause::After(_) => self.limit,
                    _ => now,
                };
                let fired = self.advance(world, scheduler, limit)?;
                self.pause = fired.as_ref().map_or(Pause::On, |fired| pause.after(fired));
                fired
            }
        };
        match fired {
            None if scheduler.now() >= self.limit => Err(Halt::Limit),
            fired => Ok(fired),
        }
    }

    fn send(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        target: Entity,
        event: E,
    ) -> bool {
        self.keep_for_arrival(target, event)
            .is_none_or(|event| self.send_now(world, scheduler, target, event))
    }

    fn next_time(&mut self, world: &World, scheduler: &mut Scheduler<E>) -> Option<Time> {
        let now = scheduler.now();
        if self.is_seeking() || !self.direct.is_empty() {
            return Some(Time::ZERO);
        }
        let next = match self.pause {
            Pause::On => return system_event_is_due(world, scheduler).then_some(now),
            _ if self.forward.is_some() => return Some(Time::ZERO),
            Pause::AfterInput | Pause::After(_) => return Some(now),
            Pause::Off => scheduler.next_time(world),
        };
        #[cfg(feature = "save")]
        let next = (self.tape.recording.as_ref())
            .map_or(next, |recording| recording.next_time(world, scheduler));
        let limit = (self.limit != Time::NEVER).then_some(self.limit);
        next.into_iter().chain(limit).min()
    }

    fn make_up(&mut self, now: Time, span: Span) {
        self.forward_from(now).add_made_up(now, span);
    }

    fn is_fast_forwarding(&self) -> bool {
        self.forward.is_some()
    }

    fn has_room(&self) -> bool {
        self.pause == Pause::On || self.forward.as_ref().is_none_or(|it| it.inputs.is_empty())
    }
}

use anyhow::{Error, Result};
use hecs_desk::hecs::World;
use hecs_desk::realtime::Driver;
use hecs_desk::replay::{Recording, Step};
use hecs_desk::trace::Trace;
use hecs_desk::{Event, Fired, Scheduler, Time};

use crate::scene::Message;

/// Every step goes through here, to be recorded or replayed, traced, and held at a breakpoint.
pub(crate) struct Tape<E: Event> {
    pub(crate) recording: Recording<E, Message<E>>,
    pub(crate) trace: Trace<E>,
    /// Nothing after this time fires.
    pub(crate) end: Time,
    /// Nothing fires, not even the rest of this instant, but for `steps`.
    pub(crate) held: bool,
    /// How many world events may fire while held, however far off they are.
    pub(crate) steps: u32,
    /// The world went back to a snapshot, and the model has yet to hear of it.
    pub(super) rewound: bool,
}

impl<E: Event> Driver<E> for Tape<E> {
    type Error = Error;

    fn step_until(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<Option<Fired<E>>> {
        let limit = match (self.held, self.steps) {
            (false, _) => limit.min(self.end),
            (true, 0) => return Ok(None),
            (true, _) => self.end,
        };
        // An error, or an empty calendar, cancels the steps that are left.
        let steps = std::mem::take(&mut self.steps);
        while let Some(step) = self.recording.step_until(world, scheduler, limit)? {
            match step {
                Step::Event(fired) => {
                    self.steps = steps.saturating_sub((!fired.event.is_system()).into());
                    self.trace.record(&fired, scheduler);
                    return Ok(Some(fired));
                }
                Step::Input((entity, event)) => _ = scheduler.send(world, entity, event),
                _ => self.rewound = true,
            }
        }
        Ok(None)
    }

    fn next_time(&mut self, world: &World, scheduler: &mut Scheduler<E>) -> Option<Time> {
        self.recording
            .next_time(world, scheduler)
            .filter(|_| !self.held)
    }
}

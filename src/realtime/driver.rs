use hecs::{Entity, World};

use crate::{Event, Fired, Scheduler, Span, Time};

/// Stands between a [`Runner`](super::Runner) and the scheduler, and sees every step and every
/// input. With the feature `save`, a `replay::Recording` is one.
///
/// A driver may return `None` from `step_until` without going as far as `limit`, as a debugger does
/// at a breakpoint. The runner then forgets the time it owed, and frames go on.
#[doc(hidden)]
pub trait Driver<E: Event> {
    /// What a step can fail with.
    type Error: From<crate::Error>;

    /// Takes the place of [`Scheduler::step_until`].
    ///
    /// # Errors
    ///
    /// The scheduler's, and any of the driver's own.
    fn step_until(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<Option<Fired<E>>, Self::Error>;

    /// Turns one input into a message that is due now and has no source. False if it was not sent.
    fn send(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        target: Entity,
        event: E,
    ) -> bool {
        let timers = scheduler.on(world, target);
        timers
            .map(|timers| timers.sent_by(None).send(event))
            .is_ok()
    }

    /// Takes the place of [`Scheduler::next_time`], which tells the runner how long it may sleep.
    fn next_time(&mut self, world: &World, scheduler: &mut Scheduler<E>) -> Option<Time> {
        scheduler.next_time(world)
    }

    /// Fast-forwards by `span` more, for wall time that was lost. Only a `Sim` can.
    fn make_up(&mut self, _now: Time, _span: Span) {}

    /// Whether a fast-forward has yet to arrive.
    fn is_fast_forwarding(&self) -> bool {
        false
    }

    /// False while input is piling up in the driver, so that senders should be kept waiting.
    fn has_room(&self) -> bool {
        true
    }
}

/// The scheduler with nothing in between.
pub(super) struct Direct;

impl<E: Event> Driver<E> for Direct {
    type Error = crate::Error;

    fn step_until(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<Option<Fired<E>>, crate::Error> {
        scheduler.step_until(world, limit)
    }
}

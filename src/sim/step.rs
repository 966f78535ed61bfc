//! The step: news first, then the next event, less those that a layer takes.
//!
//! It has three paths, of which each falls back on the next:
//!
//! 1. The *quick* one is the scheduler's step alone, inlined into the game's loop.
//! 2. The *routine* one also shows the event to a monitor, a recording, real time and the layers.
//! 3. The *full* one does all else: news, input, the pause, frames, seeks and rewinds.

use super::Sim;
use super::control::Halt;
use crate::{Error, Event, Fired, Time};

impl<E: Event> Sim<E> {
    /// The next event or piece of news for the game. Events that belong to a layer are handled on the
    /// way.
    ///
    /// Without [real time](Self::real_time) the clock jumps to the event, however far off, and `None`
    /// means that nothing can fire. In real time it waits for the event, and `None` means that the
    /// `Sim` was [stopped](Self::stop), or has caught up with a clock that
    /// [cannot sleep](Self::real_time_headless).
    ///
    /// # Errors
    ///
    /// [`Error::Stalled`] on a loop in zero time, or the error of a layer or of the recording.
    /// You may step again.
    #[inline(always)]
    pub fn step(&mut self) -> Result<Option<Fired<E>>, Error> {
        self.step_until(Time::NEVER)
    }

    /// [`step`](Self::step), if the next event is due by `limit`, inclusive. Otherwise it moves the
    /// clock on to `limit`, unless it is paused, and returns `None`.
    ///
    /// # Errors
    ///
    /// As for `step`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn step_until(&mut self, limit: Time) -> Result<Option<Fired<E>>, Error> {
        if !self.scheduler.hosting().attention && !self.scheduler.mailbox().has_mail() {
            match (self.scheduler).step_unless(&mut self.world, limit, self.layers.wanted) {
                // Rebuilt field by field, which lets the caller read the event where the scheduler put it.
                Ok(Some(fired)) => return Ok(Some(fired.map(|event| event))),
                Ok(None) if self.scheduler.hosting().attention => {}
                Ok(None) => return Ok(None),
                Err(error) => return Err(error),
            }
        }
        self.step_routinely(limit).map_err(|error| *error)?;
        Ok(self.outbox.take())
    }

    /// Leaves the next event for the game in the outbox.
    #[inline(never)]
    fn step_routinely(&mut self, limit: Time) -> Result<(), Box<Error>> {
        // Only the full path clears `attention`, so it must be taken when nobody is left to watch.
        while self.is_accompanied()
            && !self.has_backlog()
            && self.control.is_routine(&self.scheduler)
            && let Some(due_by) = self.runner.routine_limit(self.paced, self.scheduler.now())
        {
            let scheduler = &mut self.scheduler;
            let Some(fired) = scheduler.step_until(&mut self.world, limit.min(due_by))? else {
                self.runner.after_routine(self.paced, None, scheduler);
                break;
            };
            self.control.after_routine(scheduler);
            self.runner
                .after_routine(self.paced, Some(&fired), scheduler);
            self.show_to_layers(&fired);
            let Some(handle) = self.layers.taker(&fired.event) else {
                self.outbox = Some(fired.map(|event| event));
                return Ok(());
            };
            handle(self, fired)?;
        }
        self.step_fully(limit)
    }

    #[inline(never)]
    fn step_fully(&mut self, limit: Time) -> Result<(), Box<Error>> {
        self.outbox = loop {
            self.settle()?;
            if self.runner.is_stopped() {
                break None;
            }
            let fired = match self.next_news()? {
                Some(news) => news,
                None => match self.fire(limit) {
                    Ok(Some(fired)) => {
                        self.show_to_layers(&fired);
                        fired
                    }
                    Ok(None) | Err(Halt::Limit) => break None,
                    #[cfg(feature = "save")]
                    Err(Halt::Jumped) => {
                        self.runner.follow_jump(self.scheduler.now());
                        continue;
                    }
                    Err(Halt::Arrived) => {
                        self.runner.follow_arrival(self.scheduler.now());
                        continue;
                    }
                    Err(Halt::Failed(error)) => return Err(error),
                },
            };
            match self.layers.taker(&fired.event) {
                Some(handle) => handle(self, fired)?,
                None => break Some(fired),
            }
        };
        self.scheduler.hosting().attention =
            self.is_accompanied() || self.has_backlog() || self.scheduler.has_late();
        Ok(())
    }

    /// Whether anything but the scheduler has a part in every step.
    #[inline]
    fn is_accompanied(&self) -> bool {
        !self.is_plain() || self.layers.are_watching()
    }

    /// Whether the game or the layers have something to hear before the next event.
    #[inline]
    fn has_backlog(&mut self) -> bool {
        !self.scheduler.news().is_empty()
            || self.has_changes()
            || matches!(self.rewind_news, Some((_, true)))
    }

    /// Whether the next event is simply the scheduler's.
    #[inline]
    fn is_plain(&self) -> bool {
        !self.paced && self.control.is_plain() && self.runner.is_plain()
    }

    #[inline]
    fn next_news(&mut self) -> Result<Option<Fired<E>>, Error> {
        if let Some((event, due @ true)) = &mut self.rewind_news {
            *due = false;
            let nobody = hecs::Entity::DANGLING;
            return Ok(Some(Fired::direct(
                self.scheduler.now(),
                nobody,
                event.clone(),
            )));
        }
        self.scheduler.next_news()
    }

    #[inline]
    fn fire(&mut self, limit: Time) -> Result<Option<Fired<E>>, Halt> {
        self.drop_old_handles();
        let plain = self.is_plain();
        let (world, scheduler) = (&mut self.world, &mut self.scheduler);
        if plain {
            return Ok(scheduler.step_until(world, limit)?);
        }
        let (control, runner) = (&mut self.control, &mut self.runner);
        runner.count_undelivered(control.prepare(world, scheduler, limit)?);
        runner.hold(control.holds_clock());
        match self.paced {
            true => runner.step_with(control, world, scheduler),
            false => runner.step_at_once(control, world, scheduler),
        }
    }
}

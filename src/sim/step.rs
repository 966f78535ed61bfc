//! The step: news first, then the next event, less those that a layer takes.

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
        if !self.scheduler.hosting().attention {
            // Rebuilt field by field, which lets the caller read the event where the scheduler put it.
            match self.scheduler.step_until(&mut self.world, limit) {
                Ok(Some(fired)) if !self.layers.may_want(&fired.event) => {
                    self.scheduler.hosting().ticket = fired.ticket;
                    return Ok(Some(fired.map(|event| event)));
                }
                Ok(Some(fired)) => self.outbox = Some(fired.map(|event| event)),
                Ok(None) => return Ok(None),
                Err(error) => return Err(error),
            }
        }
        self.step_slowly(limit).map_err(|error| *error)?;
        Ok(self.outbox.take())
    }

    /// Goes on with the event in the outbox, if any, and leaves there the one for the game.
    #[inline(never)]
    fn step_slowly(&mut self, limit: Time) -> Result<(), Box<Error>> {
        self.scheduler.hosting().attention = true;
        let mut event = self.outbox.take();
        self.outbox = loop {
            let fired = match event.take() {
                Some(fired) => {
                    self.scheduler.hosting().ticket = fired.ticket;
                    self.show_to_layers(&fired);
                    fired
                }
                None => {
                    self.inform_layers()?;
                    if self.runner.is_stopped() {
                        break None;
                    }
                    if let Some(news) = self.next_news()? {
                        news
                    } else {
                        match self.fire(limit) {
                            Ok(Some(fired)) => event = Some(fired),
                            Ok(None) | Err(Halt::Limit) => break None,
                            #[cfg(feature = "save")]
                            Err(Halt::Jumped) => self.runner.follow_jump(self.scheduler.now()),
                            Err(Halt::Failed(error)) => return Err(error),
                        }
                        continue;
                    }
                }
            };
            match self.layers.taker(&fired.event) {
                Some(handle) => handle(self, fired)?,
                None => break Some(fired),
            }
        };
        let busy = !self.is_plain()
            || !self.scheduler.news().is_empty()
            || self.epoch != self.scheduler.epoch
            || matches!(self.rewind_news, Some((_, true)));
        let hosting = self.scheduler.hosting();
        hosting.attention = busy || !hosting.rated.is_empty();
        Ok(())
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
        let news = self.scheduler.next_news()?;
        if let Some(news) = &news {
            self.scheduler.hosting().ticket = news.ticket;
        }
        Ok(news)
    }

    #[inline]
    fn fire(&mut self, limit: Time) -> Result<Option<Fired<E>>, Halt> {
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

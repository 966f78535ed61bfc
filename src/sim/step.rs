//! The step: news first, then the next event, less those that a layer takes.
//!
//! A quick test sends a step with nothing else to do straight to the scheduler. Any other goes
//! through one loop.

use hecs::{Entity, Query};

use super::control::{Pause, Plan};
use super::{Recorder, Role, Sim};
use crate::scheduler::check_query;
use crate::{Error, Event, Fired, Scheduler, Time, Timers};

enum Next<E> {
    Event(Fired<E>),
    /// Nothing is due by the time that the world may reach.
    Nothing,
    /// A seek or a fast-forward has moved the world, so the loop starts again.
    Moved,
}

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
        if !self.scheduler.sim_state().has_more_to_do && !self.scheduler.mailbox().has_mail() {
            match (self.scheduler).step_unless(&mut self.world, limit, self.layers.wanted) {
                // Rebuilt field by field, which lets the caller read the event where the scheduler put it.
                Ok(Some(fired)) => return Ok(Some(fired.map(|event| event))),
                Ok(None) if self.scheduler.sim_state().has_more_to_do => {}
                Ok(None) => return Ok(None),
                Err(error) => return Err(error),
            }
        }
        self.fill_outbox(limit).map_err(|error| *error)?;
        Ok(self.outbox.take())
    }

    /// [`step_until`](Self::step_until) with a quicker way for the events that need only their own entity.
    ///
    /// If the event's entity matches `Q`, `handle` is given it with the entity's timers and components, from
    /// the look-up that has checked the event. It returns `None` for an event that it has handled, and the step
    /// then goes on. Any other event or news ends the step.
    ///
    /// ```
    /// # #[cfg(not(feature = "derive"))] fn main() {}
    /// # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Event)]
    /// # enum Game { Grow, Harvest }
    /// # let mut sim = Sim::<Game>::new();
    /// struct Height(u32);
    ///
    /// sim.spawn((Height(0),)).send(Game::Grow);
    /// while let Some(fired) = sim.step_with::<&mut Height>(Time::NEVER, |fired, mut timers, height| {
    ///     let Game::Grow = fired.event else { return Some(fired) };
    ///     height.0 += 1;
    ///     timers.set_after(Span::from_secs(1), if height.0 < 9 { Game::Grow } else { Game::Harvest });
    ///     None
    /// })? {
    ///     sim.despawn(fired.entity)?;
    /// }
    /// assert_eq!(sim.now(), Time::from_secs(9));
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// As for `step`. [`Error::BadArgument`] if `Q` names the [`Scheduled`](crate::Scheduled).
    #[inline]
    pub fn step_with<Q: Query>(
        &mut self,
        limit: Time,
        mut handle: impl FnMut(Fired<E>, Timers<'_, E>, Q::Item<'_>) -> Option<Fired<E>>,
    ) -> Result<Option<Fired<E>>, Error> {
        check_query::<E, Q>()?;
        let is_busy =
            |it: &mut Scheduler<E>| it.sim_state().has_more_to_do | it.mailbox().has_mail();
        loop {
            let (world, wanted) = (&mut self.world, self.layers.wanted);
            if let Some(fired) =
                self.scheduler
                    .handle_plain::<Q>(world, limit, is_busy, wanted, &mut handle)
            {
                return Ok(Some(fired));
            }
            self.fill_outbox(limit).map_err(|error| *error)?;
            let Some(fired) = self.outbox.take() else {
                return Ok(None);
            };
            if let Some(fired) = self
                .scheduler
                .offer::<Q>(&mut self.world, fired, &mut handle)
            {
                return Ok(Some(fired));
            }
        }
    }

    /// The loop. It ends with the next event for the game, or with none.
    #[inline(never)]
    fn fill_outbox(&mut self, limit: Time) -> Result<(), Box<Error>> {
        self.check_no_script_runs()?;
        self.reach = None;
        loop {
            if self.has_backlog() {
                match self.hear_backlog()? {
                    Some(true) => break,
                    Some(false) => continue,
                    None => {}
                }
            }
            let Some(plan) = self.plan(limit)? else { break };
            match self.next_event(plan, limit)? {
                Next::Event(fired) => {
                    self.show(&fired);
                    if self.hand_on(fired)? {
                        break;
                    }
                }
                Next::Nothing if !self.may_go_on(limit) => {
                    self.tend_journal()?;
                    break;
                }
                Next::Nothing | Next::Moved => {}
            }
        }
        self.scheduler.sim_state().has_more_to_do =
            !self.control.plan.is_some_and(|it| it.is_plain)
                || self.layers.are_watching
                || self.has_backlog()
                || self.scheduler.has_late();
        Ok(())
    }

    /// Whether the game or the layers have something to hear before the next event.
    #[inline(always)]
    pub(super) fn has_backlog(&mut self) -> bool {
        self.has_changes()
            || self.deferred.is_some()
            || !self.scheduler.news().is_empty()
            || self.has_rewind_news
    }

    /// Informs the layers. If there is news, it is [handed on](Self::hand_on).
    #[inline(never)]
    fn hear_backlog(&mut self) -> Result<Option<bool>, Error> {
        self.settle()?;
        let news = self.next_news()?.inspect(|news| self.show_news(news));
        news.map(|news| self.hand_on(news)).transpose()
    }

    fn next_news(&mut self) -> Result<Option<Fired<E>>, Error> {
        if self.control.is_stopped {
            return Ok(None);
        }
        if std::mem::take(&mut self.has_rewind_news)
            && let Some(event) = self.rewind_news.clone()
        {
            return Ok(Some(Fired::direct(self.now(), Entity::DANGLING, event)));
        }
        self.scheduler.next_news()
    }

    /// Has the layer that takes the event handle it. If none does, puts it in the outbox and says so.
    #[inline(always)]
    fn hand_on(&mut self, fired: Fired<E>) -> Result<bool, Error> {
        match self.taker(&fired) {
            Some(handle) => handle(self, fired).map(|()| false),
            None => {
                self.outbox = Some(fired.map(|event| event));
                Ok(true)
            }
        }
    }

    /// How far the world may run. `None` ends the step.
    #[inline(always)]
    fn plan(&mut self, limit: Time) -> Result<Option<Plan>, Error> {
        let has_input = || self.pacer.get().is_some_and(|pacer| pacer.has_input());
        match self.control.plan {
            Some(plan) if !(plan.polls && has_input()) => Ok(Some(plan)),
            _ if self.control.is_stopped => Ok(None),
            _ => self.make_plan(limit).map(|()| self.control.plan),
        }
    }

    /// Takes in what waits outside, and lets real time sleep until something is due.
    #[inline(never)]
    fn make_plan(&mut self, limit: Time) -> Result<(), Error> {
        self.drop_old_handles();
        self.start_recording()?;
        self.tend_journal()?;
        self.deliver_waiting();
        let until = self.with_pacer(|pacer, sim| pacer.plan(sim, limit));
        let until = until.unwrap_or(Ok(Some(Time::NEVER)))?;
        let (role, is_steady) = (self.pacers_role(), self.control.is_steady());
        self.control.plan = until.map(|until| Plan {
            until,
            is_steady,
            is_plain: is_steady
                && role == Role::None
                && self.control.recorder.is_none()
                && self.control.journal_due == u64::MAX,
            polls: role == Role::Polls,
        });
        Ok(())
    }

    fn pacers_role(&self) -> Role {
        self.pacer.get().map_or(Role::None, |pacer| pacer.role())
    }

    #[inline(always)]
    fn next_event(&mut self, plan: Plan, limit: Time) -> Result<Next<E>, Error> {
        // Single steps may have taken the clock past the plan.
        let reach = plan.until.max(self.now()).min(limit);
        self.reach = Some(reach);
        if !plan.is_steady || self.scheduler.world_events() >= self.control.recorder_due {
            return self.next_under_control(reach, limit);
        }
        let fired = self.scheduler.step_until(&mut self.world, reach)?;
        Ok(fired.map_or(Next::Nothing, Next::Event))
    }

    /// The next event, where a pause, a fast-forward or the recorder has a say.
    #[inline(never)]
    fn next_under_control(&mut self, planned: Time, limit: Time) -> Result<Next<E>, Error> {
        let (now, pause) = (self.now(), self.control.pause);
        if self.scheduler.world_events() >= self.control.journal_due {
            self.tend_journal()?;
        }
        if let Some((target, event)) = self.control.direct.pop_front() {
            self.replan();
            self.scheduler.end_handling();
            return Ok(Next::Event(Fired::direct(now, target, event)));
        }
        let reach = match (pause, &self.control.forward) {
            _ if self.control.is_seeking() => return self.go_on_seeking(),
            (Pause::Off, None) => planned,
            (Pause::On, _) => return self.next_in_pause(),
            (_, Some(forward)) => forward.reach(limit).max(now),
            (Pause::After(_), None) => limit,
            (Pause::AfterInput, None) => now,
        };
        if pause != Pause::Off && self.control.forward.is_none() {
            // An error, or an empty calendar, ends what was left to do.
            self.control.pause = Pause::On;
        }
        let Some(fired) = self.step_recorded(reach)? else {
            return Ok(self.arrive_by(reach));
        };
        if pause != Pause::Off {
            self.control.pause = pause.after(&fired);
        }
        Ok(Next::Event(fired))
    }

    fn step_recorded(&mut self, reach: Time) -> Result<Option<Fired<E>>, Error> {
        let is_due = self.scheduler.world_events() >= self.control.recorder_due;
        let step = |recorder: &mut dyn Recorder<E>, sim: &mut Self| recorder.step_until(sim, reach);
        match is_due.then(|| self.with_recorder(step)).flatten() {
            Some(fired) => fired,
            None => self.scheduler.step_not_inlined(&mut self.world, reach),
        }
    }

    fn go_on_seeking(&mut self) -> Result<Next<E>, Error> {
        let (before, is_recovering) = (self.now(), self.control.is_recovering());
        if !is_recovering {
            self.end_fast_forward();
        }
        let fired = self.step_recorded(Time::ZERO)?;
        if let Some(forward) = &mut self.control.forward {
            forward.put_off(self.scheduler.now() - before);
        }
        if let Some(fired) = fired {
            return Ok(Next::Event(fired));
        } else if is_recovering {
            self.set_recorder(None);
        }
        self.with_pacer(|pacer, sim| pacer.follow_jump(sim.now()));
        Ok(Next::Moved)
    }

    fn next_in_pause(&mut self) -> Result<Next<E>, Error> {
        if !self.system_event_is_due() {
            self.scheduler.end_handling();
            return Ok(Next::Nothing);
        }
        let now = self.now();
        let fired = self.scheduler.step_not_inlined(&mut self.world, now)?;
        Ok(fired.map_or(Next::Nothing, Next::Event))
    }

    /// Ends a fast-forward if nothing is left of it beyond `reach`.
    fn arrive_by(&mut self, reach: Time) -> Next<E> {
        if (self.control.forward.as_ref()).is_none_or(|forward| reach < forward.arrival) {
            return Next::Nothing;
        }
        self.end_fast_forward();
        self.with_pacer(|pacer, sim| pacer.follow_arrival(sim.now()));
        Next::Moved
    }

    /// With nothing due: whether real time has more for this step, such as input or a frame.
    #[inline(never)]
    fn may_go_on(&mut self, limit: Time) -> bool {
        let is_at_limit = self.now() >= limit;
        self.pacers_role() != Role::None
            && self.with_pacer(|pacer, sim| pacer.ran_dry(sim, is_at_limit)) == Some(true)
    }

    #[inline(always)]
    fn show(&mut self, fired: &Fired<E>) {
        if let Some(pacer) = self.pacer.get_mut()
            && !pacer.saw(fired, &self.scheduler)
        {
            self.control.plan = None;
        }
        if self.layers.are_watching {
            self.show_to_layers(fired);
        }
    }
}

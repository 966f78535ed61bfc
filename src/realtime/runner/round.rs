//! The runner works in rounds: wait, catch up with the wall clock, deliver input, perhaps draw.

use std::time::Duration;

use hecs::World;

use super::{Runner, drawing::Frame};
use crate::monitor::Phase;
use crate::realtime::deadline::Deadline;
use crate::realtime::{Driver, frames::Frames};
use crate::{Event, Fired, Scheduler, Time};

/// With no frames, how long the world may work before input is looked at.
const HEADLESS_BUDGET: Duration = Duration::from_millis(50);
/// Keeps the arithmetic on wall times far from overflow.
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);
/// A sleep may not count a suspend, so this is how late one can be noticed and made up.
const LONGEST_WATCHFUL_SLEEP: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Starting,
    Waiting,
    /// Firing what is due by the pace's target.
    CatchingUp,
    /// Firing the rest of this instant: the inputs, what they cause, and then the frame.
    Settling,
    Drawing {
        since: Duration,
    },
    Drawn,
    Stopped,
}

#[derive(Default)]
pub(super) struct Round {
    pub(super) started: Duration,
    /// The scheduler's clock when it started.
    from: Time,
    /// The instant at which its inputs were delivered.
    settled_at: Time,
    pub(super) deadline: Deadline,
    /// It ran out of time with events still due.
    pub(super) cut: bool,
    pub(super) frame: Frame,
}

impl<E: Event> Runner<E> {
    pub(super) fn run<D: Driver<E> + ?Sized>(
        &mut self,
        driver: &mut D,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<Option<Fired<E>>, D::Error> {
        loop {
            match self.stage {
                Stage::CatchingUp => {
                    let target = self.pace.target;
                    if let Some(fired) = self.next(driver, world, scheduler, target)? {
                        return Ok(Some(self.hand_over(fired)));
                    }
                    if !self.round.cut {
                        self.pace.target = scheduler.now();
                    }
                    self.start_settling(driver, world, scheduler)?;
                }
                Stage::Settling => {
                    let now = scheduler.now();
                    if let Some(fired) = self.next(driver, world, scheduler, now)? {
                        return Ok(Some(self.hand_over(fired)));
                    }
                    if let Some(fired) = self.take_frame_out_of_turn(world, scheduler) {
                        return Ok(Some(self.hand_over(fired)));
                    }
                    self.end_round(now);
                    if !self.wall.clock.can_sleep() && self.frames.is_none() {
                        return Ok(None);
                    }
                }
                Stage::Drawing { .. } => self.finish_drawing(),
                Stage::Drawn => self.end_frame(),
                Stage::Starting => {
                    self.check_clock()?;
                    self.start_round(driver, scheduler.now());
                }
                Stage::Waiting => {
                    self.wait(driver, world, scheduler);
                    self.start_round(driver, scheduler.now());
                }
                Stage::Stopped => return Ok(None),
            }
        }
    }

    /// Somebody else moved the scheduler's clock, so nothing that was owed still holds.
    pub(crate) fn follow_jump(&mut self, now: Time) {
        (self.pace.target, self.round.from, self.changed) = (now, now, true);
        self.left_at = now;
        if let Some(shedder) = &mut self.shedder {
            shedder.unsent = true;
        }
    }

    fn next<D: Driver<E> + ?Sized>(
        &mut self,
        driver: &mut D,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<Option<Fired<E>>, D::Error> {
        // The last instant before stopping is never cut short: its inputs were accepted.
        let is_last = self.inbox.is_closed() && matches!(self.stage, Stage::Settling);
        if self.round.deadline.has_passed(&mut self.wall)
            && !is_last
            && (driver.next_time(world, scheduler)).is_some_and(|time| time <= limit)
        {
            self.round.cut = true;
            return Ok(None);
        }
        driver.step_until(world, scheduler, limit)
    }

    fn hand_over(&mut self, fired: Fired<E>) -> Fired<E> {
        self.note(&fired);
        fired
    }

    #[inline]
    pub(super) fn note(&mut self, fired: &Fired<E>) {
        let is_frame = |frames: &Frames<E>| frames.is_frame(fired);
        if fired.event.is_system() && self.frames.as_ref().is_some_and(is_frame) {
            self.start_frame(fired.time);
        } else {
            self.changed = true;
            if let Some(monitor) = &mut self.monitor {
                monitor.sample(fired, || self.wall.now());
            }
        }
    }

    fn wait<D: Driver<E> + ?Sized>(
        &mut self,
        driver: &mut D,
        world: &World,
        scheduler: &mut Scheduler<E>,
    ) {
        if self.round.cut || !self.wall.clock.can_sleep() || self.inbox.has_news() {
            return;
        }
        let mut next_event = || self.pace.wall_time_of(driver.next_time(world, scheduler)?);
        let (wake, phase) = match &self.frames {
            None => (next_event(), Phase::Free),
            // Nobody sees an event before the next frame, so one wake-up serves them all.
            Some(frames) if self.animating || self.changed => (Some(frames.slot()), Phase::Free),
            Some(frames) => {
                let event = next_event().map(|wall| wall.max(frames.slot()));
                let wake = event.into_iter().chain(frames.idle_slot()).min();
                (wake, Phase::Idle)
            }
        };
        let wake = wake.into_iter().chain(self.wall_timers.next_due()).min();
        let now = self.wall.now();
        let longest = match self.makes_up() {
            true => LONGEST_WATCHFUL_SLEEP,
            false => LONGEST_SLEEP,
        };
        let duration = wake.map_or(longest, |wake| wake.saturating_sub(now).min(longest));
        if !duration.is_zero() {
            self.enter(phase, now);
            self.wall.clock.sleep(duration);
            self.pace.expect_sleep(duration.min(self.wall.now() - now));
        }
    }

    fn start_round<D: Driver<E> + ?Sized>(&mut self, driver: &mut D, from: Time) {
        if (!self.round.cut || from != self.round.settled_at) && driver.has_room() {
            self.inbox.renew();
        }
        // Before the clock is read, so that no input is stamped earlier than it came.
        self.inbox.collect();
        let started = self.wall.now();
        if matches!(self.stage, Stage::Starting) {
            self.pace.start(started);
            self.window.started = started;
            // A suspend before the run began has cost it nothing.
            self.wall.clock.missed();
        }
        if let Some(frames) = &self.frames {
            self.pace.allow_period(frames.longest_period());
        }
        self.make_up(driver, started, from);
        let mut budget = HEADLESS_BUDGET;
        if let Some(frames) = &mut self.frames {
            if driver.is_fast_forwarding() {
                // A suspend in a frame counts as drawing, and would give the world as long with no frame.
                frames.drawing = frames.drawing.min(frames.longest_period());
            }
            budget = frames.budget().saturating_sub(frames.simulating);
        }
        self.status.overloaded |= self.pace.advance(started, from);
        self.measure(started);
        self.round = Round {
            started,
            from,
            settled_at: from,
            deadline: Deadline::new(started, started + budget),
            cut: false,
            frame: Frame::None,
        };
        self.enter(Phase::Simulate, started);
        self.stage = Stage::CatchingUp;
    }

    fn measure(&mut self, now: Duration) {
        let Some((window, seconds)) = self.window.turn(now) else {
            return;
        };
        self.status.frame_rate = f64::from(window.frames) / seconds;
        self.status.speed = window.simulated.as_secs_f64() / seconds;
        // A paused world has no load to judge by.
        if let Some(shedder) = &mut self.shedder
            && self.pace.speed() > 0.0
        {
            let share = self.frames.as_ref().map_or(1.0, Frames::world_share);
            let used = window.simulating.as_secs_f64() / seconds / share;
            shedder.observe(&window, used, self.status.speed < self.pace.speed());
        }
    }

    pub(super) fn deliver_inputs<D: Driver<E> + ?Sized>(
        &mut self,
        driver: &mut D,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) {
        for (target, event) in self.inbox.drain() {
            if !driver.send(world, scheduler, target, event) {
                self.status.undelivered += 1;
            }
        }
    }

    fn start_settling<D: Driver<E> + ?Sized>(
        &mut self,
        driver: &mut D,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<(), crate::Error> {
        self.round.settled_at = scheduler.now();
        self.deliver_inputs(driver, world, scheduler);
        self.deliver_wall_timers(self.round.started, driver, world, scheduler);
        if let Some(shedder) = &mut self.shedder
            && std::mem::take(&mut shedder.unsent)
        {
            self.status.load = shedder.load;
            let event = (shedder.event)(shedder.load);
            if !driver.send(world, scheduler, shedder.target.entity(), event) {
                self.status.undelivered += 1;
            }
        }

        // Even a round that is out of time gets a little more, for its inputs.
        let now = self.wall.now();
        let grace = self.frames.as_ref().map_or(HEADLESS_BUDGET, Frames::budget) / 8;
        self.round.deadline = Deadline::new(now, self.round.deadline.at.max(now + grace));
        self.stage = Stage::Settling;

        self.schedule_frame(world, scheduler)
    }

    pub(super) fn end_round(&mut self, reached: Time) {
        let now = self.wall.now();
        let spent = now - self.round.started;
        self.window.rounds += 1;
        self.window.cut_rounds += u32::from(self.round.cut);
        self.window.simulating += spent;
        self.window.simulated += reached - self.round.from;
        if let Some(frames) = &mut self.frames {
            frames.simulating += spent;
        }
        self.status.lag = self.pace.lag(reached);
        self.status.dropped = self.pace.dropped();
        self.status.overloaded &= self.round.cut;
        self.enter(Phase::Free, now);
        if let Some(monitor) = &mut self.monitor {
            monitor.set_lag(self.status.lag);
        }
        self.stage = self.after_round();
    }

    pub(super) fn after_round(&self) -> Stage {
        if self.inbox.is_closed() {
            Stage::Stopped
        } else {
            Stage::Waiting
        }
    }
}

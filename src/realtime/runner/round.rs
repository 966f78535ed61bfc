//! The runner works in rounds: wait, catch up with the wall clock, deliver input, perhaps draw.

use std::time::Duration;

use super::{Runner, drawing::Frame};
use crate::monitor::Phase;
use crate::realtime::deadline::Deadline;
use crate::realtime::frames::Frames;
use crate::sim::Pacing;
use crate::{Error, Event, Sim, Time};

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
    /// The frame did not get its turn in the calendar, and is sent past it.
    FrameIsNext,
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
    pub(super) from: Time,
    /// The instant at which its inputs were delivered.
    settled_at: Time,
    pub(super) deadline: Deadline,
    /// It ran out of time with events still due.
    pub(super) cut: bool,
    pub(super) frame: Frame,
}

impl<E: Event> Runner<E> {
    /// Goes through the stages until one in which the world runs, and returns how far it may.
    pub(super) fn plan_round(
        &mut self,
        sim: &mut Sim<E>,
        limit: Time,
    ) -> Result<Option<Time>, Error> {
        loop {
            match self.stage {
                Stage::CatchingUp | Stage::Settling => {
                    let until = match self.stage {
                        Stage::CatchingUp => self.pace.target,
                        _ => sim.now(),
                    };
                    if !self.is_out_of_time(sim, until, limit) {
                        return Ok(Some(until));
                    }
                    self.round.cut = true;
                    if !self.end_stage(sim) {
                        return Ok(None);
                    }
                }
                Stage::FrameIsNext => return Ok(Some(sim.now())),
                Stage::Drawing { .. } => self.finish_drawing(),
                Stage::Drawn => self.end_frame(),
                Stage::Starting => {
                    self.check_clock()?;
                    if sim.now() != Time::ZERO {
                        self.follow_jump(sim.now());
                    }
                    self.start_round(sim);
                }
                Stage::Waiting => {
                    self.wait(sim, limit);
                    self.start_round(sim);
                }
                Stage::Stopped => {
                    sim.control.is_stopped = true;
                    return Ok(None);
                }
            }
        }
    }

    fn is_out_of_time(&mut self, sim: &mut Sim<E>, until: Time, limit: Time) -> bool {
        // The last instant before stopping is never cut short: its inputs were accepted.
        let is_last = self.inbox.is_closed() && matches!(self.stage, Stage::Settling);
        self.round.deadline.has_passed(&mut self.wall)
            && !is_last
            && sim.next_time(limit).is_some_and(|time| time <= until)
    }

    /// The world has run as far as it can in this stage. False if the step is to give `None`.
    pub(super) fn end_stage(&mut self, sim: &mut Sim<E>) -> bool {
        if matches!(self.stage, Stage::CatchingUp) {
            if !self.round.cut {
                self.pace.target = sim.now();
            }
            self.start_settling(sim);
        } else if self.round.frame != Frame::None {
            self.send_frame_out_of_turn(sim);
        } else {
            self.end_round(sim.now());
            return self.wall.clock.can_sleep() || self.frames.is_some();
        }
        true
    }

    fn wait(&mut self, sim: &mut Sim<E>, limit: Time) {
        if self.round.cut || !self.wall.clock.can_sleep() || self.inbox.has_news() {
            return;
        }
        let mut next_event = || self.pace.wall_time_of(sim.next_time(limit)?);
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

    fn start_round(&mut self, sim: &mut Sim<E>) {
        let from = sim.now();
        if (!self.round.cut || from != self.round.settled_at) && sim.control.has_room() {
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
        self.make_up(sim, started);
        let mut budget = HEADLESS_BUDGET;
        if let Some(frames) = &mut self.frames {
            if sim.control.forward.is_some() {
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

    fn start_settling(&mut self, sim: &mut Sim<E>) {
        self.round.settled_at = sim.now();
        self.deliver_inputs(sim);
        self.deliver_wall_timers(self.round.started, sim);
        if let Some(shedder) = &mut self.shedder
            && std::mem::take(&mut shedder.unsent)
        {
            self.status.load = shedder.load;
            sim.deliver_or_keep((shedder.target.entity(), (shedder.event)(shedder.load)).into());
        }

        // Even a round that is out of time gets a little more, for its inputs.
        let now = self.wall.now();
        let grace = self.frames.as_ref().map_or(HEADLESS_BUDGET, Frames::budget) / 8;
        self.round.deadline = Deadline::new(now, self.round.deadline.at.max(now + grace));
        self.stage = Stage::Settling;

        self.schedule_frame(sim);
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

use std::time::Duration;

use crate::{Error, Pacer, Span, Time};

/// The most wall time that one round covers, and the most lag that is made up later.
const MAX_STEP: Duration = Duration::from_millis(250);

/// Where the world ought to be by now.
pub(super) struct Pace {
    pacer: Pacer,
    /// The speed that was asked for. The pacer's is 0 while it is held.
    pub(super) asked_speed: f64,
    held: bool,
    pub(super) target: Time,
    /// The wall time that `target` stands for.
    read_at: Duration,
    /// The speed has changed since then, so the pacer may hold time owed at the old one.
    stale: bool,
    max_step: Duration,
    /// Lag that grew past `max_step`.
    given_up: Duration,
}

impl Pace {
    pub(super) fn new() -> Self {
        Self {
            pacer: Pacer::new(),
            asked_speed: 1.0,
            held: false,
            target: Time::ZERO,
            read_at: Duration::ZERO,
            stale: false,
            max_step: MAX_STEP,
            given_up: Duration::ZERO,
        }
    }

    /// Starts the run at `wall`. The clock may have been read long before, for a wall timer.
    pub(super) fn start(&mut self, wall: Duration) {
        self.pacer = Pacer::new();
        self.hold(wall, self.held);
    }

    pub(super) fn speed(&self) -> f64 {
        self.pacer.speed()
    }

    pub(super) fn set_speed(&mut self, wall: Duration, speed: f64) -> Result<(), Error> {
        self.pacer.set_speed(wall, speed)?;
        self.asked_speed = self.pacer.speed();
        self.hold(wall, self.held);
        Ok(())
    }

    #[inline]
    pub(super) fn is_held(&self) -> bool {
        self.held
    }

    pub(super) fn hold(&mut self, wall: Duration, held: bool) {
        let speed = if held { 0.0 } else { self.asked_speed };
        (self.pacer.set_speed(wall, speed)).expect("the pacer has accepted this speed");
        (self.held, self.stale) = (held, true);
    }

    /// Makes sure that frames this far apart are not taken for a suspend.
    pub(super) fn allow_period(&mut self, period: Duration) {
        self.max_step = MAX_STEP.max(period * 2);
        self.pacer.set_max_step(self.max_step);
    }

    /// A sleep that fits in a step needs no allowance, and gets none: a suspend during it then
    /// covers exactly one step.
    pub(super) fn expect_sleep(&mut self, duration: Duration) {
        if duration > self.max_step / 2 {
            self.pacer.expect_sleep(duration);
        }
    }

    /// Moves the target on to `wall`. True if the world was so far behind that time was given up.
    pub(super) fn advance(&mut self, wall: Duration, now: Time) -> bool {
        let backlog = self.target - now;
        let kept = backlog.min(Span::from(self.max_step).mul_f64(self.pacer.speed()));
        let lost = self.pacer.wall_time(backlog - kept).unwrap_or_default();
        self.given_up = self.given_up.saturating_add(lost);
        self.target = now + kept + self.pacer.step(wall);
        (self.read_at, self.stale) = (wall, false);
        !lost.is_zero()
    }

    /// The wall time at which `time` comes. None if it never does, as while paused.
    pub(super) fn wall_time_of(&self, time: Time) -> Option<Duration> {
        if time <= self.target || self.stale {
            return Some(self.read_at);
        }
        self.read_at
            .checked_add(self.pacer.wall_time(time - self.target)?)
    }

    pub(super) fn lag(&self, now: Time) -> Duration {
        self.pacer.wall_time(self.target - now).unwrap_or_default()
    }

    pub(super) fn dropped(&self) -> Duration {
        self.pacer.dropped().saturating_add(self.given_up)
    }
}

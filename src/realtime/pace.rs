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
    /// Suspends that the clock's readings left out.
    missed: Duration,
    /// All the time lost to suspends and stalls, as of the last `take_lost`.
    lost: Duration,
    made_up: Duration,
    /// The most that is made up of one loss.
    pub(super) most_made_up: Duration,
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
            missed: Duration::ZERO,
            lost: Duration::ZERO,
            made_up: Duration::ZERO,
            most_made_up: Duration::ZERO,
        }
    }

    /// Starts the run at `wall`. The clock may have been read long before, for a wall timer.
    pub(super) fn start(&mut self, wall: Duration) {
        self.pacer = Pacer::new();
        self.hold(wall, self.target, self.held);
    }

    pub(super) fn speed(&self) -> f64 {
        self.pacer.speed()
    }

    pub(super) fn set_speed(&mut self, wall: Duration, now: Time, speed: f64) -> Result<(), Error> {
        self.run_at(wall, now, speed)?;
        self.asked_speed = self.pacer.speed();
        self.hold(wall, now, self.held);
        Ok(())
    }

    /// Changes the pacer's speed from the world's time `now`, which may be short of the target.
    fn run_at(&mut self, wall: Duration, now: Time, speed: f64) -> Result<(), Error> {
        let left = (self.pacer).set_speed_within(wall, self.target - now, speed)?;
        self.target = now + left;
        Ok(())
    }

    #[inline]
    pub(super) fn is_held(&self) -> bool {
        self.held
    }

    pub(super) fn hold(&mut self, wall: Duration, now: Time, held: bool) {
        let speed = if held { 0.0 } else { self.asked_speed };
        (self.run_at(wall, now, speed)).expect("the pacer has accepted this speed");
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

    /// The wall time that suspends and stalls have cost since the last call.
    pub(super) fn take_lost(&mut self, wall: Duration, missed: Duration) -> Duration {
        self.pacer.read(wall);
        self.missed = self.missed.saturating_add(missed);
        let lost = self.pacer.dropped().saturating_add(self.missed);
        lost - std::mem::replace(&mut self.lost, lost)
    }

    /// The span that makes up for `lost`, with all else that is owed. None if nothing is made up.
    pub(super) fn make_up(&mut self, wall: Duration, lost: Duration, now: Time) -> Option<Span> {
        let kept = lost.min(self.most_made_up);
        if kept.is_zero() || self.speed() == 0.0 {
            return None;
        }
        self.made_up += kept;
        Some(self.take_owed(wall, now) + Span::from(kept).mul_f64(self.speed()))
    }

    /// Returns all that is owed by `wall`, and owes it no more.
    pub(super) fn take_owed(&mut self, wall: Duration, now: Time) -> Span {
        let owed = (self.target - now) + self.pacer.step(wall);
        (self.target, self.read_at) = (now, wall);
        owed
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
        (self.lost - self.made_up).saturating_add(self.given_up)
    }
}

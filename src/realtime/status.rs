use std::{fmt, time::Duration};

use super::Load;
use crate::Span;

/// How a [`Runner`](super::Runner) is keeping up. `Display` gives a line to show to the player.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// Frames a wall second, measured over about half a second.
    pub frame_rate: f64,
    /// Simulated seconds a wall second, measured likewise.
    pub speed: f64,
    /// The wall time by which the world is behind, and which it will try to make up.
    pub lag: Duration,
    /// All the wall time that will not be made up: overload, suspends, breakpoints.
    pub dropped: Duration,
    /// The world is too heavy for this machine, and runs slower than the speed that was asked for.
    pub overloaded: bool,
    /// What objects were last asked to shed.
    pub load: Load,
    /// How many inputs were not sent on, because their entity had gone or a replay was running.
    pub undelivered: u64,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.overloaded {
            write!(f, "overloaded: slowed to speed {:.2}", self.speed)?;
        } else {
            write!(f, "speed {:.2}", self.speed)?;
        }
        if self.frame_rate > 0.0 {
            write!(f, ", {:.0} frames a second", self.frame_rate)?;
        }
        if self.load != Load::NONE {
            write!(f, ", sampling up to {} times less", self.load.factor())?;
        }
        Ok(())
    }
}

/// What happened in about half a second of wall time.
#[derive(Clone, Copy, Default)]
pub(super) struct Window {
    pub(super) started: Duration,
    pub(super) frames: u32,
    pub(super) rounds: u32,
    /// Rounds that ran out of time.
    pub(super) cut_rounds: u32,
    pub(super) simulating: Duration,
    pub(super) simulated: Span,
}

impl Window {
    const LENGTH: Duration = Duration::from_millis(500);

    /// Once the window is long enough, starts the next and returns it with its length in seconds.
    pub(super) fn turn(&mut self, now: Duration) -> Option<(Self, f64)> {
        let length = now - self.started;
        let next = Self {
            started: now,
            ..Self::default()
        };
        (length >= Self::LENGTH).then(|| (std::mem::replace(self, next), length.as_secs_f64()))
    }
}

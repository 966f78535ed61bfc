//! The end of a run.

use crate::queueing::Outcome;
use crate::queueing::state::State;

/// When a run ends. One that is not up to a time also ends when nothing is left to happen.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Until {
    pub(super) goal: Goal,
    pub(super) time: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Goal {
    Time,
    Left(u64),
    Served(String, u64),
    Empty,
}

impl Until {
    /// Up to and including this simulated time, in seconds. The warm-up is part of it.
    pub fn time(seconds: f64) -> Self {
        Self::of(Goal::Time).or_time(seconds)
    }

    /// Until this many clients have left the network, served or not, since the warm-up.
    pub fn clients(count: u64) -> Self {
        Self::of(Goal::Left(count))
    }

    /// Until this station has served this many since the warm-up. It suits a closed network.
    pub fn served(station: impl Into<String>, count: u64) -> Self {
        Self::of(Goal::Served(station.into(), count))
    }

    /// Until the sources have stopped and the clients have gone, or nothing more can happen.
    pub fn empty() -> Self {
        Self::of(Goal::Empty)
    }

    /// Or until this simulated time, if it comes first.
    pub fn or_time(mut self, seconds: f64) -> Self {
        self.time = Some(seconds);
        self
    }

    fn of(goal: Goal) -> Self {
        Self { goal, time: None }
    }
}

/// What a run counts towards its end.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Left,
    Served(u32),
}

impl Count {
    #[inline]
    pub(super) fn of(self, state: &State) -> u64 {
        match self {
            Self::Left => state.passages.all.lost + state.passages.all.stay.count,
            Self::Served(index) => state.station(index).visits.all.count(Outcome::Served),
        }
    }
}

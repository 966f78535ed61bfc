//! The time of a group that is frozen, or is catching up.
//!
//! Such a group's events keep the times that they would have had if it had never been frozen. What
//! changes is how far the group has come: its *present* lies behind the world's, and an event fires
//! when the present reaches it.
//!
//! ```text
//! group's time          ╱
//!                      ╱   caught up
//!                     ╱┘
//!                    │     catching up
//!           ╱────────┘
//!          ╱  frozen
//!         ╱                world's time
//! ```
//!
//! Groups may lie within groups. A [`Lag`] has a [`Stage`] for each, outermost first, and an event's
//! *depth* says through how many of them its time goes. At depth 0 it is the world's.

use std::sync::Arc;

use hecs::Entity;

use crate::scale::{divide, multiply, saturate};
use crate::{Span, Time};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Progress {
    Frozen,
    /// So many times as fast as the time around it. Above 1.
    Speed(f64),
    AtOnce,
}

/// How one group's time follows from the time around it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Stage {
    pub(crate) leader: Entity,
    /// At `since` in the time around it, the group had come to `reached`.
    pub(crate) since: Time,
    pub(crate) reached: Time,
    pub(crate) progress: Progress,
}

impl Stage {
    /// Whether a run can have made it.
    #[cfg(feature = "serde")]
    pub(crate) fn is_valid(&self) -> bool {
        let is_possible = |speed: f64| speed > 1.0 && speed <= super::MAX_RATE.into();
        self.reached <= self.since
            && !matches!(self.progress, Progress::Speed(speed) if !is_possible(speed))
    }

    /// The group's present, when it is `outer` around it. `in_hand` has the exact time of the event
    /// being handled, which at a high speed lies between those of two ticks.
    pub(crate) fn present(&self, outer: Time, in_hand: &[(Entity, Time)]) -> Time {
        let exact = in_hand.iter().find(|(leader, _)| *leader == self.leader);
        match (self.progress, exact) {
            (Progress::Frozen, _) => self.reached,
            (_, Some(&(_, time))) => time,
            (Progress::AtOnce, None) => outer,
            (Progress::Speed(speed), None) => {
                let gained = saturate(multiply((outer - self.since).ticks(), speed));
                outer.min(self.reached + Span::from_ticks(gained))
            }
        }
    }

    /// The first time around it at which the group has come to `time`.
    fn reaches(&self, time: Time) -> Time {
        let wait = match self.progress {
            Progress::Frozen => Span::FOREVER,
            Progress::AtOnce => Span::ZERO,
            Progress::Speed(speed) => time_to_gain(time - self.reached, speed),
        };
        time.max(self.since + wait)
    }

    /// When it is no longer behind.
    pub(crate) fn end(&self) -> Time {
        self.since
            + match self.progress {
                Progress::Frozen => Span::FOREVER,
                Progress::AtOnce => Span::ZERO,
                Progress::Speed(speed) => time_to_gain(self.since - self.reached, speed - 1.0),
            }
    }

    fn speed(&self) -> f64 {
        match self.progress {
            Progress::Frozen => 0.0,
            Progress::Speed(speed) => speed,
            Progress::AtOnce => 1.0,
        }
    }
}

/// The first whole tick by which `span` is covered.
fn time_to_gain(span: Span, speed: f64) -> Span {
    let (span, nearest) = (span.ticks().into(), divide(span.ticks().into(), speed));
    Span::from_ticks(nearest.saturating_add((multiply(nearest, speed) < span).into()))
}

/// A move from one present to another, later or earlier.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shift {
    later: Span,
    pub(crate) earlier: Span,
}

impl Shift {
    pub(crate) fn new(from: Time, to: Time) -> Self {
        let (later, earlier) = (to - from, from - to);
        Self { later, earlier }
    }

    pub(crate) fn apply(self, time: &mut Time) {
        if *time != Time::NEVER {
            *time = *time + self.later - self.earlier;
        }
    }
}

/// The groups that an entity is in and that are behind. It is empty for nearly all.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Lag(Option<Arc<Vec<Stage>>>);

impl Lag {
    pub(crate) const NONE: Self = Self(None);

    pub(crate) fn new(stages: Vec<Stage>) -> Self {
        Self((!stages.is_empty()).then(|| Arc::new(stages)))
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn stages(&self) -> &[Stage] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    /// With one more group inside the others, if there is one.
    pub(crate) fn and(&self, stage: Option<Stage>) -> Self {
        match stage {
            Some(stage) => Self::new([self.stages(), &[stage]].concat()),
            None => self.clone(),
        }
    }

    /// The depth of the entity's own time.
    pub(crate) fn depth(&self) -> u16 {
        self.stages().len().try_into().unwrap_or(u16::MAX)
    }

    pub(crate) fn down_to(&self, depth: u16) -> impl DoubleEndedIterator<Item = &Stage> {
        self.stages().iter().take(depth.into())
    }

    /// The present at this depth, when the world's is `now`.
    pub(crate) fn present(&self, depth: u16, now: Time, in_hand: &[(Entity, Time)]) -> Time {
        (self.down_to(depth)).fold(now, |outer, stage| stage.present(outer, in_hand))
    }

    /// The world's time at which this depth comes to `time`.
    pub(crate) fn world_time(&self, depth: u16, time: Time) -> Time {
        (self.down_to(depth).rev()).fold(time, |time, stage| stage.reaches(time))
    }

    /// The time in each group, outermost first, at which this depth comes to `time`.
    pub(crate) fn group_times(&self, depth: u16, mut time: Time) -> Vec<(Entity, Time)> {
        let mut times = Vec::new();
        for stage in self.down_to(depth).rev() {
            times.push((stage.leader, time));
            time = stage.reaches(time);
        }
        times.reverse();
        times
    }

    /// How fast the entity's own time runs against the world's.
    pub(crate) fn speed(&self) -> f64 {
        self.stages().iter().map(Stage::speed).product()
    }

    /// The leader of the innermost group that is frozen at or above this depth.
    pub(crate) fn frozen_by(&self, depth: u16) -> Option<Entity> {
        let is_frozen = |stage: &&Stage| stage.progress == Progress::Frozen;
        Some(self.down_to(depth).rfind(is_frozen)?.leader)
    }
}

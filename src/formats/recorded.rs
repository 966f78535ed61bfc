//! A recorded input, and where it stands among the events.

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::{Event, Scheduler, Time, scheduler::Mark};

/// A point in the order of events. The count tells apart those of one instant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point {
    pub(crate) time: Time,
    pub(crate) events: u64,
    pub(crate) fingerprint: u64,
}

impl Point {
    pub(crate) fn of<E: Event>(scheduler: &Scheduler<E>) -> Self {
        Self {
            time: scheduler.now(),
            events: scheduler.world_events(),
            fingerprint: scheduler.fingerprint(),
        }
    }

    /// At or before `other`.
    pub(crate) fn is_by(self, other: Self) -> bool {
        self.time <= other.time && self.events <= other.events
    }
}

pub(crate) type Recorded<E> = RecordedAs<(Entity, E)>;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename = "Recorded")]
pub(crate) struct RecordedAs<I> {
    pub(crate) after: Point,
    pub(crate) input: I,
    /// The scheduler's lineage from this input to the next. They rise along a recording.
    #[serde(skip)]
    pub(crate) lineage: Mark,
}

//! Where an input stands among the events.

use serde::{Deserialize, Serialize};

use crate::{Event, Scheduler, Time, scheduler::Mark};

/// A point in the order of events. The count tells apart those of one instant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    pub(super) time: Time,
    pub(super) events: u64,
    pub(super) fingerprint: u64,
}

impl Place {
    pub(super) fn of<E: Event>(scheduler: &Scheduler<E>) -> Self {
        Self {
            time: scheduler.now(),
            events: scheduler.world_events(),
            fingerprint: scheduler.fingerprint(),
        }
    }

    /// At or before `other`.
    pub(super) fn is_by(self, other: Self) -> bool {
        self.time <= other.time && self.events <= other.events
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Recorded<I> {
    pub(super) after: Place,
    pub(super) input: I,
    /// The scheduler's lineage from this input to the next. They rise along a recording.
    #[serde(skip)]
    pub(super) lineage: Mark,
}

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::Event;

/// An event of a queueing network. Nest it in a game's event type and pass it to
/// [`handle`](super::handle), or use it as the event type of a scheduler that runs nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueEvent {
    pub(super) network: Entity,
    pub(super) kind: QueueEventKind,
    /// The job, station, source or stock concerned, or the tag of a wake-up.
    pub(super) index: u32,
}

impl QueueEvent {
    /// The entity of the network that this event belongs to.
    pub fn network(&self) -> Entity {
        self.network
    }
}

/// The kinds of [`QueueEvent`], as they appear in monitors and traces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
// As wide as its neighbours, so that an event has no padding and is copied whole.
#[repr(u32)]
pub enum QueueEventKind {
    /// A source makes its next clients.
    Arrive,
    /// A service ends.
    Finish,
    /// The shortest service at a processor-sharing station ends.
    FinishShared,
    /// A waiting client runs out of patience.
    Renege,
    /// A station's next shift begins.
    Shift,
    /// A station breaks down.
    Break,
    /// A station is repaired.
    Repair,
    /// A wait at a store or container runs out.
    TimeOut,
    /// A delay set by [`Queues::wake_after`](super::Queues::wake_after) ends.
    Wake,
    /// The warm-up ends.
    WarmedUp,
    /// Notices that arose between events are delivered.
    Deliver,
}

impl Event for QueueEvent {
    type Kind = QueueEventKind;

    #[inline]
    fn kind(&self) -> QueueEventKind {
        self.kind
    }

    /// At one instant, servers change first, then free up, and only then do clients give up or
    /// arrive. So nobody is turned away from a place that is freed at that very time.
    #[inline]
    fn priority(&self) -> i8 {
        use QueueEventKind::*;
        match self.kind {
            Deliver | WarmedUp => 4,
            Shift | Break | Repair => 3,
            Finish | FinishShared | Wake => 2,
            Renege | TimeOut => 1,
            Arrive => 0,
        }
    }
}

// What the derive would write, so that a user's event type can nest this one.
impl<Outer> crate::__nesting::Derived<Outer> for QueueEvent {
    type Kind = QueueEventKind;
}

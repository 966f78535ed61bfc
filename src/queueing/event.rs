use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::Event;

/// An event of a queueing network. Nest it in a game's event type, and the
/// [layer](super::layer()) handles it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct QueueEvent {
    pub(super) network: Entity,
    pub(super) action: Action,
}

/// What an event asks for. Only timers are scheduled. The others go among a game's news, where only
/// the layer hears them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// With the index of the job, station or source, the turn at a stock, or the tag of a wake-up.
    Timer(QueueEventKind, u32),
    /// Tell the next notice.
    TellNext,
    /// Despawn the entity that this is addressed to, so that every layer hears of it.
    Despawn,
    /// End the job of a client whose `Left` has been heard.
    Dismiss { job: u32 },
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
    /// Notices are delivered.
    Deliver,
}

impl Event for QueueEvent {
    type Kind = QueueEventKind;

    #[inline]
    fn kind(&self) -> QueueEventKind {
        match self.action {
            Action::Timer(kind, _) => kind,
            _ => QueueEventKind::Deliver,
        }
    }

    /// At one instant, servers change first, then free up, and only then do clients give up or
    /// arrive. So nobody is turned away from a place that is freed at that very time.
    #[inline]
    fn priority(&self) -> i8 {
        use QueueEventKind::*;
        match self.kind() {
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

/// The form in files. It has one kind for all that is not a timer, and numbers those from 1.
#[derive(Serialize, Deserialize)]
#[serde(rename = "QueueEvent")]
struct Stored {
    network: Entity,
    kind: QueueEventKind,
    index: u32,
}

impl From<QueueEvent> for Stored {
    fn from(event: QueueEvent) -> Self {
        Self {
            network: event.network,
            kind: event.kind(),
            index: match event.action {
                Action::Timer(_, index) => index,
                Action::TellNext => 1,
                Action::Despawn => 2,
                Action::Dismiss { job } => 3 + job,
            },
        }
    }
}

impl From<Stored> for QueueEvent {
    fn from(stored: Stored) -> Self {
        Self {
            network: stored.network,
            action: match (stored.kind, stored.index) {
                (QueueEventKind::Deliver, 1) => Action::TellNext,
                (QueueEventKind::Deliver, 2) => Action::Despawn,
                (QueueEventKind::Deliver, index @ 3..) => Action::Dismiss { job: index - 3 },
                (kind, index) => Action::Timer(kind, index),
            },
        }
    }
}

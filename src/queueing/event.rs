use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::Event;

/// An event of a queueing network. Nest it in a game's event type, and the
/// [layer](super::layer()) handles it.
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

    pub(super) fn for_errand(network: Entity, errand: Errand) -> Self {
        let index = match errand {
            Errand::TellNext => 1,
            Errand::Despawn => 2,
            Errand::Dismiss(slot) => 3 + slot,
        };
        let kind = QueueEventKind::Deliver;
        Self {
            network,
            kind,
            index,
        }
    }

    #[inline]
    pub(super) fn errand(&self) -> Option<Errand> {
        match (self.kind, self.index) {
            (QueueEventKind::Deliver, 1) => Some(Errand::TellNext),
            (QueueEventKind::Deliver, 2) => Some(Errand::Despawn),
            (QueueEventKind::Deliver, index @ 3..) => Some(Errand::Dismiss(index - 3)),
            _ => None,
        }
    }
}

/// What a network in a `Sim` leaves for its layer to do among the news. It is never scheduled, and is
/// stored as a `Deliver` with an index above 0.
#[derive(Clone, Copy)]
pub(super) enum Errand {
    /// Tell the next notice.
    TellNext,
    /// Despawn the entity that this is addressed to, so that every layer hears of it.
    Despawn,
    /// The `Left` of the client in this slot has been heard.
    Dismiss(u32),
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

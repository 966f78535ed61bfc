use std::fmt;

use hecs::Entity;
use serde::{Deserialize, Serialize};

/// Something that has just happened in a network, as a `Sim`'s news or a listener tells it.
///
/// Notices come in the order in which things happened, at the same simulated time, once the event
/// that caused them has been dealt with in full. A client's entity lives until its
/// [`Left`](Self::Left) has been heard. Nothing more is heard of one that you despawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Notice {
    /// `source` has spawned `client`. This is the moment to add your own components.
    #[non_exhaustive]
    Spawned { client: Entity, source: Entity },
    /// `client` has come to `station`. It may yet be turned away.
    #[non_exhaustive]
    Arrived { client: Entity, station: Entity },
    /// `client` has got its servers, for the first time or after an interruption.
    #[non_exhaustive]
    Started { client: Entity, station: Entity },
    /// `client` has lost its servers and is back in the queue.
    #[non_exhaustive]
    Interrupted { client: Entity, station: Entity },
    /// `client` has been served at a station whose route is [`Route::ask`](super::Route::ask). It
    /// keeps its servers until you call `send` or `leave`.
    #[non_exhaustive]
    Finished { client: Entity, station: Entity },
    /// `client` has been served, and keeps its servers until there is room at `next`.
    #[non_exhaustive]
    Blocked {
        client: Entity,
        station: Entity,
        next: Entity,
    },
    /// `client` has gone from `station`, served or not.
    #[non_exhaustive]
    Departed {
        client: Entity,
        station: Entity,
        outcome: Outcome,
    },
    /// `client` is leaving the network, unless you `send` it somewhere now.
    #[non_exhaustive]
    Left { client: Entity },
    /// `station` has broken down.
    #[non_exhaustive]
    Broke { station: Entity },
    /// `station` works again.
    #[non_exhaustive]
    Repaired { station: Entity },
    /// What `client` offered is now in the store or container `stock`.
    #[non_exhaustive]
    Put { client: Entity, stock: Entity },
    /// `client` has got what it asked of `stock`: `item` from a store, or its amount.
    #[non_exhaustive]
    Took {
        client: Entity,
        stock: Entity,
        item: Option<Entity>,
    },
    /// `client` has waited too long at `stock`, or that was removed. `item` is the one it could not put.
    #[non_exhaustive]
    TimedOut {
        client: Entity,
        stock: Entity,
        item: Option<Entity>,
    },
    /// The delay that [`wake_after`](super::Queues::wake_after) set for `client` is over.
    #[non_exhaustive]
    Woken { client: Entity, tag: u32 },
}

impl Notice {
    /// The client that it is about, if any.
    #[inline]
    pub fn client(&self) -> Option<Entity> {
        match *self {
            Self::Spawned { client, .. }
            | Self::Arrived { client, .. }
            | Self::Started { client, .. }
            | Self::Interrupted { client, .. }
            | Self::Finished { client, .. }
            | Self::Blocked { client, .. }
            | Self::Departed { client, .. }
            | Self::Left { client }
            | Self::Put { client, .. }
            | Self::Took { client, .. }
            | Self::TimedOut { client, .. }
            | Self::Woken { client, .. } => Some(client),
            Self::Broke { .. } | Self::Repaired { .. } => None,
        }
    }

    /// The station, source or stock where it happened, if any.
    pub(super) fn part(&self) -> Option<Entity> {
        match *self {
            Self::Spawned { source, .. } => Some(source),
            Self::Arrived { station, .. }
            | Self::Started { station, .. }
            | Self::Interrupted { station, .. }
            | Self::Finished { station, .. }
            | Self::Blocked { station, .. }
            | Self::Departed { station, .. }
            | Self::Broke { station }
            | Self::Repaired { station } => Some(station),
            Self::Put { stock, .. } | Self::Took { stock, .. } | Self::TimedOut { stock, .. } => {
                Some(stock)
            }
            Self::Left { .. } | Self::Woken { .. } => None,
        }
    }
}

/// How a visit to a station ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// Its service ran to the end, or it released what it held.
    Served,
    /// It found the waiting room full, or lost its place there to a higher priority.
    Full,
    /// It saw the queue and would not join.
    Balked,
    /// It ran out of patience in the queue.
    Reneged,
    /// It was thrown out of service by [`Preempt::Evict`](super::Preempt::Evict).
    Evicted,
    /// Your code took it away, or despawned it, before it was served.
    Withdrawn,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Served => "served",
            Self::Full => "full",
            Self::Balked => "balked",
            Self::Reneged => "reneged",
            Self::Evicted => "evicted",
            Self::Withdrawn => "withdrawn",
        })
    }
}

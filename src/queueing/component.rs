//! The components that tie entities to a network.

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::tie::Tie;

/// The component of a client. [`Network::client`](super::Network::client) tells where it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Client {
    network: Entity,
    pub(super) slot: u32,
    number: u64,
    #[serde(skip)]
    pub(super) tie: Tie,
}

impl Drop for Client {
    #[inline]
    fn drop(&mut self) {
        self.tie.post(|| self.clone());
    }
}

impl Client {
    #[inline]
    pub(super) fn new(network: Entity, slot: u32, number: u64) -> Self {
        Self {
            network,
            slot,
            number,
            tie: Tie::default(),
        }
    }

    /// The entity of its network.
    pub fn network(&self) -> Entity {
        self.network
    }

    /// Its place in the order of coming into the network, from 1. Records carry the same number.
    pub fn number(&self) -> u64 {
        self.number
    }
}

/// The component of a station, source or stock.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    network: Entity,
    name: String,
}

impl Place {
    pub(super) fn new(network: Entity, name: String) -> Self {
        Self { network, name }
    }

    /// The entity of its network.
    pub fn network(&self) -> Entity {
        self.network
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Lists the components of queueing networks for saving: `Schema::new().with(queueing::components)`.
#[cfg(feature = "save")]
#[must_use]
#[doc(hidden)]
pub fn components<E: crate::Event>(schema: crate::save::Schema<E>) -> crate::save::Schema<E> {
    use crate::save::{ColumnType, Schema};

    // Not generic, so that it is compiled here and not in each game.
    #[inline(never)]
    fn types() -> [ColumnType; 3] {
        [
            ColumnType::seldom::<super::Network>("queueing.network"),
            ColumnType::seldom::<Place>("queueing.place"),
            ColumnType::saved::<Client>("queueing.client"),
        ]
    }
    types().into_iter().fold(schema, Schema::add)
}

/// Refuses a snapshot that would lack a network, because one of its events is being dealt with.
#[cfg(feature = "save")]
pub(crate) fn check_whole(world: &mut hecs::World) -> Result<(), crate::save::Error> {
    let mut networks = world.query_mut::<&super::Network>().into_iter();
    if networks.any(|network| network.contents().is_none()) {
        return Err(crate::save::Error::unwritable(
            "a queueing network is in the middle of an event; take the snapshot outside its listener",
        ));
    }
    Ok(())
}

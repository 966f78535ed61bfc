//! The components that tie entities to a network.

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::scheduled::Tie;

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
pub struct Part {
    network: Entity,
    name: String,
}

impl Part {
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

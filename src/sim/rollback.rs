//! What a rollback library asks of a `Sim`: snapshots, checksums, and a place for what is only for show.

use hecs::World;
use serde::{Serialize, de::DeserializeOwned};

use super::Sim;
use crate::save::Snapshot;
use crate::{Error, Event};

impl<E: Event + Serialize + DeserializeOwned> Sim<E> {
    /// Copies the game in memory, as it is at this call, with any news that is still unheard.
    ///
    /// # Errors
    ///
    /// If an entity has a component that is not listed.
    pub fn snapshot(&mut self) -> Result<Snapshot<E>, Error> {
        self.settle()?;
        Ok(self.schema().snapshot(&mut self.world, &self.scheduler)?)
    }

    /// A hash of the game, equal on all platforms, for peers to compare.
    ///
    /// It covers the clock, the fingerprint, the handles, the saved components, and the world's
    /// pending events and news. It leaves out what may differ between peers: system events,
    /// components that are [for show](crate::save::Schema::for_show) or not saved, and the order of
    /// queries and of maps. Peers must run the same release of this crate.
    ///
    /// # Errors
    ///
    /// If a component is not listed, or cannot be serialised.
    pub fn checksum(&mut self) -> Result<u64, Error> {
        self.settle()?;
        Ok(self.schema().checksum(&mut self.world, &self.scheduler)?)
    }
}

impl<E: Event> Sim<E> {
    /// Puts the game back to a snapshot, reusing its storage where it can. The layers, the frames and
    /// the pause stay. A recording forgets what came after the snapshot, or starts afresh if the
    /// snapshot is not part of it.
    ///
    /// # Errors
    ///
    /// Those of [`Snapshot::rewind`], or of a layer.
    pub fn restore(&mut self, snapshot: &Snapshot<E>) -> Result<(), Error> {
        snapshot.rewind(&mut self.world, &mut self.scheduler)?;
        self.control.inputs.clear();
        self.inform_layers()
    }

    /// A second world, for entities that are only for show, such as sparks. They take no handle of
    /// the game's and need no listing, and no save, checksum, rollback or seek touches them.
    pub fn show_world(&self) -> &World {
        &self.saving.show_world
    }

    /// The [second world](Self::show_world), to spawn in it or change it.
    pub fn show_world_mut(&mut self) -> &mut World {
        &mut self.saving.show_world
    }
}

//! What a rollback library asks of a `Sim`: snapshots, checksums, and a place for what is only for show.

use hecs::World;
use serde::{Serialize, de::DeserializeOwned};

use super::{Schema, Snapshot};
use crate::{Error, Event, Sim};

impl<E: Event + Serialize + DeserializeOwned> Sim<E> {
    /// Copies the game in memory, as it is at this call, with any news that is still unheard and the
    /// [inputs](Self::input) that wait for the next step.
    ///
    /// World events in a [sender](Self::sender)'s queue join those inputs. System events stay in the
    /// queue, which no load or rollback touches.
    ///
    /// # Errors
    ///
    /// If an entity has a component that is not listed, or once had one.
    pub fn snapshot(&mut self) -> Result<Snapshot<E>, Error> {
        self.settle()?;
        self.snapshot_by(&self.schema())
    }

    /// A hash of the game, equal on all platforms, for peers to compare.
    ///
    /// It covers the clock, the fingerprint, the handles, the saved components, and the world's
    /// pending events and news. It leaves out what may differ between peers: system events,
    /// components that are [for show](crate::save::Schema::for_show) or not saved, and the order of
    /// queries, of maps and of a `HashSet`. Peers must run the same release of this crate.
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
    /// The layers must have been informed.
    pub(crate) fn snapshot_by(&mut self, schema: &Schema<E>) -> Result<Snapshot<E>, Error> {
        self.take_queued_inputs();
        let on_arrival = self.control.forward.iter().flat_map(|it| &it.inputs);
        // A replay is about to drop the input for the world.
        let is_live = !self.control.is_replaying() || self.control.is_recovering();
        let waiting = (self.control.inputs.iter().chain(on_arrival))
            .filter(|it| is_live || it.event.is_system());
        let waiting = waiting.map(|it| (it.target, it.event.clone()));
        let (world, scheduler) = (&mut self.world, &self.scheduler);
        Ok(Snapshot::take(schema, world, scheduler, waiting)?)
    }

    /// Puts the game back to a snapshot, reusing its storage where it can. The layers, the frames and
    /// the pause stay. A recording forgets what came after the snapshot, or starts afresh if the
    /// snapshot is not part of it.
    ///
    /// # Errors
    ///
    /// Those of [`Snapshot::rewind`], or of a layer.
    pub fn restore(&mut self, snapshot: &Snapshot<E>) -> Result<(), Error> {
        self.check_no_script_runs()?;
        snapshot
            .contents
            .rewind(&mut self.world, &mut self.scheduler)?;
        self.control.inputs.clear();
        self.control
            .inputs
            .extend(snapshot.inputs().map(Into::into));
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

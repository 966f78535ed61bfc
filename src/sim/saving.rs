//! Saving and loading a `Sim`.

use std::path::Path;

use hecs::World;
use serde::{Serialize, de::DeserializeOwned};

use super::Sim;
use crate::save::{Schema, Snapshot};
use crate::{Error, Event, Scheduler};

impl<E: Event> Sim<E> {
    /// Lists the game's components, for saving and recording. The layers list their own.
    pub fn set_schema(&mut self, schema: Schema<E>) {
        self.schema = Some(schema);
        self.update_recording_schema();
    }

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

    pub(crate) fn with_layers(&self, schema: Schema<E>) -> Schema<E> {
        self.layers.list_components(schema)
    }

    pub(super) fn update_recording_schema(&mut self) {
        if let Some(old) = self.control.tape.schema.take() {
            let schema = self.with_layers(self.schema.clone().unwrap_or(old));
            self.control.tape.schema = Some(schema);
            self.control.tape.apply_settings();
        }
    }

    /// Takes a game that was read from a file.
    pub(super) fn replace(
        &mut self,
        world: World,
        mut scheduler: Scheduler<E>,
    ) -> Result<(), Error> {
        scheduler.read_ahead_like(&mut self.scheduler);
        (self.world, self.scheduler) = (world, scheduler);
        self.control.inputs.clear();
        self.inform_layers()
    }
}

impl<E: Event + Serialize + DeserializeOwned> Sim<E> {
    /// What [`set_schema`](Self::set_schema) was given, with the layers' components.
    pub fn schema(&self) -> Schema<E> {
        self.with_layers(self.schema.clone().unwrap_or_default())
    }

    /// Copies the game in memory, as it is at this call, with any news that is still unheard.
    ///
    /// # Errors
    ///
    /// If an entity has a component that is not listed.
    pub fn snapshot(&mut self) -> Result<Snapshot<E>, Error> {
        self.inform_layers()?;
        Ok(self.schema().snapshot(&mut self.world, &self.scheduler)?)
    }

    /// Saves a [`snapshot`](Self::snapshot) to a file: JSON if its name ends in `.json`, and otherwise
    /// binary. An error or a crash leaves the old file whole.
    ///
    /// ```
    /// use hecs_desk::prelude::*;
    /// use serde::{Deserialize, Serialize};
    ///
    /// #[derive(Clone, Event, Serialize, Deserialize)]
    /// enum Game { Explode }
    ///
    /// #[derive(Clone, Serialize, Deserialize)]
    /// struct Damage(u32);
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("quick.save");
    /// let mut sim = Sim::<Game>::new();
    /// sim.set_schema(Schema::new().component::<Damage>("damage"));
    /// sim.spawn((Damage(40),)).set_after(Span::from_secs(3), Game::Explode);
    /// sim.save(&path)?;
    ///
    /// sim.step()?;
    /// sim.load(&path)?;
    /// assert_eq!(sim.step()?.map(|fired| fired.time), Some(Time::from_secs(3)));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Schema::save`].
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.inform_layers()?;
        Ok(self.schema().save(path, &mut self.world, &self.scheduler)?)
    }

    /// Replaces the game with a saved one, at once. The layers, the frames and the pause stay, and a
    /// recording starts afresh.
    ///
    /// # Errors
    ///
    /// Those of [`Schema::load`], which leave the running game alone, or of a layer.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (world, scheduler) = self.schema().load(path)?;
        self.control.tape.recording = None;
        self.replace(world, scheduler)
    }
}

//! Saving and loading a `Sim`.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::{Serialize, de::DeserializeOwned};

use crate::formats::{Format, Schema, Snapshot, file};
use crate::{Error, Event, Fired, Sim, Span};

impl<E: Event> Sim<E> {
    /// Lists the game's components, for saving and recording. The layers list their own.
    pub fn set_schema(&mut self, schema: Schema<E>) {
        self.saving.schema = Some(schema);
    }

    /// Sets the note in the [`Header`](crate::save::Header) of the saves and recordings that start
    /// from here on, such as the name of the level.
    pub fn set_note(&mut self, note: impl Into<String>) {
        self.saving.note = note.into().into();
    }

    /// How an [`autosave`](Self::autosave) ended: the absolute path that it wrote, or its error.
    /// `None` if none has ended since the last call. Of several to one file, it tells of the last.
    pub fn poll_autosave(&mut self) -> Option<Result<PathBuf, Error>> {
        Some(self.saving.autosaves.next_ended()?.map_err(Error::from))
    }

    /// Waits until every [`autosave`](Self::autosave) has ended.
    ///
    /// # Errors
    ///
    /// The first that [`poll_autosave`](Self::poll_autosave) has yet to give.
    pub fn finish_autosaves(&mut self) -> Result<(), Error> {
        self.saving.autosaves.wait();
        std::iter::from_fn(|| self.poll_autosave()).try_for_each(|ended| ended.map(drop))
    }
}

impl<E: Event + Serialize + DeserializeOwned> Sim<E> {
    /// What [`set_schema`](Self::set_schema) was given, with the layers' components.
    pub fn schema(&self) -> Schema<E> {
        self.with_layers(self.saving.schema.clone().unwrap_or_default())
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
        let snapshot = self.snapshot()?;
        self.saving.autosaves.wait();
        Ok(snapshot.contents.save(path.as_ref())?)
    }

    /// [`save`](Self::save) that stops the game only for the snapshot. Another thread encodes and
    /// writes it, and [`poll_autosave`](Self::poll_autosave) tells how that ended.
    ///
    /// One that has not started gives way to a newer one for the same file. `save`, `load` and
    /// dropping the `Sim` wait for those that are left.
    ///
    /// ```
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
    /// # enum Game { Tick }
    /// # let (mut sim, folder) = (Sim::<Game>::new(), tempfile::tempdir()?);
    /// # let path = folder.path().join("auto.save");
    /// sim.autosave(&path)?;
    /// // In each frame:
    /// if let Some(Err(error)) = sim.poll_autosave() {
    ///     eprintln!("the game was not saved: {error}");
    /// }
    /// // Before quitting:
    /// sim.finish_autosaves()?;
    /// # assert!(path.exists());
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an entity has a component that is not listed, or no thread can be started, as in a browser.
    /// Also the error of the last autosave that failed, unless `poll_autosave` has given it. This one
    /// goes ahead even so.
    pub fn autosave(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let snapshot = self.snapshot()?;
        let earlier = self.saving.autosaves.take_failure();
        self.saving
            .autosaves
            .write(path.as_ref(), snapshot.contents)?;
        Ok(earlier?)
    }

    /// The content of the file that [`save`](Self::save) writes.
    ///
    /// # Errors
    ///
    /// Those of `save`, but for the file's.
    pub fn save_to_bytes(&mut self, format: Format) -> Result<Vec<u8>, Error> {
        Ok(self.snapshot()?.to_bytes(format)?)
    }

    /// Replaces the game with a saved one, at once, [upgrading](Schema::upgrade) it if it is old. The
    /// layers, the frames and the pause stay, and a recording starts afresh.
    ///
    /// # Errors
    ///
    /// Those of [`Schema::load`], which leave the running game alone, or of a layer.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.saving.autosaves.wait();
        self.load_bytes(&file::read(path.as_ref())?)
    }

    /// [`load`](Self::load), from a file's content.
    ///
    /// # Errors
    ///
    /// As for `load`.
    pub fn load_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.check_no_script_runs()?;
        self.load_snapshot(&self.schema().from_bytes(bytes)?)
    }

    pub(crate) fn load_snapshot(&mut self, snapshot: &Snapshot<E>) -> Result<(), Error> {
        let (world, scheduler) = snapshot.contents.restore()?;
        self.set_recorder(None);
        self.control.inputs = snapshot.inputs().map(Into::into).collect();
        self.replace(world, scheduler)
    }

    /// For your tests: loads each save in a folder and its subfolders, runs it for `span`, and checks
    /// that it can be saved again. `handle` is the game's `match`. Returns how many there were.
    ///
    /// Keep a save from every version that you ship. Hidden files are passed over.
    ///
    /// ```no_run
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
    /// # enum Game { Tick }
    /// # fn new_game() -> Sim<Game> { Sim::new() }
    /// # fn handle(_: &mut Sim<Game>, _: Fired<Game>) -> Result<(), Error> { Ok(()) }
    /// new_game().check_saves("tests/old-saves", Span::from_secs(60), handle)?;
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the folder has no file, or any fails. The message names each of those, with its cause.
    pub fn check_saves<X: Display>(
        &mut self,
        folder: impl AsRef<Path>,
        span: Span,
        mut handle: impl FnMut(&mut Self, Fired<E>) -> Result<(), X>,
    ) -> Result<usize, Error> {
        let mut check = |path: &Path| {
            self.load(path)?;
            let end = self.now() + span;
            while let Some(fired) = self.step_until(end)? {
                let (kind, time) = (fired.event.kind(), fired.time);
                let failed = |error| Error::other(format!("{kind:?} failed at {time}: {error}"));
                handle(self, fired).map_err(failed)?;
            }
            self.save_to_bytes(Format::Binary)
        };
        let (folder, files) = (folder.as_ref().display(), file::all_in(folder.as_ref())?);
        let failures: Vec<_> = (files.iter())
            .filter_map(|path| Some(format!("{}: {}", path.display(), check(path).err()?)))
            .collect();
        match files.len() {
            0 => Err(Error::other(format!("there is no save in {folder}"))),
            count if failures.is_empty() => Ok(count),
            _ => Err(Error::other(failures.join("\n"))),
        }
    }
}

//! Opening, backing up and closing a `Sim`'s world file.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use super::file::{File, State};
use super::journal::Keeper;
use super::writer::Job;
use crate::formats::{Point, Schema, inputs};
use crate::replay::{RULES, recovery};
use crate::sim::{Promise, Receipt};
use crate::{Error, Event, Sim, Time};

const ADD: Error = Error::NotSetUp {
    call: "sim.keep(..)",
};

/// What [`Sim::keep`] has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Opened {
    /// There was no game in the file. It keeps this one, as it is at the next step.
    New,
    /// The game is back as it was closed.
    Closed,
    /// The game is back at its last snapshot, and the next steps play its journal.
    Recovering,
    /// The same, but the journal was left by another [version](Schema::version) of the game, or by a release of
    /// this crate with other rules. Each input comes at its time, and the run is not compared.
    RecoveringUncompared,
}

impl<E: Event + Serialize + DeserializeOwned> Sim<E> {
    /// Keeps the game in a world file from now on, so that it outlasts a kill. If the file has a game, that takes
    /// the place of this one, [upgraded](Schema::upgrade) if it is old. Add the layers first.
    ///
    /// The file gets a snapshot now and then, and each [input](Self::input). All else must follow from those, as
    /// for [`record`](Self::record). A step returns any error in writing, and the file is tried again each second.
    ///
    /// ```
    /// use hecs_desk::prelude::*;
    ///
    /// #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
    /// enum Game { Rain }
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("world.db");
    /// for day in 1..=3 {
    ///     let mut sim = Sim::<Game>::new();
    ///     sim.spawn(()).set_every(Span::from_secs(1), Span::from_secs(1), Game::Rain)?;
    ///     sim.keep(&path, Schema::new())?;
    ///     while sim.step_until(Time::from_secs(10 * day))?.is_some() {}
    ///     assert_eq!(sim.scheduler().world_events(), 10 * day);
    ///     sim.close_file()?;
    /// }
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A [`keep::Error`](super::Error), which leaves the file and the running game alone, or if it has a file already.
    pub fn keep(&mut self, path: impl AsRef<Path>, schema: Schema<E>) -> Result<Opened, Error> {
        self.check_no_script_runs()?;
        if self.control.journal.is_some() {
            return Err(Error::bad_argument(
                "the game has a world file already: call `close_file` first",
            ));
        }
        let (file, state) = File::open(path.as_ref(), "sim")?;
        let opened = match state {
            Some(state) => self.come_back(&file, state, &schema)?,
            None => Opened::New,
        };
        self.set_schema(schema);
        let keeper = Keeper::new(file, self, opened == Opened::New)?;
        self.control.journal = Some(Box::new(keeper));
        self.replan();
        Ok(opened)
    }

    /// Copies the world file to a new one in the background, with every input that has been sent. Commits wait
    /// meanwhile, and the game does not.
    ///
    /// # Errors
    ///
    /// [`Error::NotSetUp`] if it has no file. The receipt tells of any other, such as that `path` exists, or
    /// that the game has yet to take a step after its recovery.
    pub fn back_up(&mut self, path: impl AsRef<Path>) -> Result<Receipt, Error> {
        let (promise, receipt) = Promise::new();
        let job = Job::BackUp(path.as_ref().to_owned(), promise);
        self.with_keeper(|keeper, _| keeper.send(job))
            .map(|()| receipt)
    }

    /// Writes the game as it is, with no journal, and lets go of the file. Dropping the `Sim` loses no input
    /// either, but leaves a journal to play. So does closing before a recovery has ended.
    ///
    /// # Errors
    ///
    /// [`Error::NotSetUp`] if it has no file. If the game cannot be written, the file stays open.
    pub fn close_file(&mut self) -> Result<(), Error> {
        if !self.is_recovering() {
            self.with_keeper(Keeper::check_unchanged)?;
            self.send_waiting_inputs()?;
            self.with_keeper(Keeper::start)?.wait()?;
        }
        (self.control.journal, self.control.journal_due) = (None, u64::MAX);
        self.control.find_due();
        Ok(())
    }

    fn come_back(
        &mut self,
        file: &File,
        state: State,
        schema: &Schema<E>,
    ) -> Result<Opened, Error> {
        let (list, bad) = (self.with_layers(schema.clone()).list, |it| {
            file.bad_content(it)
        });
        let (start, plan) = inputs::read_save(&list, &file.save(0)?, Time::ZERO).map_err(bad)?;
        let mut journal = Vec::new();
        for (_, bytes) in file.lists()? {
            journal.extend(inputs::from_bytes::<E>(&list, Some(&plan), &bytes).map_err(bad)?);
        }
        let (world, scheduler) = start.restore().map_err(bad)?;
        let is_compared = (state.version, state.rules) == (list.version, RULES);
        let has_none = journal.is_empty() && Point::of(&scheduler) == state.point;
        let recovery = recovery(
            (Arc::new(start), &scheduler),
            journal,
            state.point,
            is_compared,
        );
        let recovery = recovery.map_err(|it| file.damaged(it))?;
        self.set_recorder((!has_none).then_some(recovery));
        self.control.inputs.clear();
        self.replace(world, scheduler)
            .and_then(|()| self.settle())?;
        Ok(match (has_none, is_compared) {
            (true, _) => Opened::Closed,
            (false, true) => Opened::Recovering,
            (false, false) => Opened::RecoveringUncompared,
        })
    }

    fn with_keeper<R>(
        &mut self,
        call: impl FnOnce(&mut Keeper<E>, &mut Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let called = self.with_journal(|journal, sim| {
            Some(call((journal as &mut dyn Any).downcast_mut()?, sim))
        });
        called.flatten().unwrap_or(Err(ADD))
    }
}

impl<E: Event> Sim<E> {
    /// Whether the steps are playing a world file's journal. Their events have happened before, so a handler need not
    /// repeat what it sent outside. Input waits for the end of that.
    pub fn is_recovering(&self) -> bool {
        self.control.is_recovering()
    }
}

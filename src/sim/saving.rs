//! What a `Sim` keeps for saving, rollback and recording. None of it is part of the game.

use std::sync::Arc;

use hecs::World;

use super::Sim;
use crate::formats::{Schema, background::Writer};
use crate::{Error, Event, Scheduler};

pub(crate) struct Saving<E: Event> {
    pub(crate) schema: Option<Schema<E>>,
    pub(crate) note: Arc<str>,
    pub(crate) autosaves: Writer,
    pub(crate) show_world: Box<World>,
    /// These two outlast a recording.
    pub(crate) seek_budget: Option<usize>,
    pub(crate) seek_interval: Option<u64>,
}

impl<E: Event> Saving<E> {
    pub(super) fn new() -> Self {
        Self {
            schema: None,
            note: Arc::default(),
            autosaves: Writer::new(),
            show_world: Box::default(),
            seek_budget: None,
            seek_interval: None,
        }
    }
}

impl<E: Event> Sim<E> {
    /// Adds the layers' components and the note.
    pub(crate) fn with_layers(&self, mut schema: Schema<E>) -> Schema<E> {
        schema.note = Arc::clone(&self.saving.note);
        self.layers.list_components(self, schema)
    }

    /// Takes a game that was read from a file.
    pub(crate) fn replace(
        &mut self,
        world: World,
        mut scheduler: Scheduler<E>,
    ) -> Result<(), Error> {
        scheduler.read_ahead_like(&mut self.scheduler);
        (self.world, self.scheduler) = (world, scheduler);
        self.inform_layers()
    }
}

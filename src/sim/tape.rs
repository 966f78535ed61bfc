//! A `Sim`'s recording, and the settings that outlast it.

use hecs::{Entity, World};

use crate::replay::Recording;
use crate::save::{self, Schema};
use crate::{Event, Scheduler};

pub(super) type Recorded<E> = Recording<E, (Entity, E)>;

pub(super) struct Tape<E: Event> {
    /// The game's components and the layers', while recording is switched on.
    pub(super) schema: Option<Schema<E>>,
    /// `None` until the first step, so that its start holds all the setting up.
    pub(super) recording: Option<Box<Recorded<E>>>,
    pub(super) budget: Option<usize>,
    pub(super) interval: Option<u64>,
}

impl<E: Event> Tape<E> {
    pub(super) fn new() -> Self {
        Self {
            schema: None,
            recording: None,
            budget: None,
            interval: None,
        }
    }

    #[inline]
    pub(super) fn is_on(&self) -> bool {
        self.schema.is_some()
    }

    #[inline]
    pub(super) fn is_seeking(&self) -> bool {
        (self.recording.as_ref()).is_some_and(|recording| recording.is_seeking())
    }

    /// Starts the recording, if one is wanted and has not started. A failure switches it off, so
    /// that the game can go on.
    #[inline]
    pub(super) fn start(
        &mut self,
        world: &mut World,
        scheduler: &Scheduler<E>,
    ) -> Result<(), save::Error> {
        if self.recording.is_none()
            && let Some(schema) = self.schema.take()
        {
            let recording = Recording::start(&schema, world, scheduler)?;
            self.insert(schema, recording);
        }
        Ok(())
    }

    pub(super) fn insert(&mut self, schema: Schema<E>, recording: Recorded<E>) {
        (self.schema, self.recording) = (Some(schema), Some(Box::new(recording)));
        self.apply_settings();
    }

    pub(super) fn apply_settings(&mut self) {
        let (Some(recording), Some(schema)) = (&mut self.recording, &self.schema) else {
            return;
        };
        recording.set_schema(schema);
        if let Some(bytes) = self.budget {
            recording.set_budget(bytes);
        }
        if let Some(events) = self.interval {
            recording.set_snapshot_interval(events);
        }
    }

    /// A game that is not the recorded one gets a new recording.
    pub(super) fn follow_rewind(&mut self, scheduler: &mut Scheduler<E>) {
        self.recording
            .take_if(|recording| !recording.follow(scheduler));
    }
}

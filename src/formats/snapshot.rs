use std::{fmt, marker::PhantomData, sync::Arc};

use hecs::{Entity, World};

use super::{
    Contents, Error, Format, Schema,
    table::{EmptyUnlisted, Tables},
};
use crate::{Event, Scheduler, Ticket, Time, scheduler::News};

/// A game at one point between two events: its world, pending events, waiting inputs and scheduler.
///
/// It can be restored any number of times. It never changes, so clones share one copy.
///
/// ```
/// # use hecs_desk::prelude::*;
/// # #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
/// # enum Game { Explode }
/// let mut sim = Sim::<Game>::new();
/// sim.spawn(()).set_after(Span::from_secs(3), Game::Explode);
///
/// let before = sim.snapshot()?;
/// sim.step()?;
///
/// sim.restore(&before)?;
/// assert_eq!(sim.now(), Time::ZERO);
/// assert_eq!(sim.step()?.map(|fired| fired.time), Some(Time::from_secs(3)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot<E: Event> {
    pub(crate) contents: Arc<Contents>,
    events: PhantomData<fn() -> E>,
}

impl<E: Event> Snapshot<E> {
    pub(crate) fn new(contents: Contents) -> Self {
        let (contents, events) = (Arc::new(contents), PhantomData);
        Self { contents, events }
    }

    pub(crate) fn take(
        schema: &Schema<E>,
        world: &mut World,
        scheduler: &Scheduler<E>,
        inputs: impl Iterator<Item = (Entity, E)>,
    ) -> Result<Self, Error> {
        scheduler.mark_strays(world);
        let inputs = inputs.map(|(entity, event)| News {
            entity,
            ticket: Ticket::VOID,
            event,
        });
        Ok(Self::new(Contents {
            list: Arc::clone(&schema.list),
            world: Tables::copy(world, &schema.list, EmptyUnlisted::Refuse)?,
            checkpoint: scheduler.checkpoint(),
            news: (schema.erase_news)(scheduler.news().iter().cloned().collect()),
            inputs: (schema.erase_news)(inputs.collect()),
            note: Arc::clone(&schema.note),
            version: schema.list.version,
            holds_version: schema.list.version,
            is_foreign: false,
        }))
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = (Entity, E)> {
        let inputs = self.contents.inputs.items::<News<E>>();
        inputs.iter().map(|it| (it.entity, it.event.clone()))
    }

    /// A bare scheduler has no place for inputs to wait.
    fn send_inputs(&self, world: &mut World, scheduler: &mut Scheduler<E>) {
        for (target, event) in self.inputs() {
            scheduler.send_input(world, target, event);
        }
    }

    /// The time on the game's clock.
    pub fn now(&self) -> Time {
        self.contents.checkpoint.now()
    }

    /// The [`Schema::version`] of the game that made it.
    pub fn version(&self) -> u32 {
        self.contents.version
    }

    /// Makes a new world and scheduler, in time linear in the number of entities. Inputs that were
    /// waiting become messages.
    ///
    /// # Errors
    ///
    /// [`Error::Scheduler`] if the checkpoint does not fit the world's pending events.
    pub fn restore(&self) -> Result<(World, Scheduler<E>), Error> {
        let (mut world, mut scheduler) = self.contents.restore()?;
        self.send_inputs(&mut world, &mut scheduler);
        Ok((world, scheduler))
    }

    /// Puts a bare scheduler and its world back to this point, reusing their storage where it can.
    ///
    /// The result is that of [`restore`](Self::restore), except that the scheduler keeps its
    /// [`read_ahead`](Scheduler::read_ahead) list.
    ///
    /// # Errors
    ///
    /// As for `restore`. A bad snapshot that was read from outside leaves the game untouched. One
    /// taken in memory fails only if its world and scheduler did not belong together, and may have
    /// overwritten components by then.
    pub fn rewind(&self, world: &mut World, scheduler: &mut Scheduler<E>) -> Result<(), Error> {
        self.contents.rewind(world, scheduler)?;
        self.send_inputs(world, scheduler);
        Ok(())
    }

    /// The content of a save file, for [`Schema::from_bytes`] or [`Schema::load`].
    ///
    /// The bytes are read back and compared, because serde lets a type write what it cannot read, or
    /// what it reads as something else.
    ///
    /// # Errors
    ///
    /// [`Error::Unwritable`] if a component cannot be serialised, or would not load as it is.
    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>, Error> {
        self.contents.to_bytes(format)
    }
}

impl<E: Event> fmt::Debug for Snapshot<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("now", &self.now())
            .field("entities", &self.contents.world.live())
            .field("version", &self.version())
            .finish_non_exhaustive()
    }
}

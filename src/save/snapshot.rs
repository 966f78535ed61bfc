use std::{any::TypeId, collections::VecDeque, fmt, path::Path, sync::Arc};

use hecs::{Entity, World};
use serde::Serialize;

use super::{
    Error, Format, Header, Schema,
    container::{self, Content, Encoded},
    file,
    schema::List,
    table::{EmptyUnlisted, Tables},
};
use crate::{Checkpoint, Event, Scheduled, Scheduler, Ticket, Time, scheduler::News};

pub(super) type Unheard<E> = VecDeque<News<E>>;

/// A game at one point between two events: its world, pending events, waiting inputs and scheduler.
///
/// It can be restored any number of times, and serialised in any serde format; [`Schema::read`]
/// reads it back. It never changes, so clones share one copy.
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
    pub(super) schema: Schema<E>,
    pub(super) world: Arc<Tables>,
    pub(super) checkpoint: Checkpoint,
    pub(super) news: Arc<Unheard<E>>,
    /// Those that wait for the next step. They have the form of news with a void ticket, so that the
    /// same code writes, reads and upgrades both.
    pub(super) inputs: Arc<Unheard<E>>,
    pub(super) note: Arc<str>,
    /// The version of the game that made it.
    pub(super) version: u32,
    /// The version whose types it holds, which is a later one after an upgrade.
    pub(super) holds_version: u32,
    /// Read from outside, so that the checkpoint may not fit the world.
    pub(super) is_foreign: bool,
}

impl<E: Event> Snapshot<E> {
    pub(super) fn take(
        schema: &Schema<E>,
        world: &mut World,
        scheduler: &Scheduler<E>,
    ) -> Result<Self, Error> {
        scheduler.mark_strays(world);
        Ok(Self {
            schema: schema.clone(),
            world: Arc::new(Tables::copy(world, &schema.list, EmptyUnlisted::Refuse)?),
            checkpoint: scheduler.checkpoint(),
            news: Arc::new(scheduler.news().clone()),
            inputs: Arc::default(),
            note: Arc::clone(&schema.note),
            version: schema.list.version,
            holds_version: schema.list.version,
            is_foreign: false,
        })
    }

    /// Takes another game, and keeps what is known of the file.
    pub(super) fn retake(
        &mut self,
        world: &mut World,
        scheduler: &Scheduler<E>,
        list: &List,
    ) -> Result<(), Error> {
        self.world = Arc::new(Tables::copy(world, list, EmptyUnlisted::LeaveOut)?);
        (self.checkpoint, self.news) = (scheduler.checkpoint(), Arc::new(scheduler.news().clone()));
        Ok(())
    }

    pub(crate) fn with_inputs(mut self, inputs: Vec<(Entity, E)>) -> Self {
        let inputs = inputs.into_iter().map(|(entity, event)| News {
            entity,
            ticket: Ticket::VOID,
            event,
        });
        self.inputs = Arc::new(inputs.collect());
        self
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = (Entity, E)> {
        self.inputs.iter().map(|it| (it.entity, it.event.clone()))
    }

    /// A bare scheduler has no place for inputs to wait.
    fn send_inputs(&self, world: &mut World, scheduler: &mut Scheduler<E>) {
        for (target, event) in self.inputs() {
            scheduler.send_input(world, target, event);
        }
    }

    /// The time on the game's clock.
    pub fn now(&self) -> Time {
        self.checkpoint.now()
    }

    /// The [`Schema::version`] of the game that made it.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Makes a new world and scheduler, in time linear in the number of entities. Inputs that were
    /// waiting become messages.
    ///
    /// # Errors
    ///
    /// [`Error::Scheduler`] if the checkpoint does not fit the world's pending events.
    pub fn restore(&self) -> Result<(World, Scheduler<E>), Error> {
        let (mut world, mut scheduler) = self.restore_without_inputs()?;
        self.send_inputs(&mut world, &mut scheduler);
        Ok((world, scheduler))
    }

    pub(crate) fn restore_without_inputs(&self) -> Result<(World, Scheduler<E>), Error> {
        let mut world = self.world.build();
        let mut scheduler = Scheduler::new();
        self.rewind_scheduler(&mut world, &mut scheduler)?;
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
        self.rewind_without_inputs(world, scheduler)?;
        self.send_inputs(world, scheduler);
        Ok(())
    }

    pub(crate) fn rewind_without_inputs(
        &self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<(), Error> {
        if !self.is_foreign {
            // The components that are overwritten have nothing to tell.
            scheduler.mailbox().listen(false);
            if self.world.overwrite(world) {
                return self.rewind_scheduler(world, scheduler);
            }
        }
        let mut rebuilt = self.world.build();
        self.rewind_scheduler(&mut rebuilt, scheduler)?;
        *world = rebuilt;
        Ok(())
    }

    fn rewind_scheduler(
        &self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<(), Error> {
        scheduler.rewind(&self.checkpoint, world)?;
        scheduler.hosting().news.clone_from(&self.news);
        Ok(())
    }

    pub(crate) fn header(&self) -> Header {
        Header {
            game: self.schema.list.name.clone(),
            version: self.holds_version,
            time: self.now(),
            note: self.note.to_string(),
        }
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
        let (header, content) = (self.header(), self.laid_out(format));
        let Encoded { bytes, expanded } =
            container::encode(Content::Save, format, &header, &content)?;
        let read = self
            .schema
            .decode(&bytes, expanded)
            .map_err(Error::would_not_load)?;
        // All that a restore can refuse is in the pending events.
        let mut pending = read.world.build_only(TypeId::of::<Scheduled<E>>());
        (read.rewind_scheduler(&mut pending, &mut Scheduler::new()))
            .map_err(Error::would_not_load)?;
        self.check_read_back(&read)?;
        Ok(bytes)
    }

    pub(crate) fn save(&self, path: &Path) -> Result<(), Error> {
        file::write(path, &self.to_bytes(Format::of(path))?)
    }

    /// A hash of the whole snapshot, system events included, which is equal on all platforms.
    /// [`Sim::checksum`](crate::Sim::checksum) replaces it.
    ///
    /// # Errors
    ///
    /// [`Error::Unwritable`] if postcard cannot encode a component.
    #[doc(hidden)]
    pub fn checksum(&self) -> Result<u32, Error> {
        Ok(crc32fast::hash(&to_postcard(self)?))
    }

    pub(crate) fn estimated_bytes(&self) -> usize {
        let handles = self.world.live() + self.world.free.len();
        let columns = self.world.tables.iter().flat_map(|table| &table.columns);
        let values = columns.map(|column| size_of_val(column) + column.1.estimated_bytes());
        size_of::<Self>() + handles * size_of::<Entity>() + values.sum::<usize>()
    }
}

fn to_postcard(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    postcard::to_stdvec(value).map_err(Error::unwritable)
}

impl<E: Event> fmt::Debug for Snapshot<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("now", &self.now())
            .field("entities", &self.world.live())
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}

use std::{
    collections::{BTreeMap, VecDeque},
    fmt,
    path::Path,
    sync::Arc,
};

use hecs::{Entity, World};
use serde::Serialize;

use super::{
    Error, Format, Header, Schema,
    container::{self, Content},
    file,
    schema::List,
    table::Tables,
};
use crate::{Checkpoint, Event, Scheduler, Time, scheduler::News};

pub(super) type Unheard<E> = VecDeque<News<E>>;

/// A game at one point between two events: its world, pending events and scheduler.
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
        #[cfg(feature = "queueing")]
        crate::queueing::check_whole(world)?;
        scheduler.mark_strays(world);
        Ok(Self {
            schema: schema.clone(),
            world: Arc::new(Tables::copy(world, &schema.list)?),
            checkpoint: scheduler.checkpoint(),
            news: Arc::new(scheduler.news().clone()),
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
        self.world = Arc::new(Tables::copy(world, list)?);
        (self.checkpoint, self.news) = (scheduler.checkpoint(), Arc::new(scheduler.news().clone()));
        Ok(())
    }

    /// The time on the game's clock.
    pub fn now(&self) -> Time {
        self.checkpoint.now()
    }

    /// The [`Schema::version`] of the game that made it.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Makes a new world and scheduler, in time linear in the number of entities.
    ///
    /// # Errors
    ///
    /// [`Error::Scheduler`] if the checkpoint does not fit the world's pending events.
    pub fn restore(&self) -> Result<(World, Scheduler<E>), Error> {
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
        if !self.is_foreign {
            // The components that are overwritten have nothing to tell.
            scheduler.mailbox().listen(false);
            if self.world.overwrite(world, &self.schema.list) {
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
    /// The bytes are read back, because serde lets a type write what it cannot read.
    ///
    /// # Errors
    ///
    /// [`Error::Unwritable`] if the format cannot hold a component, such as a map with tuples for
    /// keys in JSON, or if it would not load again.
    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>, Error> {
        Ok(self.write_and_read(format)?.0)
    }

    /// The bytes, and the snapshot that they load as.
    fn write_and_read(&self, format: Format) -> Result<(Vec<u8>, Self), Error> {
        let bytes = container::encode(
            Content::Save,
            format,
            &self.header(),
            &self.laid_out(format),
        )?;
        let read = self.schema.from_bytes(&bytes);
        Ok((bytes, read.map_err(Error::would_not_load)?))
    }

    pub(super) fn save(&self, path: &Path) -> Result<(), Error> {
        let (bytes, read) = self.write_and_read(Format::of(path))?;
        read.restore().map_err(Error::would_not_load)?;
        file::write(path, &bytes)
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

    /// A hash for each component type. A type that postcard cannot hold has none.
    pub(crate) fn component_checksums(&self) -> BTreeMap<&'static str, u32> {
        let mut sums = BTreeMap::new();
        for table in &self.world.tables {
            for (listed, column) in &table.columns {
                let values: &dyn erased_serde::Serialize = column.stored();
                if let Ok(bytes) = to_postcard(&(&table.entities, values)) {
                    let sum = sums.entry(listed.name).or_insert(0);
                    let mut hasher = crc32fast::Hasher::new_with_initial(*sum);
                    hasher.update(&bytes);
                    *sum = hasher.finalize();
                }
            }
        }
        sums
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

use std::{collections::BTreeMap, fmt, sync::Arc};

use hecs::{Entity, World};

use super::{
    Error, Format, Schema,
    container::{self, Content},
    digest,
    news::Unheard,
    read_back,
    table::Tables,
};
use crate::{Checkpoint, Event, Scheduler, Time};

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
    pub(super) version: u32,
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
        Ok(Self {
            schema: schema.clone(),
            world: Arc::new(Tables::copy(world, &schema.list)?),
            checkpoint: scheduler.checkpoint(),
            news: Arc::new(scheduler.news().clone()),
            version: schema.list.version,
            is_foreign: false,
        })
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
        if !self.is_foreign && self.world.overwrite(world, &self.schema.list) {
            return self.rewind_scheduler(world, scheduler);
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

    pub(super) fn news_values(&self) -> &dyn erased_serde::Serialize {
        (self.schema.news.values)(&self.news)
    }

    /// The content of a save file, for [`Schema::from_bytes`] or [`Schema::load`].
    ///
    /// The bytes are read back and compared, because serde lets a type be written in a format that
    /// cannot read it. For a network, serialising the snapshot yourself skips that work.
    ///
    /// # Errors
    ///
    /// [`Error::Unwritable`] if a component would not load again as it is, such as a map with
    /// tuples for keys in JSON.
    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>, Error> {
        Ok(self.write_and_read(format)?.0)
    }

    /// The bytes, and the equal snapshot that they load as.
    pub(super) fn write_and_read(&self, format: Format) -> Result<(Vec<u8>, Self), Error> {
        let bytes = container::encode(Content::Save, format, self)?;
        let read = self.schema.from_bytes(&bytes).and_then(|read| {
            self.compare(&read)?;
            Ok(read)
        });
        let read =
            read.map_err(|error| read_back::refusal(format, error, || self.binary_misfit()))?;
        Ok((bytes, read))
    }

    /// Checks that `read`, which was loaded from this snapshot's bytes, has the same values.
    pub(crate) fn compare(&self, read: &Self) -> Result<(), Error> {
        for (written, read) in self.world.tables.iter().zip(&read.world.tables) {
            for ((listed, written), (_, read)) in written.columns.iter().zip(&read.columns) {
                let what = format_args!("component {:?}", listed.name);
                read_back::compare(what, written.values(), read.values())?;
            }
        }
        read_back::compare("the unheard news", self.news_values(), read.news_values())
    }

    /// The first component that the binary format cannot hold.
    pub(crate) fn binary_misfit(&self) -> Option<String> {
        let (listed, _) = self.world.tables.iter().find_map(|table| {
            table.columns.iter().find(|(listed, column)| {
                !read_back::fits_binary(column.values(), |input| {
                    let read = (listed.read)(input, table.entities.len());
                    read.is_ok_and(|read| digest::is_same(column.values(), read.values()))
                })
            })
        })?;
        Some(format!("component {:?}", listed.name))
    }

    /// A hash of the whole game, equal on all platforms, for peers to compare.
    ///
    /// Pending system events count, and so does the order in which a `HashMap` in a component
    /// happens to iterate. It serialises every component;
    /// [`Scheduler::fingerprint`] is free, but blind to components.
    ///
    /// # Errors
    ///
    /// [`Error::Unwritable`] if the binary format cannot encode a component.
    pub fn checksum(&self) -> Result<u32, Error> {
        Ok(crc32fast::hash(&container::to_postcard(self)?))
    }

    /// A hash for each component type. A type that the binary format cannot hold has none.
    pub(crate) fn component_checksums(&self) -> BTreeMap<&'static str, u32> {
        let mut sums = BTreeMap::new();
        for table in &self.world.tables {
            for (listed, column) in &table.columns {
                if let Ok(bytes) = container::to_postcard(&(&table.entities, column.values())) {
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

impl<E: Event> fmt::Debug for Snapshot<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("now", &self.now())
            .field("entities", &self.world.live())
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}

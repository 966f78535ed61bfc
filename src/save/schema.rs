use std::{any::TypeId, collections::BTreeMap, fmt, path::Path, sync::Arc};

use hecs::{Component, World};
use serde::{Deserializer, Serialize, de::DeserializeOwned};

use super::{
    Error, Format, Snapshot,
    column::ColumnType,
    container::{self, Content},
    file,
    news::NewsCodec,
    read::{Failure, SnapshotSeed},
};
use crate::{Event, Scheduled, Scheduler};

/// The list of a game's component types, each under the name that it has in files.
///
/// Clones are cheap. See [`Sim::save`](crate::Sim::save) for an example.
pub struct Schema<E: Event> {
    pub(super) list: Arc<List>,
    pub(super) news: NewsCodec<E>,
}

/// The part of a schema that does not depend on the event type.
#[derive(Clone, Default)]
pub(super) struct List {
    /// Each type, under the name that is written.
    types: BTreeMap<TypeId, ColumnType>,
    /// Every name that is read. A type may have several.
    names: BTreeMap<&'static str, TypeId>,
    pub(super) name: String,
    pub(super) version: u32,
    pub(super) oldest_version: Option<u32>,
}

impl List {
    pub(super) fn by_id(&self, id: TypeId) -> Option<&ColumnType> {
        self.types.get(&id)
    }

    pub(super) fn by_name(&self, name: &str) -> Option<&ColumnType> {
        self.by_id(*self.names.get(name)?)
    }
}

impl<E: Event + Serialize + DeserializeOwned> Schema<E> {
    /// A list of only [`Scheduled<E>`], under the name `"scheduled"`.
    pub fn new() -> Self {
        let empty = Self {
            list: Arc::default(),
            news: NewsCodec::new(),
        };
        let schema = empty.component::<Scheduled<E>>("scheduled");
        (schema.component::<crate::cohort::Roster<E>>("hecs-desk.cohort"))
            .component::<crate::sleep::Timing>("hecs-desk.timing")
            .component::<crate::sleep::Waiters>("hecs-desk.waiters")
            .component::<crate::sleep::Levels<E>>("hecs-desk.levels")
    }
}

impl<E: Event> Schema<E> {
    /// Lists a component type that is saved.
    ///
    /// A type may be listed again. Its first name is the one written, and all its names are read,
    /// so a component can be renamed.
    ///
    /// # Panics
    ///
    /// If another type has this name, or this type is listed as not saved.
    #[must_use]
    #[track_caller]
    pub fn component<T>(self, name: &'static str) -> Self
    where
        T: Component + Clone + Serialize + DeserializeOwned,
    {
        self.add(ColumnType::saved::<T>(name))
    }

    /// Lists a component type whose values are left out, such as a texture or a cache.
    ///
    /// An entity that had one gets `T::default()` whenever it is loaded, restored or rewound. It
    /// so stays in its archetype, and queries keep their order.
    ///
    /// # Panics
    ///
    /// If another type has this name, or this type is listed as saved.
    #[must_use]
    #[track_caller]
    pub fn not_saved<T: Component + Default>(self, name: &'static str) -> Self {
        self.add(ColumnType::not_saved::<T>(name))
    }

    /// Lets a part of the game list its own components. A [`Layer`](crate::Layer) needs no such call.
    ///
    /// ```
    /// # use hecs_desk::{Event, save::Schema};
    /// # use serde::{Deserialize, Serialize};
    /// # #[derive(Clone, Event, Serialize, Deserialize)]
    /// # enum Game { Tick }
    /// #[derive(Clone, Serialize, Deserialize)]
    /// struct Lock(bool);
    ///
    /// fn door_components<E: Event>(schema: Schema<E>) -> Schema<E> {
    ///     schema.component::<Lock>("door.lock")
    /// }
    ///
    /// let schema = Schema::<Game>::new().with(door_components);
    /// ```
    #[must_use]
    pub fn with(self, components: impl FnOnce(Self) -> Self) -> Self {
        components(self)
    }

    /// Names the game. Files saved under another name are refused. The default is empty.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.list).name = name.into();
        self
    }

    /// Sets the game's own version, which is stored in files. The default is 0.
    ///
    /// Raise it when a component or event changes its fields. Files of another version are
    /// refused, but for those that [`oldest_version`](Self::oldest_version) admits.
    #[must_use]
    pub fn version(mut self, version: u32) -> Self {
        Arc::make_mut(&mut self.list).version = version;
        self
    }

    /// Also accepts files from this version on. [`Snapshot::version`] tells which one was read.
    #[must_use]
    pub fn oldest_version(mut self, version: u32) -> Self {
        Arc::make_mut(&mut self.list).oldest_version = Some(version);
        self
    }

    #[track_caller]
    fn add(mut self, new: ColumnType) -> Self {
        let list = Arc::make_mut(&mut self.list);
        for old in list.by_name(new.name).into_iter().chain(list.by_id(new.id)) {
            assert!(
                old.id == new.id,
                "the name {:?} is given to both {} and {}",
                new.name,
                old.type_name,
                new.type_name,
            );
            assert!(
                old.id != new.id || old.is_saved == new.is_saved,
                "{} is listed both as saved and as not saved",
                new.type_name,
            );
        }
        list.names.insert(new.name, new.id);
        list.types.entry(new.id).or_insert(new);
        self
    }

    /// Copies the game in memory.
    ///
    /// Call it between two events, or at the end of a handler: the event being handled is no
    /// longer pending. The world is borrowed mutably only to [flush](World::flush) it.
    ///
    /// # Errors
    ///
    /// [`Error::Unlisted`] if an entity has a component that is not listed.
    pub fn snapshot(
        &self,
        world: &mut World,
        scheduler: &Scheduler<E>,
    ) -> Result<Snapshot<E>, Error> {
        Snapshot::take(self, world, scheduler)
    }

    /// Saves the game to a file: JSON if its name ends in `.json`, and otherwise binary.
    ///
    /// The content is read back before it is written, and replaces the old file in one step. So
    /// an error or a crash leaves the old file whole. A symbolic link stays, and its target is
    /// written.
    ///
    /// # Errors
    ///
    /// [`Error::Unlisted`], [`Error::Unwritable`] or [`Error::Io`].
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        world: &mut World,
        scheduler: &Scheduler<E>,
    ) -> Result<(), Error> {
        let path = path.as_ref();
        let format = Format::of(path);
        let (bytes, read) = self.snapshot(world, scheduler)?.write_and_read(format)?;
        read.restore().map_err(Error::would_not_load)?;
        file::write(path, &bytes)
    }

    /// Loads a file of either format as a new world and scheduler.
    ///
    /// # Errors
    ///
    /// [`Error::Io`], or any error of [`from_bytes`](Self::from_bytes) or [`Snapshot::restore`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<(World, Scheduler<E>), Error> {
        self.from_bytes(&file::read(path.as_ref())?)?.restore()
    }

    /// Reads a file's content, or what [`Snapshot::to_bytes`] gave, in either format.
    ///
    /// # Errors
    ///
    /// If the bytes are truncated, edited, newer, or do not fit this schema. The variant of
    /// [`Error`] tells which.
    pub fn from_bytes(&self, bytes: &[u8]) -> Result<Snapshot<E>, Error> {
        let failure = Failure::default();
        container::decode(Content::Save, bytes, self.seed(&failure), &failure)
    }

    /// Reads a [`Snapshot`] that was serialised in a serde format of your choice.
    ///
    /// To read one from inside a larger value, use `&Schema` as a
    /// [`DeserializeSeed`](serde::de::DeserializeSeed).
    ///
    /// ```
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
    /// # enum Game { Tick }
    /// # let mut sim = Sim::<Game>::new();
    /// let bytes = postcard::to_stdvec(&sim.snapshot()?).map_err(Error::other)?;
    /// let snapshot = sim.schema().read(&mut postcard::Deserializer::from_bytes(&bytes))?;
    /// sim.restore(&snapshot)?;
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), except that there is no checksum to reveal an edit
    /// that leaves the save valid.
    pub fn read<'de>(&self, deserializer: impl Deserializer<'de>) -> Result<Snapshot<E>, Error> {
        use serde::de::DeserializeSeed;
        let failure = Failure::default();
        let result = self.seed(&failure).deserialize(deserializer);
        result.map_err(|error| failure.explain(error))
    }

    pub(crate) fn seed<'a>(&'a self, failure: &'a Failure) -> SnapshotSeed<'a, E> {
        SnapshotSeed::new(self, failure)
    }
}

impl<'de, E: Event> serde::de::DeserializeSeed<'de> for &Schema<E> {
    type Value = Snapshot<E>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Snapshot<E>, D::Error> {
        self.read(deserializer).map_err(serde::de::Error::custom)
    }
}

impl<E: Event + Serialize + DeserializeOwned> Default for Schema<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Event> Clone for Schema<E> {
    fn clone(&self) -> Self {
        Self {
            list: Arc::clone(&self.list),
            news: self.news,
        }
    }
}

impl<E: Event> fmt::Debug for Schema<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema")
            .field("name", &self.list.name)
            .field("version", &self.list.version)
            .field("components", &self.list.names.keys())
            .finish()
    }
}

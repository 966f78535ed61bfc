use std::{
    any::TypeId, collections::BTreeMap, fmt, panic::AssertUnwindSafe, path::Path, sync::Arc,
};

use hecs::{Component, World};
use serde::{Deserializer, Serialize, de::DeserializeOwned};

use super::{
    Error, Snapshot, checksum,
    column::ColumnType,
    container::{self, Content},
    exact, file,
    old_events::{self, Holders},
    read::SnapshotSeed,
    snapshot::Unheard,
    source::{Input, Source},
    upgrade::Upgrades,
};
use crate::{Event, Scheduled, Scheduler};

/// The list of a game's component types, each under the name that it has in files, and the upgrades
/// from the game's older versions.
///
/// Clones are cheap. See [`Sim::save`](crate::Sim::save) for an example.
pub struct Schema<E: Event> {
    pub(super) list: Arc<List>,
    // Asserted because a schema is unwind-safe, and the upgrades in it are never changed by a call.
    pub(super) upgrades: Arc<AssertUnwindSafe<Upgrades<E>>>,
    /// These two let a schema write and read news although it has no serde bounds.
    pub(super) news_values: fn(&Unheard<E>) -> &dyn erased_serde::Serialize,
    pub(super) read_news: fn(Input<'_, '_>) -> erased_serde::Result<Unheard<E>>,
    /// For the header of each snapshot.
    pub(crate) note: Arc<str>,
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
    size_limit: Option<u64>,
}

impl List {
    pub(super) fn types(&self) -> impl Iterator<Item = &ColumnType> {
        self.types.values()
    }

    pub(super) fn by_id(&self, id: TypeId) -> Option<&ColumnType> {
        self.types.get(&id)
    }

    pub(super) fn by_id_mut(&mut self, id: TypeId) -> &mut ColumnType {
        self.types.get_mut(&id).expect("a built-in type is listed")
    }

    pub(super) fn by_name(&self, name: &str) -> Option<&ColumnType> {
        self.by_id(*self.names.get(name)?)
    }

    #[track_caller]
    fn add(&mut self, new: ColumnType) {
        for old in self.by_name(new.name).into_iter().chain(self.by_id(new.id)) {
            assert!(
                old.id == new.id,
                "the name {:?} is given to both {} and {}",
                new.name,
                old.type_name,
                new.type_name,
            );
            assert!(
                old.role == new.role,
                "{} is listed both as {} and as {}",
                new.type_name,
                old.role,
                new.role,
            );
        }
        self.names.insert(new.name, new.id);
        self.types.entry(new.id).or_insert(new);
    }

    /// Lets a name stand for the type that it had in old files. Upgrades find their columns by type,
    /// so two components cannot share one, unless `today` says that they are the same.
    pub(super) fn add_old(&mut self, old: ColumnType, today: &Self) -> Result<(), String> {
        if let Some(other) = self.by_id(old.id)
            && other.name != old.name
            && today.names.get(old.name) != Some(&old.id)
        {
            return Err(format!(
                "{} stands for both {:?} and {:?}; give each a type of its own",
                old.type_name, old.name, other.name
            ));
        }
        self.names.insert(old.name, old.id);
        self.types.insert(old.id, old);
        Ok(())
    }
}

impl<E> Holders<E> for List {
    fn holder<T: Component + Clone + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        self.add(ColumnType::seldom::<T>(name));
    }
}

/// Not generic, so that it is compiled here and not in each game.
#[inline(never)]
fn sleep_types() -> [ColumnType; 3] {
    [
        ColumnType::saved::<crate::sleep::Timing>("hecs-desk.timing"),
        ColumnType::saved::<crate::sleep::Waiters>("hecs-desk.waiters"),
        ColumnType::seldom::<crate::sleep::Unloaded>("hecs-desk.unloaded"),
    ]
}

impl<E: Event + Serialize + DeserializeOwned> Schema<E> {
    /// A list of only the library's own components, such as [`Scheduled<E>`].
    pub fn new() -> Self {
        let mut list = List::default();
        old_events::built_in::<E>(&mut list);
        sleep_types().into_iter().for_each(|new| list.add(new));
        let scheduled = list.by_id_mut(TypeId::of::<Scheduled<E>>());
        *scheduled = ColumnType::saved::<Scheduled<E>>(scheduled.name);
        scheduled.copy = |archetype| {
            let rows = archetype.get::<&Scheduled<E>>();
            super::column::saved(
                rows.map_or(Vec::new(), |it| it.iter().map(Scheduled::untied).collect()),
            )
        };
        scheduled.sum = Some(checksum::sum_pending::<E>);
        scheduled.pack = |column| {
            let rows = column.rows::<Scheduled<E>>().iter();
            exact::pack(&rows.map(Scheduled::brief).collect::<Vec<_>>())
        };
        Self {
            list: Arc::new(list),
            upgrades: Arc::new(AssertUnwindSafe(Upgrades::new())),
            news_values: |news| news,
            read_news: |input| erased_serde::deserialize(input),
            note: Arc::default(),
        }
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
    /// If another type has this name, or this type is listed in another way.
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
    /// If another type has this name, or this type is listed in another way.
    #[must_use]
    #[track_caller]
    pub fn not_saved<T: Component + Default>(self, name: &'static str) -> Self {
        self.add(ColumnType::not_saved::<T>(name))
    }

    /// Lists a component type that is only for show, such as a sprite. It is kept in snapshots, so
    /// it survives a rollback or a seek, and is left out of files and of
    /// [checksums](crate::Sim::checksum). An entity that is loaded from a file gets `T::default()`.
    ///
    /// # Panics
    ///
    /// If another type has this name, or this type is listed in another way.
    #[must_use]
    #[track_caller]
    pub fn for_show<T: Component + Clone + Default>(self, name: &'static str) -> Self {
        self.add(ColumnType::for_show::<T>(name))
    }

    /// Lists the private component that a [`hecs::ChangeTracker<T>`] adds to each entity with a `T`.
    /// List `T` itself too, under another name.
    ///
    /// After a load or a rollback, a tracker reports what it had yet to report when the snapshot was
    /// taken.
    ///
    /// ```
    /// # use hecs_desk::{hecs::ChangeTracker, prelude::*};
    /// # use serde::{Deserialize, Serialize};
    /// # #[derive(Clone, Event, Serialize, Deserialize)]
    /// # enum Game { Tick }
    /// #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
    /// struct Health(u32);
    ///
    /// let mut sim = Sim::<Game>::new();
    /// sim.set_schema(Schema::new().component::<Health>("health").tracked::<Health>("health.seen"));
    /// sim.spawn((Health(9),));
    /// assert_eq!(ChangeTracker::<Health>::new().track(sim.world_mut()).added().len(), 1);
    /// sim.snapshot()?;
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If another type has this name.
    #[must_use]
    #[track_caller]
    pub fn tracked<T>(self, name: &'static str) -> Self
    where
        T: Component + Clone + Default + PartialEq + Serialize + DeserializeOwned,
    {
        self.add(ColumnType::tracked::<T>(name))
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
    /// Raise it when old files need an [`upgrade`](Self::upgrade). Files are accepted from the
    /// version of the first upgrade up to this one.
    #[must_use]
    pub fn version(mut self, version: u32) -> Self {
        Arc::make_mut(&mut self.list).version = version;
        self
    }

    /// Accepts files from this version on instead. [`Snapshot::version`] tells which one was read.
    #[must_use]
    pub fn oldest_version(mut self, version: u32) -> Self {
        Arc::make_mut(&mut self.list).oldest_version = Some(version);
        self
    }

    /// Sets the most that the content of a binary file may expand to, in bytes. A file that states
    /// more is refused at once. The default is 4 GiB; lower it for files from strangers.
    #[must_use]
    pub fn size_limit(mut self, bytes: u64) -> Self {
        Arc::make_mut(&mut self.list).size_limit = Some(bytes);
        self
    }

    pub(crate) fn own_version(&self) -> u32 {
        self.list.version
    }

    pub(crate) fn most_bytes(&self) -> u64 {
        self.list.size_limit.unwrap_or(container::SIZE_LIMIT)
    }

    #[track_caller]
    pub(crate) fn add(mut self, new: ColumnType) -> Self {
        Arc::make_mut(&mut self.list).add(new);
        self
    }

    pub(super) fn upgrades_mut(&mut self) -> &mut Upgrades<E> {
        self.upgrades = Arc::new(AssertUnwindSafe(self.upgrades.0.clone()));
        Arc::get_mut(&mut self.upgrades).expect("it was just made")
    }

    /// Copies the game in memory.
    ///
    /// Call it between two events, or at the end of a handler: the event being handled is no
    /// longer pending. The world is borrowed mutably only to [flush](World::flush) it.
    ///
    /// # Errors
    ///
    /// [`Error::Unlisted`] if an entity has a component that is not listed, or once had one.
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
        self.snapshot(world, scheduler)?.save(path.as_ref())
    }

    /// Loads a file of either format as a new world and scheduler.
    ///
    /// # Errors
    ///
    /// [`Error::Io`], or any error of [`from_bytes`](Self::from_bytes) or [`Snapshot::restore`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<(World, Scheduler<E>), Error> {
        self.from_bytes(&file::read(path.as_ref())?)?.restore()
    }

    /// Reads a file's content, or what [`Snapshot::to_bytes`] gave, in either format. One from an
    /// older version of the game is upgraded.
    ///
    /// # Errors
    ///
    /// If the bytes are truncated, edited, newer, or do not fit this schema. The variant of
    /// [`Error`] tells which.
    pub fn from_bytes(&self, bytes: &[u8]) -> Result<Snapshot<E>, Error> {
        self.decode(bytes, None)
    }

    pub(super) fn decode(
        &self,
        bytes: &[u8],
        expanded: Option<Vec<u8>>,
    ) -> Result<Snapshot<E>, Error> {
        Source::read(bytes, expanded, |source| {
            container::decode(
                Content::Save,
                bytes,
                self.most_bytes(),
                self.seed(source),
                source,
            )
        })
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
        let source = Source::of(&deserializer);
        let result = self.seed(&source).deserialize(deserializer);
        result.map_err(|error| source.explain(error))
    }

    pub(crate) fn seed<'a>(&'a self, source: &'a Source) -> SnapshotSeed<'a, E> {
        SnapshotSeed::new(self, source)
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
            upgrades: Arc::clone(&self.upgrades),
            note: Arc::clone(&self.note),
            ..*self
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

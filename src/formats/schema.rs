use std::{any::TypeId, collections::BTreeMap, fmt, path::Path, sync::Arc};

use hecs::{Component, World};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    AnyList, Contents, Error, Snapshot, any_list::ReadList, column::ColumnType, container, file,
    upgrade::Upgrades,
};
use crate::{Event, Scheduled, Scheduler, scheduler::News};

/// The list of a game's component types, each under the name that it has in files, and the upgrades
/// from the game's older versions.
///
/// Clones are cheap. See [`Sim::save`](crate::Sim::save) for an example.
pub struct Schema<E: Event> {
    pub(crate) list: Arc<List>,
    /// Lets a snapshot hold news that it can write, although it has no serde bounds.
    pub(super) erase_news: fn(Vec<News<E>>) -> AnyList,
    /// For the header of each snapshot.
    pub(crate) note: Arc<str>,
}

/// A schema with the event type erased.
#[derive(Clone)]
pub(crate) struct List {
    pub(super) events: EventType,
    pub(crate) upgrades: Arc<Upgrades>,
    /// Each type, under the name that is written.
    types: BTreeMap<TypeId, ColumnType>,
    /// Every name that is read. A type may have several.
    names: BTreeMap<&'static str, TypeId>,
    pub(super) name: String,
    pub(crate) version: u32,
    pub(super) oldest_version: Option<u32>,
    size_limit: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct EventType {
    pub(super) id: TypeId,
    pub(super) read_news: ReadList,
    /// Fails as restoring would.
    pub(super) check_pending: fn(&Contents) -> Result<(), Error>,
}

impl List {
    pub(crate) fn most_bytes(&self) -> u64 {
        self.size_limit.unwrap_or(container::SIZE_LIMIT)
    }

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

impl<E: Event + Serialize + DeserializeOwned> Schema<E> {
    /// One that lists only [`Scheduled<E>`].
    pub(crate) fn of_kernel() -> Self {
        let events = EventType {
            id: TypeId::of::<E>(),
            read_news: AnyList::read::<News<E>>,
            check_pending: |read| {
                let mut pending = read.world.build_only(TypeId::of::<Scheduled<E>>());
                Ok(Scheduler::<E>::new().rewind(&read.checkpoint, &mut pending)?)
            },
        };
        let list = List {
            events,
            upgrades: Arc::default(),
            types: BTreeMap::new(),
            names: BTreeMap::new(),
            name: String::new(),
            version: 0,
            oldest_version: None,
            size_limit: None,
        };
        let schema = Self {
            list: Arc::new(list),
            erase_news: AnyList::new,
            note: Arc::default(),
        };
        schema.add(ColumnType::scheduled::<E>())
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

    #[track_caller]
    pub(crate) fn add(mut self, new: ColumnType) -> Self {
        Arc::make_mut(&mut self.list).add(new);
        self
    }

    pub(crate) fn upgrades_mut(&mut self) -> &mut Upgrades {
        Arc::make_mut(&mut Arc::make_mut(&mut self.list).upgrades)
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
        Snapshot::take(self, world, scheduler, std::iter::empty())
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
        (self.snapshot(world, scheduler)?.contents).save(path.as_ref())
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
        Contents::from_bytes(&self.list, bytes, None).map(Snapshot::new)
    }
}

impl<E: Event> Clone for Schema<E> {
    fn clone(&self) -> Self {
        Self {
            list: Arc::clone(&self.list),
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

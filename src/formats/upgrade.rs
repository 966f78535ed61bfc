//! Bringing a save from an older version of the game up to today's.
//!
//! Events are converted as they are read. Components are read as their old types, and replaced
//! column by column, which keeps the order of queries.

use std::{cell::OnceCell, collections::BTreeSet, sync::Arc};

use hecs::{Bundle, Component, World};
use serde::de::DeserializeOwned;

use super::{
    Contents, Error, Schema,
    column::{Column, ColumnType},
    old_events::{Conversion, Readers},
    schema::List,
    table::{EmptyUnlisted, Table, Tables},
};
use crate::Event;

/// It is given the types that the world may hold.
type ChangeWorld = dyn Fn(&mut Contents, &List) -> Result<(), Error> + Send + Sync;

/// Each list is in the order of versions.
#[derive(Clone, Default)]
pub(crate) struct Upgrades {
    components: Vec<Replacement>,
    events: Vec<(Conversion, Readers)>,
    worlds: Vec<(u32, Arc<ChangeWorld>)>,
    /// Ends the reading of any file. Scripts need it, since only the game knows the types of their locals.
    pub(crate) finish: Option<Arc<ChangeWorld>>,
}

#[derive(Clone)]
struct Replacement {
    from: u32,
    old: ColumnType,
    convert: Arc<ConvertColumn>,
}

/// Gives a world whose last archetype has the new columns.
type ConvertColumn = dyn Fn(&dyn Column) -> World + Send + Sync;

impl Upgrades {
    pub(crate) fn add_events(&mut self, conversion: Conversion, readers: Readers) {
        self.events.push((conversion, readers));
        self.events.sort_by_key(|it| it.0.from);
    }

    pub(crate) fn add_world(&mut self, from: u32, change: Arc<ChangeWorld>) {
        self.worlds.push((from, change));
        self.worlds.sort_by_key(|it| it.0);
    }

    fn add_component(&mut self, replacement: Replacement) {
        self.components.push(replacement);
        self.components.sort_by_key(|it| it.from);
    }

    /// The versions from which there is an upgrade.
    pub(super) fn versions(&self) -> BTreeSet<u32> {
        let components = self.components.iter().map(|it| it.from);
        let events = self.events.iter().map(|it| it.0.from);
        let worlds = self.worlds.iter().map(|it| it.0);
        components.chain(events).chain(worlds).collect()
    }
}

impl<E: Event> Schema<E> {
    /// Replaces a component in files of version `from` or older, with any number of others.
    ///
    /// The component `name` is read as `Old`, and `upgrade` returns a tuple of components: one for
    /// a change, several for a split, none to remove it. Each must be listed, or be what a later
    /// upgrade takes. Entities keep their handles, and queries their order.
    ///
    /// ```
    /// # use hecs_desk::prelude::*;
    /// # use serde::{Deserialize, Serialize};
    /// # #[derive(Clone, Event, Serialize, Deserialize)]
    /// # enum Game { Tick }
    /// #[derive(Clone, Deserialize)]
    /// struct KilometresAnHour(f64);
    ///
    /// #[derive(Clone, Serialize, Deserialize)]
    /// struct Speed(f64);
    ///
    /// let schema = Schema::<Game>::new()
    ///     .version(2)
    ///     .component::<Speed>("speed")
    ///     .upgrade(1, "speed", |old: KilometresAnHour| (Speed(old.0 / 3.6),));
    /// ```
    #[must_use]
    pub fn upgrade<Old, New>(
        mut self,
        from: u32,
        name: &'static str,
        upgrade: impl Fn(Old) -> New + Send + Sync + 'static,
    ) -> Self
    where
        Old: Component + Clone + DeserializeOwned,
        New: Bundle + 'static,
    {
        let convert = Arc::new(move |column: &dyn Column| {
            let (mut world, rows) = (World::new(), column.rows::<Old>().iter().cloned());
            world.spawn_batch(rows.map(&upgrade)).for_each(drop);
            world
        });
        let old = ColumnType::old::<Old>(name);
        (self.upgrades_mut()).add_component(Replacement { from, old, convert });
        self
    }
}

/// How a schema reads the files of one version.
pub(crate) struct Plan<'a> {
    today: &'a List,
    /// The versions to upgrade from.
    steps: BTreeSet<u32>,
    /// Today's types and the old ones, with each name standing for the type that such a file has.
    pub(super) list: Arc<List>,
    pub(super) conversions: Vec<Conversion>,
    /// None if the file's events are today's.
    pub(super) old_events: Option<&'a Readers>,
    /// What the conversions are shown: the file's world without its events, if any of them needs that.
    pub(super) world: OnceCell<World>,
    /// A snapshot from before this time is moved on to it.
    pub(super) now: crate::Time,
}

impl<'a> Plan<'a> {
    /// For files that need no upgrade.
    fn today(today: &'a Arc<List>) -> Self {
        Self {
            today,
            steps: BTreeSet::new(),
            list: Arc::clone(today),
            conversions: Vec::new(),
            old_events: None,
            world: OnceCell::new(),
            now: crate::Time::ZERO,
        }
    }

    /// Refuses a version that the schema does not accept, and upgrades that do not fit together.
    pub(super) fn new(today: &'a Arc<List>, found: u32) -> Result<Self, Error> {
        let (upgrades, newest) = (&*today.upgrades, today.version);
        let mut versions = upgrades.versions();
        if let Some(&from) = versions.last().filter(|&&from| from >= newest) {
            let reason = format!("the schema's own version is {newest}; raise it");
            return Err(Error::upgrade(from, reason));
        }
        let oldest = today.oldest_version.or(versions.first().copied());
        let oldest = oldest.unwrap_or(newest).min(newest);
        if !(oldest..=newest).contains(&found) {
            return Err(Error::GameVersion {
                found,
                oldest,
                newest,
            });
        }
        let mut plan = Self::today(today);
        plan.steps = versions.split_off(&found);

        // Newest first, so that the oldest type has the name in the end.
        for Replacement { from, old, .. } in upgrades.components.iter().rev() {
            if *from >= found {
                let list = Arc::make_mut(&mut plan.list);
                (list.add_old(*old, today)).map_err(|reason| Error::upgrade(*from, reason))?;
            }
        }
        let events = upgrades.events.iter().filter(|it| it.0.from >= found);
        plan.conversions = events.clone().map(|it| it.0.clone()).collect();
        plan.old_events = events.map(|it| &it.1).next();
        if let Some(last) = Conversion::last(&plan.conversions)
            && last.new.0 != today.events.id
        {
            let reason = format!("it gives events of type {}, {UNTAKEN}", last.new.1);
            return Err(Error::upgrade(last.from, reason));
        }
        for &(id, read) in plan.old_events.iter().flat_map(|it| &it.columns) {
            let listed = Arc::make_mut(&mut plan.list).by_id_mut(id);
            listed.read = read;
        }
        Ok(plan)
    }

    /// Upgrades a snapshot that was just read by this plan.
    pub(super) fn run(&self, mut snapshot: Contents) -> Result<Contents, Error> {
        snapshot.checkpoint.advance_to(self.now);
        let (mut snapshot, finish) = (self.upgrade(snapshot)?, &self.today.upgrades.finish);
        (finish.iter()).try_for_each(|finish| finish(&mut snapshot, self.today))?;
        Ok(snapshot)
    }

    fn upgrade(&self, mut snapshot: Contents) -> Result<Contents, Error> {
        let Some(&last) = self.steps.last() else {
            return Ok(snapshot);
        };
        for &version in &self.steps {
            for table in &mut snapshot.world.tables {
                self.replace_columns(table, version)?;
            }
            for (_, change) in (self.today.upgrades.worlds.iter()).filter(|it| it.0 == version) {
                change(&mut snapshot, &self.list)?;
            }
        }
        let tables = snapshot.world.tables.iter();
        let mut columns = (tables.filter(|it| !it.entities.is_empty())).flat_map(|it| &it.columns);
        if let Some((old, _)) = columns.find(|it| self.today.by_id(it.0.id).is_none()) {
            let reason = format!("it leaves a component of type {}, {UNTAKEN}", old.type_name);
            return Err(Error::upgrade(last, reason));
        }
        // Through a world, which merges archetypes that have become alike.
        let mut world = snapshot.world.build();
        snapshot.world = Tables::copy(&mut world, self.today, EmptyUnlisted::LeaveOut)?;
        snapshot.holds_version = self.today.version;
        Ok(snapshot)
    }

    /// The upgrades of one version all see the columns as they were before any of them.
    fn replace_columns(&self, table: &mut Table, version: u32) -> Result<(), Error> {
        let replacements = self.today.upgrades.components.iter();
        let replacements = replacements.filter(|it| it.from == version);
        let mut new = Vec::new();
        for Replacement { old, convert, .. } in replacements.clone() {
            let Some((_, column)) = table.columns.iter().find(|it| it.0.id == old.id) else {
                continue;
            };
            let world = convert(&**column);
            let archetype = world.archetypes().last().expect("every world has one");
            for id in archetype.component_types() {
                let listed = self.list.by_id(id).ok_or_else(|| {
                    let name = old.name;
                    Error::upgrade(version, format!("it turns {name:?} into a type {UNTAKEN}"))
                })?;
                new.push((*listed, (listed.copy)(archetype)));
            }
        }
        (table.columns)
            .retain(|(listed, _)| !replacements.clone().any(|it| it.old.id == listed.id));
        for column in new {
            table.columns.retain(|other| other.0.id != column.0.id);
            table.columns.push(column);
        }
        Ok(())
    }
}

const UNTAKEN: &str = "which the schema does not list and no later upgrade takes";

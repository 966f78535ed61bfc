//! Bringing a save from an older version of the game up to today's.
//!
//! Events are converted as they are read. Components are read as their old types, and replaced
//! column by column, which keeps the order of queries.

use std::{any::TypeId, collections::BTreeSet, fmt, sync::Arc};

use hecs::{Bundle, Component, World};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Error, Schema, Snapshot,
    column::{Column, ColumnType},
    old_events::{Conversion, Readers},
    schema::List,
    table::Table,
};
use crate::{Event, Sim};

type ChangeWorld<E> = dyn Fn(&mut Sim<E>) -> Result<(), crate::Error> + Send + Sync;

/// Each list is in the order of versions.
#[derive(Clone)]
pub(super) struct Upgrades<E: Event> {
    components: Vec<Replacement>,
    events: Vec<(Conversion, Readers<E>)>,
    worlds: Vec<(u32, Arc<ChangeWorld<E>>)>,
}

#[derive(Clone)]
struct Replacement {
    from: u32,
    old: ColumnType,
    convert: Arc<ConvertColumn>,
}

/// Gives a world whose last archetype has the new columns.
type ConvertColumn = dyn Fn(&dyn Column) -> World + Send + Sync;

impl<E: Event> Upgrades<E> {
    pub(super) fn new() -> Self {
        Self {
            components: Vec::new(),
            events: Vec::new(),
            worlds: Vec::new(),
        }
    }

    /// The versions from which there is an upgrade.
    pub(super) fn versions(&self) -> BTreeSet<u32> {
        let components = self.components.iter().map(|it| it.from);
        let events = self.events.iter().map(|it| it.0.from);
        let worlds = self.worlds.iter().map(|it| it.0);
        components.chain(events).chain(worlds).collect()
    }
}

impl<E: Event + Serialize + DeserializeOwned> Schema<E> {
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
        let (old, components) = (
            ColumnType::old::<Old>(name),
            &mut self.upgrades_mut().components,
        );
        components.push(Replacement { from, old, convert });
        components.sort_by_key(|it| it.from);
        self
    }

    /// Converts the events in files of version `from` or older: those pending, those of cohorts and
    /// levels, unheard news, and inputs, waiting or recorded.
    ///
    /// They are read as `Old`. `upgrade` returns today's event, or what a later upgrade takes, or
    /// `None` to drop it. A pending event keeps its time, clock, period, count and ticket.
    ///
    /// ```
    /// # use hecs_desk::prelude::*;
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Deserialize)]
    /// enum OldGame { Boom, Smoke }
    ///
    /// #[derive(Clone, Event, Serialize, Deserialize)]
    /// enum Game { Explode { radius: f32 } }
    ///
    /// let schema = Schema::<Game>::new().version(2).upgrade_events(1, |old| match old {
    ///     OldGame::Boom => Some(Game::Explode { radius: 2.0 }),
    ///     OldGame::Smoke => None,
    /// });
    /// ```
    #[must_use]
    pub fn upgrade_events<Old: DeserializeOwned + 'static, New: 'static>(
        mut self,
        from: u32,
        upgrade: impl Fn(Old) -> Option<New> + Send + Sync + 'static,
    ) -> Self {
        let events = &mut self.upgrades_mut().events;
        events.push((Conversion::new(from, upgrade), Readers::new::<Old>()));
        events.sort_by_key(|it| it.0.from);
        self
    }

    /// Changes the whole game in files of version `from` or older, after that version's
    /// [`upgrade`](Self::upgrade)s and before the next one's. Its events are already today's.
    ///
    /// The `Sim` is a new one, so an error leaves the running game alone. It has no layers until
    /// `upgrade` adds those that it needs.
    ///
    /// ```
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
    /// # enum Game { Rain }
    /// let schema = Schema::<Game>::new().version(2).upgrade_world(1, |sim| {
    ///     sim.spawn(()).set_every(Span::from_secs(60), Span::from_secs(60), Game::Rain)
    /// });
    /// ```
    #[must_use]
    pub fn upgrade_world(
        mut self,
        from: u32,
        upgrade: impl Fn(&mut Sim<E>) -> Result<(), crate::Error> + Send + Sync + 'static,
    ) -> Self {
        let worlds = &mut self.upgrades_mut().worlds;
        worlds.push((from, Arc::new(upgrade)));
        worlds.sort_by_key(|it| it.0);
        self
    }
}

fn failed(from: u32, reason: impl fmt::Display) -> Error {
    let reason = reason.to_string();
    Error::Upgrade { from, reason }
}

/// How a schema reads the files of one version.
pub(super) struct Plan<'a, E: Event> {
    schema: &'a Schema<E>,
    /// The versions to upgrade from.
    steps: BTreeSet<u32>,
    /// Today's types and the old ones, with each name standing for the type that such a file has.
    pub(super) list: Arc<List>,
    pub(super) conversions: Vec<Conversion>,
    /// None if the file's events are today's.
    pub(super) old_events: Option<&'a Readers<E>>,
}

impl<'a, E: Event> Plan<'a, E> {
    /// For files that need no upgrade.
    pub(super) fn today(schema: &'a Schema<E>) -> Self {
        Self {
            schema,
            steps: BTreeSet::new(),
            list: Arc::clone(&schema.list),
            conversions: Vec::new(),
            old_events: None,
        }
    }

    /// Refuses a version that the schema does not accept, and upgrades that do not fit together.
    pub(super) fn new(schema: &'a Schema<E>, found: u32) -> Result<Self, Error> {
        let (upgrades, newest) = (&**schema.upgrades, schema.list.version);
        let mut versions = upgrades.versions();
        if let Some(&from) = versions.last().filter(|&&from| from >= newest) {
            let reason = format!("the schema's own version is {newest}; raise it");
            return Err(failed(from, reason));
        }
        let oldest = schema.list.oldest_version.or(versions.first().copied());
        let oldest = oldest.unwrap_or(newest).min(newest);
        if !(oldest..=newest).contains(&found) {
            return Err(Error::GameVersion {
                found,
                oldest,
                newest,
            });
        }
        let mut plan = Self::today(schema);
        plan.steps = versions.split_off(&found);

        // Newest first, so that the oldest type has the name in the end.
        for Replacement { from, old, .. } in upgrades.components.iter().rev() {
            if *from >= found {
                let list = Arc::make_mut(&mut plan.list);
                (list.add_old(*old, &schema.list)).map_err(|reason| failed(*from, reason))?;
            }
        }
        let events = upgrades.events.iter().filter(|it| it.0.from >= found);
        plan.conversions = events.clone().map(|it| it.0.clone()).collect();
        plan.old_events = events.map(|it| &it.1).next();
        if let Some(last) = Conversion::last(&plan.conversions)
            && last.new.0 != TypeId::of::<E>()
        {
            let reason = format!("it gives events of type {}, {UNTAKEN}", last.new.1);
            return Err(failed(last.from, reason));
        }
        for &(id, read) in plan.old_events.iter().flat_map(|it| &it.columns) {
            let listed = Arc::make_mut(&mut plan.list).by_id_mut(id);
            (listed.read, listed.unpack) = (read, None);
        }
        Ok(plan)
    }

    pub(super) fn is_needed(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Upgrades a snapshot that was just read by this plan.
    pub(super) fn run(&self, mut snapshot: Snapshot<E>) -> Result<Snapshot<E>, Error> {
        let Some(&last) = self.steps.last() else {
            return Ok(snapshot);
        };
        for &version in &self.steps {
            let world = Arc::get_mut(&mut snapshot.world).expect("it has no clone yet");
            for table in &mut world.tables {
                self.replace_columns(table, version)?;
            }
            for (_, upgrade) in (self.schema.upgrades.worlds.iter()).filter(|it| it.0 == version) {
                let (world, scheduler) = snapshot.restore_without_inputs()?;
                let mut sim = Sim::from_parts(world, scheduler);
                (upgrade(&mut sim).and_then(|()| sim.inform_layers()))
                    .map_err(|error| failed(version, error))?;
                let (world, scheduler) = sim.parts();
                (snapshot.retake(world, scheduler, &self.list))
                    .map_err(|error| failed(version, error))?;
            }
        }
        let tables = snapshot.world.tables.iter();
        let mut columns = (tables.filter(|it| !it.entities.is_empty())).flat_map(|it| &it.columns);
        if let Some((old, _)) = columns.find(|it| self.schema.list.by_id(it.0.id).is_none()) {
            let reason = format!("it leaves a component of type {}, {UNTAKEN}", old.type_name);
            return Err(failed(last, reason));
        }
        // Through a world, which merges archetypes that have become alike.
        let (mut world, scheduler) = snapshot.restore_without_inputs()?;
        snapshot.retake(&mut world, &scheduler, &self.schema.list)?;
        snapshot.holds_version = self.schema.list.version;
        Ok(snapshot)
    }

    /// The upgrades of one version all see the columns as they were before any of them.
    fn replace_columns(&self, table: &mut Table, version: u32) -> Result<(), Error> {
        let replacements = self.schema.upgrades.components.iter();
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
                    failed(version, format!("it turns {name:?} into a type {UNTAKEN}"))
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

//! A snapshot from serde's data model. `write` is its mirror.

use std::{cell::RefCell, fmt, sync::Arc};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor},
};

use super::{
    Error, FORMAT_VERSION, SNAPSHOT_FIELDS, Schema, Snapshot, TABLE_FIELDS,
    column::{Column, ColumnType},
    fields::Fields,
    floats::Exact,
    news::Unheard,
    schema::List,
    table::{Table, Tables},
};
use crate::{Checkpoint, Event};

/// Keeps the cause of a failure, which a format's own error type would flatten or drop.
#[derive(Default)]
pub(crate) struct Failure(RefCell<Option<Error>>);

impl Failure {
    pub(crate) fn raise<X: de::Error>(&self, cause: Error) -> X {
        let error = X::custom(&cause);
        self.0.borrow_mut().get_or_insert(cause);
        error
    }

    pub(crate) fn explain(&self, error: impl fmt::Display) -> Error {
        self.0.take().unwrap_or_else(|| Error::invalid(error))
    }

    /// Reads a format version, and refuses any but those from 1 to `supported`.
    pub(crate) fn check_version<'de, D: Deserializer<'de>>(
        &self,
        value: D,
        supported: u32,
    ) -> Result<u32, D::Error> {
        match u32::deserialize(value)? {
            found if (1..=supported).contains(&found) => Ok(found),
            found => Err(self.raise(Error::Version { found, supported })),
        }
    }
}

#[derive(Clone, Copy)]
struct Context<'a> {
    list: &'a List,
    failure: &'a Failure,
}

pub(crate) struct SnapshotSeed<'a, E: Event> {
    schema: &'a Schema<E>,
    failure: &'a Failure,
    format: u32,
    version: u32,
    news: Unheard<E>,
    checkpoint: Option<Checkpoint>,
    world: Tables,
}

impl<'a, E: Event> SnapshotSeed<'a, E> {
    pub(super) fn new(schema: &'a Schema<E>, failure: &'a Failure) -> Self {
        Self {
            schema,
            failure,
            format: 0,
            version: 0,
            news: Unheard::new(),
            checkpoint: None,
            world: Tables::default(),
        }
    }
}

impl<'de, E: Event> Fields<'de> for SnapshotSeed<'_, E> {
    const NAME: &'static str = "Snapshot";
    const FIELDS: &'static [&'static str] = SNAPSHOT_FIELDS;

    fn has(&self, name: &str) -> bool {
        name != "news" || self.format >= 2
    }

    fn field<D: Deserializer<'de>>(&mut self, name: &str, value: D) -> Result<(), D::Error> {
        let (list, failure) = (&*self.schema.list, self.failure);
        match name {
            "version" => self.format = failure.check_version(value, FORMAT_VERSION)?,
            "game" => {
                let (found, expected) = (String::deserialize(value)?, list.name.clone());
                if found != expected {
                    return Err(failure.raise(Error::OtherGame { found, expected }));
                }
            }
            "game_version" => {
                let (found, newest) = (u32::deserialize(value)?, list.version);
                let oldest = list.oldest_version.unwrap_or(newest).min(newest);
                if !(oldest..=newest).contains(&found) {
                    return Err(failure.raise(Error::GameVersion {
                        found,
                        oldest,
                        newest,
                    }));
                }
                self.version = found;
            }
            "checkpoint" => self.checkpoint = Some(Checkpoint::deserialize(value)?),
            "news" => self.news = Exact(self.schema.news).deserialize(value)?,
            "free" => self.world.free = Vec::deserialize(value)?,
            _ => self.world.tables = value.deserialize_seq(TableList(Context { list, failure }))?,
        }
        Ok(())
    }
}

impl<'de, E: Event> DeserializeSeed<'de> for SnapshotSeed<'_, E> {
    type Value = Snapshot<E>;

    fn deserialize<D: Deserializer<'de>>(mut self, value: D) -> Result<Snapshot<E>, D::Error> {
        self.fill(value)?;
        let valid = self.world.validate();
        valid.map_err(|cause| self.failure.raise::<D::Error>(cause))?;
        Ok(Snapshot {
            schema: self.schema.clone(),
            world: Arc::new(self.world),
            checkpoint: self.checkpoint.expect("every field was read"),
            news: Arc::new(self.news),
            version: self.version,
            is_foreign: true,
        })
    }
}

struct TableList<'a>(Context<'a>);

impl<'de> Visitor<'de> for TableList<'_> {
    type Value = Vec<Table>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of archetypes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Table>, A::Error> {
        let seed = || TableSeed {
            context: self.0,
            table: Table::default(),
            most_rows: usize::MAX,
        };
        std::iter::from_fn(|| list.next_element_seed(seed()).transpose()).collect()
    }
}

struct TableSeed<'a> {
    context: Context<'a>,
    table: Table,
    /// Unlimited until the entities are read. Only a self-describing format can put them last,
    /// and there every row takes some input.
    most_rows: usize,
}

impl<'de> Fields<'de> for TableSeed<'_> {
    const NAME: &'static str = "Archetype";
    const FIELDS: &'static [&'static str] = TABLE_FIELDS;

    fn field<D: Deserializer<'de>>(&mut self, name: &str, value: D) -> Result<(), D::Error> {
        if name == "components" {
            return value.deserialize_map(self);
        }
        self.table.entities = Vec::deserialize(value)?;
        self.most_rows = self.table.entities.len();
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for TableSeed<'_> {
    type Value = Table;

    fn deserialize<D: Deserializer<'de>>(mut self, value: D) -> Result<Table, D::Error> {
        self.fill(value)?;
        self.table.columns.sort_by_key(|(listed, _)| listed.name);
        Ok(self.table)
    }
}

impl<'de> Visitor<'de> for &mut TableSeed<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from component names to their values")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let Context { list, failure } = self.context;
        while let Some(name) = entries.next_key::<String>()? {
            let Some(&listed) = list.by_name(&name) else {
                return Err(failure.raise(Error::UnknownComponent { name }));
            };
            let column = entries.next_value_seed(Exact(ColumnSeed(listed, self.most_rows)));
            let column = column.map_err(|error| {
                failure.raise::<A::Error>(Error::invalid(format!("component {name:?}: {error}")))
            })?;
            self.table.columns.push((listed, column));
        }
        Ok(())
    }
}

struct ColumnSeed(ColumnType, usize);

impl<'de> DeserializeSeed<'de> for ColumnSeed {
    type Value = Box<dyn Column>;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<Self::Value, D::Error> {
        let mut erased = <dyn erased_serde::Deserializer<'_>>::erase(value);
        (self.0.read)(&mut erased, self.1).map_err(de::Error::custom)
    }
}

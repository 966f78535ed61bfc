//! A snapshot in serde's data model. `read` is its mirror.

use serde::{
    Serialize, Serializer,
    ser::{Error as _, SerializeMap, SerializeStruct},
};

use super::{FORMAT_VERSION, SNAPSHOT_FIELDS, Snapshot, TABLE_FIELDS, floats::Exact, table::Table};
use crate::Event;

impl<E: Event> Serialize for Snapshot<E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (version, count) = match self.news.is_empty() {
            true => (1, SNAPSHOT_FIELDS.len() - 1),
            false => (FORMAT_VERSION, SNAPSHOT_FIELDS.len()),
        };
        let mut fields = serializer.serialize_struct("Snapshot", count)?;
        fields.serialize_field("version", &version)?;
        fields.serialize_field("game", &self.schema.list.name)?;
        fields.serialize_field("game_version", &self.version)?;
        fields.serialize_field("checkpoint", &self.checkpoint)?;
        fields.serialize_field("free", &self.world.free)?;
        fields.serialize_field("archetypes", &self.world.tables)?;
        if !self.news.is_empty() {
            fields.serialize_field("news", &Exact(self.news_values()))?;
        }
        fields.end()
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Archetype", TABLE_FIELDS.len())?;
        fields.serialize_field("entities", &self.entities)?;
        fields.serialize_field("components", &Columns(self))?;
        fields.end()
    }
}

struct Columns<'a>(&'a Table);

impl Serialize for Columns<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.columns.len()))?;
        for (listed, column) in &self.0.columns {
            map.serialize_entry(listed.name, &Exact(column.values()))
                .map_err(|error| {
                    S::Error::custom(format!("component {:?}: {error}", listed.name))
                })?;
        }
        map.end()
    }
}

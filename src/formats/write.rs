//! A snapshot in serde's data model. `read` is its mirror.

use std::fmt::Display;

use serde::{
    Serialize, Serializer,
    ser::{Error as _, SerializeMap, SerializeStruct},
};

use super::{
    Contents, FORMAT_VERSION, Format, TABLE_FIELDS,
    exact::{self, Bytes, Exact},
    table::Table,
};

/// A part of a file. If it `is_packed`, as in binary format 2, each list of the user's values in it
/// is a string of bytes, so that code for that one type can write and read it.
struct Part<'a, T: ?Sized> {
    part: &'a T,
    is_packed: bool,
}

impl<T: ?Sized> Part<'_, T> {
    fn inner<'a, U: ?Sized>(&self, part: &'a U) -> Part<'a, U> {
        let is_packed = self.is_packed;
        Part { part, is_packed }
    }
}

/// The user's values.
type Values<'a> = dyn erased_serde::Serialize + 'a;

/// A list of the user's values, as a file of this format has it.
pub(crate) fn values<'a>(part: &'a Values<'a>, format: Format) -> impl Serialize + 'a {
    let is_packed = format == Format::Binary;
    Part { part, is_packed }
}

impl Serialize for Part<'_, Values<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.is_packed {
            true => serializer.serialize_bytes(&exact::pack(self.part).map_err(S::Error::custom)?),
            false => Exact(self.part).serialize(serializer),
        }
    }
}

impl Contents {
    /// As a file of this format has it.
    pub(crate) fn laid_out(&self, format: Format) -> impl Serialize + '_ {
        let (part, is_packed) = (self, format == Format::Binary);
        Part { part, is_packed }
    }
}

impl Serialize for Part<'_, Contents> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let snapshot = self.part;
        // Only version 3 has today's spellings in text.
        let version = if !self.is_packed || !snapshot.inputs.is_empty() {
            FORMAT_VERSION
        } else {
            1 + u32::from(!snapshot.news.is_empty() || !snapshot.note.is_empty())
        };
        let mut fields = serializer.serialize_struct("Snapshot", super::fields_of(version))?;
        fields.serialize_field("version", &version)?;
        fields.serialize_field("game", &snapshot.list.name)?;
        fields.serialize_field("game_version", &snapshot.holds_version)?;
        fields.serialize_field("checkpoint", &Exact(&snapshot.checkpoint))?;
        fields.serialize_field("free", &Exact(&snapshot.world.free))?;
        fields.serialize_field("archetypes", &self.inner(&snapshot.world.tables[..]))?;
        if version > 1 {
            fields.serialize_field("news", &self.inner(snapshot.news.values()))?;
            fields.serialize_field("note", &*snapshot.note)?;
        }
        if version > 2 {
            fields.serialize_field("inputs", &self.inner(snapshot.inputs.values()))?;
        }
        fields.end()
    }
}

impl Serialize for Part<'_, [Table]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.part.iter().map(|table| self.inner(table)))
    }
}

impl Serialize for Part<'_, Table> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Archetype", TABLE_FIELDS.len())?;
        fields.serialize_field("entities", &Exact(&self.part.entities))?;
        fields.serialize_field("components", &Columns(self))?;
        fields.end()
    }
}

struct Columns<'a>(&'a Part<'a, Table>);

impl Serialize for Columns<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Part { part, is_packed } = *self.0;
        let mut map = serializer.serialize_map(Some(part.columns.len()))?;
        for (listed, column) in &part.columns {
            let name = listed.name;
            let fail =
                |error: &dyn Display| S::Error::custom(format!("component {name:?}: {error}"));
            if is_packed {
                let bytes = (listed.pack)(&**column).map_err(|error| fail(&error))?;
                map.serialize_entry(name, &Bytes(&bytes))?;
            } else if let Err(erased) = map.serialize_entry(name, &Exact(column.stored())) {
                // The error of an erased serialiser cannot be printed, so a plain one finds the cause.
                let cause = serde_json::to_string(&Exact(column.stored())).err();
                return Err(cause.map_or(erased, |error| fail(&error)));
            }
        }
        map.end()
    }
}

//! The values of one component type in one archetype, with the type erased.

use std::{
    any::{TypeId, type_name},
    fmt,
    marker::PhantomData,
    mem,
};

use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, Component};
use serde::{
    Deserializer, Serialize,
    de::{self, DeserializeOwned, IgnoredAny, SeqAccess, Visitor},
};

use super::size;

/// How many rows of a column are measured to guess how much heap they all own.
const SAMPLED_ROWS: usize = 32;

type ReadColumn = fn(
    &mut dyn erased_serde::Deserializer<'_>,
    usize,
) -> Result<Box<dyn Column>, erased_serde::Error>;

/// A listed type, and the two ways to get a column of it.
#[derive(Clone, Copy)]
pub(super) struct ColumnType {
    pub(super) name: &'static str,
    pub(super) type_name: &'static str,
    pub(super) id: TypeId,
    pub(super) is_saved: bool,
    pub(super) copy: fn(&Archetype) -> Box<dyn Column>,
    /// Reads at most so many rows.
    pub(super) read: ReadColumn,
}

impl ColumnType {
    pub(super) fn saved<T>(name: &'static str) -> Self
    where
        T: Component + Clone + Serialize + DeserializeOwned,
    {
        Self {
            name,
            type_name: type_name::<T>(),
            id: TypeId::of::<T>(),
            is_saved: true,
            copy: |archetype| {
                let rows = archetype.get::<&T>().map(|rows| rows.to_vec());
                Box::new(Saved(rows.unwrap_or_default()))
            },
            read: |deserializer, most| {
                let rows = deserializer.deserialize_seq(Rows::<T>(most, PhantomData))?;
                Ok(Box::new(Saved(rows)))
            },
        }
    }

    pub(super) fn not_saved<T: Component + Default>(name: &'static str) -> Self {
        Self {
            name,
            type_name: type_name::<T>(),
            id: TypeId::of::<T>(),
            is_saved: false,
            copy: |_| Box::new(NotSaved::<T>(PhantomData)),
            // Values from when the type was still saved are skipped, where the format can.
            read: |deserializer, most| {
                deserializer.deserialize_seq(Rows::<IgnoredAny>(most, PhantomData))?;
                Ok(Box::new(NotSaved::<T>(PhantomData)))
            },
        }
    }
}

pub(super) trait Column: Send + Sync {
    /// None if the column fits any number of entities.
    fn len(&self) -> Option<usize>;
    fn values(&self) -> &dyn erased_serde::Serialize;
    fn estimated_bytes(&self) -> usize;
    fn declare(&self, batch: &mut ColumnBatchType);
    fn fill(&self, batch: &ColumnBatchBuilder, rows: usize);
    /// The archetype has this type, and as many rows.
    fn overwrite(&self, archetype: &Archetype);
}

fn fill<T: Component>(batch: &ColumnBatchBuilder, values: impl Iterator<Item = T>) {
    let mut writer = batch.writer::<T>().expect("the column declared its type");
    for value in values {
        assert!(writer.push(value).is_ok(), "a column has a row per entity");
    }
}

struct Saved<T>(Vec<T>);

impl<T: Component + Clone + Serialize> Column for Saved<T> {
    fn len(&self) -> Option<usize> {
        Some(self.0.len())
    }

    fn values(&self) -> &dyn erased_serde::Serialize {
        &self.0
    }

    fn estimated_bytes(&self) -> usize {
        let inline = mem::size_of_val(self.0.as_slice());
        if !mem::needs_drop::<T>() || self.0.is_empty() {
            return inline;
        }
        // The heap that a value owns cannot be seen, so all that it serialises counts as heap.
        let sample = self.0.iter().step_by(self.0.len().div_ceil(SAMPLED_ROWS));
        let sampled = sample.len();
        inline + sample.map(size::measure).sum::<usize>() / sampled * self.0.len()
    }

    fn declare(&self, batch: &mut ColumnBatchType) {
        batch.add::<T>();
    }

    fn fill(&self, batch: &ColumnBatchBuilder, _rows: usize) {
        fill(batch, self.0.iter().cloned());
    }

    fn overwrite(&self, archetype: &Archetype) {
        if let Some(mut rows) = archetype.get::<&mut T>() {
            rows.clone_from_slice(&self.0);
        }
    }
}

struct NotSaved<T>(PhantomData<T>);

impl<T: Component + Default> Column for NotSaved<T> {
    fn len(&self) -> Option<usize> {
        None
    }

    fn values(&self) -> &dyn erased_serde::Serialize {
        // A slice, because serde writes an array without its length.
        const NOTHING: &[()] = &[];
        &NOTHING
    }

    fn estimated_bytes(&self) -> usize {
        0
    }

    fn declare(&self, batch: &mut ColumnBatchType) {
        batch.add::<T>();
    }

    fn fill(&self, batch: &ColumnBatchBuilder, rows: usize) {
        fill(batch, std::iter::repeat_with(T::default).take(rows));
    }

    fn overwrite(&self, archetype: &Archetype) {
        if let Some(mut rows) = archetype.get::<&mut T>() {
            rows.fill_with(T::default);
        }
    }
}

/// Reads a list with a limit on its length. A marker component takes no bytes in a binary format,
/// so the end of the input would not stop a list that claims to be endless.
struct Rows<T>(usize, PhantomData<T>);

impl<'de, T: DeserializeOwned> Visitor<'de> for Rows<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list with a value for each entity")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        let mut rows = Vec::new();
        while let Some(row) = list.next_element()? {
            if rows.len() == self.0 {
                return Err(de::Error::custom("there are more values than entities"));
            }
            rows.push(row);
        }
        Ok(rows)
    }
}

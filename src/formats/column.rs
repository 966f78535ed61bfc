//! The values of one component type in one archetype, with the type erased.

use std::{
    any::{Any, TypeId, type_name},
    fmt,
    marker::PhantomData,
    mem,
};

use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, Component};
use serde::{
    Deserializer, Serialize,
    de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, SeqAccess, Visitor},
};

use super::{
    checksum::{self, SumColumn},
    digest::Digest,
    exact,
    old_events::Converting,
    reader::{Read, Reader},
    tracked::Tracked,
};
use crate::{Event, Scheduled};

/// How many rows of a column are measured to guess how much heap they all own.
const SAMPLED_ROWS: usize = 32;
const MOST_BYTES_AHEAD: usize = 1 << 20;

/// Reads at most so many rows. Only a column that holds old events needs the conversions.
pub(crate) type ReadColumn = fn(&mut Reader<'_>, usize, Converting<'_>) -> Read<Box<dyn Column>>;

type Pack = fn(&dyn Column) -> Result<Vec<u8>, rmp_serde::encode::Error>;

/// A listed type, and what can be done with a column of it.
#[derive(Clone, Copy)]
pub(crate) struct ColumnType {
    pub(super) name: &'static str,
    pub(super) type_name: &'static str,
    pub(super) id: TypeId,
    pub(super) role: Role,
    pub(super) copy: fn(&Archetype) -> Box<dyn Column>,
    pub(super) read: ReadColumn,
    /// For binary files.
    pub(super) pack: Pack,
    /// None if the values are left out of checksums.
    pub(super) sum: Option<SumColumn>,
    /// Only for the private component of a `ChangeTracker`.
    pub(super) tracked: Option<Tracked>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Saved,
    NotSaved,
    ForShow,
    /// Read from an old file, for an upgrade to take.
    Old,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Saved => "saved",
            Self::NotSaved => "not saved",
            Self::ForShow => "only for show",
            Self::Old => "old",
        })
    }
}

impl ColumnType {
    pub(crate) fn saved<T>(name: &'static str) -> Self
    where
        T: Component + Clone + Serialize + DeserializeOwned,
    {
        Self {
            pack: |column| exact::pack(column.rows::<T>()),
            ..Self::erased::<T>(name)
        }
    }

    pub(super) fn scheduled<E: Event + Serialize + DeserializeOwned>() -> Self {
        Self {
            name: "scheduled",
            type_name: type_name::<Scheduled<E>>(),
            id: TypeId::of::<Scheduled<E>>(),
            role: Role::Saved,
            copy: |archetype| {
                let rows = archetype.get::<&Scheduled<E>>();
                saved(rows.map_or(Vec::new(), |it| it.iter().map(Scheduled::untied).collect()))
            },
            read: read::<Scheduled<E>>,
            pack: |column| {
                let rows = column.rows::<Scheduled<E>>().iter();
                exact::pack(&rows.map(Scheduled::brief).collect::<Vec<_>>())
            },
            sum: Some(checksum::sum_pending::<E>),
            tracked: None,
        }
    }

    /// A saved type that few entities have. It is written through erased serde, which is slower to run and
    /// quicker to compile.
    pub(crate) fn erased<T>(name: &'static str) -> Self
    where
        T: Component + Clone + Serialize + DeserializeOwned,
    {
        Self {
            name,
            type_name: type_name::<T>(),
            id: TypeId::of::<T>(),
            role: Role::Saved,
            copy: |archetype| saved(rows_of::<T>(archetype)),
            read: read::<T>,
            pack: pack_erased,
            sum: Some(checksum::sum_values::<T>),
            tracked: None,
        }
    }

    pub(super) fn not_saved<T: Component + Default>(name: &'static str) -> Self {
        Self {
            name,
            type_name: type_name::<T>(),
            id: TypeId::of::<T>(),
            role: Role::NotSaved,
            copy: |_| Box::new(Defaults::<T>(PhantomData)),
            // Values from when the type was still saved are skipped, where the format can.
            read: |input, most, _| {
                Rows(most, PhantomData::<IgnoredAny>).deserialize(input)?;
                Ok(Box::new(Defaults::<T>(PhantomData)))
            },
            pack: pack_erased,
            sum: None,
            tracked: None,
        }
    }

    pub(super) fn for_show<T: Component + Clone + Default>(name: &'static str) -> Self {
        Self {
            role: Role::ForShow,
            copy: |archetype| in_memory(rows_of::<T>(archetype)),
            ..Self::not_saved::<T>(name)
        }
    }

    pub(super) fn old<T: Component + Clone + DeserializeOwned>(name: &'static str) -> Self {
        Self {
            name,
            type_name: type_name::<T>(),
            id: TypeId::of::<T>(),
            role: Role::Old,
            copy: |archetype| in_memory(rows_of::<T>(archetype)),
            read: |input, most, _| Ok(in_memory(Rows(most, PhantomData::<T>).deserialize(input)?)),
            pack: pack_erased,
            sum: None,
            tracked: None,
        }
    }
}

fn pack_erased(column: &dyn Column) -> Result<Vec<u8>, rmp_serde::encode::Error> {
    exact::pack::<dyn erased_serde::Serialize>(column.stored())
}

fn read<T: Component + Clone + Serialize + DeserializeOwned>(
    input: &mut Reader<'_>,
    most: usize,
    _: Converting<'_>,
) -> Read<Box<dyn Column>> {
    Rows(most, PhantomData::<T>).deserialize(input).map(saved)
}

fn rows_of<T: Component + Clone>(archetype: &Archetype) -> Vec<T> {
    let rows = archetype.get::<&T>().map(|rows| rows.to_vec());
    rows.unwrap_or_default()
}

pub(crate) trait Column: Any + Send + Sync {
    /// None if the column fits any number of entities.
    fn len(&self) -> Option<usize>;
    /// What goes into a file.
    fn stored(&self) -> &dyn Stored;
    fn estimated_bytes(&self) -> usize;
    fn declare(&self, batch: &mut ColumnBatchType);
    fn fill(&self, batch: &ColumnBatchBuilder, rows: usize);
    /// The archetype has this type, and as many rows.
    fn overwrite(&self, archetype: &Archetype);
}

impl dyn Column {
    /// Empty unless they are of this type.
    pub(super) fn rows<T: Component>(&self) -> &[T] {
        let column = (self as &dyn Any).downcast_ref::<Copies<T>>();
        column.map_or(&[], |column| &column.rows)
    }

    #[cfg(feature = "script")]
    pub(super) fn rows_mut<T: Component>(&mut self) -> &mut [T] {
        let column = (self as &mut dyn Any).downcast_mut::<Copies<T>>();
        column.map_or(&mut [], |column| &mut column.rows)
    }
}

/// A list of values that can be written.
pub(crate) trait Stored: erased_serde::Serialize {
    /// The heap that a value owns cannot be seen, so all that it serialises counts as heap.
    fn estimated_heap(&self) -> usize;
}

impl<T: Serialize> Stored for Vec<T> {
    fn estimated_heap(&self) -> usize {
        if !mem::needs_drop::<T>() || self.is_empty() {
            return 0;
        }
        let sample = self.iter().step_by(self.len().div_ceil(SAMPLED_ROWS));
        let (sampled, mut digest) = (sample.len(), Digest::default());
        sample.for_each(|row| measure(row, &mut digest));
        digest.bytes / sampled * self.len()
    }
}

fn measure(row: &dyn erased_serde::Serialize, digest: &mut Digest) {
    // A value that fails halfway has still shown that much.
    _ = row.serialize(digest);
}

/// What a file has for a type whose values are left out.
pub(super) const NOTHING: &Vec<()> = &Vec::new();

fn fill<T: Component>(batch: &ColumnBatchBuilder, values: impl Iterator<Item = T>) {
    let mut writer = batch.writer::<T>().expect("the column declared its type");
    for value in values {
        assert!(writer.push(value).is_ok(), "a column has a row per entity");
    }
}

struct Copies<T> {
    rows: Vec<T>,
    stored: fn(&Vec<T>) -> &dyn Stored,
}

pub(super) fn saved<T: Component + Clone + Serialize>(rows: Vec<T>) -> Box<dyn Column> {
    let stored: fn(&Vec<T>) -> &dyn Stored = |rows| rows;
    Box::new(Copies { rows, stored })
}

fn in_memory<T: Component + Clone>(rows: Vec<T>) -> Box<dyn Column> {
    let stored: fn(&Vec<T>) -> &dyn Stored = |_| NOTHING;
    Box::new(Copies { rows, stored })
}

impl<T: Component + Clone> Column for Copies<T> {
    fn len(&self) -> Option<usize> {
        Some(self.rows.len())
    }

    fn stored(&self) -> &dyn Stored {
        (self.stored)(&self.rows)
    }

    fn estimated_bytes(&self) -> usize {
        mem::size_of_val(self.rows.as_slice()) + self.stored().estimated_heap()
    }

    fn declare(&self, batch: &mut ColumnBatchType) {
        batch.add::<T>();
    }

    fn fill(&self, batch: &ColumnBatchBuilder, _rows: usize) {
        fill(batch, self.rows.iter().cloned());
    }

    fn overwrite(&self, archetype: &Archetype) {
        if let Some(mut rows) = archetype.get::<&mut T>() {
            rows.clone_from_slice(&self.rows);
        }
    }
}

struct Defaults<T>(PhantomData<T>);

impl<T: Component + Default> Column for Defaults<T> {
    fn len(&self) -> Option<usize> {
        None
    }

    fn stored(&self) -> &dyn Stored {
        NOTHING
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

/// Reads a list with a limit on its length, and each value with a seed. A marker component takes no
/// bytes in format 1, so the end of the input would not stop a list that claims to be endless.
pub(super) struct Rows<S>(pub(super) usize, pub(super) S);

impl<'de, S: DeserializeSeed<'de> + Copy> DeserializeSeed<'de> for Rows<S> {
    type Value = Vec<S::Value>;

    fn deserialize<D: Deserializer<'de>>(self, list: D) -> Result<Self::Value, D::Error> {
        list.deserialize_seq(self)
    }
}

impl<'de, S: DeserializeSeed<'de> + Copy> Visitor<'de> for Rows<S> {
    type Value = Vec<S::Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list with a value for each entity")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        // The length is only a claim, so it gets no more than a little memory on trust.
        let trusted = MOST_BYTES_AHEAD / size_of::<S::Value>().max(1);
        let mut rows = Vec::with_capacity(list.size_hint().unwrap_or(0).min(self.0).min(trusted));
        while let Some(row) = list.next_element_seed(self.1)? {
            if rows.len() == self.0 {
                return Err(de::Error::custom("there are more values than entities"));
            }
            rows.push(row);
        }
        Ok(rows)
    }
}

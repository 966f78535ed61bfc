//! Reading what an older version stored: of this crate, or of the game.

use std::fmt;

use serde::de::{self, DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

/// The version of a stored component that has had only one.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Version;

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        1
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(found: u32) -> Result<Self, String> {
        (found == u32::from(Self)).then_some(Self).ok_or_else(|| {
            format!("it is in format version {found}, and this release reads version 1")
        })
    }
}

/// A stored type of the library's that has the game's events inside it.
#[cfg(feature = "save")]
pub(crate) trait HoldsEvents<E>: Sized {
    /// Reads the stored form with `Old` in the place of `E`, and passes each event through
    /// `upgrade`, which gives `None` to drop it. It reads all before it upgrades any.
    fn read_old<'de, Old: de::DeserializeOwned, D: Deserializer<'de>>(
        stored: D,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Self, D::Error>;
}

/// Give this to the derived `Deserialize` of a struct whose first field is its version, and whose last
/// came with version 2 and is `#[serde(default)]`.
///
/// A format without names, such as postcard, cannot tell that a field is missing. It would read on
/// into the next value, so the list of fields is cut short for it.
pub(crate) struct Versioned<D>(pub(crate) D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Versioned<D> {
    type Error = D::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        (self.0).deserialize_struct(name, fields, Struct(visitor, fields.len()))
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, D::Error> {
        Err(de::Error::custom("only a struct has a version"))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

/// The struct's own visitor, and its number of fields in version 2.
struct Struct<V>(V, usize);

impl<'de, V: Visitor<'de>> Visitor<'de> for Struct<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.0.visit_map(map)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<V::Value, A::Error> {
        let version = list.next_element()?;
        let left = self.1 - 1 - usize::from(version == Some(1));
        self.0.visit_seq(Fields {
            version,
            left,
            list,
        })
    }
}

struct Fields<A> {
    /// Until it is handed on.
    version: Option<u32>,
    left: usize,
    list: A,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Fields<A> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        if let Some(version) = self.version.take() {
            return seed.deserialize(version.into_deserializer()).map(Some);
        } else if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        self.list.next_element_seed(seed)
    }
}

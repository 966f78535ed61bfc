//! The name of a field or a variant, read by one visitor for all types.
//!
//! `rmp_serde` compiles its whole reader for each visitor, and a derived type has one just for its names.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, Visitor};

/// All but a name are keys of a flattened map.
pub(super) enum Key<'de> {
    Name(&'de str),
    Bytes(&'de [u8]),
    Unsigned(u64),
    Signed(i64),
    Bool(bool),
}

impl<'de> Key<'de> {
    #[inline]
    pub(super) fn visit<V: Visitor<'de>, X: Error>(self, visitor: V) -> Result<V::Value, X> {
        match self {
            Self::Name(name) => visitor.visit_str(name),
            Self::Bytes(bytes) => visitor.visit_bytes(bytes),
            Self::Unsigned(number) => visitor.visit_u64(number),
            Self::Signed(number) => visitor.visit_i64(number),
            Self::Bool(value) => visitor.visit_bool(value),
        }
    }
}

impl<'de> Deserialize<'de> for Key<'de> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(key: D) -> Result<Self, D::Error> {
        key.deserialize_identifier(AnyKey)
    }
}

struct AnyKey;

impl<'de> Visitor<'de> for AnyKey {
    type Value = Key<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field or a variant")
    }

    fn visit_borrowed_str<X: Error>(self, name: &'de str) -> Result<Key<'de>, X> {
        Ok(Key::Name(name))
    }

    fn visit_borrowed_bytes<X: Error>(self, bytes: &'de [u8]) -> Result<Key<'de>, X> {
        Ok(Key::Bytes(bytes))
    }

    fn visit_u64<X: Error>(self, number: u64) -> Result<Key<'de>, X> {
        Ok(Key::Unsigned(number))
    }

    fn visit_i64<X: Error>(self, number: i64) -> Result<Key<'de>, X> {
        Ok(Key::Signed(number))
    }

    fn visit_bool<X: Error>(self, value: bool) -> Result<Key<'de>, X> {
        Ok(Key::Bool(value))
    }
}

//! A value from a file whose type is not known until later.

use std::fmt;

use serde::de::{DeserializeOwned, Deserializer, Visitor};
use serde::{Deserialize, Serialize};

use super::reader::{Dialect, RAW, Read, Reader};
use super::{Error, exact};

/// Its MessagePack, and then a byte that says whether that was text.
#[derive(Clone)]
pub(crate) struct Raw(Vec<u8>);

impl Raw {
    pub(crate) fn new(value: &impl Serialize) -> Result<Self, Error> {
        let bytes = exact::pack(value).map_err(Error::unwritable)?;
        Ok(Self([&bytes[..], &[0]].concat()))
    }

    pub(crate) fn read<T: DeserializeOwned>(&self) -> Read<T> {
        match self.0.split_last() {
            Some((1, bytes)) => Reader::new(bytes, Dialect::Text).read(),
            _ => Reader::new(&self.0, Dialect::Packed).read(),
        }
    }
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_newtype_struct(RAW, Self(Vec::new()))
    }
}

impl Visitor<'_> for Raw {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value in a save")
    }

    fn visit_byte_buf<X>(self, bytes: Vec<u8>) -> Result<Self, X> {
        Ok(Self(bytes))
    }
}

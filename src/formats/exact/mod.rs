//! Users' values, written so that they come back as they were.
//!
//! Each format would spoil something, however deep in a value it lies. A wrapper around the format's
//! serialiser mends that, and its parameter `TEXT` says for which format. The `reader` undoes it.
//!
//! | format | would spoil | is given |
//! | --- | --- | --- |
//! | text | infinity and NaN, which `serde_json` writes as `null` | a string |
//! | text | integers beyond 2⁵³ and -0.0, which other tools change | a string |
//! | text | keys that are not strings | a string |
//! | text | `Some(None)` and `Some(())`, which become `None` | the inner value, inside an object |
//! | MessagePack | the same | the inner value, inside an extension |
//!
//! The wrapper and the reader call themselves human-readable. So does the buffer through which serde reads tagged
//! and flattened types, and an address or a UUID in those must find the form that it was written in.

mod ser;

use serde::{Serialize, Serializer};

/// A value to write in any format. Those that are not text are left alone.
pub(crate) struct Exact<'a>(pub(crate) &'a dyn erased_serde::Serialize);

impl Serialize for Exact<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => ser::Value::<_, true>::new(self.0).serialize(serializer),
            false => self.0.serialize(serializer),
        }
    }
}

/// A value in MessagePack, with the names of its fields and variants.
pub(super) fn pack<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, rmp_serde::encode::Error> {
    rmp_serde::to_vec_named(&ser::Value::<T, false>::new(value))
}

/// Written as one string of bytes, and not as a list of numbers.
pub(super) struct Bytes<'a>(pub(super) &'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// A float that text cannot hold as a number, spelt as `f64:inf`, `f32:-0` or `f32:0x7fc00000`.
#[derive(Clone, Copy)]
pub(super) enum Special {
    F32(f32),
    F64(f64),
}

impl Special {
    fn spell(self) -> String {
        match self {
            Self::F32(value) if value.is_nan() => format!("f32:{:#x}", value.to_bits()),
            Self::F64(value) if value.is_nan() => format!("f64:{:#x}", value.to_bits()),
            Self::F32(value) => format!("f32:{value}"),
            Self::F64(value) => format!("f64:{value}"),
        }
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let (width, value) = (text.get(..4)?, text.get(4..)?);
        Some(match (width, value.strip_prefix("0x")) {
            ("f32:", Some(bits)) => Self::F32(f32::from_bits(u32::from_str_radix(bits, 16).ok()?)),
            ("f64:", Some(bits)) => Self::F64(f64::from_bits(u64::from_str_radix(bits, 16).ok()?)),
            ("f32:", None) => Self::F32(value.parse().ok()?),
            ("f64:", None) => Self::F64(value.parse().ok()?),
            _ => return None,
        })
    }
}

/// Put before a user's string that could be taken for a [`Special`], or that starts with any of these.
pub(super) const ESCAPE: &str = "str:";
/// Put before the digits of an integer that a double cannot hold.
pub(super) const INTEGER: &str = "int:";
/// Put before the JSON of a map's key, if that is no string, number or boolean.
pub(super) const KEY: &str = "key:";
/// The only key of the object around an option or a unit that is directly inside a `Some`.
pub(super) const SOME: &str = "some:";

//! Users' values, written so that they come back as they were.
//!
//! Each format would spoil something, however deep in a value it lies. A wrapper around the format's
//! serialiser and deserialiser mends that, and its parameter `TEXT` says for which format.
//!
//! | format | would spoil | is given |
//! | --- | --- | --- |
//! | text | infinity and NaN, which `serde_json` writes as `null` | a string |
//! | text | integers beyond 2⁵³ and -0.0, which other tools change | a string |
//! | text | keys that are not strings | a string |
//! | text | `Some(None)` and `Some(())`, which become `None` | the inner value, inside an object |
//! | MessagePack | the same | the inner value, inside an extension |
//!
//! Both wrappers call themselves human-readable. So does the buffer through which serde reads tagged
//! and flattened types, and an address or a UUID in those must find the form that it was written in.

mod de;
mod key;
mod ser;
mod text_map;
mod text_number;

use std::marker::PhantomData;

use rmp_serde::decode::ReadRefReader;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeSeed};

use self::de::Context;
pub(super) use self::text_number::{is_number, read_number};

/// A value to write in any format. Those that are not text are left alone.
pub(crate) struct Exact<T>(pub(crate) T);

impl<T: Serialize> Serialize for Exact<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => ser::Value::<T, true>::new(&self.0).serialize(serializer),
            false => self.0.serialize(serializer),
        }
    }
}

/// Reads what [`Exact`] wrote, for a type of the library's that has no map and no nested option.
pub(crate) fn read<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    value: D,
) -> Result<T, D::Error> {
    read_seed(PhantomData, value, false)
}

/// Reads what [`Exact`] wrote, or if it `is_old`, what that wrote before version 3.
pub(super) fn read_seed<'de, T: DeserializeSeed<'de>, D: Deserializer<'de>>(
    seed: T,
    value: D,
    is_old: bool,
) -> Result<T::Value, D::Error> {
    // Text formats limit their own depth.
    let context = Context {
        room: u16::MAX,
        is_old,
    };
    match value.is_human_readable() {
        true => de::Wrap::<T, true>::new(seed, context).deserialize(value),
        false => seed.deserialize(value),
    }
}

/// A value in MessagePack, with the names of its fields and variants.
pub(super) fn pack<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, rmp_serde::encode::Error> {
    rmp_serde::to_vec_named(&ser::Value::<T, false>::new(value))
}

/// Reads what [`pack`] gave, to a limited depth.
pub(super) fn unpack<'de, T: DeserializeSeed<'de>>(
    bytes: &'de [u8],
    depth: u16,
    seed: T,
) -> Result<T::Value, rmp_serde::decode::Error> {
    let mut reader = Unpacker::from_read_ref(bytes);
    reader.set_max_depth(depth.into());
    let context = Context {
        room: depth,
        is_old: false,
    };
    de::Wrap::<T, false>::new(seed, context).deserialize(&mut reader)
}

type Unpacker<'de> = rmp_serde::Deserializer<ReadRefReader<'de, [u8]>>;

/// Written as one string of bytes, and not as a list of numbers.
pub(super) struct Bytes<'a>(pub(super) &'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// A float that text cannot hold as a number, spelt as `f64:inf`, `f32:-0` or `f32:0x7fc00000`.
#[derive(Clone, Copy)]
enum Special {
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

    fn parse(text: &str) -> Option<Self> {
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
const ESCAPE: &str = "str:";
/// Put before the digits of an integer that a double cannot hold.
const INTEGER: &str = "int:";
/// Put before the JSON of a map's key, if that is no string, number or boolean.
const KEY: &str = "key:";
/// The only key of the object around an option or a unit that is directly inside a `Some`.
const SOME: &str = "some:";

//! Floats that come back bit for bit from text formats.
//!
//! JSON has no infinity or NaN, and `serde_json` writes them as `null`. In a human-readable format
//! they are written as strings instead, however deep in a value they lie. Binary formats keep the
//! bits themselves and are left alone.

mod de;
mod ser;

use serde::{Deserializer, Serialize, Serializer, de::DeserializeSeed};

/// A value to write, or a seed to read, with exact floats.
pub(crate) struct Exact<T>(pub(crate) T);

impl<T: Serialize> Serialize for Exact<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => self.0.serialize(ser::Text::<S>(serializer)),
            false => self.0.serialize(serializer),
        }
    }
}

impl<'de, T: DeserializeSeed<'de>> DeserializeSeed<'de> for Exact<T> {
    type Value = T::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T::Value, D::Error> {
        match deserializer.is_human_readable() {
            true => self.0.deserialize(de::Text(deserializer)),
            false => self.0.deserialize(deserializer),
        }
    }
}

/// A float that text cannot hold as a number, spelt as `f64:inf`, `f32:-inf` or `f32:0x7fc00000`.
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

/// Put before a user's string that could be taken for a [`Special`], or that starts with this.
const ESCAPE: &str = "str:";

//! Reading a number from text, in which it may be a string.

use std::{any::type_name, fmt};

use serde::Deserialize;
use serde::de::{Error, MapAccess, Unexpected, Visitor, value::MapAccessDeserializer};
use serde_json::Number;

use super::{INTEGER, Special, de::pass_on};

/// With its feature `arbitrary_precision`, which any crate may turn on, `serde_json` presents a
/// float as a map. Only the type's name tells it from a real map before a key is taken.
pub(crate) fn is_number<A>() -> bool {
    type_name::<A>().starts_with("serde_json::number::")
}

/// Reads a map that [`is_number`].
pub(crate) fn read_number<'de, A: MapAccess<'de>>(entries: A) -> Result<f64, A::Error> {
    let number = Number::deserialize(MapAccessDeserializer::new(entries))?;
    number
        .as_f64()
        .ok_or_else(|| Error::custom("number out of range"))
}

/// Gives a visitor the narrowest type that holds these digits.
pub(super) fn visit_integer<'de, V: Visitor<'de>, X: Error>(
    digits: &str,
    visitor: V,
) -> Result<V::Value, X> {
    if let Ok(value) = digits.parse() {
        visitor.visit_u64(value)
    } else if let Ok(value) = digits.parse() {
        visitor.visit_i64(value)
    } else if let Ok(value) = digits.parse() {
        visitor.visit_u128(value)
    } else if let Ok(value) = digits.parse() {
        visitor.visit_i128(value)
    } else {
        Err(X::invalid_type(Unexpected::Str(digits), &visitor))
    }
}

/// A visitor that wants a float, whichever way it is spelt.
pub(super) struct Float<V>(pub(super) V);

impl<'de, V: Visitor<'de>> Visitor<'de> for Float<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_str<X: Error>(self, text: &str) -> Result<V::Value, X> {
        // As the key of a map, an ordinary number is in quotes too.
        match (
            text.strip_prefix(INTEGER).unwrap_or(text).parse(),
            Special::parse(text),
        ) {
            (Ok(value), _) | (_, Some(Special::F64(value))) => self.0.visit_f64(value),
            (_, Some(Special::F32(value))) => self.0.visit_f32(value),
            _ => self.0.visit_str(text),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        if !is_number::<A>() {
            return Err(Error::invalid_type(Unexpected::Map, &self));
        }
        self.0.visit_f64(read_number(entries)?)
    }

    fn visit_i128<X: Error>(self, value: i128) -> Result<V::Value, X> {
        self.0.visit_f64(value as f64)
    }

    fn visit_u128<X: Error>(self, value: u128) -> Result<V::Value, X> {
        self.0.visit_f64(value as f64)
    }

    pass_on! {
        0; visit_i64(value: i64) visit_u64(value: u64) visit_f32(value: f32) visit_f64(value: f64)
    }
}

/// A visitor that wants an integer, whichever way it is spelt.
pub(super) struct Integer<V>(pub(super) V);

impl<'de, V: Visitor<'de>> Visitor<'de> for Integer<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    // As the key of a map, a small number is in quotes too.
    fn visit_str<X: Error>(self, text: &str) -> Result<V::Value, X> {
        visit_integer(text.strip_prefix(INTEGER).unwrap_or(text), self.0)
    }

    pass_on! {
        0; visit_i64(value: i64) visit_u64(value: u64) visit_i128(value: i128) visit_u128(value: u128)
    }
}

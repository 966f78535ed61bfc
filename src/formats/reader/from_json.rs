//! Turning JSON into the MessagePack that the reader takes. Keys keep their order.

use std::{any::type_name, fmt};

use rmp::encode;
use serde::Deserialize;
use serde::de::{
    DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor,
    value::MapAccessDeserializer,
};
use serde_json::{Number, value::RawValue};

use super::Dialect;
use crate::formats::Error;
use crate::formats::exact::{INTEGER, KEY, SOME};

/// That of `serde_json`, which starts to count anew in each raw value and key.
const MOST_DEPTH: usize = 128;

pub(in crate::formats) fn from_json(text: &[u8], dialect: Dialect) -> Result<Vec<u8>, Error> {
    let mut packer = Packer {
        bytes: Vec::new(),
        is_old: dialect == Dialect::OldText,
        path: Vec::new(),
    };
    let Err(error) = packer.deserialize(&mut serde_json::Deserializer::from_slice(text)) else {
        return Ok(packer.bytes);
    };
    let after = |key: &str| packer.path.iter().skip_while(move |it| *it != key).nth(1);
    Err(Error::invalid(
        match (after("components"), after("inputs")) {
            (Some(name), _) => format!("component {name:?}: {error}"),
            (_, Some(_)) => format!("an input: {error}"),
            _ => error.to_string(),
        },
    ))
}

/// With its feature `arbitrary_precision`, which any crate may turn on, `serde_json` presents a
/// float as a map. Only the type's name tells it from a real map before a key is taken.
pub(in crate::formats) fn is_number<A>() -> bool {
    type_name::<A>().starts_with("serde_json::number::")
}

/// With that feature, a `Number` is saved as its digits under this key. Without it, they are a plain number.
const NUMBER: &str = "$serde_json::private::Number";

fn keeps_digits() -> bool {
    "1.50"
        .parse::<Number>()
        .is_ok_and(|it| it.to_string() == "1.50")
}

/// Reads a map that [`is_number`].
pub(in crate::formats) fn read_number<'de, A: MapAccess<'de>>(entries: A) -> Result<f64, A::Error> {
    let number = Number::deserialize(MapAccessDeserializer::new(entries))?;
    (number.as_f64()).ok_or_else(|| A::Error::custom("number out of range"))
}

struct Packer {
    bytes: Vec<u8>,
    is_old: bool,
    /// The keys around the present value, with an empty one for each list.
    path: Vec<String>,
}

impl Packer {
    fn pack(&mut self, json: &str) -> serde_json::Result<()> {
        serde_json::Deserializer::from_slice(json.as_bytes()).deserialize_any(self)
    }

    /// Starts a list, a map or an extension in its widest form, as its length is not known yet.
    fn open<X: serde::de::Error>(&mut self, marker: rmp::Marker) -> Result<usize, X> {
        self.bytes.extend([marker.to_u8(), 0, 0, 0, 0]);
        self.path.push(String::new());
        match self.path.len() <= MOST_DEPTH {
            true => Ok(self.bytes.len()),
            false => Err(X::custom("recursion limit exceeded")),
        }
    }

    fn close<X: serde::de::Error>(&mut self, start: usize, length: usize) -> Result<(), X> {
        let length = u32::try_from(length).map_err(X::custom)?;
        self.bytes[start - 4..start].copy_from_slice(&length.to_be_bytes());
        self.path.pop();
        Ok(())
    }

    fn key(&mut self, key: String) -> serde_json::Result<()> {
        let json = key.strip_prefix(KEY).filter(|_| !self.is_old);
        match json.filter(|json| serde_json::from_str::<&RawValue>(json).is_ok()) {
            Some(json) => self.pack(json)?,
            None => self.visit_str(&key)?,
        }
        self.path.pop();
        self.path.push(key);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Packer {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        if !self.is_old {
            return value.deserialize_any(self);
        }
        // Old text has integers of 128 bits as plain numbers, which would be read as floats.
        let json = <&RawValue>::deserialize(value)?.get();
        let is_integer = json.parse::<i128>().is_ok() || json.parse::<u128>().is_ok();
        match is_integer && json.parse::<u64>().is_err() && json.parse::<i64>().is_err() {
            true => self.visit_str(&format!("{INTEGER}{json}")),
            false => self.pack(json).map_err(D::Error::custom),
        }
    }
}

impl<'de> Visitor<'de> for &mut Packer {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<X: serde::de::Error>(self) -> Result<(), X> {
        encode::write_nil(&mut self.bytes).map_err(X::custom)
    }

    fn visit_bool<X: serde::de::Error>(self, value: bool) -> Result<(), X> {
        encode::write_bool(&mut self.bytes, value).map_err(X::custom)
    }

    fn visit_u64<X: serde::de::Error>(self, value: u64) -> Result<(), X> {
        encode::write_u64(&mut self.bytes, value).map_err(X::custom)
    }

    fn visit_i64<X: serde::de::Error>(self, value: i64) -> Result<(), X> {
        encode::write_i64(&mut self.bytes, value).map_err(X::custom)
    }

    fn visit_f64<X: serde::de::Error>(self, value: f64) -> Result<(), X> {
        encode::write_f64(&mut self.bytes, value).map_err(X::custom)
    }

    fn visit_str<X: serde::de::Error>(self, text: &str) -> Result<(), X> {
        encode::write_str(&mut self.bytes, text).map_err(X::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (start, mut length) = (self.open(rmp::Marker::Array32)?, 0);
        while items.next_element_seed(&mut *self)?.is_some() {
            length += 1;
        }
        self.close(start, length)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        if is_number::<A>() {
            return self.visit_f64(read_number(entries)?);
        }
        let mut key = entries.next_key::<String>()?;
        if key.as_deref() == Some(NUMBER) && !keeps_digits() {
            let digits: String = entries.next_value()?;
            let number = digits
                .parse::<Number>()
                .and_then(|it| it.deserialize_any(self));
            return number.map_err(A::Error::custom);
        }
        if !self.is_old && key.as_deref() == Some(SOME) {
            let start = self.open(rmp::Marker::Ext32)?;
            self.bytes.push(0);
            loop {
                entries.next_value_seed(&mut *self)?;
                // Only old text has more, while its header is looked for.
                if entries.next_key::<String>()?.is_none() {
                    return self.close(start, self.bytes.len() - start - 1);
                }
            }
        }
        let (start, mut length) = (self.open(rmp::Marker::Map32)?, 0);
        while let Some(name) = key {
            self.key(name).map_err(A::Error::custom)?;
            entries.next_value_seed(&mut *self)?;
            (key, length) = (entries.next_key()?, length + 1);
        }
        self.close(start, length)
    }
}

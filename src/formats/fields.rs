//! Reading a struct with state at hand, which serde's derive cannot do.

use std::fmt;

use serde::{
    Deserializer,
    de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor},
};

/// A struct that is filled field by field: in order from a binary format, in any order from text.
pub(crate) trait Fields<'de>: Sized {
    const NAME: &'static str;
    const FIELDS: &'static [&'static str];

    fn field<D: Deserializer<'de>>(&mut self, name: &str, value: D) -> Result<(), D::Error>;

    /// Whether the version that was read has this field.
    fn has(&self, _name: &str) -> bool {
        true
    }

    /// On success, `field` has been called exactly once for each field.
    fn fill<D: Deserializer<'de>>(&mut self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_struct(Self::NAME, Self::FIELDS, Struct(self))
    }
}

struct Struct<'a, T>(&'a mut T);

impl<'de, T: Fields<'de>> Visitor<'de> for Struct<'_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the fields {:?}", T::FIELDS)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<(), A::Error> {
        for name in T::FIELDS {
            if !self.0.has(name) {
                continue;
            }
            let value = values.next_element_seed(Field(self.0, name))?;
            value.ok_or_else(|| de::Error::missing_field(name))?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let mut missing = T::FIELDS.to_vec();
        while let Some(name) = entries.next_key_seed(Name(T::FIELDS))? {
            if !missing.contains(&name) {
                return Err(de::Error::duplicate_field(name));
            }
            missing.retain(|&other| other != name);
            entries.next_value_seed(Field(self.0, name))?;
        }
        match missing.iter().find(|name| self.0.has(name)) {
            Some(name) => Err(de::Error::missing_field(name)),
            None => Ok(()),
        }
    }
}

struct Field<'a, T>(&'a mut T, &'static str);

impl<'de, T: Fields<'de>> DeserializeSeed<'de> for Field<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.0.field(self.1, value)
    }
}

/// One of the given field names.
struct Name(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for Name {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'de>>(self, key: D) -> Result<&'static str, D::Error> {
        key.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Name {
    type Value = &'static str;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field")
    }

    fn visit_str<X: de::Error>(self, name: &str) -> Result<&'static str, X> {
        let known = self.0.iter().copied().find(|&known| known == name);
        known.ok_or_else(|| X::unknown_field(name, self.0))
    }

    fn visit_u64<X: de::Error>(self, index: u64) -> Result<&'static str, X> {
        let known = usize::try_from(index)
            .ok()
            .and_then(|index| self.0.get(index));
        (known.copied()).ok_or_else(|| X::invalid_value(de::Unexpected::Unsigned(index), &self))
    }
}

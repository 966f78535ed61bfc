//! Reading a map from text, in which every key is a string.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Unexpected, Visitor};
use serde_json::{Map, Value};

use super::de::{Context, Wrap};
use super::{KEY, SOME};

/// Reads a map for a visitor that wants one or takes anything. It may turn out to be only the object
/// around the content of a `Some`.
pub(super) fn visit<'de, V: Visitor<'de>, A: MapAccess<'de>>(
    visitor: V,
    mut entries: A,
    in_some: bool,
    context: Context,
) -> Result<V::Value, A::Error> {
    let first = entries.next_key::<String>()?;
    if first.as_deref() == Some(SOME) {
        let wanted = if in_some { Wanted::Any } else { Wanted::Some };
        return entries.next_value_seed(Enclosed {
            visitor,
            wanted,
            context,
        });
    }
    let ahead = Some(first);
    visitor.visit_map(Entries {
        entries,
        ahead,
        context,
    })
}

struct Entries<A> {
    entries: A,
    /// What `next_key` gave before the visitor asked.
    ahead: Option<Option<String>>,
    context: Context,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Entries<A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let key = match self.ahead.take() {
            Some(key) => key,
            None => self.entries.next_key()?,
        };
        let key = key.map(|key| read_key(key, Wrap::<S, true>::new(seed, self.context)));
        key.transpose().map_err(Error::custom)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.entries
            .next_value_seed(Wrap::<S, true>::new(seed, self.context))
    }
}

fn read_key<'de, S: DeserializeSeed<'de>>(key: String, seed: S) -> serde_json::Result<S::Value> {
    match key.strip_prefix(KEY) {
        Some(json) => seed.deserialize(serde_json::from_str::<Value>(json)?),
        // `serde_json` finds a number, a boolean or a variant in a string only if that is a key.
        None => Map::from_iter([(key, Value::Null)]).deserialize_map(OnlyKey(seed)),
    }
}

struct OnlyKey<S>(S);

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for OnlyKey<S> {
    type Value = S::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map with one key")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<S::Value, A::Error> {
        entries
            .next_key_seed(self.0)?
            .ok_or_else(|| Error::custom("the key is missing"))
    }
}

/// What a visitor is to be given from inside the object `{"some:": …}`.
pub(super) enum Wanted {
    Option,
    Unit,
    Any,
    /// It takes anything, and has not been told of the `Some` around it.
    Some,
}

/// As a visitor it reads that object, and as a seed the value in it.
pub(super) struct Enclosed<V> {
    pub(super) visitor: V,
    pub(super) wanted: Wanted,
    pub(super) context: Context,
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Enclosed<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an object with the key {SOME:?}")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<V::Value, A::Error> {
        match entries.next_key::<String>()?.as_deref() {
            Some(SOME) => entries.next_value_seed(self),
            _ => Err(Error::invalid_value(Unexpected::Map, &self)),
        }
    }
}

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Enclosed<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<V::Value, D::Error> {
        let value = Wrap::<D, true>::new(value, self.context);
        match self.wanted {
            Wanted::Option => value.deserialize_option(self.visitor),
            Wanted::Unit => value.deserialize_unit(self.visitor),
            Wanted::Any => value.deserialize_any(self.visitor),
            Wanted::Some => self.visitor.visit_some(value),
        }
    }
}

use std::{any::type_name, fmt};

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess,
    Unexpected, VariantAccess, Visitor, value::MapAccessDeserializer,
};
use serde_json::Number;

use super::{ESCAPE, Exact, Special};

/// A deserialiser, visitor or accessor that passes on everything, undoing what `ser` did.
pub(super) struct Text<T>(pub(super) T);

type Name = &'static str;
type Names = &'static [Name];

macro_rules! wrap_visitor {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Self::Error>
        where
            V: Visitor<'de>,
        {
            self.0.$method($($argument,)* Text(visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Text<D> {
    type Error = D::Error;

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(Float(visitor))
    }

    wrap_visitor! {
        deserialize_any() deserialize_bool() deserialize_char() deserialize_option()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_identifier() deserialize_ignored_any()
        deserialize_unit_struct(name: Name)
        deserialize_newtype_struct(name: Name)
        deserialize_tuple(len: usize)
        deserialize_tuple_struct(name: Name, len: usize)
        deserialize_struct(name: Name, fields: Names)
        deserialize_enum(name: Name, variants: Names)
    }
}

macro_rules! pass_on {
    ($($method:ident($($value:ident: $type:ty)?))*) => {$(
        fn $method<X: Error>(self, $($value: $type)?) -> Result<V::Value, X> {
            self.0.$method($($value)?)
        }
    )*};
}

macro_rules! wrap_access {
    ($($method:ident($access:ident))*) => {$(
        fn $method<A: $access<'de>>(self, access: A) -> Result<V::Value, A::Error> {
            self.0.$method(Text(access))
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Text<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    // Untagged and flattened types read a value before they know its type, so any string may be
    // a float.
    fn visit_str<X: Error>(self, text: &str) -> Result<V::Value, X> {
        match Special::parse(text) {
            Some(Special::F32(value)) => self.0.visit_f32(value),
            Some(Special::F64(value)) => self.0.visit_f64(value),
            None => self.0.visit_str(text.strip_prefix(ESCAPE).unwrap_or(text)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        if !is_number::<A>() {
            return self.0.visit_map(Text(entries));
        }
        // This gives a plain float if that loses no digit, which is all that serde's buffer for
        // tagged and flattened types understands.
        let number = Number::deserialize(MapAccessDeserializer::new(entries))?;
        number.deserialize_any(self.0).map_err(Error::custom)
    }

    pass_on! {
        visit_bool(value: bool) visit_char(value: char) visit_bytes(value: &[u8])
        visit_i64(value: i64) visit_i128(value: i128) visit_u64(value: u64) visit_u128(value: u128)
        visit_f32(value: f32) visit_f64(value: f64) visit_none() visit_unit()
    }

    wrap_access! {
        visit_some(Deserializer) visit_newtype_struct(Deserializer)
        visit_seq(SeqAccess) visit_enum(EnumAccess)
    }
}

/// With its feature `arbitrary_precision`, which any crate may turn on, `serde_json` presents a
/// float as a map. Only the type's name tells it from a real map before a key is taken.
fn is_number<A>() -> bool {
    type_name::<A>().starts_with("serde_json::number::")
}

/// A visitor that wants a float, whichever way it is spelt.
struct Float<V>(V);

impl<'de, V: Visitor<'de>> Visitor<'de> for Float<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_str<X: Error>(self, text: &str) -> Result<V::Value, X> {
        // As the key of a map, an ordinary number is in quotes too.
        match text.parse() {
            Ok(value) => self.0.visit_f64(value),
            Err(_) => Text(self.0).visit_str(text),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        if !is_number::<A>() {
            return Err(Error::invalid_type(Unexpected::Map, &self));
        }
        match Number::deserialize(MapAccessDeserializer::new(entries))?.as_f64() {
            Some(value) => self.0.visit_f64(value),
            None => Err(Error::custom("number out of range")),
        }
    }

    fn visit_i128<X: Error>(self, value: i128) -> Result<V::Value, X> {
        self.0.visit_f64(value as f64)
    }

    fn visit_u128<X: Error>(self, value: u128) -> Result<V::Value, X> {
        self.0.visit_f64(value as f64)
    }

    pass_on! {
        visit_i64(value: i64) visit_u64(value: u64) visit_f32(value: f32) visit_f64(value: f64)
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Text<A> {
    type Error = A::Error;

    fn next_element_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        self.0.next_element_seed(Exact(seed))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Text<A> {
    type Error = A::Error;

    fn next_key_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        self.0.next_key_seed(Exact(seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(Exact(seed))
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Text<A> {
    type Error = A::Error;
    type Variant = Text<A::Variant>;

    fn variant_seed<S>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        let (name, variant) = self.0.variant_seed(seed)?;
        Ok((name, Text(variant)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Text<A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(Exact(seed))
    }

    wrap_visitor! {
        tuple_variant(len: usize)
        struct_variant(fields: Names)
    }
}

use std::{any::type_name, fmt};

use serde::Deserialize;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, Unexpected,
    VariantAccess, Visitor, value::MapAccessDeserializer,
};
use serde_json::Number;

use super::{ESCAPE, Special, Unpacker, key::Key};

/// A seed, deserialiser, visitor or accessor that passes on everything, undoing what `ser` did.
pub(super) struct Wrap<T, const TEXT: bool> {
    inner: T,
    /// The value stands in the place of a `Some` around it.
    in_some: bool,
    /// The visitor has asked for no type. To it, `rmp_serde` presents an extension as a newtype.
    takes_any: bool,
}

impl<T, const TEXT: bool> Wrap<T, TEXT> {
    #[inline]
    pub(super) fn new(inner: T) -> Self {
        Self::within(false, inner)
    }

    #[inline]
    fn within(in_some: bool, inner: T) -> Self {
        let takes_any = false;
        Self {
            inner,
            in_some,
            takes_any,
        }
    }
}

impl<'de, T: DeserializeSeed<'de>, const TEXT: bool> DeserializeSeed<'de> for Wrap<T, TEXT> {
    type Value = T::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<T::Value, D::Error> {
        self.inner.deserialize(Wrap::<D, TEXT>::new(value))
    }
}

/// A MessagePack extension: its type and its bytes.
#[derive(Deserialize)]
#[serde(rename = "_ExtStruct")]
struct Extension<'a>(#[serde(borrow)] (i8, &'a [u8]));

type Name = &'static str;
type Names = &'static [Name];

macro_rules! wrap_visitor {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method<V>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Self::Error>
        where
            V: Visitor<'de>,
        {
            self.inner.$method($($argument,)* Wrap::<V, TEXT>::within(self.in_some, visitor))
        }
    )*};
}

/// Numbers hold nothing to undo, and their own visitors are quicker.
macro_rules! keep_visitor {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method(visitor)
        }
    )*};
}

impl<'de, D: Deserializer<'de>, const TEXT: bool> Deserializer<'de> for Wrap<D, TEXT> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_any(Wrap::<V, TEXT> {
            inner: visitor,
            in_some: self.in_some,
            takes_any: true,
        })
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.deserialize_f64(visitor)
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if TEXT {
            self.inner.deserialize_any(Float(visitor))
        } else {
            self.inner.deserialize_f64(visitor)
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        let visitor = Wrap::<V, TEXT>::new(visitor);
        if TEXT || !self.in_some {
            return self.inner.deserialize_option(visitor);
        }
        let Extension((_, bytes)) = Extension::deserialize(self.inner)?;
        (Unpacker::from_read_ref(bytes).deserialize_option(visitor)).map_err(Error::custom)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if TEXT || !self.in_some {
            return self.inner.deserialize_unit(visitor);
        }
        Extension::deserialize(self.inner)?;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V>(self, name: Name, visitor: V) -> Result<V::Value, D::Error>
    where
        V: Visitor<'de>,
    {
        if TEXT {
            self.inner.deserialize_unit_struct(name, visitor)
        } else {
            self.deserialize_unit(visitor)
        }
    }

    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if TEXT {
            (self.inner).deserialize_identifier(Wrap::<V, TEXT>::new(visitor))
        } else {
            Key::deserialize(self.inner)?.visit(visitor)
        }
    }

    keep_visitor! {
        deserialize_bool deserialize_char deserialize_ignored_any
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    wrap_visitor! {
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_seq() deserialize_map()
        deserialize_newtype_struct(name: Name)
        deserialize_tuple(len: usize)
        deserialize_tuple_struct(name: Name, len: usize)
        deserialize_struct(name: Name, fields: Names)
        deserialize_enum(name: Name, variants: Names)
    }
}

macro_rules! pass_on {
    ($inner:tt; $($method:ident($($value:ident: $type:ty)?))*) => {$(
        #[inline]
        fn $method<X: Error>(self, $($value: $type)?) -> Result<V::Value, X> {
            self.$inner.$method($($value)?)
        }
    )*};
}

impl<'de, V: Visitor<'de>, const TEXT: bool> Visitor<'de> for Wrap<V, TEXT> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    // Untagged and flattened types read a value before they know its type, so any string may be
    // a float.
    #[inline]
    fn visit_str<X: Error>(self, text: &str) -> Result<V::Value, X> {
        if !TEXT {
            return self.inner.visit_str(text);
        }
        match Special::parse(text) {
            Some(Special::F32(value)) => self.inner.visit_f32(value),
            Some(Special::F64(value)) => self.inner.visit_f64(value),
            None => (self.inner).visit_str(text.strip_prefix(ESCAPE).unwrap_or(text)),
        }
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        if !TEXT || !is_number::<A>() {
            return self.inner.visit_map(Wrap::<A, TEXT>::new(entries));
        }
        // This gives a plain float if that loses no digit, which is all that serde's buffer for
        // tagged and flattened types understands.
        let number = Number::deserialize(MapAccessDeserializer::new(entries))?;
        number.deserialize_any(self.inner).map_err(Error::custom)
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(Wrap::<D, TEXT>::within(true, value))
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, value: D) -> Result<V::Value, D::Error> {
        if TEXT || !self.takes_any {
            return (self.inner).visit_newtype_struct(Wrap::<D, TEXT>::within(self.in_some, value));
        }
        let (_, bytes) = <(i8, &[u8])>::deserialize(value)?;
        let mut reader = Unpacker::from_read_ref(bytes);
        let value = Wrap::<_, TEXT>::new(&mut reader);
        let result = match self.in_some {
            true => value.deserialize_any(self.inner),
            false => self.inner.visit_some(value),
        };
        result.map_err(Error::custom)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(Wrap::<A, TEXT>::new(list))
    }

    #[inline]
    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        self.inner.visit_enum(Wrap::<A, TEXT>::new(variant))
    }

    pass_on! {
        inner; visit_bool(value: bool) visit_char(value: char) visit_bytes(value: &[u8])
        visit_i64(value: i64) visit_i128(value: i128) visit_u64(value: u64) visit_u128(value: u128)
        visit_f32(value: f32) visit_f64(value: f64) visit_none() visit_unit()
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
            Err(_) => Wrap::<V, true>::new(self.0).visit_str(text),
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
        0; visit_i64(value: i64) visit_u64(value: u64) visit_f32(value: f32) visit_f64(value: f64)
    }
}

impl<'de, A: SeqAccess<'de>, const TEXT: bool> SeqAccess<'de> for Wrap<A, TEXT> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        self.inner.next_element_seed(Wrap::<S, TEXT>::new(seed))
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, A: MapAccess<'de>, const TEXT: bool> MapAccess<'de> for Wrap<A, TEXT> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        self.inner.next_key_seed(Wrap::<S, TEXT>::new(seed))
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(Wrap::<S, TEXT>::new(seed))
    }
}

impl<'de, A: EnumAccess<'de>, const TEXT: bool> EnumAccess<'de> for Wrap<A, TEXT> {
    type Error = A::Error;
    type Variant = Wrap<A::Variant, TEXT>;

    #[inline]
    fn variant_seed<S>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        // Text has no escape in the name of a variant.
        let (name, variant) = if TEXT {
            self.inner.variant_seed(seed)?
        } else {
            self.inner.variant_seed(Wrap::<S, TEXT>::new(seed))?
        };
        Ok((name, Wrap::new(variant)))
    }
}

impl<'de, A: VariantAccess<'de>, const TEXT: bool> VariantAccess<'de> for Wrap<A, TEXT> {
    type Error = A::Error;

    #[inline]
    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(Wrap::<S, TEXT>::new(seed))
    }

    wrap_visitor! {
        tuple_variant(len: usize)
        struct_variant(fields: Names)
    }
}

use std::fmt;

use serde::Deserialize;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
    value::MapAccessDeserializer,
};
use serde_json::Number;

use super::text_map::{self, Enclosed, Wanted};
use super::text_number::{Float, Integer, is_number, visit_integer};
use super::{ESCAPE, INTEGER, Special, Unpacker, key::Key};

/// What each value hands down to those inside it.
#[derive(Clone, Copy)]
pub(super) struct Context {
    /// How many more enums and extensions may nest. `rmp_serde` counts only lists and maps.
    pub(super) room: u16,
    /// Text of a version before 3, which has no special spelling for integers, keys or options.
    pub(super) is_old: bool,
}

impl Context {
    #[inline]
    fn deeper<X: Error>(self) -> Result<Self, X> {
        match self.room.checked_sub(1) {
            Some(room) => Ok(Self { room, ..self }),
            None => Err(X::custom("depth limit exceeded")),
        }
    }
}

/// A seed, deserialiser, visitor or accessor that passes on everything, undoing what `ser` did.
pub(super) struct Wrap<T, const TEXT: bool> {
    inner: T,
    /// The value stands in the place of a `Some` around it.
    in_some: bool,
    /// The visitor has asked for no type. To it, `rmp_serde` presents an extension as a newtype.
    /// In text it is also set for a map, as opposed to a struct.
    takes_any: bool,
    context: Context,
}

impl<T, const TEXT: bool> Wrap<T, TEXT> {
    #[inline]
    pub(super) fn new(inner: T, context: Context) -> Self {
        Self::within(false, inner, context)
    }

    #[inline]
    fn within(in_some: bool, inner: T, context: Context) -> Self {
        let takes_any = false;
        Self {
            inner,
            in_some,
            takes_any,
            context,
        }
    }

    /// Whether an option or a unit here was written inside an object or an extension.
    #[inline]
    fn is_enclosed(&self) -> bool {
        self.in_some && !(TEXT && self.context.is_old)
    }
}

impl<'de, T: DeserializeSeed<'de>, const TEXT: bool> DeserializeSeed<'de> for Wrap<T, TEXT> {
    type Value = T::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<T::Value, D::Error> {
        self.inner
            .deserialize(Wrap::<D, TEXT>::new(value, self.context))
    }
}

/// A MessagePack extension: its type and its bytes.
#[derive(Deserialize)]
#[serde(rename = "_ExtStruct")]
struct Extension<'a>(#[serde(borrow)] (i8, &'a [u8]));

/// An extension's bytes need a reader of their own, which must be told how deep it may go.
fn open_extension<X: Error>(bytes: &[u8], context: Context) -> Result<(Unpacker<'_>, Context), X> {
    let context = context.deeper()?;
    let mut reader = Unpacker::from_read_ref(bytes);
    reader.set_max_depth(usize::from(context.room) + 1);
    Ok((reader, context))
}

type Name = &'static str;
type Names = &'static [Name];

macro_rules! wrap_visitor {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method<V>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Self::Error>
        where
            V: Visitor<'de>,
        {
            self.inner.$method($($argument,)* Wrap::<V, TEXT>::within(self.in_some, visitor, self.context))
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

/// In text these may be strings. Old text has none, and may have numbers that only `$method` can read.
macro_rules! wide_integers {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            if TEXT && !self.context.is_old {
                self.inner.deserialize_any(Integer(visitor))
            } else {
                self.inner.$method(visitor)
            }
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
            context: self.context,
        })
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_map(Wrap::<V, TEXT> {
            takes_any: TEXT,
            ..Wrap::within(self.in_some, visitor, self.context)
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
        let context = self.context;
        if !self.is_enclosed() {
            return self
                .inner
                .deserialize_option(Wrap::<V, TEXT>::new(visitor, context));
        }
        if TEXT {
            let wanted = Wanted::Option;
            return self.inner.deserialize_map(Enclosed {
                visitor,
                wanted,
                context,
            });
        }
        let Extension((_, bytes)) = Extension::deserialize(self.inner)?;
        let (mut reader, context) = open_extension(bytes, context)?;
        let visitor = Wrap::<V, TEXT>::new(visitor, context);
        reader.deserialize_option(visitor).map_err(Error::custom)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if !self.is_enclosed() {
            return self.inner.deserialize_unit(visitor);
        }
        if TEXT {
            let (wanted, context) = (Wanted::Unit, self.context);
            return self.inner.deserialize_map(Enclosed {
                visitor,
                wanted,
                context,
            });
        }
        Extension::deserialize(self.inner)?;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V>(self, name: Name, visitor: V) -> Result<V::Value, D::Error>
    where
        V: Visitor<'de>,
    {
        if TEXT && !self.is_enclosed() {
            self.inner.deserialize_unit_struct(name, visitor)
        } else {
            self.deserialize_unit(visitor)
        }
    }

    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if TEXT {
            (self.inner).deserialize_identifier(Wrap::<V, TEXT>::new(visitor, self.context))
        } else {
            Key::deserialize(self.inner)?.visit(visitor)
        }
    }

    keep_visitor! {
        deserialize_bool deserialize_char deserialize_ignored_any
        deserialize_i8 deserialize_i16 deserialize_i32
        deserialize_u8 deserialize_u16 deserialize_u32
    }

    wide_integers! { deserialize_i64 deserialize_i128 deserialize_u64 deserialize_u128 }

    wrap_visitor! {
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_seq()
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
pub(super) use pass_on;

impl<'de, V: Visitor<'de>, const TEXT: bool> Visitor<'de> for Wrap<V, TEXT> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    // Untagged and flattened types read a value before they know its type, so any string may be
    // a number.
    #[inline]
    fn visit_str<X: Error>(self, text: &str) -> Result<V::Value, X> {
        if !TEXT {
            return self.inner.visit_str(text);
        }
        if let Some(digits) = text.strip_prefix(INTEGER).filter(|_| !self.context.is_old) {
            return visit_integer(digits, self.inner);
        }
        match Special::parse(text) {
            Some(Special::F32(value)) => self.inner.visit_f32(value),
            Some(Special::F64(value)) => self.inner.visit_f64(value),
            None => (self.inner).visit_str(text.strip_prefix(ESCAPE).unwrap_or(text)),
        }
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        if TEXT && self.takes_any && !self.context.is_old && !is_number::<A>() {
            return text_map::visit(self.inner, entries, self.in_some, self.context);
        }
        if !TEXT || !is_number::<A>() {
            return self
                .inner
                .visit_map(Wrap::<A, TEXT>::new(entries, self.context));
        }
        // This gives a plain float if that loses no digit, which is all that serde's buffer for
        // tagged and flattened types understands.
        let number = Number::deserialize(MapAccessDeserializer::new(entries))?;
        number.deserialize_any(self.inner).map_err(Error::custom)
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<V::Value, D::Error> {
        self.inner
            .visit_some(Wrap::<D, TEXT>::within(true, value, self.context))
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, value: D) -> Result<V::Value, D::Error> {
        if TEXT || !self.takes_any {
            return (self.inner).visit_newtype_struct(Wrap::<D, TEXT>::within(
                self.in_some,
                value,
                self.context,
            ));
        }
        let (_, bytes) = <(i8, &[u8])>::deserialize(value)?;
        let (mut reader, context) = open_extension(bytes, self.context)?;
        let value = Wrap::<_, TEXT>::new(&mut reader, context);
        let result = match self.in_some {
            true => value.deserialize_any(self.inner),
            false => self.inner.visit_some(value),
        };
        result.map_err(Error::custom)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<V::Value, A::Error> {
        self.inner
            .visit_seq(Wrap::<A, TEXT>::new(list, self.context))
    }

    #[inline]
    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        self.inner
            .visit_enum(Wrap::<A, TEXT>::new(variant, self.context.deeper()?))
    }

    pass_on! {
        inner; visit_bool(value: bool) visit_char(value: char) visit_bytes(value: &[u8])
        visit_i64(value: i64) visit_i128(value: i128) visit_u64(value: u64) visit_u128(value: u128)
        visit_f32(value: f32) visit_f64(value: f64) visit_none() visit_unit()
    }
}

impl<'de, A: SeqAccess<'de>, const TEXT: bool> SeqAccess<'de> for Wrap<A, TEXT> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        self.inner
            .next_element_seed(Wrap::<S, TEXT>::new(seed, self.context))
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
        self.inner
            .next_key_seed(Wrap::<S, TEXT>::new(seed, self.context))
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner
            .next_value_seed(Wrap::<S, TEXT>::new(seed, self.context))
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
            self.inner
                .variant_seed(Wrap::<S, TEXT>::new(seed, self.context))?
        };
        Ok((name, Wrap::new(variant, self.context)))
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
        self.inner
            .newtype_variant_seed(Wrap::<S, TEXT>::new(seed, self.context))
    }

    wrap_visitor! {
        tuple_variant(len: usize)
        struct_variant(fields: Names)
    }
}

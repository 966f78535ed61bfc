use serde::{Serialize, Serializer, ser};

use super::{Bytes, ESCAPE, INTEGER, KEY, SOME, Special};

/// A double holds every integer up to this.
const MOST_EXACT: u128 = 1 << 53;

/// A value that is to be written through a [`Wrap`].
pub(super) struct Value<'a, T: ?Sized, const TEXT: bool> {
    value: &'a T,
    /// The format writes it in the place of a `Some` around it.
    in_some: bool,
}

impl<'a, T: ?Sized, const TEXT: bool> Value<'a, T, TEXT> {
    #[inline]
    pub(super) fn new(value: &'a T) -> Self {
        let in_some = false;
        Self { value, in_some }
    }
}

impl<T: Serialize + ?Sized, const TEXT: bool> Serialize for Value<'_, T, TEXT> {
    #[inline]
    fn serialize<S: Serializer>(&self, inner: S) -> Result<S::Ok, S::Error> {
        let in_some = self.in_some;
        self.value.serialize(Wrap::<S, TEXT> { inner, in_some })
    }
}

/// A serialiser, or one of its helpers, that passes on everything but what the format would spoil.
struct Wrap<S, const TEXT: bool> {
    inner: S,
    in_some: bool,
}

impl<S: Serializer, const TEXT: bool> Wrap<S, TEXT> {
    /// Writes a value inside something that nothing else can be taken for.
    #[cold]
    fn enclose(self, value: &impl Serialize) -> Result<S::Ok, S::Error> {
        if TEXT {
            return self.inner.collect_map([(SOME, value)]);
        }
        let bytes = rmp_serde::to_vec_named(value).map_err(ser::Error::custom)?;
        let name = rmp_serde::MSGPACK_EXT_STRUCT_NAME;
        (self.inner).serialize_newtype_struct(name, &(0_i8, Bytes(&bytes)))
    }

    #[inline]
    fn null(self, write: impl FnOnce(S) -> Result<S::Ok, S::Error>) -> Result<S::Ok, S::Error> {
        match self.in_some {
            false => write(self.inner),
            true => self.enclose(&()),
        }
    }
}

macro_rules! pass_on {
    ($($method:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[inline]
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($argument),*)
        }
    )*};
}

macro_rules! wide_integers {
    ($($method:ident($value:ident: $type:ty) => $size:expr;)*) => {$(
        #[inline]
        fn $method(self, $value: $type) -> Result<S::Ok, S::Error> {
            match TEXT && $size > MOST_EXACT {
                true => self.inner.serialize_str(&format!("{INTEGER}{}", $value)),
                false => self.inner.$method($value),
            }
        }
    )*};
}

macro_rules! wrap_helper {
    ($($method:ident($($argument:ident: $type:ty),*) -> $helper:ident;)*) => {$(
        type $helper = Wrap<S::$helper, TEXT>;

        #[inline]
        fn $method(self, $($argument: $type),*) -> Result<Self::$helper, S::Error> {
            let inner = self.inner.$method($($argument),*)?;
            Ok(Wrap { inner, in_some: false })
        }
    )*};
}

type Name = &'static str;

/// JavaScript writes -0.0 as 0.
#[inline]
fn is_special(value: f64) -> bool {
    !value.is_finite() || value.to_bits() == (-0.0_f64).to_bits()
}

fn needs_escape(text: &str) -> bool {
    let mut prefixes = [ESCAPE, INTEGER, KEY, SOME].into_iter();
    prefixes.any(|prefix| text.starts_with(prefix)) || Special::parse(text).is_some()
}

/// A map's key as a string.
fn spell_key(key: &dyn erased_serde::Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(&Value::<_, true>::new(key))?;
    match json.as_bytes() {
        [b'"', ..] => serde_json::from_str(&json),
        [b'[' | b'{' | b'n', ..] => Ok(format!("{KEY}{json}")),
        _ => Ok(json),
    }
}

impl<S: Serializer, const TEXT: bool> Serializer for Wrap<S, TEXT> {
    type Ok = S::Ok;
    type Error = S::Error;

    #[inline]
    fn serialize_f32(self, value: f32) -> Result<S::Ok, S::Error> {
        if !TEXT {
            return self.inner.serialize_f32(value);
        } else if is_special(value.into()) {
            return self.inner.serialize_str(&Special::F32(value).spell());
        }
        // Readers parse an `f64` and narrow it, and rounding twice can miss by a bit.
        match format!("{value:e}").parse::<f64>() {
            // The same digits, spelt as an `f64`: `arbitrary_precision` takes no other for a float.
            Ok(wide) if wide as f32 == value => self.inner.serialize_f64(wide),
            _ => self.inner.serialize_f64(value.into()),
        }
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Result<S::Ok, S::Error> {
        match TEXT && is_special(value) {
            true => self.inner.serialize_str(&Special::F64(value).spell()),
            false => self.inner.serialize_f64(value),
        }
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<S::Ok, S::Error> {
        match TEXT && needs_escape(text) {
            true => self.inner.serialize_str(&format!("{ESCAPE}{text}")),
            false => self.inner.serialize_str(text),
        }
    }

    #[inline]
    fn serialize_none(self) -> Result<S::Ok, S::Error> {
        self.null(S::serialize_none)
    }

    #[inline]
    fn serialize_unit(self) -> Result<S::Ok, S::Error> {
        self.null(S::serialize_unit)
    }

    #[inline]
    fn serialize_unit_struct(self, name: Name) -> Result<S::Ok, S::Error> {
        // `rmp_serde` would write an empty list, in which an untagged type finds no unit struct.
        self.null(|inner| match TEXT {
            true => inner.serialize_unit_struct(name),
            false => inner.serialize_unit(),
        })
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        let in_some = true;
        let value = Value::<T, TEXT> { value, in_some };
        match self.in_some {
            true => self.enclose(&value),
            false => self.inner.serialize_some(&value),
        }
    }

    #[inline]
    fn serialize_newtype_struct<T>(self, name: Name, value: &T) -> Result<S::Ok, S::Error>
    where
        T: Serialize + ?Sized,
    {
        let in_some = self.in_some;
        (self.inner).serialize_newtype_struct(name, &Value::<T, TEXT> { value, in_some })
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        index: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        let value = Value::<T, TEXT>::new(value);
        (self.inner).serialize_newtype_variant(name, index, variant, &value)
    }

    type SerializeStruct = Wrap<S::SerializeStruct, TEXT>;

    /// Given the name of its own `Number`, `serde_json` writes bare digits, which are read as an `f64`.
    #[inline]
    fn serialize_struct(self, _: Name, len: usize) -> Result<Self::SerializeStruct, S::Error> {
        let (inner, in_some) = (self.inner.serialize_struct("", len)?, false);
        Ok(Wrap { inner, in_some })
    }

    pass_on! {
        serialize_bool(value: bool);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_char(value: char);
        serialize_bytes(value: &[u8]);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    wide_integers! {
        serialize_i64(value: i64) => u128::from(value.unsigned_abs());
        serialize_i128(value: i128) => value.unsigned_abs();
        serialize_u64(value: u64) => u128::from(value);
        serialize_u128(value: u128) => value;
    }

    wrap_helper! {
        serialize_seq(len: Option<usize>) -> SerializeSeq;
        serialize_tuple(len: usize) -> SerializeTuple;
        serialize_tuple_struct(name: Name, len: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize)
            -> SerializeTupleVariant;
        serialize_map(len: Option<usize>) -> SerializeMap;
        serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize)
            -> SerializeStructVariant;
    }
}

macro_rules! helpers {
    ($($helper:ident { $($method:ident($($key:ident)?)),* })*) => {$(
        impl<S: ser::$helper, const TEXT: bool> ser::$helper for Wrap<S, TEXT> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(#[inline]
            fn $method<T>(&mut self, $($key: Name,)? value: &T) -> Result<(), S::Error>
            where
                T: Serialize + ?Sized,
            {
                self.inner.$method($($key,)? &Value::<T, TEXT>::new(value))
            })*

            #[inline]
            fn end(self) -> Result<S::Ok, S::Error> {
                self.inner.end()
            }
        }
    )*};
}

helpers! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}

impl<S: ser::SerializeMap, const TEXT: bool> ser::SerializeMap for Wrap<S, TEXT> {
    type Ok = S::Ok;
    type Error = S::Error;

    #[inline]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), S::Error> {
        if TEXT {
            self.inner
                .serialize_key(&spell_key(&key).map_err(ser::Error::custom)?)
        } else {
            self.inner.serialize_key(&Value::<T, TEXT>::new(key))
        }
    }

    #[inline]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), S::Error> {
        self.inner.serialize_value(&Value::<T, TEXT>::new(value))
    }

    #[inline]
    fn end(self) -> Result<S::Ok, S::Error> {
        self.inner.end()
    }
}

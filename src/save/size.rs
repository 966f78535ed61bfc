//! How much memory a value holds, judged by what it shows to serde.

use std::fmt::Error;

use serde::{Serialize, Serializer, ser};

/// The bytes of all the numbers and text in a value, at their width in memory.
pub(super) fn measure(value: &impl Serialize) -> usize {
    let mut bytes = Bytes(0);
    // A value that fails halfway has still shown that much.
    _ = value.serialize(&mut bytes);
    bytes.0
}

struct Bytes(usize);

type Name = &'static str;

/// The pointer, length and capacity of a collection, or the tag of an enum, with its padding.
const HEADER: usize = 3 * size_of::<usize>();
const TAG: usize = size_of::<usize>();

macro_rules! numbers {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, _: $type) -> Result<(), Error> {
            self.0 += size_of::<$type>();
            Ok(())
        }
    )*};
}

macro_rules! openers {
    ($($method:ident($($type:ty),*) -> $helper:ident, $bytes:expr;)*) => {$(
        type $helper = Self;

        fn $method(self, $(_: $type),*) -> Result<Self, Error> {
            self.0 += $bytes;
            Ok(self)
        }
    )*};
}

macro_rules! wrappers {
    ($($method:ident($($type:ty),*), $bytes:expr;)*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $(_: $type,)* value: &T) -> Result<(), Error> {
            self.0 += $bytes;
            value.serialize(self)
        }
    )*};
}

impl Serializer for &mut Bytes {
    type Ok = ();
    type Error = Error;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_str(self, text: &str) -> Result<(), Error> {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<(), Error> {
        self.0 += HEADER + bytes.len();
        Ok(())
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.serialize_some(&())
    }

    fn serialize_unit(self) -> Result<(), Error> {
        Ok(())
    }

    fn serialize_unit_struct(self, _: Name) -> Result<(), Error> {
        Ok(())
    }

    fn serialize_unit_variant(self, _: Name, _: u32, _: Name) -> Result<(), Error> {
        self.serialize_u8(0)
    }

    numbers! {
        serialize_bool(bool) serialize_char(char) serialize_f32(f32) serialize_f64(f64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i128(i128) serialize_u128(u128)
    }

    wrappers! {
        serialize_some(), TAG;
        serialize_newtype_struct(Name), 0;
        serialize_newtype_variant(Name, u32, Name), TAG;
    }

    openers! {
        serialize_seq(Option<usize>) -> SerializeSeq, HEADER;
        serialize_map(Option<usize>) -> SerializeMap, HEADER;
        serialize_tuple(usize) -> SerializeTuple, 0;
        serialize_tuple_struct(Name, usize) -> SerializeTupleStruct, 0;
        serialize_struct(Name, usize) -> SerializeStruct, 0;
        serialize_tuple_variant(Name, u32, Name, usize) -> SerializeTupleVariant, TAG;
        serialize_struct_variant(Name, u32, Name, usize) -> SerializeStructVariant, TAG;
    }
}

macro_rules! helpers {
    ($($helper:ident { $($method:ident($($key:ty)?)),* })*) => {$(
        impl ser::$helper for &mut Bytes {
            type Ok = ();
            type Error = Error;

            $(fn $method<T>(&mut self, $(_: $key,)? value: &T) -> Result<(), Error>
            where
                T: Serialize + ?Sized,
            {
                value.serialize(&mut **self)
            })*

            fn end(self) -> Result<(), Error> {
                Ok(())
            }
        }
    )*};
}

helpers! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}

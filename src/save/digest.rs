//! Whether a value that was read back is the one that was written, judged by what both show to serde.
//!
//! Writing it again and comparing bytes would not do: a `HashMap` or `HashSet` comes back in another
//! order. Serde cannot tell a set from a list, so the order within both is ignored.

use std::{
    fmt::Error,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde::{Serialize, Serializer, ser};

pub(crate) fn is_same(
    written: &(impl Serialize + ?Sized),
    read: &(impl Serialize + ?Sized),
) -> bool {
    digest(written) == digest(read)
}

fn digest(value: &(impl Serialize + ?Sized)) -> u64 {
    let mut digest = Digest(DefaultHasher::new());
    // A value that fails halfway has still shown that much.
    _ = value.serialize(&mut digest);
    digest.0.finish()
}

struct Digest(DefaultHasher);

type Name = &'static str;

impl Digest {
    /// `method` tells apart values of different types that have the same bytes.
    fn add(&mut self, method: Name, value: impl Hash) -> &mut Self {
        (method, value).hash(&mut self.0);
        self
    }
}

macro_rules! leaves {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method(self, $($argument: $type),*) -> Result<(), Error> {
            self.add(stringify!($method), ($($argument,)*));
            Ok(())
        }
    )*};
}

macro_rules! wrappers {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<T>(self, $($argument: $type,)* value: &T) -> Result<(), Error>
        where
            T: Serialize + ?Sized,
        {
            value.serialize(self.add(stringify!($method), ($($argument,)*)))
        }
    )*};
}

macro_rules! openers {
    ($($method:ident($($argument:ident: $type:ty),*) -> $helper:ident;)*) => {$(
        type $helper = Self;

        fn $method(self, $($argument: $type),*) -> Result<Self, Error> {
            Ok(self.add(stringify!($method), ($($argument,)*)))
        }
    )*};
}

impl<'a> Serializer for &'a mut Digest {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Unordered<'a>;
    type SerializeMap = Unordered<'a>;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_f32(self, value: f32) -> Result<(), Error> {
        self.add("f32", value.to_bits());
        Ok(())
    }

    fn serialize_f64(self, value: f64) -> Result<(), Error> {
        self.add("f64", value.to_bits());
        Ok(())
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Unordered<'a>, Error> {
        Ok(Unordered::new(self.add("seq", ())))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Unordered<'a>, Error> {
        Ok(Unordered::new(self.add("map", ())))
    }

    leaves! {
        serialize_i8(value: i8) serialize_i16(value: i16) serialize_i32(value: i32)
        serialize_u8(value: u8) serialize_u16(value: u16) serialize_u32(value: u32)
        serialize_i64(value: i64) serialize_i128(value: i128)
        serialize_u64(value: u64) serialize_u128(value: u128)
        serialize_bool(value: bool) serialize_char(value: char)
        serialize_str(value: &str) serialize_bytes(value: &[u8])
        serialize_none() serialize_unit() serialize_unit_struct(name: Name)
        serialize_unit_variant(name: Name, index: u32, variant: Name)
    }

    wrappers! {
        serialize_some()
        serialize_newtype_struct(name: Name)
        serialize_newtype_variant(name: Name, index: u32, variant: Name)
    }

    openers! {
        serialize_tuple(len: usize) -> SerializeTuple;
        serialize_tuple_struct(name: Name, len: usize) -> SerializeTupleStruct;
        serialize_struct(name: Name, len: usize) -> SerializeStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize)
            -> SerializeTupleVariant;
        serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize)
            -> SerializeStructVariant;
    }
}

macro_rules! helpers {
    ($($helper:ident { $method:ident($($key:ident)?) })*) => {$(
        impl ser::$helper for &mut Digest {
            type Ok = ();
            type Error = Error;

            fn $method<T>(&mut self, $($key: Name,)? value: &T) -> Result<(), Error>
            where
                T: Serialize + ?Sized,
            {
                $($key.hash(&mut self.0);)?
                value.serialize(&mut **self)
            }

            fn end(self) -> Result<(), Error> {
                Ok(())
            }
        }
    )*};
}

helpers! {
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}

/// Adds up the digests of a collection's items, which gives one sum in any order.
struct Unordered<'a> {
    outer: &'a mut Digest,
    sum: u64,
    /// The digest of the key whose value comes next.
    key: u64,
}

impl<'a> Unordered<'a> {
    fn new(outer: &'a mut Digest) -> Self {
        let (sum, key) = (0, 0);
        Self { outer, sum, key }
    }
}

impl ser::SerializeSeq for Unordered<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.sum = self.sum.wrapping_add(digest(value));
        Ok(())
    }

    fn end(self) -> Result<(), Error> {
        self.outer.serialize_u64(self.sum)
    }
}

impl ser::SerializeMap for Unordered<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.key = digest(key);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.sum = self.sum.wrapping_add(digest(&(self.key, value)));
        Ok(())
    }

    fn end(self) -> Result<(), Error> {
        self.outer.serialize_u64(self.sum)
    }
}

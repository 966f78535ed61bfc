//! A hash and a size of a value, judged by what it shows to serde.
//!
//! No format would do: they narrow numbers, which is slow and hides their width in memory.

use serde::{Serialize, Serializer, de::value::Error, ser};

/// The pointer, length and capacity of a collection, or the tag of an enum, with its padding.
const HEADER: usize = 3 * size_of::<usize>();
const TAG: usize = size_of::<usize>();
/// Odd numbers that mean nothing. A well-known constant would turn up among a game's values.
const KEY: u64 = 0xb5c3_6f1d_84e9_27a3;
const SEED: u64 = 0x5d91_e84b_3ac7_d06f;

/// Takes words in pairs: the first is laid over the hash, and that is multiplied by the second.
#[derive(Clone, Copy)]
pub(super) struct Digest {
    hash: u64,
    last: Step,
    /// The bytes of all the numbers and text so far, at their width in memory.
    pub(super) bytes: usize,
}

/// Where a type's layout is fixed, the compiler knows this at each word.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Start,
    First,
    Second,
}

/// Both halves of the product, so that each bit of either factor reaches every bit. The factors
/// are added in, or one that is zero would wipe out the other.
#[inline(always)]
fn fold(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash) * u128::from(word ^ KEY);
    (product as u64 ^ (product >> 64) as u64).wrapping_add(hash ^ word)
}

impl Default for Digest {
    #[inline(always)]
    fn default() -> Self {
        Self::from_seed(SEED)
    }
}

impl Digest {
    #[inline(always)]
    fn from_seed(hash: u64) -> Self {
        let (last, bytes) = (Step::Start, 0);
        Self { hash, last, bytes }
    }

    /// A start for one entity's value of the type whose name has this hash.
    #[inline(always)]
    pub(super) fn of_row(name: u64, id: u32) -> Self {
        Self::from_seed(name ^ u64::from(id).wrapping_mul(SEED))
    }

    #[inline(always)]
    fn word(&mut self, word: u64, bytes: usize) -> &mut Self {
        (self.hash, self.last) = match self.last {
            Step::First => (fold(self.hash, word), Step::Second),
            _ => (self.hash ^ word, Step::First),
        };
        self.bytes += bytes;
        self
    }

    #[inline(always)]
    pub(super) fn with(mut self, value: &(impl Serialize + ?Sized)) -> Result<Self, Error> {
        value.serialize(&mut self)?;
        Ok(self)
    }

    /// The hash, with its bits mixed so well that hashes can be added up.
    #[inline(always)]
    pub(super) fn finish(self) -> u64 {
        match self.last {
            Step::Second => self.hash,
            _ => fold(self.hash, SEED),
        }
    }
}

type Name = &'static str;

macro_rules! leaves {
    ($($method:ident($($argument:tt: $type:ty),*) => $word:expr, $bytes:expr;)*) => {$(
        #[inline(always)]
        fn $method(self, $($argument: $type),*) -> Result<(), Error> {
            self.word($word, $bytes);
            Ok(())
        }
    )*};
}

macro_rules! integers {
    ($($method:ident($type:ty))*) => {
        leaves! { $($method(value: $type) => value as u64, size_of::<$type>();)* }
    };
}

macro_rules! openers {
    ($($method:ident($($argument:tt: $type:ty),*) -> $helper:ident $($variant:ident)?;)*) => {$(
        type $helper = Self;

        #[inline(always)]
        fn $method(self, $($argument: $type),*) -> Result<Self, Error> {
            Ok(self$(.word($variant.into(), TAG))?)
        }
    )*};
}

impl<'a> Serializer for &'a mut Digest {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeMap = Entries<'a>;

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<(), Error> {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<(), Error> {
        self.word(bytes.len() as u64, HEADER);
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.word(u64::from_le_bytes(word), chunk.len());
        }
        Ok(())
    }

    #[inline(always)]
    fn serialize_u128(self, value: u128) -> Result<(), Error> {
        self.word((value >> 64) as u64, 8).word(value as u64, 8);
        Ok(())
    }

    #[inline(always)]
    fn serialize_i128(self, value: i128) -> Result<(), Error> {
        self.serialize_u128(value as u128)
    }

    #[inline(always)]
    fn serialize_unit(self) -> Result<(), Error> {
        Ok(())
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: Name) -> Result<(), Error> {
        Ok(())
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self.word(1, TAG))
    }

    #[inline(always)]
    fn serialize_newtype_struct<T>(self, _: Name, value: &T) -> Result<(), Error>
    where
        T: Serialize + ?Sized,
    {
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        index: u32,
        _: Name,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self.word(index.into(), TAG))
    }

    #[inline(always)]
    fn serialize_seq(self, len: Option<usize>) -> Result<Self, Error> {
        Ok(self.word(len.unwrap_or(0) as u64, HEADER))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Entries<'a>, Error> {
        let (key, sum) = (Digest::default(), 0);
        Ok(Entries {
            outer: self,
            key,
            sum,
        })
    }

    integers! {
        serialize_bool(bool) serialize_char(char)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
    }

    leaves! {
        serialize_f32(value: f32) => value.to_bits().into(), 4;
        serialize_f64(value: f64) => value.to_bits(), 8;
        serialize_none() => 0, TAG;
        serialize_unit_variant(_: Name, index: u32, _: Name) => index.into(), 1;
    }

    openers! {
        serialize_tuple(_: usize) -> SerializeTuple;
        serialize_tuple_struct(_: Name, _: usize) -> SerializeTupleStruct;
        serialize_struct(_: Name, _: usize) -> SerializeStruct;
        serialize_tuple_variant(_: Name, index: u32, _: Name, _: usize)
            -> SerializeTupleVariant index;
        serialize_struct_variant(_: Name, index: u32, _: Name, _: usize)
            -> SerializeStructVariant index;
    }
}

macro_rules! helpers {
    ($($helper:ident { $method:ident($($key:ty)?) })*) => {$(
        impl ser::$helper for &mut Digest {
            type Ok = ();
            type Error = Error;

            #[inline(always)]
            fn $method<T>(&mut self, $(_: $key,)? value: &T) -> Result<(), Error>
            where
                T: Serialize + ?Sized,
            {
                value.serialize(&mut **self)
            }

            // Or the next field's value could pass for this one's.
            $(fn skip_field(&mut self, _: $key) -> Result<(), Error> {
                self.word(SEED, 0);
                Ok(())
            })?

            #[inline(always)]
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
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}

/// Adds up the hashes of a map's entries, so that the order of a `HashMap` makes no difference.
pub(super) struct Entries<'a> {
    outer: &'a mut Digest,
    /// The key whose value comes next.
    key: Digest,
    sum: u64,
}

impl ser::SerializeMap for Entries<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.key = Digest::default().with(key)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let entry = self.key.with(value)?;
        self.sum = self.sum.wrapping_add(entry.finish());
        self.outer.bytes += entry.bytes;
        Ok(())
    }

    fn end(self) -> Result<(), Error> {
        self.outer.word(self.sum, HEADER);
        Ok(())
    }
}

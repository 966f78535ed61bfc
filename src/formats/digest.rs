//! A hash and a size of a value, judged by what it shows to serde.
//!
//! No format would do: they narrow numbers, which is slow and hides their width in memory.
//!
//! JSON files and recordings store these hashes, so the arithmetic must not change.

use std::any::type_name;

use serde::{Serialize, Serializer, de::value::Error, ser};

/// The pointer, length and capacity of a collection, or the tag of an enum, with its padding.
const HEADER: usize = 3 * size_of::<usize>();
const TAG: usize = size_of::<usize>();
/// Odd numbers that mean nothing. A well-known constant would turn up among a game's values.
const KEY: u64 = 0xb5c3_6f1d_84e9_27a3;
const SEED: u64 = 0x5d91_e84b_3ac7_d06f;

/// Takes words in pairs: the first is laid over the hash, and that is multiplied by the second.
#[derive(Clone, Copy)]
pub(crate) struct Digest {
    hash: u64,
    last: Step,
    /// See [`loose`](Self::loose).
    is_loose: bool,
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
        Self {
            hash: SEED,
            last: Step::Start,
            is_loose: false,
            bytes: 0,
        }
    }
}

/// serde shows a set just as it shows a list, so only the type's name tells them apart.
#[inline(always)]
fn has_no_order<T>() -> bool {
    let name = type_name::<T>();
    name.starts_with("&std::collections::hash::set::HashSet<")
        || name.starts_with("&hashbrown::set::HashSet<")
        || name.starts_with("&alloc::collections::binary_heap::BinaryHeap<")
}

impl Digest {
    /// For where a false alarm would do harm. The order within a list makes no difference to it,
    /// since any list may have come from a set, and nor does the order in which variants are declared.
    pub(crate) fn loose() -> Self {
        Self {
            is_loose: true,
            ..Self::default()
        }
    }

    /// A digest of the same kind, for another value.
    #[inline(always)]
    fn fresh(&self) -> Self {
        Self {
            is_loose: self.is_loose,
            ..Self::default()
        }
    }

    /// A start for the values of the component with this name.
    pub(super) fn for_column(mut self, name: &str) -> Self {
        self.text(name.as_bytes());
        Self {
            hash: self.finish(),
            ..self.fresh()
        }
    }

    /// From the start of a column, that of one entity's value.
    #[inline(always)]
    pub(super) fn for_row(self, id: u32) -> Self {
        Self {
            hash: self.hash ^ u64::from(id).wrapping_mul(SEED),
            ..self.fresh()
        }
    }

    #[inline(always)]
    pub(super) fn and(mut self, word: u64) -> Self {
        *self.word(word, 0)
    }

    pub(super) fn text(&mut self, bytes: &[u8]) -> &mut Self {
        self.word(bytes.len() as u64, HEADER);
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.word(u64::from_le_bytes(word), chunk.len());
        }
        self
    }

    #[inline(always)]
    fn variant(&mut self, index: u32, name: Name, bytes: usize) -> &mut Self {
        let word = match self.is_loose {
            true => hash_name(name),
            false => index.into(),
        };
        self.word(word, bytes)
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
    pub(crate) fn with(mut self, value: &(impl Serialize + ?Sized)) -> Result<Self, Error> {
        value.serialize(&mut self)?;
        Ok(self)
    }

    /// The hash, with its bits mixed so well that hashes can be added up.
    #[inline(always)]
    pub(crate) fn finish(self) -> u64 {
        match self.last {
            Step::Second => self.hash,
            _ => fold(self.hash, SEED),
        }
    }
}

type Name = &'static str;

#[inline]
fn hash_name(name: Name) -> u64 {
    name.bytes().fold(SEED, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(KEY)
    })
}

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
    ($($method:ident($($argument:tt: $type:ty),*) -> $helper:ident $($index:ident $variant:ident)?;)*) => {$(
        type $helper = Self;

        #[inline(always)]
        fn $method(self, $($argument: $type),*) -> Result<Self, Error> {
            Ok(self$(.variant($index, $variant, TAG))?)
        }
    )*};
}

impl<'a> Serializer for &'a mut Digest {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Items<'a>;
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
        self.text(bytes);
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
        name: Name,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self.variant(index, name, TAG))
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: Name, index: u32, name: Name) -> Result<(), Error> {
        self.variant(index, name, 1);
        Ok(())
    }

    #[inline(always)]
    fn serialize_seq(self, _: Option<usize>) -> Result<Items<'a>, Error> {
        Ok(Items {
            has_order: !self.is_loose,
            outer: self,
            hash: 0,
        })
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, list: I) -> Result<(), Error> {
        let mut items = self.serialize_seq(None)?;
        items.has_order &= !has_no_order::<I>();
        for item in list {
            ser::SerializeSeq::serialize_element(&mut items, &item)?;
        }
        ser::SerializeSeq::end(items)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Entries<'a>, Error> {
        let (key, sum) = (self.fresh(), 0);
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
    }

    openers! {
        serialize_tuple(_: usize) -> SerializeTuple;
        serialize_tuple_struct(_: Name, _: usize) -> SerializeTupleStruct;
        serialize_struct(_: Name, _: usize) -> SerializeStruct;
        serialize_tuple_variant(_: Name, index: u32, name: Name, _: usize)
            -> SerializeTupleVariant index name;
        serialize_struct_variant(_: Name, index: u32, name: Name, _: usize)
            -> SerializeStructVariant index name;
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
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}

/// Chains the hashes of a list's items, or adds them up if their order is to make no difference.
pub(crate) struct Items<'a> {
    outer: &'a mut Digest,
    has_order: bool,
    hash: u64,
}

impl ser::SerializeSeq for Items<'_> {
    type Ok = ();
    type Error = Error;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let item = self.outer.fresh().with(value)?;
        self.outer.bytes += item.bytes;
        self.hash = match self.has_order {
            true => fold(self.hash ^ SEED, item.finish()),
            false => self.hash.wrapping_add(item.finish()),
        };
        Ok(())
    }

    #[inline]
    fn end(self) -> Result<(), Error> {
        self.outer.word(self.hash, HEADER);
        Ok(())
    }
}

/// Adds up the hashes of a map's entries, so that the order of a `HashMap` makes no difference.
pub(crate) struct Entries<'a> {
    outer: &'a mut Digest,
    /// The key whose value comes next.
    key: Digest,
    sum: u64,
}

impl ser::SerializeMap for Entries<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.key = self.outer.fresh().with(key)?;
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

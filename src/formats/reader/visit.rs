//! The reader as serde sees it. This is compiled for each type, so it does as little as it can.

use rmp::Marker;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, Expected, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::{Dialect, INTEGER, Misfit, RAW, Read, Reader, Special};

type Name = &'static str;

const NO_NAMES: &str = "format 1 does not say what a value is, so it cannot be skipped or guessed";

/// The next value, for a visitor that has asked for no type.
enum Any<'de> {
    Unit,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    WideUnsigned(u128),
    WideSigned(i128),
    Float(Special),
    Text(&'de str),
    Bytes(&'de [u8]),
    List,
    Map,
    /// An extension that stands for a `Some`, which the visitor has yet to be told of.
    Some,
}

impl<'de> Reader<'de> {
    #[inline(never)]
    fn any(&mut self, wanted: &dyn Expected) -> Read<Any<'de>> {
        use Marker::*;
        Ok(match self.peek() {
            _ if self.is_postcard() => return Err(Misfit::custom(NO_NAMES)),
            Null => self.take(1).map(|_| Any::Unit)?,
            True | False => Any::Bool(self.bool(wanted)?),
            F32 | F64 => Any::Float(self.float(false, wanted)?),
            FixStr(_) | Str8 | Str16 | Str32 => {
                let text = self.raw_text(wanted)?;
                self.spelt_in(text)
                    .unwrap_or(Any::Text(self.unescaped(text)))
            }
            Bin8 | Bin16 | Bin32 => Any::Bytes(self.bytes()?),
            FixArray(_) | Array16 | Array32 => Any::List,
            FixMap(_) | Map16 | Map32 => Any::Map,
            FixExt1 | FixExt2 | FixExt4 | FixExt8 | FixExt16 | Ext8 | Ext16 | Ext32 => {
                let was_told = self.is_in_some();
                self.open_extension()?;
                return if was_told {
                    self.any(wanted)
                } else {
                    Ok(Any::Some)
                };
            }
            _ => Any::of_integer(self.integer(wanted)?),
        })
    }

    /// Passes over a value, however deep.
    pub(in crate::formats) fn skip(&mut self) -> Read<()> {
        let (mut left, wanted) = (1_u64, &"any value");
        while left > 0 {
            left -= 1;
            if self.is_text() && self.peek() == Marker::Ext32 {
                // One that was made from old text may hold several values.
                let length = self.open_extension()?;
                self.take(length)?;
                continue;
            }
            left += match self.any(wanted)? {
                Any::List => self.list(wanted)? as u64,
                Any::Map => 2 * self.map(wanted)? as u64,
                Any::Some => 1,
                _ => 0,
            };
        }
        Ok(())
    }

    /// The next value as it stands, and then a byte for the dialect.
    #[inline(never)]
    fn raw(&mut self) -> Read<Vec<u8>> {
        let before = self.bytes;
        self.skip()?;
        Ok([
            &before[..before.len() - self.bytes.len()],
            &[self.is_text().into()],
        ]
        .concat())
    }

    /// Untagged and flattened types read a value before they know its type, so any string may be a
    /// number.
    fn spelt_in(&self, text: &str) -> Option<Any<'de>> {
        match (self.dialect, text.strip_prefix(INTEGER)) {
            (Dialect::Text, Some(digits)) => (digits.parse().map(Any::of_integer))
                .or_else(|_| digits.parse().map(Any::WideUnsigned))
                .ok(),
            (Dialect::Text | Dialect::OldText, _) => Special::parse(text).map(Any::Float),
            _ => None,
        }
    }

    /// The name of a field or a variant, its number, or a key of a flattened map.
    #[inline(never)]
    fn identifier(&mut self, wanted: &dyn Expected) -> Read<Any<'de>> {
        let likely = self.likely_name;
        match self.dialect {
            Dialect::Postcard => Ok(Any::Unsigned(self.postcard::<u32>()?.into())),
            // This spares a check for UTF-8.
            Dialect::Packed
                if self.peek() == Marker::FixStr(likely.len().min(32) as u8)
                    && self.bytes[1..].starts_with(likely.as_bytes()) =>
            {
                self.bytes = &self.bytes[1 + likely.len()..];
                Ok(Any::Text(likely))
            }
            Dialect::Packed if self.is_at_string() => self.raw_text(wanted).map(Any::Text),
            _ => self.any(wanted),
        }
    }

    /// Reads a list or a map of so many items, all of which the visitor must take.
    #[inline]
    fn items<T>(
        &mut self,
        length: usize,
        visit: impl FnOnce(&mut Items<'_, 'de>) -> Read<T>,
    ) -> Read<T> {
        descend(&mut self.lists_left)?;
        let mut items = Items {
            reader: self,
            length,
            taken: 0,
            key: &[],
            names: &[],
        };
        let value = visit(&mut items)?;
        items.end()?;
        Ok(value)
    }

    #[inline]
    fn tuple<V: Visitor<'de>>(&mut self, fields: usize, visitor: V) -> Read<V::Value> {
        let length = if self.is_postcard() {
            fields
        } else {
            self.list(&visitor)?
        };
        self.items(length, |items| visitor.visit_seq(items))
    }
}

impl Any<'_> {
    fn of_integer(value: i128) -> Self {
        (value.try_into().map(Self::Unsigned))
            .or_else(|_| value.try_into().map(Self::Signed))
            .or_else(|_| value.try_into().map(Self::WideUnsigned))
            .unwrap_or(Self::WideSigned(value))
    }
}

#[inline]
fn descend(left: &mut u16) -> Read<()> {
    *left = (left.checked_sub(1)).ok_or_else(|| Misfit::custom("depth limit exceeded"))?;
    Ok(())
}

#[inline]
fn visit_float<'de, V: Visitor<'de>>(float: Special, visitor: V) -> Read<V::Value> {
    match float {
        Special::F32(value) => visitor.visit_f32(value),
        Special::F64(value) => visitor.visit_f64(value),
    }
}

macro_rules! leaves {
    ($($method:ident => $visit:ident($read:ident $(, $argument:expr)?);)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            let value = self.$read(&visitor $(, $argument)?)?;
            visitor.$visit(value)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Misfit;

    fn is_human_readable(&self) -> bool {
        !self.is_postcard()
    }

    leaves! {
        deserialize_bool => visit_bool(bool);
        deserialize_u8 => visit_u8(narrow);
        deserialize_u16 => visit_u16(narrow);
        deserialize_u32 => visit_u32(narrow);
        deserialize_u64 => visit_u64(narrow);
        deserialize_u128 => visit_u128(wide, u128::from_be_bytes);
        deserialize_i8 => visit_i8(narrow);
        deserialize_i16 => visit_i16(narrow);
        deserialize_i32 => visit_i32(narrow);
        deserialize_i64 => visit_i64(narrow);
        deserialize_i128 => visit_i128(wide, i128::from_be_bytes);
        deserialize_char => visit_borrowed_str(text);
        deserialize_str => visit_borrowed_str(text);
        deserialize_string => visit_borrowed_str(text);
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visit_float(self.float(true, &visitor)?, visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visit_float(self.float(false, &visitor)?, visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.any(&visitor)? {
            Any::Unit => visitor.visit_unit(),
            Any::Bool(value) => visitor.visit_bool(value),
            Any::Unsigned(value) => visitor.visit_u64(value),
            Any::Signed(value) => visitor.visit_i64(value),
            Any::WideUnsigned(value) => visitor.visit_u128(value),
            Any::WideSigned(value) => visitor.visit_i128(value),
            Any::Float(value) => visit_float(value, visitor),
            Any::Text(text) => visitor.visit_borrowed_str(text),
            Any::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Any::List => self.deserialize_seq(visitor),
            Any::Map => self.deserialize_map(visitor),
            Any::Some => {
                descend(&mut self.enums_left)?;
                let value = visitor.visit_some(&mut *self);
                self.enums_left += 1;
                value
            }
        }
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.identifier(&visitor)? {
            Any::Text(name) => visitor.visit_str(name),
            Any::Unsigned(number) => visitor.visit_u64(number),
            Any::Signed(number) => visitor.visit_i64(number),
            Any::Bool(value) => visitor.visit_bool(value),
            Any::Bytes(bytes) => visitor.visit_bytes(bytes),
            _ => Err(Misfit::custom("expected the name of a field or a variant")),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.skip()?;
        visitor.visit_unit()
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.is_postcard() {
            true => visitor.visit_borrowed_bytes(self.bytes()?),
            false => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let depth = u16::from(self.is_in_some());
        if !self.is_some()? {
            return visitor.visit_none();
        } else if depth > 0 {
            descend(&mut self.enums_left)?;
        }
        let value = visitor.visit_some(&mut *self);
        self.enums_left += depth;
        value
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.unit(&visitor)?;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Read<V::Value> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: Name, visitor: V) -> Read<V::Value> {
        match name {
            RAW => visitor.visit_byte_buf(self.raw()?),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let length = self.list(&visitor)?;
        self.items(length, |items| visitor.visit_seq(items))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, fields: usize, visitor: V) -> Read<V::Value> {
        self.tuple(fields, visitor)
    }

    fn deserialize_tuple_struct<V>(self, _: Name, fields: usize, visitor: V) -> Read<V::Value>
    where
        V: Visitor<'de>,
    {
        self.tuple(fields, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let length = self.map(&visitor)?;
        self.items(length, |items| visitor.visit_map(items))
    }

    fn deserialize_struct<V>(self, _: Name, fields: &'static [Name], visitor: V) -> Read<V::Value>
    where
        V: Visitor<'de>,
    {
        if self.is_postcard() || !self.is_at_map() {
            return self.tuple(fields.len(), visitor);
        }
        let length = self.map(&visitor)?;
        self.items(length, |items| {
            items.names = fields;
            visitor.visit_map(items)
        })
    }

    fn deserialize_enum<V>(self, _: Name, _: &'static [Name], visitor: V) -> Read<V::Value>
    where
        V: Visitor<'de>,
    {
        let value = visitor.visit_enum(Variant::open(self)?);
        self.enums_left += 1;
        value
    }
}

struct Items<'a, 'de> {
    reader: &'a mut Reader<'de>,
    length: usize,
    taken: usize,
    /// From the last key on, for an error to name it.
    key: &'de [u8],
    /// The fields of a struct.
    names: &'static [Name],
}

impl Items<'_, '_> {
    #[inline]
    fn advance(&mut self) -> bool {
        let has_more = self.taken < self.length;
        self.taken += usize::from(has_more);
        has_more
    }

    /// The length is only a claim.
    #[inline]
    fn hint(&self) -> Option<usize> {
        Some((self.length - self.taken).min(self.reader.bytes.len()))
    }

    /// In postcard, the length of a struct is that of its newest version.
    fn end(self) -> Read<()> {
        self.reader.lists_left += 1;
        match self.taken == self.length || self.reader.is_postcard() {
            true => Ok(()),
            false => Err(Misfit::invalid_length(self.length, &"fewer items")),
        }
    }
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = Misfit;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        if !self.advance() {
            return Ok(None);
        }
        match seed.deserialize(&mut *self.reader) {
            Ok(item) => Ok(Some(item)),
            Err(misfit) => Err(misfit.at_index(self.taken - 1)),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        self.hint()
    }
}

impl<'de> MapAccess<'de> for Items<'_, 'de> {
    type Error = Misfit;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        if !self.advance() {
            return Ok(None);
        }
        self.key = self.reader.bytes;
        self.reader.likely_name = self.names.get(self.taken - 1).unwrap_or(&"");
        seed.deserialize(&mut *self.reader).map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<S::Value> {
        (seed.deserialize(&mut *self.reader)).map_err(|misfit| misfit.at_key(self.key))
    }

    fn size_hint(&self) -> Option<usize> {
        self.hint()
    }
}

/// A variant is its name, or if it has data, a map from its name to that.
struct Variant<'a, 'de> {
    reader: &'a mut Reader<'de>,
    has_data: bool,
    name: &'de [u8],
}

impl<'a, 'de> Variant<'a, 'de> {
    fn open(reader: &'a mut Reader<'de>) -> Read<Self> {
        let is_map = !reader.is_postcard() && reader.is_at_map();
        if is_map && reader.map(&"a variant")? != 1 {
            return Err(Misfit::custom("a variant must be a map with one key"));
        }
        descend(&mut reader.enums_left)?;
        Ok(Self {
            has_data: is_map || reader.is_postcard(),
            name: reader.bytes,
            reader,
        })
    }

    #[inline]
    fn data<T>(self, read: impl FnOnce(&mut Reader<'de>) -> Read<T>) -> Read<T> {
        match self.has_data {
            true => read(self.reader),
            false => Err(Misfit::custom("the variant lacks its data")),
        }
        .map_err(|misfit| misfit.at_key(self.name))
    }
}

impl<'de> EnumAccess<'de> for Variant<'_, 'de> {
    type Error = Misfit;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<(S::Value, Self)> {
        Ok((seed.deserialize(&mut *self.reader)?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, 'de> {
    type Error = Misfit;

    fn unit_variant(self) -> Read<()> {
        match self.has_data {
            true => self.data(|reader| reader.unit(&"a variant with no data")),
            false => Ok(()),
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<S::Value> {
        self.data(|reader| seed.deserialize(reader))
    }

    fn tuple_variant<V: Visitor<'de>>(self, fields: usize, visitor: V) -> Read<V::Value> {
        self.data(|reader| reader.tuple(fields, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [Name],
        visitor: V,
    ) -> Read<V::Value> {
        self.data(|reader| reader.deserialize_struct("", fields, visitor))
    }
}

//! One deserialiser for every format, which undoes what [`exact`](super::exact) did.
//!
//! A format's own deserialiser is compiled again for each type, and so is an erased one. Three formats
//! then made most of a game's build. Here each request of a type is one call of `rmp` or `postcard`,
//! compiled once, and JSON is turned into MessagePack first.

mod from_json;
mod misfit;
mod visit;

use std::str::FromStr;

use rmp::{Marker, decode};
use serde::de::{DeserializeOwned, Error as _, Expected, Unexpected};

pub(super) use self::from_json::{from_json, is_number, read_number};
pub(crate) use self::misfit::Misfit;
use super::exact::{ESCAPE, INTEGER, Special};

/// How deep lists and maps may nest, and apart from them, enums and options.
const MOST_DEPTH: u16 = 400;

/// The name of a newtype that is given its value unread.
pub(super) const RAW: &str = "hecs_desk::Raw";

pub(crate) type Read<T> = Result<T, Misfit>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// Binary format 1.
    Postcard,
    /// Binary format 2: MessagePack, in which each list of the user's values is a string of bytes.
    Packed,
    /// MessagePack that was JSON, in which a string may spell a number.
    Text,
    /// The same before version 3, which has no special spelling for integers, keys or options.
    OldText,
}

#[derive(Clone)]
pub(crate) struct Reader<'de> {
    bytes: &'de [u8],
    dialect: Dialect,
    /// Where the value starts that stands in the place of a `Some` around it, as the bytes left there.
    in_some_at: Option<usize>,
    /// The name that a struct's next key most likely is.
    likely_name: &'static str,
    lists_left: u16,
    enums_left: u16,
}

impl<'de> Reader<'de> {
    pub(super) fn new(bytes: &'de [u8], dialect: Dialect) -> Self {
        // Format 1 was written with no limit.
        let depth = if dialect == Dialect::Postcard {
            u16::MAX
        } else {
            MOST_DEPTH
        };
        Self {
            bytes,
            dialect,
            in_some_at: None,
            likely_name: "",
            lists_left: depth,
            enums_left: depth,
        }
    }

    pub(crate) fn read<T: DeserializeOwned>(&mut self) -> Read<T> {
        T::deserialize(self)
    }

    /// Lets `read` take a list of the user's values. It mirrors `write::values`.
    pub(super) fn values<T>(&mut self, read: impl FnOnce(&mut Reader<'_>) -> Read<T>) -> Read<T> {
        match self.dialect {
            Dialect::Packed => read(&mut Reader::new(self.bytes()?, Dialect::Packed)),
            _ => read(self),
        }
    }

    #[inline]
    pub(super) fn is_postcard(&self) -> bool {
        self.dialect == Dialect::Postcard
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline]
    fn is_text(&self) -> bool {
        matches!(self.dialect, Dialect::Text | Dialect::OldText)
    }

    #[inline]
    fn peek(&self) -> Marker {
        self.bytes.first().map_or(Marker::Reserved, |&it| it.into())
    }

    #[inline]
    fn is_at_string(&self) -> bool {
        use Marker::*;
        matches!(self.peek(), FixStr(_) | Str8 | Str16 | Str32)
    }

    #[inline]
    fn is_at_map(&self) -> bool {
        matches!(
            self.peek(),
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32
        )
    }

    /// Makes a call of `rmp`'s. If the value is of another type, says which.
    #[inline]
    fn unpack<T, X>(
        &mut self,
        wanted: &dyn Expected,
        decode: impl FnOnce(&mut &'de [u8]) -> Result<T, X>,
    ) -> Read<T> {
        let mut rest = self.bytes;
        let value = decode(&mut rest).map_err(|_| self.mismatch(wanted))?;
        self.bytes = rest;
        Ok(value)
    }

    #[inline(never)]
    fn postcard<T: serde::Deserialize<'de>>(&mut self) -> Read<T> {
        let (value, rest) = postcard::take_from_bytes(self.bytes).map_err(Misfit::of_postcard)?;
        self.bytes = rest;
        Ok(value)
    }

    #[inline]
    fn take(&mut self, length: u32) -> Read<&'de [u8]> {
        (self.bytes.split_off(..length as usize)).ok_or_else(Misfit::ends_too_soon)
    }

    #[cold]
    #[inline(never)]
    fn mismatch(&self, wanted: &dyn Expected) -> Misfit {
        let mut bytes = self.bytes;
        let found = match self.peek() {
            _ if bytes.is_empty() => return Misfit::ends_too_soon(),
            Marker::Null => Unexpected::Unit,
            Marker::True | Marker::False => Unexpected::Bool(self.peek() == Marker::True),
            Marker::F32 | Marker::F64 => Unexpected::Other("floating point"),
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => Unexpected::Seq,
            _ if self.is_at_map() => Unexpected::Map,
            _ => match (
                decode::read_str_from_slice(bytes),
                decode::read_int(&mut bytes),
            ) {
                (Ok((text, _)), _) => Unexpected::Str(text),
                (_, Ok(number)) => Unexpected::Signed(number),
                _ => Unexpected::Other("another value"),
            },
        };
        Misfit::invalid_type(found, wanted)
    }

    /// A string as it stands in the file.
    #[inline(never)]
    pub(super) fn raw_text(&mut self, wanted: &dyn Expected) -> Read<&'de str> {
        if self.is_postcard() {
            return self.postcard();
        }
        let length = self.unpack(wanted, decode::read_str_len)?;
        str::from_utf8(self.take(length)?).map_err(Misfit::custom)
    }

    #[inline]
    fn text(&mut self, wanted: &dyn Expected) -> Read<&'de str> {
        let text = self.raw_text(wanted)?;
        Ok(self.unescaped(text))
    }

    #[inline]
    fn unescaped(&self, text: &'de str) -> &'de str {
        (self.is_text().then(|| text.strip_prefix(ESCAPE)).flatten()).unwrap_or(text)
    }

    fn bytes(&mut self) -> Read<&'de [u8]> {
        if self.is_postcard() {
            return self.postcard();
        }
        let length = self.unpack(&"bytes", decode::read_bin_len)?;
        self.take(length)
    }

    /// In text, a wide integer is in quotes, and so is any number or boolean that is a map's key.
    #[cold]
    fn spelt<T: FromStr>(&mut self, wanted: &dyn Expected) -> Read<T> {
        let text = self.raw_text(wanted)?;
        let value = text.strip_prefix(INTEGER).unwrap_or(text).parse();
        value.map_err(|_| Misfit::invalid_type(Unexpected::Str(text), wanted))
    }

    #[inline]
    fn is_spelt(&self) -> bool {
        self.is_text() && self.is_at_string()
    }

    fn bool(&mut self, wanted: &dyn Expected) -> Read<bool> {
        match self.dialect {
            Dialect::Postcard => self.postcard(),
            _ if self.is_spelt() => self.spelt(wanted),
            _ => self.unpack(wanted, decode::read_bool),
        }
    }

    /// Any integer that a file other than postcard holds, but for a `u128` beyond this range.
    #[inline(never)]
    fn integer(&mut self, wanted: &dyn Expected) -> Read<i128> {
        match self.is_spelt() {
            true => self.spelt(wanted),
            false => self.unpack(wanted, decode::read_int),
        }
    }

    #[inline(never)]
    fn narrow<T: DeserializeOwned + TryFrom<i128>>(&mut self, wanted: &dyn Expected) -> Read<T> {
        if self.is_postcard() {
            return self.postcard();
        }
        let mut rest = self.bytes;
        let value = match decode::read_int::<u64, _>(&mut rest) {
            Ok(value) => {
                self.bytes = rest;
                value.into()
            }
            Err(_) => self.integer(wanted)?,
        };
        T::try_from(value).map_err(|_| Misfit::out_of_range(value, wanted))
    }

    /// MessagePack has 128 bits as a string of bytes.
    fn wide<T>(&mut self, wanted: &dyn Expected, from_bytes: fn([u8; 16]) -> T) -> Read<T>
    where
        T: DeserializeOwned + TryFrom<i128> + FromStr,
    {
        match self.peek() {
            _ if self.is_spelt() => self.spelt(wanted),
            Marker::Bin8 if !self.is_postcard() => {
                (self.bytes()?.try_into().map(from_bytes)).map_err(Misfit::custom)
            }
            _ => self.narrow(wanted),
        }
    }

    /// It keeps the width that it was written with, and so the bits of a NaN.
    #[inline(never)]
    fn float(&mut self, is_narrow: bool, wanted: &dyn Expected) -> Read<Special> {
        Ok(match self.peek() {
            _ if self.is_postcard() && is_narrow => Special::F32(self.postcard()?),
            _ if self.is_postcard() => Special::F64(self.postcard()?),
            Marker::F32 => Special::F32(self.unpack(wanted, decode::read_f32)?),
            Marker::F64 => Special::F64(self.unpack(wanted, decode::read_f64)?),
            _ if self.is_spelt() => {
                let before = self.bytes;
                if let Some(special) = Special::parse(self.raw_text(wanted)?) {
                    return Ok(special);
                }
                self.bytes = before;
                Special::F64(self.spelt(wanted)?)
            }
            _ => Special::F64(self.integer(wanted)? as f64),
        })
    }

    /// How many items a list has.
    #[inline(never)]
    pub(super) fn list(&mut self, wanted: &dyn Expected) -> Read<usize> {
        match self.is_postcard() {
            true => self.postcard(),
            false => Ok(self.unpack(wanted, decode::read_array_len)? as usize),
        }
    }

    /// How many entries a map has.
    #[inline(never)]
    pub(super) fn map(&mut self, wanted: &dyn Expected) -> Read<usize> {
        match self.is_postcard() {
            true => self.postcard(),
            false => Ok(self.unpack(wanted, decode::read_map_len)? as usize),
        }
    }

    #[inline]
    fn is_in_some(&self) -> bool {
        self.in_some_at == Some(self.bytes.len())
    }

    /// Steps into the extension around an option or a unit that is directly inside a `Some`, and
    /// returns its length.
    #[cold]
    fn open_extension(&mut self) -> Read<u32> {
        Ok((self.unpack(&"an option inside an option", decode::read_ext_meta)?).size)
    }

    /// Whether an option is `Some`, whose value is then next.
    #[inline(never)]
    fn is_some(&mut self) -> Read<bool> {
        if self.is_postcard() {
            return self.postcard();
        } else if self.is_in_some() {
            self.open_extension()?;
        }
        let is_some = self.peek() != Marker::Null;
        if !is_some {
            self.take(1)?;
        }
        self.in_some_at = (is_some && self.dialect != Dialect::OldText).then_some(self.bytes.len());
        Ok(is_some)
    }

    fn unit(&mut self, wanted: &dyn Expected) -> Read<()> {
        if self.is_postcard() {
            return Ok(());
        } else if self.is_in_some() {
            self.open_extension()?;
        }
        self.unpack(wanted, decode::read_nil)
    }
}

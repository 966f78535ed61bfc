//! The checksum of a JSON file's content.
//!
//! It is a hash of what the text means. So it survives a tool that sorts the keys, escapes other
//! characters, or spells a number in another way.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, SeqAccess, Visitor},
};

use super::{digest::Digest, reader};

/// The digits of the checksum that files had before version 3, a CRC-32 of their text.
const OLD_DIGITS: usize = 8;

pub(super) fn of_content(content: &str) -> Option<String> {
    serde_json::from_str(content).ok().map(Hash::spell)
}

/// Whether the content of a whole file has this checksum.
pub(super) fn matches(file: &[u8], expected: &str) -> bool {
    #[derive(Deserialize)]
    struct File {
        content: Hash,
    }
    let actual = match expected.len() {
        OLD_DIGITS => of_old_file(file),
        _ => serde_json::from_slice(file)
            .ok()
            .map(|file: File| file.content.spell()),
    };
    actual.is_some_and(|actual| actual.eq_ignore_ascii_case(expected))
}

/// It covers what follows the key `"content"`, without the white space between tokens.
fn of_old_file(file: &[u8]) -> Option<String> {
    const KEY: &[u8] = b"\"content\"";
    let key = file.windows(KEY.len()).position(|window| window == KEY)?;
    let (mut in_string, mut escaped) = (false, false);
    let mut tokens = file[key + KEY.len()..].to_vec();
    tokens.retain(|&byte| {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        in_string || !byte.is_ascii_whitespace()
    });
    Some(format!("{:08x}", crc32fast::hash(&tokens)))
}

/// The hash of any JSON value.
struct Hash(u64);

/// Files depend on these numbers.
enum Kind {
    Null = 1,
    Bool = 2,
    Number = 3,
    Text = 4,
    List = 5,
    Object = 6,
}

impl Hash {
    fn new(kind: Kind, word: u64) -> Self {
        Self(Digest::default().and(kind as u64).and(word).finish())
    }

    fn spell(self) -> String {
        format!("{:016x}", self.0)
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Hash;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<X: Error>(self) -> Result<Hash, X> {
        Ok(Hash::new(Kind::Null, 0))
    }

    fn visit_bool<X: Error>(self, value: bool) -> Result<Hash, X> {
        Ok(Hash::new(Kind::Bool, value.into()))
    }

    // Whole numbers that a double cannot hold are written as strings.
    fn visit_u64<X: Error>(self, value: u64) -> Result<Hash, X> {
        self.visit_f64(value as f64)
    }

    fn visit_i64<X: Error>(self, value: i64) -> Result<Hash, X> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<X: Error>(self, value: f64) -> Result<Hash, X> {
        Ok(Hash::new(Kind::Number, value.to_bits()))
    }

    fn visit_str<X: Error>(self, text: &str) -> Result<Hash, X> {
        Ok(Hash::new(
            Kind::Text,
            Digest::default().text(text.as_bytes()).finish(),
        ))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Hash, A::Error> {
        let mut digest = Digest::default();
        while let Some(Hash(item)) = items.next_element()? {
            digest = digest.and(item);
        }
        Ok(Hash::new(Kind::List, digest.finish()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Hash, A::Error> {
        if reader::is_number::<A>() {
            return self.visit_f64(reader::read_number(entries)?);
        }
        let mut sum = 0_u64;
        while let Some((Hash(key), Hash(value))) = entries.next_entry()? {
            sum = sum.wrapping_add(Digest::default().and(key).and(value).finish());
        }
        Ok(Hash::new(Kind::Object, sum))
    }
}

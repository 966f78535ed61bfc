//! The container of a JSON file: an object with a label, a checksum and the content.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, DeserializeSeed, IgnoredAny, MapAccess, Visitor},
};

use super::{Error, source::Source};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const CONTENT_KEY: &[u8] = b"\"content\"";

/// The text without its byte order mark, if this is a JSON file.
pub(super) fn text(bytes: &[u8]) -> Option<&[u8]> {
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    text.trim_ascii_start().starts_with(b"{").then_some(text)
}

pub(super) fn encode(label: &str, value: &impl Serialize) -> Result<Vec<u8>, Error> {
    let body = serde_json::to_string_pretty(value).map_err(Error::unwritable)?;
    let rest = format!(": {}\n}}\n", body.replace('\n', "\n  "));
    let checksum = checksum(rest.as_bytes());
    let start = format!("{{\n  \"file\": \"{label}\",\n  \"checksum\": \"{checksum}\",\n  ");
    Ok([start.as_bytes(), CONTENT_KEY, rest.as_bytes()].concat())
}

/// Leaves out the white space between tokens, which editors and version control change.
fn checksum(text: &[u8]) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let mut tokens = text.to_vec();
    tokens.retain(|&byte| {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        in_string || !byte.is_ascii_whitespace()
    });
    format!("{:08x}", crc32fast::hash(&tokens))
}

pub(super) fn label(text: &[u8]) -> Result<String, Error> {
    #[derive(Deserialize)]
    struct Label {
        #[serde(default)]
        file: String,
    }
    // A cut in the middle of a number is reported as a bad number.
    let ends_in_number = matches!(text.last(), Some(b'.' | b'-' | b'+' | b'e'));
    match serde_json::from_slice::<Label>(text) {
        Ok(label) => Ok(label.file),
        Err(error) if error.is_eof() || ends_in_number => Err(Error::Truncated),
        Err(error) => Err(Error::invalid(error)),
    }
}

pub(super) fn decode<'de, S: DeserializeSeed<'de>>(
    text: &'de [u8],
    seed: S,
    source: &Source,
) -> Result<S::Value, Error> {
    // The content goes before the checksum, since its errors say more about an edit.
    let file = serde_json::Deserializer::from_slice(text).deserialize_map(File(seed));
    let (value, expected) = file.map_err(|error| source.explain(error))?;
    let Some(expected) = expected else {
        return Ok(value);
    };
    let key = text
        .windows(CONTENT_KEY.len())
        .position(|window| window == CONTENT_KEY);
    match key.map(|key| checksum(&text[key + CONTENT_KEY.len()..])) {
        Some(actual) if actual.eq_ignore_ascii_case(&expected) => Ok(value),
        _ => Err(Error::Edited),
    }
}

/// Reads the content and its checksum from within the whole text, so that errors have the file's line numbers.
struct File<S>(S);

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for File<S> {
    type Value = (S::Value, Option<String>);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let (mut seed, mut content, mut checksum) = (Some(self.0), None, None);
        while let Some(key) = entries.next_key::<String>()? {
            match key.as_str() {
                "content" => {
                    let seed = seed
                        .take()
                        .ok_or_else(|| de::Error::duplicate_field("content"))?;
                    content = Some(entries.next_value_seed(seed)?);
                }
                "checksum" => checksum = entries.next_value()?,
                "file" => _ = entries.next_value::<IgnoredAny>()?,
                _ => {
                    return Err(de::Error::unknown_field(
                        &key,
                        &["file", "checksum", "content"],
                    ));
                }
            }
        }
        let content = content.ok_or_else(|| de::Error::missing_field("content"))?;
        Ok((content, checksum))
    }
}

//! The container of a JSON file: an object with a label, a checksum and the content.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, DeserializeSeed, IgnoredAny, MapAccess, Visitor},
};

use super::{Error, json_checksum, source::Source};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The text without its byte order mark, if this is a JSON file.
pub(super) fn text(bytes: &[u8]) -> Option<&[u8]> {
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    (text.trim_ascii_start().starts_with(b"{") && !is_utf16(bytes)).then_some(text)
}

/// Whether it starts with a byte order mark or a brace in UTF-16, as some editors and shells write.
pub(super) fn is_utf16(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..]
    )
}

pub(super) fn encode(label: &str, value: &impl Serialize) -> Result<Vec<u8>, Error> {
    let body = serde_json::to_string_pretty(value).map_err(Error::unwritable)?;
    // Content that nests too deep has none. Reading it back refuses it, and can name the component.
    let checksum = json_checksum::of_content(&body).unwrap_or_default();
    let content = body.replace('\n', "\n  ");
    let start =
        format!("{{\n  \"file\": \"{label}\",\n  \"checksum\": \"{checksum}\",\n  \"content\": ");
    Ok([start.as_bytes(), content.as_bytes(), b"\n}\n"].concat())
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
    match expected.is_none_or(|expected| json_checksum::matches(text, &expected)) {
        true => Ok(value),
        false => Err(Error::Edited),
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

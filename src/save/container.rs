//! What surrounds the content of every file: a label that says what it is, and a checksum.
//!
//! The container never changes. Versions belong to the content, which starts with its own.

use std::{fmt, path::Path};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, DeserializeSeed, IgnoredAny, MapAccess, Visitor},
};

use super::{Error, read::Failure};

const PREFIX: &str = "hecs-desk ";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const CONTENT_KEY: &[u8] = b"\"content\"";

/// How a file is encoded. Loading tells them apart by content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Small and quick, in the encoding of the `postcard` crate. It stores no field names, so it
    /// cannot hold types that use serde's `untagged`, `tag`, `flatten` or `skip_serializing_if`,
    /// nor a variant that comes after one with `skip`.
    #[default]
    Binary,
    /// Readable, and tolerant of fields added with `#[serde(default)]`. The keys of maps must be
    /// strings, numbers, entities or fieldless variants.
    Json,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Self {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("json") => Self::Json,
            _ => Self::Binary,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Content {
    Save,
    Recording,
    EventLog,
}

impl Content {
    fn name(self) -> &'static str {
        match self {
            Self::Save => "save",
            Self::Recording => "recording",
            Self::EventLog => "event log",
        }
    }

    fn check(self, label: &[u8]) -> Result<(), Error> {
        let name = label.strip_prefix(PREFIX.as_bytes());
        if name == Some(self.name().as_bytes()) {
            return Ok(());
        }
        let known = [Self::Save, Self::Recording, Self::EventLog].map(Self::name);
        let found = known
            .into_iter()
            .find(|known| name == Some(known.as_bytes()));
        Err(Error::WrongFile {
            expected: self.name(),
            found: found.map(String::from),
        })
    }
}

pub(super) fn to_postcard(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    postcard::to_stdvec(value).map_err(|error| {
        Error::unwritable(format!(
            "the binary format refused a value ({error}); JSON can hold types that use serde's \
             `flatten`"
        ))
    })
}

pub(crate) fn encode(
    content: Content,
    format: Format,
    value: &impl Serialize,
) -> Result<Vec<u8>, Error> {
    let label = format!("{PREFIX}{}", content.name());
    match format {
        Format::Binary => {
            let body = to_postcard(value)?;
            let length = (body.len() as u64).to_le_bytes();
            let checksum = crc32fast::hash(&body).to_le_bytes();
            Ok([label.as_bytes(), &[0], &length, &checksum, &body].concat())
        }
        Format::Json => {
            let body = serde_json::to_string_pretty(value).map_err(Error::unwritable)?;
            let rest = format!(": {}\n}}\n", body.replace('\n', "\n  "));
            let checksum = json_checksum(rest.as_bytes());
            let start =
                format!("{{\n  \"file\": \"{label}\",\n  \"checksum\": \"{checksum}\",\n  ");
            Ok([start.as_bytes(), CONTENT_KEY, rest.as_bytes()].concat())
        }
    }
}

pub(crate) fn decode<'de, S: DeserializeSeed<'de>>(
    content: Content,
    bytes: &'de [u8],
    seed: S,
    failure: &Failure,
) -> Result<S::Value, Error> {
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    if text.trim_ascii_start().starts_with(b"{") {
        return decode_json(content, text, seed, failure);
    }
    let body = binary_body(content, bytes)?;
    let mut deserializer = postcard::Deserializer::from_bytes(body);
    let value = seed.deserialize(&mut deserializer);
    let value = value.map_err(|error| failure.explain(error))?;
    match deserializer.finalize() {
        Ok([]) => Ok(value),
        _ => Err(Error::invalid(
            "bytes are left over: a type has changed since it was saved",
        )),
    }
}

fn binary_body(content: Content, bytes: &[u8]) -> Result<&[u8], Error> {
    let label = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    if label == bytes
        && format!("{PREFIX}{}", content.name())
            .as_bytes()
            .starts_with(label)
    {
        return Err(Error::Truncated);
    }
    content.check(label)?;
    let rest = &bytes[label.len() + 1..];
    let (length, rest) = rest.split_first_chunk().ok_or(Error::Truncated)?;
    let (checksum, body) = rest.split_first_chunk().ok_or(Error::Truncated)?;
    let length = u64::from_le_bytes(*length);
    let intact = crc32fast::hash(body) == u32::from_le_bytes(*checksum);
    match body.len() as u64 {
        actual if actual == length && intact => Ok(body),
        actual if actual < length && !intact => Err(Error::Truncated),
        _ => Err(Error::Edited),
    }
}

/// Leaves out the white space between tokens, which editors and version control change.
fn json_checksum(text: &[u8]) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let mut tokens = text.to_vec();
    tokens.retain(|&byte| {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        in_string || !byte.is_ascii_whitespace()
    });
    format!("{:08x}", crc32fast::hash(&tokens))
}

fn decode_json<'de, S: DeserializeSeed<'de>>(
    content: Content,
    text: &'de [u8],
    seed: S,
    failure: &Failure,
) -> Result<S::Value, Error> {
    #[derive(Deserialize)]
    struct Header {
        #[serde(default)]
        file: String,
        checksum: Option<String>,
    }
    // A cut in the middle of a number is reported as a bad number.
    let ends_in_number = matches!(text.last(), Some(b'.' | b'-' | b'+' | b'e'));
    let header: Header = match serde_json::from_slice(text) {
        Ok(header) => header,
        Err(error) if error.is_eof() || ends_in_number => return Err(Error::Truncated),
        Err(error) => return Err(Error::invalid(error)),
    };
    content.check(header.file.as_bytes())?;
    // The content goes before the checksum, since its errors say more about an edit.
    let value = serde_json::Deserializer::from_slice(text).deserialize_map(JsonContent(seed));
    let value = value.map_err(|error| failure.explain(error))?;
    let Some(expected) = header.checksum else {
        return Ok(value);
    };
    let key = text
        .windows(CONTENT_KEY.len())
        .position(|window| window == CONTENT_KEY);
    match key.map(|key| json_checksum(&text[key + CONTENT_KEY.len()..])) {
        Some(actual) if actual.eq_ignore_ascii_case(&expected) => Ok(value),
        _ => Err(Error::Edited),
    }
}

/// Reads the content from within the whole text, so that errors have the file's line numbers.
struct JsonContent<S>(S);

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for JsonContent<S> {
    type Value = S::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<S::Value, A::Error> {
        let (mut seed, mut content) = (Some(self.0), None);
        while let Some(key) = entries.next_key::<String>()? {
            match key.as_str() {
                "content" => {
                    let seed = seed
                        .take()
                        .ok_or_else(|| de::Error::duplicate_field("content"))?;
                    content = Some(entries.next_value_seed(seed)?);
                }
                "file" | "checksum" => _ = entries.next_value::<IgnoredAny>()?,
                _ => {
                    return Err(de::Error::unknown_field(
                        &key,
                        &["file", "checksum", "content"],
                    ));
                }
            }
        }
        content.ok_or_else(|| de::Error::missing_field("content"))
    }
}

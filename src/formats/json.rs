//! The container of a JSON file: an object with a label, a checksum and the content.

use serde::Deserialize;

use super::{Error, json_checksum};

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

pub(super) fn encode(label: &str, value: &dyn erased_serde::Serialize) -> Result<Vec<u8>, Error> {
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

//! What surrounds the content of every file: a label that says what it is, and a checksum.
//!
//! A binary file is its label, a zero byte, and a *section*: a length, a checksum and a body. That
//! never changes. The body's first byte is its format.
//!
//! | format | the rest of the body |
//! | --- | --- |
//! | 1 | the content in postcard, of which that byte is the first field, its version |
//! | 2 | a section with the header; the content's size; and the content in an LZ4 frame. Header and content are in MessagePack. |

use std::{
    borrow::Cow,
    io::{self, Read, Write},
    path::Path,
};

use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};

use super::fields::Fields;
use super::reader::{Dialect, Reader, from_json};
use super::{Error, Header, header, json, json_checksum};

const PREFIX: &str = "hecs-desk ";
const BINARY_FORMAT: u8 = 2;
/// The length and the checksum of a section.
const SECTION_START: usize = 12;
/// The most that content may expand to, unless the schema sets another limit.
pub(crate) const SIZE_LIMIT: u64 = 4 << 30;

/// How a file is encoded. Loading tells them apart by content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Small and quick: compressed MessagePack, with the names of fields and variants.
    #[default]
    Binary,
    /// Readable, and safe to pass through other tools for JSON.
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

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    Save,
    Recording,
    EventLog,
    Inputs,
}

impl Content {
    fn name(self) -> &'static str {
        match self {
            Self::Save => "save",
            Self::Recording => "recording",
            Self::EventLog => "event log",
            Self::Inputs => "list of inputs",
        }
    }

    fn check(self, label: &[u8]) -> Result<(), Error> {
        let name = label.strip_prefix(PREFIX.as_bytes());
        if name == Some(self.name().as_bytes()) {
            return Ok(());
        }
        let known = [Self::Save, Self::Recording, Self::EventLog, Self::Inputs].map(Self::name);
        let found = known
            .into_iter()
            .find(|known| name == Some(known.as_bytes()));
        Err(Error::WrongFile {
            expected: self.name(),
            found: found.map(String::from),
        })
    }
}

pub(crate) struct Encoded {
    pub(crate) bytes: Vec<u8>,
    /// A binary file's content before it was compressed, which spares a read-back expanding it.
    pub(super) expanded: Option<Vec<u8>>,
}

/// Writes `value`, which must be in the layout of that format.
pub(crate) fn encode(
    content: Content,
    format: Format,
    header: &Header,
    value: &dyn erased_serde::Serialize,
) -> Result<Encoded, Error> {
    let label = format!("{PREFIX}{}", content.name());
    if format == Format::Json {
        let (bytes, expanded) = (json::encode(&label, value)?, None);
        return Ok(Encoded { bytes, expanded });
    }
    let header = rmp_serde::to_vec_named::<dyn erased_serde::Serialize>(header)
        .map_err(Error::unwritable)?;
    let packed = rmp_serde::to_vec_named(value).map_err(Error::unwritable)?;
    let mut bytes = [label.as_bytes(), &[0], &[0; SECTION_START]].concat();
    let body = bytes.len();
    bytes.extend([&[BINARY_FORMAT], &section_start(&header)[..], &header].concat());
    bytes.extend((packed.len() as u64).to_le_bytes());
    compress(&packed, &mut bytes).map_err(Error::unwritable)?;
    let start = section_start(&bytes[body..]);
    bytes[body - SECTION_START..body].copy_from_slice(&start);
    let expanded = Some(packed);
    Ok(Encoded { bytes, expanded })
}

fn compress(content: &[u8], output: &mut Vec<u8>) -> io::Result<()> {
    let blocks = FrameInfo::new().block_size(BlockSize::Max64KB);
    let mut encoder = FrameEncoder::with_frame_info(blocks, output);
    encoder.write_all(content)?;
    Ok(encoder.try_finish()?)
}

fn expand(rest: &[u8], limit: u64, expanded: Option<Vec<u8>>) -> Result<Vec<u8>, Error> {
    let (size, frame) = rest.split_first_chunk().ok_or(Error::Truncated)?;
    let size = u64::from_le_bytes(*size);
    if size > limit {
        return Err(Error::TooLarge { size, limit });
    }
    if let Some(content) = expanded {
        return Ok(content);
    }
    // The size is only a claim, so memory is taken as the content comes.
    let mut content = Vec::new();
    let mut decoder = FrameDecoder::new(frame).take(size.saturating_add(1));
    match decoder.read_to_end(&mut content).map_err(Error::invalid)? as u64 == size {
        true => Ok(content),
        false => Err(Error::invalid("it is not of the size that the file states")),
    }
}

/// A file whose label and header have been read.
pub(crate) struct File<'a> {
    /// An event log has none to speak of.
    pub(crate) header: Header,
    bytes: Cow<'a, [u8]>,
    dialect: Dialect,
    /// The JSON that `bytes` were made from.
    text: Option<&'a [u8]>,
}

/// `expanded` is that of [`Encoded`], if it is at hand.
pub(crate) fn open(
    content: Content,
    bytes: &[u8],
    limit: u64,
    expanded: Option<Vec<u8>>,
) -> Result<File<'_>, Error> {
    let body = match json::text(bytes) {
        Some(_) => peek(content, bytes)?,
        None => binary_body(whole_section(after_label(content, bytes)?)?)?,
    };
    let mut file = File::with_header(content, body)?;
    match body {
        Body::Packed { rest, .. } => file.bytes = expand(rest, limit, expanded)?.into(),
        Body::Json(text) if file.dialect == Dialect::OldText => {
            file.bytes = from_json(text, file.dialect)?.into();
        }
        _ => {}
    }
    Ok(file)
}

impl<'a> File<'a> {
    /// One that is ready only for its header to be taken.
    pub(super) fn with_header(content: Content, body: Body<'a>) -> Result<Self, Error> {
        let (bytes, mut dialect, text) = match body {
            Body::Json(text) => (
                from_json(text, Dialect::Text)?.into(),
                Dialect::Text,
                Some(text),
            ),
            Body::Postcard(body) => (Cow::from(body), Dialect::Postcard, None),
            Body::Packed { header, .. } => (header.into(), Dialect::Packed, None),
        };
        let (reader, is_recording) = (
            &mut Reader::new(&bytes, dialect),
            content == Content::Recording,
        );
        let header = match dialect {
            _ if content == Content::EventLog => Header::default(),
            Dialect::Packed => reader.read()?,
            Dialect::Postcard => header::of_postcard(reader, is_recording)?,
            _ => {
                let (header, version) = header::of_text(reader, is_recording)?;
                dialect = if version < 3 {
                    Dialect::OldText
                } else {
                    dialect
                };
                header
            }
        };
        Ok(Self {
            header,
            bytes,
            dialect,
            text,
        })
    }

    /// Lets `read` take the content, which must be all that there is.
    pub(crate) fn read<T>(
        &self,
        mut read: impl FnMut(&mut Reader<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let reader = &mut Reader::new(&self.bytes, self.dialect);
        let Some(text) = self.text else {
            let value = read(reader)?;
            let reason = "bytes are left over: a type has changed since it was saved";
            return reader
                .is_at_end()
                .then_some(value)
                .ok_or_else(|| Error::invalid(reason));
        };
        let (mut content, mut checksum) = (None, None::<String>);
        let mut fields = Fields::new(reader, &["content", "file", "checksum"])?;
        while let Some(name) = fields.next(reader, 1)? {
            match name {
                "content" => content = Some(read(reader)?),
                "checksum" => checksum = reader.read()?,
                _ => reader.skip()?,
            }
        }
        // The content goes before the checksum, since its errors say more about an edit.
        let is_intact = checksum.is_none_or(|expected| json_checksum::matches(text, &expected));
        content.filter(|_| is_intact).ok_or(Error::Edited)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Json(&'a [u8]),
    /// Binary format 1.
    Postcard(&'a [u8]),
    /// Binary format 2.
    Packed {
        header: &'a [u8],
        rest: &'a [u8],
    },
}

/// Checks the label, but not the checksum, so the start of a binary file will do.
pub(super) fn peek(content: Content, bytes: &[u8]) -> Result<Body<'_>, Error> {
    if let Some(text) = json::text(bytes) {
        content.check(json::label(text)?.as_bytes())?;
        return Ok(Body::Json(text));
    }
    let body = after_label(content, bytes)?.get(SECTION_START..);
    binary_body(body.unwrap_or_default())
}

fn after_label(content: Content, bytes: &[u8]) -> Result<&[u8], Error> {
    if json::is_utf16(bytes) {
        let name = content.name();
        return Err(Error::invalid(format!(
            "the file is in UTF-16, and a JSON {name} must be UTF-8"
        )));
    }
    let label = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    if label == bytes
        && format!("{PREFIX}{}", content.name())
            .as_bytes()
            .starts_with(label)
    {
        return Err(Error::Truncated);
    }
    content.check(label)?;
    Ok(&bytes[label.len() + 1..])
}

fn binary_body(body: &[u8]) -> Result<Body<'_>, Error> {
    match *body.first().ok_or(Error::Truncated)? {
        1 => Ok(Body::Postcard(body)),
        BINARY_FORMAT => {
            let (length, _) = body[1..].split_first_chunk().ok_or(Error::Truncated)?;
            let length = usize::try_from(u64::from_le_bytes(*length)).unwrap_or(usize::MAX);
            let parts = body[1..].split_at_checked(length.saturating_add(SECTION_START));
            let (header, rest) = parts.ok_or(Error::Truncated)?;
            let header = whole_section(header)?;
            Ok(Body::Packed { header, rest })
        }
        found => Err(Error::Version {
            found: found.into(),
            supported: BINARY_FORMAT.into(),
        }),
    }
}

fn section_start(body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u64).to_le_bytes();
    [&length[..], &crc32fast::hash(body).to_le_bytes()].concat()
}

/// The body of a section that ends where `bytes` do.
fn whole_section(bytes: &[u8]) -> Result<&[u8], Error> {
    let (length, rest) = bytes.split_first_chunk().ok_or(Error::Truncated)?;
    let (checksum, body) = rest.split_first_chunk().ok_or(Error::Truncated)?;
    let length = u64::from_le_bytes(*length);
    let intact = crc32fast::hash(body) == u32::from_le_bytes(*checksum);
    match body.len() as u64 {
        actual if actual == length && intact => Ok(body),
        actual if actual < length && !intact => Err(Error::Truncated),
        _ => Err(Error::Edited),
    }
}

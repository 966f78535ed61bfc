use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{
    Error,
    container::{self, Body, Content},
    exact, file,
};
use crate::{Checkpoint, Time};

/// Enough for the header of a binary file, unless its note is very long.
const FIRST_BYTES: u64 = 16 << 10;

/// What a save or a recording says of itself. It is read without the game's types, and from any
/// version of the game, for a menu of saves.
///
/// ```
/// use hecs_desk::{prelude::*, save::Header};
/// # #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
/// # enum Game { Tick }
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("quick.save");
///
/// let mut sim = Sim::<Game>::new();
/// sim.set_schema(Schema::new().name("castles").version(3));
/// sim.set_note("Chapter 2: The moat");
/// sim.save(&path)?;
///
/// let header = Header::read(&path)?;
/// assert_eq!((header.version, header.note.as_str()), (3, "Chapter 2: The moat"));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The [`Schema::name`](super::Schema::name).
    pub game: String,
    /// The [`Schema::version`](super::Schema::version).
    pub version: u32,
    /// The time on the game's clock; for a recording, at its start.
    pub time: Time,
    /// What was given to [`Sim::set_note`](crate::Sim::set_note).
    pub note: String,
}

/// All that is learnt by reading a file's header.
pub(super) struct Preview {
    pub(super) header: Header,
    pub(super) content: Content,
    /// The version of the snapshot's layout. None if that is only in compressed content.
    pub(super) format: Option<u32>,
}

impl Header {
    /// Reads a file's header. Of a binary file it reads only the start, so damage to the rest shows
    /// when it is loaded.
    ///
    /// # Errors
    ///
    /// [`Error::Io`], or as for [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let start = file::read_start(path.as_ref(), FIRST_BYTES)?;
        match Self::from_bytes(&start) {
            Err(Error::Truncated) => Self::from_bytes(&file::read(path.as_ref())?),
            result => result,
        }
    }

    /// [`read`](Self::read), from a file's content.
    ///
    /// # Errors
    ///
    /// If it is neither a save nor a recording, is of a newer format, or its header is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Ok(Preview::new(bytes)?.header)
    }
}

impl Preview {
    pub(super) fn new(bytes: &[u8]) -> Result<Self, Error> {
        match Self::of(Content::Save, bytes) {
            Err(wrong @ Error::WrongFile { .. }) => match Self::of(Content::Recording, bytes) {
                Err(Error::WrongFile { .. }) => Err(wrong),
                result => result,
            },
            result => result,
        }
    }

    fn of(content: Content, bytes: &[u8]) -> Result<Self, Error> {
        let is_recording = matches!(content, Content::Recording);
        let start = match container::peek(content, bytes)? {
            Body::Packed { header, .. } => {
                let (header, format) =
                    (rmp_serde::from_slice(header).map_err(Error::invalid)?, None);
                return Ok(Self {
                    header,
                    content,
                    format,
                });
            }
            Body::Json(text) if is_recording => {
                json::<RecordingStart<_>>(text).map(|recording| recording.start)
            }
            Body::Json(text) => json(text),
            Body::Postcard(body) => {
                // A recording's own version, which is 1, comes before its save.
                let body = &body[usize::from(is_recording)..];
                match postcard::from_bytes::<(u32, _, _, _)>(body) {
                    Ok((version, game, game_version, checkpoint)) => Ok(SaveStart {
                        version,
                        game,
                        game_version,
                        checkpoint,
                        note: String::new(),
                    }),
                    Err(postcard::Error::DeserializeUnexpectedEnd) => Err(Error::Truncated),
                    Err(error) => Err(Error::invalid(error)),
                }
            }
        }?;
        let header = Header {
            game: start.game,
            version: start.game_version,
            time: start.checkpoint.now(),
            note: start.note,
        };
        let format = Some(start.version);
        Ok(Self {
            header,
            content,
            format,
        })
    }
}

/// The fields of a save's content that make its header.
#[derive(Deserialize)]
struct SaveStart {
    version: u32,
    game: String,
    game_version: u32,
    #[serde(deserialize_with = "exact::read")]
    checkpoint: Checkpoint,
    #[serde(default)]
    note: String,
}

#[derive(Deserialize)]
struct RecordingStart<T> {
    start: T,
}

fn json<'de, T: Deserialize<'de>>(text: &'de [u8]) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct File<T> {
        content: T,
    }
    let file: File<T> = serde_json::from_slice(text).map_err(Error::invalid)?;
    Ok(file.content)
}

use std::path::Path;

use serde::{Deserialize, Serialize, de::Error as _};

use super::{
    Error, FORMAT_VERSION,
    container::{self, Content, File},
    fields, file,
    reader::{Misfit, Read, Reader},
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
        let read =
            |content| Ok(File::with_header(content, container::peek(content, bytes)?)?.header);
        match read(Content::Save) {
            Err(wrong @ Error::WrongFile { .. }) => match read(Content::Recording) {
                Err(Error::WrongFile { .. }) => Err(wrong),
                result => result,
            },
            result => result,
        }
    }
}

/// Format 1 has no header, but starts with what makes one.
pub(super) fn of_postcard(reader: &mut Reader<'_>, is_recording: bool) -> Result<Header, Error> {
    let mut read = || -> Read<Header> {
        // A recording's own version comes before that of its save.
        for _ in 0..=u8::from(is_recording) {
            reader.read::<u32>()?;
        }
        Ok(Header {
            game: reader.read()?,
            version: reader.read()?,
            time: reader.read::<Checkpoint>()?.now(),
            note: String::new(),
        })
    };
    read().map_err(|misfit| match misfit.is_cut_short() {
        true => Error::Truncated,
        false => misfit.into(),
    })
}

/// Returns the version of the snapshot's layout too. Another tool may have sorted the keys.
pub(super) fn of_text(reader: &mut Reader<'_>, is_recording: bool) -> Result<(Header, u32), Error> {
    find(reader, "content")?;
    if is_recording {
        find(reader, "start")?;
    }
    let (mut header, mut format) = (Header::default(), FORMAT_VERSION);
    for _ in 0..reader.map(&"a save")? {
        match reader.raw_text(&"the name of a field")? {
            "version" => format = fields::version(reader, FORMAT_VERSION)?,
            "game" => header.game = reader.raw_text(&"a name")?.into(),
            "game_version" => header.version = reader.read()?,
            "checkpoint" => header.time = reader.read::<Checkpoint>()?.now(),
            "note" => header.note = reader.raw_text(&"a note")?.into(),
            _ => reader.skip()?,
        }
    }
    Ok((header, format))
}

/// Goes on to the value of this field of an object.
fn find(reader: &mut Reader<'_>, name: &'static str) -> Read<()> {
    for _ in 0..reader.map(&"an object")? {
        if reader.raw_text(&"the name of a field")? == name {
            return Ok(());
        }
        reader.skip()?;
    }
    Err(Misfit::missing_field(name))
}

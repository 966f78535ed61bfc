//! What is known of the file that is being read, and how the user's values are taken out of it.

use std::{
    cell::{Cell, RefCell},
    fmt,
};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed},
};
use serde_path_to_error::{Segment, Track};

use super::{
    Error, Header,
    container::{self, Content},
    exact,
    header::Preview,
};

/// How deep values may nest when they are read through an [`Input`], which takes much stack.
const MOST_DEPTH: u16 = 128;

/// A deserialiser of any format.
pub(crate) type Input<'a, 'de> = &'a mut dyn erased_serde::Deserializer<'de>;

#[derive(Default)]
pub(crate) struct Source {
    /// Read ahead of the content, since the keys of a JSON file may have been sorted.
    pub(super) header: Option<Header>,
    /// What the label said then. Finding that in JSON takes a pass over the whole text.
    pub(super) content: Option<Content>,
    /// See [`Encoded::expanded`](container::Encoded::expanded).
    pub(super) expanded: Option<Vec<u8>>,
    /// Binary format 2, in which each list of the user's values is a string of bytes.
    pub(super) is_packed: bool,
    /// Errors are to say where in a value they arose, which makes reading slower.
    pub(super) tracks: bool,
    /// Text of a version before 3, which has no special spelling for integers, keys or options.
    is_old_text: Cell<bool>,
    /// The cause of a failure, which a format's own error type would flatten or drop.
    failure: RefCell<Option<Error>>,
}

/// Why a list of the user's values could not be read.
pub(crate) struct Misfit {
    /// Which value it was, if that is known.
    pub(super) row: Option<usize>,
    /// The way to the field, if that is known, and what is wrong with it.
    cause: String,
}

impl Misfit {
    pub(super) fn new(cause: impl fmt::Display) -> Self {
        let (row, cause) = (None, format!(": {cause}"));
        Self { row, cause }
    }

    pub(crate) fn in_(&self, what: impl fmt::Display) -> Error {
        Error::invalid(format!("{what}{}", self.cause))
    }
}

impl Source {
    /// Reads a file quickly, and if its content is invalid, once more to tell where.
    pub(crate) fn read<T>(
        bytes: &[u8],
        expanded: Option<Vec<u8>>,
        read: impl Fn(&Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut source = Self {
            expanded,
            is_packed: container::is_packed(bytes),
            ..Self::default()
        };
        if let Ok(preview) = Preview::new(bytes) {
            (source.header, source.content) = (Some(preview.header), Some(preview.content));
            if let Some(format) = preview.format {
                source.take_format(format);
            }
        }
        match read(&source) {
            Err(first @ Error::Invalid { .. }) => {
                source.tracks = true;
                Err(read(&source).err().unwrap_or(first))
            }
            result => result,
        }
    }

    /// Notes the version of a snapshot's layout.
    pub(super) fn take_format(&self, version: u32) {
        self.is_old_text.set(version < 3);
    }

    pub(crate) fn raise<X: de::Error>(&self, cause: Error) -> X {
        let error = X::custom(&cause);
        self.failure.borrow_mut().get_or_insert(cause);
        error
    }

    pub(crate) fn explain(&self, error: impl fmt::Display) -> Error {
        self.failure.take().unwrap_or_else(|| Error::invalid(error))
    }

    /// Reads a format version, and refuses any but those from 1 to `supported`.
    pub(crate) fn check_version<'de, D: Deserializer<'de>>(
        &self,
        value: D,
        supported: u32,
    ) -> Result<u32, D::Error> {
        match u32::deserialize(value)? {
            found if (1..=supported).contains(&found) => Ok(found),
            found => Err(self.raise(Error::Version { found, supported })),
        }
    }

    /// Lets `read` take a list of the user's values. It mirrors `write::Values`.
    pub(crate) fn values<'de, T>(
        &self,
        list: impl Deserializer<'de>,
        read: impl FnOnce(Input<'_, '_>) -> erased_serde::Result<T>,
    ) -> Result<T, Misfit> {
        let (mut read, mut values, mut track) = (Some(read), None, Track::new());
        let seed = Erase {
            track: self.tracks.then_some(&mut track),
            read: &mut |input| {
                values = read.take().map(|read| read(input)).transpose()?;
                Ok(())
            },
        };
        let result = match self.is_packed {
            true => {
                let bytes = <&[u8]>::deserialize(list).map_err(Misfit::new)?;
                exact::unpack(bytes, MOST_DEPTH, seed).map_err(Misfit::new)
            }
            false => exact::read_seed(seed, list, self.is_old_text.get()).map_err(Misfit::new),
        };
        match result {
            Ok(()) => Ok(values.expect("the seed has called `read`")),
            Err(misfit) => Err(locate(misfit, track)),
        }
    }
}

fn locate(mut misfit: Misfit, track: Track) -> Misfit {
    let path = track.path();
    let mut segments = path.iter();
    if let Some(&Segment::Seq { index }) = segments.next() {
        misfit.row = Some(index);
        let steps = segments.map(|segment| match segment {
            Segment::Seq { .. } => segment.to_string(),
            Segment::Unknown => String::new(),
            _ => format!(".{segment}"),
        });
        let field: String = steps.collect();
        if !field.is_empty() {
            let field = field.trim_start_matches('.');
            misfit.cause = format!(", field `{field}`{}", misfit.cause);
        }
    }
    misfit
}

/// Hands a deserialiser on with its type erased, so that `read` is compiled once for all formats.
struct Erase<'a> {
    track: Option<&'a mut Track>,
    read: &'a mut dyn FnMut(Input<'_, '_>) -> erased_serde::Result<()>,
}

impl Erase<'_> {
    fn run(self, input: Input<'_, '_>) -> erased_serde::Result<()> {
        let Some(track) = self.track else {
            return (self.read)(input);
        };
        let tracked = serde_path_to_error::Deserializer::new(input, track);
        (self.read)(&mut <dyn erased_serde::Deserializer<'_>>::erase(tracked))
    }
}

impl<'de> DeserializeSeed<'de> for Erase<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        let mut input = <dyn erased_serde::Deserializer<'_>>::erase(value);
        self.run(&mut input).map_err(de::Error::custom)
    }
}

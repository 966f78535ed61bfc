//! Why a value could not be read, and where in it.

use std::fmt::{self, Display};

use serde::de::{self, Error as _, Expected, Unexpected};

use crate::formats::Error;

/// Boxed, so that the code which passes it on stays small.
#[derive(Debug)]
pub(crate) struct Misfit(Box<Details>);

#[derive(Debug)]
struct Details {
    cause: String,
    is_cut_short: bool,
    /// From the inside out.
    path: Vec<Segment>,
}

#[derive(Debug)]
enum Segment {
    Index(usize),
    Name(String),
}

impl Misfit {
    #[cold]
    fn new(cause: &dyn Display) -> Self {
        Self(Box::new(Details {
            cause: cause.to_string(),
            is_cut_short: false,
            path: Vec::new(),
        }))
    }

    #[cold]
    pub(super) fn ends_too_soon() -> Self {
        let mut misfit = Self::new(&"it ends too soon");
        misfit.0.is_cut_short = true;
        misfit
    }

    pub(super) fn of_postcard(error: postcard::Error) -> Self {
        match error {
            postcard::Error::DeserializeUnexpectedEnd => Self::ends_too_soon(),
            error => Self::new(&error),
        }
    }

    #[cold]
    pub(super) fn out_of_range(value: i128, wanted: &dyn Expected) -> Self {
        Self::invalid_value(Unexpected::Other(&format!("integer `{value}`")), wanted)
    }

    #[cold]
    pub(super) fn at_index(mut self, index: usize) -> Self {
        self.0.path.push(Segment::Index(index));
        self
    }

    /// `key` starts with the key of the entry or the name of the variant.
    #[cold]
    pub(super) fn at_key(mut self, key: &[u8]) -> Self {
        let name = rmp::decode::read_str_from_slice(key).map(|(name, _)| name.into());
        self.0.path.extend(name.ok().map(Segment::Name));
        self
    }

    pub(crate) fn is_cut_short(&self) -> bool {
        self.0.is_cut_short
    }

    /// Which value of a list it was.
    pub(crate) fn row(&self) -> Option<usize> {
        match self.0.path.last()? {
            &Segment::Index(row) => Some(row),
            Segment::Name(_) => None,
        }
    }

    /// As an error in a list of the user's values.
    pub(crate) fn in_(&self, what: impl Display) -> Error {
        let steps = self.0.path.iter().rev().skip(1).map(|step| match step {
            Segment::Index(index) => format!("[{index}]"),
            Segment::Name(name) => format!(".{name}"),
        });
        Error::invalid(match steps.collect::<String>().trim_start_matches('.') {
            "" => format!("{what}: {self}"),
            field => format!("{what}, field `{field}`: {self}"),
        })
    }
}

impl Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Misfit {}

impl de::Error for Misfit {
    fn custom<T: Display>(cause: T) -> Self {
        Self::new(&cause)
    }
}

impl From<Misfit> for Error {
    fn from(misfit: Misfit) -> Self {
        Self::invalid(misfit)
    }
}

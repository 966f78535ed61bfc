use std::{fmt, io, path::PathBuf};

use hecs::Entity;

/// Why a game could not be saved or loaded.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// An entity has a component that the schema does not list. hecs cannot tell its name.
    ///
    /// It may be the private one that a [`hecs::ChangeTracker`] adds, which no schema can list.
    #[non_exhaustive]
    Unlisted {
        /// The first such entity.
        entity: Entity,
        /// The names of the components it has that are listed.
        listed: Vec<String>,
        /// How many of its components are not.
        unlisted: usize,
    },
    /// The format cannot hold one of the values, or would not load it again.
    #[non_exhaustive]
    Unwritable {
        /// Which value, and why.
        reason: String,
    },
    /// The file could not be read or written.
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        error: io::Error,
    },
    /// The file is something else, such as a recording where a save is wanted.
    #[non_exhaustive]
    WrongFile {
        /// What was wanted: "save", "recording" or "event log".
        expected: &'static str,
        /// What it is, if this crate wrote it.
        found: Option<String>,
    },
    /// The file ends too soon.
    #[non_exhaustive]
    Truncated,
    /// The file's checksum does not match its content.
    #[non_exhaustive]
    Edited,
    /// The file's layout is of a version that this release does not know.
    #[non_exhaustive]
    Version {
        /// The file's version.
        found: u32,
        /// The newest that this release reads.
        supported: u32,
    },
    /// The file was saved under another [`Schema::name`](super::Schema::name).
    #[non_exhaustive]
    OtherGame {
        /// The name in the file.
        found: String,
        /// The schema's name.
        expected: String,
    },
    /// The file's [`Schema::version`](super::Schema::version) is not one that the schema accepts.
    #[non_exhaustive]
    GameVersion {
        /// The version in the file.
        found: u32,
        /// The oldest accepted.
        oldest: u32,
        /// The schema's own version.
        newest: u32,
    },
    /// The file holds a component under a name that the schema does not list.
    #[non_exhaustive]
    UnknownComponent {
        /// The name in the file.
        name: String,
    },
    /// The content would expand to more than [`Schema::size_limit`](super::Schema::size_limit).
    #[non_exhaustive]
    TooLarge {
        /// The bytes that it would take.
        size: u64,
        /// The limit.
        limit: u64,
    },
    /// An upgrade failed, or does not fit the schema.
    #[non_exhaustive]
    Upgrade {
        /// The version that it upgrades from.
        from: u32,
        /// What is wrong.
        reason: String,
    },
    /// The content is malformed, or contradicts itself.
    #[non_exhaustive]
    Invalid {
        /// What is wrong, and where.
        reason: String,
    },
    /// The scheduler refused the checkpoint.
    Scheduler(crate::Error),
}

impl Error {
    pub(crate) fn invalid(reason: impl fmt::Display) -> Self {
        let reason = reason.to_string();
        Self::Invalid { reason }
    }

    pub(crate) fn unwritable(reason: impl fmt::Display) -> Self {
        let reason = reason.to_string();
        Self::Unwritable { reason }
    }

    /// For bytes that were just written, and that loading refuses.
    pub(crate) fn would_not_load(self) -> Self {
        Self::unwritable(format!("it would not load again: {self}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unlisted {
                entity,
                listed,
                unlisted,
            } => {
                let plural = if *unlisted == 1 { "" } else { "s" };
                write!(
                    f,
                    "entity {entity:?} has {unlisted} component{plural} that the schema does not \
                     list, besides {listed:?}; list each with `component`, `for_show` or \
                     `not_saved`. The one that a hecs `ChangeTracker` adds cannot be listed: keep \
                     the last value seen in a component of your own instead"
                )
            }
            Self::Unwritable { reason } => write!(f, "cannot be saved: {reason}"),
            Self::Io { path, error } => write!(f, "{}: {error}", path.display()),
            Self::WrongFile { expected, found } => match found {
                Some(found) => write!(
                    f,
                    "the file is a hecs-desk {found}, not a hecs-desk {expected}"
                ),
                None => write!(f, "the file is not a hecs-desk {expected}"),
            },
            Self::Truncated => f.write_str("the file is truncated: it ends too soon"),
            Self::Edited => f.write_str(
                "the file was edited or damaged: its checksum does not match (after editing a \
                 JSON file on purpose, delete its \"checksum\" line)",
            ),
            Self::Version { found, supported } => {
                let age = if found > supported {
                    "newer"
                } else {
                    "unknown"
                };
                write!(
                    f,
                    "the file has the {age} format version {found}; this release of hecs-desk \
                     reads up to version {supported}"
                )
            }
            Self::OtherGame { found, expected } => {
                write!(f, "the file was saved by {found:?}, not by {expected:?}")
            }
            Self::GameVersion {
                found,
                oldest,
                newest,
            } => {
                let (age, end, limit) = match found > newest {
                    true => ("a newer", "newest", newest),
                    false => ("an older", "oldest", oldest),
                };
                write!(
                    f,
                    "the file is from {age} version of the game, {found}; the {end} that can be \
                     loaded is {limit}"
                )
            }
            Self::UnknownComponent { name } => {
                write!(
                    f,
                    "the file has a component {name:?} that the schema does not list"
                )
            }
            Self::TooLarge { size, limit } => write!(
                f,
                "the content expands to {size} bytes, and the schema's `size_limit` is {limit}"
            ),
            Self::Upgrade { from, reason } => {
                write!(f, "the upgrade from version {from} failed: {reason}")
            }
            Self::Invalid { reason } => write!(f, "invalid content: {reason}"),
            Self::Scheduler(error) => error.fmt(f),
        }
    }
}

// Each message includes that of the error behind it, so there is no `source` to repeat it.
impl std::error::Error for Error {}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Scheduler(error)
    }
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Scheduler(error) => error,
            error => Self::other(error),
        }
    }
}

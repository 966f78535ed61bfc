use std::{fmt, io, path::PathBuf};

use hecs::Entity;

/// Why a game could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An entity has a component that the schema does not list, or once had one. hecs cannot tell its
    /// name.
    #[error("{} {unlisted} component{} that the schema does not list, besides {listed:?}; list \
         each with `component`, `for_show` or `not_saved`, or with `tracked` if a hecs \
         `ChangeTracker` added it", holder(*entity), if *unlisted == 1 { "" } else { "s" })]
    #[non_exhaustive]
    Unlisted {
        /// The first such entity. [`Entity::DANGLING`] if none has it any more: the type still has a
        /// place in the order of queries, which a copy could not keep.
        entity: Entity,
        /// The names of the components it has that are listed.
        listed: Vec<String>,
        /// How many of its components are not.
        unlisted: usize,
    },
    /// The format cannot hold one of the values, or would not load it again as it is.
    #[error("cannot be saved: {reason}")]
    #[non_exhaustive]
    Unwritable {
        /// Which value, and why.
        reason: String,
    },
    /// The file could not be read or written.
    #[error("{path}: {error}")]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        error: io::Error,
    },
    /// The file is something else, such as a recording where a save is wanted.
    #[error("the file is {}not a hecs-desk {expected}", found.as_ref().map_or_else(
        String::new,
        |found| format!("a hecs-desk {found}, "),
    ))]
    #[non_exhaustive]
    WrongFile {
        /// What was wanted: "save", "recording" or "event log".
        expected: &'static str,
        /// What it is, if this crate wrote it.
        found: Option<String>,
    },
    /// The file ends too soon.
    #[error("the file is truncated: it ends too soon")]
    #[non_exhaustive]
    Truncated,
    /// The file's checksum does not match its content.
    #[error(
        "the file was edited or damaged: its checksum does not match (after editing a JSON file \
         on purpose, delete its \"checksum\" line)"
    )]
    #[non_exhaustive]
    Edited,
    /// The file's layout is of a version that this release does not know.
    #[error("the file has the {} format version {found}; this release of hecs-desk reads up to \
         version {supported}", if found > supported { "newer" } else { "unknown" })]
    #[non_exhaustive]
    Version {
        /// The file's version.
        found: u32,
        /// The newest that this release reads.
        supported: u32,
    },
    /// The file was saved under another [`Schema::name`](super::Schema::name).
    #[error("the file was saved by {found:?}, not by {expected:?}")]
    #[non_exhaustive]
    OtherGame {
        /// The name in the file.
        found: String,
        /// The schema's name.
        expected: String,
    },
    /// The file's [`Schema::version`](super::Schema::version) is not one that the schema accepts.
    #[error("{}", game_version(*found, *oldest, *newest))]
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
    #[error("the file has a component {name:?} that the schema does not list")]
    #[non_exhaustive]
    UnknownComponent {
        /// The name in the file.
        name: String,
    },
    /// The content would expand to more than [`Schema::size_limit`](super::Schema::size_limit).
    #[error("the content expands to {size} bytes, and the schema's `size_limit` is {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// The bytes that it would take.
        size: u64,
        /// The limit.
        limit: u64,
    },
    /// An upgrade failed, or does not fit the schema.
    #[error("the upgrade from version {from} failed: {reason}")]
    #[non_exhaustive]
    Upgrade {
        /// The version that it upgrades from.
        from: u32,
        /// What is wrong.
        reason: String,
    },
    /// The content is malformed, or contradicts itself.
    #[error("invalid content: {reason}")]
    #[non_exhaustive]
    Invalid {
        /// What is wrong, and where.
        reason: String,
    },
    /// The scheduler refused the checkpoint.
    #[error(transparent)]
    Scheduler(#[from] crate::Error),
}

fn holder(entity: Entity) -> String {
    match entity == Entity::DANGLING {
        true => "an entity once had".into(),
        false => format!("entity {entity:?} has"),
    }
}

fn game_version(found: u32, oldest: u32, newest: u32) -> String {
    let (age, end, limit, advice) = match found > newest {
        true => ("a newer", "newest", newest, ""),
        false => (
            "an older",
            "oldest",
            oldest,
            ". Add an upgrade, or set `Schema::oldest_version`",
        ),
    };
    format!(
        "the file is from {age} version of the game, {found}; the {end} that can be loaded is {limit}{advice}"
    )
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

    pub(crate) fn upgrade(from: u32, reason: impl fmt::Display) -> Self {
        let reason = reason.to_string();
        Self::Upgrade { from, reason }
    }

    /// For bytes that were just written, and that loading refuses.
    pub(crate) fn would_not_load(self) -> Self {
        Self::unwritable(format!("it would not load again: {self}"))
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

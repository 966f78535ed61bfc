//! Why a world file cannot be used.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

/// Why a world file could not be opened or written. What it held before is still there.
///
/// Get it from the crate's error with [`downcast_ref`](crate::Error::downcast_ref).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another process, or another `Sim`, has it open.
    #[error("{path} is in use: another game or program has it open")]
    #[non_exhaustive]
    InUse {
        /// The file.
        path: PathBuf,
    },
    /// It is not a world file, or is of the other kind, or of a later release.
    #[error("{path} is {found}")]
    #[non_exhaustive]
    Foreign {
        /// The file.
        path: PathBuf,
        /// What it is instead.
        found: String,
    },
    /// Some of it cannot be read.
    #[error("{path} is damaged: {reason}")]
    #[non_exhaustive]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The system has refused, as when the disk is full.
    #[error("{path}: {reason}")]
    #[non_exhaustive]
    Disk {
        /// The file.
        path: PathBuf,
        /// What the system or SQLite has said.
        reason: String,
    },
    /// A save or an input in it does not fit the game's schema, or is damaged.
    #[error("{path}: {error}")]
    #[non_exhaustive]
    Content {
        /// The file.
        path: PathBuf,
        /// The cause.
        error: crate::save::Error,
    },
}

impl Error {
    pub(super) fn of_sqlite(path: &Path, error: &rusqlite::Error) -> Self {
        let (path, reason) = (path.to_owned(), error.to_string());
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::InUse { path },
            Some(ErrorCode::NotADatabase) => Self::foreign(&path, "not a hecs-desk world file"),
            None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) => {
                Self::Damaged { path, reason }
            }
            Some(ErrorCode::SystemIoFailure) => {
                let reason = format!(
                    "{reason}: the disk is full or has failed, or the file is at a size limit"
                );
                Self::Disk { path, reason }
            }
            Some(_) => Self::Disk { path, reason },
        }
    }

    pub(super) fn foreign(path: &Path, found: impl Into<String>) -> Self {
        let (path, found) = (path.to_owned(), found.into());
        Self::Foreign { path, found }
    }
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

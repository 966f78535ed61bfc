use super::Difference;
use crate::{Time, formats};

/// Why a recording could not go on, or a self-test failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A self-test's step or save failed.
    #[error(transparent)]
    Sim(#[from] crate::Error),
    /// The game is not doing what it did when it was recorded.
    #[error(
        "the game left its recording between {agreed} and {found}: its rules have changed under \
         the same `Schema::version`, or it depends on something that is neither saved nor a \
         recorded input"
    )]
    #[non_exhaustive]
    Desync {
        /// The last time at which the runs were compared and agreed.
        agreed: Time,
        /// When they were found to differ.
        found: Time,
    },
    /// A self-test's run fired other events than the undisturbed one.
    #[error("after {after}, {difference}")]
    #[non_exhaustive]
    EventsDiffer {
        /// The undisturbed run is the first, and the saved one the second.
        difference: Box<Difference>,
        /// What was last done to the run, and when.
        after: String,
    },
    /// A self-test's run had other values in a component than the undisturbed one.
    #[error("after {after}, the values of component {name:?} differ at {time}")]
    #[non_exhaustive]
    ComponentsDiffer {
        /// The component's name in the schema.
        name: &'static str,
        /// When it was found.
        time: Time,
        /// What was last done to the run, and when.
        after: String,
    },
    /// The handler given to a self-test failed.
    #[error("the handler failed at {time}: {message}")]
    #[non_exhaustive]
    Handler {
        /// The time of the event.
        time: Time,
        /// The handler's error.
        message: String,
    },
}

impl From<formats::Error> for Error {
    fn from(error: formats::Error) -> Self {
        Self::Sim(error.into())
    }
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Sim(error) => error,
            error => Self::other(error),
        }
    }
}

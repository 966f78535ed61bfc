use std::fmt;

use super::Difference;
use crate::{Time, save};

/// Why a recording could not go on, or a self-test failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A snapshot could not be taken or restored.
    Save(Box<save::Error>),
    /// The scheduler could not step.
    Scheduler(crate::Error),
    /// The game is not doing what it did when it was recorded.
    #[non_exhaustive]
    Desync {
        /// The last time at which the runs were compared and agreed.
        agreed: Time,
        /// When they were found to differ.
        found: Time,
        /// The cause is that the game was loaded or rewound to a state that is not in the recording.
        replaced: bool,
    },
    /// A self-test's run fired other events than the undisturbed one.
    #[non_exhaustive]
    EventsDiffer {
        /// The undisturbed run is the first, and the saved one the second.
        difference: Box<Difference>,
        /// What was last done to the run, and when.
        after: String,
    },
    /// A self-test's run had other values in a component than the undisturbed one.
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
    #[non_exhaustive]
    Handler {
        /// The time of the event.
        time: Time,
        /// The handler's error.
        message: String,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Save(error) => error.fmt(f),
            Self::Scheduler(error) => error.fmt(f),
            Self::Desync {
                found,
                replaced: true,
                ..
            } => write!(
                f,
                "the game was loaded or rewound to a state at {found} that is not in its \
                 recording; start another recording, or seek to bring the recorded game back"
            ),
            Self::Desync { agreed, found, .. } => write!(
                f,
                "the game left its recording between {agreed} and {found}: its rules have \
                 changed, or it depends on something that is neither saved nor a recorded input"
            ),
            Self::EventsDiffer { difference, after } => write!(f, "after {after}, {difference}"),
            Self::ComponentsDiffer { name, time, after } => write!(
                f,
                "after {after}, the values of component {name:?} differ at {time}"
            ),
            Self::Handler { time, message } => write!(f, "the handler failed at {time}: {message}"),
        }
    }
}

// Each message includes that of the error behind it, so there is no `source` to repeat it.
impl std::error::Error for Error {}

impl From<save::Error> for Error {
    fn from(error: save::Error) -> Self {
        Self::Save(Box::new(error))
    }
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Scheduler(error)
    }
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Scheduler(error) => error,
            Error::Save(error) => (*error).into(),
            error => Self::other(error),
        }
    }
}

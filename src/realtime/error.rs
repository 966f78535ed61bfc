use std::fmt;

/// Why frames could not be set up.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A frame rate is out of range, has its floor above its ceiling, or is not a frame rate.
    #[non_exhaustive]
    InvalidFrameRate {
        /// What is wrong with it.
        reason: String,
    },
    /// The event given for frames is a world event, so the run would depend on the frame rate.
    #[non_exhaustive]
    NotASystemEvent {
        /// The event's kind.
        kind: String,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidFrameRate { reason } => write!(f, "invalid frame rate: {reason}"),
            Self::NotASystemEvent { kind } => write!(
                f,
                "the frame event {kind} must be a system event: mark it #[event(system)]"
            ),
        }
    }
}

impl std::error::Error for Error {}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

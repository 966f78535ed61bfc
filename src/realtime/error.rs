/// Why frames could not be set up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A frame rate is out of range, has its floor above its ceiling, or is not a frame rate.
    #[error("invalid frame rate: {reason}")]
    #[non_exhaustive]
    InvalidFrameRate {
        /// What is wrong with it.
        reason: String,
    },
    /// The event given for frames is a world event, so the run would depend on the frame rate.
    #[error("the frame event {kind} must be a system event: mark it #[event(system)]")]
    #[non_exhaustive]
    NotASystemEvent {
        /// The event's kind.
        kind: String,
    },
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

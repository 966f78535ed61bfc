use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use hecs::Entity;

use crate::Time;

/// Why a call failed. `?` turns every error of this crate, and those of hecs's look-ups, into it.
///
/// A refused call changes nothing, except that [`Stalled`](Self::Stalled) renews the allowance.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The entity was despawned, or never existed.
    #[error("no such entity: it was despawned, or never existed")]
    #[non_exhaustive]
    NoSuchEntity {},
    /// The entity lacks a component that was asked for.
    #[error("{}", component.as_ref().map_or_else(
        || "the entity lacks a component that the query asks for".to_owned(),
        ToString::to_string,
    ))]
    #[non_exhaustive]
    MissingComponent {
        /// Which one, where hecs tells.
        component: Option<hecs::MissingComponent>,
    },
    /// A periodic event was given a period of zero.
    #[error("a period of zero would fire for ever at one instant")]
    #[non_exhaustive]
    ZeroPeriod {},
    /// An entity's rate or the pacer's speed is out of range.
    #[error(
        "invalid rate or speed {rate}: a rate must be from 0 to 1,000,000, \
         and a speed finite and not negative"
    )]
    #[non_exhaustive]
    InvalidRate {
        /// The value that was refused.
        rate: f64,
    },
    /// Handlers keep scheduling events for the instant at which they run, so time cannot advance.
    ///
    /// Nothing is lost: the next step goes on. See
    /// [`Scheduler::set_instant_limit`](crate::Scheduler::set_instant_limit).
    #[error(
        "stalled at {time}: handlers keep scheduling events with no delay; \
         the next is {kind} for entity {entity:?}"
    )]
    #[non_exhaustive]
    Stalled {
        /// The instant.
        time: Time,
        /// The entity whose event is next.
        entity: Entity,
        /// That event's kind, as `Debug` prints it.
        kind: String,
    },
    /// A checkpoint is of an unknown version, or does not fit the world.
    #[error("bad checkpoint: {reason}")]
    #[non_exhaustive]
    BadCheckpoint {
        /// What is wrong with it.
        reason: String,
    },
    /// A cohort's visit asked for a component that its own query writes.
    #[error("a visit cannot read {component} of other entities while its query writes it")]
    #[non_exhaustive]
    Borrowed {
        /// The component's type.
        component: &'static str,
    },
    /// An argument makes no sense, such as a clock that would follow itself, or a level's mark that is
    /// outside its limits.
    #[error("{reason}")]
    #[non_exhaustive]
    BadArgument {
        /// What is wrong with it.
        reason: String,
    },
    /// The call needs something that the [`Sim`](crate::Sim) was not given, such as a layer.
    #[error("this needs `{call}` first")]
    #[non_exhaustive]
    NotSetUp {
        /// The call that must come first.
        call: &'static str,
    },
    /// The error of a module, such as `save` or `contact`, or your own.
    /// [`downcast_ref`](Self::downcast_ref) gives it back.
    #[error("{0:?}")]
    Other(OtherError),
}

/// Any error, shared so that it can be cloned. Two are equal if their messages are.
// Asserted because `Error` is unwind-safe, and nothing here can be changed.
pub struct OtherError(AssertUnwindSafe<Arc<dyn std::error::Error + Send + Sync>>);

impl Clone for OtherError {
    fn clone(&self) -> Self {
        Self(AssertUnwindSafe(self.0.0.clone()))
    }
}

impl PartialEq for OtherError {
    fn eq(&self, other: &Self) -> bool {
        self.0.0.to_string() == other.0.0.to_string()
    }
}

/// The message, since this is what a `main` that fails prints.
impl fmt::Debug for OtherError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0.0, f)
    }
}

impl Error {
    /// Wraps an error or a message of your own, so that a handler or a layer can return it.
    ///
    /// ```
    /// use hecs_desk::Error;
    ///
    /// let error = "many".parse::<u32>().map_err(Error::other).unwrap_err();
    /// assert!(error.downcast_ref::<std::num::ParseIntError>().is_some());
    /// assert_eq!(Error::other("the door is stuck").to_string(), "the door is stuck");
    /// ```
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(OtherError(AssertUnwindSafe(error.into().into())))
    }

    pub(crate) fn bad_argument(reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self::BadArgument { reason }
    }

    /// The error that this one was made from, if it is a `T`.
    pub fn downcast_ref<T: std::error::Error + 'static>(&self) -> Option<&T> {
        match self {
            Self::Other(other) => other.0.0.downcast_ref(),
            _ => None,
        }
    }
}

/// What the exports of a trace and of a report fail with.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::other(error)
    }
}

impl From<hecs::NoSuchEntity> for Error {
    fn from(_: hecs::NoSuchEntity) -> Self {
        Self::NoSuchEntity {}
    }
}

impl From<hecs::ComponentError> for Error {
    fn from(error: hecs::ComponentError) -> Self {
        match error {
            hecs::ComponentError::NoSuchEntity => Self::NoSuchEntity {},
            hecs::ComponentError::MissingComponent(missing) => Self::MissingComponent {
                component: Some(missing),
            },
        }
    }
}

impl From<hecs::QueryOneError> for Error {
    fn from(error: hecs::QueryOneError) -> Self {
        match error {
            hecs::QueryOneError::NoSuchEntity => Self::NoSuchEntity {},
            hecs::QueryOneError::Unsatisfied => Self::MissingComponent { component: None },
        }
    }
}

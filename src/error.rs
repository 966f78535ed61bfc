use std::fmt;

use hecs::Entity;

use crate::Time;

/// Why a call on the scheduler, on timers or on the pacer failed.
///
/// A failed call changes nothing, except that [`Stalled`](Self::Stalled) renews the allowance.
/// The errors of hecs's look-ups convert to this one, so a handler can use `?` on both.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The entity was despawned, or never existed.
    #[non_exhaustive]
    NoSuchEntity {},
    /// The entity lacks a component that was asked for.
    #[non_exhaustive]
    MissingComponent {
        /// Which one, where hecs tells.
        component: Option<hecs::MissingComponent>,
    },
    /// A periodic event was given a period of zero.
    #[non_exhaustive]
    ZeroPeriod {},
    /// An entity's rate or the pacer's speed is out of range.
    #[non_exhaustive]
    InvalidRate {
        /// The value that was refused.
        rate: f64,
    },
    /// A number of seconds is NaN.
    #[non_exhaustive]
    NotANumber {},
    /// Handlers keep scheduling events for the instant at which they run, so time cannot advance.
    ///
    /// Nothing is lost: the next step goes on. See
    /// [`Scheduler::set_instant_limit`](crate::Scheduler::set_instant_limit).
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
    #[non_exhaustive]
    BadCheckpoint {
        /// What is wrong with it.
        reason: String,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchEntity {} => {
                f.write_str("no such entity: it was despawned, or never existed")
            }
            Self::MissingComponent {
                component: Some(missing),
            } => missing.fmt(f),
            Self::MissingComponent { component: None } => {
                f.write_str("the entity lacks a component that the query asks for")
            }
            Self::ZeroPeriod {} => {
                f.write_str("a period of zero would fire for ever at one instant")
            }
            Self::InvalidRate { rate } => write!(
                f,
                "invalid rate or speed {rate}: a rate must be from 0 to 1,000,000, \
                 and a speed finite and not negative"
            ),
            Self::NotANumber {} => f.write_str("a number of seconds is NaN"),
            Self::Stalled { time, entity, kind } => write!(
                f,
                "stalled at {time}: handlers keep scheduling events with no delay; \
                 the next is {kind} for entity {entity:?}"
            ),
            Self::BadCheckpoint { reason } => write!(f, "bad checkpoint: {reason}"),
        }
    }
}

impl std::error::Error for Error {}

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

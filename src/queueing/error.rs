use std::fmt;

use hecs::Entity;

use crate::Time;

/// Why a model was refused, a call failed or a run stopped.
///
/// A refused call changes nothing. An error that arises during a run leaves the network whole, so
/// it can be reported on, changed and run on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A part of the model, or a request to it, makes no sense.
    #[non_exhaustive]
    Invalid {
        /// The station, source, store or class at fault. Empty if it is the model as a whole.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The network has nothing of that name, or it is not the sort of thing the call needs.
    #[non_exhaustive]
    Unknown {
        /// What was looked for, such as "station" or "class".
        sort: &'static str,
        /// The name or entity that was given.
        name: String,
    },
    /// The entity is not in a state that allows the call.
    #[non_exhaustive]
    Client {
        /// The entity that was given.
        entity: Entity,
        /// What stands in the way.
        cause: String,
    },
    /// Each of these stations is full and waits for room at another of them.
    #[non_exhaustive]
    Deadlock {
        /// When the last of them was blocked.
        time: Time,
        /// Their names, in the order in which they wait for each other.
        stations: Vec<String>,
    },
    /// An arrival would have passed [`Model::client_limit`](super::Model::client_limit).
    #[non_exhaustive]
    Overloaded {
        /// When it arrived.
        time: Time,
        /// The limit in force.
        limit: u32,
        /// The station with the most clients.
        station: String,
    },
    /// The model goes round in a loop that takes no time.
    #[non_exhaustive]
    Stalled {
        /// The instant that never ends.
        time: Time,
        /// A station or source on the loop. Empty if the loop is in the listener alone.
        name: String,
    },
    /// The run would never reach its end.
    #[non_exhaustive]
    Endless {
        /// Why not.
        cause: String,
    },
    /// The entity has no [`Network`](super::Network), or a [`Queues`](super::Queues) has it open.
    NoNetwork,
    /// The scheduler or the world refused something.
    Kernel(crate::Error),
}

impl Error {
    pub(super) fn invalid(name: &str, cause: impl Into<String>) -> Self {
        let (name, cause) = (name.to_owned(), cause.into());
        Self::Invalid { name, cause }
    }

    pub(super) fn client(entity: Entity, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self::Client { entity, cause }
    }

    pub(super) fn endless(cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self::Endless { cause }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { name, cause } if name.is_empty() => f.write_str(cause),
            Self::Invalid { name, cause } => write!(f, "{name:?}: {cause}"),
            Self::Unknown { sort, name } => write!(f, "the network has no {sort} {name:?}"),
            Self::Client { entity, cause } => write!(f, "entity {entity:?} {cause}"),
            Self::Deadlock { time, stations } => {
                write!(
                    f,
                    "deadlock at {time}: the stations {stations:?} are full, "
                )?;
                f.write_str("and each waits for room at another of them")
            }
            Self::Overloaded {
                time,
                limit,
                station,
            } => write!(
                f,
                "at {time} the network reached its limit of {limit} clients, with most at \
                 {station:?}; it is overloaded, or needs a higher `client_limit`"
            ),
            Self::Stalled { time, name } if name.is_empty() => {
                write!(f, "the model loops at {time} without time passing")
            }
            Self::Stalled { time, name } => {
                write!(
                    f,
                    "the model loops through {name:?} at {time} without time passing"
                )
            }
            Self::Endless { cause } => write!(f, "the run would never end: {cause}"),
            Self::NoNetwork => f.write_str("the entity has no network, or it is already open"),
            Self::Kernel(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Kernel(error)
    }
}

impl From<hecs::NoSuchEntity> for Error {
    fn from(error: hecs::NoSuchEntity) -> Self {
        Self::Kernel(error.into())
    }
}

impl From<hecs::ComponentError> for Error {
    fn from(error: hecs::ComponentError) -> Self {
        Self::Kernel(error.into())
    }
}

impl From<hecs::QueryOneError> for Error {
    fn from(error: hecs::QueryOneError) -> Self {
        Self::Kernel(error.into())
    }
}

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Kernel(error) => error,
            error => Self::other(error),
        }
    }
}

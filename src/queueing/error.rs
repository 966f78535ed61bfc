use hecs::Entity;

use crate::Time;

/// Why a model was refused, a call failed or a run stopped.
///
/// A refused call changes nothing. An error that arises during a run leaves the network whole, so
/// it can be reported on, changed and run on.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A part of the model, or a request to it, makes no sense.
    #[error("{}{cause}", named("", name, ": "))]
    #[non_exhaustive]
    Invalid {
        /// The station, source, store or class at fault. Empty if it is the model as a whole.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The network has nothing of that name, or it is not the sort of thing the call needs.
    #[error("the network has no {sort} {name:?}")]
    #[non_exhaustive]
    Unknown {
        /// What was looked for, such as "station" or "class".
        sort: &'static str,
        /// The name or entity that was given.
        name: String,
    },
    /// The entity is not in a state that allows the call.
    #[error("entity {entity:?} {cause}")]
    #[non_exhaustive]
    Client {
        /// The entity that was given.
        entity: Entity,
        /// What stands in the way.
        cause: String,
    },
    /// Each of these stations is full and waits for room at another of them.
    #[error(
        "deadlock at {time}: the stations {stations:?} are full, \
         and each waits for room at another of them"
    )]
    #[non_exhaustive]
    Deadlock {
        /// When the last of them was blocked.
        time: Time,
        /// Their names, in the order in which they wait for each other.
        stations: Vec<String>,
    },
    /// An arrival would have passed [`Model::client_limit`](super::Model::client_limit).
    #[error(
        "at {time} the network reached its limit of {limit} clients, with most at \
         {station:?}; it is overloaded, or needs a higher `client_limit`"
    )]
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
    #[error(
        "the model loops {}at {time} without time passing",
        named("through ", name, " ")
    )]
    #[non_exhaustive]
    Stalled {
        /// The instant that never ends.
        time: Time,
        /// A station or source on the loop. Empty if the loop is in the listener alone.
        name: String,
    },
    /// The run would never reach its end.
    #[error("the run would never end: {cause}")]
    #[non_exhaustive]
    Endless {
        /// Why not.
        cause: String,
    },
    /// The entity has no [`Network`](super::Network), or a [`Queues`](super::Queues) has it open.
    #[error("the entity has no network, or it is already open")]
    NoNetwork,
    /// The scheduler or the world refused something.
    #[error(transparent)]
    Kernel(#[from] crate::Error),
}

/// The part of a message that names a part of the model, or nothing if there is no name.
fn named(before: &str, name: &str, after: &str) -> String {
    match name {
        "" => String::new(),
        _ => format!("{before}{name:?}{after}"),
    }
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

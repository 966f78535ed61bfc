//! The events by which scripts go on, and the news of one that has failed.

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::Event;
use crate::store::{Missed, Outcome};

/// Nest this in a game's event type. The [layer](super::layer()) handles all but `Failed`.
#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum ScriptEvent {
    /// News: a script or a clean-up has ended with an error.
    #[error(transparent)]
    Failed(Box<Failure>),
    /// A wait is over.
    #[error("a script goes on")]
    #[non_exhaustive]
    Resume {
        /// The script's number on its entity.
        #[event(key)]
        script: u16,
        /// Which of its waits.
        #[event(key)]
        wait: u16,
        /// How it has ended.
        outcome: Result<(), Missed>,
    },
    /// A level has come to what a script waits for.
    #[error("a level has come to a script's mark")]
    #[non_exhaustive]
    Mark {
        /// The script's entity.
        #[event(key)]
        waiter: Entity,
        /// As for `Resume`.
        #[event(key)]
        script: u16,
        /// As for `Resume`.
        #[event(key)]
        wait: u16,
    },
    /// The game's loop has had an event that a script waits for.
    #[error("a script hears of an event")]
    #[non_exhaustive]
    Heard,
}

/// The wait whose event tells a script that it has lost a claim.
pub(super) const LOST: u16 = u16::MAX;

pub(super) fn resume<E: From<ScriptEvent>>(script: u16, wait: u16, outcome: Outcome) -> E {
    E::from(ScriptEvent::Resume {
        script,
        wait,
        outcome,
    })
}

/// Which script has failed, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("the script `{script}` failed after `{place}`: {message}")]
#[non_exhaustive]
pub struct Failure {
    /// Its name.
    pub script: String,
    /// The name of its last wait.
    pub place: String,
    /// What its error prints.
    pub message: String,
    /// Its error, if that came from a wait.
    pub missed: Option<Missed>,
}

impl From<ScriptEvent> for crate::Error {
    fn from(event: ScriptEvent) -> Self {
        Self::other(event)
    }
}

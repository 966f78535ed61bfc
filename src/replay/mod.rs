//! Record a game, replay it exactly, seek in it, and find where two runs part.
//!
//! A recording is a snapshot and the [input](crate::Sim::input) since. The same loop plays live,
//! replays and seeks. These are calls on the `Sim`, and this module has their [`Error`].
//!
//! | To | Use |
//! | --- | --- |
//! | record | [`Sim::record`](crate::Sim::record), which has an example |
//! | keep a recording, and play it again | [`Sim::save_recording`](crate::Sim::save_recording), [`Sim::replay`](crate::Sim::replay) |
//! | go to another time | [`Sim::seek`](crate::Sim::seek), [`Sim::seek_progress`](crate::Sim::seek_progress) |
//! | take over from a replay | [`Sim::go_live`](crate::Sim::go_live) |
//!
//! When runs that should be equal are not, an [`EventLog`] of each shows the first event at which
//! they differ. A [`SelfTest`] does that for a run that is saved and loaded along the way.
//!
//! # Formats
//!
//! Recordings and logs have the [container, errors and atomic writing of a
//! save](crate::save#formats), under the labels `hecs-desk recording` and `hecs-desk event log`.
//!
//! | file | content |
//! | --- | --- |
//! | recording | `version` (2); `start`, the content of a save; `inputs`, each a point `after` and an `input`, which is an entity and an event; `end`, a point; and from version 2 on `rules`, `start_state` and `checks` |
//! | event log | `version` (2); `events`, each with `number`, `time`, `entity`, `kind`, `source`, `order` and `hash` |
//!
//! `rules` numbers the rules of the release that recorded it, and is 0 if it is not to be compared. A
//! check is a hash of the world's `state` after so many `events` and `inputs`, with its `time`.
//!
//! A point is a `time`, a count of world `events`, and the `fingerprint` there. Snapshots for
//! seeking are not stored, so the first seek ahead in a loaded recording plays every event up to
//! that time.

// Invariant: a `Recording` changes the game only inside a step.

mod calls;
mod checks;
mod error;
mod keyframes;
mod log;
mod recording;
#[cfg(feature = "keep")]
mod recovery;
mod seeking;
mod self_test;
mod stored;
mod system_events;

pub use error::Error;
pub use log::{Difference, EventLog, LoggedEvent};
#[cfg(feature = "keep")]
pub(crate) use recovery::recovery;
pub use self_test::{Report, SelfTest};

/// Raise this in a release in which the same start and inputs may give other events, or another
/// `Schema::state`. Recordings with another number then play without being compared.
pub(crate) const RULES: u32 = 1;

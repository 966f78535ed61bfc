//! Save a game between any two events, and have it go on exactly as it would have.
//!
//! List the component types once, in a [`Schema`], and give it to
//! [`Sim::set_schema`](crate::Sim::set_schema). Pending events, unheard news and the layers'
//! components are always included. A loaded world hands out the same entity handles as the
//! original, runs its queries in the same order, and has its floats back bit for bit.
//!
//! | To | Use |
//! | --- | --- |
//! | save to a file, and load it | [`Sim::save`](crate::Sim::save), which has an example, and [`Sim::load`](crate::Sim::load) |
//! | roll back | [`Sim::snapshot`](crate::Sim::snapshot), [`Sim::restore`](crate::Sim::restore) |
//! | save where there are no files | [`Snapshot::to_bytes`], [`Schema::from_bytes`] |
//! | rebuild what is not saved | [`Sim::on_rewind`](crate::Sim::on_rewind) |
//! | save a bare [`Scheduler`](crate::Scheduler) and its world | [`Schema::save`], [`Schema::load`] |
//!
//! Only the world is saved, so keep the score, random generators and the like in components.
//! [`SelfTest`](crate::replay::SelfTest) finds what was forgotten.

mod column;
pub(crate) mod container;
pub(crate) mod digest;
mod error;
pub(crate) mod fields;
pub(crate) mod file;
pub(crate) mod floats;
mod news;
pub(crate) mod read;
pub(crate) mod read_back;
mod schema;
mod size;
mod snapshot;
mod table;
mod write;

pub use container::Format;
pub use error::Error;
pub use schema::Schema;
pub use snapshot::Snapshot;

/// The newest layout that `read` understands. It adds the field `news` to version 1, which `write`
/// keeps to when there is none.
const FORMAT_VERSION: u32 = 2;
/// The stored fields of a snapshot. The versions come first, to be checked first.
const SNAPSHOT_FIELDS: &[&str] = &[
    "version",
    "game",
    "game_version",
    "checkpoint",
    "free",
    "archetypes",
    "news",
];
/// The stored fields of an archetype.
const TABLE_FIELDS: &[&str] = &["entities", "components"];

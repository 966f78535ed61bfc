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
//! | save without stopping the game | [`Sim::autosave`](crate::Sim::autosave) |
//! | save where there are no files | [`Sim::save_to_bytes`](crate::Sim::save_to_bytes), [`Sim::load_bytes`](crate::Sim::load_bytes) |
//! | list saves in a menu | [`Header`] |
//! | load the saves of an older version | [`Schema::upgrade`], [`Schema::upgrade_events`], [`Schema::upgrade_world`], [`Sim::check_saves`](crate::Sim::check_saves) |
//! | roll back | [`Sim::snapshot`](crate::Sim::snapshot), [`Sim::restore`](crate::Sim::restore), [`Sim::checksum`](crate::Sim::checksum) |
//! | rebuild what is not saved | [`Sim::on_rewind`](crate::Sim::on_rewind) |
//! | save a bare [`Scheduler`](crate::Scheduler) and its world | [`Schema::save`], [`Schema::load`] |
//!
//! Only the world is saved, so keep the score, random generators and the like in components.
//! [`SelfTest`](crate::replay::SelfTest) finds what was forgotten.

pub(crate) mod background;
mod checksum;
mod column;
pub(crate) mod container;
mod digest;
mod error;
mod exact;
pub(crate) mod fields;
pub(crate) mod file;
mod header;
mod json;
mod old_events;
mod read;
mod schema;
mod snapshot;
pub(crate) mod source;
mod table;
mod upgrade;
pub(crate) mod write;

#[cfg(any(feature = "contact", feature = "queueing"))]
pub(crate) use column::ColumnType;
pub use container::Format;
pub use error::Error;
pub use header::Header;
pub(crate) use old_events::HoldsEvents;
pub use schema::Schema;
pub use snapshot::Snapshot;

/// The newest layout that `read` understands. It adds the fields `news` and `note` to version 1,
/// which `write` keeps to when both are empty.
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
    "note",
];
/// The stored fields of an archetype.
const TABLE_FIELDS: &[&str] = &["entities", "components"];

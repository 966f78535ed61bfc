//! Snapshots and their stored forms, which [`save`](crate::save) describes. Nothing here knows a `Sim`.

// Invariants:
//
// - A world is rebuilt by putting each table's handles on the freelist. Spawning at a handle would
//   search that list. Tables from a file are validated first.
// - Bytes with a user's types in them are read back and compared before they are handed out.
// - Only format 2 and the checksum are compiled for each component type. All else goes through
//   `erased_serde`, which is slow, and no code that reads or writes a file's layout is generic.
// - A component of the library's that holds the game's events implements `HoldsEvents`, and is
//   listed in `save/schema.rs`.
// - `Sim::checksum` is stored nowhere, and may change between releases. `Schema::state` may only
//   with `replay::RULES`.
// - Rewinding in place needs the same archetypes, empty ones included, in the same order.

mod any_list;
pub(crate) mod background;
mod checksum;
mod column;
pub(crate) mod compare;
pub(crate) mod container;
mod contents;
pub(crate) mod digest;
mod error;
pub(crate) mod exact;
pub(crate) mod fields;
pub(crate) mod file;
mod header;
mod json;
mod json_checksum;
mod old_events;
pub(crate) mod read;
mod recorded;
mod replace;
mod schema;
mod snapshot;
pub(crate) mod source;
mod table;
mod tracked;
mod upgrade;
pub(crate) mod write;

pub(crate) use any_list::AnyList;
pub(crate) use column::ColumnType;
pub use container::Format;
pub(crate) use contents::Contents;
pub use error::Error;
pub use header::Header;
pub(crate) use old_events::{Conversion, Readers};
pub(crate) use read::ReadInputs;
pub(crate) use recorded::{Point, Recorded, RecordedAs};
pub(crate) use schema::List;
pub use schema::Schema;
pub use snapshot::Snapshot;

/// The newest layout that `read` understands. Version 2 added the fields `news` and `note`, and 3
/// added `inputs` and spellings for text. Binary formats get the oldest that holds the snapshot.
const FORMAT_VERSION: u32 = 3;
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
    "inputs",
];
/// The stored fields of an archetype.
const TABLE_FIELDS: &[&str] = &["entities", "components"];

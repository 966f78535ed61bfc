//! Snapshots and their stored forms, which [`save`](crate::save) describes. Nothing here knows a `Sim`.

// Invariants:
//
// - A world is rebuilt by putting each table's handles on the freelist. Spawning at a handle would
//   search that list. Tables from a file are validated first.
// - Bytes with a user's types in them are read back and compared before they are handed out.
// - Each component type is compiled for the one `Reader`, for writing format 2 and for the checksum.
//   All else is written through `erased_serde`, and no code for a file's layout is generic.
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
#[cfg(any(feature = "keep", feature = "regions"))]
pub(crate) mod inputs;
mod json;
mod json_checksum;
mod old_events;
#[cfg(feature = "script")]
mod raw;
mod read;
pub(crate) mod reader;
mod recorded;
mod replace;
mod schema;
mod snapshot;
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
#[cfg(feature = "script")]
pub(crate) use raw::Raw;
pub(crate) use read::ReadInputs;
pub(crate) use recorded::{Point, Recorded, RecordedAs};
pub(crate) use schema::List;
pub use schema::Schema;
pub use snapshot::Snapshot;
pub(crate) use upgrade::Plan;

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

/// How many of the fields a snapshot of this version has.
fn fields_of(version: u32) -> usize {
    match version {
        1 => 6,
        2 => 8,
        _ => SNAPSHOT_FIELDS.len(),
    }
}

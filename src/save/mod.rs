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
//!
//! # Formats
//!
//! Loading goes by content, not by name. A JSON file is an object with the label `"file":
//! "hecs-desk save"`, the `"content"`, and a `"checksum"`: the CRC-32 of what follows the key
//! `"content"`, without white space between tokens.
//!
//! A binary file is the label, a zero byte and a *section*: the length of a body as a `u64`, its
//! CRC-32 as a `u32`, both little-endian, and the body.
//!
//! | format | body |
//! | --- | --- |
//! | 2 | The byte 2, a section with the header, the content's size as a `u64`, and the content in an LZ4 frame. Header and content are MessagePack, and each list of your values is nested MessagePack in a byte string. An option or unit directly inside a `Some` is wrapped in extension 0, and a pending event's own fields are a list. |
//! | 1, only read | The content in [postcard](https://crates.io/crates/postcard). |
//!
//! | field of the content | holds |
//! | --- | --- |
//! | `version` | 1, or 2 if it has the last two fields |
//! | `game`, `game_version` | the schema's name and version |
//! | `checkpoint` | the scheduler's clock, counters and fingerprint |
//! | `free` | the handles that hecs gives out next |
//! | `archetypes` | for each, in the world's order: `entities`, and `components`, a map from each name to a value per entity |
//! | `news`, `note` | unheard news, each with `entity`, `ticket` and `event`; the note |
//!
//! An entity is the number `generation * 2^32 + id`, and times are ticks. In a text format, a float
//! that is not finite is a string such as `"f64:inf"` or `"f32:0x7fc00000"`, and a string of yours
//! that looks like one gets `str:` in front.
//!
//! # Limits
//!
//! - JSON refuses maps with tuples or structs for keys, `Some(None)` and `Some(())`. Values may
//!   nest about 120 deep; a component in a binary file that needs no upgrade, about 400.
//! - A type's own serde code decides what it loads as. An `untagged` enum takes the first variant
//!   that fits.
//! - Serialising a `Snapshot` yourself reads nothing back. `schema.read` has no checksum, needs a
//!   format that keeps finite floats exactly, and upgrades only if the fields keep their order. The
//!   feature `save` turns on `float_roundtrip` for `serde_json`.
//! - A file's checksum finds accidents, and is not a signature. Behind a forged one, a recursive
//!   type can overflow the stack, and in format 1 a list of zero-sized values can take very long.
//! - A kill during a save may leave a hidden temporary file beside it.
//! - A snapshot clones components, so state behind an `Arc<Mutex<_>>` is not rolled back.
//! - `sim.checksum()` sees the order of a `HashSet`. Adding a component for show on one peer alone
//!   changes the order of its queries.
//! - An empty archetype with an unlisted type is left out. If such a component comes and goes
//!   between saves, list it as `not_saved` to keep the order of queries.
//! - hecs's `ChangeTracker` adds a private component that cannot be listed. Keep the last value
//!   seen in a component of your own.

// Invariants:
//
// - A world is rebuilt with its freelist empty, or hecs makes that quadratic. Tables from a file
//   are validated first.
// - Bytes with a user's types in them are read back before they are handed out.
// - Only format 2 and the checksum are compiled for each component type. All else goes through
//   `erased_serde`, which is slow.
// - A component of the library's that holds the game's events implements `HoldsEvents`, and is
//   listed in `old_events::built_in`.
// - `Sim::checksum` is stored nowhere, and may change between releases. `Snapshot::checksum` may
//   not.
// - Rewinding in place needs the same archetypes, empty ones included, in the same order.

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

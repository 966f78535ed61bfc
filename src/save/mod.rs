//! Save a game between any two events, and have it go on exactly as it would have.
//!
//! List the component types once, in a [`Schema`], and give it to
//! [`Sim::set_schema`](crate::Sim::set_schema). Pending events, waiting inputs, unheard news and the layers'
//! components are always included. A loaded world hands out the same entity handles as the
//! original, runs its queries in the same order, and has its floats back bit for bit.
//!
//! | To | Use |
//! | --- | --- |
//! | save to a file, and load it | [`Sim::save`](crate::Sim::save), which has an example, and [`Sim::load`](crate::Sim::load) |
//! | save without stopping the game | [`Sim::autosave`](crate::Sim::autosave) |
//! | save where there are no files | [`Sim::save_to_bytes`](crate::Sim::save_to_bytes), [`Sim::load_bytes`](crate::Sim::load_bytes) |
//! | list saves in a menu | [`Header`] |
//! | load the saves of an older version | [`Schema::upgrade`], [`Schema::upgrade_events`], [`Schema::upgrade_events_of`], [`Schema::upgrade_world`], [`Sim::check_saves`](crate::Sim::check_saves) |
//! | save a world that has a hecs `ChangeTracker` | [`Schema::tracked`] |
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
//! "hecs-desk save"`, the `"content"`, and a `"checksum"`: 16 hexadecimal digits, which hash the
//! content's values whatever the order of keys and the spelling. Before version 3 it had 8: the CRC-32
//! of what follows the key `"content"`, without white space between tokens.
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
//! | `version` | 1; 2 if it has `news` and `note`; 3 if it also has `inputs`, as all text now does |
//! | `game`, `game_version` | the schema's name and version |
//! | `checkpoint` | the scheduler's clock, counters and fingerprint |
//! | `free` | the handles that hecs gives out next |
//! | `archetypes` | for each, in the world's order: `entities`, and `components`, a map from each name to a value per entity |
//! | `news`, `note` | unheard news, each with `entity`, `ticket` and `event`; the note |
//! | `inputs` | the inputs that wait for the next step, in the form of news |
//!
//! An entity is the number `generation * 2^32 + id`, and times are ticks. A text format has these
//! spellings for what JSON, or a tool that reads it, would change:
//!
//! | value | is written as |
//! | --- | --- |
//! | a float that is not finite, or is -0.0 | `"f64:inf"`, `"f32:0x7fc00000"`, `"f64:-0"` |
//! | an integer beyond ±2⁵³ | `"int:18446744073709551615"` |
//! | a key that is no string, number or boolean | `"key:[1,2]"` |
//! | an option or a unit directly inside a `Some` | `{"some:": null}` |
//! | a string of yours that looks like one of these | the same with `str:` in front |
//!
//! # Limits
//!
//! - Values may nest about 120 deep in JSON, and about 400 in a binary file.
//! - A value that was read back is compared by what it serialises, in any order within its lists. So a
//!   skipped field, or `untagged` variants that are written alike, go unnoticed.
//! - The feature `save` turns on `float_roundtrip` for `serde_json`.
//! - A file's checksum finds accidents, and is not a signature. Behind a forged one, a recursive
//!   type can overflow the stack, and in format 1 a list of zero-sized values can take very long.
//! - A kill during a save may leave a hidden temporary file, which the next save to that folder removes.
//! - A snapshot clones components, so state behind an `Arc<Mutex<_>>` is not rolled back.
//! - `sim.checksum()` sees the order of a list, unless it is a `HashSet` or a `BinaryHeap`. Adding a
//!   component for show on one peer alone changes the order of its queries.
//! - hecs keeps a handle for each entity that a world has had at once, and can only give or take all
//!   of them. A snapshot, a checksum and a restore each spend a few instructions on every one.
//! - Content that expands past [`Schema::size_limit`], 4 GiB by default, is refused at once. Memory and time are
//!   linear in the size of the content.
//!
//! # Editing and upgrading
//!
//! To edit a JSON save, delete its `"checksum"` line. Changes to white space, escapes or the order of keys need no such step.
//!
//! Within one version, components are upgraded before the world. An upgraded event keeps its time, clock, period,
//! count and ticket, and a cohort's event cannot be dropped. To merge two components, pass the old one through, as
//! `|old: Old| (old,)`, and remove it in `upgrade_world`.
//!
//! Binary format 1 has no names. It loads into the types that wrote it, to which only a last variant may be added.
//! For any other change, pass those types to an upgrade.

mod files;
mod rollback;
mod schema;

pub use crate::formats::{Error, Format, Header, Schema, Snapshot};

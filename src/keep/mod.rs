//! The world file: a game that outlasts a kill. Start with [`Sim::keep`](crate::Sim::keep).
//!
//! # The format
//!
//! It is an SQLite database, whose `application_id` is `hdsk` and whose `user_version` is 1.
//!
//! | table | for one `Sim` | for [regions](crate::regions) |
//! | --- | --- | --- |
//! | `state` | one row: the `kind` `sim`, the game's `version`, this crate's `rules`, and the last durable point as `time`, `events` and `fingerprint` | the same, with the `kind` `regions`, and only the `time` of the point |
//! | `saves` | one row, whose `save` is a binary [save](crate::save) | one for each region, with the time of its `next` event and its number of `entities` |
//! | `inputs` | the journal, in the order of `id`. A `list` follows the snapshot of its `generation`. | the posts on their way to the region `id` |
//!
//! A `list` is a binary file like a save, labelled `list of inputs`, whose content is the `inputs` of a
//! [recording](crate::replay). A post has the time at which it arrives as its `time`, and its sender as its `events`.
//! Each unsigned number is stored as the signed one of the same bits.
//!
//! # Size and limits
//!
//! A new snapshot replaces the journal after 64 events for each entity and at least 50,000, or after five minutes.
//! Another thread encodes it. The file stays near twice the size of a snapshot, plus the journal. A snapshot can have 1 GB.
//!
//! A load, a rollback or a seek makes the file start again from the new state. While a recording is being replayed,
//! the file stands still.

// Invariants:
// - What is committed is always a snapshot, every input since, and a point at or after the last of those.
// - A promise is kept only after the commit that holds its input.
// - Nothing is written to a file until it has been read whole, and its journal has been played.

mod calls;
mod error;
pub(crate) mod file;
mod journal;
mod writer;

pub use self::calls::Opened;
pub use self::error::Error;
pub use crate::sim::Receipt;

//! Save a game between any two events, and have it go on exactly as it would have.
//!
//! List the component types once, in a [`Schema`]. It saves and loads files, and takes
//! [`Snapshot`]s in memory. Pending events and the scheduler's state are always included. A loaded
//! world hands out the same entity handles as the original, runs its queries in the same order,
//! and has its floats back bit for bit.
//!
//! ```
//! use hecs_desk::{Event, Scheduler, Span, Time, hecs::World, save::Schema};
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Clone, Event, Serialize, Deserialize)]
//! enum Game {
//!     Explode,
//! }
//!
//! #[derive(Clone, Serialize, Deserialize)]
//! struct Damage(u32);
//!
//! let schema = Schema::<Game>::new().component::<Damage>("damage");
//!
//! let (mut world, mut scheduler) = (World::new(), Scheduler::new());
//! let mut bomb = scheduler.spawn(&mut world, (Damage(40),));
//! bomb.set_after(Span::from_secs(3), Game::Explode);
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("quick.json");
//! schema.save(&path, &mut world, &scheduler)?;
//!
//! (world, scheduler) = schema.load(&path)?;
//! let fired = scheduler.step(&mut world)?.expect("the fuse was saved");
//! assert_eq!(fired.time, Time::from_secs(3));
//! assert_eq!(world.get::<&Damage>(fired.entity)?.0, 40);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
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

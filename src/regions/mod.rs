//! Regions: many `Sim`s that post to each other, on every core, and in or out of memory.
//!
//! Regions share nothing, and a post takes at least the *least delay*. So within a *window* of that length they run
//! side by side. The result does not depend on the threads, the memory budget, or how time is sliced.
//!
//! ```
//! use hecs_desk::{prelude::*, regions::Regions};
//!
//! #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
//! enum Game { Caravan }
//!
//! let road = Span::from_secs(30);
//! let mut regions = Regions::new(Schema::<Game>::new(), road, |_region| Ok(()))?;
//! regions.lend(0, |region| region.post(1, road, Game::Caravan))?;
//! regions.run_until(Time::from_secs(300), |region, fired| {
//!     region.post(region.id() + 1, road, fired.event)
//! })?;
//! assert_eq!(regions.ids().count(), 11);
//! # Ok::<(), Error>(())
//! ```
//!
//! The posts of one instant come after the region's own events, by sender and then in order. Regions run on rayon's
//! current pool. Dropping them commits, unless a run has failed.
//!
//! # Limits
//!
//! - A region's save can have 1 GB, and posts on their way stay in memory.
//! - Opening regions of an older `Schema::version` upgrades them all at once.
//! - After a panic in a handler, or a write that failed, regions refuse every call. Open the file again.

// Invariants:
// - No event or post is due before `now`, and no post that is yet to be sent will be due in the present window.
// - A region gets the posts of an instant together, by sender and then in order, after its own events of it.
// - `due` has each region under the time of its next event or post.
// - After a commit, the file has every region and every post as of one time.

mod all;
mod region;
mod shelf;
#[cfg(feature = "keep")]
mod stored;
mod window;

pub use self::all::Regions;
pub use self::region::{Failure, Region};

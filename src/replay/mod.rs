//! Record a game, replay it exactly, seek in it, and find where two runs part.
//!
//! A [`Recording`] is a snapshot and what came from outside since. Step through it instead of
//! the scheduler, and [`push`](Recording::push) the player's input to it. The same loop then
//! plays live, replays and seeks.
//!
//! ```
//! use hecs_desk::replay::{Recording, Step};
//! use hecs_desk::{Event, Scheduler, Span, Time, hecs::World, save::Schema};
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Clone, Event, Serialize, Deserialize)]
//! enum Game {
//!     Explode,
//! }
//!
//! #[derive(Clone, Serialize, Deserialize)]
//! enum Input {
//!     DropBomb,
//! }
//!
//! let schema = Schema::<Game>::new();
//! let (mut world, mut scheduler) = (World::new(), Scheduler::new());
//! let mut recording = Recording::start(&schema, &mut world, &scheduler)?;
//!
//! let mut blasts = Vec::new();
//! for second in 1..=5 {
//!     let limit = Time::from_secs(second);
//!     while let Some(step) = recording.step_until(&mut world, &mut scheduler, limit)? {
//!         match step {
//!             Step::Input(Input::DropBomb) => {
//!                 let mut bomb = scheduler.spawn(&mut world, ());
//!                 bomb.set_after(Span::from_secs(2), Game::Explode);
//!             }
//!             Step::Event(fired) => blasts.push(fired.time),
//!             _ => {}
//!         }
//!     }
//!     match second {
//!         1 => recording.push(Input::DropBomb),
//!         4 => recording.seek(Time::ZERO),
//!         _ => {}
//!     }
//! }
//! // Once live, and once again after the seek.
//! assert_eq!(blasts, [Time::from_secs(3); 2]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! When runs that should be equal are not, an [`EventLog`] of each shows the first event at which
//! they differ. A [`SelfTest`] does that for a run that is saved and loaded along the way.

mod error;
mod keyframes;
mod log;
mod recording;
mod self_test;
mod stored;
mod system_events;

pub use error::Error;
pub use log::{Difference, EventLog, LoggedEvent};
pub use recording::{Recording, Step};
pub use self_test::{Report, SelfTest};

//! Why did this fire? A bounded record of recent events, and of which one scheduled which.
//!
//! ```
//! use hecs_desk::{Event, Scheduler, Span, hecs::World, trace::Trace};
//!
//! #[derive(Clone, Event)]
//! enum Game {
//!     Light,
//!     Explode,
//! }
//!
//! let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
//! scheduler.spawn(&mut world, ()).send(Game::Light);
//!
//! let mut trace = Trace::new(10_000);
//! while let Some(fired) = scheduler.step(&mut world)? {
//!     trace.record(&fired, &scheduler);
//!     match fired.event {
//!         Game::Light => {
//!             let mut timers = scheduler.on(&mut world, fired.entity)?;
//!             timers.set_after(Span::from_secs(3), Game::Explode);
//!         }
//!         Game::Explode => {
//!             let why: Vec<_> = trace.chain(fired.ticket).map(|entry| entry.kind).collect();
//!             assert_eq!(why, [GameKind::Explode, GameKind::Light]);
//!         }
//!     }
//! }
//!
//! // Write to a file instead, and open it in Perfetto.
//! let mut json = Vec::new();
//! trace.write_chrome(&mut json, |entity| format!("bomb {entity:?}"))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chrome;
mod ring;

pub use ring::{Cause, Entry, Trace};

//! Why did this fire? A layer that keeps the recent events, and knows which one scheduled which.
//!
//! ```
//! use hecs_desk::prelude::*;
//!
//! #[derive(Clone, Event)]
//! enum Game { Light, Explode }
//!
//! let mut sim = Sim::<Game>::new();
//! sim.add(Trace::<Game>::new(10_000));
//! sim.spawn(()).send(Game::Light);
//!
//! while let Some(fired) = sim.step()? {
//!     match fired.event {
//!         Game::Light => sim.on(fired.entity)?.set_after(Span::from_secs(3), Game::Explode),
//!         Game::Explode => {
//!             let trace = sim.layer::<Trace<Game>>().expect("it was added");
//!             let why: Vec<_> = trace.chain(fired.ticket).map(|entry| entry.kind).collect();
//!             assert_eq!(why, [GameKind::Explode, GameKind::Light]);
//!
//!             // Write to a file instead, and open it in Perfetto.
//!             let mut json = Vec::new();
//!             trace.write_chrome(&mut json, |entity| format!("{entity:?}"))?;
//!         }
//!     }
//! }
//! # Ok::<(), Error>(())
//! ```

mod chrome;
mod ring;
mod visits;

pub use ring::{Cause, Entry, Trace};

//! Shows a [`Sim`](hecs_desk::Sim) at work, in any [`egui`] host: who is visited, when and why, and what
//! it costs.
//!
//! ```
//! use hecs_desk::prelude::*;
//! use hecs_desk_inspector::{Inspector, egui};
//!
//! #[derive(Clone, Debug, Event)]
//! enum Game { Think }
//!
//! let mut sim = Sim::<Game>::new();
//! let guard = sim.spawn(()).entity();
//! sim.on(guard)?.set_every(Span::hz(10), Span::hz(10), Game::Think)?;
//!
//! let mut inspector = Inspector::new(&mut sim);
//! inspector.select(Some(guard));
//!
//! let egui = egui::Context::default(); // Your host has one.
//! for frame in 0..60 {
//!     while sim.step_until(Time::ZERO + Span::hz(60) * frame)?.is_some() {}
//!     let _ = egui.run(Default::default(), |egui| inspector.show(egui, &mut sim));
//! }
//! assert_eq!(inspector.rate(&sim, guard), Some(10.0));
//! # Ok::<(), Error>(())
//! ```
//!
//! It changes nothing in the run but the pause, the speed and the place in a recording.
//!
//! # Limits
//!
//! - Selection shows an entity's 8 innermost scripts, and plots its first 8 levels from the time that it was selected.
//!   A selected store's whole line is read in each frame.
//! - The timeline lists at most 500 busy entities, or 5,000 that a search finds. A row keeps its last 50,000 marks.
//! - Outside Selection, a script's events go by their kinds, such as `Script(Resume(0, 0))`.

// Invariants:
//
// - It uses only the library's public API, and closed it leaves nothing in the `Sim` but the user's
//   stops.
// - No frame reads the whole world. What needs all entities is a `Walk`, which takes a part in each
//   frame.

// Only `inspector`, `reader` and `watching` are generic. The panels see a `dyn Source`, so that a
// program with several event types compiles them once.
mod filter;
mod inspector;
mod look;
mod panels;
mod reader;
mod refresh;
mod source;
mod timeline;
mod tint;
mod waits;
mod walk;
mod watching;
mod why;

pub use egui;
pub use inspector::Inspector;
pub use tint::legend;

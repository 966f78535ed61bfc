//! Measures where the wall time goes: by frame, by kind of event and by entity.
//!
//! After [`Sim::set_monitor`](crate::Sim::set_monitor), the `Sim` tells a [`Monitor`] of every event
//! and frame. Counts and the time of each [`Phase`] are exact. Every event of an expensive or a rare kind is
//! timed, and a sample of the others. A `Sim` without a monitor pays nothing.
//!
//! ```
//! use hecs_desk::{monitor::Monitor, prelude::*};
//!
//! #[derive(Clone, Event)]
//! enum Game { Think }
//!
//! let mut sim = Sim::<Game>::new();
//! sim.set_monitor(Monitor::new());
//! let guard = sim.spawn(()).entity();
//! sim.on(guard)?.set_every(Span::hz(10), Span::hz(10), Game::Think)?;
//!
//! while sim.step_until(Time::from_secs(1))?.is_some() {}
//!
//! let monitor = sim.monitor().expect("it was set");
//! assert_eq!(monitor.total().events, 10);
//! assert_eq!(monitor.sampling_rate(guard, sim.now()), Some(10.0));
//! # Ok::<(), Error>(())
//! ```
//!
//! If an engine draws your frames, keep a monitor of your own, and tell it when the work changes:
//! [`event`](Monitor::event) before each handler, [`enter`](Monitor::enter) before drawing, and
//! [`end_frame`](Monitor::end_frame) after.

// Invariant: the time that is shared among untimed kinds adds up to what was measured.

mod kinds;
mod meter;
mod rates;
mod sampler;
mod usage;

pub use kinds::{KindCost, pending_by_kind};
pub use meter::Monitor;
pub use usage::{Phase, Usage};

//! Measures where the wall time goes: by frame, by kind of event and by entity.
//!
//! A [`Monitor`] reads no clock and hooks into nothing, so a loop without one pays nothing. A
//! [`Runner`](crate::realtime::Runner) feeds one for you after
//! [`set_monitor`](crate::realtime::Runner::set_monitor). In a loop of your own, tell it when the
//! work changes:
//!
//! ```
//! use hecs_desk::monitor::{Monitor, Phase};
//! use hecs_desk::{Event, Scheduler, Span, Time, hecs::World};
//! use std::time::Instant;
//!
//! #[derive(Clone, Event)]
//! enum Game { Think }
//!
//! let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
//! let mut timers = scheduler.spawn(&mut world, ());
//! timers.set_every(Span::hz(10), Span::hz(10), Game::Think)?;
//! let guard = timers.entity();
//!
//! let (mut monitor, clock) = (Monitor::new(), Instant::now());
//! for frame in 1..=60 {
//!     let limit = Time::ZERO + Span::hz(60) * frame;
//!     while let Some(fired) = scheduler.step_until(&mut world, limit)? {
//!         monitor.event(&fired, clock.elapsed());
//!         // Handle the event.
//!     }
//!     monitor.enter(Phase::Draw, clock.elapsed());
//!     // Draw.
//!     monitor.end_frame(clock.elapsed());
//! }
//!
//! assert_eq!(monitor.total().events, 10);
//! assert_eq!(monitor.sampling_rate(guard, scheduler.now()), Some(10.0));
//! # Ok::<(), hecs_desk::Error>(())
//! ```

mod kinds;
mod meter;
mod rates;
mod usage;

pub use kinds::{KindCost, pending_by_kind};
pub use meter::Monitor;
pub use usage::{Phase, Usage};

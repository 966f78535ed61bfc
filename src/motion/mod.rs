//! Exact positions between samples, and the times at which things meet.
//!
//! A [`Motion`] holds a position, a velocity and an acceleration as of some time. A frame, or
//! another object, reads the position at any instant without visiting its entity, which needs an
//! event only when its course changes.
//!
//! ```
//! use hecs_desk::prelude::*;
//!
//! #[derive(Clone, Event)]
//! enum Game { Land }
//!
//! let mut sim = Sim::<Game>::new();
//! let ball = Motion::new(sim.now(), [0.0, 20.0], [3.0, 0.0]).with_acceleration([0.0, -10.0]);
//! assert_eq!(ball.position_at(Time::from_secs(1)), [3.0, 15.0]);
//!
//! let landing = ball.reaches_plane(sim.now(), [0.0, 0.0], [0.0, 1.0]);
//! sim.spawn((ball,)).set_at(landing.unwrap_or(Time::NEVER), Game::Land);
//! assert_eq!(sim.step()?.map(|fired| fired.time), Some(Time::from_secs(2)));
//! # Ok::<(), Error>(())
//! ```
//!
//! A `Motion` knows only the times that you give it, so [`Sim::set_rate`](crate::Sim::set_rate) slows
//! it only if those are the entity's [own](crate::Scheduled::clock).
//!
//! Vectors go in as anything that converts to `[f64; N]`, as those of glam, nalgebra and mint do,
//! and come out as arrays. Only `+ - * /` and square roots are used, so every platform gives the
//! same bits.

#[cfg(feature = "serde")]
mod array_serde;
mod course;
pub(crate) mod predict;
mod vector;

pub use course::Motion;

//! Lets each object choose how often it is sampled.
//!
//! A [`Sampling`] component states an object's criterion. In its handler, the object says what it
//! is doing as an [`Activity`], and gets its next event, or none if it is at rest.
//!
//! ```
//! use hecs_desk::{prelude::*, sampling::Activity};
//!
//! #[derive(Clone, Event)]
//! enum Game { Sample }
//!
//! let mut sim = Sim::<Game>::new();
//! for speed in [0.0, 1.0, 50.0] {
//!     let motion = Motion::<2>::new(Time::ZERO, [0.0, 0.0], [speed, 0.0]);
//!     let sampling = Sampling::position_error(0.5)?;
//!     let mut timers = sim.spawn((motion, sampling));
//!     sampling.schedule(&mut timers, Activity::of(&motion, Time::ZERO), Game::Sample);
//! }
//!
//! while let Some(fired) = sim.step_until(Time::from_secs(1))? {
//!     let (mut timers, (motion, sampling)) =
//!         sim.on_query::<(&mut Motion<2>, &Sampling)>(fired.entity)?;
//!     motion.advance(fired.time);
//!     sampling.schedule(&mut timers, Activity::of(motion, fired.time), Game::Sample);
//! }
//! assert_eq!(sim.scheduler().world_events(), 0 + 2 + 100);
//! # Ok::<(), hecs_desk::Error>(())
//! ```

mod activity;
mod criterion;
mod policy;
mod stagger;

pub use activity::Activity;
pub use policy::Sampling;
pub use stagger::stagger;

//! Lets each object choose how often it is sampled.
//!
//! A [`Sampling`] component states an object's criterion. In its handler, the object says what it
//! is doing as an [`Activity`], and gets its next event, or none if it is at rest.
//!
//! ```
//! use hecs_desk::sampling::{Activity, Sampling};
//! use hecs_desk::{Event, Scheduler, Time, hecs::World, motion::Motion};
//!
//! #[derive(Clone, Event)]
//! enum Game { Sample }
//!
//! let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
//! for speed in [0.0, 1.0, 50.0] {
//!     let motion = Motion::<2>::new(Time::ZERO, [0.0, 0.0], [speed, 0.0]);
//!     let sampling = Sampling::position_error(0.5)?;
//!     let mut timers = scheduler.spawn(&mut world, (motion, sampling));
//!     sampling.schedule(&mut timers, Activity::of(&motion, Time::ZERO), Game::Sample);
//! }
//!
//! while let Some(fired) = scheduler.step_until(&mut world, Time::from_secs(1))? {
//!     let (mut timers, (motion, sampling)) =
//!         scheduler.on_query::<(&mut Motion<2>, &Sampling)>(&mut world, fired.entity)?;
//!     motion.advance(fired.time);
//!     sampling.schedule(&mut timers, Activity::of(motion, fired.time), Game::Sample);
//! }
//! assert_eq!(scheduler.world_events(), 0 + 2 + 100);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod activity;
mod criterion;
mod error;
mod policy;
mod stagger;

pub use activity::Activity;
pub use error::Error;
pub use policy::Sampling;
pub use stagger::stagger;

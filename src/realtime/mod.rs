//! Runs a simulation against the wall clock: pacing, frames, overload, sleeping and input.
//!
//! [`Runner::step`] takes the place of [`Scheduler::step`](crate::Scheduler::step) in your loop.
//! It returns each event once its time has come, and sleeps in between.
//!
//! ```
//! use hecs_desk::realtime::{FrameRate, Runner};
//! use hecs_desk::{Event, Scheduler, Span, hecs::World};
//!
//! #[derive(Clone, Event)]
//! enum Game {
//!     Explode,
//!     #[event(system)]
//!     Render,
//! }
//!
//! let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
//! scheduler.spawn(&mut world, ()).set_after(Span::from_millis(50), Game::Explode);
//!
//! let mut runner = Runner::new();
//! runner.set_frames(world.spawn(()), Game::Render, FrameRate::adaptive(15, 60)?)?;
//!
//! while let Some(fired) = runner.step(&mut world, &mut scheduler)? {
//!     match fired.event {
//!         Game::Explode => runner.stop(),
//!         Game::Render => { /* draw the world as of `fired.time`, then read the keys */ }
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Without [`Runner::set_frames`] the same loop is a headless server, which sleeps until the next
//! event or the next message from a [`Sender`].
//!
//! # When the machine is too slow
//!
//! No world event is ever skipped. These give way instead, in this order:
//!
//! 1. Frames, down to the floor of the [`FrameRate`].
//! 2. The sampling rates of the objects that opted in, if you called [`Runner::shed_load`].
//! 3. The speed. The game runs slower than the wall clock, still draws and takes input, and
//!    [`Status::overloaded`] says so.

mod clock;
mod deadline;
mod driver;
mod error;
mod frame_rate;
mod frames;
mod load;
mod pace;
#[cfg(feature = "save")]
mod recording;
mod runner;
mod sender;
mod status;
#[cfg(not(target_family = "wasm"))]
mod system_clock;

pub use clock::{Clock, ManualClock, SecondsClock};
pub use driver::Driver;
pub use error::Error;
pub use frame_rate::FrameRate;
pub use load::Load;
pub use runner::Runner;
pub use sender::{SendError, Sender};
pub use status::Status;

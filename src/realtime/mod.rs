//! Runs a simulation against the wall clock: pacing, frames, overload, sleeping and input.
//!
//! After [`Sim::real_time`](crate::Sim::real_time), which has an example, a step returns each event
//! once its time has come, and sleeps in between. Frames are a system event, at a [`FrameRate`].
//! After [`Sim::real_time_headless`](crate::Sim::real_time_headless) there are none, as in a server,
//! and a step sleeps until the next event or the next message from a [`Sender`].
//!
//! | To | Use |
//! | --- | --- |
//! | pause, or change the speed | [`Sim::pause`](crate::Sim::pause), [`Sim::set_speed`](crate::Sim::set_speed) |
//! | make up time offline, or after a suspend | [`Sim::fast_forward`](crate::Sim::fast_forward), [`Runner::make_up_to`] |
//! | run in a browser, or inside an engine's loop | [`Sim::set_clock`](crate::Sim::set_clock) with a [`SecondsClock`] |
//! | time a menu or a connection, even while paused | [`Sim::on_wall`](crate::Sim::on_wall) |
//! | test without sleeping | [`ManualClock`] |
//! | draw less while nothing moves | [`Runner::set_animating`] |
//! | see how the run keeps up | [`Runner::status`] |
//!
//! # When the machine is too slow
//!
//! No world event is ever skipped. These give way instead, in this order:
//!
//! 1. Frames, down to the floor of the [`FrameRate`].
//! 2. The sampling rates of the objects that opted in, if you called [`Runner::shed_load`].
//! 3. The speed. The game runs slower than the wall clock, still draws and takes input, and
//!    [`Status::overloaded`] says so.

// Invariants:
//
// - Only `system_clock.rs` reads the system's clock or sleeps.
// - A round collects input, reads the clock, catches up, delivers the input, and draws, so no input
//   is stamped before it came.
// - The runner fires no event. It tells the step how far to go, and gives all input to the `Sim`,
//   which is what makes a run recordable.

mod calls;
mod clock;
mod deadline;
mod frame_rate;
mod frames;
mod load;
mod pace;
mod runner;
mod sender;
mod status;
#[cfg(not(target_family = "wasm"))]
mod system_clock;
mod target;
mod wall_timers;

pub use clock::{ManualClock, SecondsClock, WallClock};
pub use frame_rate::FrameRate;
pub use load::Load;
pub use runner::Runner;
pub use sender::{SendError, Sender};
pub use status::Status;
pub use wall_timers::WallTimers;

//! Discrete-event simulation on the hecs ECS.

// Lets `#[derive(Event)]` name this crate from inside it.
extern crate self as hecs_desk;

mod calendar;
mod error;
mod event;
mod pacer;
mod scale;
mod scheduled;
mod scheduler;
mod ticket;
mod time;

#[doc(hidden)]
#[path = "nesting.rs"]
pub mod __nesting;

#[cfg(feature = "contact")]
pub mod contact;
pub mod monitor;
pub mod motion;
#[cfg(feature = "queueing")]
pub mod queueing;
pub mod realtime;
#[cfg(feature = "save")]
pub mod replay;
pub mod sampling;
#[cfg(feature = "save")]
pub mod save;
#[cfg(feature = "trace")]
pub mod trace;

pub use error::Error;
pub use event::{Event, Fired, Has};
pub use hecs;
#[cfg(feature = "derive")]
pub use hecs_desk_macros::Event;
pub use pacer::Pacer;
pub use scheduled::{Pending, Scheduled};
pub use scheduler::{Checkpoint, Scheduler, Timers};
pub use ticket::Ticket;
pub use time::{Span, TICKS_PER_SECOND, Time};

//! Discrete-event simulation on the hecs ECS.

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

pub use hecs;

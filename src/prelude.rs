//! What a game needs: `use hecs_desk::prelude::*;`.

pub use hecs::{Entity, World};

#[cfg(feature = "contact")]
pub use crate::contact::{self, Body, Contact, ContactEvent, Shape, Space};
pub use crate::flow::{self, Flow, FlowEvent};
pub use crate::motion::Motion;
#[cfg(feature = "queueing")]
pub use crate::queueing::{self, Notice, QueueEvent};
pub use crate::realtime::{FrameRate, SecondsClock};
pub use crate::sampling::Sampling;
#[cfg(feature = "save")]
pub use crate::save::Schema;
pub use crate::sleep::{self, ClockEvent, Level};
pub use crate::store::{self, Missed, Store};
#[cfg(feature = "trace")]
pub use crate::trace::Trace;
pub use crate::{Error, Event, Fired, Layer, Scheduled, Sim, Span, Ticket, Time, Timers};
#[cfg(feature = "script")]
pub use crate::{script, script::ScriptEvent};

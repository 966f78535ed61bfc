//! Passengers go through four stations, whose queues are plotted beside the values from theory.

mod floor;
mod model;
mod plan;
mod plots;
mod theory;
mod view;

pub use model::{Terminal, TerminalEvent};
pub use view::QueuesView;

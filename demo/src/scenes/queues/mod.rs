//! Passengers go through four stations, whose queues are plotted beside the values from theory.

mod floor;
mod model;
mod plan;
mod plots;
#[cfg(test)]
mod tests;
mod theory;
mod view;

pub use view::QueuesView;

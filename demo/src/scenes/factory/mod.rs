//! Production lines whose machines sleep while they are starved or blocked.
//!
//! `sleeping` runs the factory with this crate, and `polling` runs the same `parts` in a frame loop.

mod art;
mod census;
mod floor;
mod links;
mod model;
mod parts;
mod polling;
mod sleeping;
mod status;
mod switching;
#[cfg(test)]
mod tests;
mod upgrade;
mod view;

pub use model::{Factory, FactoryEvent};
pub use view::FactoryView;

//! Hard discs that all start at one speed, and knock each other into Maxwell's distribution.

pub mod model;
mod speeds;
mod view;

pub use view::GasView;

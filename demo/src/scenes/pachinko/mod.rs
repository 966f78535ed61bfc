//! Marbles fall through pins and past a moving paddle into cups, where they sleep.

pub mod board;
pub mod model;
#[cfg(test)]
mod tests;
mod view;

pub use view::PachinkoView;

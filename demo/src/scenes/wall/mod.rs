//! A ball and a missile reach a wall within one frame, under a frame loop and under events.

mod model;
#[cfg(test)]
mod tests;
mod view;

pub use view::WallView;

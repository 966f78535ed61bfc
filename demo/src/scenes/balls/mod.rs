//! Balls that bounce in a box, lose energy and come to rest. Each picks its own next sampling time.

mod model;
mod physics;
mod room;
#[cfg(test)]
mod tests;
mod view;

pub use view::BallsView;

//! Balls that bounce in a box, lose energy and come to rest. Each picks its own next sampling time.

mod model;
mod physics;
mod room;
mod view;

pub use model::{BallEvent, Balls};
pub use view::BallsView;

//! Drawing in world coordinates: a camera, a painter that batches shapes into a few meshes, and the colours.

mod camera;
mod painter;
pub mod palette;

pub(crate) use camera::Camera;
pub use camera::{Bounds, Point, polar};
pub use painter::Painter;
pub(crate) use painter::disc_texture;

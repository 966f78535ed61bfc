//! The plug-in interface: a scene is a [`Model`], which runs headless, and a [`View`], which only reads it.
//!
//! To add a scene, write both in `scenes/NAME/` and list the view in `scenes/mod.rs`. The shell then gives it
//! the command line, pacing, the visualizer, the console, saving, replay and the scrub bar.

mod frame;
mod model;
mod order;
mod report;
mod slider;
mod view;

pub use frame::Frame;
pub(crate) use model::Screen;
pub use model::{Loop, Message, Model, Setup, Shell, ShellKind, get, only};
pub(crate) use order::{Order, Request};
pub use report::Report;
pub(crate) use slider::slider;
pub use view::{Input, Marker, View};

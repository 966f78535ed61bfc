//! The plug-in interface: a scene is a [`Model`], which runs headless, and a [`View`], which only reads it.
//!
//! To add a scene, write both in `scenes/NAME/` and list the view in `scenes/mod.rs`. The shell then gives it
//! the command line, pacing, the visualizer, the console, saving, replay and the scrub bar.

mod model;
mod slider;
mod view;

pub(crate) use model::Screen;
pub use model::{Loop, Message, Model, Report, Setup, Shell, ShellKind, only};
pub(crate) use slider::slider;
pub(crate) use view::Wishes;
pub use view::{Actions, Frame, FrameCost, Input, Place, View};

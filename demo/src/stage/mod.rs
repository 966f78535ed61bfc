//! A scene's `Sim`, model and view behind one trait. Only this is compiled for each scene.

mod echo;
mod interface;
mod staged;

pub(crate) use interface::{Call, Cue, Focus, Origin, Pace, Request, Scene, Stage, State};
pub(crate) use staged::scene;

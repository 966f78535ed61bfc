//! The scenes. Each is a model and a view; see [`crate::scene`].

pub mod balls;

use crate::registry::Entry;

/// In the order of the picker. The first is the default.
pub(crate) const SCENES: &[Entry] = &[Entry::of::<balls::BallsView>()];

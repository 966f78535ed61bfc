//! A chain of messages: from a key to the player, the gun, a bullet and its target.

mod model;
#[cfg(test)]
mod tests;
mod view;

pub use view::ChainView;

//! A tower defence in which nothing polls. Towers sleep until a sensor wakes them, creeps are visited at
//! corners, shots when they hit, and frost slows a creep by slowing its clock.
//!
//! The map is a grid of valleys in one contact space. The first is the user's; a built-in player holds each
//! of the others, and the first too until the user takes it.

mod creeps;
mod event;
mod map;
mod model;
mod orders;
mod player;
mod puff;
mod rules;
mod shots;
#[cfg(test)]
mod tests;
mod towers;
mod valley;
mod view;

pub use view::DefenceView;

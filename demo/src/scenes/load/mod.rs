//! Ever more balls in a wind, under each loop in turn, with plots of what that costs.

mod course;
mod model;
mod plots;
mod readings;
#[cfg(test)]
mod tests;
mod view;
mod wind;

pub use view::LoadView;

//! A faucet that costs nothing once it is off, and two missiles whose fates differ by 8 ms.

mod model;
#[cfg(test)]
mod tests;
mod view;

pub use view::FaucetView;

//! The scenes. Each is a model and a view; see [`crate::scene`].

pub mod balls;
pub mod chain;
pub mod defence;
pub mod faucet;
pub mod gas;
pub mod load;
pub mod queues;
#[cfg(test)]
mod trial;
pub mod wall;

use crate::registry::Entry;

/// In the order of the picker. The first is the default.
pub(crate) const SCENES: &[Entry] = &[
    Entry::of::<balls::BallsView>(),
    Entry::of::<chain::ChainView>(),
    Entry::of::<faucet::FaucetView>(),
    Entry::of::<wall::WallView>(),
    Entry::of::<load::LoadView>(),
    Entry::of::<queues::QueuesView>(),
    Entry::of::<gas::GasView>(),
    Entry::of::<defence::DefenceView>(),
];

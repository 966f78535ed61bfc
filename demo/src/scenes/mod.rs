//! The scenes. Each is a model and a view; see [`crate::scene`].

pub mod balls;
pub mod chain;
pub mod defence;
pub mod factory;
pub mod faucet;
pub mod gas;
pub mod load;
pub mod pachinko;
pub mod queues;
#[cfg(test)]
mod trial;
pub mod wall;

use crate::stage::{Scene, scene};

/// In the order of the picker. The first is the default.
pub(crate) const SCENES: &[Scene] = &[
    scene::<balls::BallsView>(),
    scene::<chain::ChainView>(),
    scene::<faucet::FaucetView>(),
    scene::<wall::WallView>(),
    scene::<load::LoadView>(),
    scene::<queues::QueuesView>(),
    scene::<gas::GasView>(),
    scene::<factory::FactoryView>(),
    scene::<pachinko::PachinkoView>(),
    scene::<defence::DefenceView>(),
];

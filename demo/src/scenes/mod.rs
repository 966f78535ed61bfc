//! The scenes. Each is a model and a view; see [`crate::scene`].
//!
//! A new scene is a folder here and one line in the list below. The shell then gives it the
//! console, the visualizer and every option, and the tests of frame rates, saving, replay and
//! scrubbing cover it. Its event type nests the shell's: `#[event(nested)] Shell(Shell)`. `balls`
//! is a whole example, and `gas` one with a layer.

pub mod balls;
#[cfg(feature = "all-scenes")]
pub mod chain;
#[cfg(feature = "all-scenes")]
pub mod defence;
#[cfg(feature = "all-scenes")]
pub mod factory;
#[cfg(feature = "all-scenes")]
pub mod faucet;
#[cfg(feature = "all-scenes")]
pub mod gas;
#[cfg(feature = "all-scenes")]
pub mod load;
#[cfg(feature = "all-scenes")]
pub mod pachinko;
#[cfg(feature = "all-scenes")]
pub mod queues;
#[cfg(test)]
mod trial;
#[cfg(feature = "all-scenes")]
pub mod wall;

use crate::any_sim::{Scene, scene};

/// In the order of the picker. The first is the default.
pub(crate) const SCENES: &[Scene] = &[
    scene::<balls::BallsView>(),
    #[cfg(feature = "all-scenes")]
    scene::<chain::ChainView>(),
    #[cfg(feature = "all-scenes")]
    scene::<faucet::FaucetView>(),
    #[cfg(feature = "all-scenes")]
    scene::<wall::WallView>(),
    #[cfg(feature = "all-scenes")]
    scene::<load::LoadView>(),
    #[cfg(feature = "all-scenes")]
    scene::<queues::QueuesView>(),
    #[cfg(feature = "all-scenes")]
    scene::<gas::GasView>(),
    #[cfg(feature = "all-scenes")]
    scene::<factory::FactoryView>(),
    #[cfg(feature = "all-scenes")]
    scene::<pachinko::PachinkoView>(),
    #[cfg(feature = "all-scenes")]
    scene::<defence::DefenceView>(),
];

//! The contact layer, through its public API.
#![cfg(feature = "contact")]

mod all_pairs;
mod cases;
mod collapse;
mod despawning;
mod gas;
mod handlers;
mod jams;
mod mayhem;
mod queries;
mod rates;
mod refusals;
mod released;
mod rig;
#[cfg(feature = "save")]
mod saving;
mod sensors;
mod walls;

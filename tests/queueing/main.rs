//! Queueing networks, against published traces, theory and invariants.
#![cfg(feature = "queueing")]

mod changes;
mod disciplines;
mod distributions;
mod listener;
mod memory;
mod properties;
mod refusals;
mod reports;
#[cfg(feature = "save")]
mod saving;
mod stocks;
mod stored;
mod theory;
mod timeline;
mod traces;

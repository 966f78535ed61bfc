//! Queueing networks, against published traces, theory and invariants.

mod changes;
mod despawning;
mod disciplines;
mod distributions;
mod edited;
mod listener;
mod memory;
mod portable;
mod priorities;
mod properties;
mod rates;
mod refusals;
mod reports;
mod room;
mod saving;
mod stocks;
mod stored;
mod theory;
mod timeline;
mod traces;

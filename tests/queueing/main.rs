//! Queueing networks, against published traces, theory and invariants.

mod changes;
mod clocks;
mod despawning;
mod disciplines;
mod distributions;
mod edited;
mod game;
mod listener;
mod memory;
mod portable;
mod priorities;
mod properties;
mod rates;
mod refusals;
mod reports;
mod rig;
mod room;
mod saving;
mod stocks;
mod theory;
mod traces;

type Fallible<T = ()> = Result<T, hecs_desk::Error>;

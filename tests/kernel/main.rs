//! The kernel through its public API. A module on a rule of the guide names it in its first line.

mod access;
mod cancelling;
mod clocks;
mod copies;
mod cost;
mod failures;
mod fingerprint;
mod order;
mod pacer;
mod pitfalls;
mod random;
mod reading;
mod rig;
mod saving;
mod source;
mod stalls;
mod stored;
mod time;
mod timing;

//! Sampling, motion, the monitor and the real-time runner. All clocks are fake but in `threads`.

mod fingerprint;
mod frames;
mod input;
mod monitor;
mod motion;
mod pacing;
mod recording;
mod rig;
mod sampling;
mod shedding;
mod stored;
mod threads;

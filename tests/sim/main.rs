//! `Sim` and its layers, alone and all together.

mod cohorts;
mod direct;
mod errors;
mod fast_forward;
mod game;
mod layers;
mod old_handles;
mod outside;
mod queues;
mod recording;
mod removals;
mod rig;
mod saving;
mod sleep;
mod speed;
mod step_with;
mod stores;
mod wall_timers;

type Outcome<T = ()> = Result<T, hecs_desk::Error>;

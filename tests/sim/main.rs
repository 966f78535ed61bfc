//! `Sim` and its layers, alone and all together.

mod bodies;
mod cohorts;
mod errors;
mod game;
mod layers;
mod outside;
mod queues;
mod rig;
mod saving;
mod seeking;
mod sleep;
mod stations;
mod wall_timers;

type Outcome<T = ()> = Result<T, hecs_desk::Error>;

//! The world file and regions: each rule of the manual's page, and the example under real kills.

mod bad_files;
mod journal;
mod outpost;
mod regions;
mod rig;
mod stored_regions;

type Outcome<T = ()> = Result<T, hecs_desk::Error>;

//! The inspector in an `egui::Context` with no window, used through clicks and read through its texts.

mod controls;
mod crowd;
mod layout;
mod reading;
mod rewinding;
mod rig;
mod sleepers;
mod watching;
mod why;

type Outcome = Result<(), hecs_desk::Error>;

//! `#[derive(Event)]` for hecs-desk.

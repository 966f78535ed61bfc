//! Saving, replaying, finding desyncs and tracing, as a user of the crate does them.

mod autosave;
mod bad_saves;
mod compared;
mod desync;
mod edited_numbers;
mod files;
mod fixtures;
mod game;
mod growth;
mod header;
mod hecs;
mod inputs;
mod json_tools;
mod mutation;
mod read_back;
mod replay;
mod rollback;
mod snapshots;
mod trace;
mod updates;
mod values;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

//! The tests that depend on how JSON numbers are read. `.ci/run` builds just these a second time,
//! with serde_json's `arbitrary_precision`.

mod fixtures;
#[allow(dead_code, reason = "the other tests use the rest")]
mod game;
mod read_back;
mod values;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

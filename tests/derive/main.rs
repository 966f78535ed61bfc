//! What `#[derive(Event)]` writes. Its error messages are tested in the macros package.

mod keys;
mod nesting;
mod plain;
pub mod quiet;

//! Checked by the compiler: the generated code raises no lint and relies on no name in scope.

#![no_implicit_prelude]
#![forbid(
    missing_docs,
    missing_debug_implementations,
    missing_copy_implementations
)]
#![forbid(
    dead_code,
    unused_imports,
    unused_variables,
    unreachable_patterns,
    unreachable_code
)]
#![forbid(
    non_local_definitions,
    private_interfaces,
    unreachable_pub,
    unused_braces
)]
#![deny(warnings, unused_qualifications, clippy::pedantic, clippy::nursery)]

use ::hecs_desk::Event;

/// Has a variant of every form.
#[derive(Clone, Copy, Debug, Event)]
#[non_exhaustive]
pub enum Outer {
    /// Has no fields.
    Unit,
    /// Has a priority.
    #[event(priority = 1)]
    Tuple(u8),
    /// Has a key.
    Keyed(#[event(key)] u8, u8),
    /// Has only keys.
    Named {
        /// A key.
        #[event(key)]
        slot: u8,
    },
    /// Is nested.
    #[event(nested)]
    Inner(Inner),
    /// Is nested, and cannot happen.
    #[event(nested)]
    Nothing(Nothing),
    /// Is on its way out.
    #[deprecated]
    Old,
    #[doc(hidden)]
    Secret,
}

/// A struct.
#[derive(Clone, Copy, Debug, Event)]
pub struct Inner;

/// A struct with a key.
#[derive(Clone, Copy, Debug, Event)]
pub struct Keyed(#[event(key)] pub u8);

/// Has no variants.
#[derive(Clone, Copy, Debug, Event)]
pub enum Nothing {}

//! Lets `#[derive(Event)]` name the kind of a nested event. Not part of the API.
//!
//! The derive has to write `impl From<InnerKind> for OuterKind`. If `Inner` comes from another
//! crate, the overlap check will not look into `<Inner as Event>::Kind`, and takes the impl for a
//! possible `From<OuterKind>`. It does look into a trait that has a local type among its
//! parameters, and it evaluates constants. So a constant from [`Probe`] picks a [`Route`] to the
//! same type that the check can follow.

use std::marker::PhantomData;

use crate::Event;

const BY_HAND: u8 = 0;
const DERIVED: u8 = 1;
const OWN_KIND: u8 = 2;

/// Written by the derive for every `Outer`.
pub trait Derived<Outer> {
    /// The same as [`Event::Kind`].
    type Kind;
}

/// Has each constant of its own where the bound holds, and else that of [`Otherwise`].
#[derive(Debug)]
pub struct Probe<Inner>(PhantomData<Inner>);

impl<Inner: Derived<()>> Probe<Inner> {
    /// The event is derived.
    pub const DERIVED: u8 = DERIVED;
}

impl<Inner: Event<Kind = Inner>> Probe<Inner> {
    /// The event is its own kind.
    pub const OWN_KIND: u8 = OWN_KIND;
}

/// The constants of a [`Probe`] whose bounds fail.
pub trait Otherwise {
    /// The event is not derived.
    const DERIVED: u8 = BY_HAND;
    /// The event is not its own kind.
    const OWN_KIND: u8 = BY_HAND;
}

impl<Inner> Otherwise for Probe<Inner> {}

/// Leads from the outer kind to the kind of `Inner`.
pub trait Route<Inner, const HOW: u8> {
    /// The same as [`Event::Kind`].
    type Kind;
}

impl<Outer, Inner: Event> Route<Inner, BY_HAND> for Outer {
    type Kind = Inner::Kind;
}

impl<Outer, Inner: Derived<Outer>> Route<Inner, DERIVED> for Outer {
    type Kind = Inner::Kind;
}

impl<Outer, Inner> Route<Inner, OWN_KIND> for Outer {
    type Kind = Inner;
}

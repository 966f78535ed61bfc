//! Stores: chests, piles, beds and parking places, each with its own line of those who wait.
//!
//! | The game says | Call |
//! | --- | --- |
//! | "Take one, now or when there is one." | [`Sim::take`], [`Sim::put`] |
//! | "Two iron and one coal, or nothing." | [`Sim::take_all`] |
//! | "That bed is mine until I say." | [`Sim::claim`], [`Sim::release`] |
//! | "From here to there, within a minute, ahead of the others." | [`Sim::request`] |
//! | "Only if it can be done at once." | [`Sim::request_now`] |
//! | "The player has emptied it." | [`Sim::set_count`], [`Sim::set_capacity`] |
//!
//! Add the [`layer()`] first. When a request's event fires, the deal is done. The manual's page on stores has
//! the rules of the line.
//!
//! A request has from 1 to 256 parts. One on a single store costs the same however long the line is. Serving also
//! looks at each request ahead that waits on another store, and an entity's own requests and claims are searched
//! one by one. A store that came through `World::spawn` or `insert`, and was never used, spills nothing after a
//! plain `World::despawn`.
//!
//! [`Sim::take`]: crate::Sim::take
//! [`Sim::put`]: crate::Sim::put
//! [`Sim::take_all`]: crate::Sim::take_all
//! [`Sim::claim`]: crate::Sim::claim
//! [`Sim::release`]: crate::Sim::release
//! [`Sim::request`]: crate::Sim::request
//! [`Sim::request_now`]: crate::Sim::request_now
//! [`Sim::set_count`]: crate::Sim::set_count
//! [`Sim::set_capacity`]: crate::Sim::set_capacity

// Invariants:
// - A request is one marked timer of its asker's, so the kernel notes its loss or its holding.
// - Serving only reserves. Counts change as the event fires, so a cancel has nothing to undo.
// - Counts and each asker's `Deals` are the truth. Lines and reserved sums follow from them, and are not saved.
// - Serving one request never lets another go, so one pass in order of turn serves all that can be.

mod books;
mod calls;
mod component;
mod deals;
mod ending;
mod layer;
mod line;
#[cfg_attr(not(feature = "script"), expect(dead_code))]
mod parked;
mod request;
mod serve;
mod view;

pub use self::component::{Amount, Good, Store};
#[cfg(feature = "save")]
pub(crate) use self::deals::Deals;
pub use self::layer::{Stores, layer};
pub use self::request::{Missed, Request};
pub use self::view::{Deal, DealState};
#[cfg(feature = "script")]
pub(crate) use self::{
    deals::{OUTCOMES, Outcome, Scope},
    layer::{check_present, firing, open},
    line::Side,
    parked::{Parked, Tried},
};

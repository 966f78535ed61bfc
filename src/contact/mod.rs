//! Exact contact between moving discs, walls, polygons and sensors in two dimensions, with no
//! sweep over the world.
//!
//! A [`Body`] moves on a line or a parabola, so the instant at which it next meets something can be
//! worked out and scheduled. Nothing runs in between. When the instant comes, the [layer](layer())
//! tells you of a [`Contact`], and you decide what it means: a bounce, damage, a despawn or nothing.
//!
//! ```
//! use hecs_desk::{contact::dvec2, prelude::*};
//!
//! #[derive(Clone, Event)]
//! enum Game { Touched(Contact), #[event(nested)] Contact(ContactEvent) }
//!
//! let mut sim = Sim::<Game>::new();
//! sim.add(contact::layer(Game::Touched));
//! Space::new(sim.world_mut(), dvec2(0.0, 0.0), dvec2(10.0, 10.0), 10)?;
//! sim.contact()?.spawn(Shape::wall(dvec2(10.0, 0.0), dvec2(10.0, 10.0)), ())?;
//! let ball = Shape::disc(dvec2(5.0, 5.0), 1.0).velocity(dvec2(2.0, 0.0));
//! let ball = sim.contact()?.spawn(ball, ())?;
//!
//! while let Some(fired) = sim.step_until(Time::from_secs(3))? {
//!     if let Game::Touched(Contact::Hit(hit)) = fired.event {
//!         assert_eq!(fired.time, Time::from_secs(2));
//!         sim.contact()?.bounce(hit, 1.0)?;
//!     }
//! }
//! let position = sim.world().get::<&Body>(ball)?.position(sim.now());
//! assert!(position.distance(dvec2(7.0, 5.0)) < 1e-12);
//! # Ok::<(), Error>(())
//! ```
//!
//! [`Bodies`] adds, changes and finds bodies, which a [`Shape`] describes.
//!
//! # How it works
//!
//! Each moving body has one pending event: its next contact, or its crossing into another cell of
//! the grid. An occupied sensor has one more, every 100 ms, which `Shape::roll_call` can turn off.
//! Both have priority 100, so at one instant contacts come before your own events. A prediction is
//! made again when its event fires, and reported only if it still holds.
//!
//! The grid has levels, each with cells twice as wide as the last, and a body is filed on the first
//! that fits it. A large body pays for the small ones around it at each of its own events; at rest
//! it has none. So give `Space::new` a count that suits the crowded parts.
//!
//! The layer lists its own components for saving. After a load `Space::find` gives the space, and
//! the run goes on exactly as the original does, in the browser too. A world that was loaded without
//! a `Sim` has whole bodies only once the layer is added.
//!
//! # Sliding and sleeping
//!
//! A disc that accelerates would bounce infinitely often. So it settles, by heights that are shares
//! of its radius:
//!
//! | the disc | then |
//! | --- | --- |
//! | would hop less than 0.1% off a flat face, still or moving | slides along it, with no hits, and flies off its end |
//! | is pressed to a disc or a corner | rolls off in hops of up to 0.1%, each a hit, which it pays for with its own speed |
//! | is pinched between a corner and a roof | slides along the roof until it has room |
//! | bounces too slowly to rise 2%, on two supports | sleeps, with no event |
//!
//! There is no friction, but discs in a pile or against a wall hold as if there were. A contact between two
//! ticks fires on the later one, and the bounce is worked out at the exact instant.
//!
//! # Limits
//!
//! | what | limit |
//! | --- | --- |
//! | coordinates | up to 10¹² in size; keep them under a million radii, or rounding blurs what counts as touching |
//! | radius, range, length of a wall | 10⁻⁹ to 10¹² |
//! | velocity, acceleration | up to 10⁹ along each axis; between discs, keep it under a million radii a second |
//! | mass | 10⁻³⁰ to 10³⁰, or infinite |
//! | corners of a polygon | 3 to 12 |
//! | a space that wraps | walls lie inside it, a polygon fits in it, a radius is at most a quarter of its shorter side, and a cast ends after 1,000 such sides |
//! | bodies that a grid is sized for | 2²⁴ |
//!
//! A visit to a sensor that begins and ends within one tick is not reported. A space uses about 130 bytes for
//! each entity id up to that of its highest body.

// Invariants:
//
// - `Body` and `Grid` are the truth, with `Extra` and `Wrap` for what their stored forms lack. A
//   `Body` holds a copy of its `Extra`, which the layer gives back to it after a load. The index is
//   rebuilt on load and may hold dead bodies, so no result may depend on those or on the order
//   within a cell.
// - If two bodies will meet before either leaves its cell, one has an event by then. A prediction
//   depends on the two courses alone, and is made again when its event fires.
// - Two bodies with no `Extra` are *plain*, and go through `predict.rs`, whose every bit is
//   released. The rest use `approach.rs`.
// - Whatever changes a course calls `settle` for that body, and `wake` for the discs that rest on
//   it.
// - A sensor's `Outlook` gives just what a new search would, so every change to a figure, cell or
//   link must be noted.

mod agenda;
mod approach;
mod bodies;
mod body;
mod bounce;
mod cast;
mod cells;
mod course;
mod error;
mod event;
mod extra;
mod figure;
#[cfg(test)]
mod growth;
mod guard;
mod handle;
mod hit;
mod hull;
mod index;
mod layer;
mod layout;
mod linking;
mod links;
mod masks;
mod outlook;
mod planner;
mod predict;
mod query;
mod rebound;
mod row;
mod search;
mod settle;
mod shape;
mod space;
mod steps;
mod wrap;

pub use bodies::Bodies;
pub use body::Body;
pub use cast::{Cast, Obstacle};
pub use error::ContactError;
pub use event::{ContactEvent, ContactEventKind};
pub use glam::{self, DVec2, dvec2};
pub use guard::Guard;
pub use handle::Contact;
pub use hit::Hit;
pub use layer::layer;
pub use masks::Layers;
pub use query::Nearby;
pub use shape::Shape;
pub use space::{Grid, Space};

use self::{
    body::Role,
    course::{Flight, Moment},
    error::check,
    event::Cause,
    extra::{Extra, PLAIN},
    figure::{Figure, Form, Full},
    hull::Edge,
    index::Index,
    layout::{CellAddress, Layout},
    links::{Links, Tag},
    planner::{Planner, body_mut},
    settle::Bounce,
    wrap::Wrap,
};

//! Exact contact between moving discs, walls and sensors in two dimensions, with no sweep over
//! the world.
//!
//! A [`Body`] moves in a straight line, so the instant at which it next meets something can be
//! worked out and scheduled. Nothing runs in between. When the instant comes, [`handle`] returns
//! a [`Contact`], and your code decides what it means: a bounce, damage, a despawn or nothing.
//!
//! ```
//! use hecs_desk::contact::{self, Body, Contact, ContactEvent, Shape, Space, dvec2};
//! use hecs_desk::{Scheduler, Time, hecs::World};
//!
//! let mut world = World::new();
//! let mut scheduler = Scheduler::<ContactEvent>::new();
//! let space = Space::new(&mut world, dvec2(0.0, 0.0), dvec2(10.0, 10.0), 10)?;
//! let wall = Shape::wall(dvec2(10.0, 0.0), dvec2(10.0, 10.0));
//! let ball = Shape::disc(dvec2(5.0, 5.0), 1.0).velocity(dvec2(2.0, 0.0));
//! space.spawn(&mut world, &mut scheduler, wall, ())?;
//! let ball = space.spawn(&mut world, &mut scheduler, ball, ())?;
//!
//! while let Some(fired) = scheduler.step_until(&mut world, Time::from_secs(3))? {
//!     let contact = contact::handle(&mut world, &mut scheduler, fired.entity, fired.event)?;
//!     if let Some(Contact::Hit(hit)) = contact {
//!         assert_eq!(fired.time, Time::from_secs(2));
//!         hit.bounce(&mut world, &mut scheduler, 1.0)?;
//!     }
//! }
//! let position = world.get::<&Body>(ball)?.position(scheduler.now());
//! assert!(position.distance(dvec2(7.0, 5.0)) < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A game nests [`ContactEvent`] in its own event type with `#[event(nested)]`. These events
//! sit among the entity's others, so on a body cancel your own by kind:
//! [`cancel_all`](crate::Timers::cancel_all) drops its predictions too, until its course is next set.
//!
//! | to | use |
//! | --- | --- |
//! | add a disc, a wall or a sensor | [`Space::spawn`] or [`Space::insert`], with a [`Shape`] |
//! | say what meets what | [`Shape::layers`] |
//! | read a position, or lead a target | [`Body::position`], [`Body::intercept`] |
//! | change a body | [`set_velocity`], [`head_for`], [`set_position`], [`set_radius`], [`set_layers`], [`set_rate`] |
//! | find bodies | [`Space::within`], [`Space::nearest`], [`Space::in_rect`], [`inside`] |
//! | take one away | `World::despawn`, or [`despawn`] and [`remove`] to tell sensors at once |

mod body;
mod bounce;
mod cells;
mod change;
mod course;
mod error;
mod event;
mod grid;
#[cfg(test)]
mod growth;
mod guard;
mod handle;
mod hit;
mod index;
mod layer;
mod layers;
mod layout;
mod linking;
mod links;
mod outlook;
mod planner;
mod predict;
mod query;
mod roll_call;
mod search;
mod shape;
mod space;
mod spawn;
mod steps;

pub use body::Body;
pub use change::{
    despawn, head_for, remove, set_layers, set_position, set_radius, set_rate, set_velocity,
};
pub use error::Error;
pub use event::{ContactEvent, ContactEventKind};
pub use glam::{self, DVec2, dvec2};
pub use grid::Grid;
pub use guard::Guard;
pub use handle::{Contact, handle};
pub use hit::Hit;
pub use layer::{Bodies, layer};
pub use layers::Layers;
pub use query::{Nearby, inside};
pub use shape::Shape;
pub use space::Space;

/// Lists this layer's components for saving: `Schema::new().with(contact::components)`.
///
/// After a load, [`Space::find`] gives the space, and there is nothing else to call.
#[cfg(feature = "save")]
#[must_use]
pub fn components<E: crate::Event>(schema: crate::save::Schema<E>) -> crate::save::Schema<E> {
    schema
        .component::<Body>("contact.body")
        .component::<Grid>("contact.grid")
}

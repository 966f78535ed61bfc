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

mod approach;
mod body;
mod bounce;
mod cast;
mod cells;
mod change;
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
mod layers;
mod layout;
mod linking;
mod links;
mod outlook;
mod planner;
mod predict;
mod query;
mod search;
mod settle;
mod shape;
mod space;
mod spawn;
mod steps;
mod wrap;

pub use body::Body;
pub use cast::{Cast, Obstacle};
pub use change::{
    despawn, head_for, remove, set_layers, set_position, set_radius, set_rate, set_velocity,
};
pub use error::Error;
pub use event::{ContactEvent, ContactEventKind};
pub(crate) use extra::adopt;
pub use glam::{self, DVec2, dvec2};
pub use guard::Guard;
pub use handle::{Contact, handle};
pub use hit::Hit;
pub use layer::{Bodies, layer};
pub use layers::Layers;
pub use query::{Nearby, inside};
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
    layout::{Layout, Place},
    links::{Links, Tag},
    planner::{Planner, body_mut},
    settle::Bounce,
    wrap::Wrap,
};

#[cfg(feature = "save")]
#[must_use]
#[doc(hidden)]
pub fn components<E: crate::Event>(schema: crate::save::Schema<E>) -> crate::save::Schema<E> {
    use crate::save::{ColumnType, Schema};

    // Not generic, so that it is compiled here and not in each game.
    #[inline(never)]
    fn types() -> [ColumnType; 4] {
        [
            ColumnType::saved::<Body>("contact.body"),
            ColumnType::saved::<Extra>("contact.extra"),
            ColumnType::seldom::<Grid>("contact.grid"),
            ColumnType::seldom::<Wrap>("contact.wrap"),
        ]
    }
    types().into_iter().fold(schema, Schema::add)
}

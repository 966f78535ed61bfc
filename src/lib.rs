//! Discrete-event simulation on the [hecs] ECS. An entity runs only when one of its events falls due,
//! so each picks its own sampling rate, and one at rest costs nothing.
//!
//! Name your events, and take them from a [`Sim`] in your own loop:
//!
//! ```
//! # #[cfg(not(feature = "derive"))] fn main() {}
//! # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
//! use hecs_desk::prelude::*;
//!
//! #[derive(Clone, Event)]
//! enum Game { Grow, Harvest }
//!
//! struct Height(u32);
//!
//! let mut sim = Sim::<Game>::new();
//! let mut wheat = sim.spawn((Height(0),));
//! wheat.set_every(Span::from_secs(1), Span::from_secs(1), Game::Grow)?;
//! wheat.set_after(Span::from_millis(3500), Game::Harvest);
//!
//! while let Some(fired) = sim.step()? {
//!     match fired.event {
//!         Game::Grow => sim.world().get::<&mut Height>(fired.entity)?.0 += 1,
//!         Game::Harvest => sim.despawn(fired.entity)?, // its timers go with it
//!     }
//! }
//! assert_eq!(sim.now(), Time::from_millis(3500));
//! # Ok(()) }
//! ```
//!
//! An entity's pending events live in its [`Scheduled`] component, and [`Timers`] changes them.
//! [`Sim::real_time`] runs the loop against the wall clock, with frames as events, and
//! [`Sim::input`] takes what comes from outside. Contact, queueing and your own
//! plug-ins join as [layers](Layer). A [`Scheduler`] is the kernel alone, over a world that you own.
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `derive` (default) | `#[derive(Event)]` |
//! | `serde` (default) | `Serialize` and `Deserialize` for times, tickets, checkpoints and components |
//! | `save` | The modules `save` and `replay`: files, snapshots, rollback, recordings, desync hunting |
//! | `script` | The module `script`: jobs as `async fn`s that can be saved. It turns on `save`. |
//! | `keep` | The module `keep`: a world file in SQLite that outlasts a kill. It turns on `save`. |
//! | `regions` | The module `regions`: many `Sim`s that run side by side, on rayon. It turns on `save`. |
//! | `trace` | The module `trace`: which event caused which, and an export for Perfetto |
//! | `queueing` | The module `queueing`: networks of stations and clients, with statistics |
//! | `contact` | The module `contact`: exact collisions and sensors in two dimensions |
//! | `parallel` | `Cohort::visit_parallel`, on rayon |

#![cfg_attr(docsrs, feature(doc_cfg))]

// Lets `#[derive(Event)]` name this crate from inside it.
extern crate self as hecs_desk;

mod borrows;
mod built_in;
mod calendar;
mod error;
mod event;
#[cfg(feature = "save")]
mod formats;
mod pacer;
mod prefetch;
mod scale;
mod scheduled;
mod scheduler;
mod sim;
mod ticket;
mod time;
#[cfg(feature = "serde")]
mod versioned;

#[doc(hidden)]
#[path = "nesting.rs"]
pub mod __nesting;

pub mod cohort;
#[cfg(feature = "contact")]
pub mod contact;
pub mod flow;
#[cfg(feature = "keep")]
pub mod keep;
pub mod monitor;
pub mod motion;
pub mod prelude;
#[cfg(feature = "queueing")]
pub mod queueing;
pub mod realtime;
#[cfg(feature = "regions")]
pub mod regions;
#[cfg(feature = "save")]
pub mod replay;
pub mod sampling;
#[cfg(feature = "save")]
pub mod save;
#[cfg(feature = "script")]
pub mod script;
pub mod sleep;
pub mod store;
#[cfg(feature = "trace")]
pub mod trace;

pub use error::{Error, OtherError};
pub use event::{Event, Fired, Has, Nests};
pub use hecs;
#[cfg(feature = "derive")]
pub use hecs_desk_macros::Event;
#[cfg(feature = "script")]
pub use hecs_desk_macros::script;
pub use pacer::Pacer;
pub use scheduled::{Pending, Scheduled};
pub use scheduler::{Checkpoint, Scheduler, Timers};
pub use sim::{Layer, Sim};
pub use ticket::Ticket;
pub use time::{Span, TICKS_PER_SECOND, Time};

/// Compiles and runs the examples in the manual.
#[cfg(all(
    doctest,
    feature = "contact",
    feature = "keep",
    feature = "queueing",
    feature = "regions",
    feature = "script",
    feature = "trace"
))]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal,)*) => { $(#[doc = include_str!($path)] mod $name {})* };
    }

    pages! {
        readme: "../README.md",
        browser: "../docs/browser.md",
        clocks: "../docs/clocks.md",
        cohorts: "../docs/cohorts.md",
        coming_from: "../docs/coming-from.md",
        contact: "../docs/contact.md",
        decoupling: "../docs/decoupling.md",
        flows: "../docs/flows.md",
        guide: "../docs/guide.md",
        inspector: "../docs/inspector.md",
        lasting: "../docs/lasting.md",
        migrating: "../docs/migrating.md",
        performance: "../docs/performance.md",
        queueing: "../docs/queueing.md",
        recipes: "../docs/recipes.md",
        replay: "../docs/replay.md",
        saving: "../docs/saving.md",
        scheduler: "../docs/scheduler.md",
        scripts: "../docs/scripts.md",
        stores: "../docs/stores.md",
    }
}

//! Queueing networks: sources, stations, clients and their statistics.
//!
//! A [`Model`] describes a network. Run it, and print its [`Report`]:
//!
//! ```
//! use hecs_desk::queueing::{Model, Source, Station, Times, Until};
//!
//! let report = Model::new()
//!     .source(Source::new("arrivals", Times::rate(0.5)).to("server"))
//!     .station(Station::new("server", Times::rate(1.0)))
//!     .run(Until::clients(100_000))?;
//! println!("{report}");
//! assert!((report["server"].stay.mean - 2.0).abs() < 0.1); // theory: 1 / (1.0 - 0.5)
//! # Ok::<(), hecs_desk::Error>(())
//! ```
//!
//! In a game, the network is a layer of the [`Sim`](crate::Sim), and each [`Notice`] is news:
//!
//! ```
//! use hecs_desk::prelude::*;
//! use hecs_desk::queueing::{Model, Station};
//!
//! #[derive(Clone, Event)]
//! enum Game { Shop(Notice), #[event(nested)] Queue(QueueEvent) }
//!
//! let mut sim = Sim::<Game>::new();
//! sim.add(queueing::layer(Game::Shop));
//! Model::new().station(Station::new("baker", 3.0)).spawn_in(&mut sim)?;
//! let villager = sim.spawn(()).entity();
//! sim.queues()?.send(villager, "baker")?;
//!
//! while let Some(fired) = sim.step()? {
//!     if let Game::Shop(Notice::Left { client, .. }) = fired.event {
//!         sim.despawn(client)?;
//!     }
//! }
//! assert_eq!((sim.now(), sim.world().contains(villager)), (Time::from_secs(3), false));
//! # Ok::<(), Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | describe a network | [`Model`], [`Source`], [`Station`], [`Stock`], [`Route`], [`Times`] |
//! | get confidence intervals | [`Model::replicate`], [`Replications`] |
//! | hear what happens in a model that runs alone, and act on it | [`Model::run_with`], [`Notice`], [`Queues`] |
//! | run it inside a game | [`layer()`], [`Model::spawn_in`], [`Sim::queues`](crate::Sim::queues) |
//! | draw it | the components [`Network`], [`Place`] and [`Client`] |
//!
//! Stations and clients are entities and can carry your components. Times are seconds, and count
//! on the world's clock whatever an entity's rate. The manual's page `docs/queueing.md` covers
//! every option.

mod component;
#[cfg(test)]
mod effort;
mod engine;
mod error;
mod event;
mod key;
mod layer;
mod model;
mod network;
mod news;
mod notice;
mod queues;
mod report;
mod state;
mod stored;

pub use rand_distr;

#[cfg(feature = "save")]
pub(crate) use self::component::check_whole;
#[cfg(feature = "save")]
pub use self::component::components;
pub use self::component::{Client, Place};
pub use self::error::Error;
pub use self::event::{QueueEvent, QueueEventKind};
pub use self::key::Key;
pub use self::layer::layer;
pub use self::model::{
    Discipline, EXIT, Model, Preempt, Request, Route, Source, Station, Stock, Times,
};
pub use self::network::{Activity, ClientStatus, Network, StationStatus};
pub use self::notice::{Notice, Outcome};
pub use self::queues::{Queues, Until, handle, handle_with};
pub use self::report::{
    ClassReport, Interval, NetworkReport, Record, Replications, Report, StationReport, StockReport,
    Summary,
};

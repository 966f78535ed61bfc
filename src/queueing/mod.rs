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
//! | draw it | the components [`Network`], [`Part`] and [`Client`] |
//!
//! Stations and clients are entities and can carry your components. Times are seconds.
//!
//! # Random draws
//!
//! A seed gives the same times on every platform, whatever features the build has: the distributions
//! of `rand_distr` are computed with `libm`. What your own code computes is not covered, which
//! includes [`Times::custom`] and the parameters that `LogNormal::from_mean_cv` derives.
//!
//! One use of the platform's `exp` is left, where `rand_distr` accepts or rejects a normal or
//! exponential draw. It could change about one draw in 10¹⁶.
//!
//! # Order and overflow
//!
//! At one instant, shifts and breakdowns come first, then ends of service, then reneging, then
//! arrivals.
//!
//! A client that is pushed out, or is pre-empted and finds the room full, counts as `full` and
//! follows `overflow_to`. One whose service a shift or a breakdown cuts short always stays. It
//! counts as waiting, even beyond `room`.
//!
//! # Despawning
//!
//! The network despawns the clients that it spawned. An entity that you sent in stays when it leaves.
//! Any entity may hold a server, so each despawn asks each network once.
//!
//! | Despawning | Does |
//! | --- | --- |
//! | a station | Its clients leave, as do those who were blocked on their way to it. Routes to it lead to the exit, except that `shortest` and `cycle` pass it over. |
//! | a stock | Those who wait hear `TimedOut`. The entities of its items stay. |
//! | the network's own entity | Takes its parts and the clients that it spawned. Yours hear `Departed`, `Left` or `TimedOut`. |
//!
//! A network has at most 65,536 classes, and a rate in `Source::rates` is at most one client a tick.
//!
//! # Saving
//!
//! The layer lists its components itself, and a game may be saved between any two notices.
//!
//! | Version of a stored network | Written when |
//! | --- | --- |
//! | 1 | It uses none of the below. |
//! | 2 | It uses `push_out`, `blocking_by_priority`, `Source::rates` or `Stock::by_priority`, a `pick_item` is waiting, or a station's rate was set. |
//!
//! Both versions load. A network whose counts, links or generators do not agree is refused, and the
//! error names the part. An edit that gives another valid model, such as one with larger batches,
//! is run as that model, up to its stored `client_limit`. After loading a file that you do not
//! trust, call `set_client_limit`.
//!
//! A `rand_distr` distribution is stored in that crate's own serialised form. Fixtures pin the form
//! and the first draws of each, so the tests fail if an upgrade of `rand_distr` changes either.
//!
//! # Clocks
//!
//! Each part runs on its entity's clock, so `sim.set_rate(station, 0.0)` freezes a station.
//! Statistics and the warm-up stay in the world's time.
//!
//! | The clock of | Counts |
//! | --- | --- |
//! | a station | Services, shifts, breakdowns and repairs. A frozen station still admits clients, and counts as busy with them. |
//! | a source | Its gaps and its rota |
//! | a client, or any entity that waits | Its patience, its timeouts at stocks, and `wake_after` |

// Invariants:
//
// - All state is in the `Network` component. `stored/` writes the oldest version that fits. What
//   that leaves out is empty between calls or rebuilt on load, and `state/check.rs` vets all that
//   the engine trusts.
// - A game is told notices one at a time. News that only the layer hears tells the next, dismisses
//   a client or despawns an entity, so the game may make any call, or save, between two notices.
// - A module uses only those before it in this order: `error`, `key`, `notice`, `event`,
//   `component`, `model`, `state`, `report`, `network`, `stored`, `engine`, `queues`, `news`,
//   `layer`, `run`.
// - A timer that other clients wait for is on the station, since a client can be despawned at any
//   time. But once an entity's rate has been set, the timers that count on its clock are on that
//   entity (`engine/clocks.rs`).
// - The names of the random streams seed them: rewording one changes every run.
// - Advance a station's statistics before changing its counts. A step of the engine never fails
//   half-way.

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
mod run;
mod state;
mod stored;

pub use rand_distr;

pub use self::component::{Client, Part};
pub use self::error::Error;
pub use self::event::{QueueEvent, QueueEventKind};
pub use self::key::Key;
pub use self::layer::layer;
pub use self::model::{
    Discipline, EXIT, Model, Preempt, Request, Route, Source, Station, Stock, Times,
};
pub use self::network::{Activity, ClientStatus, Network, StationStatus};
pub use self::notice::{Notice, Outcome};
pub use self::queues::Queues;
pub use self::report::{
    ClassReport, Interval, NetworkReport, Record, Replications, Report, StationReport, StockReport,
    Summary,
};
pub use self::run::Until;

//! Descriptions of networks: plain data that is checked when it is spawned.

mod portable;
mod request;
mod route;
mod source;
mod station;
mod stock;
mod times;

use hecs::World;
use rayon::prelude::*;

pub use self::request::Request;
pub(super) use self::request::Terms;
pub(super) use self::route::Plan;
pub use self::route::{EXIT, Route};
pub use self::source::Source;
pub(super) use self::station::Balking;
pub use self::station::{Discipline, Preempt, Station};
pub use self::stock::Stock;
pub use self::times::Times;
pub(super) use self::times::span;
use super::{Error, Notice, QueueEvent, Queues, Replications, Report, Until};
use crate::{Has, Scheduler};

/// The description of a network. Run it alone, replicate it, or spawn it into a `Sim`.
///
/// Its parts refer to each other by name, in any order. See the [module's front page](super) for an
/// example.
#[derive(Clone, Debug)]
#[must_use]
pub struct Model {
    pub(super) stations: Vec<Station>,
    pub(super) sources: Vec<Source>,
    pub(super) stocks: Vec<Stock>,
    pub(super) classes: Vec<(String, i32)>,
    pub(super) seed: u64,
    pub(super) warm_up: f64,
    pub(super) records: bool,
    pub(super) client_limit: u32,
    pub(super) progress_limit: u64,
}

impl Default for Model {
    fn default() -> Self {
        Self::new()
    }
}

impl Model {
    /// An empty model with seed 0.
    pub fn new() -> Self {
        Self {
            stations: Vec::new(),
            sources: Vec::new(),
            stocks: Vec::new(),
            classes: Vec::new(),
            seed: 0,
            warm_up: 0.0,
            records: false,
            client_limit: 1_000_000,
            progress_limit: 10_000_000,
        }
    }

    /// Adds a station.
    pub fn station(mut self, station: Station) -> Self {
        self.stations.push(station);
        self
    }

    /// Adds a source.
    pub fn source(mut self, source: Source) -> Self {
        self.sources.push(source);
        self
    }

    /// Adds a store or a container.
    pub fn stock(mut self, stock: Stock) -> Self {
        self.stocks.push(stock);
        self
    }

    /// Gives a class of clients a priority. Higher goes first. Clients whose source names no class
    /// are of the class `"default"`, with priority 0.
    pub fn class(mut self, name: impl Into<String>, priority: i32) -> Self {
        self.classes.push((name.into(), priority));
        self
    }

    /// Sets the seed. Each source and station derives its own streams from it and from its name,
    /// so adding or changing one leaves the draws of the others alone.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Discards the statistics of the first `seconds`.
    pub fn warm_up(mut self, seconds: f64) -> Self {
        self.warm_up = seconds;
        self
    }

    /// Keeps a [`Record`](super::Record) of every visit. Memory then grows with the run.
    pub fn records(mut self) -> Self {
        self.records = true;
        self
    }

    /// Sets how many clients and requests may be in the network at once; by default 1,000,000.
    /// One more is [`Error::Overloaded`].
    pub fn client_limit(mut self, clients: u32) -> Self {
        self.client_limit = clients;
        self
    }

    /// Sets how many events in a row may bring a run no nearer to an end that is not a time; by
    /// default 10,000,000, to which 100 are added for each client present. One more is
    /// [`Error::Endless`].
    pub fn progress_limit(mut self, events: u64) -> Self {
        self.progress_limit = events;
        self
    }

    /// Spawns the network into a world that may hold anything else, and starts it now.
    ///
    /// # Errors
    /// [`Error::Invalid`] names the part at fault and the cause. Nothing is spawned then.
    #[doc(hidden)]
    pub fn spawn<'a, E: Has<QueueEvent>>(
        &self,
        world: &'a mut World,
        scheduler: &'a mut Scheduler<E>,
    ) -> Result<Queues<'a, E>, Error> {
        Queues::spawn(self, 0, world, scheduler)
    }

    /// Runs the model in a world of its own.
    ///
    /// # Errors
    /// [`Error::Invalid`] names the part at fault and the cause. Also as [`Queues::run`], and if the
    /// run ends within its warm-up.
    pub fn run(&self, until: Until) -> Result<Report, Error> {
        self.alone(0, |queues| queues.run(until))
    }

    /// Runs the model in a world of its own, and tells `listener` of all that happens.
    ///
    /// ```
    /// use hecs_desk::queueing::{Model, Notice, Source, Station, Until};
    ///
    /// let mut starts = Vec::new();
    /// Model::new()
    ///     .source(Source::at("cars", [0.0, 2.0, 4.0]).to("pump"))
    ///     .station(Station::new("pump", 5.0))
    ///     .run_with(Until::empty(), |queues, notice| {
    ///         if let Notice::Started { .. } = notice {
    ///             starts.push(queues.now().as_secs_f64());
    ///         }
    ///         Ok(())
    ///     })?;
    /// assert_eq!(starts, [0.0, 5.0, 10.0]);
    /// # Ok::<(), hecs_desk::queueing::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`run`](Self::run), and whatever the listener returns.
    pub fn run_with(
        &self,
        until: Until,
        listener: impl FnMut(&mut Queues<'_>, Notice) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        self.alone(0, |queues| queues.run_with(until, listener))
    }

    /// Runs `count` independent replications on rayon's threads. The results depend on the seed
    /// alone, and the first replication is what [`run`](Self::run) gives.
    ///
    /// # Errors
    /// If `count` is below 2; otherwise the error of the first replication that has one.
    pub fn replicate(&self, count: u32, until: Until) -> Result<Replications, Error> {
        self.replicate_with(count, |queues| queues.run(until.clone()))
    }

    /// As [`replicate`](Self::replicate), but `run` is given each freshly spawned network, to run
    /// with a listener or in stages.
    ///
    /// # Errors
    /// As [`replicate`](Self::replicate).
    pub fn replicate_with(
        &self,
        count: u32,
        run: impl Fn(&mut Queues<'_>) -> Result<(), Error> + Sync,
    ) -> Result<Replications, Error> {
        if count < 2 {
            let cause = format!("a confidence interval needs 2 replications or more, not {count}");
            return Err(Error::invalid("", cause));
        }
        // Skipping only what comes after a failure keeps the reported error the first one.
        let failed = std::sync::atomic::AtomicU32::new(u32::MAX);
        let order = std::sync::atomic::Ordering::Relaxed;
        let results: Vec<Result<Report, Error>> = (0..count)
            .into_par_iter()
            .filter(|&replication| replication < failed.load(order))
            .map(|replication| {
                self.alone(replication, &run).inspect_err(|_| {
                    failed.fetch_min(replication, order);
                })
            })
            .collect();
        results
            .into_iter()
            .collect::<Result<_, _>>()
            .map(Replications::new)
    }

    fn alone(
        &self,
        replication: u32,
        run: impl FnOnce(&mut Queues<'_>) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        let mut queues = Queues::spawn(self, replication, &mut world, &mut scheduler)?;
        run(&mut queues)?;
        if queues.state().warming_up {
            let cause = format!("the run ended at {}, within its warm-up", queues.now());
            return Err(Error::invalid("", cause));
        }
        Ok(queues.report())
    }
}

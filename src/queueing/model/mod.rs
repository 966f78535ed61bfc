//! Descriptions of networks: plain data that is checked when it is spawned.

mod portable;
mod request;
mod route;
mod source;
mod station;
mod stock;
mod times;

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
    /// One more is [`Overloaded`](super::Error::Overloaded).
    pub fn client_limit(mut self, clients: u32) -> Self {
        self.client_limit = clients;
        self
    }

    /// Sets how many events in a row may bring a run no nearer to an end that is not a time; by
    /// default 10,000,000, to which 100 are added for each client present. One more is
    /// [`Endless`](super::Error::Endless).
    pub fn progress_limit(mut self, events: u64) -> Self {
        self.progress_limit = events;
        self
    }
}

use super::{Route, Times};

/// The description of a source of clients. It needs a route, given with [`to`](Self::to).
///
/// ```
/// use hecs_desk::queueing::{Source, Times};
///
/// Source::new("walk-ins", Times::rate(0.1)).to("desk");
/// Source::at("coaches", [3600.0, 7200.0]).batch(50).class("tourist").to("desk");
/// Source::rates("callers", [(28_800.0, 0.1), (57_600.0, 0.01)]).to("desk");
/// Source::population("users", 40).to("think");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    pub(in crate::queueing) name: String,
    pub(in crate::queueing) gaps: Times,
    pub(in crate::queueing) rates: Option<Vec<(f64, f64)>>,
    pub(in crate::queueing) arrivals: Option<u64>,
    pub(in crate::queueing) limit: Option<u64>,
    pub(in crate::queueing) batch: u32,
    pub(in crate::queueing) class: Option<String>,
    pub(in crate::queueing) route: Option<Route>,
}

impl Source {
    /// Makes a client after each of these gaps, without end.
    pub fn new(name: impl Into<String>, gaps: impl Into<Times>) -> Self {
        Self {
            name: name.into(),
            gaps: gaps.into(),
            rates: None,
            arrivals: None,
            limit: None,
            batch: 1,
            class: None,
            route: None,
        }
    }

    /// Makes a client at each of these times, counted from when the source is added.
    pub fn at(name: impl Into<String>, times: impl IntoIterator<Item = f64>) -> Self {
        let times: Vec<f64> = times.into_iter().collect();
        let gaps = if times.is_empty() {
            Times::never()
        } else {
            Times::gaps_to(&times)
        };
        Self {
            arrivals: Some(times.len() as u64),
            ..Self::new(name, gaps)
        }
    }

    /// Makes clients at random, at a rate that follows a repeating rota of `(seconds, clients a
    /// second)`: a Poisson process whose rate changes with time. The rota starts when the source is
    /// added, and an infinite length ends it.
    pub fn rates(name: impl Into<String>, rota: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            rates: Some(rota.into_iter().collect()),
            ..Self::new(name, Times::exponential(1.0))
        }
    }

    /// Makes this many clients at once, and no more: the population of a closed network.
    pub fn population(name: impl Into<String>, clients: u32) -> Self {
        Self::at(name, (clients > 0).then_some(0.0)).batch(clients.max(1))
    }

    /// Stops after this many clients.
    pub fn limit(mut self, clients: u64) -> Self {
        self.limit = Some(clients);
        self
    }

    /// Makes this many clients at each arrival.
    pub fn batch(mut self, clients: u32) -> Self {
        self.batch = clients;
        self
    }

    /// Makes clients of this class. A class that [`Model::class`](super::Model::class) does not
    /// name has priority 0.
    pub fn class(mut self, class: impl Into<String>) -> Self {
        self.class = Some(class.into());
        self
    }

    /// Sends its clients along this route.
    pub fn to(mut self, route: impl Into<Route>) -> Self {
        self.route = Some(route.into());
        self
    }
}

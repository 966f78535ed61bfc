/// The name that stands for leaving the network, wherever a [`Route`] takes a station. It is every
/// route's default.
pub const EXIT: &str = "(exit)";

/// Where a client goes next. A station's name converts into the route that leads there, and an
/// array or `Vec` of names with probabilities into one that leads to one of them at random. Those
/// must sum to 1, so name [`EXIT`] for the share that leaves.
///
/// ```
/// use hecs_desk::queueing::{EXIT, Route, Station};
///
/// Station::new("cut", 2.0).to("inspect");
/// Station::new("inspect", 1.0).to([("cut", 0.1), (EXIT, 0.9)]);
/// Station::new("aisles", 300.0).to(Route::shortest(["till 1", "till 2"]));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Route(pub(in crate::queueing) Plan);

#[derive(Clone, Debug, PartialEq)]
pub(in crate::queueing) enum Plan {
    To(String),
    Split(Vec<(String, f64)>),
    Shortest(Vec<String>),
    Cycle(Vec<String>),
    Ask,
}

impl Route {
    /// To the station with the fewest waiting. Ties go to one with a free server, then to the one
    /// with the fewest present, then to the first named.
    pub fn shortest(stations: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(Plan::Shortest(
            stations.into_iter().map(Into::into).collect(),
        ))
    }

    /// To each of these in turn.
    pub fn cycle(stations: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(Plan::Cycle(stations.into_iter().map(Into::into).collect()))
    }

    /// Wherever your code sends it, then or later. You hear [`Finished`] from a station, where
    /// the client keeps its servers meanwhile; [`Spawned`] from a source; and [`Departed`] for a
    /// client that was turned away or gave up.
    ///
    /// [`Finished`]: crate::queueing::Notice::Finished
    /// [`Spawned`]: crate::queueing::Notice::Spawned
    /// [`Departed`]: crate::queueing::Notice::Departed
    pub fn ask() -> Self {
        Self(Plan::Ask)
    }
}

impl Default for Route {
    fn default() -> Self {
        EXIT.into()
    }
}

impl From<&str> for Route {
    fn from(station: &str) -> Self {
        station.to_owned().into()
    }
}

impl From<String> for Route {
    fn from(station: String) -> Self {
        Self(Plan::To(station))
    }
}

impl<N: Into<String>, const COUNT: usize> From<[(N, f64); COUNT]> for Route {
    fn from(shares: [(N, f64); COUNT]) -> Self {
        Vec::from(shares).into()
    }
}

impl<N: Into<String>> From<Vec<(N, f64)>> for Route {
    fn from(shares: Vec<(N, f64)>) -> Self {
        let shares = shares.into_iter().map(|(name, share)| (name.into(), share));
        Self(Plan::Split(shares.collect()))
    }
}

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Route, Times};

/// The description of a station: its servers, its queue and where its clients go next.
///
/// A new one has one server and an unlimited waiting room, serves in order of arrival, and lets its
/// clients leave the network.
///
/// ```
/// use hecs_desk::queueing::{Station, Times};
///
/// Station::new("tellers", Times::exponential(240.0))
///     .servers(3)
///     .room(12)
///     .patience(Times::uniform(300.0, 900.0))
///     .to("cash desk");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Station {
    pub(in crate::queueing) name: String,
    pub(in crate::queueing) servers: Option<u32>,
    pub(in crate::queueing) room: Option<u32>,
    pub(in crate::queueing) blocking: bool,
    pub(in crate::queueing) blocks_by_priority: bool,
    pub(in crate::queueing) pushes_out: bool,
    pub(in crate::queueing) discipline: Discipline,
    pub(in crate::queueing) preempt: Option<Preempt>,
    pub(in crate::queueing) interruption: Option<Preempt>,
    pub(in crate::queueing) balking: Balking,
    pub(in crate::queueing) shifts: Option<Vec<(f64, u32)>>,
    pub(in crate::queueing) breakdowns: Option<(Times, Times)>,
    pub(in crate::queueing) service: Times,
    pub(in crate::queueing) patience: Option<Times>,
    pub(in crate::queueing) units: u32,
    pub(in crate::queueing) route: Route,
    pub(in crate::queueing) overflow: Route,
    pub(in crate::queueing) renege: Route,
    pub(in crate::queueing) classes: BTreeMap<String, Exceptions>,
}

/// What a station does differently for one class.
#[derive(Clone, Debug, Default)]
pub(in crate::queueing) struct Exceptions {
    pub(in crate::queueing) service: Option<Times>,
    pub(in crate::queueing) patience: Option<Times>,
    pub(in crate::queueing) units: Option<u32>,
    pub(in crate::queueing) route: Option<Route>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::queueing) enum Balking {
    Never,
    At(u32),
    Chances(Vec<f64>),
}

/// The order in which a station serves its clients. Nobody overtakes the head of the queue, even if
/// the head needs more units than are free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Discipline {
    /// First come, first served.
    #[default]
    FirstCome,
    /// Last come, first served.
    LastCome,
    /// The highest priority first, and first come among equals.
    Priority,
    /// Processor sharing: all are served at once, and share the servers equally. Nobody gets more
    /// than one server's worth.
    Sharing,
}

/// What becomes of a client that loses its servers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Preempt {
    /// It waits ahead of its equals, then does the rest of its service.
    Resume,
    /// It waits ahead of its equals, then does the same service from the beginning.
    Restart,
    /// It waits ahead of its equals, then does a service that is drawn anew.
    Redraw,
    /// It leaves the network, unless your code sends it on.
    Evict,
}

impl Station {
    /// A station whose services take these times.
    pub fn new(name: impl Into<String>, service: impl Into<Times>) -> Self {
        Self {
            name: name.into(),
            servers: Some(1),
            room: None,
            blocking: false,
            blocks_by_priority: false,
            pushes_out: false,
            discipline: Discipline::FirstCome,
            preempt: None,
            interruption: None,
            balking: Balking::Never,
            shifts: None,
            breakdowns: None,
            service: service.into(),
            patience: None,
            units: 1,
            route: Route::default(),
            overflow: Route::default(),
            renege: Route::default(),
            classes: BTreeMap::new(),
        }
    }

    /// A station whose clients keep their servers until your code
    /// [releases](crate::queueing::Queues::release) them.
    pub fn resource(name: impl Into<String>) -> Self {
        Self::new(name, Times::never())
    }

    /// Gives it this many servers, or units of a resource.
    pub fn servers(mut self, servers: u32) -> Self {
        self.servers = Some(servers);
        self
    }

    /// Gives every client a server of its own, which makes the station a pure delay.
    pub fn unlimited(mut self) -> Self {
        self.servers = None;
        self
    }

    /// Limits how many may wait, not counting those in service. Whoever finds it full is lost,
    /// unless the station is [`blocking`](Self::blocking) or has an
    /// [overflow](Self::overflow_to). With processor sharing it holds `servers + places` in all.
    pub fn room(mut self, places: u32) -> Self {
        self.room = Some(places);
        self
    }

    /// While this station is full, clients bound for it keep their servers at the station before,
    /// and come in the order in which they were blocked. Those from a source are still lost.
    pub fn blocking(mut self) -> Self {
        self.blocking = true;
        self
    }

    /// As [`blocking`](Self::blocking), but the blocked come in by priority, and in the order in
    /// which they were blocked only among equals.
    pub fn blocking_by_priority(mut self) -> Self {
        self.blocks_by_priority = true;
        self.blocking()
    }

    /// Lets a client that finds the [`room`](Self::room) full take the place of the last in the
    /// queue, if that one has a lower priority. The loser is turned away as if it had found the
    /// room full. It implies [`Discipline::Priority`].
    pub fn push_out(mut self) -> Self {
        self.pushes_out = true;
        self
    }

    /// Sets the order of service.
    pub fn discipline(mut self, discipline: Discipline) -> Self {
        self.discipline = discipline;
        self
    }

    /// Lets a client take the servers of those with a lower priority, the latest to start first.
    /// It implies [`Discipline::Priority`], except under [`Discipline::LastCome`], where every
    /// newcomer takes the place of the earliest. A loser that finds the [`room`](Self::room) full
    /// is turned away.
    pub fn preempt(mut self, policy: Preempt) -> Self {
        self.preempt = Some(policy);
        self
    }

    /// Makes each client take this many servers at once.
    pub fn units(mut self, units: u32) -> Self {
        self.units = units;
        self
    }

    /// Makes clients renege once they have waited this long for their service to start.
    pub fn patience(mut self, patience: impl Into<Times>) -> Self {
        self.patience = Some(patience.into());
        self
    }

    /// Makes a client that would have to wait balk if at least this many are waiting.
    pub fn balk_at(mut self, waiting: u32) -> Self {
        self.balking = Balking::At(waiting);
        self
    }

    /// Makes a client that would have to wait balk with these probabilities if it finds 0, 1, 2...
    /// waiting. The last holds for all longer queues.
    pub fn balking(mut self, probabilities: impl IntoIterator<Item = f64>) -> Self {
        self.balking = Balking::Chances(probabilities.into_iter().collect());
        self
    }

    /// Changes the number of servers by a repeating rota of `(seconds, servers)`, in place of
    /// [`servers`](Self::servers). An infinite length ends the rota.
    pub fn shifts(mut self, rota: impl IntoIterator<Item = (f64, u32)>) -> Self {
        self.shifts = Some(rota.into_iter().collect());
        self
    }

    /// Stops the whole station after each `uptime`, busy or not, for a `repair` time. With
    /// [`Times::never`] for the repair, your code calls [`repair`](crate::queueing::Queues::repair).
    pub fn breakdowns(mut self, uptime: impl Into<Times>, repair: impl Into<Times>) -> Self {
        self.breakdowns = Some((uptime.into(), repair.into()));
        self
    }

    /// Sets what happens to a service whose server breaks down or goes off shift. By default it
    /// resumes after a breakdown, and is finished in overtime at the end of a shift.
    pub fn interruption(mut self, policy: Preempt) -> Self {
        self.interruption = Some(policy);
        self
    }

    /// Sends served clients along this route.
    pub fn to(mut self, route: impl Into<Route>) -> Self {
        self.route = route.into();
        self
    }

    /// Sends those who balk or find the station full along this route. A client that comes round
    /// to a station that has just turned it away is lost.
    pub fn overflow_to(mut self, route: impl Into<Route>) -> Self {
        self.overflow = route.into();
        self
    }

    /// Sends those who renege along this route.
    pub fn renege_to(mut self, route: impl Into<Route>) -> Self {
        self.renege = route.into();
        self
    }

    /// Gives one class service times of its own.
    pub fn service_for(mut self, class: impl Into<String>, service: impl Into<Times>) -> Self {
        self.exceptions(class).service = Some(service.into());
        self
    }

    /// Gives one class a patience of its own.
    pub fn patience_for(mut self, class: impl Into<String>, patience: impl Into<Times>) -> Self {
        self.exceptions(class).patience = Some(patience.into());
        self
    }

    /// Makes one class take this many servers at once.
    pub fn units_for(mut self, class: impl Into<String>, units: u32) -> Self {
        self.exceptions(class).units = Some(units);
        self
    }

    /// Gives one class a route of its own after service.
    pub fn route_for(mut self, class: impl Into<String>, route: impl Into<Route>) -> Self {
        self.exceptions(class).route = Some(route.into());
        self
    }

    fn exceptions(&mut self, class: impl Into<String>) -> &mut Exceptions {
        self.classes.entry(class.into()).or_default()
    }
}

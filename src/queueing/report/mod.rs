//! The results of a run, as figures in seconds.

mod columns;
mod export;
mod record;
mod replications;
mod summary;
mod table;

use std::ops::Index;

use serde::Serialize;

pub use self::record::Record;
pub use self::replications::{Interval, Replications};
pub use self::summary::Summary;
use super::Outcome;
use super::state::{Passages, State, StationState, StockState, UNLIMITED, Visits, float, seconds};
use crate::Time;

/// The statistics of a run since its warm-up. It prints as a table, and `report["name"]` gives a
/// station's figures.
///
/// Times are in seconds and rates are per second. An average over no time or no clients is 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// When the statistics start.
    pub from: f64,
    /// When they end.
    pub to: f64,
    /// The network as a whole.
    pub network: NetworkReport,
    /// Each station, in the order in which they were added.
    pub stations: Vec<StationReport>,
    /// Each store and container.
    pub stocks: Vec<StockReport>,
    /// Each visit in order of departure, if [`Model::records`](super::Model::records) asked for it.
    pub records: Vec<Record>,
}

/// The figures of the network as a whole. Requests that follow no route are not among them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NetworkReport {
    /// Clients that came in.
    pub arrivals: u64,
    /// Clients that left, served at their last station.
    pub served: u64,
    /// Clients that left, not served at their last station.
    pub lost: u64,
    /// `served` for each second.
    pub throughput: f64,
    /// The number of clients, averaged over time.
    pub present: f64,
    /// The number of clients at the end.
    pub present_now: u32,
    /// The time from coming in to leaving, of the served.
    pub stay: Summary,
    /// The same for each class that came, if the network has several. Their waits are empty.
    pub classes: Vec<ClassReport>,
}

/// The figures of one station.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StationReport {
    /// Its name.
    pub name: String,
    /// Its servers at the end. `None` is unlimited.
    pub servers: Option<u32>,
    /// Visits that began, whether or not they were let in.
    pub arrivals: u64,
    /// Visits that ended served.
    pub served: u64,
    /// Visits that ended in any other way: the sum of the next five.
    pub lost: u64,
    /// Visits that found the room full.
    pub full: u64,
    /// Visits that would not join the queue.
    pub balked: u64,
    /// Visits that ran out of patience.
    pub reneged: u64,
    /// Visits that were thrown out of service.
    pub evicted: u64,
    /// Visits that your code ended.
    pub withdrawn: u64,
    /// Services that were interrupted, evictions included.
    pub interruptions: u64,
    /// Breakdowns.
    pub breakdowns: u64,
    /// `served` for each second.
    pub throughput: f64,
    /// The share of the servers' time on duty that they spent serving. 0 if they are unlimited.
    pub utilisation: f64,
    /// The number of servers that were serving, averaged over time.
    pub busy: f64,
    /// The share of the time that it was broken down.
    pub down: f64,
    /// The number waiting, averaged over time.
    pub queue: f64,
    /// The most that waited at once.
    pub longest_queue: u32,
    /// The number served but still there, averaged over time.
    pub blocked: f64,
    /// The number waiting, in service or blocked, averaged over time.
    pub present: f64,
    /// That number at the end.
    pub present_now: u32,
    /// The time in the queue of each served visit, waits after an interruption included.
    pub wait: Summary,
    /// The time from arrival to departure of each served visit.
    pub stay: Summary,
    /// The same for each class that came, if the network has several.
    pub classes: Vec<ClassReport>,
}

/// The figures of one class, at a station or in the whole network.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassReport {
    /// The name of the class.
    pub name: String,
    /// How many came.
    pub arrivals: u64,
    /// How many left served.
    pub served: u64,
    /// How many left unserved.
    pub lost: u64,
    /// `served` for each second.
    pub throughput: f64,
    /// The waits of the served.
    pub wait: Summary,
    /// The stays of the served.
    pub stay: Summary,
}

/// The figures of one store or container.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StockReport {
    /// Its name.
    pub name: String,
    /// The amount or the number of items, averaged over time.
    pub level: f64,
    /// The same at the end.
    pub level_now: f64,
    /// Waits that ran out.
    pub timeouts: u64,
    /// The wait of each put that was made.
    pub put_wait: Summary,
    /// The wait of each take that was made.
    pub take_wait: Summary,
}

impl Report {
    pub(super) fn new(state: &State, now: Time) -> Self {
        let stations = state.stations.iter().filter(|station| !station.removed);
        Self {
            from: state.opened.as_secs_f64(),
            to: now.as_secs_f64(),
            network: NetworkReport::new(state, now),
            stations: stations
                .map(|station| StationReport::new(state, station, now))
                .collect(),
            stocks: state
                .stocks
                .iter()
                .map(|stock| StockReport::new(stock, now))
                .collect(),
            records: Record::all(state),
        }
    }
}

impl Index<&str> for Report {
    type Output = StationReport;

    /// # Panics
    /// If no station has this name.
    #[track_caller]
    fn index(&self, name: &str) -> &StationReport {
        match self.stations.iter().find(|station| station.name == name) {
            Some(station) => station,
            None => panic!("the report has no station {name:?}"),
        }
    }
}

impl NetworkReport {
    fn new(state: &State, now: Time) -> Self {
        let ticks = float(now - state.opened);
        let class = |name: &str, passages: &Passages| ClassReport {
            name: name.to_owned(),
            arrivals: passages.entered,
            served: passages.stay.count,
            lost: passages.lost,
            throughput: per(passages.stay.count as f64, seconds(ticks)),
            wait: Summary::default(),
            stay: Summary::new(&passages.stay),
        };
        let all = class("", &state.passages.all);
        Self {
            arrivals: all.arrivals,
            served: all.served,
            lost: all.lost,
            throughput: all.throughput,
            present: per(state.area_at(now), ticks),
            present_now: state.clients,
            stay: all.stay,
            classes: classes(state, &state.passages.each, class),
        }
    }

    /// The figures of the class with this name, if any of it came.
    pub fn class(&self, name: &str) -> Option<&ClassReport> {
        self.classes.iter().find(|class| class.name == name)
    }
}

impl StationReport {
    fn new(state: &State, station: &StationState, now: Time) -> Self {
        use Outcome::{Balked, Evicted, Full, Reneged, Served, Withdrawn};
        let (ticks, areas) = (float(now - station.opened), station.areas_at(now));
        let class = |name: &str, visits: &Visits| ClassReport {
            name: name.to_owned(),
            arrivals: visits.arrivals,
            served: visits.count(Served),
            lost: [Full, Balked, Reneged, Evicted, Withdrawn]
                .map(|way| visits.count(way))
                .iter()
                .sum(),
            throughput: per(visits.count(Served) as f64, seconds(ticks)),
            wait: Summary::new(&visits.wait),
            stay: Summary::new(&visits.stay),
        };
        let visits = &station.visits.all;
        let all = class(&station.name, visits);
        let servers = Some(station.servers).filter(|&servers| servers != UNLIMITED);
        Self {
            name: all.name,
            servers,
            arrivals: all.arrivals,
            served: all.served,
            lost: all.lost,
            full: visits.count(Full),
            balked: visits.count(Balked),
            reneged: visits.count(Reneged),
            evicted: visits.count(Evicted),
            withdrawn: visits.count(Withdrawn),
            interruptions: visits.interruptions,
            breakdowns: station.failures,
            throughput: all.throughput,
            utilisation: servers.map_or(0.0, |_| per(areas.busy, areas.servers)),
            busy: per(areas.busy, ticks),
            down: per(areas.down, ticks),
            queue: per(areas.waiting, ticks),
            longest_queue: station.longest,
            blocked: per(areas.finished, ticks),
            present: per(areas.waiting + areas.serving + areas.finished, ticks),
            present_now: station.present(),
            wait: all.wait,
            stay: all.stay,
            classes: classes(state, &station.visits.each, class),
        }
    }

    /// The figures of the class with this name, if any of it came.
    pub fn class(&self, name: &str) -> Option<&ClassReport> {
        self.classes.iter().find(|class| class.name == name)
    }
}

impl StockReport {
    fn new(stock: &StockState, now: Time) -> Self {
        Self {
            name: stock.name.clone(),
            level: per(stock.area_at(now), float(now - stock.tally.opened)),
            level_now: stock.level,
            timeouts: stock.tally.timeouts,
            put_wait: Summary::new(&stock.tally.put_wait),
            take_wait: Summary::new(&stock.tally.take_wait),
        }
    }
}

fn classes<T>(
    state: &State,
    tallies: &[T],
    report: impl Fn(&str, &T) -> ClassReport,
) -> Vec<ClassReport> {
    let all = state
        .classes
        .iter()
        .zip(tallies)
        .map(|((name, _), tally)| report(name, tally));
    all.filter(|class| class.arrivals + class.served + class.lost > 0)
        .collect()
}

fn per(amount: f64, whole: f64) -> f64 {
    if whole > 0.0 { amount / whole } else { 0.0 }
}

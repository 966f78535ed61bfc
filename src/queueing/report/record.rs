use serde::Serialize;

use crate::queueing::Outcome;
use crate::queueing::state::State;

/// One visit of one client to one station. Times are in seconds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// The [number](crate::queueing::Client::number) of the client.
    pub client: u64,
    /// The name of its class.
    pub class: String,
    /// The name of the station.
    pub station: String,
    /// When it came.
    pub arrived: f64,
    /// How long it was in the queue.
    pub waited: f64,
    /// When it went.
    pub departed: f64,
    /// How the visit ended.
    pub outcome: Outcome,
}

impl Record {
    pub(super) fn all(state: &State) -> Vec<Self> {
        let visits = state.records.iter().flatten();
        let records = visits.map(|visit| Self {
            client: visit.number,
            class: state.classes[usize::from(visit.class)].0.clone(),
            station: state.station(visit.station).name.clone(),
            arrived: visit.arrived.as_secs_f64(),
            waited: visit.waited.as_secs_f64(),
            departed: visit.departed.as_secs_f64(),
            outcome: visit.outcome,
        });
        records.collect()
    }
}

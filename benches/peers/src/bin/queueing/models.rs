//! The models, as hecs-desk states them. `simpy_models.py` states the first two again.

use hecs_desk::queueing::{EXIT, Model, Source, Station, Times};

pub const ARRIVAL_RATE: f64 = 0.9;
pub const SERVICE_RATE: f64 = 1.0;
pub const STATIONS: usize = 10;

/// One server at 90% load.
pub fn single() -> Model {
    Model::new()
        .source(Source::new("arrivals", Times::rate(ARRIVAL_RATE)).to("server"))
        .station(Station::new("server", Times::rate(SERVICE_RATE)))
}

/// The mean stay in [`single`].
pub fn single_stay() -> f64 {
    1.0 / (SERVICE_RATE - ARRIVAL_RATE)
}

/// Ten stations in a row, with one and two servers by turns. Each sends a tenth of its clients
/// round again, so that all are at 80% load.
pub fn ten_stations() -> Model {
    let name = |index: usize| format!("station {index}");
    let source = Source::new("arrivals", Times::rate(0.72)).to(name(0));
    (0..STATIONS).fold(Model::new().source(source), |model, index| {
        let servers = 1 + index as u32 % 2;
        let next = if index + 1 < STATIONS {
            name(index + 1)
        } else {
            EXIT.to_owned()
        };
        let station = Station::new(name(index), Times::exponential(f64::from(servers)));
        model.station(
            station
                .servers(servers)
                .to([(next, 0.9), (name(index), 0.1)]),
        )
    })
}

/// The mean stay in [`ten_stations`]: five M/M/1 hold 4 clients each, and five M/M/2 hold 40/9.
pub fn ten_stations_stay() -> f64 {
    5.0 * (4.0 + 40.0 / 9.0) / 0.72
}

/// Clients think, then visit one server at 80% load. Nearly all of them have an event pending, and
/// wake in random order.
pub fn thinking(clients: u32) -> Model {
    Model::new()
        .source(Source::population("clients", clients).to("think"))
        .station(
            Station::new("think", Times::exponential(f64::from(clients)))
                .unlimited()
                .to("server"),
        )
        .station(Station::new("server", Times::exponential(0.8)).to("think"))
}

/// Clients go at random among four single servers. Nearly all of them stand in a queue.
pub fn waiting(clients: u32) -> Model {
    let names = ["a", "b", "c", "d"];
    let route = names.map(|name| (name, 0.25));
    let source = Source::population("clients", clients).to(route);
    names
        .into_iter()
        .fold(Model::new().source(source), |model, name| {
            model.station(Station::new(name, Times::exponential(2.0)).to(route))
        })
}

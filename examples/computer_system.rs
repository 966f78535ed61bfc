//! A closed network: users think, then send a job round a shared processor and two disks.
//!
//! `cargo run --release --example computer_system --features queueing`

use hecs_desk::queueing::{Discipline, Error, Model, Source, Station, Times, Until};

const THINK: f64 = 5.0;
/// The seconds that one job needs in all of the processor and of each disk: visits times service.
const DEMANDS: [f64; 3] = [10.0 * 0.01, 6.0 * 0.02, 3.0 * 0.05];

fn system(users: u32) -> Model {
    let processor = Station::new("processor", Times::exponential(0.01))
        .discipline(Discipline::Sharing)
        .to([("fast disk", 0.6), ("slow disk", 0.3), ("terminals", 0.1)]);
    Model::new()
        .source(Source::population("users", users).to("terminals"))
        .station(
            Station::new("terminals", Times::exponential(THINK))
                .unlimited()
                .to("processor"),
        )
        .station(processor)
        .station(Station::new("fast disk", Times::exponential(0.02)).to("processor"))
        .station(Station::new("slow disk", Times::exponential(0.05)).to("processor"))
        .warm_up(200.0)
}

/// Jobs a second, by mean value analysis.
fn theory(users: u32) -> f64 {
    let (mut present, mut throughput) = ([0.0; 3], 0.0);
    for users in 1..=users {
        let stays: [f64; 3] = std::array::from_fn(|i| DEMANDS[i] * (1.0 + present[i]));
        throughput = f64::from(users) / (THINK + stays.iter().sum::<f64>());
        present = stays.map(|stay| throughput * stay);
    }
    throughput
}

fn main() -> Result<(), Error> {
    let until = Until::served("terminals", 5_000);
    println!("30 users. {}\n", system(30).replicate(10, until.clone())?);

    println!(
        "{:>5}  {:>15}  {:>6}  {:>15}",
        "users", "jobs a second", "theory", "response (s)"
    );
    for users in [1, 10, 20, 30, 40, 60] {
        let runs = system(users).replicate(10, until.clone())?;
        let jobs = runs.interval(|run| run["terminals"].throughput);
        let response = runs.interval(|run| {
            (f64::from(users) - run["terminals"].present) / run["terminals"].throughput
        });
        println!(
            "{users:>5}  {jobs:>15.3}  {:>6.3}  {response:>15.3}",
            theory(users)
        );
    }
    Ok(())
}

//! A bank whose customers give up when they have waited too long. How many tellers does it need?
//!
//! `cargo run --release --example bank --features queueing`

use hecs_desk::queueing::rand_distr::Gamma;
use hecs_desk::queueing::{Discipline, Error, Model, Source, Station, Times, Until};

const MINUTE: f64 = 60.0;
const OPENING_HOURS: f64 = 8.0 * 60.0 * MINUTE;

fn main() -> Result<(), Error> {
    let service = Gamma::new(2.0, 2.0 * MINUTE).expect("both parameters are positive");
    let bank = |tellers| {
        Model::new()
            .class("business", 1)
            .source(
                Source::new("street", Times::exponential(1.5 * MINUTE))
                    .class("private")
                    .to("tellers"),
            )
            .source(
                Source::new("firms", Times::exponential(10.0 * MINUTE))
                    .class("business")
                    .to("tellers"),
            )
            .station(
                Station::new("tellers", service)
                    .servers(tellers)
                    .discipline(Discipline::Priority)
                    .patience(Times::uniform(5.0 * MINUTE, 15.0 * MINUTE))
                    .balk_at(8),
            )
    };

    println!(
        "One day with three tellers.\n{}\n",
        bank(3).run(Until::time(OPENING_HOURS))?
    );

    // The arrivals are the same whatever the number of tellers, which sharpens the comparison.
    println!("200 days each, with 95% confidence intervals.\n");
    println!("{:>7}  {:>12}  {:>12}", "tellers", "lost (%)", "wait (min)");
    for tellers in 2..=5 {
        let days = bank(tellers).replicate(200, Until::time(OPENING_HOURS))?;
        let lost =
            days.interval(|day| 100.0 * day.network.lost as f64 / day.network.arrivals as f64);
        let wait = days.interval(|day| day["tellers"].wait.mean / MINUTE);
        println!("{tellers:>7}  {lost:>12.2}  {wait:>12.2}");
    }
    Ok(())
}

//! Four machines that break down, and one mechanic who drops the paperwork to repair them.
//!
//! `cargo run --release --example machine_shop --features queueing`

use hecs_desk::queueing::{
    Error, Model, Notice, Outcome, Part, Preempt, Request, Route, Source, Station, Times, Until,
};

const MINUTE: f64 = 60.0;
const WEEK: f64 = 7.0 * 24.0 * 60.0 * MINUTE;
const MACHINES: [&str; 4] = ["lathe 1", "lathe 2", "lathe 3", "lathe 4"];

fn main() -> Result<(), Error> {
    let mechanic = Station::new("mechanic", 45.0 * MINUTE)
        .service_for("repair", Times::uniform(15.0 * MINUTE, 45.0 * MINUTE))
        .preempt(Preempt::Resume);
    let mut shop = Model::new()
        .class("repair", 1)
        .source(
            Source::new("blanks", Times::exponential(3.5 * MINUTE))
                .class("part")
                .to(Route::shortest(MACHINES)),
        )
        .source(
            Source::new("forms", 120.0 * MINUTE)
                .class("paperwork")
                .to("mechanic"),
        );
    for name in MACHINES {
        // The repair has no time of its own: it lasts until the mechanic has been.
        let machine = Station::new(name, Times::normal(10.0 * MINUTE, 2.0 * MINUTE));
        shop = shop.station(machine.breakdowns(Times::exponential(300.0 * MINUTE), Times::never()));
    }

    let report = shop
        .station(mechanic)
        .run_with(Until::time(4.0 * WEEK), |queues, notice| match notice {
            // A station is an entity, so a broken machine can queue for the mechanic itself.
            Notice::Broke { station, .. } => {
                queues.request(station, "mechanic", Request::new().class("repair"))
            }
            Notice::Departed {
                client,
                outcome: Outcome::Served,
                ..
            } if queues.world().satisfies::<&Part>(client) => queues.repair(client),
            _ => Ok(()),
        })?;
    println!("{report}");
    Ok(())
}

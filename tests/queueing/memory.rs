//! Memory does not grow with the length of a run.

use hecs_desk::queueing::{Discipline, EXIT, Model, Preempt, Source, Station, Times, Until};

use crate::Fallible;
use crate::rig::{game, staged};

#[test]
fn a_warm_network_allocates_next_to_nothing_for_200_000_clients() {
    let station = |name| Station::new(name, Times::exponential(0.5));
    let front = station("front").patience(Times::rate(0.1));
    let urgent = Source::new("urgent", Times::rate(0.3)).class("urgent");
    let delay = Station::new("delay", 5.0).unlimited();
    let model = Model::new()
        .class("urgent", 1)
        .source(Source::new("in", Times::rate(0.7)).to("front"))
        .source(urgent.to("front"))
        .station(front.preempt(Preempt::Resume).to("narrow"))
        .station(station("narrow").room(1).blocking().to("cpu"))
        .station(station("cpu").discipline(Discipline::Sharing).to("delay"))
        .station(delay.to([("front", 0.1), (EXIT, 0.9)]));
    staged(&model, |queues| {
        queues.run(Until::clients(200_000))?;
        let heap = allocation_counter::measure(|| queues.run(Until::clients(400_000)).unwrap());
        // A record wait widens a histogram, and a record queue a pool.
        assert!(heap.count_total < 40, "{heap:?}");
        assert!(heap.bytes_current < 150_000, "{heap:?}");
        Ok(())
    });
}

#[test]
fn opening_and_closing_a_network_allocates_nothing() -> Fallible {
    let mut sim = game(&Model::new().station(Station::new("s", 1.0)))?;
    // hecs prepares a query when it is first made.
    sim.queues()?;
    let heap = allocation_counter::measure(|| sim.queues().unwrap().set_servers("s", 2).unwrap());
    assert_eq!(heap.count_total, 0);
    Ok(())
}

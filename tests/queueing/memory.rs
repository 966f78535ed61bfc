//! Memory does not grow with the length of a run.

use hecs_desk::Scheduler;
use hecs_desk::hecs::World;
use hecs_desk::queueing::{
    Discipline, EXIT, Model, Preempt, Queues, Source, Station, Times, Until,
};

#[test]
fn a_warm_network_allocates_next_to_nothing_for_200_000_clients() {
    let service = || Times::exponential(0.5);
    let model = Model::new()
        .class("urgent", 1)
        .source(Source::new("in", Times::rate(0.7)).to("front"))
        .source(
            Source::new("urgent", Times::rate(0.3))
                .class("urgent")
                .to("front"),
        )
        .station(
            Station::new("front", service())
                .patience(Times::rate(0.1))
                .preempt(Preempt::Resume)
                .to("narrow"),
        )
        .station(
            Station::new("narrow", service())
                .room(1)
                .blocking()
                .to("shared"),
        )
        .station(
            Station::new("shared", service())
                .discipline(Discipline::Sharing)
                .to("delay"),
        )
        .station(
            Station::new("delay", 5.0)
                .unlimited()
                .to([("front", 0.1), (EXIT, 0.9)]),
        );
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let mut queues = model.spawn(&mut world, &mut scheduler).unwrap();
    queues.run(Until::clients(200_000)).unwrap();
    let heap = allocation_counter::measure(|| queues.run(Until::clients(400_000)).unwrap());
    // A record wait widens a histogram, and a record queue a pool.
    assert!(
        heap.count_total < 40 && heap.bytes_current < 150_000,
        "{heap:?}"
    );
}

#[test]
fn opening_and_closing_a_network_allocates_nothing() {
    let (mut world, mut scheduler) = (
        World::new(),
        Scheduler::<hecs_desk::queueing::QueueEvent>::new(),
    );
    let model = Model::new().station(Station::new("s", 1.0));
    let network = model.spawn(&mut world, &mut scheduler).unwrap().entity();
    let heap = allocation_counter::measure(|| {
        let mut queues = Queues::open(&mut world, &mut scheduler, network).unwrap();
        queues.set_servers("s", 2).unwrap();
    });
    assert_eq!(heap.count_total, 0);
}

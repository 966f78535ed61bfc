//! A network that is saved in mid-run goes on as if nothing had happened.

use hecs_desk::hecs::World;
use hecs_desk::queueing::rand_distr::{Gamma, Poisson};
use hecs_desk::queueing::{
    self, Discipline, EXIT, Error, Model, Network, Notice, Preempt, QueueEvent, Queues, Report,
    Request, Route, Source, Station, Stock, Times, Until,
};
use hecs_desk::replay::SelfTest;
use hecs_desk::save::{Format, Schema};
use hecs_desk::{Scheduler, Time};

use crate::properties::{RANKED, random_model};

const FIXTURES: [(Format, &str); 2] = [
    (Format::Json, "queueing/fixtures/workshop-v1.json"),
    (Format::Binary, "queueing/fixtures/workshop-v1.save"),
];

fn schema() -> Schema<QueueEvent> {
    Schema::new().with(queueing::components)
}

/// Something of everything that a network stores.
fn workshop() -> Model {
    let cut = Station::new("cut", Times::choice([1.0, 2.0]))
        .servers(3)
        .patience(Times::exponential(9.0))
        .units_for("rush", 2)
        .preempt(Preempt::Restart);
    Model::new()
        .class("rush", 1)
        .source(Source::new("orders", Times::uniform(0.5, 1.5)).to("cut"))
        .source(
            Source::new("rush orders", Times::rate(0.2))
                .class("rush")
                .to("cut"),
        )
        .station(cut.to(Route::cycle(["drill", "oven"])))
        .station(
            Station::new("drill", Times::list([3.0, 2.0]))
                .room(1)
                .blocking()
                .breakdowns(7.0, 2.0),
        )
        .station(
            Station::new("oven", 2.0)
                .discipline(Discipline::Sharing)
                .to([("drill", 0.2), (EXIT, 0.8)]),
        )
        .station(Station::new("crane", 0.5).shifts([(4.0, 1), (3.0, 0)]))
        .stock(Stock::container("oil", 20.0).level(6.0))
}

fn listener(queues: &mut Queues<'_>, notice: Notice) -> Result<(), Error> {
    match notice {
        Notice::Spawned { client, .. } => {
            queues.request(client, "crane", Request::new())?;
            queues.take(client, "oil", 1.0, 3.0)
        }
        Notice::Repaired { station, .. } => queues.put(station, "oil", 4.0, None),
        _ => Ok(()),
    }
}

fn started(model: &Model, seconds: f64) -> (World, Scheduler<QueueEvent>) {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let queues = model.spawn(&mut world, &mut scheduler);
    queues
        .unwrap()
        .run_with(Until::time(seconds), listener)
        .unwrap();
    (world, scheduler)
}

fn finished((mut world, mut scheduler): (World, Scheduler<QueueEvent>)) -> (Report, u64) {
    let network = world
        .query_mut::<hecs_desk::hecs::Entity>()
        .with::<&Network>()
        .into_iter()
        .next();
    let mut queues = Queues::open(&mut world, &mut scheduler, network.unwrap()).unwrap();
    queues.run_with(Until::time(300.0), listener).unwrap();
    (
        queues.report(),
        queues.world_and_scheduler().1.fingerprint(),
    )
}

fn saved(model: &Model, format: Format) -> Result<Vec<u8>, hecs_desk::save::Error> {
    let (mut world, scheduler) = started(model, 20.0);
    schema().snapshot(&mut world, &scheduler)?.to_bytes(format)
}

fn loaded(bytes: &[u8]) -> (World, Scheduler<QueueEvent>) {
    schema().from_bytes(bytes).unwrap().restore().unwrap()
}

#[test]
fn a_loaded_network_ends_with_the_same_report_and_fingerprint() {
    let model = workshop()
        .warm_up(50.0)
        .records()
        .station(Station::new("paint", Gamma::new(2.0, 1.0).unwrap()));
    let model = model.source(Source::new("walls", Times::normal(3.0, 2.0)).to("paint"));
    for (format, _) in FIXTURES {
        assert_eq!(
            finished(loaded(&saved(&model, format).unwrap())),
            finished(started(&model, 0.0))
        );
    }
}

/// A failure here means that the stored format or the random streams have changed.
#[test]
fn saves_of_the_first_format_still_go_on_as_an_unbroken_run_does() {
    for (_, path) in FIXTURES {
        assert_eq!(
            finished(loaded(&std::fs::read(path).unwrap())),
            finished(started(&workshop(), 0.0))
        );
    }
}

#[test]
fn random_networks_can_be_saved_between_any_two_events() {
    for seed in (0..12).chain(RANKED..RANKED + 6) {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        random_model(seed)
            .spawn(&mut world, &mut scheduler)
            .unwrap();
        let handle = |world: &mut World, scheduler: &mut Scheduler<QueueEvent>, fired| {
            match queueing::handle(world, scheduler, fired) {
                Err(Error::Deadlock { .. }) => Ok(()),
                result => result,
            }
        };
        let schema = schema();
        let covered = SelfTest::new(&schema, Time::from_secs(25))
            .points(5)
            .run(world, scheduler, handle);
        assert!(covered.unwrap().events > 20);
    }
}

#[test]
fn a_damaged_or_newer_network_is_refused() {
    let (mut world, _) = started(&workshop(), 20.0);
    let network = world.query_mut::<&Network>().into_iter().next().unwrap();
    let stored = serde_json::to_value(network).unwrap();
    for (field, value, message) in [
        ("/version", 3, "format version 3"),
        ("/state/clients", 999, "damaged in its clients"),
        (
            "/state/stations/0/waiting",
            999,
            r#"damaged in the station "cut""#,
        ),
        (
            "/state/stations/1/queue/plain/first",
            999,
            r#"damaged in the station "drill""#,
        ),
        (
            "/state/sources/0/way/To",
            999,
            r#"damaged in the source "orders""#,
        ),
    ] {
        let mut edited = stored.clone();
        *edited.pointer_mut(field).unwrap() = value.into();
        let error = serde_json::from_value::<Network>(edited)
            .unwrap_err()
            .to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn what_cannot_be_saved_says_why() {
    let custom = workshop().station(Station::new(
        "odd",
        Times::custom(Poisson::new(1.0).unwrap()),
    ));
    let error = saved(&custom, Format::Json).unwrap_err().to_string();
    assert!(error.contains("`Times::custom` cannot be saved"), "{error}");
    saved(&custom, Format::Binary).unwrap_err();
}

#[test]
fn a_snapshot_of_an_open_network_is_whole() {
    let unbroken = finished(started(&workshop(), 0.0));
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let mut queues = workshop().spawn(&mut world, &mut scheduler).unwrap();
    queues.run_with(Until::time(20.0), listener).unwrap();
    let (world, scheduler) = queues.world_and_scheduler();
    let snapshot = schema().snapshot(world, scheduler).unwrap();
    assert_eq!(finished(snapshot.restore().unwrap()), unbroken);
    assert_eq!(
        finished(loaded(&snapshot.to_bytes(Format::Binary).unwrap())),
        unbroken
    );

    // The open network goes on, and follows a rewind.
    for _ in 0..2 {
        queues.run_with(Until::time(300.0), listener).unwrap();
        let report = queues.report();
        let (world, scheduler) = queues.world_and_scheduler();
        assert_eq!((report, scheduler.fingerprint()), unbroken);
        snapshot.rewind(world, scheduler).unwrap();
    }
}

#[test]
fn a_snapshot_in_a_listener_is_refused() {
    let mut errors = Vec::new();
    let listener = |queues: &mut Queues<'_>, _| {
        let (world, scheduler) = queues.world_and_scheduler();
        errors.push(schema().snapshot(world, scheduler).unwrap_err().to_string());
        Ok(())
    };
    workshop().run_with(Until::time(2.0), listener).unwrap();
    assert!(errors[0].contains("outside its listener"), "{}", errors[0]);
}

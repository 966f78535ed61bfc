//! Bad models get a message with the place and the cause, and none runs for ever.

use hecs_desk::Scheduler;
use hecs_desk::hecs::World;
use hecs_desk::queueing::rand_distr::Normal;
use hecs_desk::queueing::{
    Discipline, EXIT, Error, Model, Notice, QueueEvent, Request, Route, Source, Station, Stock,
    Times, Until,
};

fn fed(station: Station) -> Model {
    Model::new()
        .source(Source::new("door", 1.0).to("till"))
        .station(station)
}

fn till() -> Station {
    Station::new("till", 0.5)
}

#[track_caller]
fn refuses(model: Model, until: Until, message: &str) {
    let error = model.run(until).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn a_bad_station_is_named_with_its_fault() {
    for (station, cause) in [
        (
            till().to([("till", 0.3), (EXIT, 0.6)]),
            "the probabilities of a route sum to 0.9, not 1",
        ),
        (
            till().to([("till", -0.5), (EXIT, 1.5)]),
            r#"the probability of going to "till" is -0.5"#,
        ),
        (
            till().to([(EXIT, f64::NAN)]),
            r#"the probability of going to "(exit)" is NaN"#,
        ),
        (
            till().to("tilt"),
            r#"a route leads to the unknown station "tilt""#,
        ),
        (
            till().overflow_to("door"),
            r#"a route leads to the unknown station "door""#,
        ),
        (
            till().to(Route::shortest([""; 0])),
            "a route chooses among no stations",
        ),
        (till().to(Route::ask()), "`Route::ask` needs a listener"),
        (till().servers(0), "the station has no servers"),
        (
            till().shifts([(5.0, 0), (0.0, 3)]),
            "the station has no servers",
        ),
        (
            till().shifts([(0.0, 1)]),
            "the rota of shifts takes no time",
        ),
        (
            till().servers(2).units(3),
            "a request for 3 units can never fit into 2",
        ),
        (till().units(0), "a request is for no units"),
        (
            till().service_for("vip", 1.0),
            r#"a rule is for the unknown class "vip""#,
        ),
        (till().balking([0.5, 2.0]), "a probability of balking is 2"),
        (till().patience(f64::NAN), "the patience is NaN"),
        (
            till().breakdowns(0.0, 0.0),
            "breakdowns and repairs follow each other in no time",
        ),
        (
            till().discipline(Discipline::Sharing).patience(1.0),
            "processor sharing has no queue",
        ),
        (
            Station::new("till", -1.0),
            "the service time is negative (-1)",
        ),
        (
            Station::new("till", Times::list([1.0, f64::NAN])),
            "the service time is NaN",
        ),
        (
            Station::new("till", Times::choice([])),
            "the service time is an empty list",
        ),
        (
            Station::new("till", Times::rate(-2.0)),
            "the service time has a rate of -2",
        ),
        (
            Station::new("till", Times::uniform(2.0, 1.0)),
            "the service time has the range 2 to 1",
        ),
        (
            Station::new("till", Normal::new(1.0, 1.0).unwrap()),
            "the service time was drawn as -",
        ),
    ] {
        refuses(
            fed(station),
            Until::time(100.0),
            &format!("\"till\": {cause}"),
        );
    }
}

#[test]
fn a_bad_source_is_named_with_its_fault() {
    for (source, cause) in [
        (
            Source::new("in", 1.0),
            "the source sends its clients nowhere",
        ),
        (
            Source::new("in", 0.0).to("till"),
            "the time between arrivals is always zero",
        ),
        (
            Source::new("in", 1e-12).to("till"),
            "the time between arrivals is always zero",
        ),
        (
            Source::at("in", [3.0, 2.0]).to("till"),
            "a time of arrival goes back from 3 to 2",
        ),
        (
            Source::new("in", 1.0).batch(0).to("till"),
            "a batch has no clients",
        ),
        (
            Source::population("in", u32::MAX).to("till"),
            "4294967295 clients at once pass the `client_limit`",
        ),
    ] {
        refuses(
            fed(till()).source(source),
            Until::time(1.0),
            &format!("\"in\": {cause}"),
        );
    }
}

#[test]
fn a_bad_model_or_end_is_refused() {
    let second = Until::time(1.0);
    refuses(
        fed(till()).station(till()),
        second.clone(),
        r#""till": the name is used twice"#,
    );
    refuses(
        fed(till()).stock(Stock::store("bin", 0)),
        second.clone(),
        r#""bin": the capacity is 0"#,
    );
    refuses(
        fed(till()).warm_up(-1.0),
        second.clone(),
        "the warm-up is negative",
    );
    refuses(
        fed(till()).warm_up(5.0),
        second.clone(),
        "within its warm-up",
    );
    refuses(
        fed(till()),
        Until::time(f64::NAN),
        "the end of the run is NaN",
    );
    refuses(
        fed(till()),
        Until::served("tilt", 1),
        r#"the network has no station "tilt""#,
    );
    assert!(
        fed(till())
            .replicate(1, second)
            .unwrap_err()
            .to_string()
            .contains("2 replications or more")
    );
}

#[test]
fn a_refused_model_leaves_the_world_empty() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::<QueueEvent>::new());
    let first_draw = Source::new("in", Normal::new(-5.0, 0.1).unwrap()).to("till");
    for model in [fed(till().to("tilt")), fed(till()).source(first_draw)] {
        model.spawn(&mut world, &mut scheduler).unwrap_err();
        assert!(world.is_empty());
    }
}

#[test]
fn a_bad_request_is_refused() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::<QueueEvent>::new());
    let user = world.spawn(());
    let model = fed(till()).stock(Stock::container("tank", 5.0));
    let mut queues = model.spawn(&mut world, &mut scheduler).unwrap();
    let usual = Request::new();
    for (result, message) in [
        (
            queues.request(user, "till", usual.units(2)),
            r#""till": a request for 2 units can never fit into 1"#,
        ),
        (
            queues.send_with(user, "till", usual.lasting(-1.0)),
            "the service time of a request is negative",
        ),
        (queues.release(user, "till"), r#"holds nothing at "till""#),
        (
            queues.take(user, "tank", 6.0, None),
            r#""tank": an amount of 6 can never fit into 5"#,
        ),
        (
            queues.put(user, "tank", f64::NAN, None),
            r#""tank": an amount is NaN"#,
        ),
        (
            queues.take_item(user, "tank", None),
            "a container holds amounts, not items",
        ),
        (
            queues
                .request(user, "till", usual)
                .and(queues.request(user, "till", usual)),
            "already has a request",
        ),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn an_overloaded_network_stops_at_its_limit() {
    // At 201 s, 200 have come and 100 have gone.
    let error = fed(Station::new("till", 2.0))
        .client_limit(100)
        .run(Until::time(1e6))
        .unwrap_err();
    let Error::Overloaded {
        time,
        limit,
        station,
        ..
    } = &error
    else {
        panic!("{error}")
    };
    assert_eq!(
        (time.as_secs_f64(), *limit, station.as_str()),
        (200.0, 100, "till")
    );
}

#[test]
fn a_run_without_an_end_says_so() {
    let closed = || {
        Model::new()
            .source(Source::population("in", 2).to("till"))
            .station(till().to("till"))
    };
    refuses(
        fed(till()),
        Until::empty(),
        r#"the source "door" has no `limit`"#,
    );
    refuses(
        fed(till()),
        Until::time(f64::INFINITY),
        "beyond the clock's range",
    );
    refuses(
        closed(),
        Until::clients(1),
        "no client can leave a closed network",
    );
    refuses(
        closed(),
        Until::empty(),
        "no client can leave a closed network",
    );
    let with_spare = || {
        closed()
            .station(Station::new("spare", 1.0))
            .progress_limit(1_000)
    };
    refuses(with_spare(), Until::empty(), "no client has left in");
    refuses(
        with_spare(),
        Until::served("spare", 1),
        r#""spare" has served nobody in"#,
    );
    let slow = Model::new()
        .source(Source::new("in", 1e9).to("till"))
        .station(till());
    refuses(slow, Until::clients(10), "it would pass the clock's range");
    let heard = fed(till())
        .progress_limit(1_000)
        .run_with(Until::empty(), |_, _| Ok(()));
    assert!(
        heard
            .unwrap_err()
            .to_string()
            .contains(r#"the source "door" has not stopped"#)
    );
}

#[test]
fn a_loop_in_zero_time_is_named() {
    let impatient = Station::new("till", 9.0).patience(0.0).renege_to("till");
    for station in [Station::new("till", 0.0).to("till"), impatient] {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        scheduler.set_instant_limit(1_000);
        let error = fed(station)
            .spawn(&mut world, &mut scheduler)
            .unwrap()
            .run(Until::time(5.0));
        assert!(
            error
                .unwrap_err()
                .to_string()
                .starts_with(r#"the model loops through "till" at "#)
        );
    }
}

#[test]
fn a_listener_that_loops_in_zero_time_is_stopped() {
    let result =
        fed(Station::new("till", 9.0).room(0)).run_with(Until::time(5.0), |queues, notice| {
            match notice {
                Notice::Departed {
                    client, station, ..
                } => queues.send(client, station),
                _ => Ok(()),
            }
        });
    assert!(matches!(result, Err(Error::Stalled { name, .. }) if name == "till"));
}

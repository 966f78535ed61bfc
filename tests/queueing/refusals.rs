//! Bad models get a message with the place and the cause, and none runs for ever.

use hecs_desk::queueing::rand_distr::Normal;
use hecs_desk::queueing::{
    Discipline, EXIT, Error, Model, Notice, Request, Route, Source, Station, Stock, Times, Until,
};

use crate::Fallible;
use crate::rig::{assert_refused, empty_game, game};

fn fed(station: Station) -> Model {
    Model::new()
        .source(Source::new("door", 1.0).to("till"))
        .station(station)
}

fn till() -> Station {
    Station::new("till", 0.5)
}

#[test]
fn a_bad_station_is_named_with_its_fault() {
    let refuses = |station, cause: &str| {
        let message = format!("\"till\": {cause}");
        assert_refused(fed(station).run(Until::time(100.0)), &message);
    };
    let unknown = |name| format!("a route leads to the unknown station {name:?}");
    refuses(till().to("tilt"), &unknown("tilt"));
    refuses(till().overflow_to("door"), &unknown("door"));
    let short = till().to([("till", 0.3), (EXIT, 0.6)]);
    refuses(short, "the probabilities of a route sum to 0.9, not 1");
    let negative = till().to([("till", -0.5), (EXIT, 1.5)]);
    refuses(negative, r#"the probability of going to "till" is -0.5"#);
    let undefined = till().to(vec![(EXIT, f64::NAN)]);
    refuses(undefined, r#"the probability of going to "(exit)" is NaN"#);
    let no_choice = till().to(Route::shortest([""; 0]));
    refuses(no_choice, "a route chooses among no stations");
    refuses(till().to(Route::ask()), "`Route::ask` needs a listener");

    refuses(till().servers(0), "the station has no servers");
    let never_open = till().shifts([(5.0, 0), (0.0, 3)]);
    refuses(never_open, "the station has no servers");
    let no_shift = till().shifts([(0.0, 1)]);
    refuses(no_shift, "the rota of shifts takes no time");
    let greedy = till().servers(2).units(3);
    refuses(greedy, "a request for 3 units can never fit into 2");
    refuses(till().units(0), "a request is for no units");
    let classy = till().service_for("vip", 1.0);
    refuses(classy, r#"a rule is for the unknown class "vip""#);
    refuses(till().balking([0.5, 2.0]), "a probability of balking is 2");
    refuses(till().patience(f64::NAN), "the patience is NaN");
    let flicker = till().breakdowns(0.0, 0.0);
    refuses(flicker, "breakdowns and repairs follow each other in no");
    let shared = till().discipline(Discipline::Sharing);
    refuses(shared.patience(1.0), "processor sharing has no queue");
    let stack = till().discipline(Discipline::LastCome);
    refuses(stack.push_out(), "`push_out` needs a queue in order of");

    for (times, flaw) in [
        (Times::from(-1.0), "is negative (-1)"),
        (Times::list([1.0, f64::NAN]), "is NaN"),
        (Times::choice([]), "is an empty list"),
        (Times::rate(-2.0), "has a rate of -2"),
        (Times::uniform(2.0, 1.0), "has the range 2 to 1"),
        (Normal::new(1.0, 1.0).unwrap().into(), "was drawn as -"),
    ] {
        let cause = format!("the service time {flaw}");
        refuses(Station::new("till", times), &cause);
    }
}

#[test]
fn a_bad_source_is_named_with_its_fault() {
    let refuses = |source: Source, cause: &str| {
        let result = fed(till()).source(source.to("till")).run(Until::time(1.0));
        assert_refused(result, &format!("\"in\": {cause}"));
    };
    let no_gap = "the time between arrivals is always zero";
    refuses(Source::new("in", 0.0), no_gap);
    refuses(Source::new("in", 1e-12), no_gap);
    let backwards = Source::at("in", [3.0, 2.0]);
    refuses(backwards, "a time of arrival goes back from 3 to 2");
    refuses(Source::new("in", 1.0).batch(0), "a batch has no clients");
    let crowd = Source::population("in", u32::MAX);
    refuses(crowd, "4294967295 clients at once pass the `client_limit`");
    let no_route = fed(till()).source(Source::new("in", 1.0));
    assert_refused(game(&no_route), r#""in": the source sends its clients no"#);
}

#[test]
fn a_bad_model_or_end_is_refused() {
    let (model, second) = (|| fed(till()), || Until::time(1.0));
    let refuses = |model: Model, message| assert_refused(model.run(second()), message);
    refuses(model().station(till()), r#""till": the name is used twice"#);
    let no_room = Stock::store("bin", 0);
    refuses(model().stock(no_room), r#""bin": the capacity is 0"#);
    refuses(model().warm_up(-1.0), "the warm-up is negative");
    refuses(model().warm_up(5.0), "within its warm-up");
    assert_refused(model().run(Until::time(f64::NAN)), "end of the run is NaN");
    assert_refused(model().run(Until::served("x", 1)), r#"no station "x""#);
    assert_refused(model().replicate(1, second()), "2 replications or more");
}

#[test]
fn a_refused_model_leaves_the_world_empty() {
    let mut sim = empty_game();
    let first_draw = Source::new("in", Normal::new(-5.0, 0.1).unwrap()).to("till");
    for model in [fed(till().to("tilt")), fed(till()).source(first_draw)] {
        model.spawn_in(&mut sim).unwrap_err();
        assert!(sim.world().is_empty());
        assert_eq!(sim.step(), Ok(None));
    }
}

#[test]
fn a_bad_request_is_refused() -> Fallible {
    let mut sim = game(&fed(till()).stock(Stock::container("tank", 5.0)))?;
    let (user, usual) = (sim.spawn(()).entity(), Request::new());
    let mut queues = sim.queues()?;
    let greedy = queues.request(user, "till", usual.units(2));
    assert_refused(greedy, r#""till": a request for 2 units can never fit"#);
    let backwards = queues.send_with(user, "till", usual.lasting(-1.0));
    assert_refused(backwards, "the service time of a request is negative");
    assert_refused(queues.release(user, "till"), r#"holds nothing at "till""#);
    let thirsty = queues.take(user, "tank", 6.0, None);
    assert_refused(thirsty, r#""tank": an amount of 6 can never fit into 5"#);
    let undefined = queues.put(user, "tank", f64::NAN, None);
    assert_refused(undefined, r#""tank": an amount is NaN"#);
    let item = queues.pick_item(user, "tank", None, None);
    assert_refused(item, "a container holds amounts, not items");
    queues.request(user, "till", usual)?;
    assert_refused(queues.request(user, "till", usual), "already has a request");
    Ok(())
}

#[test]
fn an_overloaded_network_stops_at_its_limit() {
    // At 201 s, 200 have come and 100 have gone.
    let model = fed(Station::new("till", 2.0)).client_limit(100);
    let result = model.run(Until::time(1e6));
    assert!(matches!(
        result,
        Err(Error::Overloaded { time, limit: 100, station, .. })
            if time.as_secs_f64() == 200.0 && station == "till"
    ));
}

#[test]
fn a_run_without_an_end_says_so() {
    let open = fed(till()).progress_limit(1_000);
    assert_refused(open.run(Until::empty()), r#""door" has no `limit`"#);
    let heard = open.run_with(Until::empty(), |_, _| Ok(()));
    assert_refused(heard, r#"the source "door" has not stopped"#);
    assert_refused(open.run(Until::time(f64::INFINITY)), "beyond the clock's");

    let closed = Model::new()
        .source(Source::population("in", 2).to("till"))
        .station(till().to("till"))
        .progress_limit(1_000);
    for until in [Until::clients(1), Until::empty()] {
        assert_refused(closed.run(until), "no client can leave a closed network");
    }
    let with_spare = closed.station(Station::new("spare", 1.0));
    assert_refused(with_spare.run(Until::empty()), "no client has left in");
    let unserved = with_spare.run(Until::served("spare", 1));
    assert_refused(unserved, r#""spare" has served nobody in"#);

    let slow = Model::new().source(Source::new("in", 1e9).to(EXIT));
    assert_refused(slow.run(Until::clients(10)), "would pass the clock's range");
}

#[test]
fn a_loop_in_zero_time_is_named() {
    let impatient = Station::new("till", 9.0).patience(0.0).renege_to("till");
    for station in [Station::new("till", 0.0).to("till"), impatient] {
        let result = fed(station).run(Until::time(5.0));
        assert_refused(result, r#"the model loops through "till" at "#);
    }
}

#[test]
fn a_listener_that_loops_in_zero_time_is_stopped() {
    let model = fed(Station::new("till", 9.0).room(0));
    let result = model.run_with(Until::time(5.0), |queues, notice| match notice {
        Notice::Departed { client, .. } => queues.send(client, "till"),
        _ => Ok(()),
    });
    assert!(matches!(result, Err(Error::Stalled { name, .. }) if name == "till"));
}

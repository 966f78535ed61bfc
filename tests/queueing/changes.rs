//! Changing a network while it runs.

use hecs_desk::Scheduler;
use hecs_desk::hecs::World;
use hecs_desk::queueing::Outcome::{Served, Withdrawn};
use hecs_desk::queueing::{Error, Model, Outcome, Queues, Source, Station, Times, Until};

use crate::timeline::recorded;

/// Three clients come to "s" at 0, and `change` is made at 2.
fn changed(
    station: Station,
    change: impl FnOnce(&mut Queues<'_>) -> Result<(), Error>,
) -> Vec<(u64, f64, Outcome)> {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let model = Model::new()
        .records()
        .source(Source::population("in", 3).to("s"))
        .station(station);
    let mut queues = model.spawn(&mut world, &mut scheduler).unwrap();
    queues.run(Until::time(2.0)).unwrap();
    change(&mut queues).unwrap();
    queues.run(Until::empty()).unwrap();
    recorded(&queues.report())
}

#[test]
fn more_servers_start_the_waiting_at_once() {
    let ends = changed(Station::new("s", 5.0), |queues| queues.set_servers("s", 3));
    assert_eq!(ends, [(1, 5.0, Served), (2, 7.0, Served), (3, 7.0, Served)]);
}

#[test]
fn new_service_times_apply_to_later_services() {
    let ends = changed(Station::new("s", 5.0), |queues| {
        queues.set_service("s", 1.0)
    });
    assert_eq!(ends, [(1, 5.0, Served), (2, 6.0, Served), (3, 7.0, Served)]);
}

#[test]
fn a_breakdown_by_hand_stops_even_unlimited_servers() {
    let ends = changed(Station::new("s", 5.0).unlimited(), |queues| {
        queues.break_down("s", f64::INFINITY)?;
        queues.run(Until::time(12.0))?;
        queues.repair("s")
    });
    assert_eq!(
        ends,
        [(1, 15.0, Served), (2, 15.0, Served), (3, 15.0, Served)]
    );
}

#[test]
fn a_station_is_added_and_routed_to() {
    let ends = changed(Station::new("s", 5.0).servers(3), |queues| {
        let new = queues.add_station(Station::new("t", 1.0))?;
        assert_eq!(queues.network().entity("t"), Ok(new));
        queues.set_route("s", "t")
    });
    assert_eq!(
        ends[3..],
        [(1, 6.0, Served), (2, 7.0, Served), (3, 8.0, Served)]
    );
}

#[test]
fn a_station_is_removed_once_nothing_leads_to_it() {
    let ends = changed(Station::new("s", 5.0), |queues| {
        assert_eq!(
            queues.remove("s").unwrap_err().to_string(),
            r#""s": "in" still leads to it"#
        );
        queues.remove("in")?;
        queues.remove("s")?;
        queues.add_station(Station::new("s", 1.0))?;
        queues.add_source(Source::at("in", [1.0]).to("s")).map(drop)
    });
    assert_eq!(
        ends,
        [
            (1, 2.0, Withdrawn),
            (2, 2.0, Withdrawn),
            (3, 2.0, Withdrawn),
            (4, 4.0, Served)
        ]
    );
}

#[test]
fn a_source_is_paused_and_resumed() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let model = Model::new()
        .source(Source::new("in", 1.0).to("s"))
        .station(Station::new("s", 0.5));
    let mut queues = model.spawn(&mut world, &mut scheduler).unwrap();
    for (gaps, until, arrivals) in [
        (1.0.into(), 3.5, 3),
        (Times::never(), 10.0, 3),
        (2.0.into(), 15.0, 5),
    ] {
        queues.set_gaps("in", gaps).unwrap();
        queues.run(Until::time(until)).unwrap();
        assert_eq!(queues.report().network.arrivals, arrivals);
    }
}

#[test]
fn a_deadlock_is_resolved_by_adding_room() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let model = Model::new()
        .source(Source::at("in", [0.0, 1.5]).to("a"))
        .station(Station::new("a", 1.0).room(0).blocking().to("b"))
        .station(Station::new("b", 1.0).room(0).blocking().to("a"));
    let mut queues = model.spawn(&mut world, &mut scheduler).unwrap();
    assert!(matches!(
        queues.run(Until::time(9.0)),
        Err(Error::Deadlock { .. })
    ));
    queues.set_room("a", 1).unwrap();
    queues.run(Until::served("b", 5)).unwrap();
    assert_eq!(queues.report().network.present_now, 2);
}

#[test]
fn a_refused_change_changes_nothing() {
    let ends = changed(Station::new("s", 5.0).servers(2).units(2), |queues| {
        let entities = queues.world().len();
        queues.set_servers("s", 1).unwrap_err();
        queues.set_service("s", -1.0).unwrap_err();
        queues.set_route("s", "nowhere").unwrap_err();
        queues
            .add_station(Station::new("t", 1.0).to("nowhere"))
            .unwrap_err();
        queues
            .add_source(Source::new("new", 1.0).class("new").to("t"))
            .unwrap_err();
        queues.spawn_client("new", ()).unwrap_err();
        assert_eq!(queues.world().len(), entities);
        Ok(())
    });
    assert_eq!(
        ends,
        [(1, 5.0, Served), (2, 10.0, Served), (3, 15.0, Served)]
    );
}

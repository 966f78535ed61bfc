//! Changing a network while it runs.

use hecs_desk::queueing::Outcome::{Served, Withdrawn};
use hecs_desk::queueing::{Error, Model, Outcome, Queues, Request, Source, Station, Times, Until};

use crate::rig::{assert_refused, at, recorded, staged};

/// Three clients come to "s" at 0, and `change` is made at 2.
fn changed(
    station: Station,
    change: fn(&mut Queues<'_>) -> Result<(), Error>,
) -> Vec<(u64, f64, Outcome)> {
    recorded(&staged(&at(&[0.0; 3], station), |queues| {
        queues.run(Until::time(2.0))?;
        change(queues)?;
        queues.run(Until::empty())
    }))
}

fn slow() -> Station {
    Station::new("s", 5.0)
}

#[test]
fn more_servers_start_the_waiting_at_once() {
    let ends = changed(slow(), |queues| queues.set_servers("s", 3));
    assert_eq!(ends, [(1, 5.0, Served), (2, 7.0, Served), (3, 7.0, Served)]);
}

#[test]
fn new_service_times_apply_to_later_services() {
    let ends = changed(slow(), |queues| queues.set_service("s", 1.0));
    assert_eq!(ends, [(1, 5.0, Served), (2, 6.0, Served), (3, 7.0, Served)]);
}

#[test]
fn a_breakdown_by_hand_stops_even_unlimited_servers() {
    let ends = changed(slow().unlimited(), |queues| {
        queues.break_down("s", f64::INFINITY)?;
        queues.run(Until::time(12.0))?;
        queues.repair("s")
    });
    assert_eq!(ends, [1, 2, 3].map(|client| (client, 15.0, Served)));
}

#[test]
fn a_station_is_added_and_routed_to() {
    let ends = changed(slow().servers(3), |queues| {
        let new = queues.add_station(Station::new("t", 1.0))?;
        assert_eq!(queues.network().entity("t"), Ok(new));
        queues.set_route("s", "t")
    });
    let at_the_new = [(1, 6.0, Served), (2, 7.0, Served), (3, 8.0, Served)];
    assert_eq!(ends[3..], at_the_new);
}

#[test]
fn a_station_is_removed_once_nothing_leads_to_it() {
    let ends = changed(slow(), |queues| {
        assert_refused(queues.remove("s"), r#""s": "in" still leads to it"#);
        queues.remove("in")?;
        queues.remove("s")?;
        queues.add_station(Station::new("s", 1.0))?;
        queues.add_source(Source::at("in", [1.0]).to("s")).map(drop)
    });
    assert_eq!(ends[..3], [1, 2, 3].map(|client| (client, 2.0, Withdrawn)));
    assert_eq!(ends[3..], [(4, 4.0, Served)]);
}

#[test]
fn sending_a_client_away_withdraws_it_from_the_queue() {
    let ends = changed(slow().patience(6.0), |queues| {
        queues.add_station(Station::new("other", 1.0))?;
        let second = queues.network().queue("s")?.next().unwrap();
        queues.send_with(second, "other", Request::new().lasting(9.0))
    });
    assert_eq!(ends[..2], [(2, 2.0, Withdrawn), (1, 5.0, Served)]);
    assert_eq!(ends[2..], [(3, 10.0, Served), (2, 11.0, Served)]);
}

#[test]
fn a_source_is_paused_and_resumed() {
    let model = Model::new()
        .source(Source::new("in", 1.0).to("s"))
        .station(Station::new("s", 0.5));
    staged(&model, |queues| {
        for (gaps, until, arrivals) in [
            (1.0.into(), 3.5, 3),
            (Times::never(), 10.0, 3),
            (2.0.into(), 15.0, 5),
        ] {
            queues.set_gaps("in", gaps)?;
            queues.run(Until::time(until))?;
            assert_eq!(queues.report().network.arrivals, arrivals);
        }
        Ok(())
    });
}

#[test]
fn a_deadlock_is_resolved_by_adding_room() {
    let station = |name, next| Station::new(name, 1.0).room(0).blocking().to(next);
    let model = at(&[0.0, 1.5], station("s", "t")).station(station("t", "s"));
    let report = staged(&model, |queues| {
        assert_refused(queues.run(Until::time(9.0)), "deadlock");
        queues.set_room("s", 1)?;
        queues.run(Until::served("t", 5))
    });
    assert_eq!(report.network.present_now, 2);
}

#[test]
fn a_refused_change_changes_nothing() {
    let station = slow().servers(2).units(2);
    let ends = changed(station.clone(), |queues| {
        let entities = queues.world().len();
        assert_refused(queues.set_servers("s", 1), "can never fit");
        assert_refused(queues.set_service("s", -1.0), "is negative");
        assert_refused(queues.set_route("s", "nowhere"), "unknown station");
        let station = Station::new("t", 1.0).to("nowhere");
        assert_refused(queues.add_station(station), "unknown station");
        let source = Source::new("new", 1.0).class("new").to("t");
        assert_refused(queues.add_source(source), "unknown station");
        assert_refused(queues.spawn_client("new", ()), "no class");
        assert_eq!(queues.world().len(), entities);
        Ok(())
    });
    assert_eq!(ends, changed(station, |_| Ok(())));
}

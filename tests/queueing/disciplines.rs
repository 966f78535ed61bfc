//! Small schedules that can be worked out on paper.

use hecs_desk::queueing::Outcome::{Balked, Evicted, Full, Served};
use hecs_desk::queueing::{
    Discipline, Error, Model, Preempt, Route, Source, Station, Times, Until,
};

use crate::rig::{assert_close, at, ends, mixed, starts, with_class};

#[test]
fn last_come_serves_the_newest() {
    let station = Station::new("s", 5.0).discipline(Discipline::LastCome);
    let model = at(&[0.0, 1.0, 2.0], station);
    assert_eq!(starts(&model), [(1, 0.0), (3, 5.0), (2, 10.0)]);
}

#[test]
fn priority_serves_the_highest_and_equals_in_order() {
    let station = Station::new("s", 10.0).discipline(Discipline::Priority);
    let model = with_class(at(&[0.0, 2.0, 3.0], station), "low", -1, &[1.0]);
    let model = with_class(model, "high", 1, &[4.0]);
    assert_eq!(
        starts(&model),
        [(1, 0.0), (5, 10.0), (3, 20.0), (4, 30.0), (2, 40.0)]
    );
}

#[test]
fn sharing_divides_the_server() {
    let station = Station::new("s", Times::list([4.0, 1.0, 6.0])).discipline(Discipline::Sharing);
    assert_eq!(
        ends(at(&[0.0, 1.0, 4.0], station)),
        [(2, 3.0, Served), (1, 6.0, Served), (3, 11.0, Served)]
    );
}

/// Resuming and restarting are from Ciw's tests.
#[test]
fn a_pre_empted_client_resumes_restarts_redraws_or_is_evicted() {
    let station = Station::new("s", Times::list([6.0, 1.0])).service_for("urgent", 10.0);
    for (policy, expected) in [
        (Preempt::Resume, [(2, 13.0, Served), (1, 17.0, Served)]),
        (Preempt::Restart, [(2, 13.0, Served), (1, 19.0, Served)]),
        (Preempt::Redraw, [(2, 13.0, Served), (1, 14.0, Served)]),
        (Preempt::Evict, [(1, 3.0, Evicted), (2, 13.0, Served)]),
    ] {
        let model = mixed(station.clone().preempt(policy), &[1.0], &[3.0]);
        assert_eq!(ends(model), expected);
    }
}

#[test]
fn pre_emption_takes_the_latest_to_start_and_no_more_than_it_needs() {
    let station = Station::new("s", 10.0)
        .servers(3)
        .units_for("high", 2)
        .preempt(Preempt::Evict);
    let model = with_class(at(&[0.0, 1.0, 2.0], station), "high", 1, &[3.0]);
    assert_eq!(
        ends(model),
        [
            (3, 3.0, Evicted),
            (2, 3.0, Evicted),
            (1, 10.0, Served),
            (4, 13.0, Served)
        ]
    );
}

#[test]
fn nobody_is_pre_empted_for_a_request_that_still_would_not_fit() {
    let station = Station::new("s", 10.0)
        .servers(2)
        .units_for("mid", 2)
        .preempt(Preempt::Evict);
    let model = with_class(
        with_class(at(&[1.0], station), "top", 2, &[0.0]),
        "mid",
        1,
        &[2.0],
    );
    assert_eq!(
        ends(model),
        [(1, 10.0, Served), (2, 10.0, Evicted), (3, 20.0, Served)]
    );
}

#[test]
fn a_full_room_loses_clients_but_not_at_the_instant_of_a_departure() {
    let model = at(&[0.0, 1.0, 2.0, 5.0], Station::new("s", 5.0).room(1));
    assert_eq!(
        ends(model),
        [
            (3, 2.0, Full),
            (1, 5.0, Served),
            (2, 10.0, Served),
            (4, 15.0, Served)
        ]
    );
}

#[test]
fn overflow_tries_each_station_once() {
    let station = Station::new("s", 5.0).balk_at(0).overflow_to("t");
    let other = Station::new("t", 5.0).room(0).overflow_to("s");
    let model = at(&[0.0, 1.0, 2.0], station).station(other);
    let expected = [
        (2, 1.0, Balked),
        (3, 2.0, Balked),
        (3, 2.0, Full),
        (1, 5.0, Served),
        (2, 6.0, Served),
    ];
    assert_eq!(ends(model), expected);
}

#[test]
fn a_blocked_client_keeps_its_server() {
    let model = at(&[0.0, 0.0, 0.0], Station::new("s", 1.0).to("t"))
        .station(Station::new("t", 5.0).room(0).blocking());
    assert_eq!(
        starts(&model),
        [(1, 0.0), (2, 1.0), (1, 1.0), (3, 6.0), (2, 6.0), (3, 11.0)]
    );
    let report = model.run(Until::empty()).unwrap();
    assert_close(report["s"].blocked, 8.0 / 16.0);
    assert_close(report["s"].utilisation, 3.0 / 16.0);
}

#[test]
fn a_long_line_of_blocked_stations_moves_up_at_once() {
    let name = |index: u32| format!("s{index}");
    let full = |index, service: f64| Station::new(name(index), service).room(0).blocking();
    let model = at(&[0.0; 601], Station::new("s", 0.0).to(name(0))).station(full(599, 1.0));
    let line = (0..599).map(|index| full(index, 0.0).to(name(index + 1)));
    let report = line
        .fold(model, Model::station)
        .run(Until::empty())
        .unwrap();
    assert_eq!((report.to, report.network.served), (601.0, 601));
}

#[test]
fn a_ring_of_full_stations_is_a_deadlock_unless_someone_will_renege() {
    let ring = |a: Station| {
        Model::new()
            .source(Source::population("for a", 2).to("a"))
            .source(Source::population("for b", 1).to("b"))
            .station(a.room(1).blocking().to("b"))
            .station(Station::new("b", 2.0).room(0).blocking().to("a"))
            .run(Until::time(9.0))
    };
    let error = ring(Station::new("a", 1.0)).unwrap_err();
    let Error::Deadlock { time, stations, .. } = &error else {
        panic!("{error}")
    };
    assert_eq!(
        (time.as_secs_f64(), stations.join(" ")),
        (2.0, "b a".to_owned())
    );
    assert_eq!(
        ring(Station::new("a", 1.0).patience(5.0)).unwrap()["a"].reneged,
        1
    );
}

#[test]
fn a_shift_ends_in_overtime_or_by_interrupting() {
    let station = || Station::new("s", 4.0).shifts([(5.0, 1), (5.0, 0)]);
    for (station, finishes) in [
        (station(), [4.0, 8.0, 14.0]),
        (station().interruption(Preempt::Resume), [4.0, 13.0, 22.0]),
        (station().interruption(Preempt::Restart), [4.0, 14.0, 24.0]),
    ] {
        let ends = ends(at(&[0.0; 3], station));
        assert_eq!(ends.iter().map(|end| end.1).collect::<Vec<_>>(), finishes);
    }
}

#[test]
fn a_service_that_ends_with_its_shift_is_complete_and_the_next_waits() {
    let station = Station::new("s", 5.0)
        .shifts([(5.0, 1), (5.0, 0)])
        .interruption(Preempt::Evict);
    assert_eq!(
        ends(at(&[0.0; 2], station)),
        [(1, 5.0, Served), (2, 15.0, Served)]
    );
}

#[test]
fn a_breakdown_holds_up_every_discipline() {
    for discipline in [
        Discipline::FirstCome,
        Discipline::Priority,
        Discipline::Sharing,
    ] {
        let station = Station::new("s", 7.0)
            .discipline(discipline)
            .breakdowns(3.0, 2.0);
        let report = at(&[0.0], station).run(Until::empty()).unwrap();
        assert_eq!((report.to, report["s"].breakdowns), (11.0, 2));
        assert_close(report["s"].down, 4.0 / 11.0);
    }
}

#[test]
fn classes_follow_their_own_routes_and_a_cycle_takes_turns() {
    let station = Station::new("s", 1.0)
        .to(Route::cycle(["a", "b"]))
        .route_for("odd", "c");
    let model = with_class(at(&[0.0, 1.0, 2.0], station), "odd", 0, &[1.5]);
    let model = ["a", "b", "c"]
        .into_iter()
        .fold(model, |model, name| model.station(Station::new(name, 1.0)));
    let report = model.run(Until::empty()).unwrap();
    assert_eq!(["a", "b", "c"].map(|name| report[name].served), [2, 1, 1]);
}

#[test]
fn a_limit_cuts_the_last_batch() {
    let model = Model::new().source(Source::new("in", 10.0).batch(2).limit(3).to("s"));
    assert_eq!(
        starts(&model.station(Station::new("s", 1.0))),
        [(1, 10.0), (2, 11.0), (3, 20.0)]
    );
}

//! Priorities that change, and priorities among the blocked.

use hecs_desk::queueing::Outcome::Served;
use hecs_desk::queueing::{
    Discipline, Error, Model, Notice, Preempt, Report, Source, Station, Until,
};

use crate::rig::{assert_refused, at, number, recorded};

/// At 5 s, gives the client with this number this priority at the station "s".
fn changed(model: Model, client: u64, priority: i32) -> Result<Report, Error> {
    model.run_with(Until::empty(), |queues, notice| match notice {
        Notice::Spawned { client: entity, .. } if number(queues, notice) == client => {
            queues.wake_after(entity, 5.0 - queues.now().as_secs_f64(), 0)
        }
        Notice::Woken { client, .. } => queues
            .set_priority_at(client, "s", priority)
            .map(|there| assert!(there)),
        _ => Ok(()),
    })
}

fn three(station: Station) -> Model {
    at(&[0.0, 1.0, 2.0], station)
}

#[test]
fn a_client_made_urgent_moves_up_within_the_same_visit() {
    let station = Station::new("s", 10.0).discipline(Discipline::Priority);
    let report = changed(three(station), 3, 1).unwrap();
    assert_eq!(
        recorded(&report),
        [(1, 10.0, Served), (3, 20.0, Served), (2, 30.0, Served)]
    );
    assert_eq!(report.records[1].waited, 8.0);
    assert_eq!((report["s"].arrivals, report["s"].lost), (3, 0));
}

#[test]
fn a_change_of_priority_can_preempt_at_once() {
    let model = three(Station::new("s", 10.0).preempt(Preempt::Resume));
    let run = |client, priority| recorded(&changed(model.clone(), client, priority).unwrap());
    assert_eq!(
        run(3, 1),
        [(3, 15.0, Served), (1, 20.0, Served), (2, 30.0, Served)]
    );
    assert_eq!(
        run(1, -1),
        [(2, 15.0, Served), (3, 25.0, Served), (1, 30.0, Served)]
    );
}

#[test]
fn a_priority_that_would_have_no_effect_is_refused() {
    let result = changed(three(Station::new("s", 10.0)), 3, 1);
    assert_refused(result, "without `Discipline::Priority`");
}

#[test]
fn the_blocked_come_in_by_priority_only_by_choice() {
    let model = |station: Station| {
        Model::new()
            .records()
            .class("urgent", 1)
            .source(Source::at("ordinary", [0.0, 1.0, 2.0]).to("before"))
            .source(Source::at("urgent", [3.0]).class("urgent").to("before"))
            .station(Station::new("before", 0.5).servers(3).to("s"))
            .station(station.room(0))
    };
    let order = |report: Result<Report, Error>| -> Vec<u64> {
        let visits = report.unwrap().records.into_iter();
        visits
            .filter(|it| it.station == "s")
            .map(|it| it.client)
            .collect()
    };
    let plain = model(Station::new("s", 10.0).blocking());
    let ranked = model(Station::new("s", 10.0).blocking_by_priority());
    assert_eq!(order(plain.run(Until::empty())), [1, 2, 3, 4]);
    assert_eq!(order(ranked.run(Until::empty())), [1, 4, 2, 3]);
    assert_eq!(order(changed(ranked, 3, 2)), [1, 3, 4, 2]);
}

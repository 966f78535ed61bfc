//! Who gets the places in a full waiting room.

use hecs_desk::queueing::Outcome::{Full, Served};
use hecs_desk::queueing::{Discipline, Preempt, Station, Until};

use crate::rig::{ends, mixed, with_class};

#[test]
fn a_preempted_client_does_not_wait_where_there_is_no_room() {
    for policy in [Preempt::Resume, Preempt::Restart, Preempt::Redraw] {
        let station = Station::new("s", 10.0).room(0).preempt(policy);
        let model = mixed(station, &[0.0], &[2.0]);
        assert_eq!(model.run(Until::empty()).unwrap()["s"].longest_queue, 0);
        assert_eq!(ends(model), [(1, 2.0, Full), (2, 12.0, Served)]);
    }
}

#[test]
fn a_preempted_client_waits_in_a_free_place_and_overflows_without_one() {
    let station = Station::new("s", 10.0)
        .room(1)
        .preempt(Preempt::Resume)
        .overflow_to("spare");
    let run = |ordinary| {
        ends(mixed(station.clone(), ordinary, &[2.0]).station(Station::new("spare", 1.0)))
    };
    assert_eq!(run(&[0.0]), [(2, 12.0, Served), (1, 20.0, Served)]);
    assert_eq!(
        run(&[0.0, 1.0]),
        [
            (1, 2.0, Full),
            (1, 3.0, Served),
            (3, 12.0, Served),
            (2, 22.0, Served)
        ]
    );
}

#[test]
fn clients_do_not_preempt_each_other_for_ever_round_a_ring_of_overflows() {
    let station = Station::new("s", 10.0)
        .room(0)
        .discipline(Discipline::LastCome);
    let station = station.preempt(Preempt::Resume).overflow_to("s");
    let report = mixed(station, &[0.0, 1.0], &[])
        .run(Until::empty())
        .unwrap();
    assert_eq!(
        (report.network.served, report.network.lost, report.to),
        (1, 1, 11.0)
    );
}

#[test]
fn an_urgent_client_pushes_out_the_last_who_waits_only_by_choice() {
    let station = Station::new("s", 10.0)
        .discipline(Discipline::Priority)
        .room(1);
    let run = |station| ends(mixed(station, &[0.0, 1.0], &[2.0, 3.0]));
    assert_eq!(
        run(station.clone().push_out()),
        [
            (2, 2.0, Full),
            (4, 3.0, Full),
            (1, 10.0, Served),
            (3, 20.0, Served)
        ]
    );
    assert_eq!(
        run(station),
        [
            (3, 2.0, Full),
            (4, 3.0, Full),
            (1, 10.0, Served),
            (2, 20.0, Served)
        ]
    );
}

#[test]
fn the_latest_of_the_lowest_is_pushed_out_and_overflows() {
    let station = Station::new("s", 10.0)
        .room(2)
        .push_out()
        .overflow_to("spare");
    let model = mixed(station, &[0.0, 1.0, 2.0], &[3.0]).station(Station::new("spare", 1.0));
    assert_eq!(
        ends(model),
        [
            (3, 3.0, Full),
            (3, 4.0, Served),
            (1, 10.0, Served),
            (4, 20.0, Served),
            (2, 30.0, Served)
        ]
    );
}

#[test]
fn a_preempted_client_pushes_out_a_lower_one() {
    let station = Station::new("s", 10.0)
        .room(1)
        .push_out()
        .preempt(Preempt::Resume);
    let model = with_class(mixed(station, &[1.0], &[0.0]), "top", 2, &[2.0]);
    assert_eq!(
        ends(model),
        [(2, 2.0, Full), (3, 12.0, Served), (1, 20.0, Served)]
    );
}

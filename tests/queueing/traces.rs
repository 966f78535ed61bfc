//! Published traces, which must come out exactly.

use hecs_desk::queueing::Outcome::{Reneged, Served};
use hecs_desk::queueing::{Model, Notice, Request, Route, Source, Station, Times, Until};

use crate::rig::{assert_close, at, ends, now, number, recorded, starts, with_class};

/// From SimPy's guide: cars at a charging station.
#[test]
fn two_servers_start_clients_as_they_free_up() {
    let model = at(&[0.0, 2.0, 4.0, 6.0], Station::new("s", 5.0).servers(2));
    assert_eq!(starts(&model), [(1, 0.0), (2, 2.0), (3, 5.0), (4, 7.0)]);
}

/// From SimPy's tests.
#[test]
fn one_who_releases_and_asks_again_goes_behind_the_other() {
    let (mut starts, mut turns) = (Vec::new(), [0; 2]);
    Model::new()
        .source(Source::population("users", 2).to(Route::ask()))
        .station(Station::resource("tool"))
        .run_with(Until::empty(), |queues, notice| match notice {
            Notice::Spawned { client, .. } => queues.request(client, "tool", Request::new()),
            Notice::Started { client, .. } => {
                starts.push((number(queues, notice), now(queues)));
                queues.wake_after(client, 1.0, 0)
            }
            Notice::Woken { client, .. } => {
                queues.release(client, "tool")?;
                let turns = &mut turns[number(queues, notice) as usize - 1];
                *turns += 1;
                match turns {
                    3 => queues.leave(client),
                    _ => queues.request(client, "tool", Request::new()),
                }
            }
            _ => Ok(()),
        })
        .unwrap();
    assert_eq!(
        starts,
        [(1, 0.0), (2, 1.0), (1, 2.0), (2, 3.0), (1, 4.0), (2, 5.0)]
    );
}

/// From Ciw's tests.
#[test]
fn clients_renege_when_their_patience_ends() {
    let model = Model::new()
        .source(Source::new("arrivals", 7.0).limit(4).to("server"))
        .station(Station::new("server", 11.0).patience(3.0));
    let expected = [
        (2, 17.0, Reneged),
        (1, 18.0, Served),
        (4, 31.0, Reneged),
        (3, 32.0, Served),
    ];
    assert_eq!(ends(model), expected);
}

/// From Rossetti, Simulation Modeling using the KSL, chapter 4.
#[test]
fn the_simulation_by_hand_has_its_starts_and_averages() {
    let arrivals = [3.0, 11.0, 13.0, 14.0, 17.0, 19.0, 21.0, 27.0];
    let services = Times::list([4.0, 4.0, 4.0, 3.0, 2.0, 4.0, 3.0, 2.0]);
    let model = at(&arrivals, Station::new("s", services));
    let starts: Vec<f64> = starts(&model).iter().map(|start| start.1).collect();
    assert_eq!(starts, [3.0, 11.0, 15.0, 19.0, 22.0, 24.0, 28.0, 31.0]);
    let teller = &model.run(Until::time(31.0)).unwrap()["s"];
    assert_eq!(teller.served, 7);
    assert_close(teller.wait.mean, 24.0 / 7.0);
    assert_close(teller.queue, 28.0 / 31.0);
    assert_close(teller.present, 52.0 / 31.0);
    assert_close(teller.utilisation, 24.0 / 31.0);
}

#[test]
fn a_small_request_does_not_overtake_a_large_one() {
    let pool = Station::new("s", 10.0).servers(10).units(7);
    let model = at(&[0.0, 1.0], pool.units_for("small", 1));
    let model = with_class(model, "small", 0, &[2.0]);
    assert_eq!(starts(&model), [(1, 0.0), (2, 10.0), (3, 10.0)]);
}

#[test]
fn one_who_gives_up_and_rejoins_is_queued_once() {
    let station = Station::new("s", 10.0).patience(5.0);
    let by_route = at(&[0.0, 3.0], station.clone().renege_to("s")).run(Until::empty());
    let by_listener =
        at(&[0.0, 3.0], station).run_with(Until::empty(), |queues, notice| match notice {
            Notice::Departed {
                client,
                outcome: Reneged,
                ..
            } => queues.send(client, "s"),
            _ => Ok(()),
        });
    for report in [by_route.unwrap(), by_listener.unwrap()] {
        assert_eq!(
            recorded(&report),
            [(2, 8.0, Reneged), (1, 10.0, Served), (2, 20.0, Served)]
        );
        assert_eq!(report.records[2].waited, 2.0);
        assert_eq!(report["s"].longest_queue, 1);
        assert_eq!((report.network.served, report.network.lost), (2, 0));
    }
}

//! In a model that runs alone, a client that is despawned without `leave` holds up nobody for longer
//! than it would have alive.

use hecs_desk::hecs::Entity;
use hecs_desk::queueing::{Error, Model, Notice, Queues, Request, Station, Until};

use crate::rig::{now, staged};

/// Lets `begin` send four entities in, and despawns those at `doomed` after 0.5 s. The fourth must
/// then start one service, at `start`.
fn assert_fourth_starts(
    model: Model,
    doomed: &[usize],
    start: f64,
    begin: fn(&mut Queues<'_>, [Entity; 4]) -> Result<(), Error>,
) {
    staged(&model, |queues| {
        let clients = [(); 4].map(|()| queues.world_mut().spawn(()));
        begin(queues, clients)?;
        queues.run(Until::time(0.5))?;
        for &index in doomed {
            queues.world_mut().despawn(clients[index])?;
        }
        let mut starts = Vec::new();
        queues.run_with(Until::empty(), |queues, notice| {
            if matches!(notice, Notice::Started { client, .. } if client == clients[3]) {
                starts.push(now(queues));
            }
            Ok(())
        })?;
        assert_eq!(starts, [start]);
        Ok(())
    });
}

#[test]
fn servers_come_free_when_the_services_of_despawned_clients_would_have_ended() {
    for servers in [1, 3] {
        let model = Model::new().station(Station::new("s", 1.0).servers(servers));
        assert_fourth_starts(model, &[0, 1, 2], 1.0, |queues, clients| {
            clients.into_iter().try_for_each(|it| queues.send(it, "s"))
        });
    }
}

#[test]
fn a_despawned_client_in_a_delay_gives_back_what_it_holds_elsewhere() {
    let model = Model::new()
        .station(Station::resource("berth"))
        .station(Station::new("delay", 2.0).unlimited());
    assert_fourth_starts(model, &[0], 2.0, |queues, [a, .., d]| {
        queues.request(a, "berth", Request::new())?;
        queues.send(a, "delay")?;
        queues.request(d, "berth", Request::new())
    });
}

#[test]
fn a_large_request_of_a_despawned_client_still_runs_out_of_patience() {
    let model = Model::new().station(Station::resource("s").servers(2));
    assert_fourth_starts(model, &[1], 3.0, |queues, [a, b, _, d]| {
        queues.send(a, "s")?;
        queues.send_with(b, "s", Request::new().units(2).patience(3.0))?;
        queues.send(d, "s")
    });
}

#[test]
fn a_despawned_client_that_fills_a_blocking_station_still_runs_out_of_patience() {
    let model = Model::new()
        .station(Station::new("before", 0.25).to("s"))
        .station(Station::resource("s").room(1).blocking().patience(3.0));
    assert_fourth_starts(model, &[1], 3.0, |queues, [a, b, c, d]| {
        let visits = [(a, "s"), (b, "s"), (c, "before"), (d, "before")];
        (visits.into_iter()).try_for_each(|(client, station)| queues.send(client, station))
    });
}

#[test]
fn a_run_frees_the_places_of_despawned_clients_for_whom_no_timer_is_left() {
    let report = staged(&Model::new().station(Station::resource("s")), |queues| {
        let client = queues.spawn_client("default", ())?;
        queues.send(client, "s")?;
        queues.world_mut().despawn(client)?;
        queues.run(Until::empty())
    });
    assert_eq!(report.network.present_now, 0);
}

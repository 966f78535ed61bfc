//! A client that is despawned without `leave` holds up nobody for longer than it would have alive.

use hecs_desk::hecs::{Entity, World};
use hecs_desk::queueing::{self, Model, Notice, QueueEvent, Queues, Request, Station};
use hecs_desk::{Scheduler, Time};

use crate::timeline::now;

/// Lets `begin` send four entities in, and despawns those at `doomed` after 0.5 s. Gives when and
/// where the fourth starts a service, in a game's own loop.
fn starts_of_the_fourth(
    model: Model,
    doomed: &[usize],
    begin: impl FnOnce(&mut Queues<'_>, [Entity; 4]),
) -> Vec<f64> {
    let (mut world, mut scheduler) = (World::new(), Scheduler::<QueueEvent>::new());
    let clients = [(); 4].map(|()| world.spawn(()));
    begin(
        &mut model.spawn(&mut world, &mut scheduler).unwrap(),
        clients,
    );
    let mut starts = Vec::new();
    for (end, doomed) in [(0.5, doomed), (100.0, &[])] {
        let end = Time::from_secs_f64(end);
        while let Some(fired) = scheduler.step_until(&mut world, end).unwrap() {
            queueing::handle_with(&mut world, &mut scheduler, fired, |queues, notice| {
                if matches!(notice, Notice::Started { client, .. } if client == clients[3]) {
                    starts.push(now(queues));
                }
                Ok(())
            })
            .unwrap();
        }
        for &index in doomed {
            world.despawn(clients[index]).unwrap();
        }
    }
    starts
}

#[test]
fn servers_come_free_when_the_services_of_despawned_clients_would_have_ended() {
    let model = Model::new().station(Station::new("s", 1.0).servers(3));
    let starts = starts_of_the_fourth(model, &[0, 1, 2], |queues, clients| {
        for client in clients {
            queues.send(client, "s").unwrap();
        }
    });
    assert_eq!(starts, [1.0]);
}

#[test]
fn a_despawned_client_in_a_delay_gives_back_what_it_holds_elsewhere() {
    let model = Model::new()
        .station(Station::resource("berth"))
        .station(Station::new("delay", 2.0).unlimited());
    let starts = starts_of_the_fourth(model, &[0], |queues, [a, .., d]| {
        queues.request(a, "berth", Request::new()).unwrap();
        queues.send(a, "delay").unwrap();
        queues.request(d, "berth", Request::new()).unwrap();
    });
    assert_eq!(starts, [2.0]);
}

#[test]
fn a_large_request_of_a_despawned_client_still_runs_out_of_patience() {
    let model = Model::new().station(Station::resource("s").servers(2));
    let starts = starts_of_the_fourth(model, &[1], |queues, [a, b, _, d]| {
        queues.send(a, "s").unwrap();
        queues
            .send_with(b, "s", Request::new().units(2).patience(3.0))
            .unwrap();
        queues.send(d, "s").unwrap();
    });
    assert_eq!(starts, [3.0]);
}

#[test]
fn a_despawned_client_that_fills_a_blocking_station_still_runs_out_of_patience() {
    let model = Model::new()
        .station(Station::new("before", 0.25).to("s"))
        .station(Station::resource("s").room(1).blocking().patience(3.0));
    let starts = starts_of_the_fourth(model, &[1], |queues, [a, b, c, d]| {
        for (client, station) in [(a, "s"), (b, "s"), (c, "before"), (d, "before")] {
            queues.send(client, station).unwrap();
        }
    });
    assert_eq!(starts, [3.0]);
}

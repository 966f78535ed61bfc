//! Queueing as a layer.

use hecs_desk::contact::{DVec2, dvec2};
use hecs_desk::prelude::*;
use hecs_desk::queueing::{Model, Outcome as Visit, Request, Source, Station, Times, Until};
use hecs_desk::save::Format;

use crate::Outcome;
use crate::rig::{Game, next, reloaded, secs, until, with_layers};

/// Three servers take 10 s each, and four clients who wait 5 s at most have just come.
fn crowd() -> Outcome<(Sim<Game>, Vec<Entity>)> {
    let mut sim = with_layers();
    let desk = Station::new("desk", 10.0).servers(3).patience(5.0);
    let mut queues = Model::new().station(desk).spawn_in(&mut sim)?;
    let mut clients = Vec::new();
    for _ in 0..4 {
        let client = queues.spawn_client("default", ())?;
        queues.send(client, "desk")?;
        clients.push(client);
    }
    drop(queues);
    Ok((sim, clients))
}

fn departures(sim: &mut Sim<Game>) -> Outcome<Vec<(Time, Visit)>> {
    let events = until(sim, secs(100))?.into_iter();
    let departures = events.filter_map(|(time, event)| match event {
        Game::Served(Notice::Departed { outcome, .. }) => Some((time, outcome)),
        _ => None,
    });
    Ok(departures.collect())
}

#[test]
fn clients_whose_timers_are_all_cancelled_still_give_up_and_finish() -> Outcome {
    let (mut sim, clients) = crowd()?;
    for &client in &clients {
        assert_eq!(sim.cancel_all(client)?, 0);
    }
    let served = (secs(10), Visit::Served);
    assert_eq!(
        departures(&mut sim)?,
        [(secs(5), Visit::Reneged), served, served, served]
    );
    assert!(clients.iter().all(|&client| !sim.world().contains(client)));
    Ok(())
}

#[test]
fn a_despawn_frees_the_server_at_that_instant() -> Outcome {
    let (mut sim, clients) = crowd()?;
    until(&mut sim, secs(1))?;
    sim.despawn(clients[0])?;
    let started = next(&mut sim)?;
    assert!(matches!(
        started.event,
        Game::Served(Notice::Started { .. })
    ));
    assert_eq!((started.entity, started.time), (clients[3], secs(1)));
    Ok(())
}

#[test]
fn a_despawn_frees_a_server_that_is_only_held() -> Outcome {
    let mut sim = with_layers();
    let [first, second] = [(); 2].map(|()| sim.spawn(()).entity());
    Model::new()
        .station(Station::resource("crane"))
        .spawn_in(&mut sim)?;
    for entity in [first, second] {
        sim.queues()?.request(entity, "crane", Request::new())?;
    }
    until(&mut sim, secs(1))?;
    sim.despawn(first)?;
    assert_eq!(next(&mut sim)?.entity, second);
    Ok(())
}

#[test]
fn notices_take_no_order_number_and_survive_a_save_between_any_two() -> Outcome {
    let (mut sim, _) = crowd()?;
    let order = sim.scheduler().next_order();
    let (mut copy, mut heard) = (crowd()?.0, 0);
    while let Some(fired) = sim.step()? {
        copy = reloaded(&mut copy, [Format::Binary, Format::Json][heard % 2])?;
        assert_eq!(next(&mut copy)?, fired);
        heard += 1;
    }
    // Four arrive, three start, and four depart and leave.
    assert_eq!((heard, sim.scheduler().next_order()), (15, order));
    assert_eq!(sim.scheduler().world_events(), 4);
    Ok(())
}

#[test]
fn a_client_that_is_sent_on_when_it_leaves_stays() -> Outcome {
    let (mut sim, clients) = crowd()?;
    let mut served = Vec::new();
    while let Some(fired) = sim.step()? {
        match fired.event {
            Game::Served(Notice::Left { client, .. }) if fired.time == secs(5) => {
                sim.queues_of(client)?
                    .send_with(client, "desk", Request::new().patience(99.0))?;
            }
            Game::Served(Notice::Left { client, .. }) => served.push((client, fired.time)),
            _ => {}
        }
    }
    assert_eq!(served.last(), Some(&(clients[3], secs(20))));
    Ok(())
}

#[test]
fn a_sensor_hears_at_once_of_a_client_that_the_network_despawns() -> Outcome {
    let (mut sim, clients) = crowd()?;
    Space::new(sim.world_mut(), DVec2::ZERO, dvec2(10.0, 10.0), 10)?;
    let door = Shape::sensor(DVec2::ZERO, 2.0).roll_call(Span::from_secs(60));
    let (sensor, body) = (sim.contact()?.spawn(door, ())?, clients[3]);
    sim.contact()?.insert(body, Shape::disc(DVec2::ZERO, 1.0))?;
    let left = (secs(5), Game::Touched(Contact::Left { sensor, body }));
    assert_eq!(until(&mut sim, secs(6))?.last(), Some(&left));
    Ok(())
}

#[test]
fn despawning_a_station_sends_its_clients_away_and_despawning_the_network_takes_all() -> Outcome {
    let (mut sim, _) = crowd()?;
    let desk = sim.queues()?.network().entity("desk")?;
    sim.despawn(desk)?;
    assert_eq!(departures(&mut sim)?, [(Time::ZERO, Visit::Withdrawn); 4]);
    assert_eq!(sim.world().len(), 1);

    let (mut sim, _) = crowd()?;
    let network = sim.queues()?.entity();
    sim.despawn(network)?;
    until(&mut sim, secs(100))?;
    assert!(sim.world().is_empty());
    Ok(())
}

#[test]
fn a_model_gives_the_report_that_it_gives_alone() -> Outcome {
    let model = Model::new()
        .source(Source::new("street", Times::rate(1.0)).to("desk"))
        .station(
            Station::new("desk", Times::rate(0.6))
                .servers(2)
                .patience(3.0),
        );
    let mut sim = with_layers();
    model.spawn_in(&mut sim)?;
    until(&mut sim, secs(1000))?;
    let alone = model.run(Until::time(1000.0))?;
    assert_eq!(sim.queues()?.report().to_string(), alone.to_string());

    model.spawn_in(&mut sim)?;
    assert!(
        sim.queues()
            .is_err_and(|error| error.to_string().contains("queues_of"))
    );
    Ok(())
}

#[test]
fn a_station_can_be_removed_once_no_route_leads_to_it_also_after_a_load() -> Outcome {
    let mut sim = with_layers();
    let stations = ["desk", "till", "spare"].map(|name| Station::new(name, 1.0));
    let model = stations.into_iter().fold(Model::new(), Model::station);
    let mut queues = model.spawn_in(&mut sim)?;
    queues.set_route("desk", "till")?;
    drop(queues);
    for mut sim in [reloaded(&mut sim, Format::Binary)?, sim] {
        let mut queues = sim.queues()?;
        assert!(queues.remove("till").is_err());
        queues.set_route("desk", "spare")?;
        assert!(queues.remove("spare").is_err());
        for name in ["till", "desk", "spare"] {
            queues.remove(name)?;
        }
        // These take the places of the removed ones, and must not take each other's.
        let mut added = Vec::new();
        for name in ["one", "two"] {
            added.push(queues.add_station(Station::new(name, 1.0))?);
        }
        for name in ["one", "two"] {
            queues.remove(name)?;
        }
        drop(queues);
        assert_eq!(sim.step_until(Time::ZERO)?, None);
        assert!(added.iter().all(|&it| !sim.world().contains(it)));
    }
    Ok(())
}

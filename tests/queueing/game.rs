//! Queueing as a layer of a game.

use hecs_desk::prelude::*;
use hecs_desk::queueing::{Client, Model, Outcome, Request, Source, Station, Times, Until};
use hecs_desk::save::Format;

use crate::Fallible;
use crate::rig::{Game, assert_refused, empty_game, game, reloaded, until};

/// Three servers take 10 s each, and four clients who wait 5 s at most have just come.
fn crowd() -> Fallible<(Sim<Game>, Vec<Entity>)> {
    let desk = Station::new("desk", 10.0).servers(3).patience(5.0);
    let (mut sim, mut clients) = (game(&Model::new().station(desk))?, Vec::new());
    for _ in 0..4 {
        let client = sim.queues()?.spawn_client("default", ())?;
        sim.queues()?.send(client, "desk")?;
        clients.push(client);
    }
    Ok((sim, clients))
}

fn departures(sim: &mut Sim<Game>) -> Fallible<Vec<(f64, Outcome)>> {
    let events = until(sim, 100)?.into_iter();
    let departures = events.filter_map(|(time, event)| match event {
        Notice::Departed { outcome, .. } => Some((time, outcome)),
        _ => None,
    });
    Ok(departures.collect())
}

#[test]
fn clients_whose_timers_are_all_cancelled_still_give_up_and_finish() -> Fallible {
    let (mut sim, clients) = crowd()?;
    for &client in &clients {
        assert_eq!(sim.cancel_all(client)?, 0);
    }
    let served = (10.0, Outcome::Served);
    assert_eq!(
        departures(&mut sim)?,
        [(5.0, Outcome::Reneged), served, served, served]
    );
    assert!(clients.iter().all(|&client| !sim.world().contains(client)));
    Ok(())
}

#[test]
fn a_despawn_frees_at_that_instant_a_server_that_is_visited_or_only_held() -> Fallible {
    for is_visit in [true, false] {
        let mut sim = game(&Model::new().station(Station::new("desk", 10.0)))?;
        let [first, second] = [(); 2].map(|()| sim.spawn(()).entity());
        for entity in [first, second] {
            match is_visit {
                true => sim.queues()?.send(entity, "desk")?,
                false => sim.queues()?.request(entity, "desk", Request::new())?,
            }
        }
        until(&mut sim, 1)?;
        sim.despawn(first)?;
        let heard = until(&mut sim, 2)?;
        assert!(matches!(heard[..], [(1.0, Notice::Started { client, .. })] if client == second));
    }
    Ok(())
}

#[test]
fn notices_take_no_order_number_and_survive_a_save_between_any_two() -> Fallible {
    let (mut sim, _) = crowd()?;
    let order = sim.scheduler().next_order();
    let (mut copy, mut heard) = (crowd()?.0, 0);
    while let Some(fired) = sim.step()? {
        copy = reloaded(&mut copy, [Format::Binary, Format::Json][heard % 2])?;
        assert_eq!(copy.step()?, Some(fired));
        heard += 1;
    }
    // Four arrive, three start, and four depart and leave.
    assert_eq!((heard, sim.scheduler().next_order()), (15, order));
    assert_eq!(sim.scheduler().world_events(), 4);
    Ok(())
}

#[test]
fn a_client_that_is_sent_on_when_it_leaves_stays() -> Fallible {
    let (mut sim, clients) = crowd()?;
    let mut served = Vec::new();
    while let Some(fired) = sim.step()? {
        match fired.event {
            Game::Heard(Notice::Left { client, .. }) if fired.time == Time::from_secs(5) => {
                sim.queues_of(client)?
                    .send_with(client, "desk", Request::new().patience(99.0))?;
            }
            Game::Heard(Notice::Left { client, .. }) => served.push((client, fired.time)),
            _ => {}
        }
    }
    assert_eq!(served.last(), Some(&(clients[3], Time::from_secs(20))));
    Ok(())
}

#[test]
fn despawning_a_station_sends_its_clients_away_and_despawning_the_network_takes_all() -> Fallible {
    let (mut sim, _) = crowd()?;
    let desk = sim.queues()?.network().entity("desk")?;
    sim.despawn(desk)?;
    assert_eq!(departures(&mut sim)?, [(0.0, Outcome::Withdrawn); 4]);
    assert_eq!(sim.world().len(), 1);

    let (mut sim, _) = crowd()?;
    let network = sim.queues()?.entity();
    sim.despawn(network)?;
    until(&mut sim, 100)?;
    assert!(sim.world().is_empty());
    Ok(())
}

#[test]
fn a_model_gives_the_report_that_it_gives_alone() -> Fallible {
    let desk = Station::new("desk", Times::rate(0.6)).servers(2);
    let model = Model::new()
        .source(Source::new("street", Times::rate(1.0)).to("desk"))
        .station(desk.patience(3.0));
    let mut sim = game(&model)?;
    until(&mut sim, 1000)?;
    assert_eq!(sim.queues()?.report(), model.run(Until::time(1000.0))?);
    Ok(())
}

#[test]
fn two_networks_share_a_world_but_not_a_client_and_the_games_entities_outlast_them() -> Fallible {
    let (mut sim, model) = (
        empty_game(),
        Model::new().station(Station::new("desk", 2.0)),
    );
    let [ada, ben] = [(); 2].map(|()| sim.spawn(()).entity());
    let first = model.spawn_in(&mut sim)?.entity();
    let second = model.spawn_in(&mut sim)?.entity();
    assert_refused(sim.queues(), "queues_of");
    sim.queues_of(first)?.send(ada, "desk")?;
    assert_refused(sim.queues_of(second)?.send(ada, "desk"), "another network");
    sim.queues_of(second)?.send(ben, "desk")?;
    sim.despawn(second)?;
    until(&mut sim, 9)?;
    assert_eq!(sim.queues()?.report().network.served, 1);
    let former_clients = sim.world_mut().query_mut::<Entity>().without::<&Client>();
    assert_eq!(
        former_clients
            .into_iter()
            .filter(|it| [ada, ben].contains(it))
            .count(),
        2
    );
    Ok(())
}

#[test]
fn a_station_can_be_removed_once_no_route_leads_to_it_also_after_a_load() -> Fallible {
    let stations = ["desk", "till", "spare"].map(|name| Station::new(name, 1.0));
    let mut sim = game(&stations.into_iter().fold(Model::new(), Model::station))?;
    sim.queues()?.set_route("desk", "till")?;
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

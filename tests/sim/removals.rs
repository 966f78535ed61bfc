//! Despawning any part of a queueing network: all hear, and none is stuck.

use std::collections::BTreeMap;

use hecs_desk::prelude::*;
use hecs_desk::queueing::{
    Client, Discipline, EXIT, Model, Outcome as Visit, Request, Route, Source, Station, Stock,
    Times,
};
use hecs_desk::save::Format;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::rig::{Game, reloaded, secs, until, with_layers};

fn despawn(sim: &mut Sim<Game>, name: &str) -> Outcome {
    let entity = sim.queues()?.network().entity(name)?;
    sim.despawn(entity)
}

fn seconds_of(sim: &mut Sim<Game>, wanted: impl Fn(&Notice) -> bool) -> Outcome<Vec<f64>> {
    let mut events = until(sim, secs(100))?;
    events.retain(|(_, event)| matches!(event, Game::Served(notice) if wanted(notice)));
    Ok(events.iter().map(|(time, _)| time.as_secs_f64()).collect())
}

#[test]
fn clients_on_their_way_to_a_despawned_station_leave_when_they_have_been_served() -> Outcome {
    let mut sim = with_layers();
    Model::new()
        .source(Source::population("crowd", 4).to("desk"))
        .station(Station::new("desk", 2.0).to("till"))
        .station(Station::new("till", 50.0).room(0).blocking())
        .spawn_in(&mut sim)?;
    // One is at the till, one is blocked on its way there, and two wait at the desk.
    until(&mut sim, secs(5))?;
    despawn(&mut sim, "till")?;
    let client = sim.spawn(()).entity();
    assert!(sim.queues()?.send(client, "till").is_err());
    let left = seconds_of(&mut sim, |notice| matches!(notice, Notice::Left { .. }))?;
    assert_eq!(left, [5.0, 5.0, 7.0, 9.0]);
    Ok(())
}

#[test]
fn a_choice_among_stations_passes_over_the_despawned_one() -> Outcome {
    for route in [
        Route::cycle(["a", "b", "c"]),
        Route::shortest(["a", "b", "c"]),
    ] {
        let mut sim = with_layers();
        let model = Model::new().source(Source::new("street", 1.0).limit(6).to(route));
        let stations = ["a", "b", "c"].map(|name| Station::new(name, 10.0));
        (stations.into_iter().fold(model, Model::station)).spawn_in(&mut sim)?;
        until(&mut sim, secs(1))?;
        despawn(&mut sim, "a")?;
        until(&mut sim, secs(9))?;
        let queues = sim.queues()?;
        let present = |name| queues.network().station(name).map(|it| it.present());
        assert_eq!((present("b")?, present("c")?), (3, 2));
    }
    Ok(())
}

#[test]
fn those_who_wait_at_a_despawned_stock_time_out_and_the_other_stocks_go_on() -> Outcome {
    let mut sim = with_layers();
    let stocks = ["oil", "water"].map(|name| Stock::container(name, 9.0));
    (stocks.into_iter().fold(Model::new(), Model::stock)).spawn_in(&mut sim)?;
    let client = sim.spawn(()).entity();
    sim.queues()?.take(client, "oil", 1.0, None)?;
    sim.queues()?.take(client, "water", 1.0, 7.0)?;
    despawn(&mut sim, "oil")?;
    let mut sim = reloaded(&mut sim, Format::Json)?;
    let timed_out = seconds_of(&mut sim, |notice| matches!(notice, Notice::TimedOut { .. }))?;
    assert_eq!(timed_out, [0.0, 7.0]);
    Ok(())
}

#[test]
fn an_entity_of_the_games_hears_the_end_of_all_that_it_had_in_a_despawned_network() -> Outcome {
    let (mut sim, model) = (with_layers(), Model::new().stock(Stock::store("shelf", 1)));
    let guest = sim.spawn(()).entity();
    let mut queues = (model.station(Station::new("desk", 9.0))).spawn_in(&mut sim)?;
    queues.send(guest, "desk")?;
    queues.pick_item(guest, "shelf", None, None)?;
    queues.wake_after(guest, 5.0, 0)?;
    let network = queues.entity();
    drop(queues);
    until(&mut sim, secs(1))?;
    sim.despawn(network)?;
    let heard = seconds_of(&mut sim, |notice| match notice {
        Notice::Departed { outcome, .. } => *outcome == Visit::Withdrawn,
        _ => true,
    })?;
    assert_eq!((heard, sim.world().len()), (vec![1.0, 1.0, 1.0, 5.0], 1));
    Ok(())
}

#[test]
fn a_station_that_is_a_client_of_another_network_is_taken_out_of_both() -> Outcome {
    let (mut sim, model) = (
        with_layers(),
        Model::new().station(Station::new("desk", 9.0)),
    );
    let first = model.spawn_in(&mut sim)?.entity();
    let desk = sim.queues()?.network().entity("desk")?;
    let second = model.spawn_in(&mut sim)?.entity();
    sim.queues_of(second)?.send(desk, "desk")?;
    sim.despawn(desk)?;
    assert!(sim.queues_of(first)?.network().entity("desk").is_err());
    assert_eq!(
        sim.queues_of(second)?.network().station("desk")?.present(),
        0
    );
    Ok(())
}

const STATIONS: [&str; 5] = ["a", "b", "c", "d", "e"];
const STOCKS: [&str; 3] = ["oil", "water", "wine"];

/// A route to the stations from `first` on. None leads back, so every client leaves in the end.
fn route(dice: &mut Pcg32, first: usize) -> Route {
    if first == STATIONS.len() {
        return EXIT.into();
    }
    let [one, other] = [(); 2].map(|()| STATIONS[dice.random_range(first..STATIONS.len())]);
    match dice.random_range(0..4) {
        0 => one.into(),
        1 => [(one, 0.5), (other, 0.5)].into(),
        2 => Route::shortest([one, other]),
        _ => Route::cycle([one, other]),
    }
}

fn random_model(dice: &mut Pcg32) -> Model {
    let street = Source::new("street", Times::rate(2.0)).limit(30);
    let mut model = Model::new()
        .seed(dice.random())
        .source(street.to(route(dice, 0)));
    for (index, name) in STATIONS.into_iter().enumerate() {
        let station = Station::new(name, Times::uniform(0.5, 3.0)).to(route(dice, index + 1));
        model = model.station(match dice.random_range(0..5) {
            0 => station.room(1).overflow_to(route(dice, index + 1)),
            1 => station.servers(2).patience(2.0),
            2 => station.discipline(Discipline::Sharing),
            _ => station.room(1).blocking(),
        });
    }
    let stocks = STOCKS.map(|name| Stock::container(name, 9.0));
    stocks.into_iter().fold(model, Model::stock)
}

/// Counts, for each entity, what it has yet to hear the end of: passages, visits and waits.
fn listen(sim: &mut Sim<Game>, limit: Time, open: &mut BTreeMap<Entity, i32>) -> Outcome {
    for (_, event) in until(sim, limit)? {
        let (client, change) = match event {
            Game::Served(Notice::Spawned { client, .. } | Notice::Arrived { client, .. }) => {
                (client, 1)
            }
            Game::Served(
                Notice::Departed { client, .. }
                | Notice::Left { client, .. }
                | Notice::TimedOut { client, .. },
            ) => (client, -1),
            _ => continue,
        };
        *open.entry(client).or_default() += change;
    }
    Ok(())
}

#[test]
fn after_random_despawns_everyone_who_is_left_hears_the_end_of_every_visit_and_wait() -> Outcome {
    for seed in 0..150 {
        let (mut sim, mut dice) = (with_layers(), Pcg32::seed_from_u64(seed));
        let network = random_model(&mut dice).spawn_in(&mut sim)?.entity();
        let despawn = |sim: &mut Sim<Game>, entity: Entity| match seed % 2 {
            0 => sim.despawn(entity),
            _ => Ok(sim.world_mut().despawn(entity)?),
        };
        let (mut open, mut guests) = (BTreeMap::new(), Vec::new());
        for second in 1..20 {
            let guest = sim.world_mut().spawn(());
            let mut queues = sim.queues()?;
            let station = queues.network().entity(STATIONS[dice.random_range(0..5)]);
            let stock = queues.network().entity(STOCKS[dice.random_range(0..3)]);
            match (dice.random_range(0..3), station, stock) {
                (0, Ok(station), _) => queues.request(guest, station, Request::new())?,
                (1, Ok(station), _) => {
                    queues.send(guest, station)?;
                    open.insert(guest, 1);
                }
                (_, _, Ok(stock)) => {
                    queues.take(guest, stock, 1.0, 30.0)?;
                    open.insert(guest, 1);
                }
                _ => {}
            }
            drop(queues);
            guests.push(guest);
            listen(&mut sim, secs(second), &mut open)?;

            let mut all: Vec<Entity> = sim.world().iter().map(|it| it.entity()).collect();
            all.retain(|&entity| entity != network);
            all.sort();
            let victim = all[dice.random_range(0..all.len())];
            despawn(&mut sim, victim)?;
            open.remove(&victim);
            // A load checks that all the network's counts and links agree.
            if second % 6 == seed % 6 {
                sim = reloaded(&mut sim, Format::Binary)?;
            }
        }
        if seed % 3 == 0 {
            listen(&mut sim, secs(19), &mut open)?;
            despawn(&mut sim, network)?;
            open.retain(|entity, _| guests.contains(entity));
        }
        listen(&mut sim, secs(1000), &mut open)?;
        open.retain(|_, count| *count != 0);
        assert_eq!(open, BTreeMap::new(), "seed {seed}");
        assert_eq!(
            sim.world_mut().query_mut::<&Client>().into_iter().count(),
            0
        );
    }
    Ok(())
}

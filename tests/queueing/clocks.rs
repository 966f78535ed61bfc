//! Queueing on the clocks of its stations, sources and clients.

use hecs_desk::prelude::*;
use hecs_desk::queueing::{
    Activity, Client, Discipline, Model, Outcome, Preempt, Request, Source, Station, Stock, Times,
};
use hecs_desk::save::Format;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Fallible;
use crate::rig::{Game, empty_game, fixture, game, reloaded, swap_in, until};

/// A network of one station, "desk", and its entity.
fn desk(station: Station) -> Fallible<(Sim<Game>, Entity)> {
    let model = Model::new().stock(Stock::container("tank", 9.0));
    let mut sim = game(&model.station(station))?;
    let desk = sim.queues()?.network().entity("desk")?;
    Ok((sim, desk))
}

fn arrive(sim: &mut Sim<Game>, request: Request<'_>) -> Fallible<Entity> {
    let mut queues = sim.queues()?;
    let client = queues.spawn_client("default", ())?;
    queues.send_with(client, "desk", request)?;
    Ok(client)
}

/// Runs for 100 s with these `(second, entity, rate)`, and reloads the game after each. Gives the
/// seconds of the notices that are `wanted`.
fn times(
    sim: &mut Sim<Game>,
    rates: &[(u64, Entity, f64)],
    wanted: impl Fn(&Notice) -> bool,
) -> Fallible<Vec<f64>> {
    let mut events = Vec::new();
    for (turn, &(second, entity, rate)) in rates.iter().enumerate() {
        events.extend(until(sim, second)?);
        sim.set_rate(entity, rate)?;
        *sim = reloaded(sim, [Format::Binary, Format::Json][turn % 2])?;
    }
    events.extend(until(sim, 100)?);
    events.retain(|(_, notice)| wanted(notice));
    Ok(events.iter().map(|&(time, _)| time).collect())
}

fn departed(notice: &Notice) -> bool {
    matches!(notice, Notice::Departed { .. })
}

#[test]
fn a_service_waits_while_its_station_is_frozen_and_statistics_count_that_time() -> Fallible {
    let station = || Station::new("desk", 10.0);
    let shared = station().discipline(Discipline::Sharing);
    for station in [station(), station().unlimited(), shared] {
        let (mut sim, desk) = desk(station)?;
        let client = arrive(&mut sim, Request::new())?;
        let rates = [(1, client, 0.0), (2, desk, 0.0), (5, desk, 1.0)];
        assert_eq!(times(&mut sim, &rates, departed)?, [13.0]);
        assert_eq!(sim.queues()?.report()["desk"].stay.max, 13.0);
    }
    Ok(())
}

#[test]
fn a_frozen_station_holds_a_service_that_takes_no_time() -> Fallible {
    for discipline in [Discipline::FirstCome, Discipline::Sharing] {
        let (mut sim, desk) = desk(Station::new("desk", 0.0).discipline(discipline))?;
        sim.on(desk)?.set_rate(0.0)?;
        arrive(&mut sim, Request::new())?;
        assert_eq!(times(&mut sim, &[(7, desk, 2.0)], departed)?, [7.0]);
    }
    Ok(())
}

#[test]
fn a_preempted_client_keeps_the_service_that_it_had_at_a_slowed_station() -> Fallible {
    let (mut sim, desk) = desk(Station::new("desk", 10.0).preempt(Preempt::Resume))?;
    arrive(&mut sim, Request::new())?;
    until(&mut sim, 2)?;
    sim.set_rate(desk, 0.5)?;
    until(&mut sim, 6)?;
    arrive(&mut sim, Request::new().priority(1))?;
    // The urgent one has 2 by 10 s and the other 8 by 14 s. The first has had 4, and needs 6 more.
    assert_eq!(times(&mut sim, &[(10, desk, 2.0)], departed)?, [14.0, 17.0]);
    Ok(())
}

#[test]
fn shifts_breakdowns_and_repairs_count_on_the_stations_clock() -> Fallible {
    let station = Station::new("desk", 1.0).shifts([(4.0, 0), (f64::INFINITY, 1)]);
    let (mut sim, desk) = desk(station.breakdowns(20.0, 10.0))?;
    arrive(&mut sim, Request::new())?;
    let wanted = |notice: &Notice| {
        use Notice::*;
        matches!(notice, Started { .. } | Broke { .. } | Repaired { .. })
    };
    // The station's clock reads 4 at 6 s, 20 at 38 s, and 30 at 58 s.
    let heard = times(&mut sim, &[(2, desk, 0.5), (60, desk, 0.0)], wanted)?;
    assert_eq!(heard, [6.0, 38.0, 58.0]);
    Ok(())
}

#[test]
fn a_view_sees_the_end_and_the_progress_of_a_slowed_service() -> Fallible {
    let (mut sim, desk) = desk(Station::new("desk", 8.0))?;
    let entity = arrive(&mut sim, Request::new())?;
    let client = Client::clone(&*sim.world().get::<&Client>(entity)?);
    let steps = [
        (2, 0.5, Time::from_secs(14), 0.25),
        (6, 0.0, Time::NEVER, 0.5),
        (9, 2.0, Time::from_secs(11), 0.5),
    ];
    for (second, rate, end, progress) in steps {
        until(&mut sim, second)?;
        sim.set_rate(desk, rate)?;
        let queues = sim.queues()?;
        let activity = queues.client(entity).map(|status| status.activity);
        let Some(Activity::InService { since, due, .. }) = activity else {
            panic!("it is {activity:?}");
        };
        assert_eq!((since, due), (Time::ZERO, end));
        assert_eq!(
            queues.network().progress(&client, queues.now()),
            Some(progress)
        );
    }
    let later = sim
        .queues()?
        .network()
        .progress(&client, Time::from_secs(10));
    assert_eq!(later, Some(0.75));
    Ok(())
}

#[test]
fn patience_timeouts_and_wake_ups_count_on_the_clients_clock_alone() -> Fallible {
    let station = || Station::resource("desk").patience(4.0);
    for (station, set_before) in [
        (station(), false),
        (station().room(5).blocking(), false),
        (station().room(5).blocking(), true),
    ] {
        let (mut sim, desk) = desk(station)?;
        arrive(&mut sim, Request::new())?;
        let client = sim.spawn(()).entity();
        let tank = sim.queues()?.network().entity("tank")?;
        if set_before {
            sim.set_rate(client, 3.0)?;
            sim.set_rate(client, 1.0)?;
        }
        let mut queues = sim.queues()?;
        queues.request(client, "desk", Request::new())?;
        queues.take(client, "tank", 1.0, 6.0)?;
        queues.wake_after(client, 8.0, 0)?;
        drop(queues);
        let rates = [
            (1, desk, 0.0),
            (1, tank, 0.0),
            (2, client, 0.0),
            (10, client, 0.5),
        ];
        let heard = times(&mut sim, &rates, |notice| match *notice {
            Notice::Departed { outcome, .. } => outcome == Outcome::Reneged,
            Notice::TimedOut { stock, .. } => stock == tank,
            _ => matches!(notice, Notice::Woken { .. }),
        })?;
        assert_eq!(heard, [14.0, 18.0, 22.0]);
    }
    Ok(())
}

#[test]
fn a_frozen_client_that_gets_what_it_waited_for_keeps_no_timer() -> Fallible {
    let (mut sim, _) = desk(Station::resource("desk").patience(4.0))?;
    let holder = arrive(&mut sim, Request::new())?;
    let client = arrive(&mut sim, Request::new())?;
    sim.queues()?.take(client, "tank", 1.0, 6.0)?;
    sim.set_rate(client, 0.0)?;
    assert_eq!(sim.on(client)?.scheduled().len(), 2);
    sim.queues()?.put(holder, "tank", 1.0, None)?;
    sim.despawn(holder)?;
    assert_eq!(sim.on(client)?.scheduled().len(), 0);
    Ok(())
}

const PARTS: [&str; 5] = ["plain", "urgent", "a", "b", "c"];

/// A random network that uses every kind of timer, with all its times `scale` times as long. `draw`
/// gives a time of about a second.
fn network(seed: u64, scale: f64, draw: fn(&mut Pcg32) -> f64) -> Model {
    use {Discipline::*, Preempt::*};
    let (mut dice, mut times) = (Pcg32::seed_from_u64(seed), Pcg32::seed_from_u64(!seed));
    let mut about =
        |seconds: f64| Times::list([(); 23].map(|()| draw(&mut times) * seconds * scale));
    let rota = [(5.0 * scale, 1.0 / scale), (3.0 * scale, 0.125 / scale)];
    let mut model = Model::new()
        .seed(seed)
        .class("urgent", 1)
        .source(Source::new("plain", about(1.0)).to("a"))
        .source(Source::rates("urgent", rota).class("urgent").to("a"))
        .stock(Stock::container("tank", 9.0));
    for (name, next) in [("a", "b"), ("b", "c"), ("c", queueing::EXIT)] {
        let station = Station::new(name, about(1.0)).to(next);
        let policy = [Resume, Restart, Redraw][dice.random_range(0..3)];
        let station = match dice.random_range(0..6) {
            0 => station.unlimited(),
            1 => station
                .discipline(Sharing)
                .room(6)
                .breakdowns(about(9.0), about(1.0)),
            2 => station.servers(2).preempt(policy).patience(about(2.0)),
            3 => station
                .discipline(LastCome)
                .room(2)
                .blocking()
                .patience(about(2.0)),
            4 => station
                .shifts([(4.0 * scale, 3), (2.0 * scale, 1)])
                .interruption(policy),
            _ => station.servers(3).breakdowns(about(5.0), about(1.0)),
        };
        model = model.station(station);
    }
    model
}

/// Every notice, with the reading of the clock that all parts and clients share. For each
/// `(rate, seconds)` in turn they run at that rate for so many of their own seconds, or for so many
/// of the world's if the rate is 0.
fn run(model: &Model, scale: f64, stages: &[(f64, f64)]) -> Fallible<Vec<(f64, Notice)>> {
    let (mut sim, mut heard) = (empty_game(), Vec::new());
    let queues = model.spawn_in(&mut sim)?;
    let parts = PARTS.map(|name| queues.network().entity(name));
    let parts: Vec<Entity> = parts.into_iter().collect::<Result<_, _>>()?;
    drop(queues);
    for &(rate, seconds) in stages {
        let clients = sim.world_mut().query_mut::<Entity>().with::<&Client>();
        for entity in clients.into_iter().chain(parts.clone()).collect::<Vec<_>>() {
            sim.set_rate(entity, rate)?;
        }
        sim = reloaded(&mut sim, Format::Binary)?;
        let length = if rate > 0.0 { seconds / rate } else { seconds };
        let limit = sim.now() + Span::from_secs_f64(length);
        while let Some(fired) = sim.step_until(limit)? {
            let Game::Heard(notice) = fired.event else {
                continue;
            };
            let own_time = sim.on(parts[0])?.scheduled().clock(fired.time);
            heard.push((own_time.as_secs_f64() / scale, notice));
            if let Notice::Spawned { client, .. } = notice {
                sim.queues()?.take(client, "tank", 1.0, 1.5 * scale)?;
                sim.set_rate(client, rate)?;
                sim.queues()?.wake_after(client, 0.75 * scale, 0)?;
            }
        }
    }
    assert!(heard.len() > 300);
    Ok(heard)
}

#[track_caller]
fn assert_same(found: &[(f64, Notice)], expected: &[(f64, Notice)], seed: u64) {
    assert_eq!(found.len(), expected.len(), "seed {seed}");
    for (one, other) in found.iter().zip(expected) {
        let same = one.1 == other.1 && (one.0 - other.0).abs() < 1e-6;
        assert!(same, "seed {seed}: {one:?} and {other:?}");
    }
}

#[test]
fn a_network_whose_parts_all_run_at_one_rate_equals_one_whose_times_are_scaled() -> Fallible {
    let draw = |dice: &mut Pcg32| dice.random_range(0.1..2.0);
    for seed in 0..24 {
        let rate = [0.25, 0.7, 3.0, 1000.0][seed as usize % 4];
        let hurried = run(&network(seed, 1000.0, draw), 1000.0, &[(rate, 40_100.0)])?;
        let scale = 1000.0 / rate;
        let scaled = run(&network(seed, scale, draw), scale, &[(1.0, 40.1 * scale)])?;
        assert_same(&hurried, &scaled, seed);
    }
    Ok(())
}

#[test]
fn slowing_and_freezing_a_whole_network_keeps_the_order_and_the_own_time_of_every_notice()
-> Fallible {
    // Quarters of a second, so that many events share an instant.
    let draw = |dice: &mut Pcg32| f64::from(dice.random_range(1..8)) / 4.0;
    let stages = [
        (1.0, 9.0),
        (0.5, 7.0),
        (0.0, 3.0),
        (0.25, 10.0),
        (0.0, 1.0),
        (1.0, 14.0),
    ];
    for seed in 0..24 {
        let model = network(seed, 1.0, draw);
        let plain = run(&model, 1.0, &[(1.0, 40.0)])?;
        assert_same(&run(&model, 1.0, &stages)?, &plain, seed);
    }
    Ok(())
}

#[test]
fn a_stored_network_with_a_slowed_station_goes_on_at_its_rate() -> Fallible {
    let (mut sim, desk) = desk(Station::new("desk", 10.0))?;
    arrive(&mut sim, Request::new())?;
    until(&mut sim, 2)?;
    sim.set_rate(desk, 0.5)?;
    until(&mut sim, 3)?;
    let stored = serde_json::from_slice(&fixture("slowed-v2.json"));
    swap_in(&mut sim, stored.unwrap())?;
    assert_eq!(times(&mut sim, &[(6, desk, 2.0)], departed)?, [9.0]);
    Ok(())
}

#[test]
fn a_station_is_frozen_with_its_region_and_catches_up_with_it() -> Fallible {
    for (discipline, expected) in [
        (Discipline::FirstCome, [16.0, 20.0]),
        (Discipline::Sharing, [20.0, 20.0]),
    ] {
        let (mut sim, desk) = desk(Station::new("desk", 10.0).discipline(discipline))?;
        sim.add(hecs_desk::sleep::layer());
        let region = sim.spawn(()).entity();
        sim.clock_of(desk)?.follow(region)?;
        for _ in 0..2 {
            arrive(&mut sim, Request::new())?;
        }
        until(&mut sim, 2)?;
        sim.clock_of(region)?.freeze()?;
        until(&mut sim, 14)?;
        // Its clock then reads 10 at 16 s, and is level with the world's at 18 s.
        sim.clock_of(region)?.catch_up(4.0)?;
        assert_eq!(times(&mut sim, &[], departed)?, expected);
    }
    Ok(())
}

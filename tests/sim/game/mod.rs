//! One game with every layer, played at random: in real time under overload, paused, recorded,
//! traced, saved, rolled back and replayed. A new feature joins it in `rules`.

mod rules;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use hecs_desk::monitor::Monitor;
use hecs_desk::prelude::*;
use hecs_desk::queueing::{Client, Times};
use hecs_desk::realtime::ManualClock;
use hecs_desk::regions::Regions;
use hecs_desk::replay::SelfTest;
use hecs_desk::save::Format;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rules::{Game, GameKind, HALL, Market, Shopper, handle, market};

use crate::Outcome;

const END: Time = Time::from_secs(20);

type State = ([u64; 2], Market, Vec<(Entity, [f64; 2])>, String);

fn state(sim: &mut Sim<Game>) -> Outcome<State> {
    let (now, fingerprint) = (sim.now(), sim.scheduler().fingerprint());
    let bodies = sim.world_mut().query_mut::<(Entity, &Body)>().into_iter();
    let places = bodies
        .map(|(entity, body)| (entity, body.position(now).into()))
        .collect();
    let report = sim.queues()?.report().to_string();
    let hashes = [fingerprint, sim.checksum()?];
    Ok((hashes, market(sim).1.clone(), places, report))
}

fn run(sim: &mut Sim<Game>, limit: Time) -> Outcome {
    while let Some(fired) = sim.step_until(limit)? {
        handle(sim, fired)?;
    }
    Ok(())
}

/// What holds whenever no news is waiting.
fn check(sim: &mut Sim<Game>) -> Outcome {
    let now = sim.now();
    for (body, _) in sim.world_mut().query_mut::<(&Body, &Shopper)>() {
        let at = body.position(now);
        let clearance = at.min(HALL - at).min_element() - body.radius();
        assert!(clearance > -1e-6, "a shopper is at {at} at {now}");
    }

    let clients = sim.world_mut().query_mut::<Entity>().with::<&Client>();
    let clients: BTreeSet<Entity> = clients.into_iter().collect();
    assert_eq!(clients, market(sim).1.clients, "at {now}");
    let network = sim.queues()?.report().network;
    assert_eq!(network.present_now as usize, clients.len());
    assert_eq!(
        network.arrivals,
        network.served + network.lost + clients.len() as u64
    );

    let goods = sim
        .world_mut()
        .query_mut::<&Store>()
        .into_iter()
        .map(Store::total);
    assert_eq!(
        goods.sum::<u32>(),
        rules::APPLES + rules::BASKETS + rules::LITTER,
        "at {now}"
    );

    let pending = sim.world_mut().query_mut::<&Scheduled<Game>>().into_iter();
    assert!(pending.map(Scheduled::len).sum::<usize>() <= 4 * sim.world().len() as usize + 40);
    Ok(())
}

/// What holds at the end of an instant, when the sensors have had their turn.
fn check_sensors(sim: &mut Sim<Game>) {
    let told = market(sim).1.near.clone();
    let entities: Vec<Entity> = sim.world().iter().map(|it| it.entity()).collect();
    let bodies = sim.contact().unwrap();
    let near = |sensor| (bodies.inside(sensor).into_iter()).map(move |body| (sensor, body));
    let found: BTreeSet<_> = entities.into_iter().flat_map(near).collect();
    assert_eq!(told, found);
}

/// Plays to the end in real time, on a machine that is at times far too slow.
fn play(seed: u64, file: Option<&Path>) -> Outcome<Sim<Game>> {
    let (mut sim, mut player) = (rules::set_up(seed)?, Pcg32::seed_from_u64(!seed));
    let (clock, screen, sender) = (ManualClock::new(), sim.spawn(()).entity(), sim.sender(4));
    let target = market(&mut sim).0;
    file.map(|it| sim.keep(it, sim.schema())).transpose()?;
    sim.record();
    sim.set_seek_interval(500);
    sim.set_seek_budget(200_000);
    sim.set_clock(clock.clone());
    sim.set_monitor(Monitor::new());
    sim.real_time(screen, Game::Render, FrameRate::adaptive(20, 60)?)?;
    sim.runner_mut().shed_load(target, Game::Load);
    sim.runner_mut().make_up_to(Span::from_millis(200));

    let (mut cost, mut overloaded, mut snapshot) = (Duration::ZERO, false, None);
    while let Some(fired) = sim.step_until(END)? {
        assert!(
            clock.elapsed().as_secs() < 600,
            "time stands at {}",
            sim.now()
        );
        if fired.event != Game::Render {
            clock.advance(cost);
            handle(&mut sim, fired)?;
        } else {
            check(&mut sim)?;
            overloaded |= sim.runner().status().overloaded;
            let slow = (5.0..8.0).contains(&sim.now().as_secs_f64());
            cost = Duration::from_millis(if slow { 15 } else { 0 });
        }
        // The player's calls come from any handler, even between two pieces of news.
        match player.random_range(0..300) {
            0..4 => sim.input(target, Game::Meddle(player.random())),
            4..8 => _ = sender.send(target, Game::Meddle(player.random())),
            8 => sim.pause(),
            9 => sim.single_step(),
            10..30 => sim.resume(),
            30 => sim.set_speed(player.random_range(1.0..3.0))?,
            31 => snapshot = Some(sim.snapshot()?),
            32..40 => snapshot.take().map_or(Ok(()), |it| sim.restore(&it))?,
            40..43 => {
                let delay = Span::from_millis(player.random_range(0..300));
                sim.on_wall(target)?
                    .set_after(delay, Game::Meddle(player.random()));
            }
            43 => _ = sim.on_wall(target)?.cancel(GameKind::Meddle),
            44 if sim.now() < Time::from_secs(4) => sim.fast_forward(Span::from_millis(100)),
            45 if sim.now() > Time::from_secs(9) => clock.advance(Duration::from_secs(1)),
            _ => {}
        }
    }
    sim.on_wall(target)?.cancel(GameKind::Meddle);
    sim.resume();
    run(&mut sim, END)?;
    assert!(overloaded && market(&mut sim).1.hits > 50 && market(&mut sim).1.rests > 5);
    assert!(market(&mut sim).1.sales > 5 && market(&mut sim).1.errands > 5);
    assert!(market(&mut sim).1.dry_cups > 0);
    assert_eq!(sim.recorded(), Some(Time::ZERO..=END));
    Ok(sim)
}

#[test]
fn a_meddled_game_keeps_its_invariants_and_its_replay_and_its_seeks_agree() -> Outcome {
    for seed in 0..6 {
        let mut live = play(seed, None)?;
        let end = state(&mut live)?;
        let format = [Format::Binary, Format::Json][seed as usize % 2];

        let (mut replay, mut states) = (rules::empty(), Vec::new());
        replay.replay_bytes(&live.recording_to_bytes(format)?)?;
        for second in 0..=20 {
            run(&mut replay, Time::from_secs(second))?;
            check(&mut replay)?;
            check_sensors(&mut replay);
            states.push(state(&mut replay)?);
        }
        assert_eq!(states[20], end, "seed {seed}");
        let entries = |sim: &Sim<Game>| -> Vec<_> {
            let trace = sim.layer::<Trace<Game>>().into_iter().flat_map(Trace::iter);
            trace
                .rev()
                .take(100)
                .map(|entry| (entry.number, entry.ticket))
                .collect()
        };
        assert_eq!(
            (entries(&live).len(), entries(&live)),
            (100, entries(&replay))
        );

        for second in [7, 13, 0, 19] {
            live.seek(Time::from_secs(second))?;
            run(&mut live, Time::from_secs(second))?;
            assert_eq!(state(&mut live)?, states[second as usize], "seed {seed}");
        }
    }
    Ok(())
}

#[test]
fn the_game_goes_on_the_same_wherever_it_is_reloaded() -> Outcome {
    for seed in 0..2 {
        let sim = rules::set_up(seed)?;
        let report = SelfTest::new(&sim.schema(), END).run_sim(sim, handle)?;
        assert!(report.events > 1000);
    }
    Ok(())
}

#[test]
fn any_entity_goes_the_same_way_through_hecs_as_through_the_sim() -> Outcome {
    let mut dice = Pcg32::seed_from_u64(0);
    for seed in 0..4 {
        let mut sim = rules::set_up(seed)?;
        for second in 1..8 {
            run(&mut sim, Time::from_secs(second))?;
            let before = sim.snapshot()?;
            let mut entities: Vec<Entity> = sim.world().iter().map(|it| it.entity()).collect();
            // Bodies fail without their space, either way.
            entities.retain(|&it| !sim.world().satisfies::<&contact::Grid>(it));
            for entity in entities.into_iter().filter(|_| dice.random_bool(0.5)) {
                let mut outcomes = Vec::new();
                for is_plain in [false, true] {
                    match is_plain {
                        true => sim.world_mut().despawn(entity)?,
                        false => sim.despawn(entity)?,
                    }
                    let end = sim.now() + Span::from_millis(200);
                    let steps = std::iter::from_fn(|| sim.step_until(end).transpose());
                    let fired = steps.take(40).collect::<Outcome<Vec<_>>>()?;
                    outcomes.push((fired, sim.checksum()?));
                    sim.restore(&before)?;
                }
                assert_eq!(
                    outcomes[0], outcomes[1],
                    "seed {seed}, {entity:?} at {second} s"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_long_game_takes_no_more_memory_and_empties_when_the_market_closes() -> Outcome {
    let mut sim = rules::set_up(1)?;
    run(&mut sim, Time::from_secs(100))?;
    let mut result = Ok(());
    let usage = allocation_counter::measure(|| result = run(&mut sim, Time::from_secs(600)));
    result?;
    // It fired over 100,000 events meanwhile, so one byte for each would show.
    assert!(usage.bytes_current < 100_000, "{usage:?}");
    assert!(sim.scheduler().world_events() > 120_000);

    let entity = market(&mut sim).0;
    market(&mut sim).1.open = false;
    sim.cancel_all(entity)?;
    sim.queues()?.set_gaps("street", Times::never())?;
    let entities: Vec<Entity> = sim.world().iter().map(|it| it.entity()).collect();
    entities.into_iter().try_for_each(|it| {
        sim.set_rate(it, 1.0)
            .and_then(|()| sim.clock_of(it)?.thaw())
    })?;
    run(&mut sim, Time::from_secs(660))?;
    check(&mut sim)?;
    assert_eq!(market(&mut sim).1.clients.len(), 0);
    Ok(())
}

#[test]
fn a_kept_game_comes_back_from_its_journal() -> Outcome {
    let folder = tempfile::tempdir()?;
    for seed in 0..2 {
        let (path, mut back) = (folder.path().join(format!("{seed}.db")), rules::empty());
        let end = state(&mut play(seed, Some(&path))?)?;
        back.keep(&path, back.schema())?;
        run(&mut back, Time::ZERO)?;
        assert_eq!(state(&mut back)?, end, "seed {seed}");
    }
    Ok(())
}

#[test]
fn markets_that_meddle_with_each_other_need_not_stay_in_memory() -> Outcome {
    let (road, mut results) = (Span::from_millis(700), Vec::new());
    for budget in [0, u64::MAX] {
        let mut regions = Regions::new(rules::empty().schema(), road, |region| {
            rules::set_up(region.id()).map(|market| **region = market)
        })?;
        regions.set_budget(budget);
        (0..3).try_for_each(|id| regions.lend(id, |_| Ok(())))?;
        regions.run_until(Time::from_secs(6), |region, fired| {
            if fired.event == Game::Weary {
                let number = market(region).1.hits.into();
                region.post((region.id() + 1) % 3, road, Game::Meddle(number))?;
            }
            handle(region, fired)
        })?;
        let states = (0..3).map(|id| regions.lend(id, |it| check(it).and_then(|()| state(it))));
        results.push(states.collect::<Outcome<Vec<_>>>()?);
    }
    assert_eq!(results[0], results[1]);
    Ok(())
}

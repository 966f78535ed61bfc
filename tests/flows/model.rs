//! Random networks, against a game that ticks in tiny steps and against the rules themselves.

use std::cmp::Ordering;

use hecs_desk::flow::{Flowing, Reason};
use hecs_desk::prelude::*;
use hecs_desk::sleep::Levels;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::rig::*;

const SECONDS: u64 = 6;

#[derive(Clone, Debug)]
struct Tank {
    value: f64,
    capacity: f64,
    slope: f64,
    spills: bool,
}

#[derive(Clone, Debug)]
struct Pump {
    rates: Vec<(usize, f64)>,
    priority: i8,
    /// For each second.
    throttles: [f64; SECONDS as usize],
}

#[derive(Clone, Debug)]
struct Plant {
    tanks: Vec<Tank>,
    pumps: Vec<Pump>,
}

/// A plant that `is_closed` has no slope and no spill, so that only flows change its levels.
fn plant(seed: u64, size: usize, is_closed: bool) -> Plant {
    let dice = &mut Pcg32::seed_from_u64(seed);
    // Whole numbers make ties, and loops that give back just what they take.
    let is_whole = dice.random_bool(0.5);
    let amount = |dice: &mut Pcg32| match is_whole {
        true => f64::from(dice.random_range(1..4)),
        false => dice.random_range(0.2..3.0),
    };
    let tanks = Vec::from_iter((0..dice.random_range(1..=size)).map(|_| {
        let capacity = amount(dice);
        Tank {
            value: capacity * [0.0, 0.0, 0.5, 1.0][dice.random_range(0..4)],
            capacity,
            slope: if is_closed {
                0.0
            } else {
                amount(dice) * [0.0, 0.0, 0.5, -0.25][dice.random_range(0..4)]
            },
            spills: !is_closed && dice.random_bool(0.1),
        }
    }));
    let pumps = (0..dice.random_range(1..=2 * size)).map(|_| {
        let signs = [-1.0, 1.0].map(|sign| vec![sign; [0, 1, 1, 1, 2][dice.random_range(0..5)]]);
        let rates = (signs.concat().into_iter())
            .map(|sign| (dice.random_range(0..tanks.len()), sign * amount(dice)));
        let (rates, mut throttle) = (rates.collect(), 1.0);
        let throttles = [(); SECONDS as usize].map(|()| {
            throttle = [0.0, 0.5, 1.0, 1.0]
                .get(dice.random_range(0..30))
                .copied()
                .unwrap_or(throttle);
            throttle
        });
        Pump {
            rates,
            priority: [0, 0, 0, 1, -1][dice.random_range(0..5)],
            throttles,
        }
    });
    Plant {
        pumps: pumps.collect(),
        tanks,
    }
}

/// What a pump needs of a tank's goods, and of its room.
fn needs(pump: &Pump, tank: usize) -> [f64; 2] {
    let rates = pump.rates.iter().filter(|it| it.0 == tank).map(|it| it.1);
    [
        rates.clone().map(|it| (-it).max(0.0)).sum(),
        rates.sum::<f64>().max(0.0),
    ]
}

/// Each pump's total. In a tick, a tank's goods and its room are offered by priority, and within one in
/// proportion to the full rates. What is not used stays. A tank spreads its offer over its `lags` of ticks.
fn ticked(Plant { tanks, pumps }: &Plant, hertz: u32, lags: [f64; 4]) -> Vec<f64> {
    let tick = 1.0 / f64::from(hertz);
    // For each need: its tank and its side, and what those above the pump and those beside it ask for.
    let mut asks = vec![Vec::new(); pumps.len()];
    for (pump, asks) in pumps.iter().zip(&mut asks) {
        for (tank, side) in (0..tanks.len()).flat_map(|it| [(it, 0), (it, 1)]) {
            let [above, beside] = [Ordering::Greater, Ordering::Equal].map(|order| {
                let others = pumps
                    .iter()
                    .filter(|it| it.priority.cmp(&pump.priority) == order);
                others
                    .map(|it| needs(it, tank)[side] * tick * lags[tank])
                    .sum::<f64>()
            });
            if needs(pump, tank)[side] > 0.0 && !(side == 1 && tanks[tank].spills) {
                asks.push((tank, side, above, beside));
            }
        }
    }
    let (mut values, mut totals) = (
        Vec::from_iter(tanks.iter().map(|it| it.value)),
        vec![0.0; pumps.len()],
    );
    let mut before = values.clone();
    for second in (0..SECONDS as usize).flat_map(|it| std::iter::repeat_n(it, hertz as usize)) {
        for (value, tank) in values.iter_mut().zip(tanks) {
            *value = (value.min(tank.capacity) + tank.slope * tick).clamp(0.0, tank.capacity);
        }
        before.copy_from_slice(&values);
        for (pump, asks) in asks.iter().enumerate() {
            let mut share = pumps[pump].throttles[second];
            for &(tank, side, above, beside) in asks {
                let offered = [before[tank], tanks[tank].capacity - before[tank]][side];
                // Or a loop that has died out would come back from a trace of 1e-300.
                let offered = if offered < 1e-12 { 0.0 } else { offered };
                share = share.min((offered - above) / beside).max(0.0);
            }
            for &(tank, rate) in &pumps[pump].rates {
                values[tank] += rate * tick * share;
            }
            totals[pump] += share * tick;
        }
    }
    totals
}

struct Flowed {
    totals: Vec<f64>,
    values: Vec<f64>,
    events: u64,
    checksum: u64,
}

/// `each_second` is called once the throttles are set.
fn flowed(plant: &Plant, each_second: fn(&mut Sim<Game>) -> Outcome) -> Outcome<Flowed> {
    let (mut sim, mut tanks, mut pumps) = (game(), Vec::new(), Vec::new());
    for tank in &plant.tanks {
        let entity = add(
            &mut sim,
            level(tank.value, tank.capacity).with_slope(tank.slope),
        )?;
        sim.level(entity, X)?.set_spills(tank.spills);
        tanks.push(entity);
    }
    for pump in &plant.pumps {
        let rates = Vec::from_iter(pump.rates.iter().map(|&(tank, rate)| (tanks[tank], rate)));
        pumps.push(start(&mut sim, between(&rates).priority(pump.priority))?);
    }
    for second in 0..SECONDS {
        for (&entity, pump) in pumps.iter().zip(&plant.pumps) {
            sim.flow(entity)?
                .throttle(pump.throttles[second as usize])?;
        }
        each_second(&mut sim)?;
        until(&mut sim, second + 1)?;
    }
    Ok(Flowed {
        totals: pumps
            .iter()
            .map(|&it| Ok(sim.flow(it)?.total()))
            .collect::<Outcome<_>>()?,
        values: tanks
            .iter()
            .map(|&it| value(&mut sim, it))
            .collect::<Outcome<_>>()?,
        events: sim.scheduler().world_events(),
        checksum: sim.scheduler().fingerprint(),
    })
}

/// A flow is below its throttle only for a level that stays at a limit, and serves nobody better who should not be.
fn check_rules(sim: &mut Sim<Game>) -> Outcome {
    sim.step_until(sim.now())?;
    let world = sim.world();
    for flowing in &mut world.query::<&Flowing>() {
        let Some(hold) = flowing.held_by() else {
            assert_eq!(flowing.share(), flowing.allowed());
            continue;
        };
        let mut found = world.query_one::<(&Levels<Game>, &Scheduled<Game>)>(hold.entity);
        let (levels, scheduled) = found.get()?;
        let (level, is_full) = (
            levels.get(X).expect("it has one"),
            hold.reason == Reason::Full,
        );
        let limit = if is_full { level.limits().1 } else { 0.0 };
        assert_eq!(
            (
                level.value(scheduled, sim.now()),
                level.trend(scheduled, sim.now())
            ),
            (limit, 0.0)
        );
        let priority = |flow: &Flowing| {
            [-1, 0, 1]
                .into_iter()
                .find(|&it| flow.flow().clone().priority(it) == *flow.flow())
        };
        for &other in level.flows() {
            let other = world.get::<&Flowing>(other)?;
            let mut rates = other
                .flow()
                .rates()
                .filter(|it| it.0 == hold.entity)
                .map(|it| it.2);
            let pushes = if is_full {
                rates.sum::<f64>() > 0.0
            } else {
                rates.any(|it| it < 0.0)
            };
            match priority(&other).cmp(&priority(flowing)) {
                Ordering::Less if pushes => assert_eq!(other.share(), 0.0),
                Ordering::Equal if pushes => assert!(other.share() <= flowing.share()),
                _ => {}
            }
        }
    }
    Ok(())
}

#[test]
fn flows_give_what_ticks_do_as_they_shrink() -> Outcome {
    const PLAIN: [f64; 4] = [1.0; 4];
    // In a loop, games that tick may swing, or race, and so disagree with each other.
    let games = [
        (200, PLAIN),
        (2000, PLAIN),
        (16_000, PLAIN),
        (16_000, [1.0, 9.0, 1.0, 9.0]),
        (16_000, [9.0, 1.0, 9.0, 1.0]),
    ];
    for seed in 0..2000 {
        let plant = plant(seed, 4, false);
        let totals = flowed(&plant, check_rules)?.totals;
        let agrees = |&(hertz, lags): &_| {
            (ticked(&plant, hertz, lags).iter().zip(&totals)).all(|(a, b)| (a - b).abs() < 0.02)
        };
        assert!(games.iter().any(agrees), "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_network_whose_shares_are_not_found_makes_nothing_and_does_not_chatter() -> Outcome {
    let mut plant = plant(9617, 4, false);
    for tank in &mut plant.tanks {
        (tank.value, tank.capacity) = (tank.value * 1e-4, tank.capacity * 1e-4);
    }
    check_books(&plant, 9617)
}

#[test]
fn goods_are_conserved_and_nothing_chatters_in_tanks_of_any_size() -> Outcome {
    for seed in 0..2000 {
        let mut plant = plant(seed, 8, true);
        for (index, tank) in plant.tanks.iter_mut().enumerate() {
            let scale = [1.0, 0.0, 1e-3, 1e-7, 1e-12]
                [(seed as usize + index * (seed as usize / 5 % 3)) % 5];
            (tank.value, tank.capacity) = (tank.value * scale, tank.capacity * scale);
        }
        check_books(&plant, seed)?;
    }
    Ok(())
}

/// Each tank with no slope and no spill has changed by just what its flows have moved, and in few events.
fn check_books(plant: &Plant, seed: u64) -> Outcome {
    let mut run = flowed(plant, |_| Ok(()))?;
    for (pump, total) in plant.pumps.iter().zip(run.totals) {
        (pump.rates.iter()).for_each(|&(tank, rate)| run.values[tank] -= rate * total);
    }
    for (tank, start) in plant.tanks.iter().zip(run.values) {
        let is_open = tank.slope != 0.0 || tank.spills;
        assert!(
            is_open || (tank.value - start).abs() < 1e-7,
            "seed {seed}: {start} for {tank:?}"
        );
    }
    assert!(run.events < 100, "seed {seed}: {} events", run.events);
    Ok(())
}

#[test]
fn a_game_that_is_reloaded_each_second_gives_the_same_bits() -> Outcome {
    for seed in 0..100 {
        let plant = plant(seed, 6, false);
        let plain = flowed(&plant, |_| Ok(()))?;
        let reloaded = flowed(&plant, |sim| {
            let file = sim.save_to_bytes(hecs_desk::save::Format::Binary)?;
            sim.load_bytes(&file)
        })?;
        assert_eq!(
            (plain.totals, plain.checksum),
            (reloaded.totals, reloaded.checksum)
        );
    }
    Ok(())
}

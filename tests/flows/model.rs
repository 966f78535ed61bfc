//! Random networks, against a game that ticks in tiny steps and against the rules themselves.

use hecs_desk::prelude::*;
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

/// Each pump's total. In a tick, a tank's goods and its room are offered by priority, and within one in
/// proportion to the full rates. What is not used stays for the next tick.
fn ticked(Plant { tanks, pumps }: &Plant, hertz: u32) -> Vec<f64> {
    let tick = 1.0 / f64::from(hertz);
    // For each port: its tank, its amount, and what those above it and those beside it ask for.
    let asks = |(tank, rate): (usize, f64), is_counted: &dyn Fn(i8) -> bool| -> f64 {
        let ports = pumps
            .iter()
            .filter(|it| is_counted(it.priority))
            .flat_map(|it| &it.rates);
        ports
            .filter(|it| it.0 == tank && it.1 * rate > 0.0)
            .map(|it| it.1.abs() * tick)
            .sum()
    };
    let ports = Vec::from_iter(pumps.iter().map(|pump| {
        Vec::from_iter(pump.rates.iter().map(|&port| {
            let (above, beside) = (
                asks(port, &|it| it > pump.priority),
                asks(port, &|it| it == pump.priority),
            );
            (port.0, port.1 * tick, above, beside)
        }))
    }));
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
        for (pump, ports) in ports.iter().enumerate() {
            let mut share = pumps[pump].throttles[second];
            for &(tank, amount, above, beside) in ports {
                let offered = if amount < 0.0 {
                    before[tank]
                } else if tanks[tank].spills {
                    continue;
                } else {
                    tanks[tank].capacity - before[tank]
                };
                share = share.min((offered - above) / beside).max(0.0);
            }
            for &(tank, amount, ..) in ports {
                values[tank] += amount * share;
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

fn count() -> u64 {
    std::env::var("N").map_or(2000, |it| it.parse().unwrap())
}

#[test]
fn flows_give_what_ticks_do_as_they_shrink() -> Outcome {
    let mut odd = Vec::new();
    for seed in 0..count() {
        let plant = plant(seed, 4, false);
        let totals = flowed(&plant, |_| Ok(()))?.totals;
        let agrees =
            |hertz| (ticked(&plant, hertz).iter().zip(&totals)).all(|(a, b)| (a - b).abs() < 0.02);
        if ![250, 2000, 16_000].into_iter().any(agrees) {
            if odd.len() < 12 && plant.pumps.len() < 6 {
                println!(
                    "{seed} {plant:.2?}\n {totals:.3?}\n {:.3?}",
                    ticked(&plant, 16000)
                );
            }
            odd.push(seed);
        }
    }
    assert_eq!(odd, [0_u64; 0]);
    Ok(())
}

#[test]
fn goods_are_conserved_and_nothing_chatters_in_tanks_of_any_size() -> Outcome {
    let mut most = (0, 0);
    for seed in 0..count() {
        let mut plant = plant(seed, 8, true);
        for (index, tank) in plant.tanks.iter_mut().enumerate() {
            let scale = [1.0, 0.0, 1e-3, 1e-7, 1e-12]
                [(seed as usize + index * (seed as usize / 5 % 3)) % 5];
            (tank.value, tank.capacity) = (tank.value * scale, tank.capacity * scale);
        }
        let mut run = flowed(&plant, |_| Ok(()))?;
        for (pump, total) in plant.pumps.iter().zip(run.totals) {
            pump.rates
                .iter()
                .for_each(|&(tank, rate)| run.values[tank] -= rate * total);
        }
        for (tank, start) in plant.tanks.iter().zip(run.values) {
            assert!(
                (tank.value - start).abs() < 1e-7,
                "seed {seed}: {start} for {tank:?}"
            );
        }
        most = most.max((run.events, seed));
    }
    assert!(most.0 < 100, "{most:?}");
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

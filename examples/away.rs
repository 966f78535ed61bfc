//! 100 bases on solar power, which brown out each night while their player is away.
//!
//! `--days N` sets how long, `--json` prints the result as JSON, and `--tick` runs the same bases in a plain
//! loop at 60 Hz.

use std::time::Instant;

use hecs_desk::prelude::*;

#[derive(Clone, Event)]
enum Game {
    /// The number of the quarter of the day that begins.
    Sun(usize),
    #[event(nested)]
    Flow(FlowEvent),
}

const BASES: u32 = 100;
const QUARTER: u64 = 6 * 3600;
/// The panels' share of their full power, in each quarter of a day.
const SUN: [f64; 4] = [0.6, 1.0, 0.5, 0.0];

/// Each with its capacity. All start empty.
const LEVELS: [(&str, f64); 5] = [
    ("charge", 60_000.0),
    ("brine", 4000.0),
    ("water", 2500.0),
    ("ore", 900.0),
    ("metal", 300.0),
];
const CHARGE: usize = 0;
const BRINE: usize = 1;
const WATER: usize = 2;
const ORE: usize = 3;
const METAL: usize = 4;

/// What each machine adds to the levels in a second.
const MACHINES: [&[(usize, f64)]; 10] = [
    &[(CHARGE, 22.0)],                                // a panel
    &[(CHARGE, 16.0)],                                // another
    &[(CHARGE, 4.0)],                                 // a small reactor
    &[(CHARGE, -3.0), (BRINE, 1.2)],                  // a pump
    &[(CHARGE, -2.0), (BRINE, 0.7)],                  // another
    &[(CHARGE, -5.0), (BRINE, -1.6), (WATER, 1.1)],   // a filter
    &[(CHARGE, -4.0), (ORE, 0.9)],                    // a drill
    &[(CHARGE, -7.0), (ORE, -0.8), (METAL, 0.3)],     // a smelter
    &[(CHARGE, -1.0), (WATER, -0.3)],                 // the crew
    &[(CHARGE, -6.0), (WATER, -0.7), (METAL, -0.35)], // a workshop, which makes one part a second
];
const PANELS: usize = 2;
const WORKSHOP: usize = 9;

/// No two bases have the same panels.
fn size(base: u32, machine: usize) -> f64 {
    if machine < PANELS {
        0.7 + 0.008 * f64::from(base)
    } else {
        1.0
    }
}

pub(crate) fn with_flows(bases: u32, days: u64) -> Result<f64, Error> {
    let (mut sim, mut machines) = (Sim::new(), Vec::new());
    sim.add(flow::layer());
    for number in 0..bases {
        let base = sim.spawn(()).entity();
        for (name, capacity) in LEVELS {
            sim.add_level(base, Level::new(name, 0.0).with_limits(0.0, capacity))?;
        }
        for (index, rates) in MACHINES.into_iter().enumerate() {
            let flow = rates.iter().fold(Flow::new(), |flow, &(level, rate)| {
                match rate * size(number, index) {
                    rate @ 0.0.. => flow.gives(base, LEVELS[level].0, rate),
                    rate => flow.takes(base, LEVELS[level].0, -rate),
                }
            });
            let machine = sim.spawn(()).entity();
            sim.add_flow(machine, flow)?;
            machines.push(machine);
        }
    }
    sim.spawn(()).send(Game::Sun(0));

    while let Some(fired) = sim.step_until(Time::from_secs(days.saturating_mul(4 * QUARTER)))? {
        let Game::Sun(quarter) = fired.event else {
            continue;
        };
        for &panel in machines.chunks(MACHINES.len()).flat_map(|it| &it[..PANELS]) {
            sim.flow(panel)?.throttle(SUN[quarter])?;
        }
        let next = Game::Sun((quarter + 1) % SUN.len());
        sim.on(fired.entity)?
            .set_after(Span::from_secs(QUARTER), next);
    }
    let workshops = machines.chunks(MACHINES.len()).map(|it| it[WORKSHOP]);
    workshops.map(|it| Ok(sim.flow(it)?.total())).sum()
}

/// In each tick, a level's goods and its room are shared out in proportion to the machines' full rates.
pub(crate) fn with_ticks(bases: u32, days: u64, hertz: u64) -> f64 {
    let (tick, mut made) = (1.0 / hertz as f64, 0.0);
    for base in 0..bases {
        let (mut values, mut asked) = ([0.0; LEVELS.len()], [[0.0; 2]; LEVELS.len()]);
        let ticks: [f64; MACHINES.len()] = std::array::from_fn(|it| tick * size(base, it));
        for (rates, tick) in MACHINES.into_iter().zip(ticks) {
            for &(level, rate) in rates {
                asked[level][usize::from(rate > 0.0)] += rate.abs() * tick;
            }
        }
        let per_unit = asked.map(|sides| sides.map(f64::recip));
        for sun in SUN.into_iter().cycle().take(days as usize * SUN.len()) {
            for _ in 0..QUARTER * hertz {
                let mut gains = [0.0; LEVELS.len()];
                for index in 0..MACHINES.len() {
                    let mut share = if index < PANELS { sun } else { 1.0 };
                    for &(level, rate) in MACHINES[index] {
                        let allowed = match rate > 0.0 {
                            true => (LEVELS[level].1 - values[level]) * per_unit[level][1],
                            false => values[level] * per_unit[level][0],
                        };
                        share = if allowed < share { allowed } else { share };
                    }
                    for &(level, rate) in MACHINES[index] {
                        gains[level] += rate * ticks[index] * share;
                    }
                    made += if index == WORKSHOP { tick * share } else { 0.0 };
                }
                values = std::array::from_fn(|it| values[it] + gains[it]);
            }
        }
    }
    made
}

fn main() -> Result<(), Error> {
    let (mut days, mut is_json, mut ticks) = (1, false, false);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--days" => {
                let number = arguments.next().and_then(|it| it.parse().ok());
                days = (number.filter(|&it| it <= 36_500))
                    .ok_or(Error::other("--days takes a whole number, up to 36500"))?;
            }
            "--json" => is_json = true,
            "--tick" => ticks = true,
            _ => {
                return Err(Error::other(format!(
                    "{argument} is none of --days N, --json and --tick"
                )));
            }
        }
    }
    let start = Instant::now();
    let made = if ticks {
        with_ticks(BASES, days, 60)
    } else {
        with_flows(BASES, days)?
    };
    let seconds = start.elapsed().as_secs_f64();
    match is_json {
        true => println!(
            "{}",
            serde_json::json!({ "made": made, "wall_seconds": seconds })
        ),
        false => {
            println!("{BASES} bases made {made:.0} parts in {days} days, which took {seconds:.3} s")
        }
    }
    Ok(())
}

//! What one change costs, by the number of flows on its grid and by the number elsewhere in the world.

use std::time::Instant;

use hecs_desk::prelude::*;

#[derive(Clone, Event)]
enum Game {
    #[event(nested)]
    Flow(FlowEvent),
}

const REPEATS: usize = 7;

/// An overloaded grid, whose plant it returns. With `tanks`, each two machines are also joined by an empty tank.
fn add_grid(sim: &mut Sim<Game>, flows: u32, tanks: bool) -> Result<Entity, Error> {
    let empty = |name| Level::new(name, 0.0).with_limits(0.0, 100.0);
    let plant = sim.spawn(()).entity();
    sim.add_level(plant, empty("charge"))?;
    sim.add_flow(
        plant,
        Flow::new().gives(plant, "charge", f64::from(flows) / 2.0),
    )?;
    for pair in 0..flows / 2 {
        let [pump, user] = [(); 2].map(|()| sim.spawn(()).entity());
        let powered = Flow::new().takes(plant, "charge", 1.0 + f64::from(pair % 7) / 7.0);
        let (mut giving, mut taking) = (powered.clone(), powered);
        if tanks {
            sim.add_level(pump, empty("water"))?;
            giving = giving.gives(pump, "water", 1.0);
            taking = taking.takes(pump, "water", 1.5 + f64::from(pair % 5) / 5.0);
        }
        sim.add_flow(pump, giving)?;
        sim.add_flow(user, taking)?;
    }
    Ok(plant)
}

/// The median seconds for a new throttle on the plant.
fn change(flows: u32, tanks: bool, others: u32) -> Result<f64, Error> {
    let (mut sim, mut samples) = (Sim::new(), Vec::new());
    sim.add(flow::layer());
    let plant = add_grid(&mut sim, flows, tanks)?;
    add_grid(&mut sim, others, tanks)?;
    sim.step_until(Time::ZERO)?;
    for round in 0..REPEATS {
        let start = Instant::now();
        sim.flow(plant)?.throttle([0.5, 1.0][round % 2])?;
        sim.step_until(sim.now() + Span::from_secs(1))?;
        samples.push(start.elapsed().as_secs_f64());
    }
    samples.sort_by(f64::total_cmp);
    Ok(samples[REPEATS / 2])
}

fn main() -> Result<(), Error> {
    // `cargo test --all-targets` runs this too, without the flag, and should not have to wait.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    println!("| flows on the grid | flows elsewhere | machines alone | with tanks |");
    println!("| --: | --: | --: | --: |");
    for (flows, others) in [(1000, 0), (1000, 100_000), (10_000, 0), (100_000, 0)] {
        let [alone, tanks] =
            [change(flows, false, others)?, change(flows, true, others)?].map(|it| it * 1e3);
        println!("| {flows} | {others} | {alone:.2} ms | {tanks:.2} ms |");
    }
    Ok(())
}

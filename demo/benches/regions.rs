//! The scene `factory` in regions. `speed` sets it beside one polled factory, and `memory` runs a large world.

use std::time::Instant;

use anyhow::{Result, ensure};
use hecs_desk::regions::{Region, Regions};
use hecs_desk::save::Schema;
use hecs_desk::{Error, Fired, Sim, Span, Time};
use hecs_desk_demo::scene::{Loop, Model, Setup};
use hecs_desk_demo::scenes::factory::{Factory, FactoryEvent};

const ROAD: Span = Span::from_secs(30);
const END: Time = Time::from_secs(120);
const MACHINES: u32 = 100_000;
const REPEATS: usize = 3;
/// Of the large world's regions.
const AWAKE: u64 = 100;
/// At a region's gate, it stands for a caravan.
const CARAVAN: FactoryEvent = FactoryEvent::Relink(0);

type Game = Region<FactoryEvent>;

fn schema() -> Schema<FactoryEvent> {
    Factory::components(Schema::new())
}

/// A factory of so many machines. One past the `awake` regions is frozen.
fn set_up(objects: u32, awake: u64) -> impl Fn(&mut Game) -> Result<(), Error> + Send + Sync {
    move |region| {
        Factory::install(region);
        if region.is_new() {
            let seed = region.id();
            Factory::setup(region, Setup { objects, seed }).map_err(Error::other)?;
            let factory = Factory::attach(region.world()).map_err(Error::other)?;
            match seed < awake {
                true => region.post((seed + 1) % awake, ROAD, CARAVAN)?,
                false => (factory.districts().iter())
                    .for_each(|&it| region.input(it, FactoryEvent::Freeze(true))),
            }
        }
        Ok(())
    }
}

fn handle(awake: u64) -> impl Fn(&mut Game, Fired<FactoryEvent>) -> Result<(), Error> + Sync {
    move |region, fired| match fired.entity == region.gate() {
        true => region.post((region.id() + 1) % awake, ROAD, CARAVAN),
        false => Factory::attach(region.world())
            .and_then(|mut it| it.handle(region, fired))
            .map_err(Error::other),
    }
}

/// The seconds that it takes, and the goods made.
fn polled() -> Result<(f64, u64)> {
    let (mut sim, seed) = (Sim::new(), 1);
    Factory::install(&mut sim);
    Factory::setup(
        &mut sim,
        Setup {
            objects: MACHINES,
            seed,
        },
    )?;
    let mut factory = Factory::attach(sim.world())?;
    (factory.switch_loop(Loop::Continuous).into_iter())
        .for_each(|(target, event)| sim.input(target, event));
    let start = Instant::now();
    while let Some(fired) = sim.step_until(END)? {
        factory.handle(&mut sim, fired)?;
    }
    Ok((start.elapsed().as_secs_f64(), Factory::made(sim.world())))
}

fn in_regions(threads: usize) -> Result<(f64, u64)> {
    let count = u64::from(MACHINES / 500);
    let mut regions = Regions::new(schema(), ROAD, set_up(500, count))?;
    regions.set_budget(u64::MAX);
    (0..count).try_for_each(|id| regions.lend(id, |_| Ok(())))?;
    let (pool, start) = (
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?,
        Instant::now(),
    );
    pool.install(|| regions.run_until(END, handle(count)))?;
    let seconds = start.elapsed().as_secs_f64();
    let made = (0..count).map(|id| regions.lend(id, |it| Ok(Factory::made(it.world()))));
    Ok((seconds, made.sum::<Result<_, _>>()?))
}

fn speed() -> Result<()> {
    let mut best = [(f64::INFINITY, 0); 3];
    for _ in 0..REPEATS {
        for (best, run) in best
            .iter_mut()
            .zip([polled()?, in_regions(1)?, in_regions(2)?])
        {
            *best = (best.0.min(run.0), run.1);
        }
    }
    ensure!(
        best[1].1 == best[2].1,
        "the threads have changed the result"
    );
    println!(
        "| loop | seconds | over polling | goods made, over polling |\n| --- | --: | --: | --: |"
    );
    for (name, (seconds, made)) in ["polling", "regions on one thread", "regions on two"]
        .into_iter()
        .zip(best)
    {
        println!(
            "| {name} | {seconds:.2} | {:.1}x | {:.3} |",
            best[0].0 / seconds,
            made as f64 / best[0].1 as f64
        );
    }
    Ok(())
}

fn memory() -> Result<()> {
    let (folder, start) = (tempfile::tempdir()?, Instant::now());
    let path = folder.path().join("world.db");
    let mut regions = Regions::open(&path, schema(), ROAD, set_up(1000, AWAKE))?;
    // A caravan makes each region.
    regions.lend(0, |first| {
        (1..10_000).try_for_each(|id| first.post(id, ROAD, CARAVAN))
    })?;
    regions.run_until(Time::ZERO + ROAD, |region, fired| {
        match fired.entity == region.gate() {
            true => Ok(()),
            false => handle(AWAKE)(region, fired),
        }
    })?;
    regions.commit()?;
    println!(
        "{} regions were made in {:.0} s",
        regions.ids().count(),
        start.elapsed().as_secs_f64()
    );

    let (hour, start) = (Span::from_secs(3600), Instant::now());
    regions.run_until(regions.now() + hour, handle(AWAKE))?;
    regions.commit()?;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .lines()
        .find_map(|it| it.strip_prefix("VmHWM:"))
        .unwrap_or("unknown");
    let (speed, megabytes) = (
        hour.as_secs_f64() / start.elapsed().as_secs_f64(),
        std::fs::metadata(&path)?.len() / 1_000_000,
    );
    println!(
        "they run at {speed:.0} times real time; the peak of memory is {}; the file has {megabytes} MB",
        peak.trim()
    );
    Ok(())
}

fn main() -> Result<()> {
    // `cargo test --all-targets` runs this too, without the flag, and should not have to wait.
    let has = |word: &str| std::env::args().any(|it| it == word);
    match has("--bench") {
        true if has("memory") => memory(),
        true => speed(),
        false => Ok(()),
    }
}

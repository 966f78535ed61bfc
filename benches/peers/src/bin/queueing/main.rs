//! Queueing networks beside SimPy and plain loops, and how their cost grows.

mod models;
mod plain;
mod simpy;

use anyhow::ensure;
use hecs_desk::Scheduler;
use hecs_desk::hecs::World;
use hecs_desk::queueing::{Model, Queues, Until};
use peers::{Axis, Chart, Result, Suite, Table, cpu_seconds, median, show};

use crate::simpy::SimPy;

fn main() -> Result<()> {
    let suite = Suite::from_args("queueing", &["peers", "population", "length"])?;
    if suite.wants("peers") {
        peers(&suite)?;
    }
    if suite.wants("population") {
        population(&suite)?;
    }
    if suite.wants("length") {
        length(&suite)?;
    }
    Ok(())
}

/// CPU seconds for each client, and the mean stay that the run found.
type Sample = (f64, f64);
type Sampler<'a> = &'a dyn Fn() -> Result<Sample>;
/// A closed network of so many clients.
type Shape = fn(u32) -> Model;

fn desk(model: &Model, clients: u64) -> Result<Sample> {
    let mut report = None;
    let seconds = cpu_seconds(|| report = Some(model.run(Until::clients(clients))));
    let stay = report
        .transpose()?
        .map_or(f64::NAN, |report| report.network.stay.mean);
    Ok((seconds / clients as f64, stay))
}

fn plain<L: plain::EventList>(clients: u64) -> Result<Sample> {
    let mut stay = f64::NAN;
    let seconds = cpu_seconds(|| stay = plain::run::<L>(clients).stay.mean());
    Ok((seconds / clients as f64, stay))
}

fn peers(suite: &Suite) -> Result<()> {
    let simpy = SimPy::install()?;
    let python = |model: &str, clients: u64| {
        let run = simpy.run(model, clients)?;
        Ok((run.cpu_seconds / clients as f64, run.stay))
    };
    let clients = suite.pick(3_000_000, 1_000_000);
    let (single, ten) = (
        ("M/M/1", models::single_stay()),
        ("ten stations", models::ten_stations_stay()),
    );
    let contenders: [(_, _, Sampler<'_>); 6] = [
        (single, "hecs-desk", &|| desk(&models::single(), clients)),
        (single, "SimPy", &|| python("single", clients / 30)),
        (single, "plain loop, two variables", &|| {
            plain::<plain::TwoVariables>(clients)
        }),
        (single, "plain loop, `BinaryHeap`", &|| {
            plain::<plain::Heap>(clients)
        }),
        (ten, "hecs-desk", &|| {
            desk(&models::ten_stations(), clients / 10)
        }),
        (ten, "SimPy", &|| python("ten", clients / 300)),
    ];
    let mut samples: [Vec<Sample>; 6] = Default::default();
    for _ in 0..suite.repeats() {
        for ((_, _, run), samples) in contenders.iter().zip(&mut samples) {
            samples.push(run()?);
        }
    }
    let costs = samples
        .each_ref()
        .map(|samples| median(samples.iter().map(|sample| sample.0).collect()));
    let mut table = Table::new([
        "model",
        "simulator",
        "clients a second",
        "each client",
        "mean stay",
        "theory",
    ]);
    for ((((model, theory), name, _), cost), samples) in contenders.iter().zip(costs).zip(&samples)
    {
        let stay = samples[0].1;
        ensure!(
            (stay / theory - 1.0).abs() < 0.3,
            "{name} found a stay of {stay} in {model}, not {theory}"
        );
        let figures = [
            show::number(1.0 / cost),
            show::duration(cost),
            show::number(stay),
            show::number(*theory),
        ];
        table.row(
            [model.to_string(), name.to_string()]
                .into_iter()
                .chain(figures),
        );
    }
    table.note(format!("{}.", simpy.run("single", 1)?.versions));
    suite.table("peers", &table)
}

/// CPU seconds for each event of a closed network, once every client has gone round twice.
fn event_cost(model: &Model, clients: u64, seconds: f64) -> Result<f64> {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let mut queues: Queues<'_> = model.spawn(&mut world, &mut scheduler)?;
    let settled = 2.0 * clients as f64;
    queues.run(Until::time(settled))?;
    let before = queues.world_and_scheduler().1.world_events();
    let mut result = Ok(());
    let cost = cpu_seconds(|| result = queues.run(Until::time(settled + seconds)));
    result?;
    Ok(cost / (queues.world_and_scheduler().1.world_events() - before) as f64)
}

fn population(suite: &Suite) -> Result<()> {
    let sizes = suite.sizes(&[1_000, 10_000, 100_000, 1_000_000], &[1_000, 1_000_000]);
    let shapes: [(_, Shape); 2] = [("thinking", models::thinking), ("waiting", models::waiting)];
    let (x, y) = (
        Axis::log("clients"),
        Axis::linear("CPU time for each event").show(show::duration),
    );
    let mut chart = Chart::new("Cost of an event in a closed network", x, y);
    let headings = sizes.iter().map(|&size| show::count(size));
    let mut table = Table::new(
        ["an event, with so many clients".to_owned()]
            .into_iter()
            .chain(headings),
    );
    for (shape, model) in shapes {
        let mut samples = vec![Vec::new(); sizes.len()];
        for _ in 0..suite.repeats() {
            for (&size, samples) in sizes.iter().zip(&mut samples) {
                let model = model(size.try_into()?).client_limit(size.try_into()?);
                samples.push(event_cost(&model, size, suite.pick(1e6, 3e5))?);
            }
        }
        let points: Vec<_> = sizes
            .iter()
            .zip(samples)
            .map(|(&size, samples)| (size as f64, median(samples)))
            .collect();
        let costs = points.iter().map(|point| show::duration(point.1));
        table.row([shape.to_owned()].into_iter().chain(costs));
        chart = chart.line(&format!("clients {shape}"), points);
    }
    suite.table("population", &table)?;
    suite.chart("population", &chart)
}

fn length(suite: &Suite) -> Result<()> {
    let lengths = suite.pick(vec![1e4, 1e5, 1e6, 1e7], vec![1e4, 1e5, 1e6]);
    let model = models::thinking(1_000);
    model.run(Until::time(lengths[0]))?;
    let costs = suite.interleave(lengths.len(), |index| {
        cpu_seconds(|| model.run(Until::time(lengths[index])))
    });
    let mut table = Table::new(["simulated seconds", "CPU time", "for each simulated second"]);
    for (length, cost) in lengths.iter().zip(&costs) {
        table.row([
            show::count(*length as u64),
            show::duration(*cost),
            show::duration(cost / length),
        ]);
    }
    suite.table("length", &table)?;
    let slope = costs[1] / lengths[1];
    let (x, y) = (
        Axis::log("simulated seconds"),
        Axis::log("CPU time").show(show::duration),
    );
    let chart = Chart::new("Cost of a run with 1,000 clients", x, y)
        .line("hecs-desk", lengths.iter().copied().zip(costs))
        .guide(
            "proportional",
            lengths.iter().map(|&length| (length, slope * length)),
        );
    suite.chart("length", &chart)
}

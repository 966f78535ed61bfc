//! Restoring a game, beside spawning it.

use hecs_desk::save::Format;
use peers::{Axis, Chart, Result, Suite, Table, Target, cpu_seconds, show};

use crate::model::{Plan, schema};

/// JSON is only there to show its order of magnitude, and is slow.
const MOST_IN_JSON: u64 = 100_000;

pub fn run(suite: &Suite) -> Result<()> {
    let schema = schema();
    let mut targets = Table::targets();
    let mut times = Table::new([
        "entities",
        "spawn",
        "snapshot",
        "restore",
        "rewind",
        "save binary",
        "load binary",
        "save JSON",
        "load JSON",
    ]);
    let (mut rows, mut sizes) = (Vec::new(), Vec::new());
    for entities in suite.sizes(&[1_000, 10_000, 100_000, 1_000_000], &[1_000, 100_000]) {
        let plan = Plan::new(entities);
        let (mut game, mut rewound) = (plan.spawn(), plan.spawn());
        let snapshot = game.snapshot(&schema);
        let in_memory = suite.compare([
            &mut || cpu_seconds(|| plan.spawn()),
            &mut || cpu_seconds(|| game.snapshot(&schema)),
            &mut || cpu_seconds(|| snapshot.restore().expect("it is sound")),
            &mut || {
                let (world, scheduler) = (&mut rewound.world, &mut rewound.scheduler);
                cpu_seconds(|| snapshot.rewind(world, scheduler).expect("it is sound"))
            },
        ]);
        let mut seconds = in_memory.to_vec();
        for (format, name) in [(Format::Binary, "binary"), (Format::Json, "JSON")] {
            if format == Format::Json && entities > MOST_IN_JSON {
                continue;
            }
            let bytes = snapshot.to_bytes(format)?;
            let load = || {
                schema
                    .from_bytes(&bytes)
                    .and_then(|snapshot| snapshot.restore())
            };
            seconds.extend(suite.compare([
                &mut || cpu_seconds(|| game.snapshot(&schema).to_bytes(format).expect("it fits")),
                &mut || cpu_seconds(|| load().expect("it is sound")),
            ]));
            if format == Format::Binary {
                sizes.clear();
            }
            sizes.push(format!(
                "{} in {name}",
                show::bytes(bytes.len() as f64 / entities as f64)
            ));
        }
        let each: Vec<_> = seconds
            .iter()
            .map(|seconds| seconds / entities as f64)
            .collect();
        let cells = (0..8).map(|column| {
            each.get(column)
                .map_or("".into(), |&time| show::duration(time))
        });
        times.row([show::count(entities)].into_iter().chain(cells));
        if rows.is_empty() {
            times.note(format!(
                "Times are per entity. In a file, an entity takes {}.",
                sizes.join(" and ")
            ));
        }
        let measure = format!(
            "restore / spawn and schedule, {} entities",
            show::count(entities)
        );
        targets.target(measure, each[2] / each[0], Target::AtMost(3.0), show::times);
        rows.push((entities, each));
    }
    if let [.., (fewer, small), (more, large)] = &rows[..] {
        // Quadratic growth would make this 10.
        let (fewer, more) = (show::count(*fewer), show::count(*more));
        for (what, column) in [("restore", 2), ("load", 5)] {
            let measure = format!("{what}, time per entity at {more} / at {fewer}");
            targets.target(
                measure,
                large[column] / small[column],
                Target::Under(2.0),
                show::times,
            );
        }
    }
    suite.table("restoring", &targets)?;
    suite.table("times", &times)?;

    let line = |column: usize| {
        rows.iter()
            .map(move |(count, each)| (*count as f64, each[column] * *count as f64))
    };
    let (x, y) = (
        Axis::log("entities"),
        Axis::log("time").show(show::duration),
    );
    let chart = Chart::new("Restoring a game", x, y)
        .line("restore from memory", line(2))
        .line("rewind in place", line(3))
        .line("load from binary", line(5))
        .guide("spawn and schedule", line(0));
    suite.chart("restoring", &chart)
}

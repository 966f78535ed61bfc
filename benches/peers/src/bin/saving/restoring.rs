//! Restoring a game, beside spawning it.

use hecs_desk::save::Format;
use peers::{Result, Suite, Table, cpu_seconds, show};

use crate::model::{Plan, schema};

pub fn run(suite: &Suite) -> Result<()> {
    let schema = schema();
    let mut table = Table::new([
        "entities",
        "spawn",
        "snapshot",
        "rebuild",
        "overwrite",
        "load",
    ]);
    for entities in suite.sizes(&[1_000, 10_000, 100_000, 1_000_000], &[1_000, 100_000]) {
        let plan = Plan::new(entities);
        let (mut game, mut rewound) = (plan.spawn(), plan.spawn());
        let snapshot = game.snapshot(&schema);
        let bytes = snapshot.to_bytes(Format::Binary)?;
        let load = || schema.from_bytes(&bytes)?.restore();
        let seconds = suite.compare([
            &mut || cpu_seconds(|| plan.spawn()),
            &mut || cpu_seconds(|| game.snapshot(&schema)),
            &mut || cpu_seconds(|| snapshot.restore().expect("it is sound")),
            &mut || {
                let (world, scheduler) = (&mut rewound.world, &mut rewound.scheduler);
                cpu_seconds(|| snapshot.rewind(world, scheduler).expect("it is sound"))
            },
            &mut || cpu_seconds(|| load().expect("it is sound")),
        ]);
        let each = seconds.map(|seconds| show::duration(seconds / entities as f64));
        table.row([show::count(entities)].into_iter().chain(each));
    }
    suite.table("restoring", &table)
}

//! A rollback as ggrs asks for it: one restore, then each frame played, saved and summed again.

use std::collections::VecDeque;

use hecs_desk::{Sim, Span};
use peers::{Result, Suite, Table, cpu_seconds, median, show};

use crate::model::{Game, Hold, Plan, respawn, schema, wake};

const ENTITIES: u64 = 10_000;
const FRAMES: usize = 8;
const FRAME: Span = Span::hz(60);

/// With `churn`, one event in ten replaces its entity, so that a restore must rebuild the world.
fn advance(sim: &mut Sim<Hold>, churn: bool) {
    let end = sim.now() + FRAME;
    while let Some(fired) = sim.step_until(end).expect("no loop") {
        match churn && fired.ticket.order() % 10 == 0 {
            true => respawn(sim.parts(), fired.entity),
            false => wake(sim.parts(), fired.entity),
        }
    }
}

pub fn run(suite: &Suite) -> Result<()> {
    let mut table = Table::new([
        "10,000 entities",
        "snapshot",
        "checksum",
        "checksum / snapshot",
        "rollback",
        "share of a frame",
    ]);
    for (label, churn) in [
        ("only values change", false),
        ("entities come and go", true),
    ] {
        let Game { world, scheduler } = Plan::new(ENTITIES).spawn();
        let mut sim = Sim::from_parts(world, scheduler);
        sim.set_schema(schema());
        let mut saved = VecDeque::from([sim.snapshot()?]);
        let [mut snapshots, mut checksums, mut rollbacks] = [const { Vec::new() }; 3];
        for _ in 0..suite.pick(600, 60) {
            rollbacks.push(cpu_seconds(|| {
                sim.restore(&saved[0]).expect("it is sound");
                for frame in 1..=FRAMES {
                    advance(&mut sim, churn);
                    snapshots.push(cpu_seconds(|| {
                        let snapshot = sim.snapshot().expect("all is listed");
                        match saved.get_mut(frame) {
                            Some(old) => *old = snapshot,
                            None => saved.push_back(snapshot),
                        }
                    }));
                    checksums.push(cpu_seconds(|| sim.checksum().expect("all is listed")));
                }
                saved.pop_front()
            }));
        }
        let [snapshot, checksum, rollback] = [snapshots, checksums, rollbacks].map(median);
        table.row([
            label.into(),
            show::duration(snapshot),
            show::duration(checksum),
            show::times(checksum / snapshot),
            show::duration(rollback),
            show::percent(rollback / FRAME.as_secs_f64()),
        ]);
    }
    suite.table("rollback", &table)
}

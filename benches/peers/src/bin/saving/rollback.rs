//! A rollback as ggrs asks for it: one rewind, then each frame played and saved again.

use std::collections::VecDeque;

use hecs_desk::Span;
use peers::{Result, Suite, Table, Target, cpu_seconds, median, show};

use crate::model::{Game, Plan, schema};

const ENTITIES: u64 = 10_000;
const FRAMES: usize = 8;
const FRAME: Span = Span::hz(60);

/// With `churn`, one event in ten replaces its entity, so that a rewind must rebuild the world.
fn advance(game: &mut Game, churn: bool) {
    let end = game.scheduler.now() + FRAME;
    while let Some(fired) = game
        .scheduler
        .step_until(&mut game.world, end)
        .expect("no loop")
    {
        match churn && fired.ticket.order() % 10 == 0 {
            true => game.respawn(fired.entity),
            false => game.wake(fired.entity),
        }
    }
}

pub fn run(suite: &Suite) -> Result<()> {
    let (schema, mut targets) = (schema(), Table::targets());
    for (label, churn) in [
        ("only values change", false),
        ("entities come and go", true),
    ] {
        let mut game = Plan::new(ENTITIES).spawn();
        let mut saved = VecDeque::from([game.snapshot(&schema)]);
        let mut samples = Vec::new();
        for _ in 0..suite.pick(600, 60) {
            samples.push(cpu_seconds(|| {
                saved[0]
                    .rewind(&mut game.world, &mut game.scheduler)
                    .expect("it is sound");
                for frame in 1..=FRAMES {
                    advance(&mut game, churn);
                    let snapshot = game.snapshot(&schema);
                    match saved.get_mut(frame) {
                        Some(old) => *old = snapshot,
                        None => saved.push_back(snapshot),
                    }
                }
                saved.pop_front()
            }));
        }
        let measure = format!(
            "{FRAMES} frames, {} entities, {label}",
            show::count(ENTITIES)
        );
        let quarter = Target::AtMost(FRAME.as_secs_f64() / 4.0);
        targets.target(measure, median(samples), quarter, show::duration);
    }
    let snapshot = Plan::new(ENTITIES).spawn().snapshot(&schema);
    let [checksum] = suite.compare([&mut || cpu_seconds(|| snapshot.checksum())]);
    targets.note(format!(
        "`Snapshot::checksum` would add {} for each frame.",
        show::duration(checksum)
    ));
    suite.table("rollback", &targets)
}

//! The hold model through a recording, beside the same through the bare scheduler.

use hecs_desk::hecs::Entity;
use hecs_desk::replay::{Recording, Step};
use hecs_desk::trace::Trace;
use peers::{Result, Suite, Table, cpu_seconds, show};

use crate::model::{Game, Hold, Plan, schema};

/// An input wakes the entity whose event came last.
const EVENTS_PER_INPUT: u64 = 1_000;
/// The contenders take turns this often, so that both meet the same noise.
const EVENTS_PER_TURN: u64 = 100_000;

#[inline(never)]
fn bare(game: &mut Game, mut watch: impl FnMut(&hecs_desk::Fired<Hold>, &Game)) {
    for _ in 0..EVENTS_PER_TURN / EVENTS_PER_INPUT {
        let mut last = Entity::DANGLING;
        for _ in 0..EVENTS_PER_INPUT {
            let fired = game
                .scheduler
                .step(&mut game.world)
                .expect("no loop")
                .expect("no end");
            watch(&fired, game);
            last = fired.entity;
            game.wake(last);
        }
        game.scheduler.end_handling();
        game.wake(last);
    }
}

#[inline(never)]
fn recorded(game: &mut Game, recording: &mut Recording<Hold, Entity>) {
    for _ in 0..EVENTS_PER_TURN / EVENTS_PER_INPUT {
        let mut last = Entity::DANGLING;
        for _ in 0..EVENTS_PER_INPUT {
            last = play(game, recording);
        }
        recording.push(last);
        play(game, recording);
    }
}

#[inline(always)]
fn play(game: &mut Game, recording: &mut Recording<Hold, Entity>) -> Entity {
    let entity = match recording.step(&mut game.world, &mut game.scheduler) {
        Ok(Some(Step::Event(fired))) => fired.entity,
        Ok(Some(Step::Input(entity))) => entity,
        _ => unreachable!("the model never fails, ends or seeks"),
    };
    game.wake(entity);
    entity
}

pub fn run(suite: &Suite) -> Result<()> {
    let mut table = Table::new(["entities", "an event", "a recording adds", "a `Trace` adds"]);
    for entities in suite.sizes(&[100, 10_000, 100_000], &[100, 10_000]) {
        let plan = Plan::new(entities);
        let [mut plain, mut taped, mut traced] = [(); 3].map(|()| plan.spawn());
        let mut recording = Recording::start(&schema(), &mut taped.world, &taped.scheduler)?;
        let mut trace = Trace::new(10_000);
        // Totals and not medians, which would leave out the turns in which a snapshot is taken.
        let mut totals = [0.0; 3];
        let events = suite.pick(26_000_000, 6_000_000);
        for _ in 0..events / EVENTS_PER_TURN {
            totals[0] += cpu_seconds(|| bare(&mut plain, |_, _| {}));
            totals[1] += cpu_seconds(|| recorded(&mut taped, &mut recording));
            totals[2] += cpu_seconds(|| {
                bare(&mut traced, |fired, game| {
                    trace.record(fired, &game.scheduler)
                })
            });
        }
        anyhow::ensure!(
            plain.scheduler.fingerprint() == taped.scheduler.fingerprint(),
            "the runs differ"
        );
        anyhow::ensure!(recording.snapshot_bytes() > 0, "no snapshot was taken");
        let each = totals.map(|total| total / events as f64);
        table.row([
            show::count(entities),
            show::duration(each[0]),
            show::percent(each[1] / each[0] - 1.0),
            show::percent(each[2] / each[0] - 1.0),
        ]);
    }
    suite.table("recording", &table)
}

//! A scene in which everything sleeps, run in real time with nothing drawn.

use std::time::{Duration, Instant};

use hecs_desk::hecs::World;
use hecs_desk::realtime::{FrameRate, Runner};
use hecs_desk::{Scheduler, Span};
use peers::{Result, Suite, Table, cpu_seconds, show};

use crate::Game;
use crate::awake::{Asleep, Body, flag_frame};

/// Tests each flag, then sleeps until the next frame.
fn frame_loop(world: &mut World, length: Duration) {
    let start = Instant::now();
    for frame in 1..=(length.as_secs_f64() * 60.0) as u32 {
        flag_frame(world);
        let next = Duration::from_secs(1) * frame / 60;
        std::thread::sleep(next.saturating_sub(start.elapsed()));
    }
}

/// A runner with frames, which has been told that nothing moves.
fn runner(
    world: &mut World,
    scheduler: &mut Scheduler<Game>,
    idle: u32,
    length: Duration,
) -> Result<()> {
    let mut timers = scheduler.spawn(world, ());
    timers.set_after(Span::from(length), Game::Sample);
    let (screen, mut runner) = (timers.entity(), Runner::new());
    runner.set_frames(screen, Game::Render, FrameRate::fixed(60)?.when_idle(idle))?;
    runner.set_animating(false);
    while let Some(fired) = runner.step(world, scheduler)? {
        if matches!(fired.event, Game::Sample) {
            runner.stop();
        }
    }
    Ok(world.despawn(screen)?)
}

pub(crate) fn run(suite: &Suite) -> Result<()> {
    let length = Duration::from_secs(1);
    let mut table = Table::new([
        "objects",
        "frame loop",
        "runner, no idle frames",
        "runner, 10 idle frames a second",
    ]);
    for objects in suite.sizes(&[1_000, 100_000, 1_000_000], &[100_000]) {
        let mut flags: World = (0..objects).map(|_| (Body::NEW, Asleep(true))).collect();
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        for _ in 0..objects {
            scheduler.spawn(&mut world, (Body::NEW,));
        }
        let costs = suite.interleave(3, |contender| {
            cpu_seconds(|| match contender {
                0 => frame_loop(&mut flags, length),
                _ => runner(&mut world, &mut scheduler, [0, 10][contender - 1], length)
                    .expect("a sound run"),
            })
        });
        table.row(
            [show::count(objects)]
                .into_iter()
                .chain(costs.iter().map(|&cost| show::duration(cost))),
        );
    }
    suite.table("rest", &table)
}

//! One world on the real clock, at several frame rates and with slow drawing.

use std::collections::BTreeSet;
use std::time::Duration;

use hecs_desk::hecs::World;
use hecs_desk::motion::Motion;
use hecs_desk::realtime::{FrameRate, Runner};
use hecs_desk::sampling::{Activity, Sampling};
use hecs_desk::{Scheduler, Time};
use peers::{Result, Suite, Table, show};

use crate::Game;

/// Bounces 1,000 balls, each sampled by its speed, up to the first event after `end`. Returns the
/// frames drawn, the events fired and the fingerprint.
fn play(rate: FrameRate, drawing: Duration, end: Time) -> Result<[u64; 3]> {
    let (mut world, mut scheduler, mut runner) =
        (World::new(), Scheduler::<Game>::new(), Runner::new());
    let sampling = Sampling::position_error(0.05)?;
    for index in 1..=1_000 {
        let ball = Motion::resting([1.0 + f64::from(index) / 200.0]).with_acceleration([-9.8]);
        scheduler.spawn(&mut world, (ball,)).send(Game::Sample);
    }
    runner.set_frames(world.spawn(()), Game::Render, rate)?;

    let mut frames = 0;
    while let Some(fired) = runner.step(&mut world, &mut scheduler)? {
        match fired.event {
            Game::Render => {
                frames += 1;
                std::thread::sleep(drawing);
            }
            Game::Sample if fired.time > end => runner.stop(),
            Game::Sample => {
                let (mut timers, ball) =
                    scheduler.on_query::<&mut Motion<1>>(&mut world, fired.entity)?;
                ball.advance(fired.time);
                if ball.stored_position()[0] <= 0.0 {
                    ball.bounce(fired.time, [1.0], 0.9);
                }
                sampling.schedule(&mut timers, Activity::of(ball, fired.time), Game::Sample);
            }
        }
    }
    Ok([frames, scheduler.world_events(), scheduler.fingerprint()])
}

pub(crate) fn run(suite: &Suite) -> Result<()> {
    let end = Time::from_secs(suite.pick(2, 1));
    let mut table = Table::new([
        "frame rate",
        "drawing takes",
        "frames",
        "world events",
        "fingerprint",
    ]);
    let mut fingerprints = BTreeSet::new();
    for (rate, millis) in [
        ("10", 0),
        ("60", 0),
        ("240", 0),
        ("adaptive", 0),
        ("adaptive", 40),
        ("60", 300),
    ] {
        let [frames, events, fingerprint] =
            play(rate.parse()?, Duration::from_millis(millis), end)?;
        fingerprints.insert(fingerprint);
        table.row([
            rate.into(),
            format!("{millis} ms"),
            show::count(frames),
            show::count(events),
            format!("`{fingerprint:016x}`"),
        ]);
    }
    anyhow::ensure!(fingerprints.len() == 1, "the runs differ:\n{table}");
    suite.table("frames", &table)
}

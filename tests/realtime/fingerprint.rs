//! The world does not depend on frames, nor on the machine.

use std::time::Duration;

use hecs_desk::motion::Motion;
use hecs_desk::realtime::FrameRate;
use hecs_desk::sampling::{Activity, Sampling};
use hecs_desk::{Fired, Sim, Time};

use crate::rig::{Game, Rig, adaptive, fixed, ms};

const END: Time = Time::from_secs(10);

/// Balls that bounce on a floor, each sampled by its speed. `Tick` is the bounce.
fn drop_balls(rig: &mut Rig) {
    for index in 1..=30 {
        let ball = Motion::resting([f64::from(index)]).with_acceleration([-9.8]);
        let sampling = Sampling::position_error(0.2).unwrap();
        rig.sim.spawn((ball, sampling)).send(Game::Sample);
    }
}

fn sample(sim: &mut Sim<Game>, Fired { entity, event, .. }: &Fired<Game>) {
    let query = sim.on_query::<(&mut Motion<1>, &Sampling)>(*entity);
    let (mut timers, (motion, sampling)) = query.unwrap();
    let now = timers.now();
    motion.advance(now);
    if *event == Game::Tick {
        motion.bounce(now, [1.0], 0.95);
    }
    sampling.schedule(&mut timers, Activity::of(motion, now), Game::Sample);
    timers.set_at(motion.reaches_plane(now, [0.0], [1.0]).unwrap(), Game::Tick);
}

/// The fingerprint and every ball's state, as of the first event past the end.
fn outcome(rig: &mut Rig) -> (u64, Vec<Motion<1>>) {
    let fingerprint = rig.sim.scheduler().fingerprint();
    let balls = rig.sim.world_mut().query_mut::<&Motion<1>>();
    (fingerprint, balls.into_iter().copied().collect())
}

#[test]
fn the_run_is_the_same_at_any_frame_rate_and_on_any_machine() {
    let mut plain = Rig::headless();
    drop_balls(&mut plain);
    while plain.sim.now() <= END {
        let fired = plain.step();
        sample(&mut plain.sim, &fired);
    }
    let expected = outcome(&mut plain);

    let (free, slow) = (Duration::ZERO, ms(1));
    let machines: [(FrameRate, Duration, Duration); 7] = [
        (fixed(10), free, free),
        (fixed(60), free, free),
        (fixed(240), free, free),
        (adaptive(10, 60), ms(12), slow / 3),
        (fixed(60), ms(70), free),
        (adaptive(10, 60), ms(400), free),
        (adaptive(20, 60), ms(5), slow),
    ];
    let mut frame_counts = Vec::new();
    for (rate, draw_cost, event_cost) in machines {
        let mut rig = Rig::windowed(rate);
        drop_balls(&mut rig);
        let mut frames = 0;
        loop {
            let fired = rig.step();
            if fired.event == Game::Render {
                frames += 1;
                rig.clock.advance(draw_cost);
                continue;
            }
            rig.clock.advance(event_cost);
            sample(&mut rig.sim, &fired);
            if fired.time > END {
                break;
            }
        }
        assert_eq!(
            outcome(&mut rig),
            expected,
            "at {rate}, drawing {draw_cost:?}"
        );
        assert!(!frame_counts.contains(&frames), "two runs were alike");
        frame_counts.push(frames);
    }
    assert_eq!(frame_counts[..3], [100, 600, 2400]);
}

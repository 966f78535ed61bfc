//! A change of speed, or a pause, counts from the event whose handler asks for it.

use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::rig::{Game, frames, ms, next, open_window, secs};

#[test]
fn a_handler_that_slows_the_game_is_not_overrun_by_its_frame() -> Outcome {
    let mut sim = Sim::new();
    open_window(&mut sim)?;
    sim.spawn(()).set_at(secs(110), Game::Tick);
    sim.set_speed(100_000.0)?;
    frames(&mut sim, 1)?;
    assert_eq!(next(&mut sim)?.event, Game::Tick);
    sim.set_speed(1.0)?;
    // The event came 1.1 ms into a frame of 20 ms.
    assert_eq!(next(&mut sim)?.time, secs(110) + Span::from_micros(18_900));
    assert_eq!(next(&mut sim)?.time, secs(110) + Span::from_micros(38_900));
    Ok(())
}

#[test]
fn after_any_change_the_world_runs_no_faster_than_the_new_speed() -> Outcome {
    for seed in 0..300 {
        let (mut sim, mut dice) = (Sim::new(), Pcg32::seed_from_u64(seed));
        let (clock, _) = open_window(&mut sim)?;
        let old = 10_f64.powi(dice.random_range(0..6));
        let new = [0.0, 0.5, 1.0, 1000.0][dice.random_range(0..4)];
        let due = Span::from_secs_f64(old * dice.random_range(0.0..0.1));
        sim.spawn(()).set_after(due, Game::Tick);
        sim.set_speed(old)?;
        while next(&mut sim)?.event != Game::Tick {}
        if dice.random() {
            frames(&mut sim, 1)?;
        }
        // The handler, of the event or of the frame, works for 5 ms before it asks.
        clock.advance(ms(5));
        let (from, wall) = (sim.now(), clock.elapsed());
        if dice.random() {
            sim.pause();
            sim.set_speed(new)?;
            frames(&mut sim, dice.random_range(0..2))?;
            sim.resume();
        } else {
            sim.set_speed(new)?;
        }
        frames(&mut sim, 2)?;
        let most = (clock.elapsed() - wall + ms(25)).as_secs_f64() * new;
        assert!((sim.now() - from).as_secs_f64() <= most, "seed {seed}");
        assert_eq!(sim.now() > from, new > 0.0, "seed {seed}");
    }
    Ok(())
}

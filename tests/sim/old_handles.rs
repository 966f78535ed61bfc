//! What is addressed to an entity that a rewound world lacks never reaches the next with its handle.

use hecs_desk::prelude::*;
use hecs_desk::realtime::ManualClock;
use hecs_desk::save::Format;

use crate::Outcome;
use crate::rig::{Game, ms, next, secs, until};

#[derive(Clone, Copy, Debug)]
enum Rewind {
    Load,
    Rollback,
    Seek,
}

/// Spawns an entity at 1 s, lets `address` use it, goes back to the start and spawns a stranger.
/// Returns the game with an entity that was there all along, and the stranger.
fn rewound(
    rewind: Rewind,
    clock: &ManualClock,
    address: impl FnOnce(&mut Sim<Game>, [Entity; 2]) -> Outcome,
) -> Outcome<(Sim<Game>, [Entity; 2])> {
    let mut sim = Sim::new();
    sim.set_clock(clock.clone());
    let old = sim.spawn(()).entity();
    // A recording knows only of what a handler spawns.
    sim.on(old)?.set_at(secs(1), Game::Tick);
    sim.record();
    let (bytes, snapshot) = (sim.save_to_bytes(Format::Binary)?, sim.snapshot()?);
    until(&mut sim, secs(1))?;
    let young = sim.spawn(()).entity();
    address(&mut sim, [old, young])?;
    match rewind {
        Rewind::Load => sim.load_bytes(&bytes)?,
        Rewind::Rollback => sim.restore(&snapshot)?,
        Rewind::Seek => {
            sim.seek(Time::ZERO)?;
            sim.go_live();
            until(&mut sim, Time::ZERO)?;
        }
    }
    sim.cancel_all(old)?;
    assert_eq!(sim.spawn(()).entity(), young);
    Ok((sim, [old, young]))
}

fn heard_by(sim: &mut Sim<Game>, limit: Time) -> Outcome<Vec<Entity>> {
    let steps = std::iter::from_fn(|| sim.step_until(limit).transpose());
    steps.map(|fired| Ok(fired?.entity)).collect()
}

#[test]
fn a_wall_timer_goes_on_only_if_its_entity_is_in_the_rewound_world() -> Outcome {
    for rewind in [Rewind::Load, Rewind::Rollback, Rewind::Seek] {
        let clock = ManualClock::new();
        let (mut sim, [old, _]) = rewound(rewind, &clock, |sim, entities| {
            for entity in entities {
                sim.on_wall(entity)?.set_after(ms(30_000), Game::Key(1));
                sim.on_wall(entity)?.set_after(ms(30_000), Game::Command);
            }
            Ok(())
        })?;
        clock.advance(ms(30_000));
        assert_eq!(heard_by(&mut sim, secs(9))?, [old, old], "{rewind:?}");
    }
    Ok(())
}

#[test]
fn a_wall_timer_outlasts_a_seek_that_spawns_its_entity_again() -> Outcome {
    let (mut sim, clock) = (Sim::new(), ManualClock::new());
    sim.set_clock(clock.clone());
    sim.spawn(()).set_at(secs(1), Game::Tick);
    sim.record();
    next(&mut sim)?;
    let young = sim.spawn(()).entity();
    sim.on_wall(young)?.set_after(ms(10), Game::Command);
    until(&mut sim, secs(3))?;

    sim.seek(secs(2))?;
    next(&mut sim)?;
    assert_eq!(sim.spawn(()).entity(), young);
    until(&mut sim, secs(2))?;
    clock.advance(ms(10));
    assert_eq!(heard_by(&mut sim, secs(2))?, [young]);
    Ok(())
}

#[test]
fn input_in_a_senders_queue_is_counted_as_undelivered() -> Outcome {
    for rewind in [Rewind::Load, Rewind::Rollback] {
        let (mut sim, [old, _]) = rewound(rewind, &ManualClock::new(), |sim, entities| {
            let sender = sim.sender(2);
            (entities.into_iter()).try_for_each(|entity| Ok(sender.send(entity, Game::Key(1))?))
        })?;
        assert_eq!(heard_by(&mut sim, secs(9))?, [old]);
        assert_eq!(sim.runner().status().undelivered, 1);
    }
    Ok(())
}

#[test]
fn system_input_that_was_next_in_line_is_dropped() -> Outcome {
    let (mut sim, _) = rewound(Rewind::Load, &ManualClock::new(), |sim, [old, young]| {
        sim.pause();
        sim.input(old, Game::Command);
        sim.input(young, Game::Command);
        next(sim).map(drop)
    })?;
    assert_eq!(heard_by(&mut sim, secs(9))?, []);
    Ok(())
}

#[test]
fn frames_and_loads_go_to_nobody_in_a_world_without_their_entity() -> Outcome {
    for rewind in [Rewind::Load, Rewind::Rollback, Rewind::Seek] {
        let (mut sim, _) = rewound(rewind, &ManualClock::new(), |sim, [_, young]| {
            sim.runner_mut().shed_load(young, |_| Game::Key(1));
            sim.real_time(young, Game::Render, FrameRate::fixed(50)?)
        })?;
        let heard = heard_by(&mut sim, secs(1))?;
        assert!(heard.len() >= 49, "{rewind:?}");
        assert!(heard.iter().all(|&entity| entity == Entity::DANGLING));
    }
    Ok(())
}

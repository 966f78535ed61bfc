//! An input that waits for the next step is part of the game.

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::game::FORMATS;

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
enum Game {
    Key(u32),
    #[event(system)]
    Menu,
}

/// The keys that have fired.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Typed(Vec<u32>);

fn game() -> (Sim<Game>, Entity) {
    let mut sim = Sim::new();
    sim.set_schema(Schema::new().component::<Typed>("typed"));
    let player = sim.spawn((Typed::default(),)).entity();
    (sim, player)
}

fn step(sim: &mut Sim<Game>) -> Outcome<Option<Game>> {
    let Some(fired) = sim.step()? else {
        return Ok(None);
    };
    if let Game::Key(key) = fired.event {
        sim.world().get::<&mut Typed>(fired.entity)?.0.push(key);
    }
    Ok(Some(fired.event))
}

fn run(sim: &mut Sim<Game>) -> Outcome<Vec<Game>> {
    std::iter::from_fn(|| step(sim).transpose()).collect()
}

#[test]
fn an_input_fires_after_a_load() -> Outcome {
    for format in FORMATS {
        for event in [Game::Key(1), Game::Menu] {
            let ((mut sim, player), (mut other, _)) = (game(), game());
            sim.input(player, event.clone());
            let bytes = sim.save_to_bytes(format)?;
            other.load_bytes(&bytes)?;
            sim.load_bytes(&bytes)?;
            let (world, scheduler) = sim.schema().from_bytes(&bytes)?.restore()?;
            for mut sim in [sim, other, Sim::from_parts(world, scheduler)] {
                assert_eq!(run(&mut sim)?, std::slice::from_ref(&event));
            }
        }
    }
    Ok(())
}

#[test]
fn a_save_takes_the_world_events_in_a_senders_queue_and_leaves_the_system_events() -> Outcome {
    let ((mut sim, player), (mut other, _)) = (game(), game());
    let sender = sim.sender(2);
    sender.send(player, Game::Menu)?;
    sender.send(player, Game::Key(1))?;
    let bytes = sim.save_to_bytes(Format::Binary)?;
    other.load_bytes(&bytes)?;
    assert_eq!(run(&mut other)?, [Game::Key(1)]);
    sim.load_bytes(&bytes)?;
    assert_eq!(run(&mut sim)?, [Game::Key(1), Game::Menu]);
    Ok(())
}

#[test]
fn a_waiting_input_is_upgraded() -> Outcome {
    let (mut sim, player) = game();
    sim.input(player, Game::Key(1));
    let bytes = sim.save_to_bytes(Format::Binary)?;
    let schema = sim.schema().version(1).upgrade_world(0, |_| Ok(()));
    sim.set_schema(schema.upgrade_events(0, |_: Game| Some(Game::Key(2))));
    sim.load_bytes(&bytes)?;
    assert_eq!(run(&mut sim)?, [Game::Key(2)]);
    Ok(())
}

#[test]
fn stored_saves_with_a_waiting_input_load() -> Outcome {
    for name in ["input-v3.bin", "input-v3.json"] {
        let (mut sim, _) = game();
        sim.load(format!(
            "{}/saving/fixtures/{name}",
            env!("CARGO_MANIFEST_DIR")
        ))?;
        assert_eq!(run(&mut sim)?, [Game::Key(7)]);
    }
    Ok(())
}

#[test]
#[ignore = "writes to the source tree"]
fn write_missing() -> Outcome {
    for name in ["input-v3.bin", "input-v3.json"] {
        let path = format!("{}/saving/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
        let (mut sim, player) = game();
        sim.input(player, Game::Key(7));
        if !std::fs::exists(&path)? {
            sim.save(path)?;
        }
    }
    Ok(())
}

/// The model is the list of keys given, which a rollback or a load puts back.
#[test]
fn every_input_fires_and_is_recorded_once_wherever_the_game_is_saved_or_rolled_back() -> Outcome {
    for seed in 0..200 {
        let ((mut sim, player), mut random) = (game(), Pcg32::seed_from_u64(seed));
        // A system event for it comes ahead of the inputs that a recording has been handed.
        let (bare, sender) = (sim.world_mut().spawn(()), sim.sender(64));
        sim.record();
        let (mut given, mut saved) = (Vec::new(), None);
        for key in 0..40 {
            match random.random_range(0..10) {
                0 | 1 => {
                    sim.input(player, Game::Key(key));
                    given.push(key);
                }
                2 => {
                    sender.send(player, Game::Key(key))?;
                    given.push(key);
                    // Until a step or a snapshot takes it, it would outlast a rollback.
                    saved = Some((sim.snapshot()?, given.clone()));
                }
                3 => sim.input(bare, Game::Menu),
                4 => saved = Some((sim.snapshot()?, given.clone())),
                5 => {
                    if let Some((snapshot, then)) = &saved {
                        sim.restore(snapshot)?;
                        given.clone_from(then);
                    }
                }
                6 if seed % 4 == 0 => {
                    let bytes = sim.save_to_bytes(FORMATS[key as usize % 2])?;
                    sim.load_bytes(&bytes)?;
                }
                _ => _ = step(&mut sim)?,
            }
        }
        run(&mut sim)?;
        let (mut replay, _) = game();
        replay.replay_bytes(&sim.recording_to_bytes(Format::Binary)?)?;
        run(&mut replay)?;
        for sim in [sim, replay] {
            assert_eq!(sim.world().get::<&Typed>(player)?.0, given, "seed {seed}");
        }
    }
    Ok(())
}

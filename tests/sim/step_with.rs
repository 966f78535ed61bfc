//! `step_with` against the loop that it stands for.

use hecs_desk::prelude::*;
use hecs_desk::{Fired, Timers};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::rig::{Game, secs};

struct Dice(Pcg32);

type History = Vec<(Time, Entity, Game, bool)>;

/// Takes the ticks, and gives the rest back.
fn handle(
    history: &mut History,
    fired: Fired<Game>,
    mut timers: Timers<'_, Game>,
    Dice(dice): &mut Dice,
) -> Option<Fired<Game>> {
    let Game::Tick = fired.event else {
        return Some(fired);
    };
    history.push((fired.time, fired.entity, Game::Tick, true));
    let delay = Span::from_millis(dice.random_range(0..400));
    match dice.random_range(0..100) {
        0 => _ = timers.send_after(delay, Game::Key(dice.random())),
        1 => _ = timers.set_rate(dice.random_range(0.5..2.0)),
        2 => timers.set_after(delay * 2, Game::Urgent),
        3..9 => _ = timers.cancel(Game::Urgent.kind()),
        _ => {}
    }
    timers.set_after(delay, Game::Tick);
    None
}

fn play(seed: u64, is_plain: bool) -> Outcome<(History, u64)> {
    let (mut sim, mut history) = (Sim::new(), History::new());
    sim.add(sleep::layer());
    for number in 0..30 {
        let dice = Dice(Pcg32::seed_from_u64(seed * 100 + number));
        sim.spawn((dice,)).send(Game::Tick);
    }
    let second = Span::from_secs(1);
    sim.spawn(()).set_every(second, second, Game::Tick)?;
    for limit in (1..20).map(secs) {
        loop {
            let left = if is_plain {
                let Some(fired) = sim.step_until(limit)? else {
                    break;
                };
                match sim.on_query::<&mut Dice>(fired.entity) {
                    Ok((timers, dice)) => handle(&mut history, fired, timers, dice),
                    Err(_) => Some(fired),
                }
            } else {
                let left = sim.step_with::<&mut Dice>(limit, |fired, timers, dice| {
                    handle(&mut history, fired, timers, dice)
                })?;
                let Some(fired) = left else { break };
                Some(fired)
            };
            let Some(fired) = left else { continue };
            match fired.event {
                Game::Key(key) if key % 4 == 0 => sim.world_mut().despawn(fired.entity)?,
                Game::Key(key) if key % 4 == 1 => sim.tell(fired.entity, Game::Said(key)),
                Game::Urgent => sim.clock_of(fired.entity)?.slow(0.5, second)?,
                _ => {}
            }
            history.push((fired.time, fired.entity, fired.event, false));
        }
        assert_eq!(sim.now(), limit);
    }
    Ok((history, sim.scheduler().fingerprint()))
}

#[test]
fn it_gives_the_events_of_a_plain_loop() -> Outcome {
    for seed in 0..10 {
        let played = play(seed, false)?;
        assert_eq!(played, play(seed, true)?, "seed {seed}");
        let taken = played.0.iter().filter(|it| it.3).count();
        assert!(taken > 1000 && played.0.len() > taken + 30);
    }
    Ok(())
}

#[test]
fn a_query_for_the_timers_is_refused() {
    let mut sim = Sim::<Game>::new();
    let refused = sim.step_with::<&Scheduled<Game>>(secs(1), |_, _, _| None);
    assert!(matches!(refused, Err(Error::BadArgument { .. })));
}

#[test]
fn a_handler_that_never_lets_time_pass_stalls() {
    let mut sim = Sim::<Game>::new();
    sim.spawn(()).send(Game::Tick);
    let stalled = sim.step_with::<()>(secs(1), |_, mut timers, ()| {
        timers.send(Game::Tick);
        None
    });
    assert!(matches!(stalled, Err(Error::Stalled { .. })), "{stalled:?}");
}

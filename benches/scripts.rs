//! A script that only sleeps, beside the same timer by hand.

use std::time::Instant;

use hecs_desk::{prelude::*, script::*};
use rand::{RngExt, SeedableRng};

#[derive(Clone, Event)]
enum Game {
    Wake,
    #[event(nested)]
    Script(ScriptEvent),
}

type Dice = rand_pcg::Pcg32;

const REPEATS: usize = 7;
const EVENTS: u64 = 400_000;

/// A second, on average.
fn delay(dice: &mut Dice) -> Span {
    Span::from_micros(dice.random_range(1..2_000_000))
}

#[script]
async fn nap(sim: &mut Sim<Game>, mut dice: Dice) -> Result<(), Missed> {
    loop {
        sleep(delay(&mut dice)).await?;
    }
}

/// The seconds that it takes to run for `span`.
fn time(sim: &mut Sim<Game>, span: Span) -> Result<f64, Error> {
    let (start, limit) = (Instant::now(), sim.now() + span);
    while let Some(fired) = sim.step_until(limit)? {
        let (mut timers, dice) = sim.on_query::<&mut Dice>(fired.entity)?;
        timers.set_after(delay(dice), Game::Wake);
    }
    Ok(start.elapsed().as_secs_f64())
}

/// The median of the time by hand over the scripts' time.
fn ratio(entities: u64) -> Result<f64, Error> {
    let (mut by_hand, mut scripted) = (Sim::new(), Sim::new());
    scripted.add(layer().with::<nap>());
    for dice in (0..entities).map(Dice::seed_from_u64) {
        by_hand.spawn((dice.clone(),)).send(Game::Wake);
        let entity = scripted.spawn(()).entity();
        scripted.start(entity, nap(dice))?;
    }
    let (span, mut ratios) = (Span::from_secs(EVENTS.div_ceil(entities)), Vec::new());
    for _ in 0..=REPEATS {
        ratios.push(time(&mut by_hand, span)? / time(&mut scripted, span)?);
    }
    let [first, second] = [by_hand, scripted].map(|it| it.scheduler().world_events());
    assert_eq!(first, second, "the two fired different events");
    // The first round starts the scripts.
    ratios[1..].sort_by(f64::total_cmp);
    Ok(ratios[1 + REPEATS / 2])
}

fn main() -> Result<(), Error> {
    // `cargo test --all-targets` runs this too, without the flag, and should not have to wait.
    if std::env::args().any(|argument| argument == "--bench") {
        println!("| entities | scripts' speed over timers' |\n| --: | --: |");
        for entities in [100, 10_000, 1_000_000] {
            println!("| {entities} | {:.2}x |", ratio(entities)?);
        }
    }
    Ok(())
}

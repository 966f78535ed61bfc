//! Slow, haste and freeze effects that stack on one entity's rate, and can be saved.
//!
//! An effect is nothing but the pending event that ends it, and the rate is the product of the
//! factors of those that are pending. Working it out afresh, instead of multiplying and dividing,
//! brings it back to exactly 1 and lets a factor be 0.
//!
//! Run it with `cargo run --example effects --features save`.

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use serde::{Deserialize, Serialize};

/// Enough hastes would otherwise ask for a rate that the scheduler refuses.
const MAX_RATE: f64 = 10.0;

#[derive(Clone, Debug, Event, Serialize, Deserialize)]
enum Game {
    Attack,
    Cast { factor: f64, lasts: Span },
    WearOff { factor: f64 },
    Dispel,
}

fn rate_of(scheduled: &Scheduled<Game>) -> f64 {
    let factors = scheduled.iter().filter_map(|pending| match pending.event {
        Game::WearOff { factor } => Some(factor),
        _ => None,
    });
    factors.product::<f64>().min(MAX_RATE)
}

fn handle(sim: &mut Sim<Game>, fired: &Fired<Game>) -> Result<(), Error> {
    let mut timers = sim.on(fired.entity)?;
    match fired.event {
        Game::Attack => return Ok(()),
        // A message replaces nothing, so effects stack. It also counts on the world's clock, so a
        // slow does not prolong itself, and a freeze ends.
        Game::Cast { factor, lasts } => _ = timers.send_after(lasts, Game::WearOff { factor }),
        Game::Dispel => _ = timers.cancel(GameKind::WearOff),
        Game::WearOff { .. } => {}
    }
    let rate = rate_of(timers.scheduled());
    sim.set_rate(fired.entity, rate)
}

/// What happened when, and the rate after it.
type Moment = (Time, Game, f64);

/// Casts spells on an ogre that attacks every 5 s, and saves and loads after every event.
fn run() -> Result<Vec<Moment>, Error> {
    let mut sim = Sim::new();
    let mut ogre = sim.spawn(());
    ogre.set_repeat(Span::from_secs(5), Span::from_secs(5), 3, Game::Attack)?;
    for (second, factor, lasts) in [(1, 0.5, 4), (2, 3.0, 1), (7, 0.0, 2), (14, 0.25, 60)] {
        let lasts = Span::from_secs(lasts);
        ogre.send_at(Time::from_secs(second), Game::Cast { factor, lasts });
    }
    ogre.send_at(Time::from_secs(18), Game::Dispel);

    let mut moments = Vec::new();
    while let Some(fired) = sim.step()? {
        handle(&mut sim, &fired)?;
        let rate = sim.on(fired.entity)?.scheduled().rate();
        moments.push((fired.time, fired.event, rate));
        let save = sim.snapshot()?.to_bytes(Format::Binary)?;
        sim.restore(&sim.schema().from_bytes(&save)?)?;
    }
    Ok(moments)
}

fn main() -> Result<(), Error> {
    for (time, event, rate) in run()? {
        println!("{:>4} s  rate {rate:<4}  {event:?}", time.as_secs_f64());
    }
    Ok(())
}

#[test]
fn attacks_follow_the_product_of_the_effects() -> Result<(), Error> {
    let attacks = run()?
        .into_iter()
        .filter(|moment| matches!(moment.1, Game::Attack));
    let attacks: Vec<_> = attacks.map(|(time, _, rate)| (time, rate)).collect();
    // On the ogre's clock: 1 + 0.5 + 1.5 + 2 x 0.5 + 1, then 1 + 2 x 0 + 4, then 1 + 4 x 0.25 + 3.
    assert_eq!(
        attacks,
        [6, 13, 21].map(|second| (Time::from_secs(second), 1.0))
    );
    Ok(())
}

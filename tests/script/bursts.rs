//! Scripts that run one after another without the `Sim`, against the same under a layer that watches.

use hecs_desk::prelude::*;
use hecs_desk::script::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::rig::{DESPAWNS, Game, add, game, say};

/// It names `sim` only now and then, so it leaves a burst in the middle of a step.
#[script]
async fn carry(sim: &mut Sim<Game>, from: Entity, to: Entity, pace: u64) -> Result<(), Missed> {
    let mut trips = 0_u64;
    loop {
        take(from, 1).await?;
        trips += 1;
        if trips % pace == 0 {
            say(sim, trips);
        }
        sleep(Span::from_millis(250 * (1 + trips % pace))).await?;
        put(to, 1).await?;
    }
}

#[script]
async fn rest(sim: &mut Sim<Game>) -> Result<(), Missed> {
    sleep(Span::from_millis(750)).await
}

/// A layer that watches must be shown the `Sim` at each event, which rules out a burst.
struct Watcher;

impl Layer<Game> for Watcher {}

type Heard = Vec<(Time, Game)>;

/// What reaches the loop in each second, the checksum at its end, and what a trace then has.
fn play(seed: u64, is_watched: bool) -> Outcome<Vec<(Heard, u64, String)>> {
    let mut dice = Pcg32::seed_from_u64(seed);
    let (mut sim, carriers) = game::<24>(layer().with::<carry>().with::<rest>());
    if seed.is_multiple_of(2) {
        sim.add(Trace::new(50));
    }
    if is_watched {
        sim.add(Watcher);
    }
    let stores = [3, 1, 2, 9, 1, 4].map(|count| add(&mut sim, Store::new(count)));
    for store in [stores[0], stores[3]] {
        sim.request_now(store, store::Request::new().put(store, 3))?;
    }
    for carrier in carriers {
        let [from, to] = [(); 2].map(|()| stores[dice.random_range(0..stores.len())]);
        sim.start(carrier, carry(from, to, dice.random_range(1..9)))?;
    }
    let mut history = Vec::new();
    for second in 1..60 {
        let carrier = carriers[dice.random_range(0..carriers.len())];
        match dice.random_range(0..12) {
            0 => _ = sim.set_rate(carrier, dice.random_range(0..4) as f64 / 2.0),
            1 => _ = sim.interrupt(carrier, rest()),
            2 => _ = sim.clock_of(carrier).and_then(|mut it| it.freeze()),
            3 | 4 => _ = sim.clock_of(carrier).and_then(|mut it| it.catch_up_now()),
            5 if second > 40 => _ = DESPAWNS[second as usize % 2](&mut sim, carrier),
            _ => {}
        }
        let mut heard = Vec::new();
        while let Some(fired) = sim.step_until(Time::from_secs(second))? {
            heard.push((fired.time, fired.event));
        }
        let trace = sim.layer::<Trace<Game>>().map(|it| {
            format!(
                "{:?}",
                Vec::from_iter(
                    it.iter()
                        .map(|entry| (entry, Vec::from_iter(it.visits(entry))))
                )
            )
        });
        history.push((heard, sim.checksum()?, trace.unwrap_or_default()));
    }
    Ok(history)
}

#[test]
fn a_layer_that_watches_changes_nothing() -> Outcome {
    let mut events = 0;
    for seed in 0..40 {
        let history = play(seed, false)?;
        assert_eq!(history, play(seed, true)?, "seed {seed}");
        events += history.iter().map(|it| it.0.len()).sum::<usize>();
    }
    assert!(events > 1000, "only {events} events");
    Ok(())
}

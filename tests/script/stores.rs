//! Scripts that hand goods to each other with no event, against requests by hand.

use hecs_desk::prelude::*;
use hecs_desk::script::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::rig::{DESPAWNS, Game, add, game, held, say, secs, until};

#[script]
async fn deal(sim: &mut Sim<Game>, name: u32, store: Entity, good: String, count: i32) {
    let amount = (good, count.unsigned_abs());
    let how = if count < 0 {
        take(store, amount).await
    } else {
        put(store, amount).await
    };
    if how.is_ok() {
        say(sim, name);
    }
}

/// Who is served in each second, and what the store then holds.
fn play(seed: u64, is_scripted: bool) -> Outcome<Vec<(Vec<u32>, Store)>> {
    let (mut dice, (mut sim, [])) = (Pcg32::seed_from_u64(seed), game(layer().with::<deal>()));
    let (store, mut askers) = (add(&mut sim, Store::new(3)), Vec::new());
    let (goods, most) = (
        &["ore", "coal"][..dice.random_range(1..=2)],
        dice.random_range(1..=2),
    );
    let mut history = Vec::new();
    for name in 0..40 {
        let (asker, good) = (
            sim.spawn(()).entity(),
            goods[dice.random_range(0..goods.len())],
        );
        let (count, is_take) = (dice.random_range(1..=most), dice.random_bool(0.5));
        askers.push(asker);
        let other = askers[dice.random_range(askers.len().saturating_sub(4)..askers.len())];
        let done = move |_| Game::Said(name.to_string());
        match (dice.random_range(0..16), is_scripted) {
            (0, _) => _ = DESPAWNS[name as usize % 2](&mut sim, other),
            (1, _) => _ = sim.set_rate(other, 0.0),
            (2 | 3, _) => _ = sim.set_rate(other, 1.0),
            (_, true) => sim.start(
                asker,
                deal(
                    name,
                    store,
                    good.into(),
                    if is_take { -count } else { count },
                ),
            )?,
            _ if is_take => sim.take(asker, store, (good, count as u32), done)?,
            _ => sim.put(asker, store, (good, count as u32), done)?,
        }
        if name % 8 == 7 {
            let snapshot = sim.snapshot()?;
            sim.restore(&snapshot)?;
        }
        let steps = std::iter::from_fn(|| sim.step_until(Time::from_secs(name.into())).transpose());
        let mut served = Vec::new();
        for fired in steps {
            served.extend(if let Game::Said(name) = fired?.event {
                name.parse::<u32>().ok()
            } else {
                None
            });
        }
        served.sort_unstable();
        history.push((served, Store::clone(&*sim.world().get::<&Store>(store)?)));
    }
    Ok(history)
}

#[test]
fn scripts_are_served_just_as_requests_are() -> Outcome {
    for seed in 0..300 {
        assert_eq!(play(seed, true)?, play(seed, false)?, "seed {seed}");
    }
    Ok(())
}

#[script]
async fn carry(sim: &mut Sim<Game>, from: Entity, to: Entity, seconds: u64) -> Result<(), Missed> {
    loop {
        take(from, 1).await?;
        sleep(secs(seconds)).await?;
        put(to, 1).await?;
        say(sim, seconds);
    }
}

/// Three arms in a row, on one clock. The last is the slowest.
fn line() -> Outcome<Line> {
    let (mut sim, [region, arms @ ..]) = game::<4>(layer().with::<carry>());
    let stores =
        [Store::full(6), Store::new(1), Store::new(1), Store::new(9)].map(|it| add(&mut sim, it));
    for (index, arm) in arms.into_iter().enumerate() {
        sim.clock_of(arm)?.follow(region)?;
        sim.start(
            arm,
            carry(stores[index], stores[index + 1], index as u64 + 1),
        )?;
    }
    Ok((sim, region, arms, stores))
}

#[test]
fn a_hand_over_takes_no_event() -> Outcome {
    let (mut sim, _, _, stores) = line()?;
    until(&mut sim, 99)?;
    assert_eq!(held(&sim, stores[3])?, (6, 6));
    // A start for each arm, and a sleep for each arm and item.
    assert_eq!(sim.scheduler().world_events(), 3 + 3 * 6);
    Ok(())
}

#[test]
fn a_line_that_catches_up_does_what_it_would_have() -> Outcome {
    let who = |said: Vec<String>| Vec::from_iter(said.iter().filter_map(|it| it.chars().last()));
    let expected = who(until(&mut line()?.0, 99)?);
    for speed in [Some(4.0), None] {
        let (mut sim, region, _, _) = line()?;
        let mut said = until(&mut sim, 4)?;
        sim.clock_of(region)?.freeze()?;
        assert!(until(&mut sim, 40)?.is_empty());
        match speed {
            Some(speed) => sim.clock_of(region)?.catch_up(speed)?,
            None => sim.clock_of(region)?.catch_up_now()?,
        }
        said.extend(until(&mut sim, 99)?);
        assert_eq!(who(said), expected);
    }
    Ok(())
}

#[test]
fn a_parked_script_is_seen_in_its_line_and_hears_when_the_store_goes() -> Outcome {
    for despawn in DESPAWNS {
        let (mut sim, _, arms, stores) = line()?;
        until(&mut sim, 1)?;
        let takers = Vec::from_iter(sim.world().get::<&Store>(stores[2])?.takers(()));
        assert_eq!(takers, [(arms[2], 1)]);
        assert!(sim.deals(arms[2]).len() == 1 && sim.deals(arms[2]) == sim.deals(stores[2]));
        despawn(&mut sim, stores[2])?;
        assert!(
            until(&mut sim, 1)?[0].starts_with("1 the script `carry` failed after `take(from, _)`")
        );
    }
    Ok(())
}

#[test]
fn an_unloaded_script_waits_until_it_is_put_back() -> Outcome {
    let (mut sim, _, arms, stores) = line()?;
    until(&mut sim, 1)?;
    let scheduled = sim.world_mut().remove_one::<Scheduled<Game>>(arms[2])?;
    while sim.step_until(Time::from_secs(50))?.is_some() {}
    assert_eq!([held(&sim, stores[2])?.0, held(&sim, stores[3])?.0], [1, 0]);
    sim.put_back([(arms[2], scheduled)])?;
    while sim.step()?.is_some() {}
    assert_eq!(held(&sim, stores[3])?.0, 6);
    Ok(())
}

type Line = (Sim<Game>, Entity, [Entity; 3], [Entity; 4]);

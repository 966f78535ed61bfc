//! No waking is lost, whatever happens to a waiter.

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::Colony::{self, Hungry, Put, Take};
use super::{ColonyKind as Kind, colony, fired, put_back, secs, take_out, until};
use crate::Outcome;

/// A chest, and two haulers who wait at it.
fn line() -> Outcome<(Sim<Colony>, [Entity; 3])> {
    let (mut sim, [chest, first, second]) = colony();
    for hauler in [first, second] {
        sim.wait(hauler, &[chest], Span::FOREVER, Take)?;
    }
    until(&mut sim, 10)?;
    Ok((sim, [chest, first, second]))
}

fn takers(sim: &mut Sim<Colony>, second: u64) -> Outcome<Vec<(f64, Entity)>> {
    let takes = fired(sim, second)?
        .into_iter()
        .filter(|it| it.event == Take);
    Ok(takes.map(|it| (it.time.as_secs_f64(), it.entity)).collect())
}

#[test]
fn a_waking_goes_to_the_next_if_the_first_will_not_hear_it_now() -> Outcome {
    let mishaps: [fn(&mut Sim<Colony>, Entity) -> Outcome; 8] = [
        |sim, it| sim.despawn(it),
        |sim, it| Ok(sim.world_mut().despawn(it)?),
        |sim, it| sim.cancel_all(it).map(drop),
        |sim, it| Ok(_ = sim.on(it)?.cancel(Kind::Take)),
        |sim, it| Ok(sim.on(it).map(|mut it| it.set_after(secs(100), Take))?),
        |sim, it| Ok(_ = sim.on(it)?.suspend(Kind::Take)),
        |sim, it| sim.set_rate(it, 0.0),
        |sim, it| sim.clock_of(it)?.freeze(),
    ];
    for (mishap, is_saved) in mishaps.iter().flat_map(|it| [(it, false), (it, true)]) {
        let (mut sim, [chest, first, second]) = line()?;
        assert_eq!(sim.wake_one(chest, Kind::Take), Some(first));
        if is_saved {
            let bytes = sim.save_to_bytes(Format::Binary)?;
            sim.load_bytes(&bytes)?;
        }
        mishap(&mut sim, first)?;
        assert_eq!(takers(&mut sim, 20)?, [(10.0, second)]);
    }
    Ok(())
}

#[test]
fn a_suspended_waiter_keeps_its_place_and_holds_up_nobody() -> Outcome {
    let (mut sim, [chest, first, second]) = line()?;
    sim.on(first)?.suspend(Kind::Take);
    assert_eq!(sim.wake_one(chest, Kind::Take), Some(second));
    assert_eq!(takers(&mut sim, 20)?, [(10.0, second)]);
    sim.wait(second, &[chest], Span::FOREVER, Take)?;
    sim.on(first)?.resume(Kind::Take);
    assert_eq!(sim.wake_one(chest, Kind::Take), Some(first));
    Ok(())
}

#[test]
fn an_unloaded_waiter_hears_what_a_frozen_one_does() -> Outcome {
    type Call = fn(&mut Sim<Colony>, Entity) -> Outcome;
    let calls: [(Call, usize); 5] = [
        (|sim, chest| Ok(_ = sim.wake_all(chest, Kind::Take)), 2),
        (|sim, chest| Ok(_ = sim.wake_one(chest, Kind::Take)), 1),
        (|sim, chest| Ok(_ = sim.wake_all(chest, Kind::Put)), 0),
        (|sim, chest| sim.despawn(chest), 2),
        (|sim, chest| Ok(sim.world_mut().despawn(chest)?), 2),
    ];
    for (call, count) in calls {
        for (is_unloaded, has_mail) in [(false, false), (true, false), (true, true)] {
            let (mut sim, [chest, first, second]) = line()?;
            sim.clock_of(second)?.follow(first)?;
            sim.clock_of(first)?.freeze()?;
            let mut chunk = take_out(&mut sim, &[first, second][..2 * usize::from(is_unloaded)])?;
            if has_mail {
                sim.send(first, Put);
            }
            call(&mut sim, chest)?;
            assert_eq!(takers(&mut sim, 20)?, []);
            put_back(&mut sim, &mut chunk)?;
            sim.clock_of(first)?.thaw()?;
            assert_eq!(
                takers(&mut sim, 30)?,
                [(20.0, first), (20.0, second)][..count]
            );
        }
    }
    Ok(())
}

#[test]
fn a_mark_that_is_reached_fires_whatever_is_cancelled_after() -> Outcome {
    let (mut sim, [orc]) = colony();
    sim.add_level(orc, Level::new("health", 10.0).falling_to(0.0, Hungry))?;
    sim.level(orc, "health")?.add(-10.0)?;
    sim.cancel_all(orc)?;
    sim.cancel_all(orc)?;
    assert_eq!(until(&mut sim, 1)?, [(0.0, Hungry)]);
    sim.cancel_all(orc)?;
    assert_eq!(until(&mut sim, 2)?, []);
    Ok(())
}

#[test]
fn a_wait_outlives_the_reindexing_of_its_entity() -> Outcome {
    let (mut sim, [chest, first, _]) = line()?;
    let (world, scheduler) = sim.parts();
    scheduler.reindex(world, first)?;
    assert_eq!(sim.wake_one(chest, Kind::Take), Some(first));
    Ok(())
}

/// Haulers in the manual's idiom: each takes what is there, or waits, and only the mine wakes anyone.
#[test]
fn nobody_who_can_run_sleeps_beside_goods() -> Outcome {
    let mut taken = 0;
    for seed in 0..50 {
        let ((mut sim, [chest, region]), mut dice) = (colony(), Pcg32::seed_from_u64(seed));
        let (mut haulers, mut ore, mut chunk) = ([Entity::DANGLING; 5], 0, Vec::new());
        for _ in 0..200 {
            for _ in 0..dice.random_range(1..5) {
                let index = dice.random_range(0..haulers.len());
                let hauler = haulers[index];
                match dice.random_range(0..16) {
                    _ if !sim.world().contains(hauler) => {
                        haulers[index] = sim.spawn(()).entity();
                        sim.on(haulers[index])?.set_after(Span::ZERO, Take);
                        if index < 2 {
                            sim.clock_of(haulers[index])?.follow(region)?;
                        }
                    }
                    0..3 => {
                        ore += 1;
                        sim.wake_one(chest, Kind::Take);
                    }
                    3 | 4 => {
                        put_back(&mut sim, &mut chunk)?;
                        sim.clock_of(region)?.thaw()?;
                    }
                    _ if !chunk.is_empty() && index < 2 => {}
                    5 => sim.despawn(hauler)?,
                    6 => sim.world_mut().despawn(hauler)?,
                    7 => sim.on(hauler)?.set_after(secs(1), Take),
                    8 => _ = sim.on(hauler)?.suspend(Kind::Take),
                    9 | 10 => _ = sim.on(hauler)?.resume(Kind::Take),
                    11 | 12 => sim.set_rate(hauler, [0.0, 1.0, 1.0][dice.random_range(0..3)])?,
                    13 if chunk.is_empty() => {
                        sim.clock_of(region)?.freeze()?;
                        let members = haulers[..2].iter().filter(|&&it| sim.world().contains(it));
                        let members: Vec<_> = members.copied().collect();
                        chunk = take_out(&mut sim, &members[..members.len() * (index % 2)])?;
                    }
                    14 => {
                        let bytes = sim.save_to_bytes(Format::Binary)?;
                        sim.load_bytes(&bytes)?;
                    }
                    _ => {}
                }
            }
            let end = sim.now() + Span::from_millis(400);
            while let Some(Fired { entity, .. }) = sim.step_until(end)? {
                if ore == 0 {
                    sim.wait(entity, &[chest], Span::FOREVER, Take)?;
                } else {
                    (ore, taken) = (ore - 1, taken + 1);
                    sim.on(entity)?.set_after(secs(1), Take);
                }
            }
            let events = sim
                .world_mut()
                .query_mut::<&Scheduled<Colony>>()
                .into_iter();
            let mut events = events.flat_map(Scheduled::iter);
            let is_asleep = events.any(|it| !it.held && it.time == Time::NEVER);
            assert!(ore == 0 || !is_asleep, "seed {seed} at {end}");
        }
    }
    assert!(taken > 1500, "{taken}");
    Ok(())
}

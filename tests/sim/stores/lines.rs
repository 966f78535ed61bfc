//! Who is served when.

use hecs_desk::prelude::*;
use hecs_desk::store::Request;

use super::Item::{Coal, Iron};
use super::{CLAIMED, GAVE, Mill, MillKind, TOOK, add, mill, total, until};
use crate::Outcome;

/// Four jobs of 10 s, each on two neighbours of five posts. Returns when each first ends.
fn jobs(starts: [u64; 4], come_again: &[usize]) -> Outcome<[Option<f64>; 4]> {
    let (mut sim, workers) = mill::<4>();
    let posts = [(); 5].map(|()| add(&mut sim, Store::full(1)));
    for (worker, start) in workers.into_iter().zip(starts) {
        sim.on(worker)?.set_at(Time::from_secs(start), TOOK);
    }
    let mut ends = [None; 4];
    while let Some(fired) = sim.step_until(Time::from_secs(100))? {
        let job = workers
            .iter()
            .position(|&it| it == fired.entity)
            .expect("a worker");
        if fired.event == CLAIMED {
            sim.on(fired.entity)?
                .set_after(Span::from_secs(10), Mill::Done);
            continue;
        } else if fired.event == Mill::Done {
            ends[job].get_or_insert(fired.time.as_secs_f64());
            sim.release_all(fired.entity)?;
        }
        if fired.event == TOOK || come_again.contains(&job) {
            let both = Request::new().claim(posts[job], 1).claim(posts[job + 1], 1);
            sim.request(fired.entity, both, Mill::Claimed)?;
        }
    }
    Ok(ends)
}

#[test]
fn one_who_waits_elsewhere_neither_idles_a_store_nor_starves() -> Outcome {
    assert_eq!(jobs([0; 4], &[])?, [10.0, 20.0, 10.0, 20.0].map(Some));
    assert_eq!(jobs([0, 1, 5, 200], &[0, 2])?[1], Some(30.0));
    Ok(())
}

#[test]
fn a_claim_is_released_in_parts() -> Outcome {
    let (mut sim, [a, b, c]) = mill();
    let beds = add(&mut sim, Store::full(3));
    for (sleeper, count) in [(a, 3), (b, 1), (c, 2)] {
        sim.claim(sleeper, beds, count, Mill::Claimed)?;
    }
    assert_eq!(until(&mut sim, 1)?, [(0, a, CLAIMED)]);
    let line: Vec<_> = sim.world().get::<&Store>(beds)?.takers(()).collect();
    assert_eq!(line, [(b, 1), (c, 2)]);
    sim.release(a, beds, 1)?;
    assert_eq!(until(&mut sim, 2)?, [(1, b, CLAIMED)]);
    sim.release(a, beds, 2)?;
    assert_eq!(until(&mut sim, 9)?, [(2, c, CLAIMED)]);
    assert_eq!(total(&sim, beds)?, 3);
    Ok(())
}

#[test]
fn small_takes_do_not_starve_a_large_one() -> Outcome {
    let (mut sim, [large, small, drill]) = mill();
    let chest = add(&mut sim, Store::new(50));
    sim.take(large, chest, 5, Mill::Took)?;
    for second in 1..=5 {
        assert_eq!(until(&mut sim, second)?, []);
        sim.take(small, chest, 1, Mill::Took)?;
        assert!(sim.request_now(drill, Request::new().put(chest, 1))?);
        assert!(!sim.request_now(drill, Request::new().take(chest, 1))?);
    }
    assert_eq!(until(&mut sim, 9)?, [(5, large, TOOK)]);
    Ok(())
}

#[test]
fn a_putter_goes_on_when_the_game_empties_or_enlarges_the_chest() -> Outcome {
    for is_emptied in [false, true] {
        let (mut sim, [machine]) = mill();
        let chest = add(&mut sim, Store::full(4));
        sim.put(machine, chest, 2, Mill::Gave)?;
        assert_eq!(until(&mut sim, 7)?, []);
        match is_emptied {
            true => sim.set_count(chest, 0)?,
            false => sim.set_capacity(chest, 6)?,
        }
        assert_eq!(until(&mut sim, 9)?, [(7, machine, GAVE)]);
        assert_eq!(total(&sim, chest)?, if is_emptied { 2 } else { 6 });
    }
    Ok(())
}

#[test]
fn goods_share_the_room_and_a_full_furnace_can_still_smelt() -> Outcome {
    let (mut sim, [smith, stoker, furnace]) = mill();
    let hearth = add(&mut sim, Store::new(4).with((Iron, 4))?);
    sim.take_all(
        smith,
        [(hearth, (Iron, 1)), (hearth, (Coal, 1))],
        Mill::Took,
    )?;
    let both = Request::new()
        .put(hearth, (Coal, 1))
        .put(hearth, ("ash", 1));
    sim.request(stoker, both, Mill::Gave)?;
    let swap = Request::new()
        .put(hearth, ("slag", 1))
        .take(hearth, (Iron, 2));
    sim.request(furnace, swap, Mill::Gave)?;
    assert_eq!(until(&mut sim, 1)?, [(0, furnace, GAVE)]);
    sim.set_count(hearth, ("slag", 0))?;
    assert_eq!(until(&mut sim, 2)?, [(1, stoker, GAVE), (1, smith, TOOK)]);
    let hearth = sim.world().get::<&Store>(hearth)?;
    assert_eq!(Vec::from_iter(hearth.goods()), [("Iron", 1), ("ash", 1)]);
    Ok(())
}

#[test]
fn a_hauler_uses_its_own_claims_past_the_line() -> Outcome {
    let (mut sim, [hauler, other]) = mill();
    let [pile, site] = [Store::full(5), Store::new(5)].map(|it| add(&mut sim, it));
    sim.request(
        hauler,
        Request::new().claim(pile, 5).claim_room(site, 5),
        Mill::Claimed,
    )?;
    sim.take(other, pile, 1, Mill::Took)?;
    sim.put(other, site, 1, Mill::Gave)?;
    assert_eq!(until(&mut sim, 1)?, [(0, hauler, CLAIMED)]);
    sim.request(
        hauler,
        Request::new().take(pile, 4).put(site, 4),
        Mill::Gave,
    )?;
    sim.release_all(hauler)?;
    assert_eq!(
        until(&mut sim, 2)?,
        [(1, hauler, GAVE), (1, other, TOOK), (1, other, GAVE)]
    );
    assert_eq!([total(&sim, pile)?, total(&sim, site)?], [0, 5]);
    assert_eq!(sim.deals(hauler), []);
    Ok(())
}

#[test]
fn one_who_is_suspended_when_served_keeps_its_place_and_its_timeout() -> Outcome {
    let (mut sim, [first, second]) = mill();
    let chest = add(&mut sim, Store::new(9));
    sim.request(
        first,
        Request::new().take(chest, 1).timeout(Span::from_secs(5)),
        Mill::Took,
    )?;
    sim.take(second, chest, 1, Mill::Took)?;
    until(&mut sim, 2)?;
    sim.set_count(chest, 1)?;
    sim.on(first)?.suspend(MillKind::Took);
    assert_eq!(until(&mut sim, 10)?, [(2, second, TOOK)]);
    sim.on(first)?.resume(MillKind::Took);
    assert_eq!(
        until(&mut sim, 99)?,
        [(13, first, Mill::Took(Err(Missed::TimedOut)))]
    );
    Ok(())
}

#[test]
fn a_group_that_catches_up_ends_as_if_it_had_never_been_frozen() -> Outcome {
    let run = |freeze: Option<u64>| -> Outcome<Vec<(Time, Entity)>> {
        let (mut sim, [region, drill, a, b]) = mill();
        let (chest, mut taken) = (add(&mut sim, Store::new(2)), Vec::new());
        for member in [b, a, drill] {
            sim.clock_of(member)?.follow(region)?;
        }
        sim.on(drill)?
            .set_repeat(Span::from_secs(1), Span::from_secs(1), 12, Mill::Done)?;
        sim.take(a, chest, 1, Mill::Took)?;
        sim.take(b, chest, 2, Mill::Took)?;
        for (step, limit) in (0..80).zip(std::iter::repeat(Time::from_secs(20))) {
            if freeze == Some(step) {
                sim.clock_of(region)?.freeze()?;
                assert_eq!(until(&mut sim, 20)?, []);
                sim.clock_of(region)?.catch_up_now()?;
            }
            let Some(fired) = sim.step_until(limit)? else {
                break;
            };
            if fired.event == Mill::Done {
                sim.put(drill, chest, 1, Mill::Gave)?;
            } else if fired.event == TOOK {
                taken.push((sim.on(fired.entity)?.own_time(), fired.entity));
                sim.take(
                    fired.entity,
                    chest,
                    1 + u32::from(fired.entity == b),
                    Mill::Took,
                )?;
            }
        }
        Ok(taken)
    };
    assert_eq!(run(None)?.len(), 8);
    for step in 0..30 {
        assert_eq!(run(Some(step))?, run(None)?, "frozen after {step} events");
    }
    Ok(())
}

#[test]
fn those_who_each_lack_what_the_next_holds_wait_in_a_circle() -> Outcome {
    let (mut sim, diners @ [a, b, c, outsider]) = mill();
    let forks = [(); 3].map(|()| add(&mut sim, Store::full(1)));
    for offset in [0, 1] {
        assert_eq!(sim.circle(a), []);
        for (seat, diner) in diners.into_iter().enumerate() {
            sim.claim(diner, forks[(seat + offset) % 3], 1, Mill::Claimed)?;
        }
        until(&mut sim, 0)?;
    }
    assert_eq!(
        (sim.circle(b), sim.circle(outsider)),
        (vec![b, c, a], vec![])
    );
    Ok(())
}

#[test]
fn a_request_allocates_nothing_however_long_the_line() -> Outcome {
    for waiting in [1, 2_000] {
        let (mut sim, [drill]) = mill();
        let chest = add(&mut sim, Store::new(9));
        for priority in (0..waiting).map(|it| (it % 2) as i8) {
            let arm = sim.spawn(()).entity();
            sim.request(
                arm,
                Request::new().take(chest, (Iron, 1)).priority(priority),
                Mill::Took,
            )?;
        }
        let mut run = || {
            for _ in 0..5_000 {
                sim.put(drill, chest, (Iron, 1), Mill::Gave).unwrap();
                let [_, took] = [(); 2].map(|()| sim.step().unwrap().unwrap());
                assert_eq!(took.event, TOOK);
                sim.take(took.entity, chest, (Iron, 1), Mill::Took).unwrap();
                assert!(
                    sim.step_until(sim.now() + Span::from_secs(1))
                        .unwrap()
                        .is_none()
                );
            }
        };
        run();
        assert_eq!(allocation_counter::measure(run).count_total, 0);
    }
    Ok(())
}

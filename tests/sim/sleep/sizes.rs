//! Large sizes, at which a call that pays for more than it touches would take hours.

use hecs_desk::prelude::*;

use super::{Colony, assert_refused, colony, put_back, rate, secs, take_out};
use crate::Outcome;

const MANY: u32 = 50_000;

#[derive(Clone, Event)]
enum Keyed {
    Need(#[event(key)] u32),
}

#[test]
fn keyed_timers_are_edited_one_by_one() -> Outcome {
    let mut sim = Sim::<Keyed>::new();
    let mut timers = sim.spawn(());
    (0..MANY).for_each(|key| timers.set_after(secs(1), Keyed::Need(key)));
    for kind in (0..MANY).map(KeyedKind::Need) {
        let counts = [
            timers.suspend(kind),
            timers.resume(kind),
            timers.retime(kind, secs(2))?,
        ];
        assert_eq!(counts, [1; 3]);
    }
    Ok(())
}

#[test]
fn a_chain_of_clocks_is_built_from_either_end_and_refuses_a_circle() -> Outcome {
    for from_the_top in [false, true] {
        let (mut sim, []) = colony();
        let chain: Vec<_> = (0..MANY).map(|_| sim.spawn(()).entity()).collect();
        let mut links: Vec<_> = chain.windows(2).collect();
        if !from_the_top {
            links.reverse();
        }
        for link in links {
            sim.clock_of(link[1])?.follow(link[0])?;
        }
        let last = chain[chain.len() - 1];
        assert_refused(sim.clock_of(chain[0])?.follow(last), "would follow itself");
        sim.set_rate(chain[0], 0.5)?;
        assert_eq!(rate(&mut sim, last)?, 0.5);
    }
    Ok(())
}

#[test]
fn followers_that_have_gone_are_paid_for_once() -> Outcome {
    let (mut sim, [grid, survivor]) = colony();
    let followers: Vec<_> = (0..MANY).map(|_| sim.spawn(()).entity()).collect();
    for &follower in followers.iter().chain([&survivor]) {
        sim.clock_of(follower)?.follow(grid)?;
    }
    followers
        .into_iter()
        .try_for_each(|it| sim.world_mut().despawn(it))?;
    (1..=MANY).try_for_each(|round| sim.set_rate(grid, round.into()))?;
    assert_eq!(rate(&mut sim, survivor)?, f64::from(MANY));
    Ok(())
}

#[test]
fn putting_back_one_entity_does_not_visit_every_body() -> Outcome {
    use hecs_desk::contact::dvec2;
    let (mut sim, [one]) = colony();
    sim.add(contact::layer(Colony::Touched));
    Space::new(
        sim.world_mut(),
        dvec2(0.0, 0.0),
        dvec2(500.0, 100.0),
        MANY as usize,
    )?;
    for index in 0..MANY {
        let place = dvec2((index % 500).into(), (index / 500).into());
        sim.contact()?
            .spawn(Shape::sensor(place, 0.1).sensing_walls(), ())?;
    }
    sim.on(one)?.set_after(secs(1), Colony::Work);
    for _ in 0..MANY {
        let mut chunk = take_out(&mut sim, &[one])?;
        put_back(&mut sim, &mut chunk)?;
    }
    assert_eq!(sim.step()?.map(|it| it.entity), Some(one));
    Ok(())
}

#[test]
fn levels_marks_and_slows_past_their_limits_are_refused() -> Outcome {
    let mut sim = Sim::<Keyed>::new();
    let entity = sim.spawn(()).entity();
    let mut add = |index: u32| sim.add_level(entity, Level::new(index.to_string(), 0.0));
    (0..256).try_for_each(&mut add)?;
    assert_refused(add(256), "at most 256 levels");
    add(255)?;

    let mark = |level: Level<Keyed>, key: u32| level.rising_to(key.into(), Keyed::Need(key));
    let level = |marks: u32| (0..marks).fold(Level::new("0", 0.0), mark);
    assert_refused(sim.add_level(entity, level(MANY)), "1024 marks");
    sim.add_level(entity, level(1024))?;

    let (mut sim, [orc]) = colony();
    (0..1024).try_for_each(|_| sim.clock_of(orc)?.slow(1.0, secs(1)))?;
    assert_refused(sim.clock_of(orc)?.slow(1.0, secs(1)), "at most 1024 slows");
    Ok(())
}

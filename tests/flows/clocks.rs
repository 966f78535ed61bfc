//! Flows on clocks, clocks on flows, and groups that freeze.

use hecs_desk::flow::Reason;
use hecs_desk::prelude::*;

use crate::Outcome;
use crate::rig::*;

#[test]
fn a_flow_goes_by_its_own_clock_and_a_slope_by_the_levels() -> Outcome {
    let mut sim = game();
    let tank = add(
        &mut sim,
        level(0.0, 99.0).with_slope(1.0).rising_to(30.0, Game::High),
    )?;
    let pump = run(&mut sim, &[(tank, 2.0)])?;
    sim.set_rate(pump, 2.0)?;
    until(&mut sim, 2)?;
    sim.set_rate(tank, 0.0)?;
    sim.clock_of(pump)?.slow(0.25, Span::from_secs(4))?;
    assert_eq!(until(&mut sim, 10)?, [(10.0, Game::High)]);
    assert_eq!(sim.flow(pump)?.total(), 14.0);
    Ok(())
}

#[test]
fn a_brownout_slows_the_clocks_that_follow_without_changing_the_demand() -> Outcome {
    let mut sim = game();
    let grid = add(&mut sim, level(10.0, 10.0).with_slope(5.0))?;
    let load = start(&mut sim, between(&[(grid, -10.0)]).drives_clock())?;
    let machine = sim.spawn(()).entity();
    sim.clock_of(machine)?.follow(load)?;
    sim.on(machine)?.set_after(Span::from_secs(6), Game::Done);
    assert_eq!(until(&mut sim, 10)?, [(10.0, Game::Done)]);
    assert_eq!(
        (sim.flow(load)?.share(), sim.flow(load)?.total()),
        (0.5, 6.0)
    );

    sim.level(grid, X)?.set_slope(0.0)?;
    until(&mut sim, 11)?;
    sim.set_rate(load, 2.0)?;
    sim.level(grid, X)?.set_slope(5.0)?;
    until(&mut sim, 13)?;
    assert_eq!(
        (sim.flow(load)?.share(), sim.own_time(machine)),
        (0.25, Time::from_secs(7))
    );
    sim.flow(load)?.remove()?;
    until(&mut sim, 14)?;
    assert_eq!(sim.own_time(machine), Time::from_secs(9));
    Ok(())
}

#[test]
fn a_flow_on_a_driven_clock_settles_with_its_driver() -> Outcome {
    // The follower draws 30 × the driver's share, before the driver gets any.
    let mut sim = game();
    let grid = add(&mut sim, level(0.0, 10.0).with_slope(8.0))?;
    let driver = start(&mut sim, between(&[(grid, -10.0)]).drives_clock())?;
    let follower = start(&mut sim, between(&[(grid, -30.0)]).priority(1))?;
    sim.clock_of(follower)?.follow(driver)?;
    until(&mut sim, 100)?;
    assert_shares(&mut sim, &[(driver, 0.2), (follower, 1.0)]);
    assert_near(sim.flow(follower)?.total(), 20.0);
    assert_eq!(sim.scheduler().world_events(), 0);
    Ok(())
}

/// A battery that runs down, and a tank that then drains. It returns the region and the pump.
fn region(sim: &mut Sim<Game>) -> Outcome<[Entity; 2]> {
    let battery = add(
        sim,
        level(30.0, 30.0).with_slope(2.0).falling_to(0.0, Game::Low),
    )?;
    let tank = add(
        sim,
        level(0.0, 9.0)
            .rising_to(9.0, Game::High)
            .falling_to(1.0, Game::Done),
    )?;
    let pump = start(sim, between(&[(battery, -5.0), (tank, 3.0)]).drives_clock())?;
    let (drain, region) = (run(sim, &[(tank, -1.7)])?, sim.spawn(()).entity());
    for member in [battery, tank, pump, drain] {
        sim.clock_of(member)?.follow(region)?;
    }
    Ok([region, pump])
}

#[test]
fn a_group_that_has_caught_up_is_as_if_it_had_never_been_frozen() -> Outcome {
    let mut results = Vec::new();
    for way in 0..4 {
        let (mut sim, mut heard) = (game(), Vec::new());
        let [region, pump] = region(&mut sim)?;
        for second in [2, 3, 70, 200] {
            while let Some(fired) = sim.step_until(Time::from_secs(second))? {
                heard.push((sim.own_time(region), fired.event));
            }
            let mut clock = sim.clock_of(region)?;
            match (way, second) {
                (1.., 2) => clock.freeze()?,
                (1, 70) | (3, 3) => clock.catch_up(3.0)?,
                (2, 70) => clock.catch_up_now()?,
                _ => {}
            }
        }
        results.push((heard, sim.flow(pump)?.total(), sim.own_time(pump)));
    }
    assert_eq!(results[0].0.len(), 3);
    assert!(results.iter().all(|it| *it == results[0]), "{results:#?}");
    Ok(())
}

#[test]
fn a_group_that_thaws_goes_on_where_it_stood() -> Outcome {
    let [mut plain, mut frozen] = [game(), game()];
    let ([region, pump], _) = (region(&mut plain)?, region(&mut frozen)?);
    until(&mut frozen, 2)?;
    frozen.clock_of(region)?.freeze()?;
    assert_eq!(until(&mut frozen, 66)?, []);
    frozen.clock_of(region)?.thaw()?;
    for (early, late) in until(&mut plain, 100)?
        .into_iter()
        .zip(until(&mut frozen, 164)?)
    {
        assert_near(early.0 + 64.0, late.0);
    }
    assert_eq!(plain.flow(pump)?.total(), frozen.flow(pump)?.total());
    Ok(())
}

#[test]
fn nothing_is_made_or_lost_across_the_edge_of_a_group() -> Outcome {
    for (members, is_at_once) in [1, 2, 3, 4, 6]
        .into_iter()
        .flat_map(|it| [(it, false), (it, true)])
    {
        let mut sim = game();
        let [well, tank] = [
            add(&mut sim, level(500.0, 500.0))?,
            add(&mut sim, level(0.0, 500.0))?,
        ];
        let (pump, region) = (
            run(&mut sim, &[(well, -1.0), (tank, 1.0)])?,
            sim.spawn(()).entity(),
        );
        for (bit, entity) in [(1, well), (2, pump), (4, tank)] {
            if members & bit != 0 {
                sim.clock_of(entity)?.follow(region)?;
            }
        }
        until(&mut sim, 10)?;
        sim.clock_of(region)?.freeze()?;
        until(&mut sim, 30)?;
        assert_eq!(held(&mut sim, pump)?.map(|it| it.1), Some(Reason::Frozen));
        assert_eq!(value(&mut sim, tank)?, 10.0);
        match is_at_once {
            true => sim.clock_of(region)?.catch_up_now()?,
            false => sim.clock_of(region)?.catch_up(2.0)?,
        }
        until(&mut sim, 100)?;
        // Only a pump in the group has lost time to make up.
        let moved = if members & 2 != 0 { 100.0 } else { 80.0 };
        for found in [
            500.0 - value(&mut sim, well)?,
            value(&mut sim, tank)?,
            sim.flow(pump)?.total(),
        ] {
            assert!(
                (found - moved).abs() < 1e-3,
                "{found} with members {members}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_chunk_that_was_unloaded_goes_on() -> Outcome {
    let [mut plain, mut sim] = [game(), game()];
    let ([region, pump], _) = (region(&mut plain)?, region(&mut sim)?);
    until(&mut sim, 2)?;
    sim.clock_of(region)?.freeze()?;
    let entities = Vec::from_iter(sim.world().iter().map(|it| it.entity()));
    let taken = entities
        .iter()
        .map(|&it| Ok((it, sim.world_mut().remove_one::<Scheduled<Game>>(it)?)));
    let taken: Vec<_> = taken.collect::<Outcome<_>>()?;
    until(&mut sim, 50)?;
    sim.put_back(taken)?;
    sim.clock_of(region)?.catch_up_now()?;
    assert_eq!(until(&mut sim, 100)?.len(), until(&mut plain, 100)?.len());
    assert_near(sim.flow(pump)?.total(), plain.flow(pump)?.total());
    Ok(())
}

//! Marks, news, changes, endings and refusals.

use hecs_desk::flow::Reason;
use hecs_desk::prelude::*;
use hecs_desk::script::{event, rises_to};

use crate::Outcome;
use crate::rig::*;

const STARTED: Game = Game::Flow(FlowEvent::Started);
const STOPPED: Game = Game::Flow(FlowEvent::Stopped);

#[test]
fn marks_follow_flows_slopes_and_jumps() -> Outcome {
    let mut sim = game();
    let marked = level(5.0, 10.0)
        .falling_to(2.0, Game::Low)
        .rising_to(10.0, Game::High);
    let tank = add(&mut sim, marked.with_slope(-1.0))?;
    until(&mut sim, 1)?;
    let tap = run(&mut sim, &[(tank, 3.0)])?;
    sim.cancel_all(tank)?;
    assert_eq!(until(&mut sim, 10)?, [(4.0, Game::High)]);
    assert_shares(&mut sim, &[(tap, 1.0 / 3.0)]);
    sim.level(tank, X)?.add(-9.0)?;
    assert_eq!(until(&mut sim, 12)?, [(10.0, Game::Low)]);
    sim.level(tank, X)?.set_slope(-4.0)?;
    assert_eq!(until(&mut sim, 99)?, [(15.0, Game::Low)]);
    assert_shares(&mut sim, &[(tap, 1.0)]);
    Ok(())
}

#[test]
fn a_flow_announces_when_it_stops_and_starts() -> Outcome {
    let mut sim = game();
    let tank = add(&mut sim, level(4.0, 10.0))?;
    let pump = start(&mut sim, between(&[(tank, -2.0)]).announces())?;
    assert_eq!(until(&mut sim, 5)?, [(0.0, STARTED), (2.0, STOPPED)]);
    run(&mut sim, &[(tank, 1.0)])?;
    assert_eq!(until(&mut sim, 6)?, [(5.0, STARTED)]);
    sim.flow(pump)?.switch(false);
    sim.flow(pump)?.switch(true);
    assert_eq!(until(&mut sim, 7)?, []);
    sim.flow(pump)?.switch(false);
    assert_eq!(until(&mut sim, 8)?, [(7.0, STOPPED)]);
    Ok(())
}

#[script]
async fn tend(sim: &mut Sim<Game>, me: Entity, tank: Entity) -> Outcome {
    rises_to(tank, X, 6.0).await?;
    sim.add_flow(me, between(&[(tank, -5.0)]).announces())?;
    sim.level(tank, X)?.set_slope(-2.0)?;
    event(FlowEvent::Stopped).await?;
    sim.tell(me, Game::Done);
    Ok(())
}

#[test]
fn a_script_waits_for_a_level_and_for_its_flow() -> Outcome {
    let mut sim = game();
    sim.add(script::layer().with::<tend>());
    let (tank, tender) = (add(&mut sim, level(0.0, 10.0))?, sim.spawn(()).entity());
    sim.start(tender, tend(tank))?;
    until(&mut sim, 1)?;
    run(&mut sim, &[(tank, 2.0)])?;
    assert_eq!(
        until(&mut sim, 99)?,
        [(4.0, STARTED), (5.2, STOPPED), (5.2, Game::Done)]
    );
    Ok(())
}

#[test]
fn a_flow_that_takes_the_place_of_another_keeps_its_total_and_its_throttle() -> Outcome {
    let mut sim = game();
    let [old, new] = [
        add(&mut sim, level(0.0, 99.0))?,
        add(&mut sim, level(0.0, 99.0))?,
    ];
    let pump = run(&mut sim, &[(old, 2.0)])?;
    sim.flow(pump)?.throttle(0.5)?;
    until(&mut sim, 4)?;
    for _ in 0..3 {
        sim.add_flow(pump, between(&[(new, 6.0)]))?;
    }
    until(&mut sim, 10)?;
    assert_eq!(
        [
            value(&mut sim, old)?,
            value(&mut sim, new)?,
            sim.flow(pump)?.total()
        ],
        [4.0, 18.0, 5.0]
    );
    Ok(())
}

#[test]
fn a_flow_that_ends_in_any_way_leaves_its_share_to_the_rest() -> Outcome {
    for end in DESPAWNS
        .into_iter()
        .chain([(|sim, it| sim.flow(it)?.remove()) as fn(&mut Sim<Game>, _) -> _])
    {
        let mut sim = game();
        let grid = add(&mut sim, level(0.0, 9.0).with_slope(1.0))?;
        let [first, second] = [
            run(&mut sim, &[(grid, -1.0)])?,
            run(&mut sim, &[(grid, -1.0)])?,
        ];
        until(&mut sim, 4)?;
        end(&mut sim, first)?;
        until(&mut sim, 10)?;
        assert_eq!(sim.flow(second)?.total(), 8.0);
    }
    Ok(())
}

#[test]
fn a_flow_stops_when_its_level_goes_and_goes_on_when_that_is_replaced() -> Outcome {
    let remove: fn(&mut Sim<Game>, Entity) -> Outcome = |sim, it| {
        sim.level(it, X)?.remove();
        sim.add_level(it, level(9.0, 9.0))
    };
    for end in DESPAWNS.into_iter().chain([remove]) {
        let mut sim = game();
        let [well, tank] = [
            add(&mut sim, level(1.0, 9.0))?,
            add(&mut sim, level(0.0, 9.0))?,
        ];
        let pump = run(&mut sim, &[(well, -1.0), (tank, 1.0)])?;
        until(&mut sim, 4)?;
        sim.add_level(well, level(9.0, 9.0))?;
        until(&mut sim, 6)?;
        end(&mut sim, well)?;
        until(&mut sim, 10)?;
        assert_eq!(
            (value(&mut sim, tank)?, held(&mut sim, pump)?),
            (3.0, Some((well, Reason::Gone)))
        );
    }
    Ok(())
}

#[test]
fn a_bad_call_names_its_fault_and_changes_nothing() -> Outcome {
    let mut sim = game();
    let tank = add(&mut sim, level(5.0, 9.0))?;
    let (pump, gone) = (run(&mut sim, &[(tank, -1.0)])?, sim.spawn(()).entity());
    sim.despawn(gone)?;
    let (before, good) = (sim.checksum()?, between(&[(tank, 1.0)]));
    for (flow, words) in [
        (
            good.clone().takes(tank, X, f64::NAN),
            "cannot move \"x\" at NaN",
        ),
        (good.clone().gives(tank, X, f64::INFINITY), "at inf"),
        (good.clone().gives(tank, X, -1.0), "at -1"),
        (
            good.clone().takes(tank, "oil", 1.0),
            "no level named \"oil\"",
        ),
        (good.clone().takes(gone, X, 1.0), "no such entity"),
        (between(&[(tank, 1.0); 257]), "at most 256 levels"),
    ] {
        for entity in [pump, tank] {
            let error = sim
                .add_flow(entity, flow.clone())
                .expect_err(words)
                .to_string();
            assert!(
                error.to_lowercase().contains(&words.to_lowercase()),
                "{error}"
            );
        }
    }
    for most in [f64::NAN, -0.1, 1.1] {
        assert!(sim.flow(pump)?.throttle(most).is_err());
    }
    assert!(sim.add_flow(gone, good.clone()).is_err() && sim.flow(tank).is_err());
    assert_eq!(sim.checksum()?, before);
    let refusal = Sim::<Game>::new()
        .add_flow(tank, good)
        .expect_err("no layer");
    assert!(refusal.to_string().contains("sim.add(flow::layer())"));
    Ok(())
}

#[test]
fn a_level_takes_a_quarter_of_a_million_flows_and_no_more() -> Outcome {
    let mut sim = game();
    let grid = add(&mut sim, level(0.0, 9.0).with_slope(1000.0))?;
    let flows: Vec<_> = (0..250_000)
        .map(|_| run(&mut sim, &[(grid, -1.0)]))
        .collect::<Outcome<_>>()?;
    let refusal = run(&mut sim, &[(grid, -1.0)]).expect_err("it is full");
    assert!(
        refusal.to_string().contains("at most 250000 flows"),
        "{refusal}"
    );
    assert_shares(&mut sim, &[(flows[7], 0.004)]);
    Ok(())
}

#[test]
fn the_largest_and_smallest_rates_give_numbers() -> Outcome {
    for (slope, rate) in [
        (f64::MAX, 1e100),
        (f64::MAX, 5e-324),
        (5e-324, 1e100),
        (1.0, 1e100),
        (1e-9, 1e9),
    ] {
        let mut sim = game();
        let [tank, sea] = [
            add(&mut sim, level(0.0, 9.0).with_slope(slope))?,
            add(&mut sim, Level::new(X, 0.0))?,
        ];
        let pump = run(&mut sim, &[(tank, -rate), (sea, rate)])?;
        sim.set_rate(tank, 1e6)?;
        until(&mut sim, 100)?;
        assert!((0.0..=1.0).contains(&sim.flow(pump)?.share()));
        assert!((0.0..=slope * 1.0001e8).contains(&value(&mut sim, sea)?));
        assert!(sim.scheduler().world_events() < 20);
    }
    Ok(())
}

//! Flows in files and snapshots.

use hecs_desk::prelude::*;
use hecs_desk::replay::SelfTest;
use hecs_desk::save::Format;

use crate::Outcome;
use crate::rig::*;

/// At 3 s, in a brownout, with a tank that spills from 8 s on. It returns the pump, the grid and the tank.
fn busy() -> Outcome<(Sim<Game>, [Entity; 3])> {
    let mut sim = game();
    let grid = add(&mut sim, level(10.0, 10.0).with_slope(5.0))?;
    let tank = add(&mut sim, level(0.0, 5.0).rising_to(5.0, Game::High))?;
    sim.level(tank, X)?.set_spills(true);
    let pump = start(
        &mut sim,
        between(&[(grid, -10.0), (tank, 1.0)])
            .drives_clock()
            .announces(),
    )?;
    until(&mut sim, 3)?;
    Ok((sim, [pump, grid, tank]))
}

#[test]
fn a_game_saved_in_version_1_of_flows_goes_on() -> Outcome {
    let (_, [pump, grid, _]) = busy()?;
    for name in ["flow-v1.json", "flow-v1.save"] {
        let (mut sim, path) = (
            game(),
            format!("{}/flows/fixtures/{name}", env!("CARGO_MANIFEST_DIR")),
        );
        sim.load(path)?;
        sim.set_rate(pump, 2.0)?;
        assert_eq!(until(&mut sim, 10)?, [(8.0, Game::High)]);
        assert_eq!(
            (sim.flow(pump)?.share(), sim.flow(pump)?.total()),
            (0.25, 6.0)
        );
        sim.world_mut().despawn(grid)?;
        assert_eq!(
            until(&mut sim, 20)?,
            [(10.0, Game::Flow(FlowEvent::Stopped))]
        );
    }
    Ok(())
}

#[test]
fn a_change_is_saved_though_no_step_has_followed_it() -> Outcome {
    let (mut sim, [pump, _, tank]) = busy()?;
    sim.flow(pump)?.throttle(0.1)?;
    let mut loaded = game();
    loaded.load_bytes(&sim.save_to_bytes(Format::Json)?)?;
    until(&mut loaded, 13)?;
    assert_near(value(&mut loaded, tank)?, 3.5);
    Ok(())
}

#[test]
fn a_rollback_drops_the_changes_that_were_yet_to_be_solved() -> Outcome {
    let ((mut sim, [pump, grid, _]), (mut plain, _)) = (busy()?, busy()?);
    let snapshot = sim.snapshot()?;
    sim.flow(pump)?.switch(false);
    sim.world_mut().despawn(grid)?;
    sim.restore(&snapshot)?;
    assert_eq!(until(&mut sim, 20)?, until(&mut plain, 20)?);
    assert_eq!(sim.checksum()?, plain.checksum()?);
    Ok(())
}

#[test]
fn the_game_goes_on_the_same_wherever_it_is_reloaded() -> Outcome {
    let (sim, [pump, grid, tank]) = busy()?;
    let schema = sim.schema();
    let test = SelfTest::new(&schema, Time::from_secs(200));
    let report = test.run_sim(sim, |sim, fired| match fired.event {
        Game::High => sim
            .level(tank, X)?
            .set(0.0)
            .and(sim.level(grid, X)?.add(7.0)),
        _ => sim.flow(pump)?.throttle(0.9),
    })?;
    assert!(report.events > 20);
    Ok(())
}

#[test]
fn an_edited_number_is_refused_or_does_no_harm() -> Outcome {
    let (mut sim, [pump, grid, _]) = busy()?;
    let json = String::from_utf8_lossy(&sim.save_to_bytes(Format::Json)?).into_owned();
    let lines = Vec::from_iter(json.lines().filter(|it| !it.contains("\"checksum\"")));
    let (mut loaded, mut refused) = (0, 0);
    for (at, line) in lines.iter().enumerate() {
        let Some((name, _)) = line
            .split_once(": ")
            .filter(|it| it.1.contains('.') && it.1.ends_with(','))
        else {
            continue;
        };
        for number in ["0.0", "-1.0", "7.0", "1e308", "-1e308"] {
            let (mut edited, line) = (lines.clone(), format!("{name}: {number},"));
            edited[at] = &line;
            if sim.load_bytes(edited.join("\n").as_bytes()).is_err() {
                refused += 1;
                continue;
            }
            loaded += 1;
            until(&mut sim, 10)?;
            sim.level(grid, X)?.add(1.0)?;
            until(&mut sim, 20)?;
            assert!((0.0..=1.0).contains(&sim.flow(pump)?.share()), "{line}");
        }
    }
    assert!(loaded > 20 && refused > 20, "{loaded} and {refused}");
    Ok(())
}

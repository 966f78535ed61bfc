use hecs_desk::prelude::*;
use hecs_desk::script::{layer, put, sleep, take};

use crate::Outcome;
use crate::rig::{Game, Screen, spawn};

const TALL: egui::Vec2 = egui::vec2(1280.0, 1600.0);

#[script]
async fn dig(sim: &mut Sim<Game>, chest: Entity) -> Result<(), Missed> {
    loop {
        sleep(Span::from_secs(2)).await?;
        put(chest, ("ore", 1)).await?;
    }
}

#[script]
async fn swing(sim: &mut Sim<Game>, chest: Entity) -> Result<(), Missed> {
    loop {
        take(chest, ("ore", 1)).await?;
        sleep(Span::from_secs(1)).await?;
    }
}

/// An inserter that a mine feeds, which runs on a grid. It returns the entities of its chain.
fn line() -> Result<(Screen, [Entity; 5]), Error> {
    let mut sim = Sim::new();
    sim.add(flow::layer());
    sim.add(layer().with::<dig>().with::<swing>());
    let all = ["inserter", "chest", "mine", "grid", "plant"].map(|name| spawn(&mut sim, name));
    let [inserter, chest, mine, grid, plant] = all;
    sim.world_mut().insert_one(chest, Store::new(5))?;
    sim.add_level(grid, Level::new("power", 0.0).with_limits(0.0, 0.0))?;
    sim.add_flow(plant, Flow::new().gives(grid, "power", 1.0))?;
    sim.add_flow(grid, Flow::new().takes(grid, "power", 1.0).drives_clock())?;
    sim.clock_of(mine)?.follow(grid)?;
    sim.start(mine, dig(chest))?;
    sim.start(inserter, swing(chest))?;
    Ok((Screen::new(sim, TALL), all))
}

#[test]
fn the_chain_goes_from_a_store_through_a_clock_and_a_flow_to_its_root() -> Outcome {
    let (mut screen, [inserter, chest, mine, grid, plant]) = line()?;
    screen.inspector.select(Some(inserter));
    screen.run_to(3_500);
    screen.find("inserter 0 has waited for 1 ore in chest 1 since 3.000 s.");
    screen.find("chest 1 lacks goods, and was last filled by mine 2.");
    screen.find("of the script dig since 2.000 s, which is due in 0.500 s.");

    screen.sim.flow(plant)?.switch(false);
    screen.run_to(9_000);
    for line in [
        "and its clock stands still: the flow of grid 3 has stopped.",
        "grid 3 has a flow that has stopped, because power of grid 3 is empty.",
        "grid 3 has its power empty, which plant 4 fills.",
        "plant 4 has a flow that has stopped, because the game has throttled it or switched it off.",
    ] {
        screen.find(line);
    }
    assert_eq!(
        screen.inspector.chain(),
        [inserter, chest, mine, grid, grid, plant]
    );
    screen.tap("which plant 4 fills");
    assert_eq!(screen.inspector.selected(), Some(grid));
    Ok(())
}

#[test]
fn a_wait_is_listed_as_endless_only_while_nothing_in_its_chain_is_due() -> Outcome {
    let (mut screen, [inserter, _, mine, ..]) = line()?;
    let is_endless = |screen: &Screen| {
        screen.find("inserter 0 has waited").top() < screen.find("Longest waits").top()
    };
    screen.tap("Sleepers");
    screen.run_to(3_500);
    assert!(!is_endless(&screen));
    assert!(screen.find("mine 2 has waited").top() < screen.find("inserter 0 has waited").top());

    screen.sim.despawn(mine)?;
    screen.run_to(9_000);
    assert!(is_endless(&screen));
    screen.tap("inserter 0 has waited");
    screen.find("gone 2 has been despawned.");
    assert_eq!(screen.inspector.selected(), Some(inserter));
    Ok(())
}

#[test]
fn it_pauses_at_news_as_at_an_event() -> Outcome {
    let mut sim = Sim::new();
    sim.add(flow::layer());
    let pump = spawn(&mut sim, "pump");
    sim.add_level(pump, Level::new("oil", 3.0).with_limits(0.0, 3.0))?;
    sim.add_flow(pump, Flow::new().takes(pump, "oil", 1.0).announces())?;
    let mut screen = Screen::new(sim, TALL);
    screen.run_to(1_000);
    assert_eq!(screen.row("Flow(Started)"), ["1", "news", "0"]);
    let (row, column) = (screen.find("Flow(Started)"), screen.find("pause"));
    screen.tap_at(egui::pos2(column.center().x - 4.0, row.center().y));

    screen.run_to(5_000);
    screen.sim.level(pump, "oil")?.add(1.0)?;
    screen.run_to(9_000);
    assert!(screen.sim.is_paused());
    screen.find("Stopped at Flow(Started) for pump 0, 5.000 s");
    Ok(())
}

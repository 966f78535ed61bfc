use hecs_desk::prelude::*;
use hecs_desk_inspector::Inspector;

use crate::Outcome;
use crate::rig::{Game, GameKind, Screen, spawn};

const TALL: egui::Vec2 = egui::vec2(1280.0, 1400.0);

#[test]
fn a_sleeper_shows_what_it_waits_for_until_it_is_woken() -> Outcome {
    let mut sim = Sim::new();
    let [arm, chest, belt] = ["arm", "chest", "belt"].map(|name| spawn(&mut sim, name));
    sim.wait(arm, &[chest, belt], Span::FOREVER, Game::Take)?;
    let mut screen = Screen::new(sim, TALL);
    screen.inspector.select(Some(arm));
    screen.settle();
    for line in [
        "Take when it is woken",
        "waits for chest 1",
        "waits for belt 2",
    ] {
        screen.find(line);
    }

    // The chest still lists the wait that this one replaces.
    (screen.sim).wait(arm, &[belt], Span::from_secs(5), Game::Take)?;
    screen.settle();
    screen.find("Take when it is woken, or in 5.000 s");
    assert!(screen.has("waits for belt 2") && !screen.has("waits for chest"));

    screen.tap("    waits for belt 2");
    screen.tap("arm 0 waits here, with Take");

    screen.sim.wake_one(belt, GameKind::Take);
    screen.run_to(100);
    assert!(screen.has("has nothing pending") && !screen.has("waits for"));
    Ok(())
}

#[test]
fn a_sleeper_shows_its_clocks_and_when_its_levels_reach_their_marks() -> Outcome {
    let mut sim = Sim::new();
    let [worker, grid, region] = ["worker", "grid", "region"].map(|name| spawn(&mut sim, name));
    sim.clock_of(worker)?.follow(grid)?;
    sim.clock_of(grid)?.follow(region)?;
    sim.set_rate(grid, 0.5)?;
    let food = Level::new("food", 50.0).with_slope(-2.0);
    sim.add_level(
        worker,
        food.falling_to(30.0, Game::Hungry)
            .rising_to(90.0, Game::Fed),
    )?;
    let mut screen = Screen::new(sim, TALL);
    screen.inspector.select(Some(worker));
    screen.run_to(4_000);
    for line in [
        "Its clock runs at 0.5×",
        "follows grid 1: set to 0.5×",
        "food is 46.00, falling by 1 a second",
        "Hungry at 30 in 16.000 s",
        "Fed at 90: not on this course",
    ] {
        screen.find(line);
    }

    screen.sim.clock_of(region)?.freeze()?;
    screen.run_to(7_000);
    screen.find("Its clock stands still");
    screen.find("Hungry is held while its clock stands still");
    screen.tap("follows region 2: frozen, 3.000 s behind");
    assert_eq!(screen.inspector.selected(), Some(region));
    Ok(())
}

#[test]
fn a_store_shows_its_line_and_an_asker_its_deals_and_its_circle() -> Outcome {
    let mut sim = Sim::new();
    sim.add(store::layer());
    let [ann, bob, anvil, rack] = ["ann", "bob", "anvil", "rack"].map(|name| spawn(&mut sim, name));
    sim.world_mut().insert_one(anvil, Store::full(1))?;
    sim.world_mut()
        .insert_one(rack, Store::new(4).with(("tongs", 1))?)?;
    let [anvil, tongs] = [
        store::Request::new().claim(anvil, 1),
        store::Request::new().claim(rack, ("tongs", 1)),
    ];
    for (smith, request) in [(ann, &anvil), (bob, &tongs), (ann, &tongs), (bob, &anvil)] {
        sim.request(smith, request.clone(), Game::Got)?;
        sim.step()?;
    }
    let mut screen = Screen::new(sim, TALL);
    screen.inspector.select(Some(ann));
    screen.settle();
    for line in [
        "Got when it is served",
        "It has claimed 1 item at anvil 2",
        "rack 3 has 1 tongs claimed by bob 1",
        "They wait for each other in a circle",
    ] {
        screen.find(line);
    }
    screen.tap("It waits for 1 tongs at rack 3");
    for line in [
        "It holds 1 of at most 4",
        "bob 1 has claimed 1 tongs",
        "ann 0 waits for 1 tongs",
    ] {
        screen.find(line);
    }
    Ok(())
}

#[script]
async fn fetch(sim: &mut Sim<Game>, chest: Entity, load: u32) -> Result<u32, Missed> {
    script::take(chest, load).await?;
    Ok(load)
}

const FETCH_LINE: u32 = line!() - 4;

#[test]
fn a_script_shows_its_name_its_line_and_its_locals() -> Outcome {
    let mut sim = Sim::new();
    sim.add(script::layer().with::<fetch>());
    let [ann, chest] = ["ann", "chest"].map(|name| spawn(&mut sim, name));
    sim.world_mut().insert_one(chest, Store::new(9))?;
    for load in [2, 3] {
        sim.interrupt(ann, fetch(chest, load))?;
        sim.step()?;
    }
    let mut screen = Screen::new(sim, TALL);
    screen.inspector.select(Some(ann));
    screen.settle();
    for line in [
        "fetch waits in script::take(chest, load)",
        "fetch is interrupted in script::take(chest, load)",
        &format!("sleepers.rs:{FETCH_LINE}"),
        "load = 2",
        "load = 3",
        "It waits for 3 items at chest 1",
        "fetch's next step when it is served",
    ] {
        screen.find(line);
    }
    Ok(())
}

#[script]
async fn nap(sim: &mut Sim<Game>) -> Result<(), Missed> {
    script::sleep(Span::from_secs(2)).await
}

#[script]
async fn dine(sim: &mut Sim<Game>, me: Entity) -> Result<(), Missed> {
    script::rises_to(me, "food", 30.0).await
}

#[test]
fn a_script_s_pending_events_go_by_its_name() -> Outcome {
    let mut sim = Sim::new();
    sim.add(script::layer().with::<nap>().with::<dine>());
    let ann = spawn(&mut sim, "ann");
    sim.add_level(ann, Level::new("food", 0.0).with_slope(10.0))?;
    for script in [nap(), dine()] {
        sim.interrupt(ann, script)?;
        sim.step_until(Time::ZERO)?;
    }
    let mut screen = Screen::new(sim, TALL);
    screen.inspector.select(Some(ann));
    screen.settle();
    screen.find("nap's next step is suspended");
    screen.find("dine's mark at 30 in 3.000 s");
    assert!(!screen.has("Resume {") && !screen.has("Mark {"));
    Ok(())
}

#[test]
fn a_label_is_shown_as_it_is_and_the_id_beside_it() {
    let mut sim = Sim::new();
    let district = spawn(&mut sim, "District 4");
    let inspector = Inspector::new(&mut sim).with_labels(crate::rig::name_of);
    let mut screen = Screen::with(sim, inspector, TALL);
    screen.inspector.select(Some(district));
    screen.settle();
    assert!(screen.has("District 4") && !screen.has("District 4 0"));
    screen.find("Its id is 0.");
}

#[test]
fn a_flow_shows_what_holds_it_back_and_a_level_its_flows_and_its_plot() -> Outcome {
    let mut sim = Sim::new();
    sim.add(flow::layer());
    let [grid, panel, drill] = ["grid", "panel", "drill"].map(|name| spawn(&mut sim, name));
    sim.add_level(grid, Level::new("charge", 100.0).with_limits(0.0, 120.0))?;
    sim.add_flow(panel, Flow::new().gives(grid, "charge", 15.0))?;
    sim.add_flow(
        drill,
        Flow::new().takes(grid, "charge", 25.0).drives_clock(),
    )?;
    let mut screen = Screen::new(sim, TALL);
    screen.inspector.select(Some(grid));
    screen.run_to(4_000);
    for line in [
        "charge is 60.00, falling by 10 a second",
        "panel 1 gives 15 a second",
        "120",
        "30 s ago",
    ] {
        screen.find(line);
    }

    screen.run_to(12_000);
    screen.tap("drill 2 takes 15 of 25 a second");
    screen.find("Its clock runs at 0.6×: its flow runs at 60%");
    screen.find("drill 2 has a flow that runs at 60%, because charge of grid 0 is empty.");
    screen.tap("grid 0 has its charge empty, which panel 1 fills.");
    screen.find("charge is 0.00, steady");

    screen.sim.flow(panel)?.switch(false);
    screen.run_to(13_000);
    screen.tap("panel 1 gives 0 of 15 a second");
    screen.find("the game has throttled it or switched it off");
    Ok(())
}

//! Laying out districts, and placing and removing buildings.

use anyhow::{Context, Result};
use hecs_desk::flow::Flow;
use hecs_desk::hecs::{Entity, World};
use hecs_desk::sleep::Level;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::model::{Game, PACKING};
use super::parts::Building::{Assembler, Chest, Inserter, Mine};
use super::parts::*;
use super::{links, switching};
use crate::scene::get;

/// Each part of this line passes one item a second, so all can be busy at once.
const PLAN: [Building; TILES] = [
    Mine, Mine, Chest, Inserter, Assembler, Inserter, Chest, Inserter, Assembler, Inserter, Chest,
];

/// The top line lacks a mine and has a worker to itself, so it starves. The others share one, and back up.
const ROUNDS: [(u8, u8); 2] = [(0, 0), (1, LINES as u8 - 1)];

/// The district's supply and its machines' load are flows on a wire. The load's share is the machines' speed.
pub(super) fn wire(sim: &mut Game, district: Entity, grid: Entity) -> Result<()> {
    const KILOWATTS: f64 = 400.0;
    sim.add_level(grid, Level::new("power", 0.0).with_limits(0.0, 0.0))?;
    sim.add_flow(district, Flow::new().gives(grid, "power", KILOWATTS))?;
    Ok(sim.add_flow(
        grid,
        Flow::new().takes(grid, "power", KILOWATTS).drives_clock(),
    )?)
}

/// Lays out a district in the middle of its work, with as many of `machines` as it holds.
pub(super) fn lay_out(
    sim: &mut Game,
    number: u32,
    machines: &mut u32,
    random: &mut Pcg32,
) -> Result<()> {
    let grid = sim.spawn((Grid(number),)).entity();
    let cycle = random.random_range(0.0..STEADY + BROWNOUT);
    let district = District {
        number,
        grid,
        browned_out: cycle > STEADY,
        cut: false,
        frozen: false,
        left: cycle % STEADY,
        behind: 0.0,
    };
    let district = sim.spawn((district, Floor::default())).entity();
    sim.clock_of(grid)?.follow(district)?;
    wire(sim, district, grid)?;
    switching::resume_district(sim, district)?;

    for round @ (first, last) in ROUNDS {
        let worker = Worker {
            district,
            round,
            line: random.random_range(first..=last),
            eating: false,
            food: random.random_range(HUNGRY + 1.0..FULL),
            left: random.random_range(0.0..PACKING),
        };
        let entity = sim.spawn((worker,)).entity();
        sim.clock_of(entity)?.follow(district)?;
        switching::resume_worker(sim, entity, PACKING)?;
        get::<Floor>(sim, district)?.workers.push(entity);

        for line in first..=last {
            let is_top = line == 0;
            let lines = last - first + 1;
            let packed_since = (worker.line + lines - line - 1) % lines;
            let unpacked = PACKING * f32::from(packed_since + 1) - worker.left;
            for (column, building) in (0..).zip(PLAN).skip(is_top.into()) {
                if *machines == 0 && (building != Chest || column == 0) {
                    break;
                }
                *machines -= u32::from(building != Chest);
                let stock = match (is_top, usize::from(column) == TILES - 1) {
                    (true, _) => 2,
                    (false, true) => unpacked as u8,
                    (false, false) => u8::MAX,
                };
                let entity = place(sim, district, Tile { line, column }, building, stock)?;
                if let Ok(machine) = sim.world_mut().query_one_mut::<&mut Machine>(entity) {
                    (machine.state, machine.left) = (State::Working, random.random());
                }
            }
            for machine in links::link(sim, district, line, true)? {
                switching::resume_machine(sim, machine)?;
            }
        }
    }
    Ok(())
}

/// Puts a building on a tile, unless one is there, with up to `stock` items in each of its stores.
pub(super) fn place(
    sim: &mut Game,
    district: Entity,
    tile: Tile,
    building: Building,
    stock: u8,
) -> Result<Entity> {
    if let Some(there) = *occupant(sim.world_mut(), district, tile)? {
        return Ok(there);
    }
    let District { number, grid, .. } = *get::<District>(sim, district)?;
    let site = Site(number, tile);
    let entity = if building == Chest {
        let chest = spawn_store(sim, Store::CHEST, stock)?;
        sim.world_mut().insert_one(chest, site)?;
        chest
    } else {
        let machine = Machine {
            building,
            state: State::Starved,
            gives: Goods::Ore,
            finishes: false,
            from: None,
            to: None,
            district: number,
            left: 0.0,
        };
        let entity = sim.spawn((site, machine)).entity();
        if building == Assembler {
            let inlet = spawn_store(sim, Store::INLET, stock)?;
            let outlet = spawn_store(sim, Store::OUTLET, stock)?;
            sim.world_mut()
                .insert_one(entity, Hoppers(inlet, Some(outlet)))?;
        }
        sim.clock_of(entity)?.follow(grid)?;
        entity
    };
    *occupant(sim.world_mut(), district, tile)? = Some(entity);
    Ok(entity)
}

pub(super) fn spawn_store(sim: &mut Game, mut store: Store, stock: u8) -> Result<Entity> {
    store.count = stock.min(store.capacity);
    Ok(sim.world_mut().spawn((store, store.for_scripts()?)))
}

pub(super) fn clear(sim: &mut Game, district: Entity, tile: Tile) -> Result<()> {
    let building = occupant(sim.world_mut(), district, tile)?.take();
    let entities = building.map(|it| [hoppers(sim, it), [Some(it), None]].concat());
    Ok((entities.into_iter().flatten().flatten()).try_for_each(|it| sim.despawn(it))?)
}

pub(super) fn hoppers(sim: &mut Game, building: Entity) -> [Option<Entity>; 2] {
    let hoppers = sim.world_mut().query_one_mut::<&Hoppers>(building);
    hoppers.map_or([None; 2], |it| [Some(it.0), it.1])
}

pub(super) fn occupant(
    world: &mut World,
    district: Entity,
    tile: Tile,
) -> Result<&mut Option<Entity>> {
    let floor = world.query_one_mut::<&mut Floor>(district)?;
    let line = floor.lines.get_mut(usize::from(tile.line));
    let found = line.and_then(|it| it.get_mut(usize::from(tile.column)));
    found.with_context(|| format!("a district has {LINES} lines of {TILES} tiles, counted from 0"))
}

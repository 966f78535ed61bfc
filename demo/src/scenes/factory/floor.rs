//! Laying out districts, and placing and removing buildings.

use anyhow::{Context, Result};
use hecs_desk::hecs::{Entity, World};
use rand::RngExt;
use rand_pcg::Pcg32;

use super::model::{Game, PACKING};
use super::parts::Building::{Assembler, Chest, Inserter, Mine};
use super::parts::*;
use crate::scene::get;

/// Each part of this line passes one item a second, so all can be busy at once.
const PLAN: [Building; TILES] = [
    Mine, Mine, Chest, Inserter, Assembler, Inserter, Chest, Inserter, Assembler, Inserter, Chest,
];

/// The top line lacks a mine and has a worker to itself, so it starves. The others share one, and back up.
const ROUNDS: [(u8, u8); 2] = [(0, 0), (1, LINES as u8 - 1)];

/// Lays out a district in the middle of its work, with as many of `machines` as it holds.
pub(super) fn lay_out(
    sim: &mut Game,
    number: u32,
    machines: &mut u32,
    random: &mut Pcg32,
) -> Result<()> {
    let grid = sim.spawn(()).entity();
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
        let floor = get::<Floor>(sim, district)?;
        floor.workers.push(entity);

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
            link(sim.world_mut(), district, line)?;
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
    let stocked = |mut store: Store| {
        store.count = stock.min(store.capacity);
        store
    };
    let entity = if building == Chest {
        sim.world_mut().spawn((site, stocked(Store::CHEST)))
    } else {
        let mut hopper = |store: Store| {
            (building == Assembler).then(|| sim.world_mut().spawn((stocked(store),)))
        };
        let machine = Machine {
            building,
            state: State::Starved,
            finishes: false,
            from: hopper(Store::INLET),
            to: hopper(Store::OUTLET),
            district: number,
            left: 0.0,
        };
        let entity = sim.spawn((site, machine)).entity();
        sim.clock_of(entity)?.follow(grid)?;
        entity
    };
    *occupant(sim.world_mut(), district, tile)? = Some(entity);
    Ok(entity)
}

pub(super) fn clear(sim: &mut Game, district: Entity, tile: Tile) -> Result<()> {
    let Some(building) = occupant(sim.world_mut(), district, tile)?.take() else {
        return Ok(());
    };
    let hoppers = assembler(sim.world_mut(), building).map(|it| [it.from, it.to]);
    for entity in hoppers.into_iter().flatten().flatten().chain([building]) {
        sim.despawn(entity)?;
    }
    Ok(())
}

/// Tells each machine of a line which stores are its own, and returns the machines.
pub(super) fn link(world: &mut World, district: Entity, line: u8) -> Result<Vec<Entity>> {
    let tiles = world.query_one_mut::<&Floor>(district)?.lines[usize::from(line)];
    // What each tile offers to its left and to its right.
    let sides = tiles.map(|tile| match tile.and_then(|it| assembler(world, it)) {
        Some(assembler) => (assembler.from, assembler.to),
        None => [tile.filter(|&it| world.satisfies::<&Store>(it)); 2].into(),
    });
    let is_mine = tiles.map(|tile| {
        let machine = tile.and_then(|it| world.query_one_mut::<&Machine>(it).ok());
        machine.is_some_and(|it| it.building == Mine)
    });
    let inlet = |column: usize| sides.get(column)?.0;
    let (mut machines, mut assemblers) = (Vec::with_capacity(TILES), 0);
    for (column, entity) in tiles.into_iter().enumerate() {
        let Some(Ok(machine)) = entity.map(|it| world.query_one_mut::<&mut Machine>(it)) else {
            continue;
        };
        machines.extend(entity);
        match machine.building {
            Mine => machine.to = (column..TILES).find(|&it| !is_mine[it]).and_then(inlet),
            Inserter => {
                machine.from = column.checked_sub(1).and_then(|left| sides[left].1);
                machine.to = inlet(column + 1);
            }
            Assembler | Chest => {
                assemblers += 1;
                machine.finishes = assemblers == 2;
            }
        }
    }
    Ok(machines)
}

fn assembler(world: &mut World, building: Entity) -> Option<Machine> {
    let machine = world.query_one_mut::<&Machine>(building).ok();
    machine.copied().filter(|it| it.building == Assembler)
}

fn occupant(world: &mut World, district: Entity, tile: Tile) -> Result<&mut Option<Entity>> {
    let floor = world.query_one_mut::<&mut Floor>(district)?;
    let line = floor.lines.get_mut(usize::from(tile.line));
    let found = line.and_then(|it| it.get_mut(usize::from(tile.column)));
    found.with_context(|| format!("a district has {LINES} lines of {TILES} tiles, counted from 0"))
}

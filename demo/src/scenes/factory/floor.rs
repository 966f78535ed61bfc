//! Laying out districts, and placing and removing buildings.

use anyhow::{Context, Result};
use hecs_desk::Span;
use hecs_desk::hecs::{Entity, World};
use rand::RngExt;
use rand_pcg::Pcg32;

use super::model::{FactoryEvent, Game, PACKING};
use super::parts::Building::{Assembler, Chest, Inserter, Mine};
use super::parts::*;
use super::switching::{self, Scripted};
use crate::scene::{Loop, get};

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
            for machine in link(sim, district, line, true)? {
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

fn spawn_store(sim: &mut Game, mut store: Store, stock: u8) -> Result<Entity> {
    store.count = stock.min(store.capacity);
    Ok(sim.world_mut().spawn((store, store.for_scripts()?)))
}

pub(super) fn clear(sim: &mut Game, district: Entity, tile: Tile) -> Result<()> {
    let building = occupant(sim.world_mut(), district, tile)?.take();
    let entities = building.map(|it| [hoppers(sim, it), [Some(it), None]].concat());
    Ok((entities.into_iter().flatten().flatten()).try_for_each(|it| sim.despawn(it))?)
}

/// Makes a change to a line, whose scripts are stopped meanwhile.
pub(super) fn rebuild(
    sim: &mut Game,
    main_loop: Loop,
    (district, line): (Entity, u8),
    change: impl FnOnce(&mut Game) -> Result<()>,
) -> Result<()> {
    occupant(sim.world_mut(), district, Tile { line, column: 0 })?;
    let is_scripted = main_loop == Loop::Discrete;
    let tiles = get::<Floor>(sim, district)?.lines[usize::from(line)];
    for building in tiles.into_iter().flatten().filter(|_| is_scripted) {
        Machine::pause(sim, building)?;
        for store in hoppers(sim, building)
            .into_iter()
            .flatten()
            .chain([building])
        {
            switching::copy_count(sim, store);
        }
    }
    let changed = change(sim);
    for machine in link(sim, district, line, false)?
        .into_iter()
        .filter(|_| is_scripted)
    {
        switching::resume_machine(sim, machine)?;
    }
    changed
}

/// Tells each machine of a line which stores are its own, and returns the machines.
///
/// Goods keep their kind unless the line `is_new`. So a machine is cut off from a store whose kind is
/// another, and the line is linked again a little later.
pub(super) fn link(
    sim: &mut Game,
    district: Entity,
    line: u8,
    is_new: bool,
) -> Result<Vec<Entity>> {
    let tiles = get::<Floor>(sim, district)?.lines[usize::from(line)];
    let buildings =
        tiles.map(|tile| Some(get::<Machine>(sim, tile?).map_or(Chest, |it| it.building)));
    for column in 1..TILES {
        if let (Some(Mine | Inserter), Some(Inserter), Some(it)) =
            (buildings[column - 1], buildings[column], tiles[column])
            && hoppers(sim, it)[0].is_none()
        {
            let tray = spawn_store(sim, Store::TRAY, 0)?;
            sim.world_mut().insert_one(it, Hoppers(tray, None))?;
        }
    }
    // What each tile offers to its left and to its right.
    let sides: [_; TILES] =
        std::array::from_fn(|column| match (buildings[column], tiles[column]) {
            (Some(Chest), chest) => [chest; 2],
            (_, tile) => tile.map_or([None; 2], |it| hoppers(sim, it)),
        });
    let inlet = |column: usize| sides.get(column)?[0];
    let (mut machines, mut is_mixed) = (Vec::with_capacity(TILES), false);
    for (column, entity) in tiles.into_iter().enumerate() {
        let stores = match buildings[column] {
            Some(Mine) => [
                None,
                (column..TILES)
                    .find(|&it| buildings[it] != Some(Mine))
                    .and_then(inlet),
            ],
            Some(Inserter) => {
                let left = column.checked_sub(1).and_then(|left| sides[left][1]);
                [left.or(sides[column][0]), inlet(column + 1)]
            }
            Some(Assembler) => sides[column],
            Some(Chest) | None => continue,
        };
        machines.extend(entity);
        is_mixed |= entity.map_or(Ok(false), |it| connect(sim, it, stores, is_new))?;
    }
    if is_mixed {
        (sim.on(district)?).set_after(Span::from_secs(1), FactoryEvent::Relink(line));
    }
    Ok(machines)
}

/// Returns whether the kind of goods keeps the machine from either store.
fn connect(
    sim: &mut Game,
    entity: Entity,
    stores @ [from, to]: [Option<Entity>; 2],
    is_new: bool,
) -> Result<bool> {
    let mut machine = *get::<Machine>(sim, entity)?;
    let takes = from
        .map(|it| get::<Store>(sim, it).map(|it| it.goods))
        .transpose()?;
    let gives = match (machine.building, takes) {
        (_, None) => machine.gives,
        (Assembler, Some(Goods::Ore)) => Goods::Plates,
        (Assembler, _) => Goods::Finished,
        (_, Some(goods)) => goods,
    };
    let can_change = is_new || machine.state == State::Starved || gives == machine.gives;
    (machine.from, machine.to) = (from.filter(|_| can_change), to);
    if can_change {
        machine.gives = gives;
        machine.finishes = machine.building == Assembler && takes == Some(Goods::Plates);
    }
    if let Some(store) = to.map(|it| get::<Store>(sim, it)).transpose()? {
        match is_new || store.count == 0 {
            true => store.goods = machine.gives,
            false => machine.to = to.filter(|_| store.goods == machine.gives),
        }
    }
    *get::<Machine>(sim, entity)? = machine;
    Ok([machine.from, machine.to] != stores)
}

fn hoppers(sim: &mut Game, building: Entity) -> [Option<Entity>; 2] {
    get::<Hoppers>(sim, building).map_or([None; 2], |it| [Some(it.0), it.1])
}

fn occupant(world: &mut World, district: Entity, tile: Tile) -> Result<&mut Option<Entity>> {
    let floor = world.query_one_mut::<&mut Floor>(district)?;
    let line = floor.lines.get_mut(usize::from(tile.line));
    let found = line.and_then(|it| it.get_mut(usize::from(tile.column)));
    found.with_context(|| format!("a district has {LINES} lines of {TILES} tiles, counted from 0"))
}

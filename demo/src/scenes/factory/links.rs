//! Connecting the machines of a line to their stores.

use anyhow::Result;
use hecs_desk::Span;
use hecs_desk::hecs::Entity;

use super::floor::{hoppers, occupant, spawn_store};
use super::model::{FactoryEvent, Game};
use super::parts::Building::{Assembler, Chest, Inserter, Mine};
use super::parts::*;
use super::switching::{self, Scripted};
use crate::scene::{Loop, get};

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
    let buildings = tiles.map(|tile| {
        let machine = sim.world_mut().query_one_mut::<&Machine>(tile?);
        Some(machine.map_or(Chest, |it| it.building))
    });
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
    let finishes = machine.building == Assembler && takes == Some(Goods::Plates);
    let is_same = (gives, finishes) == (machine.gives, machine.finishes);
    let can_change = is_new || machine.state == State::Starved || is_same;
    (machine.from, machine.to) = (from.filter(|_| can_change), to);
    if can_change {
        (machine.gives, machine.finishes) = (gives, finishes);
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

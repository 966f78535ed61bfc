//! What the screen says of a building: what it does, and what it lacks.

use hecs_desk::hecs::{Entity, World};

use super::model::Factory;
use super::parts::Building::{Assembler, Chest, Inserter, Mine};
use super::parts::*;
use super::switching::{self, Scripted};
use crate::scene::Frame;

/// Why no goods can pass on one side of a machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lack {
    /// It needs one of these there.
    Neighbour(&'static str),
    /// The store there is for another kind than the machine has.
    OtherGoods,
}

pub(super) fn buildings(
    world: &World,
    line: &[Option<Entity>; TILES],
) -> [Option<Building>; TILES] {
    line.map(|tile| Some(world.get::<&Machine>(tile?).map_or(Chest, |it| it.building)))
}

/// On its left and on its right. A hopper or a tray that no neighbour can reach is no connection.
pub(super) fn lacks(
    machine: &Machine,
    line: &[Option<Building>; TILES],
    column: usize,
) -> [Option<Lack>; 2] {
    let left = column.checked_sub(1).and_then(|it| line[it]);
    let mut onward = line[column + 1..].iter().copied();
    let right = onward.find(|&it| (machine.building, it) != (Mine, Some(Mine)));
    let source = match (machine.building, left) {
        (Mine, _) => None,
        (Inserter, None) => Some(Lack::Neighbour("a building")),
        (Assembler, None | Some(Assembler | Chest)) => {
            Some(Lack::Neighbour("a mine or an inserter"))
        }
        _ => machine.from.is_none().then_some(Lack::OtherGoods),
    };
    let target = match (machine.building, right.flatten()) {
        (Assembler, right) if right != Some(Inserter) => Some(Lack::Neighbour("an inserter")),
        (_, None | Some(Mine)) => Some(Lack::Neighbour("a chest, an inserter or an assembler")),
        _ => machine.to.is_none().then_some(Lack::OtherGoods),
    };
    [source, target]
}

/// A sentence on the building on a tile, and whether it lacks anything.
pub(super) fn describe(frame: &Frame<'_, Factory>, site: Site) -> Option<(String, bool)> {
    let (world, Site(number, tile)) = (frame.world, site);
    let district = *frame.model.districts.get(number as usize)?;
    let line = frame.get::<Floor>(district)?.lines[usize::from(tile.line)];
    let entity = line[usize::from(tile.column)]?;
    let place = format!("{} in {}", entity.id(), District::name(number));
    let Some(machine) = Machine::read(world.entity(entity).ok()?, frame.now) else {
        let store = switching::read_store(world, frame.model.main_loop, entity)?;
        let words = match store.count {
            0 => "is empty".to_owned(),
            count => format!("holds {count} {}", name(store.goods)),
        };
        return Some((format!("Chest {place} {words}."), false));
    };
    let (district, gives) = (frame.get::<District>(district)?, name(machine.gives));
    let [left, right] = lacks(&machine, &buildings(world, &line), tile.column.into());
    let left = left.map(|lack| match lack {
        Lack::Neighbour(it) => format!("lacks {it} on its left"),
        Lack::OtherGoods => format!("takes no other goods until it has put down its {gives}"),
    });
    let right = right.map(|lack| match lack {
        Lack::Neighbour(it) => format!("lacks {it} on its right"),
        Lack::OtherGoods => format!("lacks a place for {gives}: other goods lie on its right"),
    });
    let lacks = Vec::from_iter(left.into_iter().chain(right));
    let words = match machine.state {
        _ if !lacks.is_empty() => lacks.join(", and "),
        _ if district.frozen => "is frozen".to_owned(),
        _ if district.cut => "has no power".to_owned(),
        State::Working if machine.building == Inserter => format!("moves {gives}"),
        State::Working => format!("makes {gives}"),
        State::Starved => "is starved: it waits for goods".to_owned(),
        State::Blocked => format!("is blocked: it waits for room for {gives}"),
    };
    Some((
        format!("{:?} {place} {words}.", machine.building),
        !lacks.is_empty(),
    ))
}

fn name(goods: Goods) -> &'static str {
    ["ore", "plates", "finished goods"][goods as usize]
}

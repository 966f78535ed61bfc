//! The built-in player. It builds a fixed mix of towers where they see most road, and then upgrades them.

use anyhow::Result;
use hecs_desk::Sim;
use hecs_desk::hecs::{Entity, World};

use super::event::{DefenceEvent, Order};
use super::map::Cell;
use super::rules::Weapon::{self, Crossbow, Frost, Poison};
use super::towers::Tower;
use super::valley::Valley;

const MIX: [Weapon; 9] = [
    Crossbow, Crossbow, Frost, Poison, Crossbow, Crossbow, Poison, Frost, Crossbow,
];

pub(super) fn think(sim: &mut Sim<DefenceEvent>, entity: Entity) -> Result<()> {
    let order = choose(sim.world(), &*sim.world().get::<&Valley>(entity)?);
    if let Some(order) = order {
        sim.send(entity, order);
    }
    Ok(())
}

fn choose(world: &World, valley: &Valley) -> Option<Order> {
    let Some(&weapon) = MIX.get(valley.towers.len()) else {
        return next_upgrade(world, valley);
    };
    if valley.gold >= weapon.basic().worth() {
        best_site(valley, weapon).map(|cell| Order::Build(weapon, cell))
    } else {
        (valley.wave == 0).then_some(Order::Call)
    }
}

/// The oldest of the lowest towers, once there is gold for it.
fn next_upgrade(world: &World, valley: &Valley) -> Option<Order> {
    let offers = valley.towers.iter().filter_map(|&(cell, tower)| {
        let design = world.get::<&Tower>(tower).ok()?.design;
        Some((design.upgrades, design.upgrade_price()?, cell))
    });
    let (_, price, cell) = offers.min_by_key(|offer| offer.0)?;
    (valley.gold >= price).then_some(Order::Upgrade(cell))
}

/// The free tile with most road in range.
fn best_site(valley: &Valley, weapon: Weapon) -> Option<Cell> {
    let map = &valley.map;
    let road = Cell::all().filter(|&cell| map.is_road(cell));
    let road: Vec<_> = road.map(|cell| map.centre(cell)).collect();
    let range = weapon.basic().range();
    let sites = Cell::all().filter(|&cell| valley.is_free(cell));
    sites.max_by_key(|&cell| {
        let site = map.centre(cell);
        let seen = road
            .iter()
            .filter(|tile| tile.distance_squared(site) <= range * range);
        seen.count()
    })
}

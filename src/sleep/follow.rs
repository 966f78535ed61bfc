//! The tree of clocks, and how a change of rate is passed down it.

use hecs::{Entity, World};

use super::behind::{lag_around, lag_of, present, regroup, shift_between};
use super::timing::{Rate, Timing};
use crate::scheduler::Change;
use crate::{Event, Scheduled, Sim};

/// What is left of a leader's `Timing` that hecs has dropped.
pub(super) struct Leaderless {
    pub(super) leader: Option<Entity>,
    pub(super) followers: Vec<Entity>,
}

pub(super) fn timing_of(world: &mut World, entity: Entity) -> Option<&mut Timing> {
    world.query_one_mut::<&mut Timing>(entity).ok()
}

fn list_of(world: &mut World, leader: Entity) -> Option<&mut Vec<Entity>> {
    Some(&mut timing_of(world, leader)?.extras.as_mut()?.followers)
}

/// Calls `each` with those who follow `leader` directly. Those that have gone leave the list, so
/// they are paid for once.
#[inline]
fn for_each_follower<E: Event>(
    sim: &mut Sim<E>,
    leader: Entity,
    mut each: impl FnMut(&mut Sim<E>, Entity),
) {
    let Some(mut list) = list_of(sim.world_mut(), leader).map(std::mem::take) else {
        return;
    };
    let mut kept = 0;
    for place in 0..list.len() {
        let follower = list[place];
        if let Some(timing) = timing_of(sim.world_mut(), follower)
            && (timing.leader, timing.place) == (Some(leader), place as u32)
        {
            (list[kept], timing.place) = (follower, kept as u32);
            kept += 1;
            each(sim, follower);
        }
    }
    list.truncate(kept);
    if let Some(place) = list_of(sim.world_mut(), leader) {
        *place = list;
    }
}

/// Those who follow `leader` directly.
pub(super) fn followers<E: Event>(sim: &mut Sim<E>, leader: Entity) -> Vec<Entity> {
    let mut followers = Vec::new();
    for_each_follower(sim, leader, |_, follower| followers.push(follower));
    followers
}

/// Whether `leader` is `entity`, or follows it at any distance.
///
/// It could not be further below than `entity` has followers. So the walk up from it stops when a walk
/// down from `entity` does, and building a long chain from either end takes linear time.
pub(super) fn leads_to(world: &mut World, leader: Entity, entity: Entity) -> bool {
    let (mut above, mut below) = (Some(leader), vec![(entity, 0)]);
    // An edited save may hold a circle.
    for _ in 0..=2 * u64::from(world.len()) {
        let (Some(upper), Some((lower, place))) = (above, below.pop()) else {
            break;
        };
        if upper == entity {
            return true;
        }
        above = timing_of(world, upper).and_then(|timing| timing.leader);
        if let Some(&follower) = list_of(world, lower).and_then(|list| list.get(place)) {
            below.extend([(lower, place + 1), (follower, 0)]);
        }
    }
    false
}

/// Moves the entity from its leader's list to that of `leader`. Both have a `Timing`.
fn set_leader(world: &mut World, entity: Entity, leader: Option<Entity>) {
    let Some(timing) = timing_of(world, entity) else {
        return;
    };
    if let (Some(old), place) = (timing.leader.take(), timing.place as usize)
        && list_of(world, old).is_some_and(|it| it.get(place) == Some(&entity))
    {
        remove_follower(world, old, place);
    }
    let Some(leader) = leader else { return };
    sweep(world, leader);
    if let Some(followers) = timing_of(world, leader).map(|it| &mut it.extras().followers) {
        followers.push(entity);
        let place = followers.len() as u32 - 1;
        if let Some(timing) = timing_of(world, entity) {
            (timing.leader, timing.place) = (Some(leader), place);
        }
    }
}

fn remove_follower(world: &mut World, leader: Entity, place: usize) {
    let moved = list_of(world, leader).and_then(|followers| {
        followers.swap_remove(place);
        followers.get(place).copied()
    });
    if let Some(moved) = moved.and_then(|moved| timing_of(world, moved))
        && moved.leader == Some(leader)
    {
        moved.place = place as u32;
    }
}

/// Checks the next two places for a follower that was despawned, so that the list
/// cannot grow for ever.
fn sweep(world: &mut World, leader: Entity) {
    for _ in 0..2 {
        let extras = timing_of(world, leader).and_then(|it| it.extras.as_mut());
        let Some(extras) = extras.filter(|it| !it.followers.is_empty()) else {
            return;
        };
        extras.swept = extras.swept.wrapping_add(1) % extras.followers.len() as u32;
        let place = extras.swept as usize;
        let follower = extras.followers[place];
        if !world.contains(follower) {
            remove_follower(world, leader, place);
        }
    }
}

/// Has the entity follow `leader` from now on, or the world. The layers have yet to be informed.
pub(super) fn follow<E: Event>(sim: &mut Sim<E>, entity: Entity, leader: Option<Entity>) {
    let world = sim.world_mut();
    let (old, new) = (lag_around::<E>(world, entity), lag_of::<E>(world, leader));
    set_leader(world, entity, leader);
    if let Some(leader) = leader {
        tie(sim, leader);
    }
    if old != new {
        let (shift, before) = (
            shift_between(sim, &old, &new),
            sim.scheduler().group_times(),
        );
        regroup(sim, entity, shift, &before);
    }
    pass_down(sim, entity);
}

/// Has a leader's `Timing` tell of its dropping.
pub(super) fn tie<E: Event>(sim: &mut Sim<E>, leader: Entity) {
    let (world, scheduler) = sim.parts();
    let extras = timing_of(world, leader).and_then(|timing| timing.extras.as_mut());
    if let Some(extras) = extras.filter(|extras| !extras.tie.is_to(leader)) {
        extras.tie = scheduler.tie(leader);
    }
}

/// Takes up a `Timing` or a `Scheduled` that came to the entity through hecs.
pub(super) fn adopt<E: Event>(sim: &mut Sim<E>, entity: Entity) {
    let world = sim.world_mut();
    let found = timing_of(world, entity).and_then(|it| Some((it.leader?, it.place as usize)));
    if let Some((leader, place)) = found
        && list_of(world, leader).is_none_or(|list| list.get(place) != Some(&entity))
    {
        let leader = Some(leader).filter(|&it| !leads_to(world, it, entity));
        set_leader(world, entity, leader);
    }
    tie(sim, entity);
    super::behind::refresh(sim, entity);
    pass_down(sim, entity);
}

/// Before a despawn: returns what the entity's followers need. Its own entry in its leader's list is
/// left to the sweep, as after a despawn through hecs, so that both leave the same order.
pub(super) fn take_out(world: &mut World, entity: Entity) -> Option<Leaderless> {
    let leader = timing_of(world, entity)?.leader;
    let followers = std::mem::take(list_of(world, entity)?);
    Some(Leaderless { leader, followers })
}

/// The followers of `gone` go on to follow `leader`.
pub(super) fn hand_over<E: Event>(
    sim: &mut Sim<E>,
    gone: Entity,
    followers: &[Entity],
    leader: Option<Entity>,
) {
    for &follower in followers {
        if timing_of(sim.world_mut(), follower).is_some_and(|it| it.leader == Some(gone)) {
            follow(sim, follower, leader);
        }
    }
}

/// `set_rate` for an entity that has a [`Timing`]. False if it has none.
pub(crate) fn set_own_rate<E: Event>(sim: &mut Sim<E>, entity: Entity, rate: f64) -> bool {
    let Some(timing) = timing_of(sim.world_mut(), entity) else {
        return false;
    };
    timing.own = Rate(rate.abs());
    if timing.stage().is_some() {
        let is_inside = (sim.scheduler().group_times().iter()).any(|it| it.0 == entity);
        let time = time_around(sim, entity);
        if let Some(behind) = timing_of(sim.world_mut(), entity).and_then(Timing::behind_mut) {
            match is_inside {
                true => behind.own.rate = Rate(rate.abs()),
                false => behind.own.change_at(time, Rate(rate.abs())),
            }
        }
    }
    pass_down(sim, entity);
    true
}

/// The present around the group that the entity leads. Its next change of rate is to be aimed anew.
fn time_around<E: Event>(sim: &mut Sim<E>, leader: Entity) -> crate::Time {
    let around = lag_around::<E>(sim.world_mut(), leader);
    sim.parts().1.sim_state().note(Change::Rate(leader));
    present(sim, &around)
}

/// The rate of the clock that the entity follows.
pub(super) fn rate_above(world: &mut World, entity: Entity) -> Rate {
    let leader = timing_of(world, entity).and_then(|timing| timing.leader);
    let above = leader.and_then(|leader| timing_of(world, leader));
    above.map_or(Rate::ONE, |leader| leader.rate)
}

/// Works out the rate of `root` again, and those of all who follow it. The layers have yet to be
/// informed.
pub(super) fn pass_down<E: Event>(sim: &mut Sim<E>, root: Entity) {
    let above = rate_above(sim.world_mut(), root);
    let mut changed = Vec::from_iter(update(sim, root, above));
    while let Some((leader, above)) = changed.pop() {
        for_each_follower(sim, leader, |sim, follower| {
            // An edited save may hold a circle.
            if follower != root {
                changed.extend(update(sim, follower, above));
            }
        });
    }
}

/// Sets one clock, whose leader runs at `above`. Returns the entity and its rate, if it has followers
/// that must hear of that.
fn update<E: Event>(sim: &mut Sim<E>, entity: Entity, above: Rate) -> Option<(Entity, Rate)> {
    let (world, scheduler) = sim.parts();
    let found = world.query_one_mut::<(&mut Timing, Option<&mut Scheduled<E>>)>(entity);
    let (timing, scheduled) = found.ok()?;
    let (given, is_news) = match timing.behind_mut() {
        Some(behind) => (
            [behind.own.rate, behind.above.rate],
            behind.above.last() != above,
        ),
        None => ([timing.own, above], false),
    };
    let mut rate = Rate::product(timing.slows().map(|(factor, _)| Rate(factor)).chain(given));
    if let Some(drive) = timing.extras.as_mut().and_then(|it| it.drive.as_mut()) {
        // At a share of 0 the clock does not change, but the flow must hear.
        if std::mem::replace(&mut drive.before, rate.0) != rate.0 {
            scheduler.sim_state().note(Change::Rate(entity));
        }
        rate.0 *= drive.share;
    }
    // One whose `Scheduled` is out of the world is brought up to date when that is put back.
    if let Some(scheduled) = scheduled {
        scheduler
            .on_component(entity, scheduled)
            .change_clock(rate.0);
    }
    let changed = std::mem::replace(&mut timing.rate, rate) != rate && timing.extras.is_some();
    if is_news {
        let time = time_around(sim, entity);
        (timing_of(sim.world_mut(), entity)?.behind_mut()?.above).change_at(time, above);
    }
    changed.then_some((entity, rate))
}

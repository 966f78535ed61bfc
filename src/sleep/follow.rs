//! The tree of clocks, and how a change of rate is passed down it.

use hecs::{Entity, World};

use super::timing::{Rate, Timing};
use crate::scale::multiply;
use crate::scheduled::{Clock, MAX_RATE};
use crate::scheduler::Change;
use crate::{Error, Event, Scheduled, Sim};

fn timing_of(world: &mut World, entity: Entity) -> Option<&mut Timing> {
    world.query_one_mut::<&mut Timing>(entity).ok()
}

fn followers_of(world: &mut World, leader: Entity) -> Option<&mut Vec<Entity>> {
    Some(&mut timing_of(world, leader)?.extras.as_mut()?.followers)
}

/// Whether `leader` is `entity`, or follows it at any distance.
pub(super) fn leads_to(world: &mut World, leader: Entity, entity: Entity) -> bool {
    // An edited save may hold a circle, so the walk is bounded.
    let most = world.len() as usize;
    let leaders = std::iter::successors(Some(leader), |&it| timing_of(world, it)?.leader);
    leaders.take(most).any(|it| it == entity)
}

/// Moves the entity from its leader's list to that of `leader`. Both have a `Timing`.
pub(super) fn set_leader(world: &mut World, entity: Entity, leader: Option<Entity>) {
    let Some(timing) = timing_of(world, entity) else {
        return;
    };
    if let (Some(old), place) = (timing.leader.take(), timing.place as usize)
        && followers_of(world, old).is_some_and(|it| it.get(place) == Some(&entity))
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
    let moved = followers_of(world, leader).and_then(|followers| {
        followers.swap_remove(place);
        followers.get(place).copied()
    });
    if let Some(moved) = moved.and_then(|moved| timing_of(world, moved))
        && moved.leader == Some(leader)
    {
        moved.place = place as u32;
    }
}

/// Checks the next two places for a follower that was despawned without a word, so that the list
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

/// Before a despawn. The entity's followers go on to follow the clock that it followed.
pub(super) fn hand_over_followers<E: Event>(sim: &mut Sim<E>, entity: Entity) -> Result<(), Error> {
    let world = sim.world_mut();
    let Some(leader) = timing_of(world, entity).map(|timing| timing.leader) else {
        return Ok(());
    };
    set_leader(world, entity, None);
    let followers = followers_of(world, entity).map(std::mem::take);
    for follower in followers.unwrap_or_default() {
        if timing_of(sim.world_mut(), follower).is_some_and(|it| it.leader == Some(entity)) {
            set_leader(sim.world_mut(), follower, leader);
            pass_down(sim, follower, 0);
        }
    }
    sim.inform_layers()
}

/// `set_rate` for an entity that has a [`Timing`]. False if it has none.
pub(crate) fn set_own_rate<E: Event>(sim: &mut Sim<E>, entity: Entity, rate: f64) -> bool {
    let Some(timing) = timing_of(sim.world_mut(), entity) else {
        return false;
    };
    timing.own = Rate(rate.abs());
    pass_down(sim, entity, 0);
    true
}

/// Works out the rate of `root` again, and those of all who follow it. Its clock also jumps `skip`
/// ticks ahead, and theirs in proportion. The layers have yet to be informed.
pub(crate) fn pass_down<E: Event>(sim: &mut Sim<E>, root: Entity, skip: u64) {
    let world = sim.world_mut();
    let leader = timing_of(world, root).and_then(|timing| timing.leader);
    let above = leader.and_then(|leader| timing_of(world, leader));
    let above = above.map_or(Rate::ONE, |leader| leader.rate);

    let mut changed = Vec::from_iter(update(sim, root, above, |_| skip));
    while let Some((leader, above, skip)) = changed.pop() {
        let followers = followers_of(sim.world_mut(), leader).map(std::mem::take);
        for (place, &follower) in (0..).zip(followers.iter().flatten()) {
            let follows = |it: &mut Timing| (it.leader, it.place) == (Some(leader), place);
            if follower != root && timing_of(sim.world_mut(), follower).is_some_and(follows) {
                let in_proportion = |factor: Rate| multiply(skip, factor.0) as u64;
                changed.extend(update(sim, follower, above, in_proportion));
            }
        }
        if let Some((list, followers)) = followers_of(sim.world_mut(), leader).zip(followers) {
            *list = followers;
        }
    }
}

/// Sets one clock, whose leader runs at `above`. `skip` is given how much faster than its leader a
/// clock runs. Returns the entity, its rate and its jump, if it has followers that must hear of them.
fn update<E: Event>(
    sim: &mut Sim<E>,
    entity: Entity,
    above: Rate,
    skip: impl Fn(Rate) -> u64,
) -> Option<(Entity, Rate, u64)> {
    let (now, (world, scheduler)) = (sim.now(), sim.parts());
    let found = world.query_one_mut::<(&mut Timing, Option<&mut Scheduled<E>>)>(entity);
    let (timing, scheduled) = found.ok()?;
    let skip = |factor: Rate| skip(factor).min(MAX_RATE.into());
    let with = |others: [Rate; 2]| {
        let slows = timing.slows().map(|(factor, _)| Rate(factor));
        Rate::product(slows.chain([timing.own]).chain(others))
    };
    let speed = timing.lag().map_or(Rate::ONE, |lag| lag.speed);
    let (rate, jump) = (with([speed, above]), skip(with([speed, Rate::ONE])));
    let (usual, usual_jump) = (with([Rate::ONE, above]), skip(with([Rate::ONE; 2])));

    if let Some(lag) = timing.extras.as_mut().and_then(|it| it.lag.as_mut()) {
        lag.unfrozen = Clock::from_now(usual.0, now, lag.unfrozen.read(now), usual_jump);
    }
    // One whose `Scheduled` is out of the world is brought up to date when that is put back.
    if let Some(scheduled) = scheduled {
        if scheduled.rate() != rate.0 || jump > 0 {
            scheduler
                .on_component(entity, scheduled)
                .change_clock(rate.0, jump);
        } else if timing.lag().is_some() {
            // The end of its catching up may have moved even so.
            scheduler.hosting().note(Change::Rate(entity));
        }
    }
    let changed = std::mem::replace(&mut timing.rate, rate) != rate || jump > 0;
    (changed && timing.extras.is_some()).then_some((entity, rate, jump))
}

//! Freezing a group of clocks, and what its leader keeps until it has caught up.

use std::collections::VecDeque;

use hashbrown::HashSet;
use hecs::{Entity, World};

use super::Levels;
use super::follow::{followers, pass_down, rate_above, timing_of};
use super::timing::{Rate, Timing};
use super::unloaded::Unloaded;
use crate::scheduled::{Lag, MAX_RATE, Progress, Shift, Stage};
use crate::scheduler::Change;
use crate::{Event, Scheduled, Sim, Span, Time};

/// A longer list of rates is thinned out, so that a group may stay frozen for ever.
const MOST_RATES: usize = 4096;

/// What the leader of a group has while that is frozen or catching up.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Behind {
    pub(super) stage: Stage,
    /// The leader's own rate, and that of the clock that it follows.
    pub(super) own: Delayed,
    pub(super) above: Delayed,
}

/// A rate that is set from outside the group. Each change counts once the group has come to its time.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Delayed {
    pub(super) rate: Rate,
    later: VecDeque<(Time, Rate)>,
}

impl Delayed {
    fn new(rate: Rate) -> Self {
        let later = VecDeque::new();
        Self { rate, later }
    }

    pub(super) fn last(&self) -> Rate {
        self.later.back().map_or(self.rate, |&(_, rate)| rate)
    }

    pub(super) fn next_change(&self) -> Option<Time> {
        Some(self.later.front()?.0)
    }

    pub(super) fn change_at(&mut self, time: Time, rate: Rate) {
        if self.later.back().is_some_and(|last| last.0 >= time) {
            self.later.pop_back();
        }
        self.later.push_back((time, rate));
        if self.later.len() > MOST_RATES {
            self.thin_out();
        }
    }

    pub(super) fn come_to(&mut self, time: Time) {
        while let Some(&(_, rate)) = self.later.front().filter(|next| next.0 <= time) {
            self.rate = rate;
            self.later.pop_front();
        }
    }

    /// Puts the mean of each two rates in their place, so that the clock comes out the same.
    fn thin_out(&mut self) {
        let old = Vec::from(std::mem::take(&mut self.later));
        let mut rest = old.as_slice();
        while let [(start, first), (middle, second), (end, _), ..] = *rest {
            let mean = second.0 + (first.0 - second.0) * (middle - start).ratio(end - start);
            self.later
                .push_back((start, Rate::product([Rate(mean.abs())])));
            rest = &rest[2..];
        }
        self.later.extend(rest);
    }
}

/// The move from the present of one lag to that of another.
pub(super) fn shift_between<E: Event>(sim: &Sim<E>, old: &Lag, new: &Lag) -> Shift {
    Shift::new(present(sim, old), present(sim, new))
}

pub(super) fn present<E: Event>(sim: &Sim<E>, lag: &Lag) -> Time {
    lag.present(u16::MAX, sim.now(), &sim.scheduler().group_times())
}

/// The groups that the entity is in. Its `Scheduled` has them, unless that is out of the world.
pub(super) fn lag_of<E: Event>(world: &mut World, entity: Option<Entity>) -> Lag {
    let (mut next, mut stages, mut outer) = (entity, Vec::new(), Lag::NONE);
    // An edited save may hold a circle, so the walk is bounded.
    for _ in 0..world.len() {
        let Some(entity) = next else { break };
        if let Ok(scheduled) = world.query_one_mut::<Loaded<&Scheduled<E>>>(entity) {
            outer = scheduled.lag().clone();
            break;
        }
        let timing = timing_of(world, entity);
        stages.extend(timing.as_deref().and_then(Timing::stage));
        next = timing.and_then(|timing| timing.leader);
    }
    (stages.into_iter().rev()).fold(outer, |lag, stage| lag.and(Some(stage)))
}

pub(crate) type Loaded<Q> = hecs::Without<Q, &'static Unloaded>;

/// The groups around the entity, without the one that it leads itself.
pub(super) fn lag_around<E: Event>(world: &mut World, entity: Entity) -> Lag {
    let lag = lag_of::<E>(world, Some(entity));
    match lag.stages().split_last() {
        Some((last, outer)) if last.leader == entity => Lag::new(outer.to_vec()),
        _ => lag,
    }
}

fn lag_of_leader<E: Event>(world: &mut World, entity: Entity) -> Lag {
    let leader = timing_of(world, entity).and_then(|timing| timing.leader);
    lag_of::<E>(world, leader)
}

/// Has the group that `leader` leads go on from its present in this way. It has a `Timing`.
pub(super) fn set_progress<E: Event>(sim: &mut Sim<E>, leader: Entity, mut progress: Progress) {
    if progress == Progress::AtOnce && needs_time(sim, leader) {
        progress = Progress::Speed(MAX_RATE.into());
    }
    let (around, before) = (
        lag_of_leader::<E>(sim.world_mut(), leader),
        sim.scheduler().group_times(),
    );
    let (since, above) = (present(sim, &around), rate_above(sim.world_mut(), leader));
    let Some(timing) = timing_of(sim.world_mut(), leader) else {
        return;
    };
    let reached = timing
        .stage()
        .map_or(since, |old| old.present(since, &before));
    if progress == Progress::Frozen && timing.is_frozen() {
        return;
    }
    let stage = Stage {
        leader,
        since,
        reached,
        progress,
    };
    let (own, above) = (Delayed::new(timing.own), Delayed::new(above));
    let fresh = || Box::new(Behind { stage, own, above });
    timing.extras().behind.get_or_insert_with(fresh).stage = stage;
    if progress == Progress::AtOnce && !before.iter().any(|it| it.0 == leader) {
        // For the rest of the present handler, the group has yet to start.
        let times = [before.as_slice(), &[(leader, reached)]].concat();
        sim.parts().1.set_group_times(times);
    }
    regroup(sim, leader, Shift::default(), &before);
}

/// Whether a layer moves any of the group by its rate, which it cannot do in no time.
fn needs_time<E: Event>(sim: &mut Sim<E>, leader: Entity) -> bool {
    let mut waiting = vec![leader];
    while let Some(entity) = waiting.pop() {
        if sim.moves_by_rate(entity) {
            return true;
        }
        waiting.extend(
            followers(sim, entity)
                .into_iter()
                .filter(|&it| it != leader),
        );
    }
    false
}

/// Has the group that `leader` leads run with the time around it again. What it is behind is lost.
pub(super) fn rejoin<E: Event>(sim: &mut Sim<E>, leader: Entity) {
    let (around, before) = (
        lag_of_leader::<E>(sim.world_mut(), leader),
        sim.scheduler().group_times(),
    );
    let timing = timing_of(sim.world_mut(), leader);
    let Some(behind) = timing.and_then(|it| it.extras.as_mut()?.behind.take()) else {
        return;
    };
    let shift = shift_between(sim, &around.and(Some(behind.stage)), &around);
    let others = before.iter().filter(|it| it.0 != leader);
    sim.parts().1.set_group_times(others.copied().collect());
    regroup(sim, leader, shift, &before);
    pass_down(sim, leader);
}

/// Gives `top`, and all who follow it, the lag that they now have. The layers have yet to be informed.
///
/// `shift` is how far the time around them has moved, and `before` has the group times until now.
pub(super) fn regroup<E: Event>(
    sim: &mut Sim<E>,
    top: Entity,
    shift: Shift,
    before: &[(Entity, Time)],
) {
    let mut group_times = sim.scheduler().group_times();
    let (mut waiting, mut members) = (
        vec![(top, lag_of_leader::<E>(sim.world_mut(), top))],
        Vec::new(),
    );
    while let Some((entity, around)) = waiting.pop() {
        if let Ok(levels) = sim.world_mut().query_one_mut::<&mut Levels<E>>(entity) {
            levels.iter_mut().for_each(|level| level.shift(shift));
        }
        let extras =
            timing_of(sim.world_mut(), entity).and_then(|timing| timing.extras.as_deref_mut());
        let mut lag = around;
        if let Some(extras) = extras {
            (extras.slows.iter_mut()).for_each(|(_, end)| shift.apply(end));
            if let Some(Behind { stage, own, above }) = extras.behind.as_deref_mut() {
                let changes = own
                    .later
                    .iter_mut()
                    .chain(&mut above.later)
                    .map(|it| &mut it.0);
                let in_hand = group_times.iter_mut().filter(|it| it.0 == entity);
                (changes.chain(in_hand.map(|it| &mut it.1)))
                    .chain([&mut stage.since, &mut stage.reached])
                    .for_each(|time| shift.apply(time));
                lag = lag.and(Some(*stage));
            }
            let followers = followers(sim, entity).into_iter().filter(|&it| it != top);
            waiting.extend(followers.rev().map(|it| (it, lag.clone())));
        }
        members.push((entity, lag));
    }
    let (world, scheduler) = sim.parts();
    scheduler.set_group_times(group_times);

    let inside: HashSet<Entity> = members.iter().map(|member| member.0).collect();
    let is_member = |sender: Entity| inside.contains(&sender) || !world.contains(sender);
    for (entity, lag) in members {
        // One whose `Scheduled` is out of the world is brought up to date when that is put back.
        if let Ok(scheduled) = world.query_one::<Loaded<&mut Scheduled<E>>>(entity).get() {
            (scheduler.on_component(entity, scheduled)).set_lag(lag, before, is_member);
        }
    }
    // The end of its catching up may have moved.
    scheduler.sim_state().note(Change::Rate(top));
}

/// Gives one entity the lag that it should have, as when its `Scheduled` has been away.
pub(super) fn refresh<E: Event>(sim: &mut Sim<E>, entity: Entity) {
    let (before, (world, scheduler)) = (sim.scheduler().group_times(), sim.parts());
    let stage = timing_of(world, entity)
        .and_then(Timing::behind_mut)
        .map(|behind| {
            // A clone of a leader leads a group of its own.
            behind.stage.leader = entity;
            behind.stage
        });
    let lag = lag_of_leader::<E>(world, entity).and(stage);
    if let Ok(scheduled) = world.query_one_mut::<&mut Scheduled<E>>(entity) {
        (scheduler.on_component(entity, scheduled)).set_lag(lag, &before, |it| it == entity);
    }
}

/// Version 1 of `Timing` stopped or hurried each clock by its rate, and kept the leader's clock as it
/// would have been. This turns the difference of the two into a stage.
pub(super) fn upgrade<E: Event>(sim: &mut Sim<E>, leaders: Vec<Entity>) {
    let now = sim.now();
    let mut groups = Vec::new();
    for leader in leaders {
        let world = sim.world_mut();
        let above = std::iter::successors(Some(leader), |&it| timing_of(world, it)?.leader);
        let depth = above.take(u16::MAX.into()).count();
        let found = world.query_one_mut::<(&mut Timing, Option<&Scheduled<E>>)>(leader);
        if let Ok((timing, scheduled)) = found
            && let Some(old) = timing.extras().old_lag.take()
        {
            let lost = scheduled.map(|it| old.unfrozen.read(now).since(it.own_time(now)));
            groups.push((depth, leader, lost.unwrap_or(Span::ZERO), old.speed));
        }
    }
    groups.sort_by_key(|group| group.0);
    groups.iter().for_each(|group| pass_down(sim, group.1));
    for (_, leader, lost, Rate(speed)) in groups {
        set_progress(sim, leader, Progress::Frozen);
        if let Some(timing) = timing_of(sim.world_mut(), leader)
            && let rate = Some(timing.rate.0)
                .filter(|&rate| rate > 0.0)
                .unwrap_or(1.0)
            && let Some(Behind { stage, .. }) = timing.extras().behind.as_deref_mut()
        {
            let lost = crate::scale::divide(lost.ticks().into(), rate);
            stage.reached = Time::from_ticks(stage.since.ticks().saturating_sub(lost));
            if speed > 1.0 {
                stage.progress = Progress::Speed(speed);
            }
        }
        regroup(sim, leader, Shift::default(), &[]);
    }
}

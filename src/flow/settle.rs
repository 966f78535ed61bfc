//! Solving what is stale, and giving the result to the levels, the flows and the clocks that they drive.

use hashbrown::HashMap;
use hecs::Entity;

use super::gather::{Part, gather, level_pace};
use super::layer::Flows;
use super::{FlowEvent, Flowing, Reason};
use crate::sleep::{Joint, Level, Levels, Loaded, Side, drive};
use crate::{Error, Nests, Scheduled, Sim, Span, Time, Timers};

/// A level that comes to a limit so many times, each within `SOON` of the last, is pinned.
const MOST_ARRIVALS: u8 = 8;
const SOON: Span = Span::from_millis(100);
/// A driven clock may change the rates of other flows, and so the share that drives it.
const MOST_ROUNDS: u32 = 100;

/// Whether the level counts as being at this limit, so that a swing that is too quick to follow ends.
pub(super) fn is_pinned(joint: &Joint, side: Side, present: Time) -> bool {
    joint.arrivals[side as usize] >= MOST_ARRIVALS && present - joint.arrived <= SOON
}

/// Marks the entity's levels whose time has come.
pub(super) fn arrive<E: Nests<FlowEvent>>(sim: &mut Sim<E>, entity: Entity) {
    let Ok((mut timers, levels)) = sim.on_query::<&mut Levels<E>>(entity) else {
        return;
    };
    let present = timers.present();
    let mut has_any = false;
    for level in levels.iter_mut().filter(|it| due(it) <= present) {
        let Some(joint) = &mut level.joint else {
            continue;
        };
        if present - joint.arrived > SOON {
            joint.arrivals = [0; 2];
        }
        let count = &mut joint.arrivals[Side::ahead(joint.gain) as usize];
        (*count, joint.arrived, joint.is_stale) = (count.saturating_add(1), present, true);
        has_any = true;
    }
    if !has_any {
        aim(&mut timers, levels);
    } else if let Some(flows) = sim.layer_mut::<Flows>() {
        flows.stale.push(entity);
    }
}

/// When the level needs a new solution.
fn due<E>(level: &Level<E>) -> Time {
    let rough = level.joint.as_ref().filter(|it| it.is_rough);
    level
        .arrival()
        .min(rough.map_or(Time::NEVER, |it| it.arrived + SOON))
}

fn aim<E: Nests<FlowEvent>>(timers: &mut Timers<'_, E>, levels: &Levels<E>) {
    match levels.iter().map(due).min() {
        None | Some(Time::NEVER) => _ = timers.cancel(FlowEvent::Limit),
        Some(time) => timers.keep_at(time, FlowEvent::Limit.into()),
    }
}

/// [`settle`], with any error of another layer's since the last call.
pub(super) fn finish<E: Nests<FlowEvent>>(sim: &mut Sim<E>) -> Result<(), Error> {
    settle(sim);
    (sim.layer_mut::<Flows>().and_then(|it| it.error.take())).map_or(Ok(()), Err)
}

pub(super) fn settle<E: Nests<FlowEvent>>(sim: &mut Sim<E>) {
    let (mut announcers, mut tries, mut result) = (Vec::new(), HashMap::new(), Ok(()));
    for round in 0.. {
        result = result.and(sim.inform_layers());
        let Some(flows) = sim.layer_mut::<Flows>() else {
            return;
        };
        let stale = std::mem::take(&mut flows.stale);
        let is_disturbed = std::mem::take(&mut flows.is_disturbed) && round == 0;
        if stale.is_empty() {
            flows.error = flows.error.take().or(result.err());
            break;
        }
        let mut part = gather::<E>(sim.world(), sim.now(), &stale, is_disturbed);
        let is_exact = part.network.solve();
        set_levels(sim, &part, is_exact, is_disturbed);
        for number in (0..part.flows.len()).filter(|&it| part.flows[it].is_reached) {
            let tries = (round < MOST_ROUNDS).then_some(&mut tries);
            result = result.and(set_flow(sim, &part, number, tries, &mut announcers));
        }
    }
    for entity in announcers {
        if let Ok(it) = sim.world.query_one_mut::<&mut Flowing>(entity)
            && it.has_started != (it.share > 0.0)
        {
            it.has_started = !it.has_started;
            let news = if it.has_started {
                FlowEvent::Started
            } else {
                FlowEvent::Stopped
            };
            sim.tell(entity, news);
        }
    }
}

fn set_levels<E: Nests<FlowEvent>>(
    sim: &mut Sim<E>,
    part: &Part,
    is_exact: bool,
    is_disturbed: bool,
) {
    for (number, found) in part.levels.iter().enumerate() {
        let Ok((mut timers, levels)) = sim.on_query::<Loaded<&mut Levels<E>>>(found.entity) else {
            continue;
        };
        let Some(level) = levels.iter_mut().nth(found.index) else {
            continue;
        };
        level.set_gain(&mut timers, part.network.gain(number));
        let (pace, node) = (
            level_pace(level, timers.scheduled()),
            &part.network.nodes[number],
        );
        if let Some(joint) = &mut level.joint {
            (joint.ration, joint.pace, joint.is_stale) = (node.ration, pace, false);
            joint.is_rough = !is_exact && (node.is_pipe || node.is_at.contains(&true));
            if joint.is_rough {
                joint.arrived = timers.present();
            }
            if is_disturbed {
                joint.arrivals = [0; 2];
            }
            let (mut left, mut places) = (found.left.iter().peekable(), 0..);
            joint.flows.retain(|_| {
                places
                    .next()
                    .is_some_and(|it| left.next_if_eq(&&it).is_none())
            });
        }
        aim(&mut timers, levels);
    }
}

/// The factors that a flow has given its clock in one settling, each with how far its share then was from that.
type Tries = HashMap<Entity, Vec<(f64, f64)>>;

fn set_flow<E: Nests<FlowEvent>>(
    sim: &mut Sim<E>,
    part: &Part,
    number: usize,
    tries: Option<&mut Tries>,
    announcers: &mut Vec<Entity>,
) -> Result<(), Error> {
    let (found, link, now) = (&part.flows[number], &part.network.links[number], sim.now());
    let Ok((flowing, scheduled)) = sim
        .world
        .query_one_mut::<Loaded<(&mut Flowing, &Scheduled<E>)>>(found.entity)
    else {
        return Ok(());
    };
    let holder =
        part.network
            .limit(number, None)
            .1
            .map(|port| match Side::ahead(link.ports[port].1) {
                Side::Empty => (found.ports[port], Reason::Empty),
                Side::Full => (found.ports[port], Reason::Full),
            });
    (flowing.holder, flowing.pace, flowing.is_stale) =
        (found.stopped_by.or(holder), found.pace, false);
    announcers.extend(flowing.flow.announces.then_some(found.entity));
    let old = flowing.driven;
    let driven = match tries.filter(|_| flowing.flow.drives_clock && link.share != old) {
        Some(tries) => next_try(tries.entry(found.entity).or_default(), old, link.share),
        None => old,
    };
    flowing.go_on(scheduled, now, link.share, driven);
    match driven == old {
        true => Ok(()),
        false => drive(sim, found.entity, Some(driven)),
    }
}

/// The share itself, unless that keeps moving with the clock: then the point between at which the two would meet.
fn next_try(tries: &mut Vec<(f64, f64)>, driven: f64, share: f64) -> f64 {
    let gap = share - driven;
    tries.push((driven, gap));
    match tries[..] {
        [_, _, ..] if gap.abs() <= 1e-13 * share => driven,
        [_, .., (last, last_gap), _] => match (driven - last) / (last_gap - gap) {
            part if part > 0.0 && part < 1.0 => driven + gap * part,
            _ => share,
        },
        _ => share,
    }
}

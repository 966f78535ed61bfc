//! How flows hear of limits, jumps, rates, despawns and rewinds.

use hecs::{Entity, Or};

use super::gather::{flow_pace, level_pace};
use super::settle::{arrive, finish};
use super::{Flow, Flowing};
use crate::scheduler::Change;
use crate::sim::{Dropped, OwnHooks};
use crate::sleep::{Levels, Orphans, Timing, drive};
use crate::{Error, Event, Fired, Layer, Nests, Scheduled, Sim};

pub(super) const ADD: &str = "sim.add(flow::layer())";

/// Nest this in a game's event type. The game hears only of the flows that [announce](Flow::announces).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum FlowEvent {
    /// News: the share of the entity's flow has risen from 0.
    Started,
    /// News: it has fallen to 0.
    Stopped,
    /// One of the entity's levels has become empty or full. The [`layer()`] handles this.
    Limit,
}

impl Event for FlowEvent {
    type Kind = Self;

    fn kind(&self) -> Self {
        *self
    }

    /// The other events of the instant see the new shares.
    fn priority(&self) -> i8 {
        i8::MAX
    }
}

/// The layer for flows, for [`Sim::add`].
pub fn layer<E: Nests<FlowEvent>>() -> impl Layer<E> {
    Flows::default()
}

/// What is yet to be solved.
#[derive(Default)]
pub(super) struct Flows {
    /// The entities whose flow or levels may be stale.
    pub(super) stale: Vec<Entity>,
    /// Something else has changed than that a level has come to a limit.
    pub(super) is_disturbed: bool,
    /// What another layer has said to a change of rate. The next step returns it.
    pub(super) error: Option<Error>,
}

impl<E: Nests<FlowEvent>> Layer<E> for Flows {
    const WATCHES: bool = false;

    fn name() -> &'static str {
        "hecs_desk::flow"
    }

    fn added(sim: &mut Sim<E>) {
        sim.set_own_hooks::<Self>(OwnHooks {
            dropped,
            adopted,
            moves_by_rate: crosses_groups,
            changed: Some(changed),
            ..OwnHooks::NONE
        });
        take_up(sim);
    }

    fn takes(event: &E) -> bool {
        event.nested() == Some(&FlowEvent::Limit)
    }

    fn handle(sim: &mut Sim<E>, fired: Fired<E>) -> Result<(), Error> {
        arrive(sim, fired.entity);
        finish(sim)
    }

    fn despawning(sim: &mut Sim<E>, entity: Entity) -> Result<(), Error> {
        if let Ok(flowing) = sim.world.query_one_mut::<&mut Flowing>(entity) {
            let flow = std::mem::take(&mut flowing.flow);
            detach(sim, &flow);
        }
        if let Ok(levels) = sim.world.query_one_mut::<&Levels<E>>(entity) {
            let orphans = Vec::from_iter(levels.iter().flat_map(|it| it.flows()).copied());
            orphans.into_iter().for_each(|flow| attach(sim, flow));
        }
        Ok(())
    }

    fn rewound(sim: &mut Sim<E>) -> Result<(), Error> {
        sim.layer_mut::<Self>().map(std::mem::take);
        take_up(sim);
        Ok(())
    }
}

/// Has the entity's stale flow or levels solved before time moves on.
pub(super) fn touch<E: Nests<FlowEvent>>(sim: &mut Sim<E>, entity: Entity) {
    if let Some(flows) = sim.layer_mut::<Flows>() {
        flows.stale.push(entity);
        flows.is_disturbed = true;
        sim.defer(finish);
    }
}

/// Has each of its levels list the entity's flow.
pub(super) fn attach<E: Nests<FlowEvent>>(sim: &mut Sim<E>, entity: Entity) {
    let (world, scheduler) = sim.parts();
    let Ok(flowing) = world.query_one_mut::<&mut Flowing>(entity) else {
        return;
    };
    (flowing.tie, flowing.is_stale) = (scheduler.tie(entity), true);
    let mut ports = std::mem::take(&mut flowing.flow.ports);
    for port in ports.iter_mut().filter(|it| !it.is_gone) {
        let levels = sim.world.query_one_mut::<&Levels<E>>(port.entity);
        port.is_gone =
            !levels.is_ok_and(|it| it.get(&port.level).is_some()) || sim.is_despawning(port.entity);
        let tie = (!port.is_gone).then(|| sim.scheduler.tie(port.entity));
        if let Some((tie, mut level)) = tie.zip(sim.level(port.entity, &port.level).ok()) {
            level.join(entity, tie);
        }
    }
    if let Ok(flowing) = sim.world.query_one_mut::<&mut Flowing>(entity) {
        flowing.flow.ports = ports;
    }
    touch(sim, entity);
}

/// Has the levels of a flow that has ended solved again.
pub(super) fn detach<E: Nests<FlowEvent>>(sim: &mut Sim<E>, flow: &Flow) {
    for port in &flow.ports {
        if let Ok(levels) = sim.world.query_one_mut::<&mut Levels<E>>(port.entity) {
            let level = levels.iter_mut().filter(|it| it.name() == port.level);
            (level.filter_map(|it| it.joint.as_mut())).for_each(|it| it.is_stale = true);
            touch(sim, port.entity);
        }
    }
}

fn dropped<E: Nests<FlowEvent>>(
    sim: &mut Sim<E>,
    entity: Entity,
    dropped: &Dropped,
) -> Result<(), Error> {
    for flow in dropped.get::<Flow>(entity) {
        detach(sim, flow);
        if flow.drives_clock && sim.world.contains(entity) {
            drive(sim, entity, None)?;
        }
    }
    let orphans = dropped.get::<Orphans>(entity).flat_map(|it| &it.0);
    orphans.for_each(|&flow| attach(sim, flow));
    Ok(())
}

fn adopted<E: Nests<FlowEvent>>(sim: &mut Sim<E>, entity: Entity) -> Result<(), Error> {
    let (world, scheduler) = sim.parts();
    if let Ok(levels) = world.query_one_mut::<&mut Levels<E>>(entity) {
        for joint in levels.iter_mut().filter_map(|it| it.joint.as_mut()) {
            (joint.tie, joint.is_stale) = (scheduler.tie(entity), true);
        }
        touch(sim, entity);
    }
    attach(sim, entity);
    Ok(())
}

fn changed<E: Nests<FlowEvent>>(sim: &mut Sim<E>, change: &Change<E>) -> bool {
    match *change {
        Change::Level(entity) => touch(sim, entity),
        Change::Rate(entity) if has_new_pace(sim, entity) => touch(sim, entity),
        _ => {}
    }
    false
}

/// Marks the entity's flow and levels as stale, if its clock now means something else to them.
fn has_new_pace<E: Event>(sim: &mut Sim<E>, entity: Entity) -> bool {
    type Parts<'a, E> = (
        Or<&'a mut Flowing, &'a mut Levels<E>>,
        &'a Scheduled<E>,
        Option<&'a Timing>,
    );
    let Ok((found, scheduled, timing)) = sim.world.query_one_mut::<Parts<'_, E>>(entity) else {
        return false;
    };
    let ((flowing, levels), mut has_any) = (found.split(), false);
    let mut compare = |is_stale: &mut bool, old, new: crate::sleep::Pace| {
        *is_stale |= old != new || new.is_behind;
        has_any |= *is_stale;
    };
    if let Some(it) = flowing {
        compare(&mut it.is_stale, it.pace, flow_pace(scheduled, timing));
    }
    for level in levels.into_iter().flat_map(Levels::iter_mut) {
        let pace = level_pace(level, scheduled);
        if let Some(it) = &mut level.joint {
            compare(&mut it.is_stale, it.pace, pace);
        }
    }
    has_any
}

/// Whether the entity's flow or levels are joined to what is in another group.
fn crosses_groups<E: Event>(sim: &mut Sim<E>, entity: Entity) -> bool {
    let world = sim.world();
    let lag = |it: Entity| Some(world.get::<&Scheduled<E>>(it).ok()?.lag().clone());
    let (flowing, levels) = (
        world.get::<&Flowing>(entity),
        world.get::<&Levels<E>>(entity),
    );
    let ports = flowing
        .iter()
        .flat_map(|it| &it.flow.ports)
        .map(|it| it.entity);
    let levels = levels.iter().flat_map(|it| it.iter());
    let mut others = ports.chain(levels.flat_map(|it| it.flows()).copied());
    others.any(|it| lag(it).is_some_and(|other| Some(other) != lag(entity)))
}

/// Takes up a world that is new to the layer.
fn take_up<E: Nests<FlowEvent>>(sim: &mut Sim<E>) {
    let ((world, scheduler), mut stale) = (sim.parts(), Vec::new());
    for (entity, flowing, timing) in
        world.query_mut::<(Entity, &mut Flowing, Option<&mut Timing>)>()
    {
        flowing.tie = scheduler.tie(entity);
        stale.extend(flowing.is_stale.then_some(entity));
        if let Some(timing) = timing.filter(|_| flowing.flow.drives_clock) {
            timing.restore_drive(flowing.driven, flowing.pace.rate);
        }
    }
    for (entity, levels) in world.query_mut::<(Entity, &mut Levels<E>)>() {
        for joint in levels.iter_mut().filter_map(|it| it.joint.as_mut()) {
            joint.tie = scheduler.tie(entity);
            stale.extend(joint.is_stale.then_some(entity));
        }
    }
    stale.into_iter().for_each(|entity| touch(sim, entity));
}

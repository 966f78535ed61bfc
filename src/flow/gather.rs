//! Finding the part of a network that a change can reach.
//!
//! A change reaches a flow's levels, and goes on only through those that are at a limit. The other flows of the
//! levels at the edge keep their shares.

use hashbrown::HashMap;
use hecs::{Entity, ViewBorrow, World};
use smallvec::SmallVec;

use super::component::{HIGHEST_RATE, Port};
use super::settle::is_pinned;
use super::solve::{Link, Network, Node};
use super::{Flowing, Reason};
use crate::scheduled::{Lag, Progress};
use crate::sleep::{Level, Levels, Loaded, Pace, Ration, Side, Timing};
use crate::{Event, Scheduled, Time};

/// Its levels and flows are numbered as in the network.
#[derive(Default)]
pub(super) struct Part {
    pub(super) network: Network,
    pub(super) levels: Vec<PartLevel>,
    pub(super) flows: Vec<PartFlow>,
}

pub(super) struct PartLevel {
    pub(super) entity: Entity,
    /// Among the entity's levels.
    pub(super) index: usize,
    /// The places in its list of those that have left, or that it has listed before.
    pub(super) left: Vec<usize>,
}

pub(super) struct PartFlow {
    pub(super) entity: Entity,
    pub(super) is_reached: bool,
    pub(super) pace: Pace,
    /// A port that stops it, whatever the shares are.
    pub(super) stopped_by: Option<(u8, Reason)>,
    /// The flow's number for each of its link's ports.
    pub(super) ports: SmallVec<[u8; 8]>,
    last_level: Option<usize>,
}

/// `None` while the entity is unloaded.
type Clock<'a, E> = Option<&'a Scheduled<E>>;
type ClockQuery<E> = Option<Loaded<&'static Scheduled<E>>>;
type FlowView<'a, E> = ViewBorrow<'a, (&'static Flowing, ClockQuery<E>, Option<&'static Timing>)>;
type LevelView<'a, E> = ViewBorrow<'a, (&'static Levels<E>, ClockQuery<E>)>;

struct Search<'a, E: Event> {
    flows: &'a FlowView<'a, E>,
    levels: &'a LevelView<'a, E>,
    flow_numbers: HashMap<Entity, usize>,
    level_numbers: HashMap<(Entity, usize), usize>,
    part: Part,
}

/// What the `stale` entities reach. `is_disturbed` frees the levels that are [pinned](is_pinned).
pub(super) fn gather<E: Event>(
    world: &World,
    now: Time,
    stale: &[Entity],
    is_disturbed: bool,
) -> Part {
    let (flows, levels) = (world.view(), world.view());
    let mut search = Search::<E> {
        flows: &flows,
        levels: &levels,
        flow_numbers: HashMap::new(),
        level_numbers: HashMap::new(),
        part: Part::default(),
    };
    for &entity in stale {
        let found = levels
            .get(entity)
            .into_iter()
            .flat_map(|it| it.0.iter().enumerate());
        for (index, _) in found.filter(|it| it.1.joint.as_ref().is_some_and(|it| it.is_stale)) {
            search.add_level(entity, index);
        }
        if flows.get(entity).is_some_and(|it| it.0.is_stale) {
            search.reach(entity);
        }
    }
    while let Some(next) = search.part.levels.get(search.part.network.nodes.len()) {
        let node = search.node(next.entity, next.index, now, is_disturbed);
        search.part.network.nodes.push(node.unwrap_or_default());
    }
    search.part
}

impl<'a, E: Event> Search<'a, E> {
    fn add_level(&mut self, entity: Entity, index: usize) {
        self.level_numbers
            .entry((entity, index))
            .or_insert_with(|| {
                let left = Vec::new();
                self.part.levels.push(PartLevel {
                    entity,
                    index,
                    left,
                });
                self.part.levels.len() - 1
            });
    }

    /// The number of the flow, which keeps its share unless it is reached.
    fn add_flow(&mut self, entity: Entity, flowing: &Flowing) -> usize {
        *self.flow_numbers.entry(entity).or_insert_with(|| {
            let (priority, share, ports) = (flowing.flow.priority, flowing.share, SmallVec::new());
            self.part.network.links.push(Link {
                priority,
                most: share,
                ports,
                share,
            });
            self.part.flows.push(PartFlow {
                entity,
                is_reached: false,
                pace: flowing.pace,
                stopped_by: None,
                ports: SmallVec::new(),
                last_level: None,
            });
            self.part.flows.len() - 1
        })
    }

    /// Has the flow's share worked out anew, and so adds its levels.
    fn reach(&mut self, entity: Entity) -> Option<()> {
        let (flowing, scheduled, timing) = self.flows.get(entity)?;
        let number = self.add_flow(entity, flowing);
        if std::mem::replace(&mut self.part.flows[number].is_reached, true) {
            return None;
        }
        let mut stopped_by = None;
        for (port, at) in flowing.flow.ports.iter().zip(0..=u8::MAX) {
            let fault = match self.find(port) {
                Some((index, other)) => {
                    self.add_level(port.entity, index);
                    speed_against(scheduled, other)
                        .is_none()
                        .then_some(Reason::Frozen)
                }
                None => Some(Reason::Gone),
            };
            stopped_by = stopped_by.or(fault.map(|reason| (at, reason)));
        }
        let pace = scheduled.map_or(Pace::default(), |it| flow_pace(it, timing));
        let may_run = stopped_by.is_none() && pace.rate > 0.0;
        self.part.network.links[number].most = if may_run { flowing.allowed() } else { 0.0 };
        self.part.flows[number].stopped_by = stopped_by.filter(|_| flowing.allowed() > 0.0);
        self.part.flows[number].pace = pace;
        Some(())
    }

    fn find(&self, port: &Port) -> Option<(usize, Clock<'a, E>)> {
        let (levels, scheduled) = self.levels.get(port.entity)?;
        let is_it = |it: &Level<E>| port.is_to(port.entity, it.name()) && it.joint.is_some();
        Some((levels.iter().position(is_it)?, scheduled))
    }

    /// The next node. It adds the level's flows, and reaches them if it may hold them back or may have.
    fn node(
        &mut self,
        entity: Entity,
        index: usize,
        now: Time,
        is_disturbed: bool,
    ) -> Option<Node> {
        let (levels, scheduled) = self.levels.get(entity)?;
        let (level, number) = (levels.iter().nth(index)?, self.part.network.nodes.len());
        let joint = level.joint.as_ref()?;
        let mut node =
            (scheduled.and_then(|it| state(level, it, now, is_disturbed))).unwrap_or_default();
        let may_hold = node.is_pipe || node.is_at.contains(&true);
        for (place, &flow) in joint.flows.iter().enumerate() {
            let found = self.flows.get(flow);
            let found = found.filter(|it| {
                it.0.flow
                    .ports
                    .iter()
                    .any(|it| it.is_to(entity, level.name()))
            });
            let link = found.map(|it| self.add_flow(flow, it.0));
            let link =
                link.filter(|&it| self.part.flows[it].last_level.replace(number) != Some(number));
            let Some((link, (flowing, clock, timing))) = link.zip(found) else {
                self.part.levels[number].left.push(place);
                continue;
            };
            if may_hold || joint.is_stale || !joint.ration.is_all() {
                self.reach(flow);
            }
            let speed = speed_against(clock, scheduled).zip(clock);
            let pace = speed.map_or(0.0, |(speed, clock)| speed * flow_pace(clock, timing).rate);
            let ports = flowing.flow.ports.iter().zip(0..=u8::MAX);
            let ports = ports.filter(|it| it.0.is_to(entity, level.name()));
            let mut ports: SmallVec<[_; 2]> = ports
                .map(|(it, at)| (bounded(it.gain() * pace), at))
                .collect();
            // What a flow gives back needs no room but what it has made. What it takes must be there first.
            if ports.len() > 1 && !node.is_pipe && !node.is_at[Side::Empty as usize] {
                ports[0].0 = ports.iter().map(|it| it.0).sum();
                ports.truncate(1);
            }
            for (rate, at) in ports.into_iter().filter(|it| it.0 != 0.0) {
                node.ports.push((link, rate));
                if may_hold {
                    self.part.network.links[link].ports.push((number, rate));
                    self.part.flows[link].ports.push(at);
                }
            }
        }
        Some(node)
    }
}

/// The level's node, without its ports.
fn state<E: Event>(
    level: &Level<E>,
    scheduled: &Scheduled<E>,
    now: Time,
    is_disturbed: bool,
) -> Option<Node> {
    let (joint, value, (lowest, highest)) = (
        level.joint.as_ref()?,
        level.value(scheduled, now),
        level.limits(),
    );
    let (old, is_pipe) = (joint.ration, lowest == highest && !level.spills);
    let present = scheduled.present(u16::MAX, now);
    let is_at = [(Side::Empty, lowest), (Side::Full, highest)].map(|(side, limit)| match side {
        Side::Full if level.spills => false,
        _ if is_pipe => side == old.side && !old.is_all(),
        _ => value == limit || !is_disturbed && is_pinned(joint, side, present),
    });
    Some(Node {
        slope: level_pace(level, scheduled).rate,
        ports: SmallVec::new(),
        ration: if is_at[old.side as usize] {
            old
        } else {
            Ration::all(old.side)
        },
        is_at,
        is_pipe,
    })
}

pub(super) fn flow_pace<E: Event>(scheduled: &Scheduled<E>, timing: Option<&Timing>) -> Pace {
    Pace {
        rate: timing
            .and_then(Timing::rate_before_drive)
            .unwrap_or(scheduled.clock_rate()),
        is_behind: !scheduled.lag().is_empty(),
    }
}

pub(super) fn level_pace<E: Event>(level: &Level<E>, scheduled: &Scheduled<E>) -> Pace {
    Pace {
        rate: bounded(level.slope() * scheduled.clock_rate()),
        is_behind: !scheduled.lag().is_empty(),
    }
}

fn bounded(rate: f64) -> f64 {
    rate.clamp(-HIGHEST_RATE * HIGHEST_RATE, HIGHEST_RATE * HIGHEST_RATE)
}

/// How fast the time of a flow's group runs against that of a level's. `None` if only one of them passes.
fn speed_against<E: Event>(flow: Clock<'_, E>, level: Clock<'_, E>) -> Option<f64> {
    let (flow, level) = (flow?.lag(), level?.lag());
    let pairs = flow.stages().iter().zip(level.stages());
    let shared = pairs.take_while(|(a, b)| a.leader == b.leader).count();
    let speed = |lag: &Lag| -> f64 {
        let speeds = lag.stages()[shared..].iter().map(|it| match it.progress {
            Progress::Speed(speed) => speed,
            Progress::Frozen | Progress::AtOnce => 0.0,
        });
        speeds.product()
    };
    Some(speed(flow) / speed(level)).filter(|it| it.is_normal())
}

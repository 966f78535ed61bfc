//! What a flow is, and the component of one that runs.

use std::borrow::Cow;

use hecs::Entity;

use crate::scheduled::{OwnTime, Tie};
use crate::sleep::Pace;
use crate::{Error, Event, Scheduled, TICKS_PER_SECOND, Time};

const MOST_PORTS: usize = 256;
/// So that no sum of rates overflows.
pub(super) const HIGHEST_RATE: f64 = 1e100;

/// What a flow takes and gives in a second of its entity's clock, at a share of 1. Give it to
/// [`Sim::add_flow`](crate::Sim::add_flow).
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct Flow {
    pub(super) ports: Vec<Port>,
    pub(super) priority: i8,
    pub(super) drives_clock: bool,
    pub(super) announces: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Port {
    pub(super) entity: Entity,
    pub(super) level: Cow<'static, str>,
    rate: f64,
    gives: bool,
    /// The level was removed. Another of its name does not list the flow.
    pub(super) is_gone: bool,
}

impl Port {
    pub(super) fn gain(&self) -> f64 {
        if self.gives { self.rate } else { -self.rate }
    }

    pub(super) fn is_to(&self, entity: Entity, level: &str) -> bool {
        self.entity == entity && self.level == level && !self.is_gone
    }
}

impl Flow {
    /// A flow with no levels yet, and a priority of 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// It takes from this level of the entity's.
    pub fn takes(self, entity: Entity, level: impl Into<Cow<'static, str>>, rate: f64) -> Self {
        self.with_port(entity, level.into(), rate, false)
    }

    /// It gives to this level of the entity's.
    pub fn gives(self, entity: Entity, level: impl Into<Cow<'static, str>>, rate: f64) -> Self {
        self.with_port(entity, level.into(), rate, true)
    }

    /// An empty or a full level serves a higher priority first.
    pub fn priority(self, priority: i8) -> Self {
        Self { priority, ..self }
    }

    /// Its share multiplies the rate of its entity's clock, and so of those that
    /// [follow](crate::sleep::ClockMut::follow) it. The flow's own rates leave that factor out.
    pub fn drives_clock(mut self) -> Self {
        self.drives_clock = true;
        self
    }

    /// The game hears [`FlowEvent::Started`](super::FlowEvent) when its share rises from 0, and `Stopped` when it
    /// falls to 0.
    pub fn announces(mut self) -> Self {
        self.announces = true;
        self
    }

    /// Each level's entity and name, and what the flow adds to it in a second. That is negative if it takes.
    pub fn rates(&self) -> impl Iterator<Item = (Entity, &str, f64)> {
        self.ports
            .iter()
            .map(|it| (it.entity, &*it.level, it.gain()))
    }

    fn with_port(
        mut self,
        entity: Entity,
        level: Cow<'static, str>,
        rate: f64,
        gives: bool,
    ) -> Self {
        self.ports.push(Port {
            entity,
            level,
            rate,
            gives,
            is_gone: false,
        });
        self
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let is_bad = |port: &&Port| !(0.0..=HIGHEST_RATE).contains(&port.rate);
        match self.ports.iter().find(is_bad) {
            Some(Port { level, rate, .. }) => Err(Error::bad_argument(format!(
                "a flow cannot move {level:?} at {rate:?} a second: a rate is from 0 to {HIGHEST_RATE:e}"
            ))),
            None if self.ports.len() > MOST_PORTS => Err(Error::bad_argument(format!(
                "a flow can use at most {MOST_PORTS} levels, and this has {}",
                self.ports.len()
            ))),
            None => Ok(()),
        }
    }
}

/// The level that holds a flow back.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hold {
    /// The level's entity.
    pub entity: Entity,
    /// The level's name.
    pub level: Cow<'static, str>,
    /// What is wrong with it.
    pub reason: Reason,
}

/// Why a level holds a flow back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Reason {
    /// The flow takes from it, and it is empty.
    Empty,
    /// The flow gives to it, and it is full.
    Full,
    /// It was removed, or its entity despawned.
    Gone,
    /// Either it or the flow is frozen, and the other is outside that group.
    Frozen,
}

/// The component of an entity with a flow, for drawing it. Change it through [`Sim::flow`](crate::Sim::flow).
/// It shows the effect of a change from the next step on.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Flowing {
    #[cfg(feature = "serde")]
    version: crate::versioned::Version,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "stored::flow"))]
    pub(super) flow: Flow,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "stored::share"))]
    pub(super) throttle: f64,
    pub(super) is_on: bool,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "stored::share"))]
    pub(super) share: f64,
    /// The number of the port.
    pub(super) holder: Option<(u8, Reason)>,
    /// As of `since`, which is on the entity's clock.
    total: f64,
    since: OwnTime,
    /// The factor that it has given its clock.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "stored::share"))]
    pub(super) driven: f64,
    pub(super) pace: Pace,
    /// What the game has last heard.
    pub(super) has_started: bool,
    pub(super) is_stale: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) tie: Tie,
}

impl Drop for Flowing {
    fn drop(&mut self) {
        self.tie.post(|| std::mem::take(&mut self.flow));
    }
}

impl Flowing {
    pub(super) fn new() -> Self {
        let mut new = Self::default();
        (new.throttle, new.is_on, new.driven) = (1.0, true, 1.0);
        new
    }

    /// What it takes and gives.
    pub fn flow(&self) -> &Flow {
        &self.flow
    }

    /// The part of its full rates at which it runs, from 0 to 1.
    pub fn share(&self) -> f64 {
        self.share
    }

    /// Whether it [drives](Flow::drives_clock) its entity's clock.
    pub fn is_driving(&self) -> bool {
        self.flow.drives_clock
    }

    /// The highest share that the game allows it: its throttle, or 0 while it is switched off.
    pub fn allowed(&self) -> f64 {
        if self.is_on { self.throttle } else { 0.0 }
    }

    /// The level that keeps its share below what is allowed.
    pub fn held_by(&self) -> Option<Hold> {
        let (port, reason) = self.holder?;
        let Port { entity, level, .. } = self.flow.ports.get(usize::from(port))?.clone();
        Some(Hold {
            entity,
            level,
            reason,
        })
    }

    /// How much it has run by the world's time `now`, in seconds at a share of 1. Multiply that by a rate for an
    /// amount. `scheduled` is its entity's.
    pub fn total<E: Event>(&self, scheduled: &Scheduled<E>, now: Time) -> f64 {
        let ticks = (scheduled.own_time(now).ticks()).saturating_sub(self.since.ticks());
        let share = if self.driven > 0.0 {
            self.share / self.driven
        } else {
            0.0
        };
        self.total + share * (ticks as f64 / TICKS_PER_SECOND as f64)
    }

    /// Changes what the total grows by.
    pub(super) fn go_on<E: Event>(
        &mut self,
        scheduled: &Scheduled<E>,
        now: Time,
        share: f64,
        driven: f64,
    ) {
        if (share, driven) != (self.share, self.driven) {
            (self.total, self.since) = (self.total(scheduled, now), scheduled.own_time(now));
            (self.share, self.driven) = (share, driven);
        }
    }
}

pub(super) fn check_share(share: f64) -> Result<f64, Error> {
    match (0.0..=1.0).contains(&share) {
        true => Ok(share.abs()),
        false => Err(Error::bad_argument(format!(
            "a flow's share is from 0 to 1, and cannot be {share}"
        ))),
    }
}

#[cfg(feature = "serde")]
mod stored {
    use serde::de::{Deserialize, Deserializer, Error};

    use super::{Flow, check_share};

    pub(super) fn flow<'de, D: Deserializer<'de>>(stored: D) -> Result<Flow, D::Error> {
        let flow = Flow::deserialize(stored)?;
        flow.check().map(|()| flow).map_err(D::Error::custom)
    }

    pub(super) fn share<'de, D: Deserializer<'de>>(stored: D) -> Result<f64, D::Error> {
        check_share(f64::deserialize(stored)?).map_err(D::Error::custom)
    }
}

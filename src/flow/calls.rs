//! Adding a flow, and the calls on one.

use hecs::Entity;

use super::component::check_share;
use super::layer::{ADD, Flows, attach, detach, touch};
use super::settle::settle;
use super::{Flow, FlowEvent, Flowing, Hold};
use crate::sleep::drive;
use crate::{Error, Nests, Scheduled, Sim};

/// Each change at a level goes through all of its flows.
const MOST_FLOWS: usize = 250_000;

impl<E: Nests<FlowEvent>> Sim<E> {
    /// Gives the entity a flow from now on. One that takes the place of another keeps its total, its
    /// throttle and its switch.
    ///
    /// # Errors
    ///
    /// [`Error::NotSetUp`], or if an entity does not exist. [`Error::BadArgument`] for an unknown level, a
    /// rate that is NaN, negative or above 10¹⁰⁰, more than 256 levels, or a level that has 250,000 flows.
    pub fn add_flow(&mut self, entity: Entity, mut flow: Flow) -> Result<(), Error> {
        self.need::<Flows>(ADD)?;
        if !self.world.contains(entity) || self.is_despawning(entity) {
            return Err(Error::NoSuchEntity {});
        }
        flow.check()?;
        for port in &mut flow.ports {
            port.is_gone = false;
            self.check_room(entity, port.entity, &port.level)?;
        }
        self.on(entity)?;
        if !self.world.satisfies::<&Flowing>(entity) {
            self.world.insert_one(entity, Flowing::new())?;
        }
        let now = self.now();
        let (flowing, scheduled) = self
            .world
            .query_one_mut::<(&mut Flowing, &Scheduled<E>)>(entity)?;
        let old = std::mem::replace(&mut flowing.flow, flow);
        if old.drives_clock && !flowing.flow.drives_clock {
            flowing.go_on(scheduled, now, flowing.share, 1.0);
            drive(self, entity, None)?;
        }
        detach(self, &old);
        attach(self, entity);
        self.inform_layers()
    }

    /// The calls on the entity's flow.
    ///
    /// # Errors
    ///
    /// [`Error::NotSetUp`], or if there is no such entity, or it has no flow.
    pub fn flow(&mut self, entity: Entity) -> Result<FlowMut<'_, E>, Error> {
        self.need::<Flows>(ADD)?;
        match self
            .world
            .entity(entity)?
            .satisfies::<(&Flowing, &Scheduled<E>)>()
        {
            true => Ok(FlowMut { sim: self, entity }),
            false => Err(Error::bad_argument(format!("{entity:?} has no flow"))),
        }
    }

    fn check_room(&mut self, flow: Entity, entity: Entity, name: &str) -> Result<(), Error> {
        if self.level(entity, name)?.flows().len() < MOST_FLOWS {
            return Ok(());
        }
        // That takes those that have left off the list.
        settle(self);
        let level = self.level(entity, name)?;
        match level.flows().len() < MOST_FLOWS || level.flows().contains(&flow) {
            true => Ok(()),
            false => Err(Error::bad_argument(format!(
                "a level can have at most {MOST_FLOWS} flows, and {name:?} of {entity:?} has those"
            ))),
        }
    }
}

/// An entity's flow, from [`Sim::flow`].
///
/// Changes are solved together, when the handler ends or a share is read. So in a large network, make all
/// changes first and read afterwards.
#[derive(Debug)]
pub struct FlowMut<'a, E: Nests<FlowEvent>> {
    sim: &'a mut Sim<E>,
    entity: Entity,
}

impl<E: Nests<FlowEvent>> FlowMut<'_, E> {
    /// The part of its full rates at which it runs, from 0 to 1.
    pub fn share(&mut self) -> f64 {
        self.solved().map_or(0.0, |it| it.share)
    }

    /// The level that keeps its share below its throttle.
    pub fn held_by(&mut self) -> Option<Hold> {
        self.solved()?.held_by()
    }

    /// How much it has run, in seconds at a share of 1. Multiply that by a rate for an amount.
    pub fn total(&self) -> f64 {
        let mut found = self
            .sim
            .world
            .query_one::<(&Flowing, &Scheduled<E>)>(self.entity);
        found
            .get()
            .map_or(0.0, |(it, scheduled)| it.total(scheduled, self.sim.now()))
    }

    /// Keeps its share at or below `most`.
    ///
    /// # Errors
    ///
    /// Unless `most` is from 0 to 1.
    pub fn throttle(&mut self, most: f64) -> Result<(), Error> {
        let most = check_share(most)?;
        self.allow(|it| it.throttle = most);
        Ok(())
    }

    /// Switches it on or off. It keeps its throttle.
    pub fn switch(&mut self, is_on: bool) {
        self.allow(|it| it.is_on = is_on);
    }

    /// Takes the flow away, and lets go of the clock that it drove.
    ///
    /// # Errors
    ///
    /// The first error of a layer.
    pub fn remove(self) -> Result<(), Error> {
        _ = self.sim.world.remove_one::<Flowing>(self.entity);
        self.sim.inform_layers()
    }

    fn solved(&mut self) -> Option<&Flowing> {
        settle(self.sim);
        self.sim.world.query_one_mut::<&Flowing>(self.entity).ok()
    }

    fn allow(&mut self, change: impl FnOnce(&mut Flowing)) {
        let Ok(flowing) = self.sim.world.query_one_mut::<&mut Flowing>(self.entity) else {
            return;
        };
        let before = flowing.allowed();
        change(flowing);
        if flowing.allowed() != before {
            flowing.is_stale = true;
            touch(self.sim, self.entity);
        }
    }
}

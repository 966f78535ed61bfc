//! The public face of a running network.

mod changes;
mod clients;
mod stocks;

use std::fmt;

use hecs::{Entity, World};

use super::engine::{Audience, Engine};
use super::event::Action;
use super::model::span;
use super::state::{PartId, State};
use super::{Error, Model, Network, QueueEvent, QueueEventKind, Report};
use crate::{Has, Sim, Time};

/// An open network: the means to move its clients, change it and read it.
/// [`Sim::queues`] gives one, and so does [`Model::run_with`].
///
/// It borrows the contents of the [`Network`] component and puts them back when dropped, so any
/// number of calls cost one pair of look-ups.
///
/// Any call that moves a client may also return an error of the run that it sets off, such as
/// [`Error::Deadlock`] or a negative draw. The call itself has then been carried out.
pub struct Queues<'a, E: Has<QueueEvent> = QueueEvent> {
    /// Never hollow before it is dropped.
    network: Network,
    pub(super) sim: &'a mut Sim<E>,
    pub(super) audience: Audience,
    pub(super) progress: Progress,
}

/// How far a call of [`Queues::run`] has got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    NotRunning,
    Running,
    /// The listener has asked for the run to end.
    Stopping,
}

impl<'a, E: Has<QueueEvent>> Queues<'a, E> {
    /// Opens a game's network.
    #[inline]
    pub(super) fn open(sim: &'a mut Sim<E>, network: Entity) -> Result<Self, Error> {
        let component = sim.world_mut().query_one_mut::<&mut Network>(network).ok();
        let state = component.and_then(|it| it.state.take_if(|state| state.entity == network));
        Ok(Self::new(
            state.ok_or(Error::NoNetwork)?,
            sim,
            Audience::Game,
        ))
    }

    #[inline]
    pub(super) fn new(state: Box<State>, sim: &'a mut Sim<E>, audience: Audience) -> Self {
        Self {
            network: Network::new(Some(state)),
            sim,
            audience,
            progress: Progress::NotRunning,
        }
    }

    pub(super) fn spawn(
        model: &Model,
        replication: u32,
        sim: &'a mut Sim<E>,
        audience: Audience,
    ) -> Result<Self, Error> {
        let mut state = Box::new(State::new(model, replication, sim.now())?);
        let entity = sim.spawn((Network::new(None),)).entity();
        sim.world().get::<&mut Network>(entity)?.tie = sim.scheduler().tie(entity);
        state.entity = entity;
        let mut queues = Self::new(state, sim, audience);
        let started = queues.change(|engine| {
            let stations = (0..model.stations.len() as u32).map(PartId::Station);
            let sources = (0..model.sources.len() as u32).map(PartId::Source);
            let stocks = (0..model.stocks.len() as u32).map(PartId::Stock);
            for part in stations.chain(stocks).chain(sources) {
                engine.start_part(part);
            }
            if let Ok(warm_up) = span(model.warm_up)
                && engine.state.warming_up
            {
                engine.arm(entity, warm_up, QueueEventKind::WarmedUp, 0);
            }
        });
        if let Err(error) = started {
            for entity in queues.state().entities() {
                queues.world_mut().despawn(entity)?;
            }
            return Err(error);
        }
        Ok(queues)
    }

    /// The network's own entity. [`Sim::queues_of`] finds it again by this.
    pub fn entity(&self) -> Entity {
        self.state().entity
    }

    /// The simulated time.
    pub fn now(&self) -> Time {
        self.sim.now()
    }

    /// The network, to ask about its stations, stocks and clients.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The world.
    pub fn world(&self) -> &World {
        self.sim.world()
    }

    /// The world, for your own components and entities.
    pub fn world_mut(&mut self) -> &mut World {
        self.sim.world_mut()
    }

    /// The statistics up to now.
    pub fn report(&self) -> Report {
        Report::new(self.state(), self.now())
    }

    /// Starts the statistics and the records afresh, and ends the warm-up.
    pub fn clear_statistics(&mut self) {
        let now = self.now();
        self.state_mut().clear_statistics(now);
    }

    /// Checks that an entity exists before it holds or waits for anything. In a game it gets a
    /// `Scheduled`, which tells of its despawn.
    fn watch(&mut self, entity: Entity) -> Result<(), Error> {
        match self.audience {
            Audience::Game => _ = self.sim.on(entity)?,
            _ => _ = self.world().entity(entity)?,
        }
        Ok(())
    }

    #[inline]
    pub(super) fn state(&self) -> &State {
        self.network.state.as_deref().expect(IS_OPEN)
    }

    #[inline]
    fn state_mut(&mut self) -> &mut State {
        self.engine().state
    }

    #[inline]
    pub(super) fn engine(&mut self) -> Engine<'_, E> {
        Engine {
            state: self.network.state.as_deref_mut().expect(IS_OPEN),
            now: self.sim.now(),
            sim: self.sim,
            audience: self.audience,
        }
    }

    /// Carries out a call that has been checked. A game hears its notices after the news that is
    /// already waiting.
    pub(super) fn change<R>(
        &mut self,
        change: impl FnOnce(&mut Engine<'_, E>) -> R,
    ) -> Result<R, Error> {
        let mut engine = self.engine();
        let result = change(&mut engine);
        engine.settle();
        let state = engine.state;
        if engine.audience == Audience::Game && !state.delivery_pending && !state.notices.is_empty()
        {
            state.delivery_pending = true;
            let (network, action) = (state.entity, Action::TellNext);
            engine.sim.tell(network, QueueEvent { network, action });
        }
        state.fault.take().map_or(Ok(result), Err)
    }
}

const IS_OPEN: &str = "an open network has its state";

impl<E: Has<QueueEvent>> Drop for Queues<'_, E> {
    #[inline]
    fn drop(&mut self) {
        if let Some(state) = self.network.state.take()
            && let Ok(component) = self.world_mut().query_one_mut::<&mut Network>(state.entity)
        {
            component.state = Some(state);
        }
    }
}

impl<E: Has<QueueEvent>> fmt::Debug for Queues<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Queues");
        out.field("now", &self.now())
            .field("network", &self.network)
            .finish_non_exhaustive()
    }
}

//! The public face of a running network.

mod changes;
mod clients;
mod endless;
mod idle;
mod run;
mod stocks;
mod until;

use std::fmt;
use std::sync::Arc;

use hecs::{Entity, World};

pub use self::until::Until;
use super::engine::Engine;
use super::event::Errand;
use super::model::span;
use super::state::{Part, State};
use super::{Error, Model, Network, Notice, QueueEvent, QueueEventKind, Record, Report};
use crate::{Fired, Has, Scheduler, Span, Time};

/// A listener that causes more notices than this, and 16 for each client, is taken to be in a loop.
const NOTICE_LIMIT: u64 = 1_000_000;

/// An open network: the means to move its clients, change it and read it.
/// [`Sim::queues`](crate::Sim::queues) gives one, and so does [`Model::run_with`].
///
/// It borrows the contents of the [`Network`] component and puts them back when dropped, so any
/// number of calls cost one pair of look-ups.
///
/// Any call that moves a client may also return an error of the run that it sets off, such as
/// [`Error::Deadlock`] or a negative draw. The call itself has then been carried out.
pub struct Queues<'a, E: Has<QueueEvent> = QueueEvent> {
    /// Never hollow before it is dropped.
    network: Network,
    world: &'a mut World,
    scheduler: &'a mut Scheduler<E>,
    /// Whether a listener is running.
    delivering: bool,
    /// Whether the listener has asked for the run to end.
    stopping: bool,
    /// Whether a `Sim` has opened it.
    in_sim: bool,
}

/// Acts on an event of any network in the world.
///
/// # Errors
/// [`Error::Overloaded`], [`Error::Deadlock`], or [`Error::Invalid`] for a negative or NaN draw.
/// The event has been dealt with even so, and the game may go on.
#[doc(hidden)]
pub fn handle<E: Has<QueueEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    fired: Fired<QueueEvent>,
) -> Result<(), Error> {
    let Some(mut queues) = Queues::open_for(world, scheduler, &fired)? else {
        return Ok(());
    };
    queues.act(fired.entity, fired.event, true, None::<&mut Deaf<E>>)
}

/// As [`handle`], and tells `listener` of all that happens.
///
/// # Errors
/// As [`handle`]; whatever the listener returns; and [`Error::Stalled`] if the listener keeps
/// causing notices. Those that are left unheard come with the next event.
#[doc(hidden)]
pub fn handle_with<E: Has<QueueEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    fired: Fired<QueueEvent>,
    mut listener: impl FnMut(&mut Queues<'_, E>, Notice) -> Result<(), Error>,
) -> Result<(), Error> {
    let Some(mut queues) = Queues::open_for(world, scheduler, &fired)? else {
        return Ok(());
    };
    queues.act(fired.entity, fired.event, true, Some(&mut listener))
}

/// The type of the listener where there is none.
type Deaf<E> = fn(&mut Queues<'_, E>, Notice) -> Result<(), Error>;

impl<'a, E: Has<QueueEvent>> Queues<'a, E> {
    /// Opens the network on the entity `network`, which [`entity`](Self::entity) gave.
    ///
    /// # Errors
    /// [`Error::NoNetwork`] if the entity has none.
    #[inline]
    #[doc(hidden)]
    pub fn open(
        world: &'a mut World,
        scheduler: &'a mut Scheduler<E>,
        network: Entity,
    ) -> Result<Self, Error> {
        let component = world.query_one_mut::<&mut Network>(network).ok();
        let state = component.and_then(|it| it.state.take_if(|state| state.entity == network));
        Ok(Self::new(state.ok_or(Error::NoNetwork)?, world, scheduler))
    }

    /// Gives `None` for a wake-up on a user's entity that has outlived its network.
    #[inline]
    fn open_for(
        world: &'a mut World,
        scheduler: &'a mut Scheduler<E>,
        fired: &Fired<QueueEvent>,
    ) -> Result<Option<Self>, Error> {
        if !world.contains(fired.event.network) {
            return Ok(None);
        }
        Self::open(world, scheduler, fired.event.network).map(Some)
    }

    #[inline]
    pub(super) fn new(
        state: Box<State>,
        world: &'a mut World,
        scheduler: &'a mut Scheduler<E>,
    ) -> Self {
        Self {
            network: Network::new(Some(state)),
            world,
            scheduler,
            delivering: false,
            stopping: false,
            in_sim: false,
        }
    }

    pub(super) fn spawn(
        model: &Model,
        replication: u32,
        world: &'a mut World,
        scheduler: &'a mut Scheduler<E>,
    ) -> Result<Self, Error> {
        let mut state = Box::new(State::new(model, replication, scheduler.now())?);
        let entity = scheduler.spawn(world, (Network::new(None),)).entity();
        world
            .get::<&mut Network>(entity)
            .expect("it was spawned with one")
            .tie = scheduler.tie(entity);
        state.entity = entity;
        let mut queues = Self::new(state, world, scheduler);
        let started = queues.change(|engine| {
            let stations = (0..model.stations.len() as u32).map(Part::Station);
            let sources = (0..model.sources.len() as u32).map(Part::Source);
            let stocks = (0..model.stocks.len() as u32).map(Part::Stock);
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
            queues.despawn();
            return Err(error);
        }
        Ok(queues)
    }

    /// The network's own entity. [`Sim::queues_of`](crate::Sim::queues_of) finds it again by this.
    pub fn entity(&self) -> Entity {
        self.state().entity
    }

    /// The simulated time.
    pub fn now(&self) -> Time {
        self.scheduler.now()
    }

    /// The network, to ask about its stations, stocks and clients.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The world.
    pub fn world(&self) -> &World {
        self.world
    }

    /// The world, for your own components and entities.
    pub fn world_mut(&mut self) -> &mut World {
        self.share();
        self.world
    }

    /// The world and the scheduler, for your own events.
    ///
    /// A snapshot of them holds the network, except in a listener, where it is refused. After a
    /// rewind, the next call that runs or changes the network goes on from the rewound one.
    #[doc(hidden)]
    pub fn world_and_scheduler(&mut self) -> (&mut World, &mut Scheduler<E>) {
        self.share();
        (self.world, self.scheduler)
    }

    /// The statistics up to now.
    pub fn report(&self) -> Report {
        Report::new(self.state(), self.now())
    }

    /// Starts the statistics and the records afresh, and ends the warm-up.
    pub fn clear_statistics(&mut self) {
        let engine = self.engine(false);
        engine.state.clear_statistics(engine.now);
    }

    /// Takes the records kept so far, so that a long run can write them out as it goes.
    pub fn take_records(&mut self) -> Vec<Record> {
        self.reclaim();
        let records = Record::all(self.state());
        self.engine(false)
            .state
            .records
            .iter_mut()
            .for_each(Vec::clear);
        records
    }

    /// Despawns the network with its stations, sources, stocks and the clients that it spawned.
    /// Entities of your own stay.
    #[doc(hidden)]
    pub fn despawn(mut self) {
        self.take_apart();
    }

    /// Despawns the network, and returns what the entities that stay have yet to hear.
    pub(super) fn take_apart(&mut self) -> Vec<Notice> {
        let mut engine = self.engine(true);
        engine.take_apart();
        if engine.in_sim {
            // So that the layer finds nothing to take apart when it hears of these despawns.
            engine.world.remove_one::<Network>(engine.state.entity).ok();
        }
        engine.despawn(engine.state.entity);
        let notices = engine.state.notices.drain(..);
        notices.map(|(notice, _)| notice).collect()
    }

    /// Checks that an entity exists before it holds or waits for anything. In a `Sim` it gets a
    /// `Scheduled`, which tells of its despawn.
    fn watch(&mut self, entity: Entity) -> Result<(), Error> {
        match self.in_sim {
            true => _ = self.scheduler.on(self.world, entity)?,
            false => _ = self.world.entity(entity)?,
        }
        Ok(())
    }

    #[inline]
    pub(super) fn state(&self) -> &State {
        self.network
            .contents()
            .expect("an open network has its state")
    }

    /// Lets the component in the world hold the state too, before the user gets the world. In a
    /// listener the state is between two notices, and not fit to be saved.
    #[inline]
    fn share(&mut self) {
        if !self.delivering
            && let Some(state) = self.network.state.take()
        {
            let shared = &*self.network.shared.insert(Arc::from(state));
            if let Ok(component) = self.world.query_one_mut::<&mut Network>(shared.entity) {
                component.shared = Some(Arc::clone(shared));
            }
        }
    }

    /// Undoes `share`. A call that changes the state does this before it looks anything up.
    #[inline]
    fn reclaim(&mut self) {
        if self.network.state.is_none() {
            self.reclaim_shared();
        }
    }

    #[cold]
    fn reclaim_shared(&mut self) {
        let Some(shared) = self.network.shared.take() else {
            return;
        };
        let component = self.world.query_one_mut::<&mut Network>(shared.entity).ok();
        let rewound = component.and_then(|component| {
            component.shared = None;
            component
                .state
                .take_if(|state| state.entity == shared.entity)
        });
        self.network.state = rewound.or_else(|| Some(Box::new(Arc::unwrap_or_clone(shared))));
    }

    /// From here on, notices become news, and entities are despawned through the `Sim`.
    pub(super) fn in_sim(mut self) -> Self {
        self.in_sim = true;
        self
    }

    /// Follows a change of the rate of a station, or of one who waits.
    pub(super) fn follow_clock(&mut self, entity: Entity) {
        let visit = self.slot_of(entity);
        self.engine(true).follow_clock(entity, visit);
    }

    #[inline]
    pub(super) fn engine(&mut self, listening: bool) -> Engine<'_, E> {
        self.reclaim();
        Engine {
            state: self
                .network
                .state
                .as_deref_mut()
                .expect("an open network has its state"),
            now: self.scheduler.now(),
            world: self.world,
            scheduler: self.scheduler,
            listening,
            in_sim: self.in_sim,
        }
    }

    /// Carries out a call that has been checked.
    fn change<R>(&mut self, change: impl FnOnce(&mut Engine<'_, E>) -> R) -> Result<R, Error> {
        let mut engine = self.engine(true);
        let result = change(&mut engine);
        engine.settle();
        let fault = engine.state.fault.take();
        self.post_notices();
        fault.map_or(Ok(result), Err)
    }

    /// Sees to it that notices are heard, as news or by an event of their own, if no listener is running.
    fn post_notices(&mut self) {
        let state = self.state();
        if !(self.delivering || state.delivery_pending || state.notices.is_empty()) {
            let mut engine = self.engine(true);
            engine.state.delivery_pending = true;
            let network = engine.state.entity;
            if engine.in_sim {
                let errand = QueueEvent::for_errand(network, Errand::TellNext);
                engine.scheduler.tell(network, errand.into());
            } else {
                engine.arm(network, Span::ZERO, QueueEventKind::Deliver, 0);
            }
        }
    }

    /// Deals with one event. `sweep` also looks for one client that was despawned through hecs.
    #[inline]
    fn act<L>(
        &mut self,
        entity: Entity,
        event: QueueEvent,
        sweep: bool,
        listener: Option<&mut L>,
    ) -> Result<(), Error>
    where
        L: FnMut(&mut Queues<'_, E>, Notice) -> Result<(), Error>,
    {
        let mut engine = self.engine(listener.is_some());
        engine.fire(entity, event);
        if sweep {
            engine.sweep();
        }
        engine.settle();
        if engine.state.notices.is_empty() && engine.state.fault.is_none() {
            return Ok(());
        }
        let fault = engine.state.fault.take();
        self.delivering = true;
        let heard = self.deliver(listener);
        self.delivering = false;
        self.post_notices();
        fault.map_or(heard, Err)
    }

    fn deliver<L>(&mut self, mut listener: Option<&mut L>) -> Result<(), Error>
    where
        L: FnMut(&mut Queues<'_, E>, Notice) -> Result<(), Error>,
    {
        let listening = listener.is_some();
        let state = self.state();
        let limit = NOTICE_LIMIT + state.notices.len() as u64 + 16 * u64::from(state.jobs.len());
        for _ in 0..limit {
            let mut engine = self.engine(listening);
            let Some((notice, leaving)) = engine.next_notice() else {
                return Ok(());
            };
            let alive = notice
                .client()
                .is_none_or(|client| engine.world.contains(client));
            let heard = match &mut listener {
                Some(listener) if alive => listener(self, notice),
                _ => Ok(()),
            };
            engine = self.engine(listening);
            if let Some(slot) = leaving {
                engine.dismiss_if_heard(slot);
            }
            engine.state.fault.take().map_or(heard, Err)?;
        }
        let state = self.state();
        let places = state
            .notices
            .iter()
            .filter_map(|(notice, _)| notice.place());
        let part = places.filter_map(|place| state.part(place.into())).next();
        Err(Error::Stalled {
            time: self.now(),
            name: part
                .map(|part| state.identity(part).0.to_owned())
                .unwrap_or_default(),
        })
    }
}

impl<E: Has<QueueEvent>> Drop for Queues<'_, E> {
    #[inline]
    fn drop(&mut self) {
        self.reclaim();
        if let Some(state) = self.network.state.take()
            && let Ok(component) = self.world.query_one_mut::<&mut Network>(state.entity)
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

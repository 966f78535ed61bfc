//! Calls that move clients, and that request and release servers.

use hecs::{DynamicBundle, Entity, NoSuchEntity};

use super::Queues;
use crate::Has;
use crate::queueing::model::{Terms, span};
use crate::queueing::network::job_of;
use crate::queueing::state::{PartId, Phase, Role};
use crate::queueing::{
    Client, ClientStatus, Error, Key, Network, Outcome, QueueEvent, QueueEventKind, Request,
};

impl<E: Has<QueueEvent>> Queues<'_, E> {
    /// Spawns a client with your components, at no station. It is despawned when it leaves.
    ///
    /// # Errors
    /// If the class is unknown (`"default"` never is), or the network is at its limit.
    pub fn spawn_client(
        &mut self,
        class: &str,
        components: impl DynamicBundle,
    ) -> Result<Entity, Error> {
        let class = self.state().find_class(class)?;
        self.check_room()?;
        let entity = self.world_mut().spawn(components);
        self.adopt(entity, Role::Spawned, class)?;
        Ok(entity)
    }

    /// Where a client is and what it is doing. `None` if the entity is no client of this network.
    pub fn client(&self, client: Entity) -> Option<ClientStatus<'_>> {
        self.network
            .client(&*self.world().get::<&Client>(client).ok()?)
    }

    /// Sends a client to a station, from wherever it is. It follows the routes from there.
    ///
    /// Any entity of yours becomes a client by being sent, and is yours again, not despawned, when
    /// it leaves. One that is taken from a queue or from a timed service counts as
    /// [`Withdrawn`](Outcome::Withdrawn).
    ///
    /// # Errors
    /// If the station or the entity is unknown, the entity is a client of another network, or this
    /// one is at its limit.
    pub fn send<'k>(&mut self, client: Entity, station: impl Into<Key<'k>>) -> Result<(), Error> {
        self.send_with(client, station, Request::new())
    }

    /// As [`send`](Self::send), with other terms for this one visit.
    ///
    /// # Errors
    /// As [`send`](Self::send), and if the request can never be met.
    pub fn send_with<'k>(
        &mut self,
        client: Entity,
        station: impl Into<Key<'k>>,
        request: Request<'_>,
    ) -> Result<(), Error> {
        let (index, class, terms) = self.check_request(station.into(), request)?;
        let slot = match self.slot_of(client) {
            Some(slot) => slot,
            None => self.adopt(client, Role::Guest, class.unwrap_or(0))?,
        };
        self.change(|engine| engine.redirect(slot, index, &Terms { class, ..terms }))
    }

    /// Asks for servers on behalf of any entity, which need not be a client and may hold servers at
    /// several stations at once. It follows no route afterwards.
    ///
    /// You hear [`Started`](crate::queueing::Notice::Started) when it has them. It keeps
    /// them until [`release`](Self::release), or until the service time of the request or the
    /// station is up.
    ///
    /// ```
    /// use hecs_desk::queueing::{Model, Notice, Request, Source, Station, Until};
    ///
    /// // Each ship holds one of two berths while it waits for the crane and is unloaded.
    /// let report = Model::new()
    ///     .source(Source::population("ships", 3).to("berths"))
    ///     .station(Station::resource("berths").servers(2))
    ///     .station(Station::new("crane", 10.0))
    ///     .run_with(Until::empty(), |queues, notice| {
    ///         let crane = queues.network().entity("crane")?;
    ///         match notice {
    ///             Notice::Started { client, station, .. } if station != crane => {
    ///                 queues.request(client, crane, Request::new())
    ///             }
    ///             Notice::Departed { client, station, .. } if station == crane => {
    ///                 queues.release(client, "berths")
    ///             }
    ///             _ => Ok(()),
    ///         }
    ///     })?;
    /// assert_eq!(report["berths"].stay.max, 30.0);
    /// # Ok::<(), hecs_desk::queueing::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the station or the entity is unknown, the entity already has a request there, the request
    /// can never be met, or the network is at its limit.
    pub fn request<'k>(
        &mut self,
        entity: Entity,
        station: impl Into<Key<'k>>,
        request: Request<'_>,
    ) -> Result<(), Error> {
        let (index, class, terms) = self.check_request(station.into(), request)?;
        self.watch(entity)?;
        let state = self.state();
        if state.claim(entity, index).is_some() {
            let name = &state.station(index).name;
            return Err(Error::client(
                entity,
                format!("already has a request at {name:?}"),
            ));
        }
        self.check_room()?;
        let job = self.slot_of(entity).map(|slot| &state.jobs[slot]);
        let class = class.or(job.map(|job| job.class)).unwrap_or(0);
        let number = job.map(|job| job.number);
        self.change(|engine| {
            let slot = engine.add_claim(entity, index, class, number);
            engine.enter(slot, index, &terms);
        })
    }

    /// Ends an entity's request at a station, whether it has the servers or still waits. If it has
    /// none but is a client in service there, its service ends now and it follows the route.
    ///
    /// # Errors
    /// If the station is unknown, or the entity has nothing to release there.
    pub fn release<'k>(
        &mut self,
        entity: Entity,
        station: impl Into<Key<'k>>,
    ) -> Result<(), Error> {
        let state = self.state();
        let index = state.find_station(station.into())?;
        let in_service = |&slot: &u32| {
            let job = &state.jobs[slot];
            job.phase == Phase::Serving && job.station == index
        };
        let Some(slot) = state
            .claim(entity, index)
            .or_else(|| self.slot_of(entity).filter(in_service))
        else {
            let name = &state.station(index).name;
            return Err(Error::client(entity, format!("holds nothing at {name:?}")));
        };
        self.change(|engine| {
            if engine.state.jobs[slot].phase == Phase::Serving {
                engine.finish(slot);
            } else {
                engine.vacate(slot, Outcome::Withdrawn);
                engine.exit(slot);
            }
        })
    }

    /// Takes an entity out of the network, and ends all its requests and waits.
    ///
    /// [`Sim::despawn`](crate::Sim::despawn) does this by itself. In a listener, call it before you
    /// despawn through the world, or the place is freed only when its turn comes, its service ends,
    /// or a sweep of one client for each event reaches it.
    ///
    /// # Errors
    /// Only those of the run. It is no error if the entity was not in the network.
    pub fn leave(&mut self, entity: Entity) -> Result<(), Error> {
        self.leave_job(entity, self.slot_of(entity))
    }

    pub(in crate::queueing) fn leave_job(
        &mut self,
        entity: Entity,
        slot: Option<u32>,
    ) -> Result<(), Error> {
        self.change(|engine| {
            engine.end_requests(entity);
            if let Some(slot) = slot.filter(|&slot| engine.state.jobs[slot].phase != Phase::Leaving)
            {
                engine.withdraw(slot);
                engine.exit(slot);
            }
        })
    }

    /// Changes the priority that an entity has at one station or stock, for as long as it is there.
    /// It keeps the time that it has waited. At a station it goes behind its new equals, and may
    /// pre-empt or be pre-empted at once; at a stock, equals stay in order of arrival.
    ///
    /// Gives whether the entity was waiting or in service there, or blocked on its way there. Of a
    /// request and a visit at one station, the request is meant.
    ///
    /// ```
    /// use hecs_desk::queueing::{Discipline, Model, Notice, Source, Station, Until};
    ///
    /// // A patient who is still there after 30 s becomes urgent.
    /// Model::new()
    ///     .source(Source::new("patients", 5.0).to("doctor"))
    ///     .station(Station::new("doctor", 10.0).discipline(Discipline::Priority))
    ///     .run_with(Until::time(100.0), |queues, notice| match notice {
    ///         Notice::Arrived { client, .. } => queues.wake_after(client, 30.0, 0),
    ///         Notice::Woken { client, .. } => queues.set_priority_at(client, "doctor", 1).map(drop),
    ///         _ => Ok(()),
    ///     })?;
    /// # Ok::<(), hecs_desk::queueing::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such station or stock, or the line in question does not go by priority.
    pub fn set_priority_at<'k>(
        &mut self,
        entity: Entity,
        part: impl Into<Key<'k>>,
        priority: i32,
    ) -> Result<bool, Error> {
        let (state, key) = (self.state(), part.into());
        let unranked = |name: &str, option: &str| {
            Err(Error::invalid(
                name,
                format!("a priority has no effect without `{option}`"),
            ))
        };
        let index = match state.part(key) {
            Some(PartId::Station(index)) => index,
            Some(PartId::Stock(index)) if state.stocks[index as usize].ranked => {
                return self.change(|engine| engine.rerank_transfers(entity, index, priority));
            }
            Some(part @ PartId::Stock(_)) => {
                return unranked(state.identity(part).0, "by_priority");
            }
            _ => return Err(key.unknown("station or stock")),
        };
        let visit = self.slot_of(entity).filter(|&slot| {
            let job = &state.jobs[slot];
            match job.phase {
                Phase::Waiting | Phase::Serving => job.station == index,
                Phase::Blocked => job.target == index,
                _ => false,
            }
        });
        let Some(slot) = state.claim(entity, index).or(visit) else {
            return Ok(false);
        };
        let station = state.station(index);
        match state.jobs[slot].phase {
            Phase::Blocked if !station.upstream.ranked => {
                unranked(&station.name, "blocking_by_priority")
            }
            Phase::Waiting | Phase::Serving if !station.queue.ranked => {
                unranked(&station.name, "Discipline::Priority")
            }
            _ => self
                .change(|engine| engine.rerank(slot, priority))
                .map(|()| true),
        }
    }

    /// Lets you hear [`Woken`](crate::queueing::Notice::Woken) with `tag` after this many
    /// seconds, if the entity still exists.
    ///
    /// # Errors
    /// If the entity is unknown, or the delay is negative or NaN.
    pub fn wake_after(&mut self, entity: Entity, seconds: f64, tag: u32) -> Result<(), Error> {
        let delay = span(seconds)
            .map_err(|flaw| Error::client(entity, format!("has a delay that {flaw}")))?;
        if !self.world().contains(entity) {
            return Err(NoSuchEntity.into());
        }
        let mut engine = self.engine();
        if engine
            .arm(entity, delay, QueueEventKind::Wake, tag)
            .is_some()
        {
            let (last, due) = (&mut engine.state.index.last_wake, engine.now + delay);
            if last.is_none_or(|(latest, _)| due >= latest) {
                *last = Some((due, entity));
            }
        }
        Ok(())
    }

    pub(in crate::queueing) fn slot_of(&self, entity: Entity) -> Option<u32> {
        let client = self.world().get::<&Client>(entity).ok()?;
        let job = job_of(self.state(), &client)?;
        (job.entity == entity).then_some(client.slot)
    }

    fn adopt(&mut self, entity: Entity, role: Role, class: u16) -> Result<u32, Error> {
        let other = self
            .world()
            .get::<&Client>(entity)
            .map(|client| client.network());
        if role == Role::Guest
            && other.is_ok_and(|it| it != self.entity() && self.world().satisfies::<&Network>(it))
        {
            return Err(Error::client(entity, "is a client of another network"));
        }
        self.check_room()?;
        let mut engine = self.engine();
        let client = engine.next_client();
        engine.sim.world_mut().insert_one(entity, client)?;
        Ok(engine.add_client(entity, role, class))
    }

    fn check_room(&self) -> Result<(), Error> {
        let state = self.state();
        if state.jobs.len() >= state.client_limit {
            return Err(state.overloaded(self.now()));
        }
        Ok(())
    }

    fn check_request(
        &self,
        station: Key<'_>,
        request: Request<'_>,
    ) -> Result<(u32, Option<u16>, Terms), Error> {
        let state = self.state();
        let index = state.find_station(station)?;
        let class = request
            .class
            .map(|class| state.find_class(class))
            .transpose()?;
        let station = state.station(index);
        let refuse = |cause| Error::invalid(&station.name, cause);
        let terms = request.terms().map_err(refuse)?;
        if let Some(units) = terms.units {
            station.check_units(units, station.most).map_err(refuse)?;
        }
        Ok((index, class, terms))
    }
}

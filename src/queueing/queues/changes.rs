//! Calls that change a network while it runs.

use hecs::Entity;

use super::Queues;
use crate::Has;
use crate::queueing::model::span;
use crate::queueing::state::{
    GAP, PATIENCE, PartId, SERVICE, State, UNLIMITED, build_stock, check_gaps,
};
use crate::queueing::{
    Error, Key, QueueEvent, QueueEventKind, Route, Source, Station, Stock, Times,
};

impl<E: Has<QueueEvent>> Queues<'_, E> {
    /// Adds a station, and gives its entity. Its routes may name it and those that exist; close a
    /// ring of new ones with [`set_route`](Self::set_route).
    ///
    /// # Errors
    /// As [`Model::spawn_in`](crate::queueing::Model::spawn_in).
    pub fn add_station(&mut self, station: Station) -> Result<Entity, Error> {
        let (now, state) = (self.now(), self.state_mut());
        state.check_name(&station.name)?;
        // Records name their station by its index, so none is reused while they are kept.
        let vacant = state
            .index
            .vacant_stations
            .first()
            .filter(|_| state.records.is_none());
        let index = vacant.map_or(state.stations.len(), |&index| index as usize);
        let part = PartId::Station(index as u32);
        state.names.insert(station.name.clone(), part);
        let built = state.build_station(&station, now);
        state.names.remove(&station.name);
        place(&mut state.stations, index, built?);
        state.index.vacant_stations.remove(&(index as u32));
        self.change(|engine| engine.start_part(part))
    }

    /// Adds a source, which starts now, and gives its entity.
    ///
    /// # Errors
    /// As [`Model::spawn_in`](crate::queueing::Model::spawn_in).
    pub fn add_source(&mut self, source: Source) -> Result<Entity, Error> {
        let (now, state) = (self.now(), self.state_mut());
        state.check_name(&source.name)?;
        let built = state.build_source(&source, now)?;
        let vacant = state.index.vacant_sources.pop_first();
        let index = vacant.map_or(state.sources.len(), |index| index as usize);
        place(&mut state.sources, index, built);
        self.change(|engine| engine.start_part(PartId::Source(index as u32)))
    }

    /// Adds a store or a container, and gives its entity.
    ///
    /// # Errors
    /// As [`Model::spawn_in`](crate::queueing::Model::spawn_in).
    pub fn add_stock(&mut self, stock: Stock) -> Result<Entity, Error> {
        let (now, state) = (self.now(), self.state_mut());
        state.check_name(&stock.name)?;
        let part = PartId::Stock(state.stocks.len() as u32);
        state.stocks.push(build_stock(&stock, now)?);
        self.change(|engine| engine.start_part(part))
    }

    /// Removes a station, a source or a stock, with its statistics. Clients at a station are
    /// [`Withdrawn`](crate::queueing::Outcome::Withdrawn), and those who wait at a stock time out. A
    /// `Sim` despawns the entity at the same instant.
    ///
    /// # Errors
    /// If there is no such part, or a route or a blocked client still leads to it. Despawning it in a
    /// [`Sim`](crate::queueing::layer()) mends those instead.
    pub fn remove<'k>(&mut self, part: impl Into<Key<'k>>) -> Result<(), Error> {
        let (state, key) = (self.state(), part.into());
        let part = (state.part(key)).ok_or_else(|| key.unknown("station, source or stock"))?;
        if let PartId::Station(index) = part {
            check_unused(state, index)?;
        }
        self.change(|engine| engine.remove_part(part))
    }

    /// Removes the part that has this entity, if there is one, whatever leads to it.
    pub(in crate::queueing) fn remove_despawned(&mut self, entity: Entity) -> Result<(), Error> {
        match self.state().part(entity.into()) {
            Some(part) => self.change(|engine| engine.remove_part(part)),
            None => Ok(()),
        }
    }

    /// Changes the times between a source's arrivals, and draws the pending one anew from now.
    /// [`Times::never`] pauses it. The times replace a rota of [`Source::rates`].
    ///
    /// # Errors
    /// If there is no such source, or the times are bad.
    pub fn set_gaps<'k>(
        &mut self,
        source: impl Into<Key<'k>>,
        gaps: impl Into<Times>,
    ) -> Result<(), Error> {
        let state = self.state_mut();
        let index = state.find_source(source.into())?;
        let source = &mut state.sources[index as usize];
        let stream = state.seed.stream(&source.name, GAP, "", gaps.into())?;
        check_gaps(&source.name, &stream.times, source.remaining)?;
        source.gaps.retime(stream);
        source.rota = None;
        let host = source.entity;
        self.change(|engine| {
            engine.cancel(host, QueueEventKind::Arrive);
            engine.arm_source(index);
        })
    }

    /// Changes the times of a station's future services, but for classes that have their own.
    ///
    /// # Errors
    /// If there is no such station, or the times are bad.
    pub fn set_service<'k>(
        &mut self,
        station: impl Into<Key<'k>>,
        service: impl Into<Times>,
    ) -> Result<(), Error> {
        let state = self.state_mut();
        let index = state.find_station(station.into())?;
        let stream = state
            .seed
            .stream(&state.station(index).name, SERVICE, "", service.into())?;
        state.station_mut(index).usual.service.retime(stream);
        Ok(())
    }

    /// Changes the patience of those who join a station's queue from now on, but for classes that
    /// have their own.
    ///
    /// # Errors
    /// If there is no such station, or the times are bad.
    pub fn set_patience<'k>(
        &mut self,
        station: impl Into<Key<'k>>,
        patience: impl Into<Times>,
    ) -> Result<(), Error> {
        let state = self.state_mut();
        let index = state.find_station(station.into())?;
        let stream =
            state
                .seed
                .stream(&state.station(index).name, PATIENCE, "", patience.into())?;
        match &mut state.station_mut(index).usual.patience {
            Some(old) => old.retime(stream),
            none => *none = Some(stream),
        }
        state.clients_host_timers = true;
        Ok(())
    }

    /// Changes the route from a source or a station, but for classes that have their own.
    ///
    /// # Errors
    /// If there is no such station or source, or the route is bad.
    pub fn set_route<'k>(
        &mut self,
        from: impl Into<Key<'k>>,
        route: impl Into<Route>,
    ) -> Result<(), Error> {
        let (state, key) = (self.state_mut(), from.into());
        let unknown = || key.unknown("station or source");
        let part = state.part(key).ok_or_else(unknown)?;
        let way = state.build_way(state.identity(part).0, ["route", ""], &route.into())?;
        state.count_routes(part, -1);
        match part {
            PartId::Station(index) => state.station_mut(index).usual.way.replace(way),
            PartId::Source(index) => state.sources[index as usize].way.replace(way),
            PartId::Stock(_) => return Err(unknown()),
        }
        state.count_routes(part, 1);
        Ok(())
    }

    /// Changes the number of servers, until the next shift if there is a rota. Zero closes the
    /// station for the time being. Services in excess go by
    /// [`Station::interruption`].
    ///
    /// # Errors
    /// If there is no such station, or its clients ask for more units than it would have.
    pub fn set_servers<'k>(
        &mut self,
        station: impl Into<Key<'k>>,
        servers: u32,
    ) -> Result<(), Error> {
        let state = self.state_mut();
        let index = state.find_station(station.into())?;
        let station = state.station_mut(index);
        if servers > 0 {
            let most = station
                .shifts
                .iter()
                .map(|shift| shift.1)
                .fold(servers, u32::max);
            let checked = station.check_units(station.most_units(), most);
            checked.map_err(|cause| Error::invalid(&station.name, cause))?;
            station.most = most;
        }
        state.clients_host_timers |= state.station(index).has_many_servers();
        self.change(|engine| engine.set_servers(index, servers))
    }

    /// Changes the number of places to wait in; `None` is unlimited. Those who are there stay.
    ///
    /// # Errors
    /// If there is no such station.
    pub fn set_room<'k>(
        &mut self,
        station: impl Into<Key<'k>>,
        places: impl Into<Option<u32>>,
    ) -> Result<(), Error> {
        let index = self.state().find_station(station.into())?;
        let room = places.into().unwrap_or(UNLIMITED);
        self.change(|engine| {
            let station = engine.state.station_mut(index);
            station.advance(engine.now);
            station.room = room;
            engine.dispatch(index);
        })
    }

    /// Breaks a station down for this many seconds from now. With infinity it stays down until
    /// [`repair`](Self::repair).
    ///
    /// # Errors
    /// If there is no such station, or the time is negative or NaN.
    pub fn break_down<'k>(
        &mut self,
        station: impl Into<Key<'k>>,
        seconds: f64,
    ) -> Result<(), Error> {
        let state = self.state();
        let index = state.find_station(station.into())?;
        let refuse = |flaw| {
            Error::invalid(
                &state.station(index).name,
                format!("the repair time {flaw}"),
            )
        };
        let repair = span(seconds).map_err(refuse)?;
        self.change(|engine| engine.break_down(index, Some(repair)))
    }

    /// Repairs a station now, if it is down.
    ///
    /// # Errors
    /// If there is no such station.
    pub fn repair<'k>(&mut self, station: impl Into<Key<'k>>) -> Result<(), Error> {
        let index = self.state().find_station(station.into())?;
        self.change(|engine| engine.repair(index))
    }

    /// Changes [`Model::client_limit`](crate::queueing::Model::client_limit).
    pub fn set_client_limit(&mut self, clients: u32) {
        self.state_mut().client_limit = clients;
    }
}

fn place<T>(parts: &mut Vec<T>, index: usize, part: T) {
    match parts.get_mut(index) {
        Some(old) => *old = part,
        None => parts.push(part),
    }
}

/// Refuses the removal of a station that something else leads to.
fn check_unused(state: &State, index: u32) -> Result<(), Error> {
    let station = state.station(index);
    if station.inbound == 0 && station.upstream.first().is_none() {
        return Ok(());
    }
    let stations = (0..).zip(state.stations.iter()).filter(|(other, station)| {
        let routed = station
            .ways()
            .any(|way| way.targets().any(|target| target == index));
        let blocked = station.blocked_on.iter().any(|on| on.0 == index);
        *other != index && !station.removed && (routed || blocked)
    });
    let sources = state
        .sources
        .iter()
        .filter(|source| !source.removed && source.way.targets().any(|target| target == index));
    let mut users = stations
        .map(|(_, station)| &station.name)
        .chain(sources.map(|source| &source.name));
    match users.next() {
        Some(user) => Err(Error::invalid(
            &state.station(index).name,
            format!("{user:?} still leads to it"),
        )),
        None => Ok(()),
    }
}

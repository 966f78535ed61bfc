//! All that a running network is, as plain data. Nothing here touches the world or the scheduler.
//!
//! What these types derive from serde is version 1 of the stored form. It is released: no name, type
//! or order of a stored field or variant may change. A new field is `skip`ped, and `stored/` saves it
//! as an addition.

mod build;
mod check;
mod index;
mod items;
mod job;
mod line;
mod rota;
mod station;
mod stock;
mod stream;
mod table;
mod tally;
mod way;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hecs::Entity;
use serde::{Deserialize, Serialize};

pub(super) use self::build::{build_stock, check_gaps};
use self::index::Index;
pub(super) use self::items::Items;
pub(super) use self::job::{Job, Jobs, NONE, Phase, Role};
pub(super) use self::line::{End, Line};
pub(super) use self::rota::Rota;
pub(super) use self::station::{Areas, Exception, Rule, StationState, UNLIMITED, shortest};
pub(super) use self::stock::{Side, StockState, StockTally, Transfer};
pub(super) use self::stream::{GAP, PATIENCE, REPAIR, SERVICE, Seed, Stream, UPTIME};
#[cfg(test)]
pub(super) use self::table::STEPS;
pub(super) use self::table::{Table, count_step};
pub(super) use self::tally::{ByClass, Passages, Sample, Visits, float, seconds};
pub(super) use self::way::{Choice, Next, Way};
use super::model::Terms;
use super::{Error, Key, Notice, Outcome};
use crate::{Span, Time};

/// The class of a client that was given none.
pub(super) const DEFAULT_CLASS: &str = "default";

/// A whole network.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct State {
    pub(super) entity: Entity,
    pub(super) seed: Seed,
    pub(super) client_limit: u32,
    pub(super) progress_limit: u64,

    pub(super) stations: Table<StationState>,
    pub(super) sources: Table<SourceState>,
    pub(super) stocks: Vec<StockState>,
    /// Names and priorities. The first is the default class.
    pub(super) classes: Table<(String, i32)>,
    pub(super) names: BTreeMap<String, PartId>,
    #[serde(skip)]
    pub(super) index: Index,
    /// Whether clients are spawned with a `Scheduled`, to spare them a move to another archetype.
    pub(super) clients_host_timers: bool,

    pub(super) jobs: Jobs,
    /// The bits of the entity, the station and the job of each request.
    pub(super) claims: BTreeSet<(u64, u32, u32)>,
    /// The unusual terms on which blocked jobs will enter their next station.
    pub(super) blocked_terms: BTreeMap<u32, Terms>,
    /// The bits of the entity, the turn and the stock of each waiting transfer.
    pub(super) transfers: BTreeSet<(u64, u64, u32)>,
    /// Those yet to be heard, each `Left` with its job.
    pub(super) notices: VecDeque<(Notice, u32)>,
    pub(super) delivery_pending: bool,
    /// Clients and requests so far, walks over the stations so far, and transfers so far.
    pub(super) numbered: u64,
    pub(super) walks: u64,
    pub(super) turns: u64,
    /// The slot that was last checked for an entity despawned behind the network's back.
    pub(super) swept: u32,
    /// Whether a finite time has led past the end of the clock's range.
    pub(super) overran: bool,

    /// When the statistics start.
    pub(super) opened: Time,
    pub(super) warming_up: bool,
    pub(super) clients: u32,
    pub(super) updated: Time,
    pub(super) area: f64,
    pub(super) passages: ByClass<Passages>,
    pub(super) records: Option<Vec<Visit>>,

    // The rest mean nothing between calls.
    #[serde(skip)]
    pub(super) scratch: Vec<u32>,
    /// The slots and numbers of clients that have lost their places, and have yet to overflow.
    #[serde(skip)]
    pub(super) ousted: Vec<(u32, u64)>,
    /// Stations that may be part of a deadlock.
    #[serde(skip)]
    pub(super) suspects: Vec<u32>,
    /// Stations that may have room for a blocked job.
    #[serde(skip)]
    pub(super) roomy: Vec<u32>,
    /// Entities that have left, and whose requests and transfers are to be ended.
    #[serde(skip)]
    pub(super) gone: Vec<Entity>,
    #[serde(skip)]
    pub(super) fault: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum PartId {
    Station(u32),
    Source(u32),
    Stock(u32),
}

/// A source as it runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SourceState {
    pub(super) name: String,
    pub(super) entity: Entity,
    pub(super) removed: bool,
    pub(super) gaps: Stream,
    /// With a rota, `gaps` gives numbers of expected arrivals, which the rota turns into times.
    #[serde(skip)]
    pub(super) rota: Option<Rota>,
    /// Clients still to come, if there is an end to them.
    pub(super) remaining: Option<u64>,
    /// Whether an arrival is pending that can fire.
    pub(super) armed: bool,
    pub(super) batch: u32,
    pub(super) class: u16,
    pub(super) way: Way,
}

/// A finished visit, kept for a [`Record`](super::Record).
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Visit {
    pub(super) number: u64,
    pub(super) class: u16,
    pub(super) station: u32,
    pub(super) arrived: Time,
    pub(super) waited: Span,
    pub(super) departed: Time,
    pub(super) outcome: Outcome,
}

impl State {
    pub(super) fn part(&self, key: Key<'_>) -> Option<PartId> {
        match key {
            Key::Name(name) => self.names.get(name).copied(),
            Key::Entity(entity) => self.index.parts.get(&entity.to_bits().get()).copied(),
        }
    }

    pub(super) fn find_station(&self, key: Key<'_>) -> Result<u32, Error> {
        match self.part(key) {
            Some(PartId::Station(index)) => Ok(index),
            _ => Err(key.unknown("station")),
        }
    }

    pub(super) fn find_source(&self, key: Key<'_>) -> Result<u32, Error> {
        match self.part(key) {
            Some(PartId::Source(index)) => Ok(index),
            _ => Err(key.unknown("source")),
        }
    }

    pub(super) fn find_stock(&self, key: Key<'_>) -> Result<u32, Error> {
        match self.part(key) {
            Some(PartId::Stock(index)) => Ok(index),
            _ => Err(key.unknown("store or container")),
        }
    }

    pub(super) fn find_class(&self, name: &str) -> Result<u16, Error> {
        self.index
            .classes
            .get(name)
            .copied()
            .ok_or_else(|| Key::Name(name).unknown("class"))
    }

    /// The name and the entity of a part.
    pub(super) fn identity(&self, part: PartId) -> (&str, Entity) {
        match part {
            PartId::Station(index) => (&self.station(index).name, self.station(index).entity),
            PartId::Source(index) => {
                let source = &self.sources[index as usize];
                (&source.name, source.entity)
            }
            PartId::Stock(index) => {
                let stock = &self.stocks[index as usize];
                (&stock.name, stock.entity)
            }
        }
    }

    /// The entities of the parts, and last that of the network.
    pub(super) fn entities(&self) -> Vec<Entity> {
        let parts = self.names.values().map(|&part| self.identity(part).1);
        parts.chain([self.entity]).collect()
    }

    #[inline]
    pub(super) fn station(&self, index: u32) -> &StationState {
        &self.stations[index as usize]
    }

    #[inline]
    pub(super) fn station_mut(&mut self, index: u32) -> &mut StationState {
        &mut self.stations[index as usize]
    }

    /// The job of an entity's request at a station.
    pub(super) fn claim(&self, entity: Entity, station: u32) -> Option<u32> {
        let bits = entity.to_bits().get();
        let mut claims = self
            .claims
            .range((bits, station, 0)..=(bits, station, u32::MAX));
        claims.next().map(|&(_, _, job)| job)
    }

    /// The stations and jobs of an entity's requests.
    #[inline]
    pub(super) fn claims_of(&self, entity: Entity) -> impl Iterator<Item = (u32, u32)> {
        let bits = entity.to_bits().get();
        let claims = self.claims.range((bits, 0, 0)..=(bits, u32::MAX, u32::MAX));
        claims
            .inspect(|_| count_step())
            .map(|&(_, station, job)| (station, job))
    }

    /// The turns and stocks of an entity's waiting transfers.
    pub(super) fn transfers_of(&self, entity: Entity) -> impl Iterator<Item = (u64, u32)> {
        let bits = entity.to_bits().get();
        let transfers = self
            .transfers
            .range((bits, 0, 0)..=(bits, u64::MAX, u32::MAX));
        transfers.map(|&(_, turn, stock)| (turn, stock))
    }

    /// Brings the integral of the number of clients up to `now`.
    #[inline]
    pub(super) fn advance(&mut self, now: Time) {
        (self.area, self.updated) = (self.area_at(now), now);
    }

    #[inline]
    pub(super) fn area_at(&self, now: Time) -> f64 {
        self.area + f64::from(self.clients) * float(now - self.updated)
    }

    pub(super) fn clear_statistics(&mut self, now: Time) {
        (self.opened, self.updated, self.area) = (now, now, 0.0);
        self.warming_up = false;
        self.passages.clear();
        self.records.iter_mut().for_each(Vec::clear);
        self.stations
            .iter_mut()
            .for_each(|station| station.clear_statistics(now));
        self.stocks
            .iter_mut()
            .for_each(|stock| stock.clear_statistics(now));
    }

    #[cold]
    pub(super) fn overloaded(&self, time: Time) -> Error {
        let fullest = self
            .stations
            .iter()
            .rev()
            .max_by_key(|station| station.present());
        Error::Overloaded {
            time,
            limit: self.client_limit,
            station: fullest
                .map(|station| station.name.clone())
                .unwrap_or_default(),
        }
    }
}

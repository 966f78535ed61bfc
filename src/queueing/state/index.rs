//! What a network keeps beside its state so that no call has to search. None of it is stored.

use std::collections::{BTreeMap, BTreeSet};

use hecs::Entity;

use super::{NONE, PartId, Phase, State};
use crate::Time;

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    /// The parts, by the bits of their entities.
    pub(crate) parts: BTreeMap<u64, PartId>,
    pub(crate) classes: BTreeMap<String, u16>,
    /// The indices of removed stations and sources, which new ones take.
    pub(crate) vacant_stations: BTreeSet<u32>,
    pub(crate) vacant_sources: BTreeSet<u32>,
    /// How many waiting transfers will time out.
    pub(crate) timeouts: usize,
    /// The wake-up that is due last, with its entity. Only a hint: it may be gone or unknown.
    pub(crate) last_wake: Option<(Time, Entity)>,
}

impl State {
    /// Builds the indices of a state that was loaded and has been checked.
    pub(crate) fn build_index(&mut self) {
        let parts: Vec<PartId> = self.names.values().copied().collect();
        for part in parts {
            let bits = self.identity(part).1.to_bits().get();
            self.index.parts.insert(bits, part);
            self.count_routes(part, 1);
        }
        let classes = self.classes.iter().zip(0..=u16::MAX);
        self.index.classes = classes
            .map(|((name, _), class)| (name.clone(), class))
            .collect();
        let stations = (0..).zip(self.stations.iter()).filter(|(_, it)| it.removed);
        self.index.vacant_stations = stations.map(|(index, _)| index).collect();
        let sources = (0..).zip(self.sources.iter()).filter(|(_, it)| it.removed);
        self.index.vacant_sources = sources.map(|(index, _)| index).collect();
        for stock in &mut self.stocks {
            stock.build_order();
            let transfers = stock.putting.values().chain(stock.taking.values());
            self.index.timeouts += transfers.filter(|it| it.timer.is_some()).count();
        }
        for slot in 0..self.jobs.slots.len() as u32 {
            let job = &self.jobs[slot];
            if job.is_at_station() && job.phase != Phase::Waiting {
                self.stations[job.station as usize].seat(&mut self.jobs, slot);
            }
        }
    }

    /// Has no route lead to this station any more.
    pub(crate) fn route_around(&mut self, gone: u32) {
        if std::mem::take(&mut self.station_mut(gone).inbound) == 0 {
            return;
        }
        let stations = self.stations.iter_mut().flat_map(|it| it.ways_mut());
        let sources = self.sources.iter_mut().map(|source| &mut source.way);
        stations.chain(sources).for_each(|way| way.avoid(gone));
    }

    /// Adds `change` to the `inbound` of each other station that a part's routes lead to.
    pub(crate) fn count_routes(&mut self, part: PartId, change: isize) {
        let targets: Vec<u32> = match part {
            PartId::Station(index) => {
                let targets = self.station(index).ways().flat_map(|way| way.targets());
                targets.filter(|&target| target != index).collect()
            }
            PartId::Source(index) => self.sources[index as usize].way.targets().collect(),
            PartId::Stock(_) => return,
        };
        for target in targets.into_iter().filter(|&target| target != NONE) {
            let inbound = &mut self.station_mut(target).inbound;
            *inbound = inbound.wrapping_add_signed(change);
        }
    }
}

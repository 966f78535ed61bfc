//! Taking a part out of a network, so that nothing is left that leads to it or waits for it.

use std::collections::HashSet;

use super::Engine;
use crate::Has;
use crate::queueing::state::{PartId, Phase, Role};
use crate::queueing::{Notice, Outcome, QueueEvent};

impl<E: Has<QueueEvent>> Engine<'_, E> {
    /// Removes a part, and despawns its entity.
    pub(in crate::queueing) fn remove_part(&mut self, part: PartId) {
        let (name, entity) = self.state.identity(part);
        let name = name.to_owned();
        self.state.count_routes(part, -1);
        match part {
            PartId::Station(index) => self.remove_station(index),
            PartId::Source(index) => {
                let source = &mut self.state.sources[index as usize];
                (source.removed, source.armed) = (true, false);
                self.state.index.vacant_sources.insert(index);
            }
            PartId::Stock(index) => self.remove_stock(index),
        }
        self.state.names.remove(&name);
        self.state.index.parts.remove(&entity.to_bits().get());
        self.despawn(entity);
    }

    fn remove_station(&mut self, index: u32) {
        self.state.station_mut(index).removed = true;
        self.state.index.vacant_stations.insert(index);
        self.state.route_around(index);

        let (station, jobs) = (self.state.station(index), &self.state.jobs);
        let here = (station.queue.iter(jobs)).chain(station.seated.iter().copied());
        let mut here: Vec<u32> = here.collect();
        here.sort_unstable_by_key(|&slot| (jobs[slot].number, slot));
        for slot in here {
            let outcome = match self.state.jobs[slot].phase {
                Phase::Finished | Phase::Blocked => Outcome::Served,
                _ => Outcome::Withdrawn,
            };
            self.detach(slot, outcome);
            self.exit(slot);
        }
        while let Some(slot) = self.state.station(index).upstream.first() {
            self.vacate(slot, Outcome::Served);
            self.exit(slot);
        }
    }

    fn remove_stock(&mut self, index: u32) {
        self.turn_away_transfers(index);
        // No record or event names a stock by its index, so the last one can take this one's.
        let state = &mut *self.state;
        state.stocks.swap_remove(index as usize);
        let old_index = state.stocks.len() as u32;
        let Some(moved) = state.stocks.get(index as usize) else {
            return;
        };
        state.names.insert(moved.name.clone(), PartId::Stock(index));
        (state.index.parts).insert(moved.entity.to_bits().get(), PartId::Stock(index));
        for (&turn, transfer) in moved.putting.iter().chain(&moved.taking) {
            let client = transfer.client.to_bits().get();
            state.transfers.remove(&(client, turn, old_index));
            state.transfers.insert((client, turn, index));
        }
    }

    /// Times out all who wait at a stock, in their order of arrival.
    fn turn_away_transfers(&mut self, index: u32) {
        let stock = &self.state.stocks[index as usize];
        let mut turns: Vec<u64> =
            (stock.putting.keys().chain(stock.taking.keys()).copied()).collect();
        turns.sort_unstable();
        for turn in turns {
            self.turn_away(index, turn);
        }
    }

    /// Ends every visit and wait, and despawns the network, its parts and the clients that it spawned.
    /// Returns what the entities that stay have yet to hear.
    pub(in crate::queueing) fn take_apart(&mut self) -> Vec<Notice> {
        for index in 0..self.state.stocks.len() as u32 {
            self.turn_away_transfers(index);
        }
        let slots: Vec<u32> = self.state.jobs.iter().map(|(slot, _)| slot).collect();
        let mut spawned = HashSet::new();
        for slot in slots {
            let job = &self.state.jobs[slot];
            let (client, role, has_left) = (job.entity, job.role, job.phase == Phase::Leaving);
            if job.is_at_station() {
                self.detach(slot, Outcome::Withdrawn);
            }
            match role {
                Role::Claim => {
                    self.exit(slot);
                    continue;
                }
                Role::Spawned => _ = spawned.insert(client),
                Role::Guest if has_left => {}
                Role::Guest => self.notify(Notice::Left { client }),
            }
            self.dismiss(slot);
        }
        let stays = |client| !spawned.contains(&client) && self.sim.world().contains(client);
        let mut notices: Vec<_> = self.state.notices.drain(..).map(|it| it.0).collect();
        notices.retain(|notice| notice.client().is_some_and(stays));
        for entity in self.state.entities() {
            self.despawn(entity);
        }
        notices
    }
}

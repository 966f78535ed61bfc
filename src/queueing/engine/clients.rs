//! How clients come into the network and go out of it.

use hecs::Entity;

use super::{Audience, Engine, Kind};
use crate::queueing::model::Terms;
use crate::queueing::state::{Choice, GAP, Job, Next, PartId, Phase, Role, shortest};
use crate::queueing::{Client, Notice, Outcome, QueueEvent};
use crate::scheduled::Tie;
use crate::{Has, Scheduled, Span};

impl<E: Has<QueueEvent>> Engine<'_, E> {
    #[inline]
    pub(in crate::queueing) fn arm_source(&mut self, index: u32) {
        let source = &mut self.state.sources[index as usize];
        source.armed = false;
        if source.remaining != Some(0) {
            let mut gap = source.gaps.draw(&source.name, GAP, &mut self.state.fault);
            let host = source.entity;
            if let Some(rota) = &self.state.sources[index as usize].rota {
                let own_now = self.clock_of(host).map(|it| it.read(self.now).to_time());
                gap = rota.gap(own_now.unwrap_or(self.now), gap.as_secs_f64());
            }
            self.state.sources[index as usize].armed =
                self.arm(host, gap, Kind::Arrive, index).is_some();
        }
    }

    #[inline]
    pub(super) fn arrive(&mut self, index: u32) {
        let source = &self.state.sources[index as usize];
        let (class, entity) = (source.class, source.entity);
        let batch = u64::from(source.batch).min(source.remaining.unwrap_or(u64::MAX));
        for made in 0..batch {
            // Those of one batch count as there together, even if each leaves at once.
            if made.max(self.state.jobs.len().into()) >= self.state.client_limit.into() {
                let error = self.state.overloaded(self.now);
                self.state.fault.get_or_insert(error);
                break;
            }
            let tag = self.next_client();
            let client = if self.state.clients_host_timers {
                self.sim.world_mut().spawn((tag, Scheduled::<E>::default()))
            } else {
                self.sim.world_mut().spawn((tag,))
            };
            let slot = self.add_client(client, Role::Spawned, class);
            self.notify(Notice::Spawned {
                client,
                source: entity,
            });
            let way = &mut self.state.sources[index as usize].way;
            let next = match way.choose() {
                Choice::Made(next) => next,
                Choice::Shortest => shortest(way, &self.state.stations),
            };
            match self.answerable(next, PartId::Source(index)) {
                Next::Station(station) => self.enter(slot, station, &Terms::USUAL),
                Next::Exit => self.exit(slot),
                Next::Ask => {}
            }
        }
        if let Some(remaining) = &mut self.state.sources[index as usize].remaining {
            *remaining -= batch;
        }
        self.arm_source(index);
    }

    /// The component of the client that `add_client` will make next.
    #[inline]
    pub(in crate::queueing) fn next_client(&self) -> Client {
        Client::new(
            self.state.entity,
            self.state.jobs.next_slot(),
            self.state.numbered + 1,
        )
    }

    #[inline]
    pub(in crate::queueing) fn add_client(
        &mut self,
        entity: Entity,
        role: Role,
        class: u16,
    ) -> u32 {
        let (world, scheduler) = self.sim.parts();
        if self.audience == Audience::Game
            && let Ok(client) = world.query_one_mut::<&mut Client>(entity)
        {
            client.tie = scheduler.tie(entity);
        }
        let state = &mut *self.state;
        state.advance(self.now);
        state.clients += 1;
        state.numbered += 1;
        state
            .passages
            .update(class, |passages| passages.entered += 1);
        state
            .jobs
            .insert(Job::new(entity, role, class, state.numbered, self.now))
    }

    pub(in crate::queueing) fn add_claim(
        &mut self,
        entity: Entity,
        station: u32,
        class: u16,
        number: Option<u64>,
    ) -> u32 {
        let state = &mut *self.state;
        state.numbered += u64::from(number.is_none());
        let number = number.unwrap_or(state.numbered);
        let slot = state
            .jobs
            .insert(Job::new(entity, Role::Claim, class, number, self.now));
        state.claims.insert((entity.to_bits().get(), station, slot));
        slot
    }

    /// Ends a job that is at no station. A client lingers until the listener has heard of it.
    #[inline]
    pub(in crate::queueing) fn exit(&mut self, slot: u32) {
        let job = &mut self.state.jobs[slot];
        if job.role == Role::Claim {
            self.state
                .claims
                .remove(&(job.entity.to_bits().get(), job.station, slot));
            self.state.jobs.remove(slot);
        } else if self.audience != Audience::Nobody || job.exits > 0 {
            job.phase = Phase::Leaving;
            job.exits += 1;
            self.state
                .notices
                .push_back((Notice::Left { client: job.entity }, slot));
        } else {
            self.dismiss(slot);
        }
    }

    /// The next notice to be heard, and the slot of its client if it is that client's last `Left`.
    #[inline]
    pub(in crate::queueing) fn next_notice(&mut self) -> Option<(Notice, Option<u32>)> {
        loop {
            let (notice, slot) = self.state.notices.pop_front()?;
            if self.state.jobs.get(slot).is_none_or(|job| job.exits == 0) {
                return Some((notice, None));
            }
            self.state.jobs[slot].exits -= 1;
            if self.has_left(slot) {
                return Some((notice, Some(slot)));
            }
        }
    }

    /// After a `Left` has been heard: dismisses the client, unless it was sent somewhere in answer.
    #[inline]
    pub(in crate::queueing) fn dismiss_if_heard(&mut self, slot: u32) {
        if self.has_left(slot) {
            self.dismiss(slot);
            self.settle();
        }
    }

    #[inline]
    fn has_left(&self, slot: u32) -> bool {
        let job = self.state.jobs.get(slot);
        job.is_some_and(|job| job.phase == Phase::Leaving && job.exits == 0)
    }

    /// The last of a client.
    #[inline]
    pub(in crate::queueing) fn dismiss(&mut self, slot: u32) {
        let state = &mut *self.state;
        state.advance(self.now);
        state.clients -= 1;
        let Job {
            entity,
            role,
            class,
            lost,
            entered,
            ..
        } = state.jobs[slot];
        state
            .passages
            .update(class, |passages| passages.end(lost, self.now - entered));
        state.jobs.remove(slot);
        if !(state.claims.is_empty() && state.transfers.is_empty()) {
            state.gone.push(entity);
        }
        if role == Role::Spawned {
            self.despawn(entity);
        } else {
            let client = self.sim.world_mut().remove_one::<Client>(entity);
            client
                .into_iter()
                .for_each(|mut it| it.tie = Tie::default());
        }
    }

    /// Takes a job from its station, if it is at one, because the user says so.
    pub(in crate::queueing) fn withdraw(&mut self, slot: u32) {
        let job = &self.state.jobs[slot];
        let outcome = match job.phase {
            Phase::Finished | Phase::Blocked => Outcome::Served,
            Phase::Serving if job.work == Span::FOREVER => Outcome::Served,
            Phase::Serving | Phase::Waiting => Outcome::Withdrawn,
            _ => return,
        };
        self.vacate(slot, outcome);
    }

    /// Ends all that an entity holds or waits for, apart from its own visit.
    pub(in crate::queueing) fn end_requests(&mut self, entity: Entity) {
        while let Some((_, slot)) = { self.state.claims_of(entity).next() } {
            self.withdraw(slot);
            self.exit(slot);
        }
        while let Some((turn, stock)) = { self.state.transfers_of(entity).next() } {
            self.cancel_transfer(stock, turn);
            self.flow(stock);
        }
    }

    /// Checks one more job for an entity that was despawned behind the network's back, and says
    /// whether it found one.
    #[inline]
    pub(in crate::queueing) fn sweep(&mut self) -> bool {
        let state = &mut *self.state;
        let slot = if (state.swept as usize) + 1 < state.jobs.slots.len() {
            state.swept + 1
        } else {
            0
        };
        state.swept = slot;
        let job = state.jobs.get(slot);
        let dead = job.is_some_and(|job| {
            job.phase != Phase::Leaving && !self.sim.world().contains(job.entity)
        });
        if dead {
            self.withdraw(slot);
            self.exit(slot);
        }
        dead
    }
}

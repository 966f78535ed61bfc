//! What happens in a network when an event fires or a call is made.
//!
//! Nothing here fails half-way. A problem is left in `State::fault` and the step is completed, so
//! the network stays whole. Knock-on effects go through work lists and [`Engine::settle`] rather
//! than recursion, so a long chain of blocked stations cannot overflow the stack.

mod admission;
mod blocking;
mod capacity;
mod clients;
mod clocks;
mod removal;
mod service;
mod stock;

use hecs::Entity;

pub(super) use self::clocks::left_behind;
use super::event::Action;
use super::state::{NONE, Next, PartId, Phase, State};
use super::{Error, Notice, Part, QueueEvent, QueueEventKind as Kind};
use crate::{Has, Scheduled, Sim, Span, Ticket, Time, Timers};

pub(super) struct Engine<'a, E: Has<QueueEvent>> {
    pub(super) state: &'a mut State,
    pub(super) sim: &'a mut Sim<E>,
    pub(super) now: Time,
    pub(super) audience: Audience,
}

/// Who hears a network's notices.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Audience {
    /// A model runs alone with no listener. No notices are made, and clients leave at once.
    Nobody,
    /// A model runs alone, in a `Sim` that has no layers.
    Listener,
    /// The game, as news. Its layers must hear of every despawn.
    Game,
}

impl<E: Has<QueueEvent>> Engine<'_, E> {
    /// Acts on a timer that fired for `entity`. One that does not match the state is ignored.
    #[inline]
    pub(super) fn fire(&mut self, entity: Entity, kind: Kind, index: u32) {
        match kind {
            Kind::Arrive => {
                if self
                    .state
                    .sources
                    .get(index as usize)
                    .is_some_and(|source| source.entity == entity && !source.removed)
                {
                    self.arrive(index);
                }
            }
            Kind::Finish => {
                if let Some(job) = self.state.jobs.get(index)
                    && job.phase == Phase::Serving
                    && self.state.station(job.station).end_of(job, self.now) == self.now
                {
                    self.state.jobs[index].timer = None;
                    self.finish(index);
                }
            }
            _ => self.fire_other(entity, kind, index),
        }
    }

    fn fire_other(&mut self, entity: Entity, kind: Kind, index: u32) {
        let at_station = self
            .state
            .stations
            .get(index as usize)
            .is_some_and(|it| it.entity == entity);
        let waits = self
            .state
            .jobs
            .get(index)
            .is_some_and(|job| job.phase == Phase::Waiting);
        match kind {
            Kind::FinishShared if at_station => self.finish_shared(index),
            Kind::Shift if at_station => self.next_shift(index),
            Kind::Break if at_station => self.break_down(index, None),
            Kind::Repair if at_station => self.repair(index),
            Kind::Renege if waits => self.renege(index),
            Kind::TimeOut => self.time_out(entity, index),
            Kind::Wake => self.notify(Notice::Woken {
                client: entity,
                tag: index,
            }),
            Kind::WarmedUp if self.state.warming_up => self.state.clear_statistics(self.now),
            _ => {}
        }
    }

    /// Works off all that the step has set in motion.
    #[inline]
    pub(super) fn settle(&mut self) {
        let state = &self.state;
        if !(state.ousted.is_empty()
            && state.roomy.is_empty()
            && state.gone.is_empty()
            && state.suspects.is_empty())
        {
            self.work_off();
        }
    }

    fn work_off(&mut self) {
        loop {
            if !self.state.ousted.is_empty() {
                self.overflow_ousted();
            } else if let Some(entity) = self.state.gone.pop() {
                self.end_requests(entity);
            } else if let Some(station) = self.state.roomy.pop() {
                self.admit_blocked(station);
            } else if let Some(station) = self.state.suspects.pop() {
                self.look_for_deadlock(station);
            } else {
                return;
            }
        }
    }

    /// Gives a part that has just been built its entity and its first events.
    pub(super) fn start_part(&mut self, part: PartId) -> Entity {
        let name = self.state.identity(part).0.to_owned();
        let component = Part::new(self.state.entity, name.clone());
        let entity = self.sim.spawn((component,)).entity();
        self.state.names.insert(name, part);
        self.state.index.parts.insert(entity.to_bits().get(), part);
        self.state.count_routes(part, 1);
        match part {
            PartId::Station(index) => {
                let station = self.state.station_mut(index);
                station.entity = entity;
                let hosts = station.has_many_servers() || station.has_patience();
                self.state.clients_host_timers |= hosts;
                self.arm_shift(index);
                self.arm_breakdown(index);
            }
            PartId::Source(index) => {
                self.state.sources[index as usize].entity = entity;
                self.arm_source(index);
            }
            PartId::Stock(index) => self.state.stocks[index as usize].entity = entity,
        }
        entity
    }

    #[inline]
    fn notify(&mut self, notice: Notice) {
        if self.audience != Audience::Nobody {
            self.state.notices.push_back((notice, NONE));
        }
    }

    /// Has the layer do something as soon as the present handler has ended.
    pub(super) fn defer(&mut self, entity: Entity, action: Action) {
        let (network, (_, scheduler)) = (self.state.entity, self.sim.parts());
        scheduler.tell_first(entity, QueueEvent { network, action }.into());
    }

    /// Despawns an entity of the network's, unless the user has got there first. In a game that must
    /// wait until the network is closed, since the layer looks into it.
    #[inline]
    pub(super) fn despawn(&mut self, entity: Entity) {
        match self.audience {
            Audience::Game => self.defer(entity, Action::Despawn),
            _ => _ = self.sim.world_mut().despawn(entity),
        }
    }

    #[inline]
    fn timers(&mut self, entity: Entity) -> Option<Timers<'_, E>> {
        let (world, scheduler) = self.sim.parts();
        let scheduled = world.query_one_mut::<&mut Scheduled<E>>(entity).ok()?;
        Some(scheduler.on_component(entity, scheduled))
    }

    /// Schedules an event on `host` and its clock, unless it would never fire or `host` has gone.
    #[inline]
    pub(super) fn arm(
        &mut self,
        host: Entity,
        delay: Span,
        kind: Kind,
        index: u32,
    ) -> Option<Ticket> {
        self.arm_on(host, true, delay, kind, index)
    }

    /// [`arm`](Self::arm), on the host's own clock or else on the world's.
    #[inline]
    fn arm_on(
        &mut self,
        host: Entity,
        own_clock: bool,
        delay: Span,
        kind: Kind,
        index: u32,
    ) -> Option<Ticket> {
        let due = self.now + delay;
        if due == Time::NEVER {
            self.state.overran |= delay != Span::FOREVER;
            return None;
        }
        let (network, action) = (self.state.entity, Action::Timer(kind, index));
        let event = QueueEvent { network, action };
        match self.timers(host) {
            Some(timers) if own_clock && timers.scheduled().own_clock().is_some() => {
                Some(clocks::send_on_own_clock(timers, delay, event))
            }
            Some(mut timers) => Some(timers.send_at(due, event)),
            None => self.arm_bare(host, due, event),
        }
    }

    #[cold]
    fn arm_bare(&mut self, host: Entity, due: Time, event: QueueEvent) -> Option<Ticket> {
        if let Ok(mut timers) = self.sim.on(host) {
            return Some(timers.send_at(due, event));
        }
        if let Some(part) = self.state.part(host.into()) {
            let cause = "its entity was despawned; take it away with `Queues::remove` instead";
            let error = Error::invalid(self.state.identity(part).0, cause);
            self.state.fault.get_or_insert(error);
        }
        None
    }

    /// Says whether `host` had the event.
    #[inline]
    fn revoke(&mut self, host: Entity, ticket: Ticket) -> bool {
        let timers = self.timers(host);
        timers.is_some_and(|mut timers| timers.revoke(ticket).is_some())
    }

    pub(super) fn cancel(&mut self, host: Entity, kind: Kind) {
        if let Some(mut timers) = self.timers(host) {
            timers.cancel(E::Kind::from(kind));
        }
    }

    /// Sets the one timer of a job that is at a station.
    ///
    /// A timer on the client is the cheaper, but is lost if the client is despawned. So it goes on
    /// the station if others may be waiting for it: if the job `holds_up` others there, or if its
    /// entity has requests, which end when it leaves. A timer that counts on a clock goes with that
    /// clock, whatever the rest.
    #[inline]
    fn arm_job(&mut self, slot: u32, holds_up: bool, delay: Span, kind: Kind) {
        let entity = self.state.jobs[slot].entity;
        let awaited = holds_up
            || !self.state.claims.is_empty() && self.state.claims_of(entity).next().is_some();
        let (on_station, own_clock) = if kind == Kind::Finish {
            let has_clock = self
                .state
                .station(self.state.jobs[slot].station)
                .clock
                .is_some();
            (awaited || has_clock, has_clock)
        } else {
            let on_station = awaited && self.clock_of(entity).is_none();
            (on_station, !on_station)
        };
        self.state.jobs[slot].hosts_timer = !on_station;
        let host = self.host(slot);
        self.state.jobs[slot].timer = self.arm_on(host, own_clock, delay, kind, slot);
    }

    #[inline]
    fn disarm_job(&mut self, slot: u32) {
        if let Some(ticket) = self.state.jobs[slot].timer.take() {
            self.revoke(self.host(slot), ticket);
        }
    }

    #[inline]
    fn host(&self, slot: u32) -> Entity {
        let job = &self.state.jobs[slot];
        if job.hosts_timer {
            job.entity
        } else {
            self.state.station(job.station).entity
        }
    }

    /// Turns `Ask` into the exit, with an error, if there is nobody to ask.
    #[inline]
    fn answerable(&mut self, next: Next, asker: PartId) -> Next {
        if matches!(next, Next::Ask) && self.audience == Audience::Nobody {
            self.nobody_listens(asker);
            return Next::Exit;
        }
        next
    }

    #[cold]
    fn nobody_listens(&mut self, asker: PartId) {
        let cause = "`Route::ask` needs a listener; use `run_with`";
        let error = Error::invalid(self.state.identity(asker).0, cause);
        self.state.fault.get_or_insert(error);
    }
}

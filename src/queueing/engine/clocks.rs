//! Following the clocks of stations, sources and clients.
//!
//! Until an entity's rate is first set, the network's events count on the world's clock and live
//! wherever is cheapest. From then on, those that count on the entity's clock live on that entity,
//! where the kernel re-times them.

use hecs::Entity;

use super::{Engine, Kind};
use crate::queueing::QueueEvent;
use crate::queueing::state::{PartId, Phase};
use crate::scheduled::OwnClock;
use crate::{Event, Has, Nests, Scheduled, Span, Ticket, Timers};

impl<E: Has<QueueEvent>> Engine<'_, E> {
    /// The entity's clock, if it has one.
    #[inline]
    pub(super) fn clock_of(&self, entity: Entity) -> Option<OwnClock> {
        let scheduled = self.sim.world().get::<&Scheduled<E>>(entity).ok()?;
        scheduled.world_clock(self.now)
    }

    /// Follows a change of the entity's rate. `visit` is its job, if it is a client.
    pub(in crate::queueing) fn follow_clock(&mut self, entity: Entity, visit: Option<u32>) {
        let Some(clock) = self.clock_of(entity) else {
            return;
        };
        if let Some(PartId::Station(index)) = self.state.part(entity.into()) {
            let station = &mut self.state.stations[index as usize];
            let is_first = station.clock.is_none();
            station.set_clock(clock, &mut self.state.jobs, self.now);
            if is_first {
                for slot in station.seated.clone() {
                    self.move_timer(slot, false);
                }
            }
        }
        let claims = self.state.claims_of(entity).map(|(_, slot)| slot);
        for slot in claims.chain(visit).collect::<Vec<u32>>() {
            if self.state.jobs[slot].phase == Phase::Waiting {
                self.move_timer(slot, true);
            }
        }
        for (turn, index) in self.state.transfers_of(entity) {
            let stock = &self.state.stocks[index as usize];
            let transfer = stock.taking.get(&turn).or(stock.putting.get(&turn));
            if let Some(ticket) = transfer.and_then(|transfer| transfer.timer) {
                let (world, scheduler) = self.sim.parts();
                scheduler.move_to_clock(world, stock.entity, ticket, entity);
            }
        }
    }

    /// Puts a job's timer on the clock of its entity, or else on that of its station.
    fn move_timer(&mut self, slot: u32, hosts_timer: bool) {
        if let Some(ticket) = self.state.jobs[slot].timer {
            let host = self.host(slot);
            self.state.jobs[slot].hosts_timer = hosts_timer;
            let owner = self.host(slot);
            let (world, scheduler) = self.sim.parts();
            scheduler.move_to_clock(world, host, ticket, owner);
        }
    }
}

/// The events that belong on their entity's own clock, but were scheduled before it had one.
pub(in crate::queueing) fn left_behind<E: Nests<QueueEvent>>(
    scheduled: &Scheduled<E>,
) -> Vec<Ticket> {
    use Kind::*;
    const OWN: [Kind; 6] = [Arrive, FinishShared, Shift, Break, Repair, Wake];
    // Asked first, since an entity may have thousands of other messages.
    if !OWN
        .iter()
        .any(|&kind| scheduled.contains(E::Kind::from(kind)))
    {
        return Vec::new();
    }
    let is_own = |event: &E| event.nested().is_some_and(|it| OWN.contains(&it.kind()));
    let timers =
        (scheduled.timers()).filter(|timer| !timer.is_on_own_clock() && is_own(timer.event));
    timers.map(|timer| timer.ticket).collect()
}

/// Apart, to keep it out of the way of networks that have no clocks.
#[inline(never)]
pub(super) fn send_on_own_clock<E: Has<QueueEvent>>(
    timers: Timers<'_, E>,
    delay: Span,
    event: QueueEvent,
) -> Ticket {
    timers.on_own_clock().send_after(delay, event)
}

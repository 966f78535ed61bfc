//! Taking back the events of entities whose `Scheduled` was out of the world.

use hecs::{Entity, World};

use super::{Scheduler, scheduled_of};
use crate::ticket::Rank;
use crate::{Event, Scheduled, Time};

impl<E: Event> Scheduler<E> {
    /// Does the work of [`Sim::put_back`](crate::Sim::put_back), and returns the entities that exist.
    pub(crate) fn put_back(
        &mut self,
        world: &mut World,
        components: impl IntoIterator<Item = (Entity, Scheduled<E>)>,
    ) -> Vec<Entity> {
        let (now, mut entities, mut timers) = (self.now(), Vec::new(), Vec::new());
        for (entity, mut returning) in components {
            let Ok(present) = scheduled_of(world, entity) else {
                continue;
            };
            // What was scheduled meanwhile stays, and moves to the returning clock.
            let mut meanwhile = std::mem::take(present);
            let mut kept = Vec::new();
            for mut timer in meanwhile.drain_in_firing_order() {
                if returning.event(timer.ticket).is_some() {
                    continue;
                } else if timer.own_clock {
                    let left = meanwhile.remaining_of(&timer.as_ref(), now);
                    timer.forget_deadline();
                    timer.start(left, now, returning.own_clock());
                }
                kept.push((entity, timer));
            }
            returning.drain(|timer| timers.push((entity, timer)));
            timers.append(&mut kept);
            *present = returning;
            entities.push(entity);
        }

        // Layers know events by their tickets, so those are kept where that gives the right order. It
        // does not for overdue events, which are all due now, nor for those of another run.
        let run = &self.ledger.run;
        let foreign = timers
            .iter()
            .any(|(_, timer)| match timer.ticket.is_system() {
                true => timer.ticket.order() > run.system_order,
                false => timer.ticket.order() > run.world_order,
            });
        timers.sort_by_key(|(_, timer)| {
            let due = if timer.due <= now {
                timer.due
            } else {
                Time::NEVER
            };
            (due, Rank::new(timer.ticket, &timer.event))
        });
        for (entity, mut timer) in timers {
            let Ok(scheduled) = scheduled_of::<E>(world, entity) else {
                continue;
            };
            if foreign || timer.due <= now {
                timer.catch_up(now, scheduled.own_clock());
                timer.ticket = self.ledger.run.ticket(timer.ticket.is_system());
            }
            let rank = Rank::new(timer.ticket, &timer.event);
            self.ledger.schedule(entity, timer.due, rank);
            scheduled.insert(timer);
        }
        entities
    }
}

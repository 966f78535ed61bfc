//! Taking in a `Scheduled` that came to its entity through hecs: a clone, one that was moved, or one
//! that was out of the world for a while.

use hecs::{Entity, NoSuchEntity, World};

use super::ledger::Ledger;
use super::{Change, Scheduler};
use crate::scheduled::Tie;
use crate::scheduled::Timer;
use crate::ticket::Rank;
use crate::{Event, Scheduled, Time};

impl<E: Event> Ledger<E> {
    /// Ties the component to the entity, and gives its events new tickets in their firing order.
    #[inline(never)]
    pub(super) fn adopt(&mut self, entity: Entity, scheduled: &mut Scheduled<E>) {
        scheduled.tie.set(Tie::new(entity, &self.mailbox));
        if scheduled.is_blank() {
            return;
        }
        for timer in scheduled.drain_in_firing_order() {
            self.take_in(entity, scheduled, timer, true);
        }
        self.sim_state.note(Change::Adopted(entity));
    }

    fn take_in(
        &mut self,
        entity: Entity,
        scheduled: &mut Scheduled<E>,
        mut timer: Timer<E>,
        renumber: bool,
    ) {
        let present = scheduled.present(timer.depth, self.run.now);
        if renumber || timer.due <= present && timer.depth == 0 {
            timer.ticket = self.run.ticket(timer.ticket.is_system());
        }
        if scheduled.world_due(&timer.as_ref()) < self.run.now {
            timer.catch_up(present, scheduled.own_clock());
        }
        self.store(entity, scheduled, timer, present);
    }
}

impl<E: Event> Scheduler<E> {
    /// Adopts the events of a [`Scheduled`] that was cloned, moved or put back onto `entity`, at once.
    ///
    /// They keep their times and sources. Those of a clone, or of another entity, get new tickets in
    /// their firing order. Overdue ones are due now, and if periodic start a new grid. Calling it twice
    /// does no harm.
    ///
    /// ```
    /// # #[cfg(feature = "derive")] {
    /// # use hecs_desk::{Event, Scheduler, Span, hecs::World};
    /// # #[derive(Clone, Event)]
    /// # enum Game { Divide }
    /// # let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
    /// let mut cell = scheduler.spawn(&mut world, ());
    /// cell.set_after(Span::from_secs(5), Game::Divide);
    ///
    /// let copy = cell.scheduled().clone();
    /// let twin = world.spawn((copy,));
    /// scheduler.reindex(&mut world, twin).unwrap();
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no such entity.
    pub fn reindex(&mut self, world: &mut World, entity: Entity) -> Result<(), NoSuchEntity> {
        let found = world.query_one_mut::<Option<&mut Scheduled<E>>>(entity);
        match found.map_err(|_| NoSuchEntity)? {
            // A wait is known by its ticket, so an entity's own events keep theirs.
            Some(scheduled) if scheduled.tie.is(entity, &self.ledger.mailbox) => {
                let own = std::mem::take(scheduled);
                self.put_back(world, [(entity, own)]);
            }
            Some(scheduled) => self.ledger.adopt(entity, scheduled),
            None => {}
        }
        Ok(())
    }

    /// Adopts every `Scheduled` that is not tied to its entity.
    pub(crate) fn adopt_strays(&mut self, world: &mut World) {
        for (entity, scheduled) in world.query_mut::<(Entity, &mut Scheduled<E>)>() {
            if !scheduled.tie.is_to(entity) {
                self.ledger.adopt(entity, scheduled);
            }
        }
    }

    /// Before a snapshot: makes plain in the components which events are not in the calendar, so that
    /// they do not fire after a load either.
    #[cfg(feature = "save")]
    pub(crate) fn mark_strays(&self, world: &mut World) {
        for (entity, scheduled) in world.query_mut::<(Entity, &mut Scheduled<E>)>() {
            if !scheduled.tie.is_to(entity) && !scheduled.is_blank() {
                scheduled.tie.set(Tie::STRAY);
            }
        }
        self.drop_overdue(world);
    }

    /// Removes the events that fell due while their `Scheduled` was out of the world, if that has come
    /// back through hecs. They would never fire.
    #[cfg(feature = "save")]
    pub(crate) fn drop_overdue(&self, world: &mut World) {
        if !self.ledger.has_missed {
            return;
        }
        for (entity, scheduled) in world.query_mut::<(Entity, &mut Scheduled<E>)>() {
            let timers = scheduled.timers().filter(|_| scheduled.tie.is_to(entity));
            let overdue = timers.filter(|it| scheduled.world_due(it) < self.now());
            for ticket in overdue.map(|it| it.ticket).collect::<Vec<_>>() {
                scheduled.remove(ticket);
            }
        }
    }

    /// Does the work of [`Sim::put_back`](crate::Sim::put_back), and returns the entities that exist.
    pub(crate) fn put_back(
        &mut self,
        world: &mut World,
        components: impl IntoIterator<Item = (Entity, Scheduled<E>)>,
    ) -> Vec<Entity> {
        let (now, mut entities, mut timers) = (self.now(), Vec::new(), Vec::new());
        for (entity, mut returning) in components {
            let Ok(present) = super::scheduled_of(world, entity, |_, _| {}) else {
                // The layers have heard of its despawn.
                returning.tie.set(Tie::default());
                continue;
            };
            // What was scheduled meanwhile stays, and moves to the returning clock.
            let mut meanwhile = std::mem::take(present);
            meanwhile.tie.set(Tie::default());
            returning.tie.set(Tie::new(entity, &self.ledger.mailbox));
            let mut kept = Vec::new();
            for mut timer in meanwhile.drain_in_firing_order() {
                if returning.event(timer.ticket).is_some() {
                    continue;
                } else if timer.is_on_own_clock() || timer.depth > 0 {
                    let left = meanwhile.remaining_of(&timer.as_ref(), now);
                    timer.forget_deadline();
                    timer.depth = returning.lag().depth();
                    timer.start(
                        left,
                        returning.present(timer.depth, now),
                        returning.own_clock(),
                    );
                }
                kept.push((entity, timer));
            }
            returning.drain(|timer| timers.push((entity, timer)));
            timers.append(&mut kept);
            *present = returning;
            self.ledger.sim_state.note(Change::Adopted(entity));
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
            let is_overdue = timer.due <= now && timer.depth == 0;
            let due = if is_overdue { timer.due } else { Time::NEVER };
            (due, Rank::new(timer.ticket, &timer.event))
        });
        for (entity, timer) in timers {
            if let Ok(scheduled) = world.query_one_mut::<&mut Scheduled<E>>(entity) {
                self.ledger.take_in(entity, scheduled, timer, foreign);
            }
        }
        entities
    }
}

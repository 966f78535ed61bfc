//! Saving the scheduler's part of a run, and rebuilding the calendar from a world.

use hecs::{Entity, NoSuchEntity, World};

use super::ledger::Run;
use super::sweep::Sweeper;
use super::{Mark, Scheduler};
use crate::scheduled::Timer;
use crate::ticket::Rank;
use crate::{Error, Event, Scheduled, Ticket, Time};

const VERSION: u32 = 1;

/// The scheduler's part of a save: its clock, counters and fingerprint.
///
/// The pending events are not in it; they are saved with the world, in [`Scheduled`].
///
/// ```
/// # #[cfg(feature = "derive")] {
/// use hecs_desk::{Event, Scheduler, Span, Time, hecs::World};
///
/// #[derive(Clone, Event)]
/// enum Game { Hatch }
///
/// let (mut world, mut scheduler) = (World::new(), Scheduler::<Game>::new());
/// scheduler.spawn(&mut world, ()).set_after(Span::from_secs(5), Game::Hatch);
/// let checkpoint = scheduler.checkpoint();
///
/// // Save the world and the checkpoint; load both; then:
/// let mut scheduler = Scheduler::<Game>::restore(&checkpoint, &mut world).unwrap();
/// assert_eq!(scheduler.next_time(&world), Some(Time::from_secs(5)));
/// # }
/// ```
#[derive(Clone, Debug, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Checkpoint {
    version: u32,
    run: Run,
    #[cfg_attr(feature = "serde", serde(skip))]
    lineage: Mark,
}

impl PartialEq for Checkpoint {
    fn eq(&self, other: &Self) -> bool {
        self.version == other.version && self.run == other.run
    }
}

impl Checkpoint {
    /// The time at which it was taken.
    pub fn now(&self) -> Time {
        self.run.now
    }

    /// Checks it against the world. Returns the run that goes on from it.
    fn fit<E: Event>(&self, world: &mut World) -> Result<Run, String> {
        let mut run = self.run.clone();
        if self.version != VERSION {
            return Err(format!(
                "it is of format version {}, and this release reads version {VERSION}",
                self.version
            ));
        } else if run.now == Time::NEVER {
            return Err("its clock is at the end of time".to_owned());
        } else if run.world_order.max(run.system_order) > Ticket::MAX_SAVED_ORDER {
            return Err("it counts more events than a scheduler can".to_owned());
        }
        for (entity, scheduled) in world.query_mut::<(Entity, &Scheduled<E>)>() {
            scheduled.timers().try_for_each(
                |Timer {
                     due, ticket, event, ..
                 }| {
                    let order = ticket.order();
                    let fault = if ticket.is_system() {
                        run.system_order = run.system_order.max(order);
                        return Ok(());
                    } else if due < run.now {
                        format!("is due at {due}, before its clock of {}", run.now)
                    } else if order > run.world_order {
                        format!("has the order number {order}, which it never gave")
                    } else {
                        return Ok(());
                    };
                    Err(format!(
                        "the event {:?} of entity {entity:?} {fault}",
                        event.kind()
                    ))
                },
            )?;
        }
        Ok(run)
    }
}

impl<E: Event> Scheduler<E> {
    /// The scheduler's part of a save. It may be taken between any two events.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            version: VERSION,
            run: self.ledger.run.clone(),
            lineage: self.lineage,
        }
    }

    /// A scheduler that goes on from `checkpoint` with the events pending in `world`, exactly as the
    /// original would have. It visits every entity that has a [`Scheduled`].
    ///
    /// Your own queries may run in another order after a load, unless the world was saved with the
    /// `save` module. Where that order matters, sort by something that you saved.
    ///
    /// # Errors
    ///
    /// [`Error::BadCheckpoint`] if its version is unknown, or if the world holds a world event that is
    /// due before its clock or has an order number that it never gave.
    pub fn restore(checkpoint: &Checkpoint, world: &mut World) -> Result<Self, Error> {
        let mut scheduler = Self::new();
        scheduler.rewind(checkpoint, world)?;
        Ok(scheduler)
    }

    /// [`restore`](Self::restore) in place, keeping storage and what was named for
    /// [`read_ahead`](Self::read_ahead).
    ///
    /// # Errors
    ///
    /// As for `restore`. The scheduler and the world are then as they were.
    pub fn rewind(&mut self, checkpoint: &Checkpoint, world: &mut World) -> Result<(), Error> {
        let ledger = &mut self.ledger;
        ledger.run = checkpoint
            .fit::<E>(world)
            .map_err(|reason| Error::BadCheckpoint { reason })?;
        ledger.calendar.clear();
        ledger.hosting.forget();
        let now = ledger.run.now;
        for (entity, scheduled) in world.query_mut::<(Entity, &mut Scheduled<E>)>() {
            let clock = scheduled.own_clock().copied();
            scheduled.retime(|timer| {
                timer.catch_up(now, clock.as_ref());
                ledger.index(entity, timer.due, Rank::new(timer.ticket, timer.event));
                true
            });
        }
        self.sweeper = Sweeper::new(ledger.calendar.len());
        self.first_effect = self.next_order();
        self.last_effects = 0..0;
        if let Some(handled) = self.handled.take() {
            handled.set(u64::MAX, 0);
        }
        (self.epoch, self.lineage) = (Mark::default(), checkpoint.lineage);
        Ok(())
    }

    /// Adopts the events of a [`Scheduled`] that was cloned, moved or put back onto `entity`.
    ///
    /// Call it before the next step or save; without it, those events may or may not fire. They keep
    /// their times and sources, and get new tickets in their firing order. Overdue ones are due now,
    /// and if periodic start a new grid. Calling it twice does no harm.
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
        let Some(scheduled) = found.map_err(|_| NoSuchEntity)? else {
            return Ok(());
        };
        let ledger = &mut self.ledger;
        for mut timer in scheduled.drain_in_firing_order() {
            timer.catch_up(ledger.run.now, scheduled.own_clock());
            timer.ticket = ledger.run.ticket(timer.ticket.is_system());
            ledger.schedule(entity, timer.due, Rank::new(timer.ticket, &timer.event));
            scheduled.insert(timer);
        }
        Ok(())
    }
}

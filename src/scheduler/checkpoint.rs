//! Saving the scheduler's part of a run, and rebuilding the calendar from a world.

use hecs::{Entity, World};

use super::late::Late;
use super::ledger::Run;
use super::sweep::Sweeper;
use super::{Mark, Scheduler};
use crate::scheduled::{GroupTimes, Tie};
use crate::{Error, Event, Scheduled, Ticket, Time};

/// It adds `group_times` to version 1, which is still written when there are none.
const VERSION: u32 = 2;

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
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Checkpoint {
    version: u32,
    run: Run,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    group_times: GroupTimes,
    #[cfg_attr(feature = "serde", serde(skip))]
    lineage: Mark,
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Checkpoint {
    fn deserialize<D: serde::Deserializer<'de>>(stored: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "Checkpoint")]
        struct Stored {
            version: u32,
            run: Run,
            #[serde(default)]
            group_times: GroupTimes,
        }
        let stored = Stored::deserialize(crate::versioned::Versioned(stored))?;
        Ok(Self {
            version: stored.version,
            run: stored.run,
            group_times: stored.group_times,
            lineage: Mark::default(),
        })
    }
}

impl PartialEq for Checkpoint {
    fn eq(&self, other: &Self) -> bool {
        (self.version, &self.run, &self.group_times)
            == (other.version, &other.run, &other.group_times)
    }
}

impl Checkpoint {
    /// The time at which it was taken.
    pub fn now(&self) -> Time {
        self.run.now
    }

    #[cfg(feature = "save")]
    pub(crate) fn advance_to(&mut self, time: Time) {
        self.run.advance_to(time);
    }

    /// Checks it against the world. Returns the run that goes on from it.
    fn fit<E: Event>(&self, world: &mut World) -> Result<Run, String> {
        let mut run = self.run.clone();
        if !(1..=VERSION).contains(&self.version) {
            return Err(format!(
                "it is of format version {}, and this release reads up to version {VERSION}",
                self.version
            ));
        } else if run.now == Time::NEVER {
            return Err("its clock is at the end of time".to_owned());
        } else if run.world_order.max(run.system_order) > Ticket::MAX_SAVED_ORDER {
            return Err("it counts more events than a scheduler can".to_owned());
        }
        for (entity, scheduled) in world.query_mut::<(Entity, &Scheduled<E>)>() {
            if scheduled.tie.is_stray() {
                continue;
            }
            scheduled.try_each(|timer| {
                let (due, order) = (scheduled.world_due(&timer), timer.ticket.order());
                let fault = if timer.ticket.is_system() {
                    run.system_order = run.system_order.max(order);
                    return Ok(());
                } else if due < run.now {
                    format!("is due at {due}, before its clock of {}", run.now)
                } else if order > run.world_order {
                    format!("has the order number {order}, which it never gave")
                } else {
                    return Ok(());
                };
                let kind = timer.event.kind();
                Err(format!("the event {kind:?} of entity {entity:?} {fault}"))
            })?;
        }
        Ok(run)
    }
}

impl<E: Event> Scheduler<E> {
    /// The scheduler's part of a save. It may be taken between any two events.
    pub fn checkpoint(&self) -> Checkpoint {
        let group_times = self.group_times();
        Checkpoint {
            version: if group_times.is_empty() { 1 } else { VERSION },
            group_times,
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
        (ledger.late, ledger.has_missed) = (Late::default(), false);
        ledger.sim_state.forget();
        // What is dropped from here on belongs to the game that is left. A `Sim` listens again.
        ledger.mailbox.listen(false);
        ledger.mailbox.take_copies();
        ledger.mailbox.take_remains();
        *ledger.mailbox.sender() = None;
        ledger.set_group_times(checkpoint.group_times.clone());
        let now = ledger.run.now;
        for (entity, scheduled) in world.query_mut::<(Entity, &mut Scheduled<E>)>() {
            if scheduled.tie.is_stray() {
                continue;
            }
            scheduled.tie = Tie::new(entity, &ledger.mailbox);
            let (clock, lag) = (scheduled.own_clock().copied(), scheduled.lag().clone());
            scheduled.retime(|timer| {
                if timer.depth == 0 {
                    timer.catch_up(now, clock.as_ref());
                }
                ledger.index_timer(entity, &lag, timer);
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
}

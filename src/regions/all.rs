//! The calls on all the regions together.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Serialize, de::DeserializeOwned};

use super::Region;
use super::region::{Inbox, failure};
use super::shelf::{Maker, Place};
use crate::formats::Schema;
use crate::{Error, Event, Fired, Span, Time};

/// A world of [regions](super), each of which is known by a number of your choice.
pub struct Regions<E: Event + Serialize + DeserializeOwned> {
    pub(super) maker: Maker<E>,
    pub(super) now: Time,
    pub(super) slots: BTreeMap<u64, Slot<E>>,
    pub(super) due: BTreeSet<(Time, u64)>,
    /// Those in memory, and what they count for in the budget.
    pub(super) in_memory: BTreeSet<u64>,
    pub(super) weight: u64,
    pub(super) budget: u64,
    pub(super) loans: u64,
    /// Some regions are out of their slots. It stays so after a panic.
    pub(super) is_open: bool,
    #[cfg(feature = "keep")]
    pub(super) kept: Option<super::stored::Kept>,
}

pub(super) struct Slot<E: Event> {
    pub(super) place: Place<E>,
    pub(super) inbox: Inbox<E>,
    /// The time of its next event.
    pub(super) next: Time,
    pub(super) entities: u32,
    /// When it was last lent, and the count of all loans then.
    pub(super) lent: Option<(Time, u64)>,
}

impl<E: Event> Default for Slot<E> {
    fn default() -> Self {
        let (place, inbox, next) = (Place::Unmade, Inbox::new(), Time::NEVER);
        Self {
            place,
            inbox,
            next,
            entities: 0,
            lent: None,
        }
    }
}

impl<E: Event> Slot<E> {
    pub(super) fn due(&self) -> Time {
        self.inbox
            .keys()
            .next()
            .map_or(self.next, |post| post.0.min(self.next))
    }

    /// An empty `Sim` takes about as much memory as 200 entities.
    pub(super) fn weight(&self) -> u64 {
        u64::from(self.entities) + 200
    }
}

impl<E: Event + Serialize + DeserializeOwned> Regions<E> {
    /// A world with no regions yet, and no file. Regions that leave memory are kept as compressed saves.
    ///
    /// `set_up` is called, on any thread, whenever a region is made or comes back into memory. It adds the layers,
    /// and if the region [is new](Region::is_new) it fills it. What it spawns or posts for any other is dropped.
    ///
    /// # Errors
    ///
    /// If `least_delay` is zero.
    pub fn new(
        schema: Schema<E>,
        least_delay: impl Into<Span>,
        set_up: impl Fn(&mut Region<E>) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let (least_delay, set_up) = (least_delay.into(), Box::new(set_up));
        if least_delay == Span::ZERO {
            return Err(Error::bad_argument(
                "the least delay between regions must be above zero",
            ));
        }
        Ok(Self {
            maker: Maker {
                schema,
                least_delay,
                set_up,
            },
            now: Time::ZERO,
            slots: BTreeMap::new(),
            due: BTreeSet::new(),
            in_memory: BTreeSet::new(),
            weight: 0,
            budget: 250_000,
            loans: 0,
            is_open: false,
            #[cfg(feature = "keep")]
            kept: None,
        })
    }

    /// The time that every region has reached.
    pub fn now(&self) -> Time {
        self.now
    }

    /// The regions that have been made, in order.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        (self.slots.iter())
            .filter(|it| !matches!(it.1.place, Place::Unmade))
            .map(|it| *it.0)
    }

    /// Those of them that are in memory.
    pub fn in_memory(&self) -> impl Iterator<Item = u64> {
        self.in_memory.iter().copied()
    }

    /// Keeps about so many entities in memory, 250,000 unless set. Each region counts for 200 more than it has. Those
    /// that are needed last leave first. Each thread needs one region, whatever the budget is.
    pub fn set_budget(&mut self, entities: u64) {
        self.budget = entities;
    }

    /// Runs every region up to and including `limit`, on rayon's threads. `handle` is the game's `match`.
    ///
    /// # Errors
    ///
    /// As for [`step_until`](Self::step_until).
    pub fn run_until(
        &mut self,
        limit: Time,
        handle: impl Fn(&mut Region<E>, Fired<E>) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        while self.step_until(limit, &handle)? {}
        Ok(())
    }

    /// Runs the next window in which anything is due, and says whether there was one by `limit`. If not, the time
    /// moves on to `limit`. Loop over this to report [`now`](Self::now) as progress, or to stop early.
    ///
    /// # Errors
    ///
    /// A [`Failure`](super::Failure) with the first error of the lowest region, or an error of the file's. The others
    /// finish their window, and the next call goes on after the event that failed.
    pub fn step_until(
        &mut self,
        limit: Time,
        handle: impl Fn(&mut Region<E>, Fired<E>) -> Result<(), Error> + Sync,
    ) -> Result<bool, Error> {
        self.check_whole()?;
        let Some(&(first, _)) = self.due.first().filter(|it| it.0 <= limit) else {
            self.now = if limit == Time::NEVER {
                self.now
            } else {
                self.now.max(limit)
            };
            return self.end_step().map(|()| false);
        };
        self.now = self.now.max(first);
        let last = self.now + (self.maker.least_delay - Span::from_ticks(1));
        let end = last
            .min(limit)
            .min(Time::NEVER - Span::from_ticks(1))
            .max(self.now);
        let due = Vec::from_iter(self.due.range(..=(end, u64::MAX)).map(|it| it.1));
        self.visit(due, Time::ZERO, &|region, inbox| {
            region.run(inbox, end, &handle)
        })?;
        self.now = end;
        self.end_step().map(|()| true)
    }

    fn end_step(&mut self) -> Result<(), Error> {
        #[cfg(feature = "keep")]
        self.commit_if_due()?;
        Ok(())
    }

    /// Lends a region to the game, at the present time: to draw it, inspect it, give it input or change it. It comes
    /// into memory, or is made, if need be.
    ///
    /// # Errors
    ///
    /// A [`Failure`](super::Failure) with the error of `work`, or of making or loading the region.
    pub fn lend<R>(
        &mut self,
        id: u64,
        work: impl FnOnce(&mut Region<E>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.check_whole()?;
        let (mut taken, now) = (self.take(id)?, self.now);
        self.loans += 1;
        (taken.slot.lent, self.is_open) = (Some((now, self.loans)), true);
        let result = taken
            .wake(&self.maker, now, Time::ZERO)
            .and_then(|(region, _)| {
                if region.next() > now {
                    region
                        .sim
                        .scheduler
                        .step_not_inlined(&mut region.sim.world, now)?;
                }
                let (before, result) = (region.now(), work(region));
                // Or a save that the budget calls for would do that, at a point of its own.
                region.sim.settle()?;
                match region.now() == before {
                    true => result,
                    false => Err(Error::bad_argument(
                        "a region that is lent cannot be stepped or put back in time",
                    )),
                }
            });
        self.put(vec![taken]);
        self.is_open = false;
        let result = self.note_outcome(result.map_err(failure(id, now)))?;
        self.keep_to_budget().map(|()| result)
    }

    pub(super) fn check_whole(&self) -> Result<(), Error> {
        match self.is_open {
            true => Err(Error::other(
                "these regions cannot go on after a panic or a failed write; a world file has their last commit",
            )),
            false => Ok(()),
        }
    }

    /// What a failed handler has left half done must not reach the file by itself.
    pub(super) fn note_outcome<R>(&mut self, outcome: Result<R, Error>) -> Result<R, Error> {
        #[cfg(feature = "keep")]
        if let Some(kept) = &mut self.kept {
            kept.has_failed |= outcome.is_err();
        }
        outcome
    }
}

impl<E: Event + Serialize + DeserializeOwned> fmt::Debug for Regions<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Regions")
            .field("now", &self.now)
            .field("regions", &self.slots.len())
            .field("in_memory", &self.in_memory.len())
            .finish_non_exhaustive()
    }
}

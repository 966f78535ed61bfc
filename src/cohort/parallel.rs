//! Visits whose expensive part runs on all cores.

use std::fmt;

use hecs::{Entity, Query, QueryShared, World};
use rayon::prelude::*;

use super::roster::Roster;
use super::{Cohort, Visit};
use crate::{Error, Event, Span, Time};

/// What a member sees while it decides, in [`Cohort::visit_parallel`].
pub struct Look<'a> {
    entity: Entity,
    now: Time,
    elapsed: Span,
    world: &'a World,
}

impl Look<'_> {
    /// The member.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The world's time.
    pub fn now(&self) -> Time {
        self.now
    }

    /// The time on the member's clock since its last visit, or since it first joined.
    pub fn elapsed(&self) -> Span {
        self.elapsed
    }

    /// The components of any entity, as they were before this beat. `Q` can only read.
    ///
    /// # Errors
    ///
    /// If the entity has gone or does not match `Q`.
    pub fn read<Q: Query + QueryShared, R>(
        &self,
        entity: Entity,
        read: impl FnOnce(Q::Item<'_>) -> R,
    ) -> Result<R, Error> {
        Ok(read(self.world.query_one::<Q>(entity).get()?))
    }
}

impl fmt::Debug for Look<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Look")
            .field("entity", &self.entity)
            .field("now", &self.now)
            .field("elapsed", &self.elapsed)
            .finish_non_exhaustive()
    }
}

impl<E: Event> Cohort<'_, E> {
    /// A [`visit`](Self::visit) in two halves, for expensive work such as finding a path.
    ///
    /// The due members `decide` side by side on rayon's threads, reading `R` and whatever else they
    /// like. Then `apply` gets each decision with that member's `Q`, one by one in the usual order. The
    /// result is the same on any number of threads. It pays from about a microsecond a decision.
    ///
    /// ```
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)] struct Plan;
    /// # impl Event for Plan { type Kind = (); fn kind(&self) {} }
    /// struct Goal(u32);
    /// struct Path(Vec<u32>);
    ///
    /// fn plan(sim: &mut Sim<Plan>, walkers: Entity) -> Result<usize, Error> {
    ///     sim.cohort(walkers)?.visit_parallel::<&Goal, &mut Path, _>(
    ///         |_look, goal| Path((0..goal.0).collect()),
    ///         |_visit, path, found| {
    ///             *path = found;
    ///             Span::from_secs(2)
    ///         },
    ///     )
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// As for `visit`.
    pub fn visit_parallel<R: Query + QueryShared, Q: Query, D: Send>(
        &mut self,
        decide: impl Fn(&Look<'_>, R::Item<'_>) -> D + Sync,
        mut apply: impl FnMut(&mut Visit<'_, E>, Q::Item<'_>, D) -> Span,
    ) -> Result<usize, Error>
    where
        for<'a> R::Item<'a>: Send,
    {
        let mut decisions = self.decide::<R, Q, D>(decide)?.into_iter();
        self.visit_some::<Q>(|visit, item| Some(apply(visit, item, decisions.next()??)))
    }

    /// A decision for each due member that matches `Q`, or `None` if it does not match `R`.
    fn decide<R: Query + QueryShared, Q: Query, D: Send>(
        &self,
        decide: impl Fn(&Look<'_>, R::Item<'_>) -> D + Sync,
    ) -> Result<Vec<Option<D>>, Error>
    where
        for<'a> R::Item<'a>: Send,
    {
        let (now, world) = (self.sim.now(), self.sim.world());
        let roster = world.get::<&Roster<E>>(self.entity)?;
        if roster.beats.is_between(now) {
            return Ok(Vec::new());
        }
        let mut due: Vec<u32> = roster.wheel.due().collect();
        let written = world.view::<Q>();
        due.retain(|&slot| written.contains(roster.members[slot as usize].entity));
        drop(written);
        let (roster, mut read) = (&*roster, world.query::<R>());
        let view = read.view();
        let decide = |slot: u32| {
            let look = Look {
                entity: roster.members[slot as usize].entity,
                now,
                elapsed: roster.elapsed(slot, now),
                world,
            };
            Some(decide(&look, view.get(look.entity)?))
        };
        Ok(due.into_par_iter().map(decide).collect())
    }
}

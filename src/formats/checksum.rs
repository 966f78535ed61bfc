//! The checksum of a running game, for peers to compare, and for a replay to compare with its recording.
//!
//! It is a sum of one hash for each component of each entity. So it does not depend on the order in
//! which hecs stores them, which a component that is only for show may change on one peer alone.

use hecs::{Archetype, ArchetypeColumn, Component, Entity, World};
use serde::{Serialize, de::value};

use super::{Error, Schema, column::Column, digest::Digest, table};
use crate::{Event, Scheduled, Scheduler, scheduled::Timer};

/// The sum over the values of one type, given the start of their column's digest.
pub(super) type SumColumn = fn(Values<'_>, Digest) -> Result<u64, value::Error>;

/// The values of one type in one archetype.
#[derive(Clone, Copy)]
pub(super) enum Values<'a> {
    /// In the running game. System events are left out, as they differ between peers.
    Live(&'a Archetype),
    /// In a snapshot, with the ids of their entities.
    Copied(&'a dyn Column, &'a [u32]),
}

impl<'a> Values<'a> {
    /// The values and their entities' ids. `borrow` keeps hecs's lock on them.
    #[inline(always)]
    fn rows<'b, T: Component>(
        self,
        borrow: &'b mut Option<ArchetypeColumn<'a, T>>,
    ) -> (&'b [T], &'a [u32]) {
        match self {
            Self::Live(archetype) => {
                *borrow = archetype.get::<&T>();
                (borrow.as_deref().unwrap_or_default(), archetype.ids())
            }
            Self::Copied(column, ids) => (column.rows(), ids),
        }
    }
}

pub(super) fn sum_values<T: Component + Serialize>(
    values: Values<'_>,
    column: Digest,
) -> Result<u64, value::Error> {
    let mut borrow = None;
    let (rows, ids) = values.rows::<T>(&mut borrow);
    let mut sum = 0_u64;
    for (row, &id) in rows.iter().zip(ids) {
        sum = sum.wrapping_add(column.for_row(id).with(row)?.finish());
    }
    Ok(sum)
}

/// A `Scheduled` with nothing to count is as none at all.
pub(super) fn sum_pending<E: Event + Serialize>(
    values: Values<'_>,
    column: Digest,
) -> Result<u64, value::Error> {
    let mut borrow = None;
    let (rows, ids) = values.rows::<Scheduled<E>>(&mut borrow);
    let is_live = matches!(values, Values::Live(_));
    let mut sum = 0_u64;
    for (scheduled, &id) in rows.iter().zip(ids) {
        let start = column.for_row(id);
        if let Some(clock) = scheduled.own_clock() {
            sum = sum.wrapping_add(start.with(&(clock, scheduled.lag().stages()))?.finish());
        }
        scheduled.try_each(
            #[inline(always)]
            |timer| hash_timer(start, timer, is_live).map(|hash| sum = sum.wrapping_add(hash)),
        )?;
    }
    Ok(sum)
}

#[inline(always)]
fn hash_timer<E: Serialize>(
    start: Digest,
    timer: Timer<&E>,
    is_live: bool,
) -> Result<u64, value::Error> {
    let Timer {
        due,
        ticket,
        source,
        span,
        counts,
        period,
        repeats,
        event,
        ..
    } = timer;
    if ticket.is_system() && is_live {
        return Ok(0);
    }
    let (own_clock, deadline) = counts.to_stored();
    // In as few words as it takes. A world event's ticket leaves its lowest bit free.
    let ticket = ticket.bits() | u64::from(own_clock);
    let source = source.map_or(0, |source| source.to_bits().get());
    let mut digest = start
        .with(&due)?
        .with(&ticket)?
        .with(&source)?
        .with(&span)?;
    if deadline.is_some() || repeats.is_some() {
        digest = digest.with(&(deadline, repeats))?;
    }
    Ok(digest
        .with(&period.unwrap_or_default())?
        .with(event)?
        .finish())
}

impl<E: Event> Schema<E> {
    pub(crate) fn checksum(&self, world: &mut World, scheduler: &Scheduler<E>) -> Result<u64, Error>
    where
        E: Serialize,
    {
        world.flush();
        scheduler.drop_overdue(world);
        let mut sum = 0_u64;
        for archetype in world.archetypes().filter(|it| !it.is_empty()) {
            for listed in table::listed_types(world, archetype, &self.list)? {
                let Some(sum_column) = listed.sum else {
                    continue;
                };
                let start = Digest::default().for_column(listed.name);
                let column = sum_column(Values::Live(archetype), start)
                    .map_err(|error| format!("component {:?}: {error}", listed.name));
                sum = sum.wrapping_add(column.map_err(Error::unwritable)?);
            }
        }
        let mut digest = with_handles(sum, world, scheduler).and(scheduler.now().ticks());
        for news in scheduler.news().iter().filter(|it| !it.event.is_system()) {
            digest = (digest.with(&(news.entity, &news.event))).map_err(Error::unwritable)?;
        }
        Ok(digest.finish())
    }

    /// A hash of the world's state, for a recording to store. It leaves out the clock, which moves
    /// between events, and is [loose](Digest::loose).
    ///
    /// It passes over what cannot be saved, as a game may be recorded only to seek in it.
    pub(crate) fn state(&self, world: &mut World, scheduler: &Scheduler<E>) -> u64 {
        world.flush();
        let mut sum = 0_u64;
        for archetype in world.archetypes().filter(|it| !it.is_empty()) {
            let types = archetype.component_types();
            for listed in types.filter_map(|id| self.list.by_id(id)) {
                let start = Digest::loose().for_column(listed.name);
                if let Some(Ok(column)) = listed.sum.map(|sum| sum(Values::Live(archetype), start))
                {
                    sum = sum.wrapping_add(column);
                }
            }
        }
        with_handles(sum, world, scheduler).finish()
    }
}

/// Adds the handles, and the scheduler's counts of world events.
fn with_handles<E: Event>(mut sum: u64, world: &mut World, scheduler: &Scheduler<E>) -> Digest {
    for entity in world.query_mut::<Entity>() {
        sum = sum.wrapping_add(Digest::default().and(entity.to_bits().get()).finish());
    }
    let digest = Digest::default().and(sum).and(free_handles(world));
    digest
        .and(scheduler.next_order())
        .and(scheduler.fingerprint())
}

/// A world that once was large has very many, so each gets as little work as shows their order.
fn free_handles(world: &World) -> u64 {
    let handles = world.freelist().map(|free| free.to_bits().get());
    handles.fold(0, |hash: u64, free| {
        hash.rotate_left(23)
            .wrapping_mul(0x9e37_79b9)
            .wrapping_add(free)
    })
}

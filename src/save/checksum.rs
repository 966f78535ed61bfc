//! The checksum of a running game, for peers to compare.
//!
//! It is a sum of one hash for each component of each entity. So it does not depend on the order in
//! which hecs stores them, which a component that is only for show may change on one peer alone.

use hecs::{Archetype, Component, Entity, World};
use serde::{Serialize, de::value};

use super::{Error, Schema, digest::Digest, table};
use crate::{Event, Scheduled, Scheduler};

/// The sum over an archetype's values of one type. The digest holds the type's name.
pub(super) type SumColumn = fn(&Archetype, Digest) -> Result<u64, value::Error>;

#[inline(always)]
fn sum_rows<T: Component>(
    archetype: &Archetype,
    name: Digest,
    hash: impl Fn(&T, Digest) -> Result<u64, value::Error>,
) -> Result<u64, value::Error> {
    let rows = archetype.get::<&T>().expect("the archetype has this type");
    let mut sum = 0_u64;
    for (row, id) in rows.iter().zip(archetype.ids()) {
        sum = sum.wrapping_add(hash(row, name.with(id)?)?);
    }
    Ok(sum)
}

pub(super) fn sum_values<T: Component + Serialize>(
    archetype: &Archetype,
    name: Digest,
) -> Result<u64, value::Error> {
    sum_rows(archetype, name, |value: &T, start| {
        Ok(start.with(value)?.finish())
    })
}

/// Leaves out system events. A `Scheduled` with nothing else in it counts as none at all.
pub(super) fn sum_pending<E: Event + Serialize>(
    archetype: &Archetype,
    name: Digest,
) -> Result<u64, value::Error> {
    sum_rows(archetype, name, |scheduled: &Scheduled<E>, start| {
        let mut sum = match scheduled.own_clock() {
            Some(clock) => start.with(clock)?.finish(),
            None => 0,
        };
        scheduled.timers().try_for_each(|timer| {
            if !timer.ticket.is_system() {
                sum = sum.wrapping_add(start.with(&timer)?.finish());
            }
            Ok(())
        })?;
        Ok(sum)
    })
}

impl<E: Event + Serialize> Schema<E> {
    pub(crate) fn checksum(
        &self,
        world: &mut World,
        scheduler: &Scheduler<E>,
    ) -> Result<u64, Error> {
        world.flush();
        let mut sum = 0_u64;
        for archetype in world.archetypes().filter(|it| !it.is_empty()) {
            for listed in table::listed_types(world, archetype, &self.list)? {
                let Some(sum_column) = listed.sum else {
                    continue;
                };
                let column = (Digest::default().with(listed.name))
                    .and_then(|name| sum_column(archetype, name))
                    .map_err(|error| format!("component {:?}: {error}", listed.name));
                sum = sum.wrapping_add(column.map_err(Error::unwritable)?);
            }
        }
        with_the_rest(sum, world, scheduler).map_err(Error::unwritable)
    }
}

/// Adds the handles, the scheduler's counts of world events, and the unheard news.
fn with_the_rest<E: Event + Serialize>(
    mut sum: u64,
    world: &mut World,
    scheduler: &Scheduler<E>,
) -> Result<u64, value::Error> {
    for entity in world.query_mut::<Entity>() {
        sum = sum.wrapping_add(Digest::default().with(&entity)?.finish());
    }
    let counts = (scheduler.next_order(), scheduler.fingerprint());
    let mut digest = Digest::default().with(&(sum, scheduler.now(), counts))?;
    for free in world.freelist() {
        digest = digest.with(&free)?;
    }
    for news in scheduler.news().iter().filter(|it| !it.event.is_system()) {
        digest = digest.with(&(news.entity, &news.event))?;
    }
    Ok(digest.finish())
}

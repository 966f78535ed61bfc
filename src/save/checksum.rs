//! The checksum of a running game, for peers to compare.
//!
//! It is a sum of one hash for each component of each entity. So it does not depend on the order in
//! which hecs stores them, which a component that is only for show may change on one peer alone.

use hecs::{Archetype, Component, Entity, World};
use serde::{Serialize, de::value};

use super::{Error, Schema, digest::Digest, table};
use crate::{Event, Scheduled, Scheduler, scheduled::Timer};

/// The sum over an archetype's values of one type, given the hash of the type's name.
pub(super) type SumColumn = fn(&Archetype, u64) -> Result<u64, value::Error>;

pub(super) fn sum_values<T: Component + Serialize>(
    archetype: &Archetype,
    name: u64,
) -> Result<u64, value::Error> {
    let rows = archetype.get::<&T>().expect("the archetype has this type");
    let mut sum = 0_u64;
    for (row, &id) in rows.iter().zip(archetype.ids()) {
        sum = sum.wrapping_add(Digest::of_row(name, id).with(row)?.finish());
    }
    Ok(sum)
}

/// Leaves out system events. A `Scheduled` with nothing else in it counts as none at all.
pub(super) fn sum_pending<E: Event + Serialize>(
    archetype: &Archetype,
    name: u64,
) -> Result<u64, value::Error> {
    let rows = (archetype.get::<&Scheduled<E>>()).expect("the archetype has this type");
    let mut sum = 0_u64;
    for (scheduled, &id) in rows.iter().zip(archetype.ids()) {
        let start = Digest::of_row(name, id);
        if let Some(timers) = scheduled.plain_timers() {
            for timer in timers {
                sum = sum.wrapping_add(hash_timer(start, timer)?);
            }
        } else {
            sum = sum.wrapping_add(hash_any(start, scheduled)?);
        }
    }
    Ok(sum)
}

#[inline(never)]
fn hash_any<E: Event + Serialize>(
    start: Digest,
    scheduled: &Scheduled<E>,
) -> Result<u64, value::Error> {
    let clock = scheduled
        .own_clock()
        .map(|clock| start.with(&(clock, scheduled.lag().stages())));
    let clock = clock.transpose()?.map_or(0, Digest::finish);
    (scheduled.timers()).try_fold(clock, |sum, timer| {
        Ok(sum.wrapping_add(hash_timer(start, timer)?))
    })
}

#[inline(always)]
fn hash_timer<E: Serialize>(start: Digest, timer: Timer<&E>) -> Result<u64, value::Error> {
    let Timer {
        due,
        ticket,
        source,
        span,
        own_clock,
        deadline,
        period,
        repeats,
        event,
        ..
    } = timer;
    if ticket.is_system() {
        return Ok(0);
    }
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

impl<E: Event + Serialize> Schema<E> {
    pub(crate) fn checksum(
        &self,
        world: &mut World,
        scheduler: &Scheduler<E>,
    ) -> Result<u64, Error> {
        world.flush();
        scheduler.drop_overdue(world);
        let mut sum = 0_u64;
        for archetype in world.archetypes().filter(|it| !it.is_empty()) {
            for listed in table::listed_types(world, archetype, &self.list)? {
                let Some(sum_column) = listed.sum else {
                    continue;
                };
                let column = (Digest::default().with(listed.name))
                    .and_then(|name| sum_column(archetype, name.finish()))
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

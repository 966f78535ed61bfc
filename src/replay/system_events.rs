//! Carrying the application's own events, such as the next frame, across a seek.
//!
//! A system event without a source was scheduled by the application, and belongs to the present.
//! One with a source, such as a sound, was scheduled by the game, and belongs to its history.

use hecs::{Entity, World};

use crate::{Event, Scheduled, Scheduler, Span};

pub(super) struct Lifted<E> {
    entity: Entity,
    event: E,
    left: Span,
    period: Option<Span>,
    repeats: Option<u32>,
}

/// Removes the application's pending events, and returns them in firing order.
pub(super) fn lift<E: Event>(world: &mut World, scheduler: &mut Scheduler<E>) -> Vec<Lifted<E>> {
    let mut found = Vec::new();
    for (entity, scheduled) in world.query_mut::<(Entity, &mut Scheduled<E>)>() {
        let first = found.len();
        for pending in scheduled.iter() {
            if pending.ticket.is_system() && pending.source.is_none() {
                let lifted = Lifted {
                    entity,
                    event: pending.event.clone(),
                    left: pending.time - scheduler.now(),
                    period: pending.period,
                    repeats: pending.repeats,
                };
                found.push((pending.ticket, lifted));
            }
        }
        for (ticket, _) in &found[first..] {
            scheduler.on_component(entity, scheduled).revoke(*ticket);
        }
    }
    found.sort_by_key(|(ticket, lifted)| (lifted.left, ticket.order()));
    found.into_iter().map(|(_, lifted)| lifted).collect()
}

/// Schedules them again, each with the span that it had left.
pub(super) fn put_back<E: Event>(
    events: Vec<Lifted<E>>,
    world: &mut World,
    scheduler: &mut Scheduler<E>,
) -> Result<(), crate::Error> {
    scheduler.end_handling();
    for lifted in events {
        let first = lifted.left;
        // Adding a `Scheduled` would change the order of queries, and so perhaps the game.
        let Ok(scheduled) = world.query_one_mut::<&mut Scheduled<E>>(lifted.entity) else {
            continue;
        };
        let mut timers = scheduler
            .on_component(lifted.entity, scheduled)
            .on_world_clock();
        match (lifted.period, lifted.repeats) {
            (Some(period), Some(count)) => timers.set_repeat(first, period, count, lifted.event)?,
            (Some(period), None) => timers.set_every(first, period, lifted.event)?,
            (None, _) => _ = timers.send_after(first, lifted.event),
        }
    }
    Ok(())
}

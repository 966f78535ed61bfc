//! The bodies' pending events, with the game's event type erased.
//!
//! The planner reaches the scheduler only through this, so it is compiled once, here, and not again
//! in each game.

use hecs::{Entity, NoSuchEntity, World};

use super::{Cause, ContactEvent, ContactEventKind};
use crate::{Has, Scheduler, Time};

pub(super) trait Agenda {
    /// Replaces the entity's pending event of this kind.
    fn set(
        &mut self,
        world: &mut World,
        entity: Entity,
        time: Time,
        cause: Cause,
    ) -> Result<(), NoSuchEntity>;

    /// Whether the entity has an event of this kind pending.
    fn has(&mut self, world: &mut World, entity: Entity, kind: ContactEventKind) -> bool;

    /// Drops the entity's pending event of this kind, if any.
    fn cancel(&mut self, world: &mut World, entity: Entity, kind: ContactEventKind);

    /// Drops those of both kinds. The entity may have gone, or lost its `Scheduled`.
    fn cancel_all(&mut self, world: &mut World, entity: Entity);
}

impl<E: Has<ContactEvent>> Agenda for Scheduler<E> {
    fn set(
        &mut self,
        world: &mut World,
        entity: Entity,
        time: Time,
        cause: Cause,
    ) -> Result<(), NoSuchEntity> {
        self.on(world, entity)?.set_at(time, ContactEvent(cause));
        Ok(())
    }

    fn has(&mut self, world: &mut World, entity: Entity, kind: ContactEventKind) -> bool {
        (self.on(world, entity)).is_ok_and(|timers| timers.scheduled().contains(kind))
    }

    fn cancel(&mut self, world: &mut World, entity: Entity, kind: ContactEventKind) {
        if let Ok(mut timers) = self.on(world, entity) {
            timers.cancel(kind);
        }
    }

    fn cancel_all(&mut self, world: &mut World, entity: Entity) {
        if let Ok((mut timers, ())) = self.on_query::<()>(world, entity) {
            timers.cancel(ContactEventKind::Next);
            timers.cancel(ContactEventKind::RollCall);
        }
    }
}

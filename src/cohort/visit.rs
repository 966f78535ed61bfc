//! What the visit to one member can see and do.

use std::any::{TypeId, type_name};
use std::fmt;

use hecs::{Component, Entity, Query, World};

use crate::{Error, Event, Span, Time};

/// What waits until the visits are over.
pub(super) enum Effect<E> {
    Send {
        source: Entity,
        target: Entity,
        event: E,
    },
    Despawn(Entity),
}

/// One member's turn in [`Cohort::visit`](super::Cohort::visit).
pub struct Visit<'a, E: Event> {
    pub(super) entity: Entity,
    pub(super) now: Time,
    pub(super) elapsed: Span,
    pub(super) world: &'a World,
    pub(super) effects: &'a mut Vec<Effect<E>>,
    /// Whether the query writes a type.
    pub(super) writes: fn(TypeId) -> bool,
}

pub(super) fn writes<Q: Query>(id: TypeId) -> bool {
    let mut writes = false;
    crate::borrows::for_each::<Q>(|borrowed, unique| writes |= unique && borrowed == id);
    writes
}

impl<E: Event> Visit<'_, E> {
    /// The member.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The world's time.
    #[inline]
    pub fn now(&self) -> Time {
        self.now
    }

    /// The time on the member's clock since its last visit, or since it first joined.
    #[inline]
    pub fn elapsed(&self) -> Span {
        self.elapsed
    }

    /// Sends a message from this member once the visits are over, if `target` is still there.
    #[inline]
    pub fn send(&mut self, target: Entity, event: impl Into<E>) {
        let (source, event) = (self.entity, event.into());
        self.effects.push(Effect::Send {
            source,
            target,
            event,
        });
    }

    /// Despawns an entity once the visits are over, if it is still there.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        self.effects.push(Effect::Despawn(entity));
    }

    /// A copy of any entity's component.
    ///
    /// # Errors
    ///
    /// [`Error::Borrowed`] if the visit's query writes `T`, and if the entity has no `T`.
    #[inline]
    pub fn get<T: Component + Clone>(&self, entity: Entity) -> Result<T, Error> {
        if (self.writes)(TypeId::of::<T>()) {
            let component = type_name::<T>();
            return Err(Error::Borrowed { component });
        }
        Ok(T::clone(&*self.world.get::<&T>(entity)?))
    }
}

impl<E: Event> fmt::Debug for Visit<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Visit")
            .field("entity", &self.entity)
            .field("now", &self.now)
            .field("elapsed", &self.elapsed)
            .finish_non_exhaustive()
    }
}

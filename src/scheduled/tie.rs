//! How a component tells its `Sim` of what is done to it through hecs alone.
//!
//! hecs has no hooks, but it drops the components of an entity that it despawns. So a component that
//! others depend on holds a [`Tie`], and posts what is left of it from its `Drop`. The next step reads
//! the [`Mailbox`].

use std::any::Any;
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hecs::Entity;

use super::Lag;
use crate::{Ticket, Time};

/// What a dropped component leaves for the layer that owns it.
pub(crate) type Remains = Box<dyn Any + Send>;

/// While an event of a group that is behind is handled: the time of each such group that it is in,
/// by the group's leader.
pub(crate) type GroupTimes = Vec<(Entity, Time)>;

/// What a scheduler shares with the components of its world.
#[derive(Default)]
pub(crate) struct Mailbox {
    /// There are copies or remains to look at.
    has_mail: AtomicBool,
    /// False while nobody would read the remains.
    listening: AtomicBool,
    /// The clones of a `Scheduled` with events that have been neither adopted nor dropped.
    copies: AtomicUsize,
    remains: Mutex<Vec<(Entity, Remains)>>,
    group_times: Mutex<GroupTimes>,
    sender: Mutex<Option<(Ticket, Lag)>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Mailbox {
    #[inline]
    pub(crate) fn has_mail(&self) -> bool {
        self.has_mail.load(Relaxed)
    }

    #[inline]
    pub(crate) fn listen(&self, listening: bool) {
        self.listening.store(listening, Relaxed);
    }

    /// Whether there are copies to look for. They are not reported again.
    #[cold]
    pub(crate) fn take_copies(&self) -> bool {
        self.copies.swap(0, Relaxed) > 0
    }

    /// The remains in the order of their dropping, if there are any.
    pub(crate) fn take_remains(&self) -> Option<Vec<(Entity, Remains)>> {
        self.has_mail.store(self.copies.load(Relaxed) > 0, Relaxed);
        Some(std::mem::take(&mut *lock(&self.remains))).filter(|remains| !remains.is_empty())
    }

    /// The last event that fired for an entity with a lag, and that lag.
    pub(crate) fn sender(&self) -> MutexGuard<'_, Option<(Ticket, Lag)>> {
        lock(&self.sender)
    }

    pub(crate) fn group_times(&self) -> MutexGuard<'_, GroupTimes> {
        lock(&self.group_times)
    }
}

/// A component's link to its entity and its scheduler. It is not saved, and a clone has none.
///
/// | `owner` | `mailbox` | the component |
/// | --- | --- | --- |
/// | yes | yes | is tied |
/// | no | no | is new, or from a file or a snapshot |
/// | no | yes | is a [copy](Self::copy) |
/// | `DANGLING` | no | is a [stray](Self::STRAY) |
#[derive(Default)]
pub(crate) struct Tie {
    owner: Option<Entity>,
    mailbox: Option<Arc<Mailbox>>,
}

impl Tie {
    /// Of a `Scheduled` that was found on an entity for which its events are not in the calendar.
    #[cfg(feature = "serde")]
    pub(crate) const STRAY: Self = Self {
        owner: Some(Entity::DANGLING),
        mailbox: None,
    };

    #[inline]
    pub(crate) fn new(owner: Entity, mailbox: &Arc<Mailbox>) -> Self {
        Self {
            owner: Some(owner),
            mailbox: Some(Arc::clone(mailbox)),
        }
    }

    #[inline]
    pub(crate) fn is_to(&self, entity: Entity) -> bool {
        self.owner == Some(entity)
    }

    /// Whether it is to this entity, and to this very scheduler.
    pub(crate) fn is(&self, entity: Entity, mailbox: &Arc<Mailbox>) -> bool {
        self.is_to(entity) && (self.mailbox.as_ref()).is_some_and(|own| Arc::ptr_eq(own, mailbox))
    }

    #[inline]
    pub(crate) fn is_stray(&self) -> bool {
        self.is_to(Entity::DANGLING)
    }

    pub(crate) fn mailbox(&self) -> Option<&Mailbox> {
        self.mailbox.as_deref()
    }

    /// For a clone whose events must be looked for, since hecs does not tell where it is put.
    pub(crate) fn copy(&self) -> Self {
        if let Some(mailbox) = &self.mailbox {
            mailbox.copies.fetch_add(1, Relaxed);
            mailbox.has_mail.store(true, Relaxed);
        }
        Self {
            owner: self.owner.filter(|_| self.is_stray()),
            mailbox: self.mailbox.clone(),
        }
    }

    /// For `Drop`. If the tie is to an entity and anyone listens, posts what `remains` gives.
    #[inline]
    pub(crate) fn post<T: Any + Send>(&self, remains: impl FnOnce() -> T) {
        match (self.owner, &self.mailbox) {
            (_, None) => {}
            (Some(_), Some(mailbox)) if !mailbox.listening.load(Relaxed) => {}
            (Some(owner), Some(mailbox)) => deliver(mailbox, owner, Box::new(remains())),
            (None, Some(mailbox)) => forget_copy(mailbox),
        }
    }

    /// Takes the place of the present tie, and posts nothing.
    #[inline]
    pub(crate) fn set(&mut self, new: Self) {
        if let (None, Some(mailbox)) = (self.owner, &self.mailbox) {
            forget_copy(mailbox);
        }
        *self = new;
    }
}

#[cold]
fn deliver(mailbox: &Mailbox, owner: Entity, remains: Remains) {
    lock(&mailbox.remains).push((owner, remains));
    mailbox.has_mail.store(true, Relaxed);
}

#[cold]
fn forget_copy(mailbox: &Mailbox) {
    _ = (mailbox.copies).fetch_update(Relaxed, Relaxed, |copies| copies.checked_sub(1));
}

impl Clone for Tie {
    #[inline]
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// It is no part of a component's value.
impl PartialEq for Tie {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Tie {}

/// Without its state, so that a component prints alike before and after a load.
impl fmt::Debug for Tie {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Tie")
    }
}

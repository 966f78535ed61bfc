//! One region, and its run through a window.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use hecs::Entity;

use crate::{Error, Event, Fired, Sim, Span, Time};

/// The posts on their way to a region, by their time and their sender.
pub(super) type Inbox<E> = BTreeMap<(Time, u64), Vec<E>>;
pub(super) type Handle<'a, E> = &'a (dyn Fn(&mut Region<E>, Fired<E>) -> Result<(), Error> + Sync);

/// The first handle that a world gives.
const GATE: Entity = Entity::from_bits(1 << 32).expect("its generation is 1");

pub(super) struct Post<E> {
    pub(super) to: u64,
    pub(super) time: Time,
    pub(super) event: E,
}

/// A [`Sim`] that can also post to other regions. It has all of a `Sim`'s calls.
pub struct Region<E: Event> {
    pub(super) sim: Sim<E>,
    id: u64,
    least_delay: Span,
    pub(super) is_new: bool,
    pub(super) outbox: Vec<Post<E>>,
}

/// An error in one region. Get it from the crate's error with [`downcast_ref`](Error::downcast_ref).
#[derive(Debug, thiserror::Error)]
#[error("in region {region} at {time}: {error}")]
#[non_exhaustive]
pub struct Failure {
    /// Its id.
    pub region: u64,
    /// Its time.
    pub time: Time,
    /// The cause.
    pub error: Error,
}

pub(super) fn failure(region: u64, time: Time) -> impl Fn(Error) -> Error {
    move |error| {
        Error::other(Failure {
            region,
            time,
            error,
        })
    }
}

impl<E: Event> Region<E> {
    /// An empty region at that time.
    pub(super) fn new(id: u64, least_delay: Span, is_new: bool, now: Time) -> Result<Self, Error> {
        let mut sim = Sim::new();
        sim.spawn(());
        sim.step_until(now)?;
        Ok(Self {
            sim,
            id,
            least_delay,
            is_new,
            outbox: Vec::new(),
        })
    }

    /// Its id.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The entity that gets its posts, as inputs. Every region starts with it, and must not despawn it.
    pub fn gate(&self) -> Entity {
        GATE
    }

    /// True while it is being set up for the first time, and false when it comes back into memory.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Sends an event to the [gate](Self::gate) of another region, or of this one. A region that does not exist is
    /// made when the post arrives. Handles mean nothing in another region, so a traveller carries its data.
    ///
    /// # Errors
    ///
    /// [`Error::BadArgument`] if `delay` is less than the least delay, or the event is a system event.
    pub fn post(
        &mut self,
        to: u64,
        delay: impl Into<Span>,
        event: impl Into<E>,
    ) -> Result<(), Error> {
        let (delay, event, least) = (delay.into(), event.into(), self.least_delay);
        if delay < least {
            return Err(Error::bad_argument(format!(
                "the post {:?} to region {to} is too soon: it takes {delay}, and the least delay is {least}",
                event.kind()
            )));
        } else if event.is_system() {
            return Err(Error::bad_argument(format!(
                "the system event {:?} cannot be posted",
                event.kind()
            )));
        }
        self.outbox.push(Post {
            to,
            time: self.sim.now() + delay,
            event,
        });
        Ok(())
    }

    /// Handles its events and its posts up to and including `end`.
    pub(super) fn run(
        &mut self,
        inbox: &mut Inbox<E>,
        end: Time,
        handle: Handle<'_, E>,
    ) -> Result<(), Error> {
        while let Some(time) = inbox.keys().next().map(|it| it.0).filter(|&it| it <= end) {
            self.run_events(time, handle)?;
            if !self.sim.world().contains(GATE) {
                return Err(Error::bad_argument(
                    "its gate was despawned, so it cannot get its posts",
                ));
            }
            while let Some(posts) = inbox.first_entry().filter(|it| it.key().0 == time) {
                posts
                    .remove()
                    .into_iter()
                    .for_each(|event| self.sim.input(GATE, event));
            }
        }
        self.run_events(end, handle)
    }

    fn run_events(&mut self, end: Time, handle: Handle<'_, E>) -> Result<(), Error> {
        loop {
            while let Some(fired) = self.sim.step_until(end)? {
                handle(self, fired)?;
            }
            // A pause is not saved, so the result would depend on the memory budget.
            match self.sim.is_paused() {
                true => self.sim.resume(),
                false if self.sim.now() < end => {
                    return Err(Error::bad_argument("a region cannot stop by itself"));
                }
                false => return Ok(()),
            }
        }
    }

    /// When it next has something to do, leaving out its posts.
    pub(super) fn next(&mut self) -> Time {
        let (now, sim) = (self.sim.now(), &mut self.sim);
        match sim.control.inputs.is_empty() && sim.scheduler.news().is_empty() {
            true => sim
                .scheduler
                .next_time(&sim.world)
                .map_or(Time::NEVER, |it| it.max(now)),
            false => now,
        }
    }
}

impl<E: Event> Deref for Region<E> {
    type Target = Sim<E>;

    fn deref(&self) -> &Sim<E> {
        &self.sim
    }
}

impl<E: Event> DerefMut for Region<E> {
    fn deref_mut(&mut self) -> &mut Sim<E> {
        &mut self.sim
    }
}

impl<E: Event> std::fmt::Debug for Region<E> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Region")
            .field(&self.id)
            .field(&self.sim)
            .finish()
    }
}

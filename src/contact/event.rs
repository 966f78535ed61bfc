//! The layer's events, and what comes of them.

use hecs::{Entity, World};

use super::body::{Body, Role};
use super::bounce::Hit;
use super::course::Moment;
use super::error::Error;
use super::links::Tag;
use super::planner::{Planner, Search, body_mut};
use super::predict::{self, Form};
use crate::{Event, Has, Scheduler};

/// The contact layer's own event. Nest it in your event type, and give it to [`handle`].
///
/// It has priority 100, so that at one instant contacts come before a game's ordinary events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ContactEvent(pub(super) Cause);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Cause {
    Crossing,
    Meeting(Entity),
    /// Follows a hit, unless the handler changes the body, which plans for it anyway.
    Replan,
    RollCall,
}

/// The kinds of [`ContactEvent`]. A body has at most one of each pending. Do not cancel them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ContactEventKind {
    /// The body's next contact, or its crossing into another cell of the grid.
    Next,
    /// An occupied sensor's look for bodies that were despawned.
    RollCall,
}

impl Event for ContactEvent {
    type Kind = ContactEventKind;

    fn kind(&self) -> ContactEventKind {
        match self.0 {
            Cause::RollCall => ContactEventKind::RollCall,
            _ => ContactEventKind::Next,
        }
    }

    fn priority(&self) -> i8 {
        100
    }
}

// What the derive would write, and what lets `#[event(nested)]` name the kind from another crate.
#[doc(hidden)]
impl<Outer> crate::__nesting::Derived<Outer> for ContactEvent {
    type Kind = ContactEventKind;
}

/// Something that two bodies did at this instant. Each is reported once.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Contact {
    /// A disc touched a disc or a wall. If you do nothing, they pass through each other.
    Hit(Hit),
    /// A disc came into a sensor's range, or was there when either was added.
    Entered {
        /// The sensor.
        sensor: Entity,
        /// The disc.
        body: Entity,
    },
    /// A disc that had entered is out of range, no longer meets the sensor's layers, or is gone.
    Left {
        /// The sensor.
        sensor: Entity,
        /// The disc, which may have been despawned.
        body: Entity,
    },
}

/// Handles a [`ContactEvent`] that fired on `entity`. Call it for every one.
///
/// Most are bookkeeping and give None. After a [`Contact`] you are free to change or despawn any
/// body, these two included, or to do nothing.
///
/// ```
/// use hecs_desk::contact::{self, Contact, Error, ContactEvent};
/// use hecs_desk::{Event, Fired, Scheduler, hecs::World};
///
/// #[derive(Clone, Event)]
/// enum Game {
///     Reload,
///     #[event(nested)]
///     Contact(ContactEvent),
/// }
///
/// fn fire(world: &mut World, scheduler: &mut Scheduler<Game>, fired: Fired<Game>) -> Result<(), Error> {
///     match fired.event {
///         Game::Reload => {}
///         Game::Contact(event) => match contact::handle(world, scheduler, fired.entity, event)? {
///             Some(Contact::Hit(hit)) => hit.bounce(world, scheduler, 0.8)?,
///             Some(Contact::Entered { sensor, .. }) => _ = scheduler.send(world, sensor, Game::Reload),
///             _ => {}
///         },
///     }
///     Ok(())
/// }
/// ```
///
/// # Errors
/// [`Error::NoSpace`] if the body's space was despawned.
pub fn handle<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
    event: ContactEvent,
) -> Result<Option<Contact>, Error> {
    let result = Planner::run_on(world, scheduler, entity, |planner, tag| match event.0 {
        // A wall has no events, so this one was meant for a body that it replaced.
        _ if planner.index.figure(entity.id()).form == Form::Wall => Ok(None),
        Cause::Crossing => planner.cross(tag).map(|()| None),
        Cause::Meeting(other) => planner.meet(tag, other),
        Cause::Replan => planner.plan(tag).map(|()| None),
        Cause::RollCall => planner.roll_call(tag),
    });
    match result {
        // The component was taken off by hand, and its event outlived it.
        Err(Error::NoBody { entity: missing }) if missing == entity => Ok(None),
        result => result,
    }
}

impl<E: Has<ContactEvent>> Planner<'_, E> {
    fn cross(&mut self, tag: Tag) -> Result<(), Error> {
        let id = tag.entity.id();
        let figure = self.index.figure(id);
        let (moment, next) = self.index.layout.crossing(figure, self.place(tag)?);
        if moment.tick <= self.now {
            self.index.shift(id, next);
            body_mut(self.world, tag.entity)?.place = next;
        }
        self.plan(tag)
    }

    fn meet(&mut self, tag: Tag, other: Entity) -> Result<Option<Contact>, Error> {
        let (id, now) = (tag.entity.id(), self.now);
        self.index.prefetch(other.id());
        let links = &body_mut(self.world, tag.entity)?.links;
        let search = Search {
            index: self.index,
            id,
            me: self.index.figure(id),
            links,
            now,
        };
        let due = self
            .index
            .tag(other.id())
            .filter(|found| found.entity == other && other != tag.entity)
            .and_then(|other| Some((search.with(other)?, other, links.contains(other))))
            .filter(|&(moment, other, _)| moment.tick <= now && self.live(other).is_some());
        let Some((moment, other, linked)) = due else {
            return self.plan(tag).map(|()| None);
        };

        let (sensor, body) = match self.index.figure(id).form {
            Form::Sensor => (tag, other),
            _ if self.index.figure(other.entity.id()).form == Form::Sensor => (other, tag),
            _ => {
                return self
                    .hit(tag, other, moment)
                    .map(|hit| Some(Contact::Hit(hit)));
            }
        };
        let contact = if linked {
            self.unlink(sensor, body);
            Contact::Left {
                sensor: sensor.entity,
                body: body.entity,
            }
        } else {
            self.link(sensor, body, None)?;
            self.link(body, sensor, None)?;
            Contact::Entered {
                sensor: sensor.entity,
                body: body.entity,
            }
        };
        self.keep_watch(sensor)?;
        self.plan(tag)?;
        Ok(Some(contact))
    }

    fn hit(&mut self, tag: Tag, other: Tag, moment: Moment) -> Result<Hit, Error> {
        let at_wall = self.index.figure(other.entity.id()).form == Form::Wall;
        let (a, b) = if at_wall || tag < other {
            (tag, other)
        } else {
            (other, tag)
        };
        // An overlap from long ago is met now; the courses must not be wound back to it.
        let moment = if moment.tick < self.now {
            Moment::at(self.now)
        } else {
            moment
        };
        let (first, second) = (
            self.index.figure(a.entity.id()),
            self.index.figure(b.entity.id()),
        );
        let normal = predict::normal(first, second, moment);
        let hit = Hit {
            a: a.entity,
            b: b.entity,
            point: first.position(moment) - normal * first.size,
            normal,
            speed: (second.velocity() - first.velocity()).dot(normal).max(0.0),
        };
        self.link(a, b, Some((moment, hit.speed)))?;
        if !at_wall {
            self.link(b, a, Some((moment, hit.speed)))?;
        }
        self.schedule(tag.entity, self.now, Cause::Replan)?;
        Ok(hit)
    }

    /// Notes on one body that its contact with `other` has been reported. After a hit, given by its
    /// moment and closing speed, the body's course starts again from there.
    fn link(&mut self, tag: Tag, other: Tag, hit: Option<(Moment, f64)>) -> Result<(), Error> {
        let body = body_mut(self.world, tag.entity)?;
        if let Some((moment, speed)) = hit {
            body.course.restart(moment);
            body.streak.count(self.now, speed, body.radius());
            self.index.set_figure(tag.entity.id(), body.figure());
        }
        // A sensor must report its dead, which is the roll call's job.
        if body.links.insert(other) && !body.is_sensor() {
            self.drop_dead_links(tag)?;
        }
        Ok(())
    }

    pub(super) fn unlink(&mut self, a: Tag, b: Tag) {
        for (tag, other) in [(a, b), (b, a)] {
            if let Some(body) = self.live(tag) {
                body.links.remove(other);
            }
        }
    }

    /// A sensor keeps those dropped, to report them.
    fn drop_dead_links(&mut self, tag: Tag) -> Result<(), Error> {
        let mut dead = body_mut(self.world, tag.entity)?.links.sorted();
        dead.retain(|&other| self.live(other).is_none());
        let body = body_mut(self.world, tag.entity)?;
        dead.into_iter().for_each(|other| body.lose(other));
        Ok(())
    }

    fn roll_call(&mut self, tag: Tag) -> Result<Option<Contact>, Error> {
        let next_gone = |body: &mut Body| match &mut body.role {
            Role::Sensor { watch, .. } => watch.gone.pop_front(),
            _ => None,
        };
        let mut gone = next_gone(body_mut(self.world, tag.entity)?);
        if gone.is_none() {
            self.drop_dead_links(tag)?;
            gone = next_gone(body_mut(self.world, tag.entity)?);
        }
        self.keep_watch(tag)?;
        Ok(gone.map(|body| Contact::Left {
            sensor: tag.entity,
            body,
        }))
    }

    /// Gives a sensor a roll call: now if it has losses to report, later if it is occupied.
    pub(super) fn keep_watch(&mut self, sensor: Tag) -> Result<(), Error> {
        let body = body_mut(self.world, sensor.entity)?;
        let Role::Sensor { watch, .. } = &body.role else {
            return Ok(());
        };
        let (losses, empty, period) = (
            !watch.gone.is_empty(),
            body.links.is_empty(),
            watch.roll_call,
        );
        let mut timers = self.scheduler.on(self.world, sensor.entity)?;
        if losses {
            timers.set_at(self.now, ContactEvent(Cause::RollCall));
        } else if empty {
            timers.cancel(ContactEventKind::RollCall);
        } else if !timers.scheduled().contains(ContactEventKind::RollCall) {
            timers.set_at(self.now + period, ContactEvent(Cause::RollCall));
        }
        Ok(())
    }
}

impl Body {
    /// Drops the link to a body that has gone.
    pub(super) fn lose(&mut self, other: Tag) {
        self.links.remove(other);
        if let Role::Sensor { watch, .. } = &mut self.role {
            watch.gone.push_back(other.entity);
        }
    }
}

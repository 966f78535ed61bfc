//! Turns an event that has fired into a contact, or into the body's next plan.

use hecs::{Entity, World};

use super::course::Moment;
use super::error::Error;
use super::event::{Cause, ContactEvent};
use super::guard::{self, Party};
use super::hit::Hit;
use super::links::Tag;
use super::planner::{Planner, body_mut};
use super::predict::{self, Form};
use super::search::Search;
use crate::{Has, Scheduler};

/// Something that two bodies did at this instant. Each is reported once.
///
/// In its handler you are free to change or despawn any body, these two included, or to do nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
    /// A disc that had entered is out of range or no longer meets the sensor's layers, or either
    /// of the two is gone.
    Left {
        /// The sensor, which may have been despawned.
        sensor: Entity,
        /// The disc, which may have been despawned.
        body: Entity,
    },
}

/// Handles a [`ContactEvent`] that fired on `entity`. Over a bare scheduler, call it for every one.
/// Most are bookkeeping and give None.
///
/// # Errors
/// [`Error::NoSpace`] if the body's space was despawned.
#[doc(hidden)]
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
        Cause::RollCall => Ok(planner.roll_call(tag)?.map(|body| Contact::Left {
            sensor: entity,
            body,
        })),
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
            self.link(sensor, body)?;
            self.link(body, sensor)?;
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
        let point = first.position(moment) - normal * first.size;
        let speed = (second.velocity() - first.velocity()).dot(normal).max(0.0);
        let mut party = |tag: Tag| {
            body_mut(self.world, tag.entity).map(|body| Party {
                streak: body.streak,
                radius: body.radius(),
                mass: body.inertia(),
            })
        };
        let mut parties = [party(a)?, party(b)?];
        let guard = guard::judge(&mut parties, self.now, speed);
        let discs = if at_wall { 1 } else { 2 };
        for ((disc, other), party) in [(a, b), (b, a)].into_iter().zip(parties).take(discs) {
            let body = body_mut(self.world, disc.entity)?;
            body.course.restart(moment);
            body.streak = party.streak;
            self.index.set_figure(disc.entity.id(), body.figure());
            self.link(disc, other)?;
        }
        self.schedule(tag.entity, self.now, Cause::Replan)?;
        Ok(Hit {
            a: a.entity,
            b: b.entity,
            point,
            normal,
            speed,
            guard,
        })
    }
}

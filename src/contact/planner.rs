//! Keeps each body's one pending event right.
//!
//! The invariant: if two bodies will meet before either leaves its cell, one of them has an event pending
//! at or before that time. A body plans again at each of its events and each change, so it is
//! enough that it holds the earliest thing it foresees. Nothing tells it when the other side
//! changes course or is despawned; it finds out when the event fires.
//!
//! A body at rest leaves its meetings with smaller bodies to them, and a wall leaves all. So a
//! tower or a wall has no event, and no look at its many neighbours, until it is changed.

use hecs::{Entity, World};

use super::body::Body;
use super::course::Moment;
use super::error::Error;
use super::event::{Cause, ContactEvent, ContactEventKind};
use super::index::Index;
use super::layout::Place;
use super::links::Tag;
use super::outlook::{CROWD, Outlook, Prospect};
use super::predict::{self, Figure, Form};
use super::search::{Search, own_levels};
use super::space::Space;
use crate::{Has, Scheduler, Time};

/// One plan in so many also looks for a despawned body to drop from the index.
const SWEEP_EVERY: u64 = 64;

/// A space's index, taken out of the world for one call so that both can be changed.
pub(super) struct Planner<'a, E: Has<ContactEvent>> {
    pub(super) world: &'a mut World,
    pub(super) scheduler: &'a mut Scheduler<E>,
    pub(super) index: &'a mut Index,
    pub(super) now: Time,
}

#[inline]
pub(super) fn body_mut(world: &mut World, entity: Entity) -> Result<&mut Body, Error> {
    world
        .query_one_mut::<&mut Body>(entity)
        .map_err(|_| Error::NoBody { entity })
}

impl<E: Has<ContactEvent>> Planner<'_, E> {
    #[inline]
    pub(super) fn run<R>(
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        space: Space,
        job: impl FnOnce(&mut Planner<'_, E>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mut index = space.take_index(world)?;
        let now = scheduler.now();
        let result = job(&mut Planner {
            world,
            scheduler,
            index: &mut index,
            now,
        });
        space.return_index(world, index);
        result
    }

    /// Runs `job` in the space of `entity`, whose tag it is given.
    #[inline]
    pub(super) fn run_on<R>(
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        entity: Entity,
        job: impl FnOnce(&mut Planner<'_, E>, Tag) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let body = body_mut(world, entity)?;
        let (space, tag) = (body.space, body.tag(entity));
        Self::run(world, scheduler, space, |planner| {
            planner.index.prefetch(entity.id());
            planner.place(tag)?;
            job(planner, tag)
        })
    }

    #[inline]
    pub(super) fn place(&self, tag: Tag) -> Result<Place, Error> {
        self.index
            .place(tag)
            .ok_or(Error::NoBody { entity: tag.entity })
    }

    /// The body that `tag` names, unless it has gone.
    #[inline]
    pub(super) fn live(&mut self, tag: Tag) -> Option<&mut Body> {
        let space = self.index.space;
        body_mut(self.world, tag.entity)
            .ok()
            .filter(|body| body.is(space, tag))
    }

    #[inline]
    pub(super) fn schedule(
        &mut self,
        entity: Entity,
        time: Time,
        cause: Cause,
    ) -> Result<(), Error> {
        self.scheduler
            .on(self.world, entity)?
            .set_at(time, ContactEvent(cause));
        Ok(())
    }

    /// Replaces the body's pending event with the earliest thing it now foresees.
    pub(super) fn plan(&mut self, tag: Tag) -> Result<(), Error> {
        let (place, me) = (self.place(tag)?, *self.index.figure(tag.entity.id()));
        if me.form == Form::Wall {
            return Ok(());
        }
        if self.scheduler.next_order().is_multiple_of(SWEEP_EVERY) {
            self.index.sweep(self.world, 1);
        }
        let (crossing, _) = self.index.layout.crossing(&me, place);
        match self.foresee(tag, &me, place, crossing)? {
            Some((moment, other)) => {
                self.schedule(tag.entity, moment.tick, Cause::Meeting(other.entity))
            }
            None if crossing.tick == Time::NEVER => {
                self.scheduler
                    .on(self.world, tag.entity)?
                    .cancel(ContactEventKind::Next);
                Ok(())
            }
            None => self.schedule(tag.entity, crossing.tick, Cause::Crossing),
        }
    }

    /// The body's first meeting or parting before `horizon`, with one that is still in the world.
    #[inline]
    fn foresee(
        &mut self,
        tag: Tag,
        me: &Figure,
        place: Place,
        horizon: Moment,
    ) -> Result<Option<Prospect>, Error> {
        let (id, now) = (tag.entity.id(), self.now);
        let is_sensor = me.form == Form::Sensor;
        let kept = if is_sensor {
            self.index.outlooks.take(id)
        } else {
            None
        };
        if kept.is_none() {
            let links = &body_mut(self.world, tag.entity)?.links;
            let (first, count) = Search {
                index: self.index,
                id,
                me,
                links,
                now,
            }
            .earliest(place, horizon);
            if !(is_sensor && count > CROWD)
                && first.is_none_or(|(_, other)| self.live(other).is_some())
            {
                return Ok(first);
            }
        }

        // There is a crowd, or there are dead bodies to get past: put the prospects in order.
        let (world, index) = (&*self.world, &*self.index);
        let body = world
            .get::<&Body>(tag.entity)
            .map_err(|_| Error::NoBody { entity: tag.entity })?;
        let search = Search {
            index,
            id,
            me,
            links: &body.links,
            now,
        };
        let check = |other: u32| search.prospect(other, place, horizon);
        let mut outlook = match kept {
            Some(mut outlook) => {
                index.outlooks.update(&mut outlook, check);
                outlook
            }
            None => Outlook::new(search.prospects(place, horizon)),
        };
        let mut dead = Vec::new();
        let first = outlook.first(|other| {
            let id = other.entity.id();
            if Body::exists(world, index.space, other) {
                return check(id);
            }
            dead.extend(index.place(other).map(|_| id));
            None
        });
        dead.into_iter().for_each(|id| self.index.remove(id));
        if is_sensor {
            self.index.outlooks.keep(id, outlook);
        }
        Ok(first)
    }

    /// Files a changed body anew. Predictions wait for `replan`, so that two can change together.
    #[inline]
    pub(super) fn refile(index: &mut Index, tag: Tag, body: &mut Body) {
        let (id, figure) = (tag.entity.id(), body.figure());
        body.place = index.layout.place(&figure);
        if index.place(tag) == Some(body.place) && index.figure(id).size == figure.size {
            index.set_figure(id, figure);
        } else {
            index.insert(tag, figure, body.place);
        }
    }

    /// Plans for a body that is new or has changed, and for those that it leaves meetings to.
    pub(super) fn replan(&mut self, tag: Tag) -> Result<(), Error> {
        self.plan(tag)?;
        let (id, place) = (tag.entity.id(), self.place(tag)?);
        let me = *self.index.figure(id);
        let theirs = !own_levels(&me, place);
        if theirs == 0 {
            return Ok(());
        }
        let (index, now) = (&*self.index, self.now);
        let links = &body_mut(self.world, tag.entity)?.links;
        // A linked body may have been left far behind, outside these cells.
        let mut others: Vec<Tag> = links.iter().collect();
        index.layout.for_places(&me, place, |place| {
            index.for_around(place, theirs, |id, other| {
                if me.can_meet(other) && predict::meeting(&me, other, now).is_some() {
                    others.extend(index.tag(id));
                }
            });
        });
        others.sort_unstable();
        others.dedup();
        for other in others {
            if self.live(other).is_some() {
                self.plan(other)?;
            }
        }
        Ok(())
    }

    /// Refuses a figure that lies on a solid which it can hit. If it is to replace an entity's
    /// body, then that body does not count, nor do the solids that it was passing through.
    pub(super) fn refuse_overlap(
        &self,
        figure: &Figure,
        replaces: Option<(Entity, &Figure)>,
    ) -> Result<(), Error> {
        let (index, now) = (&*self.index, Moment::at(self.now));
        let clash = |a: &Figure, b: &Figure| {
            a.can_meet(b)
                && !predict::is_sensing(a, b)
                && predict::depth(a, b, now) > predict::ALLOWED
        };
        let mut oldest: Option<Tag> = None;
        index
            .layout
            .for_places(figure, index.layout.place(figure), |place| {
                index.for_around(place, u32::MAX, |id, other| {
                    if clash(figure, other)
                        && let Some(tag) = index.tag(id)
                        && replaces
                            .is_none_or(|(entity, old)| tag.entity != entity && !clash(old, other))
                        && oldest.is_none_or(|oldest| tag < oldest)
                        && Body::exists(self.world, index.space, tag)
                    {
                        oldest = Some(tag);
                    }
                });
            });
        oldest.map_or(Ok(()), |tag| Err(Error::Overlap { with: tag.entity }))
    }
}

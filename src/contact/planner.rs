//! Keeps each body's one pending event right.
//!
//! The invariant: if two bodies will meet before either leaves its cell, one of them has an event pending
//! at or before that time. A body plans again at each of its events and each change, so it is
//! enough that it holds the earliest thing it foresees. Nothing tells it when the other side
//! changes course or is despawned; it finds out when the event fires.
//!
//! A body at rest leaves its meetings with smaller bodies to them, and a wall leaves all. So a
//! tower or a wall has no event, and no look at its many neighbours, until it is changed.

use glam::DVec2;
use hecs::{Entity, World};

use super::agenda::Agenda;
use super::figure::ALLOWED;
use super::outlook::{CROWD, Outlook, Prospect};
use super::search::{Search, own_levels};
use super::{
    Body, Cause, CellAddress, ContactError, ContactEvent, ContactEventKind, Form, Full, Index,
    Moment, Space, Tag, approach,
};
use crate::{Has, Sim, Time};

/// A space's index, taken out of the world for one call so that both can be changed.
pub(super) struct Planner<'a> {
    pub(super) world: &'a mut World,
    pub(super) agenda: &'a mut dyn Agenda,
    pub(super) index: &'a mut Index,
    pub(super) now: Time,
}

#[inline]
pub(super) fn body_mut(world: &mut World, entity: Entity) -> Result<&mut Body, ContactError> {
    world
        .query_one_mut::<&mut Body>(entity)
        .map_err(|_| ContactError::NoBody { entity })
}

impl Planner<'_> {
    #[inline]
    pub(super) fn run<E: Has<ContactEvent>, R>(
        sim: &mut Sim<E>,
        space: Space,
        job: impl FnOnce(&mut Planner<'_>) -> Result<R, ContactError>,
    ) -> Result<R, ContactError> {
        let (world, scheduler) = sim.parts();
        let mut index = space.take_index(world)?;
        let now = scheduler.now();
        let result = job(&mut Planner {
            world,
            agenda: scheduler,
            index: &mut index,
            now,
        });
        space.return_index(world, index);
        result
    }

    /// Runs `job` in the space of `entity`, whose tag it is given.
    #[inline]
    pub(super) fn run_on<E: Has<ContactEvent>, R>(
        sim: &mut Sim<E>,
        entity: Entity,
        job: impl FnOnce(&mut Planner<'_>, Tag) -> Result<R, ContactError>,
    ) -> Result<R, ContactError> {
        let body = body_mut(sim.world_mut(), entity)?;
        let (space, tag) = (body.space, body.tag(entity));
        Self::run(sim, space, |planner| {
            planner.index.prefetch(entity.id());
            planner.address(tag)?;
            job(planner, tag)
        })
    }

    #[inline]
    pub(super) fn address(&self, tag: Tag) -> Result<CellAddress, ContactError> {
        self.index
            .address(tag)
            .ok_or(ContactError::NoBody { entity: tag.entity })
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
        tag: Tag,
        time: Time,
        cause: Cause,
    ) -> Result<(), ContactError> {
        Ok(self.agenda.set(self.world, tag.entity, time, cause)?)
    }

    /// When a body that is not plain must begin a new course, because it slides off its face or
    /// reaches an edge of the space, and how far it then jumps.
    pub(super) fn turn(&self, me: &Full) -> (Moment, DVec2) {
        let mut turn = (me.extra.footing.until, DVec2::ZERO);
        if let Some(wrap) = &self.index.wrap
            && let (moment, axis, way) =
                me.start()
                    .leaves(me.since(), self.now, [wrap.min, wrap.max])
            && moment < turn.0
        {
            turn = (moment, -way * wrap.size() * DVec2::AXES[axis]);
        }
        turn
    }

    /// Replaces the body's pending event with the earliest thing it now foresees.
    pub(super) fn plan(&mut self, tag: Tag) -> Result<(), ContactError> {
        let address = self.address(tag)?;
        let me = self.index.full(tag.entity.id());
        if me.form == Form::Wall {
            return Ok(());
        }
        let (mut horizon, _) = self.index.layout.crossing(&me, address, self.now);
        if !me.plain
            && let (turn, _) = self.turn(&me)
            && turn < horizon
        {
            horizon = turn;
        }
        let (levels, is_sensor) = (own_levels(&me, address), me.form == Form::Sensor);
        match self.foresee(tag, levels, is_sensor, horizon)? {
            Some((moment, other)) => self.schedule(tag, moment.tick, Cause::Meeting(other.entity)),
            None if horizon.tick == Time::NEVER => {
                self.agenda
                    .cancel(self.world, tag.entity, ContactEventKind::Next);
                Ok(())
            }
            None => self.schedule(tag, horizon.tick, Cause::Crossing),
        }
    }

    /// The body's first meeting or parting before `horizon`, with one that is still in the world. Of
    /// several at once, that with the oldest body.
    #[inline]
    fn foresee(
        &mut self,
        tag: Tag,
        levels: u32,
        is_sensor: bool,
        horizon: Moment,
    ) -> Result<Option<Prospect>, ContactError> {
        let (id, now) = (tag.entity.id(), self.now);
        let kept = is_sensor.then(|| self.index.outlooks.take(id)).flatten();
        if kept.is_none() {
            let (index, links) = (&*self.index, &body_mut(self.world, tag.entity)?.links);
            let (mut first, mut count) = (None, 0);
            Search {
                index,
                tag,
                levels,
                links,
                now,
                horizon,
            }
            .for_prospects(|found| {
                count += 1;
                first = first.filter(|&first| first <= found).or(Some(found));
            });
            if !(is_sensor && count > CROWD)
                && first.is_none_or(|(_, other)| self.live(other).is_some())
            {
                return Ok(first);
            }
        }

        // There is a crowd, or there are dead bodies to get past: put the prospects in order.
        let (world, index) = (&*self.world, &*self.index);
        let body = world.get::<&Body>(tag.entity);
        let links = &body
            .map_err(|_| ContactError::NoBody { entity: tag.entity })?
            .links;
        let search = Search {
            index,
            tag,
            levels,
            links,
            now,
            horizon,
        };
        let mut outlook = match kept {
            Some(outlook) => index.outlooks.update(outlook, |id| search.prospect(id)),
            None => {
                let mut all = Vec::new();
                search.for_prospects(|found| all.push(found));
                Outlook::new(all)
            }
        };
        let mut dead = Vec::new();
        let first = outlook.first(|other| {
            let id = other.entity.id();
            if Body::exists(world, index.space, other) {
                return search.prospect(id);
            }
            dead.extend(index.address(other).map(|_| id));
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
        let (id, figure) = (tag.entity.id(), body.full().figure);
        body.address = index.layout.address(&figure);
        if index.address(tag) == Some(body.address) && index.figure(id).size == figure.size {
            index.update(id, body);
        } else {
            index.insert(tag, body, body.address);
        }
    }

    /// Copies the body's `Extra` to the component that is saved.
    pub(super) fn store_extra(&mut self, tag: Tag) -> Result<(), ContactError> {
        if let Some(extra) = body_mut(self.world, tag.entity)?.extra.as_deref().cloned() {
            self.world.insert_one(tag.entity, extra)?;
        }
        Ok(())
    }

    /// Does all that follows when one body's course begins anew, but for waking those on it.
    pub(super) fn set_off(&mut self, tag: Tag) -> Result<(), ContactError> {
        let body = body_mut(self.world, tag.entity)?;
        let is_linked = !body.links.is_empty();
        Self::refile(self.index, tag, body);
        if body.extra.is_some() {
            self.settle(tag, None)?;
        }
        if is_linked {
            self.review_links(tag)?;
        }
        self.replan(tag)
    }

    /// Plans for a body that is new or has changed, and for those that it leaves meetings to.
    pub(super) fn replan(&mut self, tag: Tag) -> Result<(), ContactError> {
        self.plan(tag)?;
        let (index, id, now) = (&*self.index, tag.entity.id(), self.now);
        let theirs = !own_levels(index.figure(id), self.address(tag)?);
        if theirs == 0 {
            return Ok(());
        }
        // A linked body may have been left far behind, outside these cells.
        let mut others: Vec<Tag> = body_mut(self.world, tag.entity)?.links.iter().collect();
        index.for_around(&index.full(id), theirs, |me, tag, other| {
            others.extend(approach::meeting(me, other, now, Moment::NEVER).map(|_| tag));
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

    /// Puts a body that is new or reshaped between the edges of a space that wraps. Refuses it if it
    /// does not fit, or lies on a solid which it can hit. The body of `entity` does not count, nor
    /// do the solids that an `old` form of it was passing through.
    pub(super) fn vet(
        &self,
        body: &mut Body,
        entity: Option<Entity>,
        old: Option<&Body>,
    ) -> Result<(), ContactError> {
        let (index, now) = (&*self.index, Moment::at(self.now));
        if let Some(wrap) = &index.wrap {
            body.extra_mut();
            wrap.check(&body.full())?;
            if body.wall().is_none() {
                body.course.origin = wrap.fold(body.course.origin);
            }
        }
        if body.may_overlap || body.is_sensor() {
            return Ok(());
        }
        let clash =
            |a: &Full, b: &Full| a.can_meet(b) && !a.is_sensing(b) && a.depth(b, now) > ALLOWED;
        let (new, mut oldest) = (body.full(), None);
        index.for_around(&new, u32::MAX, |image, tag, other| {
            if clash(image, other)
                && Some(tag.entity) != entity
                && old
                    .is_none_or(|old| !clash(&old.full().shifted(image.origin - new.origin), other))
                && oldest.is_none_or(|oldest| tag < oldest)
                && Body::exists(self.world, index.space, tag)
            {
                oldest = Some(tag);
            }
        });
        oldest.map_or(Ok(()), |tag: Tag| {
            Err(ContactError::Overlap { with: tag.entity })
        })
    }

    pub(super) fn steer(
        &mut self,
        tag: Tag,
        change: impl FnOnce(&mut Body),
    ) -> Result<(), ContactError> {
        let body = body_mut(self.world, tag.entity)?;
        body.catch_up(self.now);
        change(body);
        body.course.velocity = body.velocity * body.rate;
        self.set_off(tag)?;
        self.wake(tag, None)
    }

    /// Takes a body out of the space, whether or not its component is still there.
    pub(super) fn forget(&mut self, tag: Tag, links: &[Tag]) -> Result<(), ContactError> {
        for &other in links {
            if let Some(body) = self.live(other) {
                body.lose(tag);
                self.keep_watch(other)?;
            }
        }
        if self.index.address(tag).is_some() {
            self.index.remove(tag.entity.id());
        }
        self.agenda.cancel_all(self.world, tag.entity);
        self.wake(tag, None)
    }
}

//! Putting a body in a space.

use hecs::{DynamicBundle, Entity, EntityBuilder, World};

use super::body::Body;
use super::change::detach_if_any;
use super::error::Error;
use super::event::ContactEvent;
use super::planner::{Planner, body_mut};
use super::predict::Figure;
use super::shape::Shape;
use super::space::Space;
use crate::{Has, Scheduled, Scheduler};

impl Space {
    /// Spawns an entity with a [`Body`] of this shape, and with your `components`.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] for a number that is NaN or past its limit,
    /// [`Error::FixedWall`] for a wall with a velocity, [`Error::Overlap`] and
    /// [`Error::NoSpace`].
    #[doc(hidden)]
    pub fn spawn<E: Has<ContactEvent>>(
        self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        shape: Shape,
        components: impl DynamicBundle,
    ) -> Result<Entity, Error> {
        let body = self.admit(world, scheduler, &shape, None)?;
        let mut builder = EntityBuilder::new();
        let entity = scheduler
            .spawn(world, builder.add_bundle(components).add(body).build())
            .entity();
        self.file(world, scheduler, entity)?;
        Ok(entity)
    }

    /// Gives an existing entity a [`Body`] of this shape, in place of any it had. If the entity's
    /// clock has a rate, the body moves at that rate.
    ///
    /// # Errors
    /// As for [`spawn`](Self::spawn), and [`Error::Scheduler`] if there is no such entity.
    #[doc(hidden)]
    pub fn insert<E: Has<ContactEvent>>(
        self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        entity: Entity,
        shape: Shape,
    ) -> Result<(), Error> {
        world.entity(entity)?;
        let body = self.admit(world, scheduler, &shape, Some(entity))?;
        detach_if_any(world, scheduler, entity)?;
        world.insert_one(entity, body)?;
        self.file(world, scheduler, entity)
    }

    /// Makes every check, and only then takes a serial number.
    fn admit<E: Has<ContactEvent>>(
        self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        shape: &Shape,
        entity: Option<Entity>,
    ) -> Result<Body, Error> {
        shape.check()?;
        let rate = entity.and_then(|entity| Some(world.get::<&Scheduled<E>>(entity).ok()?.rate()));
        let mut body = Body::new(shape, self, scheduler.now(), rate.unwrap_or(1.0));
        // This also builds the index, which must not find the new body in the world.
        Planner::run(world, scheduler, self, |planner| {
            planner.index.sweep(planner.world, 2);
            if body.may_overlap || body.is_sensor() {
                return Ok(());
            }
            planner.refuse_overlap(
                &body.figure(),
                entity.map(|entity| (entity, &Figure::VACANT)),
            )
        })?;
        body.serial = self.take_serial(world)?;
        Ok(body)
    }

    fn file<E: Has<ContactEvent>>(
        self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        entity: Entity,
    ) -> Result<(), Error> {
        Planner::run(world, scheduler, self, |planner| {
            let body = body_mut(planner.world, entity)?;
            body.owner = entity;
            let tag = body.tag(entity);
            Planner::<E>::refile(planner.index, tag, body);
            planner.replan(tag)
        })
    }
}

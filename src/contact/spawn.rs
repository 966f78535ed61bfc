//! Putting a body in a space.

use hecs::{DynamicBundle, Entity, EntityBuilder, World};

use super::change::detach_if_any;
use super::{Body, ContactEvent, Error, Extra, Planner, Shape, Space, body_mut};
use crate::{Has, Scheduled, Scheduler};

impl Space {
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
        world.remove_one::<Extra>(entity).ok();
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
        let rate = entity.and_then(|entity| Some(world.get::<&Scheduled<E>>(entity).ok()?.rate()));
        let mut body = Body::new(shape, self, scheduler.now(), rate.unwrap_or(1.0))?;
        // This also builds the index, which must not find the new body in the world.
        Planner::run(world, scheduler, self, |planner| {
            planner.index.sweep(planner.world, 2);
            planner.vet(&mut body, entity, None)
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
            (body.owner, body.tie) = (entity, planner.scheduler.tie(entity));
            let tag = body.tag(entity);
            planner.store_extra(tag)?;
            planner.set_off(tag)
        })
    }
}

//! The calls that add, change and find bodies.

use glam::DVec2;
use hecs::{DynamicBundle, Entity, EntityBuilder, EntityRef};

use super::error::{check_acceleration, check_length, check_position, check_speed, check_velocity};
use super::layer::{ContactLayer, detach};
use super::{
    Body, Cast, ContactError, ContactEvent, Extra, Hit, Layers, Moment, Nearby, Obstacle, Planner,
    Role, Shape, Space, body_mut, query,
};
use crate::{Nests, Scheduled, Sim, Span};

impl<E: Nests<ContactEvent>> Sim<E> {
    /// The calls that add and change bodies.
    ///
    /// # Errors
    ///
    /// [`NotSetUp`](crate::Error::NotSetUp) if the [layer](super::layer()) was not added.
    #[inline]
    pub fn contact(&mut self) -> Result<Bodies<'_, E>, crate::Error> {
        self.need::<ContactLayer<E>>("sim.add(contact::layer(..))")?;
        Ok(Bodies {
            sim: self,
            space: None,
        })
    }
}

/// Adds, changes and finds bodies. [`Sim::contact`] gives one. A refused call changes nothing.
///
/// A call on an entity that is gone or has no body fails with [`ContactError::NoBody`], one that a wall or
/// a polygon cannot follow with [`ContactError::FixedWall`], and one with a NaN or a number past its limit
/// with [`ContactError::OutOfRange`].
///
/// [`Sim::set_rate`] scales a body's motion: at 0.5 it moves at half speed, and at 0 it stands still
/// and cannot be pushed.
#[derive(Debug)]
pub struct Bodies<'a, E: Nests<ContactEvent>> {
    sim: &'a mut Sim<E>,
    space: Option<Space>,
}

impl<E: Nests<ContactEvent>> Bodies<'_, E> {
    /// Chooses where new bodies go and queries look, in a world with several spaces. The default is [`Space::find`]'s.
    #[must_use]
    pub fn in_space(self, space: Space) -> Self {
        let space = Some(space);
        Self { space, ..self }
    }

    /// Spawns an entity with a [`Body`] of this shape, and with your `components`.
    ///
    /// # Errors
    /// [`ContactError::NoSpace`] before [`Space::new`], [`ContactError::Overlap`], [`ContactError::OutOfRange`],
    /// [`ContactError::NotConvex`] or [`ContactError::FixedWall`].
    pub fn spawn(
        &mut self,
        shape: Shape,
        components: impl DynamicBundle,
    ) -> Result<Entity, ContactError> {
        let body = self.admit(&shape, None)?;
        let mut builder = EntityBuilder::new();
        let entity = self
            .sim
            .spawn(builder.add_bundle(components).add(body).build())
            .entity();
        self.file(entity)?;
        Ok(entity)
    }

    /// Gives an existing entity a [`Body`] of this shape, in place of any it had. The body moves at
    /// the entity's rate.
    ///
    /// # Errors
    /// As for [`spawn`](Self::spawn), and if there is no such entity.
    pub fn insert(&mut self, entity: Entity, shape: Shape) -> Result<(), ContactError> {
        self.sim.world().entity(entity)?;
        let body = self.admit(&shape, Some(entity))?;
        detach(self.sim, entity)?;
        self.sim.world_mut().remove_one::<Extra>(entity).ok();
        self.sim.world_mut().insert_one(entity, body)?;
        self.file(entity)
    }

    /// Takes the entity out of its space, and leaves its other components and events. As after a
    /// despawn, [`Left`](super::Contact::Left) follows for each sensor that it was in, or each body that it sensed.
    ///
    /// # Errors
    /// If it has no body.
    pub fn remove(&mut self, entity: Entity) -> Result<(), ContactError> {
        if !detach(self.sim, entity)? {
            return Err(ContactError::NoBody { entity });
        }
        self.sim.world_mut().remove_one::<Body>(entity).ok();
        self.sim.world_mut().remove_one::<Extra>(entity).ok();
        Ok(())
    }

    /// Bounces the two sides of a hit apart, without friction or spin, keeping momentum. They part at
    /// `restitution` times the speed at which they closed: 1 is elastic, and 0 leaves them together.
    /// Call it at the instant of that hit.
    ///
    /// Two that cannot be moved pass through each other. Discs that rattle against each other bounce
    /// elastically, and those that are wedged or crushed stop, so that time always moves on:
    /// [`Hit::guard`] says which.
    ///
    /// # Errors
    /// Unless `restitution` is from 0 to 1, and if either side is gone: bounce first, then despawn.
    #[inline]
    pub fn bounce(&mut self, hit: Hit, restitution: f64) -> Result<(), ContactError> {
        Planner::run_on(self.sim, hit.a, |planner, _| {
            planner.bounce(&hit, restitution)
        })
    }

    /// Sets the velocity from now on, in units a second of its own clock.
    ///
    /// # Errors
    /// If a component is beyond 10⁹.
    pub fn set_velocity(&mut self, entity: Entity, velocity: DVec2) -> Result<(), ContactError> {
        check_velocity(velocity)?;
        self.refuse_wall(entity)?;
        Planner::run_on(self.sim, entity, |planner, tag| {
            planner.steer(tag, |body| body.velocity = velocity)
        })
    }

    /// Sets the [acceleration](Shape::acceleration) of a disc or a sensor from now on, on its own clock.
    ///
    /// # Errors
    /// If a component is beyond 10⁹.
    pub fn set_acceleration(
        &mut self,
        entity: Entity,
        acceleration: DVec2,
    ) -> Result<(), ContactError> {
        check_acceleration(acceleration)?;
        self.refuse_unless_round(entity)?;
        Planner::run_on(self.sim, entity, |planner, tag| {
            planner.steer(tag, |body| body.extra_mut().acceleration = acceleration)?;
            planner.store_extra(tag)
        })
    }

    /// Sends a body that has no acceleration straight towards `target`, and returns the span of the trip on the
    /// entity's own clock. Give that to `set_after`, and the timer fires on arrival whatever happens
    /// to its rate on the way. The body does not stop there by itself. If it is there already, it
    /// stands still and the span is zero.
    ///
    /// # Errors
    /// If a coordinate is beyond 10¹², or unless `speed` is from 10⁻⁹ to 10⁹.
    pub fn head_for(
        &mut self,
        entity: Entity,
        target: DVec2,
        speed: f64,
    ) -> Result<Span, ContactError> {
        check_position(target)?;
        check_speed(speed)?;
        let now = self.sim.now();
        let way = target - self.body(entity)?.position(now);
        let distance = way.length();
        let direction = way / if distance > 0.0 { distance } else { 1.0 };
        self.set_velocity(entity, direction * speed)?;
        Ok(Span::from_secs_f64(distance / speed))
    }

    /// Moves a body at once, meeting nothing on the way. It keeps its velocity.
    ///
    /// # Errors
    /// [`ContactError::Overlap`], or if a coordinate is beyond 10¹².
    pub fn set_position(&mut self, entity: Entity, position: DVec2) -> Result<(), ContactError> {
        check_position(position)?;
        self.refuse_wall(entity)?;
        self.reshape(entity, |body| body.course.origin = position)
    }

    /// Sets the radius of a disc or the range of a sensor.
    ///
    /// # Errors
    /// [`ContactError::Overlap`], or unless the radius is from 10⁻⁹ to 10¹².
    pub fn set_radius(&mut self, entity: Entity, radius: f64) -> Result<(), ContactError> {
        check_length("radius", radius)?;
        self.refuse_unless_round(entity)?;
        self.reshape(entity, |body| {
            if let Role::Disc { radius: old, .. } | Role::Sensor { radius: old, .. } =
                &mut body.role
            {
                *old = radius;
            }
        })
    }

    /// Puts a body `on` other channels, and says which it `meets`. A wall that meets none is an open door.
    ///
    /// # Errors
    /// [`ContactError::Overlap`] if it lies on a body that it would then be able to hit.
    pub fn set_layers(
        &mut self,
        entity: Entity,
        on: Layers,
        meets: Layers,
    ) -> Result<(), ContactError> {
        self.reshape(entity, |body| (body.on, body.meets) = (on, meets))
    }

    /// The bodies that have [entered](super::Contact::Entered) a sensor and are still in it, oldest first.
    /// Empty if the entity is not a sensor.
    pub fn inside(&self, sensor: Entity) -> Vec<Entity> {
        let world = self.sim.world();
        let body = world.get::<&Body>(sensor).ok();
        let sensor = body.filter(|body| body.is_sensor());
        sensor.map_or(Vec::new(), |body| {
            query::living(world, body.space, body.links.sorted())
        })
    }

    /// The first body in the way of a ray or a disc: [`Space::cast`], now.
    pub fn cast(&self, cast: Cast<impl Fn(EntityRef<'_>) -> bool>) -> Option<Obstacle> {
        (self.space().ok()?).cast(self.sim.world(), self.sim.now(), cast)
    }

    /// The solids in range of a point, nearest first: [`Space::within`], now.
    pub fn within(&self, point: DVec2, range: f64, layers: Layers) -> Vec<Nearby> {
        let (world, now) = (self.sim.world(), self.sim.now());
        (self.space()).map_or(Vec::new(), |space| {
            space.within(world, now, point, range, layers)
        })
    }

    /// The first of those: [`Space::nearest`], now.
    pub fn nearest(&self, point: DVec2, range: f64, layers: Layers) -> Option<Nearby> {
        (self.space().ok()?).nearest(self.sim.world(), self.sim.now(), point, range, layers)
    }

    fn space(&self) -> Result<Space, ContactError> {
        let found = self.space.or_else(|| Space::find(self.sim.world()));
        found.ok_or(ContactError::NoSpace {})
    }

    fn body(&mut self, entity: Entity) -> Result<&mut Body, ContactError> {
        body_mut(self.sim.world_mut(), entity)
    }

    fn refuse_wall(&mut self, entity: Entity) -> Result<(), ContactError> {
        let wall = self.body(entity)?.wall();
        wall.map_or(Ok(()), |_| Err(ContactError::FixedWall {}))
    }

    fn refuse_unless_round(&mut self, entity: Entity) -> Result<(), ContactError> {
        let is_round = self.body(entity)?.radius() > 0.0;
        is_round.then_some(()).ok_or(ContactError::FixedWall {})
    }

    /// Makes every check of a new body, and only then takes a serial number.
    fn admit(&mut self, shape: &Shape, entity: Option<Entity>) -> Result<Body, ContactError> {
        let (space, world) = (self.space()?, self.sim.world());
        let rate = entity.and_then(|entity| Some(world.get::<&Scheduled<E>>(entity).ok()?.rate()));
        let mut body = Body::new(shape, space, self.sim.now(), rate.unwrap_or(1.0))?;
        // This also builds the index, which must not find the new body in the world.
        Planner::run(self.sim, space, |planner| {
            planner.vet(&mut body, entity, None)
        })?;
        body.serial = space.take_serial(self.sim.world_mut())?;
        Ok(body)
    }

    /// Puts a body that has just been given to `entity` in the index, and plans for it.
    fn file(&mut self, entity: Entity) -> Result<(), ContactError> {
        let tie = self.sim.scheduler().tie(entity);
        let body = self.body(entity)?;
        (body.owner, body.tie) = (entity, tie);
        let (space, tag) = (body.space, body.tag(entity));
        Planner::run(self.sim, space, |planner| {
            planner.store_extra(tag)?;
            planner.set_off(tag)
        })
    }

    /// Makes a change that could put the body on top of another, so it is tried on a copy first.
    fn reshape(&mut self, entity: Entity, change: impl Fn(&mut Body)) -> Result<(), ContactError> {
        Planner::run_on(self.sim, entity, |planner, tag| {
            let old = body_mut(planner.world, entity)?.trial();
            let mut new = old.trial();
            new.catch_up(planner.now);
            new.restart(Moment::at(planner.now));
            change(&mut new);
            planner.vet(&mut new, Some(entity), Some(&old))?;
            planner.steer(tag, |body| {
                change(body);
                (body.course, body.velocity) = (new.course, new.velocity);
            })
        })
    }
}

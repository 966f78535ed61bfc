//! Contact in a `Sim`: the layer, and the handle for its calls.

use glam::DVec2;
use hecs::{DynamicBundle, Entity, EntityRef};

use std::sync::Arc;

use super::body::Departure;
use super::change::detach_if_any;
use super::handle::handle;
use super::{
    Body, Cast, Contact, ContactEvent, Error, Extra, Hit, Layers, Nearby, Obstacle, Planner, Shape,
    Space, change,
};
use crate::sim::{Dropped, OwnHooks};
use crate::{Fired, Layer, Nests, Scheduler, Sim, Span};

/// The contact layer, for [`Sim::add`]. `news` turns each [`Contact`] into one of your events.
///
/// That news is addressed to the sensor, or to [`Hit::a`]. A step fails with [`Error::NoSpace`] if a
/// body's space was despawned.
pub fn layer<E: Nests<ContactEvent>>(news: fn(Contact) -> E) -> impl Layer<E> {
    ContactLayer { news }
}

struct ContactLayer<E> {
    news: fn(Contact) -> E,
}

impl<E: Nests<ContactEvent>> Layer<E> for ContactLayer<E> {
    const WATCHES: bool = false;

    fn name() -> &'static str {
        "hecs_desk::contact"
    }

    fn added(sim: &mut Sim<E>) {
        sim.set_own_hooks::<Self>(OwnHooks {
            dropped,
            adopted: |sim, entity| {
                let (world, scheduler) = sim.parts();
                if let Ok(found) = world.query_one_mut::<Saved<'_>>(entity) {
                    adopt(scheduler, found);
                }
                Ok(())
            },
            moves_by_rate: |sim, entity| {
                let body = sim.world_mut().query_one_mut::<&Body>(entity);
                body.is_ok_and(|body| body.wall().is_none())
            },
            goes_by_rates: true,
        });
        adopt_all(sim);
    }

    fn rewound(sim: &mut Sim<E>) -> Result<(), crate::Error> {
        adopt_all(sim);
        Ok(())
    }

    fn takes(event: &E) -> bool {
        event.nested().is_some()
    }

    fn handle(sim: &mut Sim<E>, fired: Fired<E>) -> Result<(), crate::Error> {
        let (world, scheduler) = sim.parts();
        scheduler.read_ahead::<Body>();
        if let Some(&event) = fired.event.nested()
            && let Some(contact) = handle(world, scheduler, fired.entity, event)?
        {
            tell(sim, contact);
        }
        Ok(())
    }

    fn despawning(sim: &mut Sim<E>, entity: Entity) -> Result<(), crate::Error> {
        Ok(taking_body(sim, entity, |sim| {
            let (world, scheduler) = sim.parts();
            detach_if_any(world, scheduler, entity)
        })?)
    }

    fn rate_changed(sim: &mut Sim<E>, entity: Entity, rate: f64) -> Result<(), crate::Error> {
        let (world, scheduler) = sim.parts();
        match change::set_rate(world, scheduler, entity, rate) {
            Err(Error::NoBody { .. } | Error::NoSpace {}) => Ok(()),
            result => Ok(result?),
        }
    }

    #[cfg(feature = "save")]
    fn components(schema: crate::formats::Schema<E>) -> crate::formats::Schema<E> {
        super::components(schema)
    }
}

type Saved<'a> = (Entity, &'a mut Body, Option<&'a Extra>);

/// Gives a body what a file or a snapshot lacks.
fn adopt<E: Nests<ContactEvent>>(scheduler: &Scheduler<E>, (entity, body, extra): Saved<'_>) {
    if body.owner == entity {
        body.tie = scheduler.tie(entity);
    }
    if let Some(extra) = extra {
        body.extra.get_or_insert_with(|| Arc::new(extra.clone()));
    }
}

fn adopt_all<E: Nests<ContactEvent>>(sim: &mut Sim<E>) {
    let (world, scheduler) = sim.parts();
    for found in world.query_mut::<Saved<'_>>() {
        adopt(scheduler, found);
    }
}

/// Does what `despawning` would have, for a body that went through hecs.
fn dropped<E: Nests<ContactEvent>>(
    sim: &mut Sim<E>,
    entity: Entity,
    dropped: &Dropped,
) -> Result<(), crate::Error> {
    for gone in dropped.get::<Departure>(entity) {
        let (world, scheduler) = sim.parts();
        // A clone of it may have taken its place.
        if let Ok(found) = world.query_one_mut::<Saved<'_>>(entity)
            && found.1.is(gone.space, gone.tag)
        {
            adopt(scheduler, found);
            continue;
        }
        match Planner::run(world, scheduler, gone.space, |it| {
            it.forget(gone.tag, &gone.links)
        }) {
            Ok(()) | Err(Error::NoSpace {}) => tell_all_left(sim, entity, &gone.inside),
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

fn tell_all_left<E: Nests<ContactEvent>>(sim: &mut Sim<E>, sensor: Entity, inside: &[Entity]) {
    for &body in inside {
        tell(sim, Contact::Left { sensor, body });
    }
}

fn tell<E: Nests<ContactEvent>>(sim: &mut Sim<E>, contact: Contact) {
    let entity = match contact {
        Contact::Hit(hit) => hit.a,
        Contact::Entered { sensor, .. } | Contact::Left { sensor, .. } => sensor,
    };
    if let Some(layer) = sim.layer::<ContactLayer<E>>() {
        let news = (layer.news)(contact);
        sim.tell(entity, news);
    }
}

/// Runs a call that takes the entity's body away. If that was a sensor, tells that all who had
/// entered it have left, since it has no later event that could.
fn taking_body<E: Nests<ContactEvent>>(
    sim: &mut Sim<E>,
    sensor: Entity,
    take: impl FnOnce(&mut Sim<E>) -> Result<(), Error>,
) -> Result<(), Error> {
    let body = sim.world_mut().query_one_mut::<&Body>(sensor).ok();
    let body = body.filter(|body| body.is_sensor() && body.owner == sensor);
    let inside = body.map(|body| body.departure().inside);
    take(sim)?;
    tell_all_left(sim, sensor, &inside.unwrap_or_default());
    Ok(())
}

impl<E: Nests<ContactEvent>> Sim<E> {
    /// The calls that add and change bodies.
    ///
    /// # Errors
    ///
    /// [`NotSetUp`](crate::Error::NotSetUp) if the [layer](layer()) was not added.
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
/// A call on an entity that is gone or has no body fails with [`Error::NoBody`], one that a wall or
/// a polygon cannot follow with [`Error::FixedWall`], and one with a NaN or a number past its limit
/// with [`Error::OutOfRange`].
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
    /// [`Error::NoSpace`] before [`Space::new`], [`Error::Overlap`], [`Error::OutOfRange`],
    /// [`Error::NotConvex`] or [`Error::FixedWall`].
    pub fn spawn(&mut self, shape: Shape, components: impl DynamicBundle) -> Result<Entity, Error> {
        let space = self.space()?;
        let (world, scheduler) = self.sim.parts();
        space.spawn(world, scheduler, shape, components)
    }

    /// Gives an existing entity a [`Body`] of this shape, in place of any it had. The body moves at
    /// the entity's rate.
    ///
    /// # Errors
    /// As for [`spawn`](Self::spawn), and if there is no such entity.
    pub fn insert(&mut self, entity: Entity, shape: Shape) -> Result<(), Error> {
        let space = self.space()?;
        taking_body(self.sim, entity, |sim| {
            let (world, scheduler) = sim.parts();
            space.insert(world, scheduler, entity, shape)
        })
    }

    /// Takes the entity out of its space, and leaves its other components and events. As after a
    /// despawn, [`Contact::Left`] follows for each sensor that it was in, or each body that it sensed.
    ///
    /// # Errors
    /// If it has no body.
    pub fn remove(&mut self, entity: Entity) -> Result<(), Error> {
        taking_body(self.sim, entity, |sim| {
            let (world, scheduler) = sim.parts();
            change::remove(world, scheduler, entity)
        })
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
    pub fn bounce(&mut self, hit: Hit, restitution: f64) -> Result<(), Error> {
        let (world, scheduler) = self.sim.parts();
        hit.bounce(world, scheduler, restitution)
    }

    /// Sets the velocity from now on, in units a second of its own clock.
    ///
    /// # Errors
    /// If a component is beyond 10⁹.
    pub fn set_velocity(&mut self, entity: Entity, velocity: DVec2) -> Result<(), Error> {
        let (world, scheduler) = self.sim.parts();
        change::set_velocity(world, scheduler, entity, velocity)
    }

    /// Sets the [acceleration](Shape::acceleration) of a disc or a sensor from now on, on its own clock.
    ///
    /// # Errors
    /// If a component is beyond 10⁹.
    pub fn set_acceleration(&mut self, entity: Entity, acceleration: DVec2) -> Result<(), Error> {
        let (world, scheduler) = self.sim.parts();
        change::set_acceleration(world, scheduler, entity, acceleration)
    }

    /// Sends a body that has no acceleration straight towards `target`, and returns the span of the trip on the
    /// entity's own clock. Give that to `set_after`, and the timer fires on arrival whatever happens
    /// to its rate on the way. The body does not stop there by itself. If it is there already, it
    /// stands still and the span is zero.
    ///
    /// # Errors
    /// If a coordinate is beyond 10¹², or unless `speed` is from 10⁻⁹ to 10⁹.
    pub fn head_for(&mut self, entity: Entity, target: DVec2, speed: f64) -> Result<Span, Error> {
        let (world, scheduler) = self.sim.parts();
        change::head_for(world, scheduler, entity, target, speed)
    }

    /// Moves a body at once, meeting nothing on the way. It keeps its velocity.
    ///
    /// # Errors
    /// [`Error::Overlap`], or if a coordinate is beyond 10¹².
    pub fn set_position(&mut self, entity: Entity, position: DVec2) -> Result<(), Error> {
        let (world, scheduler) = self.sim.parts();
        change::set_position(world, scheduler, entity, position)
    }

    /// Sets the radius of a disc or the range of a sensor.
    ///
    /// # Errors
    /// [`Error::Overlap`], or unless the radius is from 10⁻⁹ to 10¹².
    pub fn set_radius(&mut self, entity: Entity, radius: f64) -> Result<(), Error> {
        let (world, scheduler) = self.sim.parts();
        change::set_radius(world, scheduler, entity, radius)
    }

    /// Puts a body `on` other layers, and says which it `meets`. A wall that meets none is an open door.
    ///
    /// # Errors
    /// [`Error::Overlap`] if it lies on a body that it would then be able to hit.
    pub fn set_layers(&mut self, entity: Entity, on: Layers, meets: Layers) -> Result<(), Error> {
        let (world, scheduler) = self.sim.parts();
        change::set_layers(world, scheduler, entity, on, meets)
    }

    /// The bodies that have [entered](Contact::Entered) a sensor and are still in it, oldest first.
    /// Empty if the entity is not a sensor.
    pub fn inside(&self, sensor: Entity) -> Vec<Entity> {
        super::query::inside(self.sim.world(), sensor)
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

    fn space(&self) -> Result<Space, Error> {
        let found = self.space.or_else(|| Space::find(self.sim.world()));
        found.ok_or(Error::NoSpace {})
    }
}

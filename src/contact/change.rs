//! Changing a body, and taking it away.

use glam::DVec2;
use hecs::{Entity, World};

use super::body::{Body, Role};
use super::course::Moment;
use super::error::{Error, check_length, check_position, check_speed, check_velocity};
use super::event::{ContactEvent, ContactEventKind};
use super::layers::Layers;
use super::links::{Links, Tag};
use super::planner::{Planner, body_mut};
use crate::{Has, Scheduler, Span};

/// Sets the velocity of a disc or a sensor from now on, in units a second of its own clock.
///
/// # Errors
/// [`Error::NoBody`], [`Error::FixedWall`], or [`Error::OutOfRange`] for a
/// component that is NaN or beyond 10⁹.
#[doc(hidden)]
pub fn set_velocity<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
    velocity: DVec2,
) -> Result<(), Error> {
    check_velocity(velocity)?;
    refuse_wall(world, entity)?;
    Planner::run_on(world, scheduler, entity, |planner, tag| {
        planner.steer(tag, |body| body.velocity = velocity)
    })
}

/// Sends a disc or a sensor straight towards `target`, and returns the span of the trip on the
/// entity's own clock. Give that to `set_after`, and the timer fires on arrival whatever
/// [`set_rate`] does on the way. The body does not stop there by itself. If it is there already,
/// it stands still and the span is zero.
///
/// # Errors
/// As for [`set_velocity`], and [`Error::OutOfRange`] for a bad target, or unless `speed` is
/// from 10⁻⁹ to 10⁹.
#[doc(hidden)]
pub fn head_for<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
    target: DVec2,
    speed: f64,
) -> Result<Span, Error> {
    check_position(target)?;
    check_speed(speed)?;
    let way = target - body_mut(world, entity)?.position(scheduler.now());
    let distance = way.length();
    let direction = if distance > 0.0 {
        way / distance
    } else {
        DVec2::ZERO
    };
    set_velocity(world, scheduler, entity, direction * speed)?;
    Ok(Span::from_secs_f64(distance / speed))
}

/// Sets the rate of the entity's clock as [`Timers::set_rate`](crate::Timers::set_rate) does, and
/// scales its motion to match: at 0.5 it moves at half speed, and at 0 it stands still and cannot
/// be pushed. (`Timers::set_rate` alone slows the timers and leaves the motion as it is.)
///
/// # Errors
/// [`Error::NoBody`], or [`Error::Scheduler`] for a rate that the scheduler refuses.
#[doc(hidden)]
pub fn set_rate<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
    rate: f64,
) -> Result<(), Error> {
    Planner::run_on(world, scheduler, entity, |planner, tag| {
        // In a `Sim` the clock has this rate already, and it may be a product that is not the entity's own.
        let mut timers = planner.scheduler.on(planner.world, entity)?;
        if timers.scheduled().rate() != rate {
            timers.set_rate(rate)?;
        }
        let body = body_mut(planner.world, entity)?;
        if body.rate == rate || body.wall().is_some() {
            return Ok(());
        }
        planner.steer(tag, |body| body.rate = rate)
    })
}

/// Moves a disc or a sensor at once, meeting nothing on the way. It keeps its velocity.
///
/// # Errors
/// [`Error::NoBody`], [`Error::FixedWall`], [`Error::Overlap`], or
/// [`Error::OutOfRange`] for a coordinate that is NaN or beyond 10¹².
#[doc(hidden)]
pub fn set_position<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
    position: DVec2,
) -> Result<(), Error> {
    check_position(position)?;
    refuse_wall(world, entity)?;
    reshape(world, scheduler, entity, |body| {
        body.course.origin = position
    })
}

/// Sets the radius of a disc or the range of a sensor.
///
/// # Errors
/// [`Error::NoBody`], [`Error::FixedWall`], [`Error::Overlap`], or
/// [`Error::OutOfRange`] unless the radius is from 10⁻⁹ to 10¹².
#[doc(hidden)]
pub fn set_radius<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
    radius: f64,
) -> Result<(), Error> {
    check_length("radius", radius)?;
    refuse_wall(world, entity)?;
    reshape(world, scheduler, entity, |body| {
        if let Role::Disc { radius: old, .. } | Role::Sensor { radius: old, .. } = &mut body.role {
            *old = radius;
        }
    })
}

/// Puts a body `on` other layers, and says which it `meets`. A wall that meets none is an open door.
///
/// # Errors
/// [`Error::NoBody`], or [`Error::Overlap`] if it lies on a body that it would then
/// be able to hit.
#[doc(hidden)]
pub fn set_layers<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
    on: Layers,
    meets: Layers,
) -> Result<(), Error> {
    reshape(world, scheduler, entity, |body| {
        (body.on, body.meets) = (on, meets)
    })
}

/// Takes the entity out of its space, and leaves its other components and events. Sensors that it
/// was in hear at this instant that it left.
///
/// # Errors
/// [`Error::NoBody`] if it has none.
#[doc(hidden)]
pub fn remove<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
) -> Result<(), Error> {
    Planner::run_on(world, scheduler, entity, |planner, tag| planner.detach(tag))?;
    world
        .remove_one::<Body>(entity)
        .map_err(|_| Error::NoBody { entity })?;
    Ok(())
}

/// Despawns an entity, with or without a body. Sensors that it was in hear at this instant that it
/// left. A plain `World::despawn` is as safe, but they then hear at their next
/// [roll call](super::Shape::roll_call).
///
/// # Errors
/// [`Error::Scheduler`] if there is no such entity.
#[doc(hidden)]
pub fn despawn<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
) -> Result<(), Error> {
    detach_if_any(world, scheduler, entity)?;
    Ok(world.despawn(entity)?)
}

pub(super) fn detach_if_any<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
) -> Result<(), Error> {
    match Planner::run_on(world, scheduler, entity, |planner, tag| planner.detach(tag)) {
        Err(Error::NoBody { .. } | Error::NoSpace {}) => Ok(()),
        result => result,
    }
}

fn refuse_wall(world: &mut World, entity: Entity) -> Result<(), Error> {
    body_mut(world, entity)?
        .wall()
        .map_or(Ok(()), |_| Err(Error::FixedWall {}))
}

/// Makes a change that could put the body on top of another, so it is tried on a copy first.
fn reshape<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
    change: impl Fn(&mut Body),
) -> Result<(), Error> {
    Planner::run_on(world, scheduler, entity, |planner, tag| {
        let now = planner.now;
        let change = |body: &mut Body| {
            body.course.restart(Moment::at(now));
            change(body);
        };
        let body = body_mut(planner.world, entity)?;
        if !body.may_overlap && !body.is_sensor() {
            let mut trial = Body {
                links: Links::default(),
                role: body.role.clone(),
                ..*body
            };
            let before = body.figure();
            change(&mut trial);
            planner.refuse_overlap(&trial.figure(), Some((entity, &before)))?;
        }
        planner.steer(tag, change)
    })
}

impl<E: Has<ContactEvent>> Planner<'_, E> {
    fn steer(&mut self, tag: Tag, change: impl FnOnce(&mut Body)) -> Result<(), Error> {
        let body = body_mut(self.world, tag.entity)?;
        body.course.catch_up(self.now);
        change(body);
        body.course.velocity = body.velocity * body.rate;
        Self::refile(self.index, tag, body);
        if !body.links.is_empty() {
            self.review_links(tag)?;
        }
        self.replan(tag)
    }

    /// Leaves nothing of the body but its component.
    fn detach(&mut self, tag: Tag) -> Result<(), Error> {
        for other in body_mut(self.world, tag.entity)?.links.sorted() {
            if let Some(body) = self.live(other) {
                body.lose(tag);
                self.keep_watch(other)?;
            }
        }
        self.index.remove(tag.entity.id());
        let mut timers = self.scheduler.on(self.world, tag.entity)?;
        timers.cancel(ContactEventKind::Next);
        timers.cancel(ContactEventKind::RollCall);
        Ok(())
    }
}

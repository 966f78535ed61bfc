//! Changing a body, and taking it away. The public functions are documented on `Bodies`.

use glam::DVec2;
use hecs::{Entity, World};

use super::error::{check_acceleration, check_length, check_position, check_speed, check_velocity};
use super::{Body, ContactEvent, Error, Extra, Layers, Moment, Planner, Role, body_mut};
use crate::{Has, Scheduler, Span};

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

pub(super) fn set_acceleration<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
    acceleration: DVec2,
) -> Result<(), Error> {
    check_acceleration(acceleration)?;
    refuse_unless_round(world, entity)?;
    Planner::run_on(world, scheduler, entity, |planner, tag| {
        planner.steer(tag, |body| body.extra_mut().acceleration = acceleration)?;
        planner.store_extra(tag)
    })
}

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
    let direction = way / if distance > 0.0 { distance } else { 1.0 };
    set_velocity(world, scheduler, entity, direction * speed)?;
    Ok(Span::from_secs_f64(distance / speed))
}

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

#[doc(hidden)]
pub fn set_radius<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
    radius: f64,
) -> Result<(), Error> {
    check_length("radius", radius)?;
    refuse_unless_round(world, entity)?;
    reshape(world, scheduler, entity, |body| {
        if let Role::Disc { radius: old, .. } | Role::Sensor { radius: old, .. } = &mut body.role {
            *old = radius;
        }
    })
}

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

#[doc(hidden)]
pub fn remove<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
) -> Result<(), Error> {
    Planner::run_on(world, scheduler, entity, |planner, tag| planner.detach(tag))?;
    world.remove_one::<Body>(entity).ok();
    world.remove_one::<Extra>(entity).ok();
    Ok(())
}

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

fn refuse_unless_round(world: &mut World, entity: Entity) -> Result<(), Error> {
    let is_round = body_mut(world, entity)?.radius() > 0.0;
    is_round.then_some(()).ok_or(Error::FixedWall {})
}

/// Makes a change that could put the body on top of another, so it is tried on a copy first.
fn reshape<E: Has<ContactEvent>>(
    world: &mut World,
    scheduler: &mut Scheduler<E>,
    entity: Entity,
    change: impl Fn(&mut Body),
) -> Result<(), Error> {
    Planner::run_on(world, scheduler, entity, |planner, tag| {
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

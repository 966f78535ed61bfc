//! Keeps each cohort's event aimed, and its members in step with despawns and rates.

use hecs::{Entity, NoSuchEntity, World};

use super::roster::Roster;
use crate::scheduled::OwnClock;
use crate::sim::OwnHooks;
use crate::{Error, Event, Layer, Scheduled, Sim, Time};

/// A `Sim` adds this layer by itself when it first has a cohort.
pub(super) struct Cohorts;

/// Adds the layer if the world, which is new to the `Sim`, has a cohort.
pub(crate) fn adopt<E: Event>(sim: &mut Sim<E>) {
    if sim.world_mut().query_mut::<&Roster<E>>().into_iter().len() > 0 {
        sim.add_built_in(Cohorts);
    }
}

/// The same for one entity that came through hecs.
pub(crate) fn adopt_entity<E: Event>(sim: &mut Sim<E>, entity: Entity) {
    if sim.world().satisfies::<&Roster<E>>(entity) {
        sim.add_built_in(Cohorts);
    }
}

impl<E: Event> Layer<E> for Cohorts {
    const WATCHES: bool = false;

    fn name() -> &'static str {
        "hecs_desk::cohort"
    }

    fn added(sim: &mut Sim<E>) {
        sim.set_own_hooks::<Self>(OwnHooks {
            moves_by_rate: |sim, entity| {
                let mut cohorts = sim
                    .world_mut()
                    .query_mut::<(Entity, &Roster<E>)>()
                    .into_iter();
                cohorts.any(|(cohort, roster)| cohort == entity || roster.slot_of(entity).is_some())
            },
            ..OwnHooks::NONE
        });
    }

    fn despawning(sim: &mut Sim<E>, entity: Entity) -> Result<(), Error> {
        change_member(sim, entity, Roster::remove);
        Ok(())
    }

    fn rate_changed(sim: &mut Sim<E>, entity: Entity, _: f64) -> Result<(), Error> {
        let (now, Some(clock)) = (sim.now(), clock_of::<E>(sim.world(), entity, sim.now())?) else {
            return Ok(());
        };
        if let Ok(roster) = sim.world_mut().query_one_mut::<&mut Roster<E>>(entity) {
            roster.catch_up(now);
            roster.set_clock(clock);
            aim(sim, entity);
        }
        change_member(sim, entity, |roster, slot| {
            roster.set_clock_of(slot, clock, now)
        });
        Ok(())
    }
}

pub(super) fn clock_of<E: Event>(
    world: &World,
    entity: Entity,
    now: Time,
) -> Result<Option<OwnClock>, NoSuchEntity> {
    let scheduled = world.entity(entity)?.get::<&Scheduled<E>>();
    Ok(scheduled.and_then(|scheduled| scheduled.world_clock(now)))
}

/// A member has no component that names its cohorts, since adding one would move it in storage. So
/// each cohort is asked.
fn change_member<E: Event>(sim: &mut Sim<E>, member: Entity, change: impl Fn(&mut Roster<E>, u32)) {
    let (now, mut changed) = (sim.now(), Vec::new());
    for (cohort, roster) in sim.world_mut().query_mut::<(Entity, &mut Roster<E>)>() {
        if let Some(slot) = roster.slot_of(member) {
            roster.catch_up(now);
            change(roster, slot);
            changed.push(cohort);
        }
    }
    changed.into_iter().for_each(|cohort| aim(sim, cohort));
}

/// Gives a cohort its event again after a `cancel_all`.
pub(crate) fn rearm<E: Event>(sim: &mut Sim<E>, entity: Entity) {
    let now = sim.now();
    if let Ok(roster) = sim.world_mut().query_one_mut::<&mut Roster<E>>(entity) {
        roster.catch_up(now);
        aim(sim, entity);
    }
}

/// Sets the cohort's event for the first beat at which a member is due. The event is periodic, so it
/// comes again at the next beat if its handler visits nobody.
pub(super) fn aim<E: Event>(sim: &mut Sim<E>, cohort: Entity) {
    let Ok((mut timers, roster)) = sim.on_query::<&Roster<E>>(cohort) else {
        return;
    };
    let (now, kind, present) = (timers.now(), roster.event.kind(), roster.wheel.base());
    let Some(first) = roster.wheel.first() else {
        timers.cancel(kind);
        return;
    };
    let scheduled = timers.scheduled();
    let remaining = scheduled.remaining(kind, now);
    let delay_to = |beat: u64| roster.beats.reading(beat).since(scheduled.own_time(now));
    let delay = delay_to(first.max(present + 1));
    let fires_now = first == present && remaining == Some(delay_to(present));
    if !fires_now && remaining != Some(delay) {
        let set = timers.set_every(delay, roster.beats.length, roster.event.clone());
        set.expect("a beat is never zero");
    }
}

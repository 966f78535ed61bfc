//! The ways to reach an entity's timers.

use hecs_desk::hecs::{ComponentError, Entity};
use hecs_desk::{Checkpoint, Error, Event, Pacer, Scheduled, Scheduler};

use crate::rig::Game::{self, *};
use crate::rig::{Rig, at, ms};

struct Health(u32);

fn spawn_with_health(rig: &mut Rig, health: u32) -> Entity {
    let timers = rig.scheduler.spawn(&mut rig.world, (Health(health),));
    timers.entity()
}

#[test]
fn on_and_send_add_the_component_where_it_is_missing() {
    let mut rig = Rig::default();
    let [a, b] = [(); 2].map(|()| rig.world.spawn((Health(1),)));
    assert!(rig.on(a).scheduled().is_empty());
    assert!(rig.world.satisfies::<(&Health, &Scheduled<Game>)>(a));
    let ticket = rig.scheduler.send(&mut rig.world, b, A);
    let fired = rig.fire();
    assert_eq!((fired.entity, Some(fired.ticket)), (b, ticket));
}

#[test]
fn a_reserved_entity_can_be_scheduled_on() {
    let mut rig = Rig::default();
    let reserved = rig.world.reserve_entity();
    rig.on(reserved).send(A);
    assert_eq!(rig.fire().entity, reserved);
}

#[test]
fn spawn_makes_no_archetype_on_the_way() {
    let mut rig = Rig::default();
    let before = rig.world.archetypes().len();
    let e = spawn_with_health(&mut rig, 3);
    assert_eq!(rig.world.archetypes().len(), before + 1);
    assert_eq!(rig.world.get::<&Health>(e).unwrap().0, 3);
    assert!(rig.scheduled(e).is_empty());
}

#[test]
fn on_component_schedules_inside_a_query_that_holds_it() {
    let mut rig = Rig::default();
    let entities = [2, 1].map(|health| spawn_with_health(&mut rig, health));
    let query = rig
        .world
        .query_mut::<(Entity, &Health, &mut Scheduled<Game>)>();
    for (entity, health, scheduled) in query {
        let mut timers = rig.scheduler.on_component(entity, scheduled);
        timers.set_after(ms(health.0.into()), A);
    }
    let fired = [(); 2].map(|()| rig.fire().entity);
    assert_eq!(fired, [entities[1], entities[0]]);
}

#[test]
fn with_schedules_inside_a_query_over_other_components() {
    let mut rig = Rig::default();
    let e = spawn_with_health(&mut rig, 4);
    let mut tickets = Vec::new();
    for (entity, health) in &mut rig.world.query::<(Entity, &mut Health)>() {
        let delay = ms(health.0.into());
        let sent = (rig.scheduler).with(&rig.world, entity, |mut t| t.send_after(delay, A));
        tickets.push(sent.unwrap());
    }
    let fired = rig.fire();
    assert_eq!((fired.time, fired.entity), (at(4), e));
    assert_eq!(tickets, [fired.ticket]);
}

#[test]
fn on_query_gives_the_timers_beside_other_components() {
    let mut rig = Rig::default();
    let e = spawn_with_health(&mut rig, 4);
    let found = rig.scheduler.on_query::<&mut Health>(&mut rig.world, e);
    let (mut timers, health) = found.unwrap();
    health.0 -= 1;
    timers.set_after(ms(health.0.into()), A);
    assert_eq!(rig.run(), [(at(3), A)]);
}

#[test]
fn with_and_on_query_tell_a_missing_component_from_a_missing_entity() {
    let (mut rig, [no_health, gone]) = Rig::new();
    let no_timers = rig.world.spawn((Health(1),));
    rig.world.despawn(gone).unwrap();
    let Rig { world, scheduler } = &mut rig;

    let error = scheduler.with(world, no_timers, |_| ()).unwrap_err();
    assert!(matches!(error, ComponentError::MissingComponent(_)));
    assert!(matches!(error.into(), Error::MissingComponent { .. }));
    let error = scheduler.with(world, gone, |_| ()).unwrap_err();
    assert!(matches!(error.into(), Error::NoSuchEntity { .. }));

    for entity in [no_health, no_timers] {
        let error = scheduler.on_query::<&Health>(world, entity).err().unwrap();
        assert!(matches!(error, hecs_desk::Error::MissingComponent { .. }));
    }
    let error = scheduler.on_query::<&Health>(world, gone).err().unwrap();
    assert!(matches!(error, Error::NoSuchEntity { .. }));
}

#[test]
fn reading_ahead_changes_no_event_whatever_has_become_of_the_entities() {
    let run = |read_ahead: bool| {
        let mut rig = Rig::default();
        if read_ahead {
            rig.scheduler.read_ahead::<Health>();
            rig.scheduler.read_ahead::<Health>();
            rig.scheduler.read_ahead::<String>();
        }
        for n in 0..70_000 {
            let entity = match n % 3 {
                0 => rig.spawn(),
                _ => spawn_with_health(&mut rig, n),
            };
            rig.on(entity).set_at(at((n * 7919 % 1000).into()), Slot(n));
            if n % 7 == 0 {
                rig.world.despawn(entity).unwrap();
            }
        }
        rig.run()
    };
    let plain = run(false);
    assert_eq!(plain.len(), 60_000);
    assert!(plain.is_sorted_by_key(|(time, _)| time));
    assert!(run(true) == plain);
}

#[test]
fn two_schedulers_of_different_events_share_a_world() {
    #[derive(Clone)]
    struct Other;
    impl Event for Other {
        type Kind = ();
        fn kind(&self) {}
    }
    assert_eq!((Other.priority(), Other.is_system()), (0, false));

    let (mut rig, [e]) = Rig::new();
    let mut second = Scheduler::<Other>::default();
    rig.on(e).set_after(ms(2), A);
    second.send(&mut rig.world, e, Other).unwrap();
    assert_eq!(rig.run(), [(at(2), A)]);
    assert_eq!(second.step(&mut rig.world).unwrap().unwrap().time, at(0));
}

/// Checked by the compiler.
const _: () = {
    const fn crosses_threads<T: Send + Sync + std::fmt::Debug>() {}
    crosses_threads::<(Scheduler<Game>, Scheduled<Game>, Checkpoint, Error, Pacer)>();
    assert!(!std::mem::needs_drop::<hecs_desk::Timers<'_, Game>>());
};

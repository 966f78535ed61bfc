//! Rule 7: a loop in zero time is reported.

use hecs_desk::hecs::Entity;
use hecs_desk::{Error, Span};

use crate::rig::Game::*;
use crate::rig::{Rig, at, ms};

/// An entity about to get `A` at 5 ms, under a limit of 10.
fn limited() -> (Rig, Entity) {
    let (mut rig, [e]) = Rig::new();
    rig.scheduler.set_instant_limit(10);
    rig.on(e).set_at(at(5), A);
    (rig, e)
}

/// Answers each event with an `A` for now, until an error. Returns how many fired before it.
fn spin(rig: &mut Rig) -> (u64, Error) {
    for fired in 0..1000 {
        match rig.scheduler.step(&mut rig.world) {
            Ok(next) => rig.on(next.unwrap().entity).send(A),
            Err(error) => return (fired, error),
        };
    }
    panic!("the loop was not reported");
}

/// Answers `count` events so.
fn turn(rig: &mut Rig, count: u32) {
    for _ in 0..count {
        let entity = rig.fire().entity;
        rig.on(entity).send(A);
    }
}

#[test]
fn one_more_than_the_limit_stalls_and_names_time_entity_and_kind() {
    let (mut rig, e) = limited();
    let (fired, error) = spin(&mut rig);
    assert_eq!(fired, 11);
    let text = error.to_string();
    assert!(text.contains(&at(5).to_string()), "{text}");
    assert!(text.contains(&format!("{e:?}")), "{text}");
    let Error::Stalled {
        time, entity, kind, ..
    } = error
    else {
        panic!("{error}");
    };
    assert_eq!((time, entity, kind.as_str()), (at(5), e, "A"));
}

#[test]
fn calling_again_goes_on_with_a_fresh_allowance_and_nothing_lost() {
    let (mut rig, e) = limited();
    spin(&mut rig);
    assert_eq!(rig.scheduled(e).due(A), Some(at(5)));
    assert_eq!(spin(&mut rig).0, 11);
    assert_eq!(rig.scheduler.world_events(), 22);
}

#[test]
fn a_system_event_gives_a_fresh_allowance() {
    let (mut rig, e) = limited();
    turn(&mut rig, 11);
    rig.on(e).cancel(A);
    rig.on(e).send(Frame);
    assert_eq!(rig.fire().event, Frame);
    rig.on(e).send(A);
    assert_eq!(spin(&mut rig).0, 11);
}

#[test]
fn so_does_the_next_instant() {
    let (mut rig, e) = limited();
    turn(&mut rig, 11);
    rig.on(e).set_after(Span::from_ticks(1), A);
    assert_eq!(spin(&mut rig).0, 11);

    turn(&mut rig, 11);
    rig.on(e).cancel(A);
    rig.run_until(at(6));
    rig.on(e).send(A);
    assert_eq!(spin(&mut rig).0, 11);
}

#[test]
fn a_crowd_that_was_scheduled_earlier_or_from_outside_is_no_loop() {
    let (mut rig, e) = limited();
    rig.fire();
    for _ in 0..100 {
        rig.on(e).send_after(ms(1), B);
    }
    assert_eq!(rig.run().len(), 100);
    for _ in 0..100 {
        rig.on(e).sent_by(Some(e)).send(B);
    }
    assert_eq!(rig.run().len(), 100);
}

#[test]
fn what_system_handlers_schedule_and_system_events_do_not_count() {
    let (mut rig, e) = limited();
    rig.fire();
    for _ in 0..100 {
        rig.on(e).send(Frame);
    }
    rig.on(e).send(B);
    assert_eq!([rig.fire().event, rig.fire().event], [B, Frame]);
    for _ in 0..100 {
        rig.on(e).send(B);
    }
    assert_eq!(rig.run().len(), 199);
}

#[test]
fn a_loop_cannot_hide_behind_another_source_or_a_past_time() {
    let (mut rig, e) = limited();
    for _ in 0..11 {
        rig.fire();
        rig.on(e).sent_by(None).set_at(at(0), A);
    }
    assert_eq!(spin(&mut rig).0, 0);
}

#[test]
fn the_limit_and_the_count_are_saved() {
    let (mut rig, _) = limited();
    turn(&mut rig, 4);
    let mut loaded = rig.reloaded();
    assert_eq!(spin(&mut loaded).0, 7);
    assert_eq!(spin(&mut loaded).0, 11);
}

#[test]
fn a_limit_of_zero_allows_no_such_event_and_the_largest_allows_any() {
    let (mut rig, _) = limited();
    rig.scheduler.set_instant_limit(0);
    assert_eq!(spin(&mut rig).0, 1);
    rig.scheduler.set_instant_limit(u64::MAX);
    turn(&mut rig, 100);
    assert_eq!(rig.scheduler.world_events(), 101);
}

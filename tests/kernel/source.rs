//! Rule 3: who sent an event.

use crate::rig::Game::*;
use crate::rig::{Rig, at, ms};

#[test]
fn before_any_event_there_is_no_source() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).send(A);
    assert_eq!(rig.fire().source, None);
}

#[test]
fn whatever_a_world_handler_schedules_has_its_entity_as_source() {
    let (mut rig, [sender, target]) = Rig::new();
    rig.on(sender).send(A);
    rig.fire();
    let mut timers = rig.on(target);
    timers.set_after(ms(1), A);
    timers.set_at(at(1), B);
    timers.set_repeat(ms(1), ms(1), 1, C).unwrap();
    timers.send_after(ms(1), Frame);
    rig.scheduler.send(&mut rig.world, target, Note(1));
    assert_eq!([(); 5].map(|()| rig.fire().source), [Some(sender); 5]);
}

#[test]
fn a_system_handler_is_no_source() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).send(A);
    rig.on(e).send(Frame);
    rig.fire();
    rig.fire();
    rig.on(e).send(B);
    assert_eq!(rig.fire().source, None);
}

#[test]
fn a_step_that_returns_nothing_ends_the_handling() {
    let steps: [fn(&mut Rig) -> bool; 2] = [
        |rig| rig.step().is_none(),
        |rig| rig.step_until(at(0)).is_none(),
    ];
    for step in steps {
        let (mut rig, [e]) = Rig::new();
        rig.on(e).send(A);
        rig.fire();
        assert!(step(&mut rig));
        rig.on(e).send(B);
        assert_eq!(rig.fire().source, None);
    }
}

#[test]
fn peeking_saving_and_despawning_do_not_end_the_handling() {
    let (mut rig, [sender, target]) = Rig::new();
    rig.on(sender).send(A);
    rig.fire();
    rig.scheduler.next_time(&rig.world);
    let _ = rig.scheduler.checkpoint();
    rig.world.despawn(sender).unwrap();
    rig.on(target).send(B);
    assert_eq!(rig.fire().source, Some(sender));
}

#[test]
fn sent_by_overrides_the_source_for_those_timers_only() {
    let (mut rig, [sender, other, target]) = Rig::new();
    rig.on(sender).send(A);
    rig.fire();
    let mut timers = rig.on(target).sent_by(Some(other));
    timers.send(A);
    timers.send(A);
    timers.sent_by(None).send(B);
    rig.on(target).send(C);
    let sources = [(); 4].map(|()| rig.fire().source);
    assert_eq!(sources, [Some(other), Some(other), None, Some(sender)]);
}

#[test]
fn end_handling_ends_it_before_the_next_step() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).send(A);
    rig.fire();
    rig.scheduler.end_handling();
    rig.on(e).send(B);
    assert_eq!(rig.fire().source, None);
}

//! Rule 10: copied components.

use hecs_desk::hecs::Entity;
use hecs_desk::{Scheduled, Time};

use crate::rig::Game::{self, *};
use crate::rig::{Rig, at, ms};

fn put(rig: &mut Rig, entity: Entity, component: Scheduled<Game>) {
    rig.world.insert_one(entity, component).unwrap();
    rig.scheduler.reindex(&mut rig.world, entity).unwrap();
}

#[test]
fn a_clone_gets_new_numbers_in_firing_order_and_keeps_times_and_sources() {
    let (mut rig, [original, clone, sender]) = Rig::new();
    rig.on(original).sent_by(Some(sender)).send_at(at(9), A);
    rig.on(original).send_at(at(5), B);
    rig.on(original).send_at(at(5), Frame);
    rig.on(original).send_at(at(5), Ranked(1));
    rig.on(sender).send(C);
    rig.fire();
    let component = rig.scheduled(original);
    put(&mut rig, clone, component);
    let component = rig.scheduled(clone);
    let pending = component.iter();
    let pending = pending.map(|p| (*p.event, p.time, p.ticket.order(), p.source));
    let expected = [
        (Ranked(1), at(5), 5, None),
        (B, at(5), 6, None),
        (Frame, at(5), 2, None),
        (A, at(9), 7, Some(sender)),
    ];
    assert_eq!(pending.collect::<Vec<_>>(), expected);
    let entities = [(); 8].map(|()| rig.fire().entity);
    assert_eq!(entities[..], [original, clone].repeat(4));
}

#[test]
fn a_moved_component_fires_only_at_its_new_entity_and_old_tickets_are_void() {
    let (mut rig, [from, to]) = Rig::new();
    let ticket = rig.on(from).send_at(at(5), A);
    let component = rig.world.remove_one(from).unwrap();
    put(&mut rig, to, component);
    assert_eq!(rig.on(to).revoke(ticket), None);
    assert_eq!(rig.fire().entity, to);
    assert_eq!(rig.run(), []);
}

#[test]
fn overdue_events_are_due_now_and_periodic_ones_start_a_new_grid() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_at(at(7), B);
    rig.on(e).set_repeat(ms(5), ms(10), 3, A).unwrap();
    rig.on(e).set_at(at(105), C);
    let component = rig.world.remove_one(e).unwrap();
    assert_eq!(rig.run_until(at(102)), []);
    put(&mut rig, e, component);
    let expected = [(102, A), (102, B), (105, C), (112, A), (122, A)];
    assert_eq!(rig.run(), expected.map(|(t, event)| (at(t), event)));
}

#[test]
fn the_new_grid_is_on_the_clock_that_came_with_the_component() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_rate(0.5).unwrap();
    rig.on(e).set_repeat(ms(5), ms(10), 2, A).unwrap();
    let component = rig.world.remove_one(e).unwrap();
    rig.run_until(at(102));
    put(&mut rig, e, component);
    assert_eq!(rig.run(), [(at(102), A), (at(122), A)]);
}

#[test]
fn held_timers_stay_held_with_what_they_had_left() {
    let (mut rig, [original, clone]) = Rig::new();
    rig.on(original).set_after(ms(10), A);
    rig.on(original).set_rate(0.0).unwrap();
    rig.run_until(at(100));
    let component = rig.scheduled(original);
    put(&mut rig, clone, component);
    assert_eq!(rig.scheduled(clone).due(A), Some(Time::NEVER));
    rig.on(clone).set_rate(1.0).unwrap();
    assert_eq!(rig.run(), [(at(110), A)]);
}

#[test]
fn reindexing_twice_does_not_fire_twice() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_after(ms(5), A);
    rig.on(e).set_repeat(ms(6), ms(1), 2, B).unwrap();
    rig.scheduler.reindex(&mut rig.world, e).unwrap();
    rig.scheduler.reindex(&mut rig.world, e).unwrap();
    assert_eq!(rig.run(), [(at(5), A), (at(6), B), (at(7), B)]);
}

#[test]
fn a_component_from_another_scheduler_can_be_reindexed_and_then_saved() {
    let (mut other, [template]) = Rig::new();
    for _ in 0..10 {
        other.on(template).set_after(ms(5), A);
    }
    let (mut rig, [e]) = Rig::new();
    put(&mut rig, e, other.scheduled(template));
    assert_eq!(rig.reloaded().run(), [(at(5), A)]);
}

#[test]
fn reindexing_needs_an_entity_but_no_component() {
    let mut rig = Rig::default();
    let bare = rig.world.spawn(());
    assert!(rig.scheduler.reindex(&mut rig.world, bare).is_ok());
    rig.world.despawn(bare).unwrap();
    assert!(rig.scheduler.reindex(&mut rig.world, bare).is_err());
}

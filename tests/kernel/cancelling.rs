//! Rule 4: cancelling is certain. What it says of memory is in `tests/allocation.rs`.

use hecs_desk::hecs::Entity;
use hecs_desk::{Scheduled, Ticket};

use crate::rig::Game::{self, *};
use crate::rig::{NOTES, Rig, at, ms};

type Removal = fn(&mut Rig, Entity, Ticket);

/// Every way to be rid of a pending `B`.
const REMOVALS: [Removal; 8] = [
    |rig, e, _| assert_eq!(rig.on(e).cancel(B), 1),
    |rig, e, _| assert_eq!(rig.on(e).cancel_all(), 1),
    |rig, e, ticket| assert_eq!(rig.on(e).revoke(ticket), Some(B)),
    |rig, e, _| rig.on(e).set_at(hecs_desk::Time::NEVER, B),
    |rig, e, _| rig.world.despawn(e).unwrap(),
    |rig, e, _| drop(rig.world.remove_one::<Scheduled<Game>>(e).unwrap()),
    |rig, e, _| (rig.world.insert_one(e, Scheduled::<Game>::default())).unwrap(),
    |rig, _, _| rig.world.clear(),
];

#[test]
fn a_removed_event_never_fires_and_does_not_move_the_clock() {
    for remove in REMOVALS {
        let (mut rig, [e]) = Rig::new();
        let ticket = rig.on(e).send_after(ms(5), B);
        remove(&mut rig, e, ticket);
        assert!(rig.step().is_none());
        assert_eq!(rig.scheduler.now(), at(0));
    }
}

#[test]
fn nor_does_it_fire_if_it_is_due_this_instant_and_was_peeked_at() {
    for remove in REMOVALS {
        let (mut rig, [first, e]) = Rig::new();
        rig.on(first).set_after(ms(5), A);
        let ticket = rig.on(e).send_after(ms(5), B);
        rig.fire();
        assert_eq!(rig.scheduler.next_time(&rig.world), Some(at(5)));
        remove(&mut rig, e, ticket);
        assert_eq!(rig.scheduler.next_time(&rig.world), None);
        assert_eq!(rig.run(), []);
    }
}

#[test]
fn setting_replaces_every_event_of_the_kind_on_that_entity_alone() {
    let (mut rig, [e, other]) = Rig::new();
    rig.on(e).send_after(ms(1), Note(1));
    rig.on(e).send_after(ms(2), Note(2));
    rig.on(e).send_after(ms(3), A);
    rig.on(other).send_after(ms(4), Note(3));
    rig.on(e).set_after(ms(5), Note(4));
    assert_eq!(rig.events(), [A, Note(3), Note(4)]);
}

#[test]
fn sending_replaces_nothing() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_after(ms(2), Note(1));
    rig.on(e).send(Note(2));
    rig.on(e).send_after(ms(2), Note(3));
    rig.on(e).send_at(at(1), Note(4));
    assert_eq!(rig.events(), [2, 4, 1, 3].map(Note));
}

#[test]
fn cancelling_counts_what_it_removed() {
    let (mut rig, [e]) = Rig::new();
    let mut timers = rig.on(e);
    for event in [Note(1), A, Note(2), Frame, Note(3)] {
        timers.send(event);
    }
    assert_eq!(timers.cancel(NOTES), 3);
    assert_eq!(timers.cancel(NOTES), 0);
    assert_eq!(timers.cancel_all(), 2);
    assert_eq!(timers.cancel_all(), 0);
}

#[test]
fn a_ticket_revokes_one_event_once_and_only_at_its_entity() {
    let (mut rig, [e, other]) = Rig::new();
    let tickets = [1, 2, 3].map(|n| rig.on(e).send(Note(n)));
    assert_eq!(rig.on(other).revoke(tickets[1]), None);
    assert_eq!(rig.on(e).revoke(tickets[1]), Some(Note(2)));
    assert_eq!(rig.on(e).revoke(tickets[1]), None);
    assert_eq!(rig.events(), [Note(1), Note(3)]);
}

#[test]
fn an_event_does_not_reach_the_heir_of_its_id() {
    let (mut rig, [old]) = Rig::new();
    rig.on(old).set_after(ms(1), A);
    rig.world.despawn(old).unwrap();
    let heir = rig.spawn();
    assert_eq!(heir.id(), old.id());
    rig.on(heir).set_after(ms(2), A);
    assert_eq!(rig.run(), [(at(2), A)]);
}

#[test]
fn a_timer_moved_away_and_back_fires_once() {
    let (mut rig, [e]) = Rig::new();
    for millis in [5, 9, 1, 5] {
        rig.on(e).set_at(at(millis), A);
    }
    assert_eq!(rig.run(), [(at(5), A)]);
}

#[test]
fn events_follow_their_entity_to_another_archetype() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_after(ms(1), A);
    rig.world.insert_one(e, 5_u32).unwrap();
    assert_eq!(rig.events(), [A]);
}

#[test]
fn sweeping_loses_no_live_event() {
    let (mut rig, [ticker, restless]) = Rig::new();
    for n in 0..1000 {
        let sleeper = rig.spawn();
        rig.on(sleeper).set_at(at(30_000 + 97 * n), Slot(n as u32));
    }
    rig.on(ticker).set_repeat(ms(1), ms(1), 20_000, A).unwrap();
    rig.handle_until(at(20_000), |rig, _| {
        // Each is earlier than the last, so each leaves a dead entry far ahead.
        let left = at(200_000) - rig.scheduler.now();
        rig.on(restless).set_at(at(0) + left, B);
    });
    let expected: Vec<_> = (0..1000).map(Slot).chain([B]).collect();
    assert_eq!(rig.events(), expected);
}

#[test]
fn set_unless_pending_leaves_a_pending_event_and_its_place_in_line() {
    let (mut rig, [e]) = Rig::new();
    let mut timers = rig.on(e);
    timers.set_rate(0.5).unwrap();
    timers.send_after(ms(1), A);
    assert!(timers.set_unless_pending(ms(5), Note(1)));
    assert!(!timers.set_unless_pending(ms(1), Note(2)));
    assert!(!timers.set_unless_pending(ms(9), A));
    assert_eq!(rig.scheduler.next_order(), 3);
    assert_eq!(rig.run(), [(at(1), A), (at(10), Note(1))]);
    assert!(rig.on(e).set_unless_pending(ms(1), Note(3)));
}

//! Rules 1 and 2: the order of events, and system events.

use hecs_desk::{Span, Ticket, Time};

use crate::rig::Game::*;
use crate::rig::{Rig, at, ms};

#[test]
fn time_comes_before_class_and_priority() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_at(Time::from_ticks(3), Ranked(127));
    rig.on(e).set_at(Time::from_ticks(2), Ranked(-128));
    rig.on(e).set_at(Time::from_ticks(1), Frame);
    assert_eq!(rig.events(), [Frame, Ranked(-128), Ranked(127)]);
}

#[test]
fn at_one_instant_the_world_goes_before_the_system() {
    let (mut rig, [e, screen]) = Rig::new();
    rig.on(screen).set_after(ms(1), Console);
    rig.on(e).set_after(ms(1), Ranked(-128));
    assert_eq!(rig.events(), [Ranked(-128), Console]);
}

#[test]
fn what_a_handler_sends_still_goes_before_the_frame_of_that_instant() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_after(ms(1), Frame);
    rig.on(e).set_after(ms(1), A);
    rig.fire();
    rig.on(e).send(B);
    assert_eq!(rig.events(), [B, Frame]);
}

#[test]
fn higher_priority_goes_first() {
    let mut rig = Rig::default();
    for step in 0..=255_u8 {
        let entity = rig.spawn();
        rig.on(entity).send(Ranked(step.wrapping_mul(37) as i8));
    }
    let expected: Vec<_> = (i8::MIN..=i8::MAX).rev().map(Ranked).collect();
    assert_eq!(rig.events(), expected);
}

#[test]
fn an_urgent_event_sent_by_a_handler_overtakes_those_waiting() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).send(A);
    rig.on(e).send(B);
    rig.fire();
    rig.on(e).send(C);
    rig.on(e).send(Ranked(1));
    assert_eq!(rig.events(), [Ranked(1), B, C]);
}

#[test]
fn system_events_ignore_priority() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).send(Frame);
    rig.on(e).send(Console);
    assert_eq!(rig.events(), [Frame, Console]);
}

#[test]
fn ties_fire_as_scheduled_whatever_the_entity_or_archetype() {
    let (mut rig, entities) = Rig::new::<5>();
    rig.world.insert_one(entities[1], 1_u8).unwrap();
    rig.world.insert_one(entities[3], "other").unwrap();
    for index in [3, 0, 4, 1, 2] {
        rig.on(entities[index]).set_at(at(1), Slot(index as u32));
    }
    assert_eq!(rig.events(), [3, 0, 4, 1, 2].map(Slot));
}

#[test]
fn setting_a_timer_again_puts_it_behind_its_ties() {
    let (mut rig, [e]) = Rig::new();
    for event in [A, B, A] {
        rig.on(e).set_after(ms(1), event);
    }
    assert_eq!(rig.events(), [B, A]);
}

#[test]
fn re_arming_takes_the_next_order_number() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_every(ms(1), ms(1), A).unwrap();
    rig.on(e).set_at(at(2), B);
    assert_eq!(rig.fire().ticket.order(), 1);
    rig.on(e).set_at(at(2), C);
    let next = [(); 3].map(|()| rig.fire());
    let next = next.map(|fired| (fired.event, fired.ticket.order()));
    assert_eq!(next, [(B, 2), (A, 3), (C, 4)]);
}

#[test]
fn now_is_the_time_of_the_event_being_handled() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_after(ms(3), A);
    rig.step_until(at(100)).unwrap();
    assert_eq!(rig.scheduler.now(), at(3));
    assert_eq!(rig.on(e).now(), at(3));
}

/// A second of a busy world, cut into `slice`s, with a frame every `frame`.
fn busy_second(slice: Span, frame: Span) -> (Vec<(Time, Ticket)>, u64) {
    let (mut rig, [screen, a, b]) = Rig::new();
    rig.on(screen).set_every(frame, frame, Frame).unwrap();
    rig.on(a).set_every(ms(0), ms(10), A).unwrap();
    rig.on(b).set_every(ms(5), Span::hz(60), B).unwrap();
    let mut log = Vec::new();
    while rig.scheduler.now() < at(1000) {
        let limit = (rig.scheduler.now() + slice).min(at(1000));
        rig.handle_until(limit, |rig, fired| {
            match fired.event {
                Frame => _ = rig.on(screen).send(Console),
                A => _ = rig.on(b).send_after(ms(20), C),
                _ => {}
            }
            if !fired.ticket.is_system() {
                log.push((fired.time, fired.ticket));
            }
        });
    }
    (log, rig.scheduler.fingerprint())
}

#[test]
fn how_time_is_cut_changes_nothing() {
    let whole = busy_second(ms(1000), Span::FOREVER);
    assert_eq!(whole.0.len(), 101 + 60 + 99);
    for slice in [ms(1), ms(10), Span::hz(144), Span::from_ticks(7_777_777)] {
        assert_eq!(busy_second(slice, Span::FOREVER), whole);
    }
}

#[test]
fn tickets_and_fingerprint_are_the_same_at_any_frame_rate_and_without_frames() {
    let without = busy_second(ms(1000), Span::FOREVER);
    for fps in [1, 30, 60, 100, 144] {
        assert_eq!(busy_second(ms(1000), Span::hz(fps)), without);
    }
}

#[test]
fn system_events_are_numbered_apart() {
    let (mut rig, [e]) = Rig::new();
    let tickets = [A, Frame, Frame, B].map(|event| rig.on(e).send(event));
    let numbers = tickets.map(|ticket| (ticket.is_system(), ticket.order()));
    assert_eq!(numbers, [(false, 1), (true, 1), (true, 2), (false, 2)]);
    assert_eq!(rig.scheduler.next_order(), 3);

    assert_ne!(tickets[0], tickets[1]);
    assert_eq!(rig.on(e).revoke(tickets[1]), Some(Frame));
    assert_eq!(rig.events(), [A, B, Frame]);
    assert_eq!(rig.scheduler.world_events(), 2);
}

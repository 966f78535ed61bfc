//! What a `Scheduled` and a `Fired` tell.

use hecs_desk::{Fired, Scheduled, Span, Time};

use crate::rig::Game::{self, *};
use crate::rig::{NOTES, Rig, at, ms};

#[test]
fn an_empty_component_has_no_answers() {
    let empty = Scheduled::<Game>::default();
    assert!(empty.is_empty() && !empty.contains(A));
    assert_eq!((empty.len(), empty.iter().count()), (0, 0));
    assert_eq!((empty.due(A), empty.repeats(A)), (None, None));
    assert_eq!(empty.remaining(A, at(1)), None);
    assert_eq!(empty.progress(A, at(1)), None);
    assert_eq!((empty.rate(), empty.clock(at(7))), (1.0, at(7)));
}

#[test]
fn due_and_remaining_are_of_the_earliest_of_the_kind() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).send_at(at(1), A);
    for millis in [30, 10, 20] {
        rig.on(e).send_at(at(millis), Note(millis as u32));
    }
    let scheduled = rig.scheduled(e);
    assert_eq!(scheduled.due(NOTES), Some(at(10)));
    assert_eq!(scheduled.remaining(NOTES, at(4)), Some(ms(6)));
    assert_eq!(scheduled.remaining(NOTES, at(15)), Some(Span::ZERO));
}

#[test]
fn remaining_is_on_the_clock_of_the_event() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_rate(0.5).unwrap();
    rig.on(e).set_after(ms(100), A);
    rig.on(e).send_after(ms(100), B);
    let scheduled = rig.scheduled(e);
    assert_eq!(scheduled.due(A), Some(at(200)));
    assert_eq!(scheduled.remaining(A, at(40)), Some(ms(80)));
    assert_eq!(scheduled.remaining(B, at(40)), Some(ms(60)));
}

#[test]
fn iter_is_in_firing_order_at_every_size() {
    for count in [1, 2, 3, 5, 9, 17, 33, 100] {
        let (mut rig, [e]) = Rig::new();
        for n in 0..count {
            let event = [Note(n), Frame, Ranked(2), Ranked(-2)][n as usize % 4];
            rig.on(e).send_at(at(u64::from(n * 7 % 5)), event);
        }
        let scheduled = rig.scheduled(e);
        let listed: Vec<_> = scheduled.iter().map(|p| (p.time, *p.event)).collect();
        assert_eq!(listed.len(), count as usize);
        assert_eq!(listed, rig.run());
    }
}

#[test]
fn progress_runs_from_zero_to_one_since_the_event_was_scheduled() {
    let (mut rig, [e]) = Rig::new();
    rig.run_until(at(1000));
    rig.on(e).set_after(ms(200), A);
    rig.on(e).set_at(at(1200), B);
    rig.on(e).send_after(ms(200), C);
    let scheduled = rig.scheduled(e);
    for kind in [A, B, C] {
        let progress = [900, 1000, 1050, 1200, 9000].map(|t| scheduled.progress(kind, at(t)));
        assert_eq!(progress, [0.0, 0.0, 0.25, 1.0, 1.0].map(Some));
    }
}

#[test]
fn progress_starts_again_with_each_period() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_every(ms(20), ms(100), A).unwrap();
    assert_eq!(rig.scheduled(e).progress(A, at(10)), Some(0.5));
    rig.run_until(at(45));
    assert_eq!(rig.scheduled(e).progress(A, at(45)), Some(0.25));
    assert_eq!(rig.scheduled(e).repeats(A), None);
}

#[test]
fn progress_follows_the_entitys_clock_and_survives_a_save() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_after(ms(100), A);
    rig.run_until(at(25));
    rig.on(e).set_rate(0.0).unwrap();
    rig.run_until(at(500));
    assert_eq!(rig.scheduled(e).progress(A, at(500)), Some(0.25));
    rig.on(e).set_rate(2.0).unwrap();
    assert_eq!(rig.reloaded().scheduled(e).progress(A, at(525)), Some(0.75));
}

#[test]
fn progress_is_a_number_for_empty_and_endless_delays() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_after(Span::ZERO, A);
    rig.on(e).set_after(Span::FOREVER, B);
    rig.on(e).set_at(Time::NEVER, C);
    let scheduled = rig.scheduled(e);
    assert_eq!(scheduled.progress(A, at(0)), Some(1.0));
    assert_eq!(scheduled.progress(B, at(1000)), Some(0.0));
    assert_eq!(scheduled.progress(C, at(1000)), Some(0.0));
}

#[test]
fn a_fired_event_can_be_mapped_split_and_joined_with_its_envelope_whole() {
    let (mut rig, [e, sender]) = Rig::new();
    rig.on(e).send(Frame);
    rig.fire();
    let ticket = rig.on(e).sent_by(Some(sender)).send_at(at(3), Note(7));
    let (envelope, event) = rig.fire().split();
    assert_eq!(event, Note(7));
    for fired in [envelope.with(8), envelope.with(4).map(|n| n * 2)] {
        assert_eq!((fired.time, fired.entity, fired.event), (at(3), e, 8));
        assert_eq!((fired.source, fired.ticket), (Some(sender), ticket));
    }
}

#[test]
fn a_fired_event_made_for_a_test_has_no_source_and_a_ticket_to_nothing() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).send(A);
    rig.on(e).send(Frame);
    let fired = Fired::new(at(3), e, B);
    assert_eq!((fired.time, fired.entity, fired.event), (at(3), e, B));
    assert_eq!(fired.source, None);
    assert_eq!(rig.on(e).revoke(fired.ticket), None);
}

#[test]
fn debug_output_shows_the_state() {
    let (mut rig, [e]) = Rig::new();
    rig.run_until(at(1500));
    rig.on(e).set_after(ms(1000), Slot(42));
    let scheduled = format!("{:?}", rig.scheduled(e));
    assert!(scheduled.contains("2.5") && scheduled.contains("Slot(42)"));
    assert!(format!("{:?}", rig.on(e)).contains(&scheduled));
    assert!(format!("{:?}", rig.scheduler).contains("1.5"));
}

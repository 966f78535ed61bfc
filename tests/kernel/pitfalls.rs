//! Faults that users have met in other timer libraries.

use std::time::Duration;

use hecs_desk::{Error, Span, Time};

use crate::rig::Game::*;
use crate::rig::{Rig, at, ms};

#[test]
fn thirds_of_a_second_lose_no_firing() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_every(ms(10), ms(10), A).unwrap();
    let third = Span::from(Duration::from_nanos(333_333_333));
    for _ in 0..3 {
        assert_eq!(rig.run_until(rig.scheduler.now() + third).len(), 33);
    }
    assert_eq!(rig.run_until(at(1000)), [(Time::from_secs(1), A)]);
}

#[test]
fn a_timer_that_cancels_itself_stops_at_once_however_long_the_step() {
    for step in [16, 600] {
        let (mut rig, [e]) = Rig::new();
        rig.on(e).set_every(ms(1), ms(1), A).unwrap();
        let mut firings = 0;
        while rig.scheduler.now() < at(600) {
            rig.handle_until(rig.scheduler.now() + ms(step), |rig, _| {
                firings += 1;
                if firings == 500 {
                    assert_eq!(rig.on(e).cancel(A), 1);
                }
            });
        }
        assert_eq!(firings, 500);
    }
}

#[test]
fn a_handler_can_cancel_and_move_events_of_its_own_instant() {
    let (mut rig, [e]) = Rig::new();
    for event in [A, B, C] {
        rig.on(e).set_at(at(64), event);
    }
    assert_eq!(rig.fire().event, A);
    rig.on(e).cancel(B);
    rig.on(e).set_at(at(128), C);
    assert_eq!(rig.run(), [(at(128), C)]);
}

#[test]
fn a_timer_that_replaces_itself_leaves_no_firing_of_the_old_period() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_every(ms(100), ms(100), A).unwrap();
    let log = rig.handle_until(at(1000), |rig, fired| {
        if fired.time == at(300) {
            rig.on(e).set_every(ms(250), ms(250), A).unwrap();
        }
    });
    assert_eq!(log, [100, 200, 300, 550, 800].map(|t| (at(t), A)));
}

#[test]
fn huge_delays_neither_wrap_nor_disturb_nearer_events() {
    let (mut rig, [e]) = Rig::new();
    rig.run_until(at(1000));
    let thousand_years = Duration::from_secs(1000 * 365 * 86_400);
    for (n, delay) in [(0, Duration::MAX), (1, thousand_years)] {
        rig.on(e).set_after(delay, Slot(n));
        rig.on(e).send_after(delay, B);
        rig.on(e).set_every(delay, delay, Slot(n + 2)).unwrap();
    }
    rig.on(e).set_after(ms(1), A);
    assert_eq!(rig.run(), [(at(1001), A)]);
    assert_eq!(rig.scheduled(e).len(), 6);
}

#[test]
fn two_entities_that_wake_each_other_stall_and_can_still_be_drawn() {
    let (mut rig, [a, b]) = Rig::new();
    rig.scheduler.set_instant_limit(1000);
    rig.on(a).set_at(at(5), A);
    rig.on(a).set_at(at(16), Frame);
    let error = (0..2000).find_map(|_| match rig.scheduler.step(&mut rig.world) {
        Ok(fired) => {
            rig.on(if fired?.entity == a { b } else { a }).send(A);
            None
        }
        Err(error) => Some(error),
    });
    assert!(matches!(error, Some(Error::Stalled { time, .. }) if time == at(5)));
    // The loop has control again and the world is whole, so it can draw, or break the cycle.
    assert_eq!(rig.on(a).cancel(A) + rig.on(b).cancel(A), 1);
    assert_eq!(rig.run(), [(at(16), Frame)]);
}

#[test]
fn a_chain_of_a_hundred_events_in_zero_time_just_completes() {
    let (mut rig, links) = Rig::new::<100>();
    rig.on(links[0]).set_at(at(5), A);
    let mut rest = links[1..].iter();
    let log = rig.handle_until(Time::NEVER, |rig, _| {
        if let Some(&next) = rest.next() {
            rig.on(next).send(A);
        }
    });
    assert_eq!(log, [(at(5), A); 100]);
}

#[test]
fn a_frozen_entity_thaws_and_its_cooldown_goes_on_from_where_it_stood() {
    let (mut rig, [e]) = Rig::new();
    let (cooldown, thaw) = (A, B);
    rig.on(e).set_after(ms(1000), cooldown);
    rig.run_until(at(400));
    rig.on(e).set_rate(0.0).unwrap();
    rig.on(e).send_after(ms(2000), thaw);
    assert_eq!(rig.run(), [(at(2400), thaw)]);
    rig.on(e).set_rate(1.0).unwrap();
    assert_eq!(rig.run(), [(at(3000), cooldown)]);
}

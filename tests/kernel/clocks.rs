//! Rule 6: each entity has a clock.

use hecs_desk::{Error, Span, Time};

use crate::rig::Game::*;
use crate::rig::{Rig, at, ms};

#[test]
fn timers_count_on_the_entitys_clock_and_messages_on_the_worlds() {
    let (mut rig, [e, other]) = Rig::new();
    rig.on(other).set_after(ms(11), Slot(0));
    let mut timers = rig.on(e);
    timers.set_rate(0.5).unwrap();
    timers.set_after(ms(10), A);
    timers.set_repeat(ms(15), ms(5), 2, B).unwrap();
    timers.send_after(ms(12), C);
    timers.set_at(at(13), Slot(1));
    timers.send_at(at(14), Slot(2));
    let times: Vec<_> = rig.run().iter().map(|(time, _)| *time).collect();
    assert_eq!(times, [11, 12, 13, 14, 20, 30, 40].map(at));
}

#[test]
fn a_change_of_rate_moves_pending_timers_and_leaves_messages() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_every(ms(100), ms(100), A).unwrap();
    rig.on(e).send_after(ms(90), B);
    rig.run_until(at(60));
    rig.on(e).set_rate(4.0).unwrap();
    let expected = [(at(70), A), (at(90), B), (at(95), A)];
    assert_eq!(rig.run_until(at(100)), expected);
}

#[test]
fn the_clock_shows_now_until_a_rate_is_set_and_then_goes_its_own_way() {
    let (mut rig, [e]) = Rig::new();
    rig.run_until(at(100));
    assert_eq!(rig.scheduled(e).clock(at(100)), at(100));
    rig.on(e).set_rate(0.25).unwrap();
    rig.run_until(at(500));
    assert_eq!(rig.scheduled(e).clock(at(500)), at(200));
    rig.on(e).set_rate(1.0).unwrap();
    rig.on(e).cancel_all();
    assert_eq!(rig.scheduled(e).clock(at(600)), at(300));
}

#[test]
fn rate_zero_holds_timers_even_with_nothing_remaining() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_after(Span::ZERO, A);
    rig.on(e).set_rate(0.0).unwrap();
    rig.on(e).set_after(Span::ZERO, B);
    assert_eq!(rig.run_until(at(50)), []);
    let scheduled = rig.scheduled(e);
    assert!(scheduled.iter().all(|p| p.held && p.time == Time::NEVER));
    assert_eq!(scheduled.due(A), Some(Time::NEVER));
    assert_eq!(scheduled.remaining(A, at(50)), Some(Span::ZERO));
    rig.on(e).set_rate(1.0).unwrap();
    assert_eq!(rig.run(), [(at(50), A), (at(50), B)]);
}

#[test]
fn deadlines_become_world_time_to_the_nearest_tick() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_rate(3.0).unwrap();
    rig.on(e).set_after(Span::from_ticks(100), A);
    rig.on(e).set_after(Span::from_ticks(101), B);
    let ticks = Time::from_ticks;
    assert_eq!(rig.run(), [(ticks(33), A), (ticks(34), B)]);
}

#[test]
fn rounding_does_not_add_up_over_a_periodic_timer() {
    let (mut rig, [e]) = Rig::new();
    let period = Span::from_ticks(100);
    rig.on(e).set_rate(3.0).unwrap();
    rig.on(e).set_repeat(period, period, 3000, A).unwrap();
    let exact = (1..=3000).map(|n| (Time::from_ticks((100 * n + 1) / 3), A));
    assert_eq!(rig.run(), exact.collect::<Vec<_>>());
}

#[test]
fn a_far_deadline_is_exact_beyond_the_precision_of_a_float() {
    let (mut rig, [e]) = Rig::new();
    let ticks = (1 << 61) + 1;
    rig.on(e).set_rate(3.0).unwrap();
    rig.on(e).set_after(Span::from_ticks(3 * ticks), A);
    assert_eq!(rig.run(), [(Time::from_ticks(ticks), A)]);
}

#[test]
fn a_period_shorter_than_a_world_tick_skips_no_firing() {
    let (mut rig, [e]) = Rig::new();
    let tick = Span::from_ticks(1);
    rig.on(e).set_rate(1000.0).unwrap();
    rig.on(e).set_every(tick, tick, A).unwrap();
    // Firing n is at n / 1000 ticks, which rounds to 3 or less up to n = 3499.
    assert_eq!(rig.run_until(Time::from_ticks(3)).len(), 3499);
}

#[test]
fn a_change_of_rate_keeps_order_numbers() {
    let (mut rig, [e, other]) = Rig::new();
    rig.on(e).set_after(ms(10), A);
    rig.on(other).set_after(ms(10), B);
    for rate in [0.0, 2.0, 0.5, 1.0] {
        rig.on(e).set_rate(rate).unwrap();
    }
    assert_eq!(rig.scheduler.next_order(), 3);
    assert_eq!(rig.run(), [(at(10), A), (at(10), B)]);
}

#[test]
fn setting_the_same_rate_again_is_no_change() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_rate(0.25).unwrap();
    rig.on(e).set_after(Span::from_ticks(100), A);
    // A change at each tick would round each quarter of a tick away.
    for tick in 1..400 {
        assert_eq!(rig.run_until(Time::from_ticks(tick)), []);
        rig.on(e).set_rate(0.25).unwrap();
    }
    assert_eq!(rig.run(), [(Time::from_ticks(400), A)]);
}

#[test]
fn the_clock_can_be_chosen_for_delays_and_periods_but_not_for_times() {
    let (mut rig, [e]) = Rig::new();
    let mut timers = rig.on(e).on_world_clock();
    timers.set_rate(0.5).unwrap();
    timers.set_after(ms(1), A);
    timers.set_repeat(ms(2), ms(1), 2, B).unwrap();
    let mut timers = timers.on_own_clock();
    timers.send_at(at(4), C);
    timers.set_at(at(5), Slot(0));
    timers.send_after(ms(3), C);
    rig.on(e).send_after(ms(7), C);
    let times: Vec<_> = rig.run().iter().map(|(time, _)| *time).collect();
    assert_eq!(times, [1, 2, 3, 4, 5, 6, 7].map(at));
}

#[test]
fn a_frozen_entity_gets_a_message_for_now_whichever_clock_is_chosen() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_rate(0.0).unwrap();
    rig.on(e).on_own_clock().send(A);
    rig.on(e).on_own_clock().send_after(Span::ZERO, B);
    assert_eq!(rig.events(), [A]);
}

#[test]
fn rates_run_from_zero_to_a_million() {
    let (mut rig, [e]) = Rig::new();
    for rate in [0.0, -0.0, 5e-324, 1e-30, 1e6] {
        rig.on(e).set_rate(rate).unwrap();
        assert_eq!(rig.scheduled(e).rate(), rate);
    }
    for bad in [-5e-324, -1.0, f64::NAN, 1e6_f64.next_up(), f64::INFINITY] {
        let Err(Error::InvalidRate { rate, .. }) = rig.on(e).set_rate(bad) else {
            panic!("{bad} was accepted");
        };
        assert_eq!(rate.to_bits(), bad.to_bits());
    }
}

#[test]
fn a_timer_slowed_past_the_end_of_time_comes_back_with_the_rate() {
    for rate in [5e-324, 1e-300, 1e-30, 1e-15] {
        let (mut rig, [e]) = Rig::new();
        rig.on(e).set_after(ms(1000), A);
        rig.on(e).set_rate(rate).unwrap();
        assert_eq!(rig.run_until(at(5)), []);
        assert_eq!(rig.scheduled(e).due(A), Some(Time::NEVER));
        rig.on(e).set_rate(1.0).unwrap();
        assert_eq!(rig.run(), [(at(1005), A)]);
    }
}

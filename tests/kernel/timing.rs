//! Rule 5: past and endless times, and periods. Also how steps move the clock.

use hecs_desk::{Error, Span, Time};

use crate::rig::Game::*;
use crate::rig::{Rig, at, ms};

#[test]
fn a_time_in_the_past_means_now_and_does_not_jump_the_queue() {
    let (mut rig, [e]) = Rig::new();
    rig.run_until(at(10));
    rig.on(e).send(A);
    rig.on(e).set_at(at(3), B);
    rig.on(e).send_at(Time::ZERO, C);
    assert_eq!(rig.run(), [(at(10), A), (at(10), B), (at(10), C)]);
}

#[test]
fn never_and_forever_stay_pending_at_any_rate() {
    let (mut rig, [e]) = Rig::new();
    rig.run_until(at(10));
    rig.on(e).set_at(Time::NEVER, A);
    rig.on(e).set_after(Span::FOREVER, B);
    rig.on(e).send_after(Span::FOREVER, Frame);
    for rate in [1.0, 1e6, 0.0, 0.5, 2.0] {
        rig.on(e).set_rate(rate).unwrap();
        rig.on(e).set_after(Span::FOREVER, C);
        assert_eq!(rig.scheduler.next_time(&rig.world), None);
        assert_eq!(rig.run(), []);
        let scheduled = rig.scheduled(e);
        for kind in [A, B, C, Frame] {
            assert_eq!(scheduled.due(kind), Some(Time::NEVER));
            assert_eq!(scheduled.remaining(kind, at(10)), Some(Span::FOREVER));
        }
    }
}

#[test]
fn the_last_tick_before_never_fires() {
    let (mut rig, [e]) = Rig::new();
    let last = Time::from_ticks(u64::MAX - 1);
    let first = Span::from_ticks(last.ticks());
    rig.on(e).set_every(first, Span::from_ticks(1), A).unwrap();
    assert_eq!(rig.run(), [(last, A)]);
    assert_eq!(rig.scheduled(e).due(A), Some(Time::NEVER));
}

#[test]
fn a_periodic_event_is_pending_again_when_its_handler_runs() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_every(ms(3), ms(10), A).unwrap();
    let fired = rig.fire();
    let scheduled = rig.scheduled(e);
    let next = scheduled.iter().next().unwrap();
    assert_eq!((next.time, next.period), (at(13), Some(ms(10))));
    assert_eq!(rig.on(e).revoke(fired.ticket), None);
    assert_eq!(rig.on(e).revoke(next.ticket), Some(A));
    assert_eq!(rig.run(), []);
}

#[test]
fn a_periodic_event_keeps_its_first_source() {
    let (mut rig, [caster, e]) = Rig::new();
    let mut timers = rig.on(e).sent_by(Some(caster));
    timers.set_every(ms(1), ms(1), A).unwrap();
    rig.on(e).set_every(ms(1), ms(1), B).unwrap();
    let sources = [(); 4].map(|()| rig.fire().source);
    assert_eq!(sources, [Some(caster), None, Some(caster), None]);
}

#[test]
fn a_periodic_event_keeps_its_grid_and_skips_nothing() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_every(ms(7), Span::hz(144), A).unwrap();
    let log = rig.run_until(at(10_007));
    let grid: Vec<_> = (0..=1440).map(|n| (at(7) + Span::hz(144) * n, A)).collect();
    assert_eq!(log, grid);
    assert_eq!(log[1440].0, at(10_007));
}

#[test]
fn a_period_of_forever_fires_once() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_every(ms(1), Span::FOREVER, A).unwrap();
    assert_eq!(rig.run(), [(at(1), A)]);
    assert!(rig.scheduled(e).contains(A));
}

#[test]
fn a_zero_period_is_an_error() {
    let (mut rig, [e]) = Rig::new();
    let every = rig.on(e).set_every(ms(1), Span::ZERO, A);
    assert!(matches!(every, Err(Error::ZeroPeriod { .. })));
    let repeat = rig.on(e).set_repeat(ms(1), Span::ZERO, 3, A);
    assert!(matches!(repeat, Err(Error::ZeroPeriod { .. })));
}

#[test]
fn a_repeat_counts_down_and_ends() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_repeat(ms(500), ms(1000), 5, A).unwrap();
    assert_eq!(rig.scheduled(e).repeats(A), Some(5));
    let mut left = Vec::new();
    let log = rig.handle_until(Time::NEVER, |rig, _| left.push(rig.scheduled(e).repeats(A)));
    assert_eq!(log, [500, 1500, 2500, 3500, 4500].map(|t| (at(t), A)));
    assert_eq!(left, [Some(4), Some(3), Some(2), Some(1), None]);
    assert!(rig.scheduled(e).is_empty());
    assert_eq!(rig.scheduler.next_order(), 6);
}

#[test]
fn a_repeat_of_no_firings_only_cancels() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_after(ms(1), A);
    rig.on(e).set_repeat(ms(1), ms(1), 0, A).unwrap();
    assert!(rig.scheduled(e).is_empty());
    assert_eq!(rig.run(), []);
}

#[test]
fn a_timer_does_not_inherit_the_period_of_the_one_it_replaces() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_repeat(ms(1), ms(1), 9, A).unwrap();
    rig.on(e).set_after(ms(5), A);
    assert_eq!(rig.run(), [(at(5), A)]);
}

#[test]
fn the_limit_is_inclusive_to_the_tick() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_at(at(5), A);
    let just_before = at(5) - Span::from_ticks(1);
    assert_eq!(rig.run_until(just_before), []);
    assert_eq!(rig.scheduler.now(), just_before);
    assert_eq!(rig.run_until(at(5)), [(at(5), A)]);
}

#[test]
fn the_clock_never_goes_back_and_never_to_never() {
    let (mut rig, [e]) = Rig::new();
    rig.run_until(at(10));
    rig.on(e).send(A);
    assert_eq!(rig.run_until(at(4)), []);
    assert_eq!(rig.scheduler.now(), at(10));
    assert_eq!(rig.run_until(Time::NEVER), [(at(10), A)]);
    assert!(rig.step().is_none());
    assert_eq!(rig.scheduler.now(), at(10));
}

#[test]
fn peeking_at_a_far_event_does_not_hide_nearer_ones_that_come_later() {
    let (mut rig, [e]) = Rig::new();
    let far = Time::from_secs(1_000_000);
    rig.on(e).set_at(far, A);
    assert_eq!(rig.scheduler.next_time(&rig.world), Some(far));
    assert_eq!(rig.scheduler.now(), Time::ZERO);
    for n in (0..3000).rev() {
        let entity = rig.spawn();
        rig.on(entity).set_at(at(n), Slot(n as u32));
    }
    let expected: Vec<_> = (0..3000).map(Slot).chain([A]).collect();
    assert_eq!(rig.events(), expected);
}

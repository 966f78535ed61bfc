//! Rule 8: the fingerprint.

use hecs_desk::{Span, Time};

use crate::rig::Game::{self, *};
use crate::rig::{Rig, at, ms};

fn fingerprint(messages: &[(Time, Game)], spare_entities: usize) -> u64 {
    let mut rig = Rig::default();
    let entity = (0..=spare_entities).map(|_| rig.spawn()).max().unwrap();
    for &(time, event) in messages {
        rig.on(entity).send_at(time, event);
    }
    rig.run();
    rig.scheduler.fingerprint()
}

/// Users store fingerprints, so this value may never change.
///
/// It was worked out apart from the library. With `G = 0x9e3779b97f4a7c15`, start from `h = G`.
/// For each event, mix in its ticks and then its order number: `p = (h ^ word) * G`, wrapping,
/// and `h = p ^ (p >> 32)`. The events, as (ms, order): (0, 2), (10, 1), (20, 3), (20, 4), (30, 5).
#[test]
fn one_run_has_this_fingerprint_in_every_release() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_repeat(ms(10), ms(10), 3, A).unwrap();
    rig.on(e).send(B);
    rig.on(e).send_at(at(15), Frame);
    rig.on(e).send_at(at(20), C);
    rig.run();
    assert_eq!(rig.scheduler.fingerprint(), 0xaf0c_faba_3788_9cb3);
}

#[test]
fn entities_payloads_and_unfired_events_do_not_count() {
    let plain = fingerprint(&[(at(1), Note(1))], 0);
    assert_eq!(fingerprint(&[(at(1), Ranked(3))], 5), plain);
    assert_eq!(fingerprint(&[(at(1), A), (Time::NEVER, B)], 0), plain);
}

#[test]
fn a_tick_an_order_number_or_one_more_event_does() {
    let runs: [&[_]; 6] = [
        &[],
        &[(at(0), A)],
        &[(at(1), A), (at(1), B)],
        &[(at(1), A), (at(1), Ranked(1))],
        &[(at(1), A), (at(1) + Span::from_ticks(1), B)],
        &[(at(1), A), (at(1), B), (at(1), C)],
    ];
    let distinct = std::collections::HashSet::from(runs.map(|run| fingerprint(run, 0)));
    assert_eq!(distinct.len(), runs.len());
}

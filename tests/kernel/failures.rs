//! Rule 11: failed calls change nothing. Also what errors say.

use hecs_desk::hecs::{Entity, NoSuchEntity};
use hecs_desk::{Error, Scheduler, Span};

use crate::rig::Game::{self, *};
use crate::rig::{Rig, at, ms};
use crate::saving::{go_on, lively};

/// Checks that `fail` returns true, and that the run then goes on as if it had not been called.
#[track_caller]
fn changes_nothing(fail: impl FnOnce(&mut Rig, Entity) -> bool) {
    let (mut rig, mut untouched) = (lively(), lively());
    go_on(&mut rig, 4);
    go_on(&mut untouched, 4);
    let entity = rig.world.iter().next().unwrap().entity();
    assert!(fail(&mut rig, entity), "the call did not fail");
    assert_eq!(go_on(&mut rig, 30), go_on(&mut untouched, 30));
}

#[test]
fn a_zero_period_changes_nothing() {
    changes_nothing(|rig, e| rig.on(e).set_every(ms(1), Span::ZERO, A).is_err());
    changes_nothing(|rig, e| rig.on(e).set_repeat(ms(1), Span::ZERO, 2, A).is_err());
}

#[test]
fn a_bad_rate_changes_nothing() {
    for rate in [-1.0, f64::NAN, 2e6] {
        changes_nothing(|rig, e| rig.on(e).set_rate(rate).is_err());
    }
}

#[test]
fn a_missing_entity_changes_nothing() {
    let gone = Entity::DANGLING;
    changes_nothing(|rig, _| rig.scheduler.on(&mut rig.world, gone).is_err());
    changes_nothing(|rig, _| rig.scheduler.send(&mut rig.world, gone, A).is_none());
    changes_nothing(|rig, _| rig.scheduler.reindex(&mut rig.world, gone).is_err());
    changes_nothing(|rig, _| rig.scheduler.with(&rig.world, gone, |_| ()).is_err());
}

#[test]
fn a_refused_rewind_changes_nothing() {
    let too_old = Scheduler::<Game>::new().checkpoint();
    changes_nothing(|rig, _| rig.scheduler.rewind(&too_old, &mut rig.world).is_err());
}

#[test]
fn a_refused_restore_leaves_overdue_system_events_where_they_were() {
    let mut later = lively();
    later.run_until(at(1000));
    let too_new = later.scheduler.checkpoint();
    changes_nothing(|rig, _| Scheduler::<Game>::restore(&too_new, &mut rig.world).is_err());
}

#[test]
fn a_stall_leaves_the_clock_the_counters_and_the_fingerprint() {
    let (mut rig, [e]) = Rig::new();
    rig.scheduler.set_instant_limit(0);
    rig.on(e).set_at(at(1), A);
    rig.fire();
    let ticket = rig.on(e).send(B);
    let state = |s: &Scheduler<Game>| (s.now(), s.next_order(), s.world_events(), s.fingerprint());
    let before = state(&rig.scheduler);
    assert!(rig.scheduler.step_until(&mut rig.world, at(9)).is_err());
    assert_eq!(state(&rig.scheduler), before);
    assert_eq!(rig.fire().ticket, ticket);
}

#[test]
fn errors_name_their_cause() {
    let (mut rig, [e]) = Rig::new();
    let bare = rig.world.spawn(());
    let missing = rig.scheduler.with(&rig.world, bare, |_| ()).unwrap_err();
    let cases: [(Error, &str); 4] = [
        (rig.on(e).set_rate(-2.5).unwrap_err(), "-2.5"),
        (rig.on(e).set_every(ms(1), ms(0), A).unwrap_err(), "period"),
        (NoSuchEntity.into(), "entity"),
        (missing.into(), "component"),
    ];
    for (error, word) in cases {
        let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
        assert!(boxed.to_string().contains(word), "{boxed}");
    }
}

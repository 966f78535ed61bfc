//! Rule 9: checkpoints. Their stored form is in `stored`.

use hecs_desk::hecs::World;
use hecs_desk::{Checkpoint, Error, Scheduler, Span, Time};

use crate::rig::Game::{self, *};
use crate::rig::{Rig, at, ms};

/// Has ties, periods, a count, both clocks, a held timer and frames.
pub(crate) fn lively() -> Rig {
    let (mut rig, [a, b, frozen]) = Rig::new();
    rig.on(a).set_every(ms(10), ms(10), A).unwrap();
    rig.on(a).set_every(ms(0), ms(20), Frame).unwrap();
    rig.on(b).set_rate(0.3).unwrap();
    rig.on(b).set_repeat(ms(3), ms(4), 5, B).unwrap();
    rig.on(b).send_at(at(20), Ranked(3));
    rig.on(frozen).set_after(ms(15), C);
    rig.on(frozen).set_rate(0.0).unwrap();
    rig.on(frozen).send_at(at(40), Slot(0));
    rig
}

/// Acts as a handler that was under way, runs `count` more events, and describes them.
pub(crate) fn go_on(rig: &mut Rig, count: usize) -> Vec<String> {
    let mut log = Vec::new();
    let entities = rig.world.iter().map(|entity| entity.entity());
    let first = entities.min().unwrap();
    rig.on(first).send_after(ms(5), Note(0));
    for _ in 0..count {
        let fired = rig.fire();
        match fired.event {
            A => _ = rig.on(first).send(Note(1)),
            Slot(_) => rig.on(fired.entity).set_rate(1.0).unwrap(),
            _ => {}
        }
        let (fingerprint, events) = (rig.scheduler.fingerprint(), rig.scheduler.world_events());
        log.push(format!("{fired:?} {fingerprint} {events}"));
    }
    log
}

fn refusal(checkpoint: &Checkpoint, world: &mut World) -> String {
    match Scheduler::<Game>::restore(checkpoint, world) {
        Err(Error::BadCheckpoint { reason, .. }) => reason,
        other => panic!("{:?}", other.map(|scheduler| scheduler.now())),
    }
}

#[test]
fn a_run_goes_on_exactly_from_a_save_after_any_event() {
    for saved_after in 0..25 {
        let mut rig = lively();
        go_on(&mut rig, saved_after);
        let mut loaded = rig.reloaded();
        assert_eq!(loaded.scheduler.now(), rig.scheduler.now());
        assert_eq!(go_on(&mut loaded, 30), go_on(&mut rig, 30));
    }
}

#[test]
fn rewinding_forgets_the_future_each_time() {
    let mut rig = lively();
    go_on(&mut rig, 5);
    let saved = rig.reloaded();
    let checkpoint = rig.scheduler.checkpoint();
    let first = go_on(&mut rig, 30);
    for _ in 0..3 {
        rig.world = saved.copy_world();
        rig.scheduler.rewind(&checkpoint, &mut rig.world).unwrap();
        assert_eq!(rig.scheduler.now(), checkpoint.now());
        assert_eq!(go_on(&mut rig, 30), first);
    }
}

#[test]
fn the_event_being_handled_is_not_saved_but_is_still_the_source() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_after(ms(1), A);
    rig.fire();
    let mut loaded = rig.reloaded();
    loaded.on(e).send(B);
    let fired = loaded.fire();
    assert_eq!((fired.event, fired.source), (B, Some(e)));
    assert_eq!(loaded.run(), []);
}

#[test]
fn a_ticket_outlives_a_save() {
    let (mut rig, [e]) = Rig::new();
    let ticket = rig.on(e).send_after(ms(1), A);
    assert_eq!(rig.reloaded().on(e).revoke(ticket), Some(A));
}

#[test]
fn a_world_event_before_the_clock_is_refused() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_at(at(5), A);
    let mut old_world = rig.copy_world();
    rig.run();
    Scheduler::<Game>::restore(&rig.scheduler.checkpoint(), &mut old_world).unwrap();
    rig.run_until(at(5) + Span::from_ticks(1));
    let reason = refusal(&rig.scheduler.checkpoint(), &mut old_world);
    assert!(reason.contains("before"), "{reason}");
}

#[test]
fn an_order_number_that_was_never_given_is_refused_even_if_it_cannot_fire() {
    for time in [at(5), Time::NEVER] {
        let (mut rig, [e]) = Rig::new();
        rig.on(e).set_at(at(5), A);
        let old_checkpoint = rig.scheduler.checkpoint();
        rig.on(e).set_at(time, B);
        let reason = refusal(&old_checkpoint, &mut rig.world);
        assert!(reason.contains("order number"), "{reason}");
    }
}

#[test]
fn an_overdue_system_event_is_due_now() {
    let (mut rig, [e]) = Rig::new();
    rig.on(e).set_every(ms(1), ms(10), Frame).unwrap();
    let old_world = rig.copy_world();
    rig.run_until(at(95));
    rig.world = old_world;
    let expected = [(at(95), Frame), (at(105), Frame)];
    assert_eq!(rig.reloaded().run_until(at(110)), expected);
}

#[test]
fn the_system_counter_is_raised_past_the_events_in_the_world() {
    let (mut rig, [e]) = Rig::new();
    let checkpoint = rig.scheduler.checkpoint();
    let newer = [(); 3].map(|()| rig.on(e).send(Frame));
    rig.scheduler.rewind(&checkpoint, &mut rig.world).unwrap();
    assert_eq!(rig.on(e).send(Console).order(), newer[2].order() + 1);
    assert_eq!(rig.events(), [Frame, Frame, Frame, Console]);
}

#[test]
fn an_empty_world_fits_any_checkpoint() {
    let mut rig = lively();
    go_on(&mut rig, 10);
    rig.world.clear();
    let mut loaded = rig.reloaded();
    assert_eq!(loaded.run(), []);
    assert_eq!(loaded.scheduler.fingerprint(), rig.scheduler.fingerprint());
}

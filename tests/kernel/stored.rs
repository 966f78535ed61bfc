//! The stored form of `Checkpoint` and `Scheduled`, and what becomes of an edited one.

use hecs_desk::hecs::World;
use hecs_desk::{Checkpoint, Error, Scheduled, Scheduler, Span, Ticket, Time};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::rig::Game::{self, *};
use crate::rig::{Rig, at, ms};

/// Every later release must read this. Add a new file for a new version; never change this one.
const FIXTURE: &str = include_str!("fixture-v1.json");

#[derive(Serialize, Deserialize)]
struct Save {
    checkpoint: Checkpoint,
    scheduled: Scheduled<Game>,
}

impl Save {
    fn of(rig: &Rig) -> Self {
        let entity = rig.world.iter().next().unwrap().entity();
        Self {
            checkpoint: rig.scheduler.checkpoint(),
            scheduled: rig.scheduled(entity),
        }
    }

    fn load(self) -> Result<Rig, Error> {
        let mut world = World::new();
        world.spawn((self.scheduled,));
        let scheduler = Scheduler::restore(&self.checkpoint, &mut world)?;
        Ok(Rig { world, scheduler })
    }
}

/// The run that the fixture holds.
fn original() -> Rig {
    let (mut rig, [e]) = Rig::new();
    rig.scheduler.set_instant_limit(1000);
    rig.on(e).set_repeat(ms(10), ms(20), 3, A).unwrap();
    let mut timers = rig.on(e).on_world_clock();
    timers.set_every(ms(16), ms(16), Frame).unwrap();
    rig.fire();
    rig.on(e).set_rate(0.5).unwrap();
    rig.on(e).set_at(Time::NEVER, B);
    rig.on(e).send(Note(7));
    rig
}

const MESSAGE: &str = "/scheduled/events/0";
const FRAME: &str = "/scheduled/events/1";
const REPEAT: &str = "/scheduled/events/2";
const CLOCK: &str = "/scheduled/clock";
const RUN: &str = "/checkpoint/run";

/// Loads the fixture with one field of the object at `place` changed.
fn edited(place: &str, field: &str, value: impl Serialize) -> Result<Rig, String> {
    let mut json: Value = serde_json::from_str(FIXTURE).unwrap();
    *json.pointer_mut(&format!("{place}/{field}")).unwrap() = json!(value);
    let save: Save = serde_json::from_value(json).map_err(|error| error.to_string())?;
    save.load().map_err(|error| {
        assert!(matches!(error, Error::BadCheckpoint { .. }));
        error.to_string()
    })
}

#[track_caller]
fn refused(place: &str, field: &str, value: impl Serialize, cause: &str) {
    let message = edited(place, field, value).err().expect("it is refused");
    assert!(message.contains(cause), "{message}");
}

#[test]
fn the_fixture_is_what_this_release_writes() {
    let fixture: Value = serde_json::from_str(FIXTURE).unwrap();
    assert_eq!(json!(Save::of(&original())), fixture);
}

#[test]
fn the_fixture_goes_on_as_the_original_from_json_and_from_bytes() {
    let read = || serde_json::from_str::<Save>(FIXTURE).unwrap();
    let bytes = postcard::to_stdvec(&read()).unwrap();
    let expected = [
        (10, Note(7)),
        (16, Frame),
        (32, Frame),
        (48, Frame),
        (50, A),
    ];
    let mut original = original();
    original.run_until(at(60));
    for save in [read(), postcard::from_bytes(&bytes).unwrap()] {
        let mut rig = save.load().unwrap();
        assert_eq!(rig.run_until(at(60)), expected.map(|(t, e)| (at(t), e)));
        assert_eq!(rig.scheduler.checkpoint(), original.scheduler.checkpoint());
    }
}

#[test]
fn times_spans_and_tickets_are_stored_as_whole_numbers() {
    let (mut rig, [e]) = Rig::new();
    let values = (Time::NEVER, ms(1), rig.on(e).send(Frame));
    let text = serde_json::to_string(&values).unwrap();
    assert_eq!(text, "[18446744073709551615,3528000,3]");
    let read: (Time, Span, Ticket) = serde_json::from_str(&text).unwrap();
    assert_eq!(read, values);
}

#[test]
fn a_rate_is_stored_as_its_bits() {
    let (mut rig, [e]) = Rig::new();
    let rate = 0.1_f64 + 0.2;
    rig.on(e).set_rate(rate).unwrap();
    assert_eq!(json!(rig.scheduled(e))["clock"]["rate"], rate.to_bits());
}

#[test]
fn an_unknown_version_is_refused() {
    for version in [0, 3] {
        let cause = format!("version {version}");
        refused("/checkpoint", "version", version, &cause);
        refused("/scheduled", "version", version, &cause);
    }
}

#[test]
fn a_bad_period_or_count_is_refused() {
    refused(FRAME, "period", 0, "period of zero");
    refused(REPEAT, "period", 0, "period of zero");
    refused(REPEAT, "repeats", 0, "count of zero");
    refused(MESSAGE, "repeats", 3, "no period");
}

#[test]
fn a_bad_rate_is_refused() {
    for rate in [f64::NAN, -0.5, f64::INFINITY, 1_000_001.0] {
        refused(CLOCK, "rate", rate.to_bits(), &rate.to_string());
    }
}

#[test]
fn a_bad_ticket_is_refused() {
    refused(MESSAGE, "ticket", 0, "order number");
    refused(MESSAGE, "ticket", 2 * 5, "order number");
    refused(FRAME, "ticket", u64::MAX, "order number");
    refused(MESSAGE, "ticket", 2 * 2, "shares its ticket");
    refused(MESSAGE, "event", Frame, "system event");
    refused(FRAME, "event", C, "system event");
}

#[test]
fn a_deadline_that_does_not_fit_the_clock_is_refused() {
    let cause = "does not fit";
    refused(REPEAT, "deadline", (), cause);
    refused(REPEAT, "deadline", [0, 0], cause);
    refused(MESSAGE, "deadline", [0, at(10).ticks()], cause);
    refused("/scheduled", "clock", (), cause);
    refused(CLOCK, "rate", 0, cause);
}

#[test]
fn a_checkpoint_that_no_run_reaches_is_refused() {
    refused(RUN, "now", at(11), "before");
    refused(RUN, "now", Time::NEVER, "end of time");
    refused(RUN, "world_order", 3, "order number");
    refused(RUN, "world_order", u64::MAX, "more events");
    refused(RUN, "system_order", u64::MAX, "more events");
}

#[test]
fn the_instant_limit_starts_at_ten_million() {
    let checkpoint = json!(Scheduler::<Game>::new().checkpoint());
    assert_eq!(checkpoint["run"]["instant_limit"], 10_000_000);
}

#[test]
fn the_highest_order_numbers_that_load_still_order_events() {
    const MOST: u64 = 1 << 52;
    for counter in ["world_order", "system_order"] {
        refused(RUN, counter, MOST + 1, "more events");
        let mut rig = edited(RUN, counter, MOST).unwrap();
        let entity = rig.fire().entity;
        for event in [Console, Frame, B, C, Ranked(1)] {
            rig.on(entity).send(event);
        }
        let expected = [Ranked(1), B, C, Console, Frame];
        assert_eq!(rig.run_until(at(10)), expected.map(|event| (at(10), event)));
    }
}

//! "Walk there, wait 2 s, then wait for the door or give up after 5 s", in a form that can be saved.
//!
//! A coroutine keeps its place on a stack, which cannot be saved. Here the place is an enum in a
//! component. One `match` does a stage's work and says what to wait for, and `wait` and `raise` are
//! all the help that it needs.
//!
//! Run it with `cargo run --example sequences --features save`.

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use serde::{Deserialize, Serialize};

#[derive(Clone, Event, Serialize, Deserialize)]
enum Game {
    /// A sequence's wait is over.
    Resume(Reason),
    /// A door that opens at the very deadline has opened in time.
    #[event(priority = 1)]
    OpenDoor,
}

// The help, which is the same for every sequence.

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Reason {
    TimeUp,
    Signalled,
}

enum Wait {
    For(Span),
    /// For this entity's `Signal`, but no longer than the span.
    Signal(Entity, Span),
    Done,
}

/// Something to wait for. It knows each waiter by the ticket of its timeout.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Signal {
    is_raised: bool,
    waiters: Vec<(Entity, Ticket)>,
}

/// Starts a wait. It replaces any earlier one, so it also interrupts a sequence.
fn wait(sim: &mut Sim<Game>, me: Entity, what: Wait) -> Result<(), Error> {
    // On the entity's own clock, so that a slowed entity also waits longer.
    let mut timers = sim.on(me)?.on_own_clock();
    timers.cancel(GameKind::Resume);
    match what {
        Wait::For(span) => timers.set_after(span, Game::Resume(Reason::TimeUp)),
        Wait::Signal(owner, patience) => {
            let timeout = timers.send_after(patience, Game::Resume(Reason::TimeUp));
            // If the owner is gone, the wait runs out.
            let Ok(signal) = sim.world_mut().query_one_mut::<&mut Signal>(owner) else {
                return Ok(());
            };
            signal.waiters.push((me, timeout));
            if signal.is_raised {
                raise(sim, owner)?;
            }
        }
        Wait::Done => {}
    }
    Ok(())
}

/// Resumes those who still wait. Revoking the timeout decides the race: it fails for a waiter that
/// has given up, was interrupted or is gone, so nobody has to leave the list.
fn raise(sim: &mut Sim<Game>, owner: Entity) -> Result<(), Error> {
    let signal = sim.world_mut().query_one_mut::<&mut Signal>(owner)?;
    signal.is_raised = true;
    for (waiter, timeout) in std::mem::take(&mut signal.waiters) {
        if let Ok(mut timers) = sim.on(waiter)
            && timers.revoke(timeout).is_some()
        {
            timers.send(Game::Resume(Reason::Signalled));
        }
    }
    Ok(())
}

// The sequence. What a coroutine would keep in local variables goes into the variants.

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Errand {
    Starting { door: Entity, walk: Span },
    Walking { door: Entity },
    Resting { door: Entity },
    Knocking,
    Inside,
    GaveUp,
}

impl Errand {
    fn next(self, reason: Reason) -> (Self, Wait) {
        let seconds = Span::from_secs;
        match (self, reason) {
            (Self::Starting { door, walk }, _) => (Self::Walking { door }, Wait::For(walk)),
            (Self::Walking { door }, _) => (Self::Resting { door }, Wait::For(seconds(2))),
            (Self::Resting { door }, _) => (Self::Knocking, Wait::Signal(door, seconds(5))),
            (Self::Knocking, Reason::Signalled) => (Self::Inside, Wait::Done),
            (Self::Knocking, Reason::TimeUp) => (Self::GaveUp, Wait::Done),
            (Self::Inside | Self::GaveUp, _) => (self, Wait::Done),
        }
    }
}

fn handle(sim: &mut Sim<Game>, fired: &Fired<Game>) -> Result<(), Error> {
    match fired.event {
        Game::OpenDoor => raise(sim, fired.entity),
        Game::Resume(reason) => {
            let errand = sim.world_mut().query_one_mut::<&mut Errand>(fired.entity)?;
            let what;
            (*errand, what) = errand.next(reason);
            wait(sim, fired.entity, what)
        }
    }
}

type Stage = (Time, Entity, Errand);

/// Sends four couriers to a door that opens at 10 s, and saves and loads after every event.
fn run() -> Result<Vec<Stage>, Error> {
    let schema = Schema::new()
        .component::<Errand>("errand")
        .component::<Signal>("signal");
    let mut sim = Sim::new();
    sim.set_schema(schema);
    let mut door = sim.spawn((Signal::default(),));
    door.set_at(Time::from_secs(10), Game::OpenDoor);
    let door = door.entity();
    for walk in [1, 3, 6, 9].map(Span::from_secs) {
        let mut courier = sim.spawn((Errand::Starting { door, walk },));
        courier.send(Game::Resume(Reason::TimeUp));
    }

    let mut stages = Vec::new();
    while let Some(fired) = sim.step()? {
        handle(&mut sim, &fired)?;
        if let Ok(errand) = sim.world_mut().query_one_mut::<&Errand>(fired.entity) {
            stages.push((fired.time, fired.entity, *errand));
        }
        let save = sim.snapshot()?.to_bytes(Format::Json)?;
        sim.restore(&sim.schema().from_bytes(&save)?)?;
    }
    Ok(stages)
}

fn main() -> Result<(), Error> {
    for (time, courier, errand) in run()? {
        println!(
            "{:>4} s  courier {}: {errand:?}",
            time.as_secs_f64(),
            courier.id()
        );
    }
    Ok(())
}

#[test]
fn each_courier_ends_once_at_the_door_or_the_deadline() -> Result<(), Error> {
    let ends = run()?
        .into_iter()
        .filter(|stage| matches!(stage.2, Errand::Inside | Errand::GaveUp));
    let ends: Vec<_> = ends
        .map(|(time, courier, end)| (time, courier.id(), end))
        .collect();
    let at = Time::from_secs;
    // They knock at 3, 5, 8 and 11 s: too early, just in time, in good time, and at an open door.
    let inside = Errand::Inside;
    assert_eq!(
        ends,
        [
            (at(8), 1, Errand::GaveUp),
            (at(10), 2, inside),
            (at(10), 3, inside),
            (at(11), 4, inside)
        ]
    );
    Ok(())
}

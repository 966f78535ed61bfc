//! Rule 12: cost. Work is counted, not timed: each look at an event or a kind is one unit.
//! What the rule says of allocation is in `tests/allocation.rs`.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use hecs_desk::hecs::World;
use hecs_desk::{Event, Scheduler, Span, Time};

thread_local!(static LOOKS: Cell<u64> = const { Cell::new(0) });

fn look<T>(value: T) -> T {
    LOOKS.set(LOOKS.get() + 1);
    value
}

#[derive(Clone, Copy, Debug, Eq)]
struct Counted(u64);

impl PartialEq for Counted {
    fn eq(&self, other: &Self) -> bool {
        look(self.0 == other.0)
    }
}

impl Hash for Counted {
    fn hash<H: Hasher>(&self, state: &mut H) {
        look(self.0).hash(state);
    }
}

impl Event for Counted {
    type Kind = Self;

    fn kind(&self) -> Self {
        look(*self)
    }

    fn priority(&self) -> i8 {
        look(0)
    }

    fn is_system(&self) -> bool {
        look(false)
    }
}

/// The looks that 200 rounds of every cheap operation take beside `crowd` other pending events.
fn looks_beside(crowd: u64, on_one_entity: bool) -> u64 {
    let (mut world, mut scheduler) = (World::new(), Scheduler::<Counted>::new());
    let busy = scheduler.spawn(&mut world, ()).entity();
    for n in 0..crowd {
        let mut timers = match on_one_entity {
            true => scheduler.on(&mut world, busy).unwrap(),
            false => scheduler.spawn(&mut world, ()),
        };
        timers.send_at(Time::from_secs(1000 + n), Counted(10 + n));
    }
    for round in 0..600 {
        // The first rounds also pay what the crowd's own scheduling put off.
        if round == 400 {
            LOOKS.set(0);
        }
        let mut timers = scheduler.on(&mut world, busy).unwrap();
        timers.set_after(Span::from_millis(1), Counted(0));
        timers.set_after(Span::from_millis(2), Counted(0));
        timers.send(Counted(1));
        assert_eq!(timers.cancel(Counted(1)), 1);
        let ticket = timers.send(Counted(2));
        assert!(timers.revoke(ticket).is_some());
        assert!(timers.scheduled().due(Counted(0)).is_some());
        assert!(!timers.scheduled().contains(Counted(3)));
        assert_eq!(scheduler.step(&mut world).unwrap().unwrap().event.0, 0);
    }
    LOOKS.get()
}

#[test]
fn sleeping_entities_cost_nothing() {
    let (few, many) = (looks_beside(20, false), looks_beside(20_000, false));
    assert!(many <= 2 * few, "{few} looks grew to {many}");
}

#[test]
fn an_entitys_own_events_cost_at_most_their_logarithm() {
    // Squaring the count doubles the logarithm.
    let (few, many) = (looks_beside(140, true), looks_beside(140 * 140, true));
    assert!(many <= 3 * few, "{few} looks grew to {many}");
}

#[test]
fn a_hundred_thousand_messages_to_one_entity_fire_in_order() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::<Counted>::new());
    let mut timers = scheduler.spawn(&mut world, ());
    for n in 0..100_000 {
        timers.send_at(Time::from_millis(n % 2), Counted(n));
    }
    for n in (0..100_000).step_by(2).chain((1..100_000).step_by(2)) {
        assert_eq!(scheduler.step(&mut world).unwrap().unwrap().event.0, n);
    }
    assert!(scheduler.step(&mut world).unwrap().is_none());
}

/// The looks that 200 changes of rate take beside `messages` pending on the same entity.
fn looks_to_set_rates(messages: u64) -> u64 {
    let (mut world, mut scheduler) = (World::new(), Scheduler::<Counted>::new());
    let mut timers = scheduler.spawn(&mut world, ());
    for n in 0..messages {
        timers.send_at(Time::from_secs(1000 + n), Counted(1));
    }
    for round in 0..210 {
        if round == 10 {
            LOOKS.set(0);
        }
        timers.set_after(Span::from_secs(8), Counted(0));
        let rate = 2 << (round % 2);
        timers.set_rate(rate as f64).unwrap();
        let due = timers.scheduled().due(Counted(0));
        assert_eq!(due, Some(Time::from_secs(8 / rate)));
    }
    LOOKS.get()
}

#[test]
fn a_change_of_rate_costs_nothing_for_pending_messages() {
    let (few, many) = (looks_to_set_rates(20), looks_to_set_rates(2_000));
    assert!(many <= 2 * few, "{few} looks grew to {many}");
}

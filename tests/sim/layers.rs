//! What a plug-in can do as a layer.

use std::cell::{Cell, RefCell};

use hecs_desk::prelude::*;
use hecs_desk::{Nests, Scheduler};

use crate::Outcome;
use crate::rig::{Fuse, Game, next, secs, tick_every, until};

thread_local! {
    static HEARD: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static ASKED: Cell<u32> = const { Cell::new(0) };
}

/// Notes all that it hears, under its letter.
struct Ear<const LETTER: char>;

fn note(line: String) -> Outcome {
    HEARD.with_borrow_mut(|heard| heard.push(line));
    Ok(())
}

impl<const LETTER: char> Layer<Game> for Ear<LETTER> {
    fn despawning(sim: &mut Sim<Game>, entity: Entity) -> Outcome {
        let number = *sim.world().get::<&u8>(entity)?;
        note(format!("{LETTER} despawn {number}"))
    }

    fn rate_changed(sim: &mut Sim<Game>, _: Entity, rate: f64) -> Outcome {
        note(format!("{LETTER} rate {rate} at {}", sim.now()))
    }

    fn rewound(sim: &mut Sim<Game>) -> Outcome {
        note(format!("{LETTER} back at {}", sim.now()))
    }
}

/// A burnt fuse is told of twice. An entity takes its `Entity` component's entity with it.
struct Fuses;

impl Layer<Game> for Fuses {
    const WATCHES: bool = false;

    fn takes(event: &Game) -> bool {
        ASKED.set(ASKED.get() + 1);
        Nests::<Fuse>::nested(event).is_some()
    }

    fn handle(sim: &mut Sim<Game>, fired: Fired<Game>) -> Outcome {
        sim.tell(fired.entity, Game::Said(1));
        sim.tell(fired.entity, Game::Said(2));
        Ok(())
    }

    fn despawning(sim: &mut Sim<Game>, entity: Entity) -> Outcome {
        let partner = sim.world().get::<&Entity>(entity).map(|partner| *partner);
        partner.map_or(Ok(()), |partner| sim.despawn(partner))
    }
}

#[derive(Default)]
struct Counter(u32);

impl Layer<Game> for Counter {
    fn watch(&mut self, _: &mut Sim<Game>, _: &Fired<Game>) {
        self.0 += 1;
    }
}

#[test]
fn layers_hear_in_one_order_whichever_was_added_first() -> Outcome {
    for first_a in [true, false] {
        let mut sim = Sim::new();
        if first_a {
            sim.add(Ear::<'a'>);
        }
        sim.add(Ear::<'b'>);
        sim.add(Ear::<'a'>);
        assert_eq!((sim.world().len(), sim.scheduler().next_order()), (0, 1));

        let start = sim.snapshot()?;
        let entity = sim.spawn((7_u8,)).entity();
        until(&mut sim, secs(1))?;
        sim.set_rate(entity, 0.5)?;
        sim.despawn(entity)?;
        sim.restore(&start)?;
        let expected = ["rate 0.5 at 1s", "despawn 7", "back at 0s"];
        let expected = expected.map(|line| [format!("a {line}"), format!("b {line}")]);
        assert_eq!(HEARD.take(), expected.concat());
    }
    Ok(())
}

#[test]
fn a_rate_set_through_timers_and_a_rewind_of_the_parts_are_heard_at_that_instant() -> Outcome {
    let mut sim = Sim::new();
    sim.add(Ear::<'a'>);
    let ticker = tick_every(&mut sim, 1000)?;
    let start = sim.snapshot()?;
    next(&mut sim)?;
    sim.on(ticker)?.set_rate(2.0)?;
    next(&mut sim)?;
    let (world, scheduler) = sim.parts();
    (*world, *scheduler) = start.restore()?;
    next(&mut sim)?;
    sim.on(ticker)?.set_rate(4.0)?;
    next(&mut sim)?;
    let expected = ["a rate 2 at 1s", "a back at 0s", "a rate 4 at 1s"];
    assert_eq!(HEARD.take(), expected);
    Ok(())
}

#[test]
fn news_comes_before_the_next_event_and_leaves_the_fingerprint_alone() -> Outcome {
    let (mut sim, mut bare) = (Sim::<Game>::new(), Sim::<Game>::new());
    sim.add(Fuses);
    let [(bomb, ticket), _] = [&mut sim, &mut bare].map(|sim| {
        let mut timers = sim.spawn(());
        let ticket = timers.send_at(secs(1), Fuse);
        timers.send_at(secs(1), Game::Tick);
        (timers.entity(), ticket)
    });
    let news = next(&mut sim)?;
    assert_eq!((news.event, news.time), (Game::Said(1), secs(1)));
    assert_eq!(
        (news.entity, news.source, news.ticket),
        (bomb, Some(bomb), ticket)
    );
    let rest = [(secs(1), Game::Said(2)), (secs(1), Game::Tick)];
    assert_eq!(until(&mut sim, secs(2))?, rest);

    until(&mut bare, secs(2))?;
    let counts = |it: &Scheduler<Game>| (it.fingerprint(), it.world_events(), it.next_order());
    assert_eq!(counts(sim.scheduler()), counts(bare.scheduler()));
    Ok(())
}

#[test]
fn news_that_keeps_causing_news_is_a_stall() -> Outcome {
    let mut sim = Sim::<Game>::new();
    sim.parts().1.set_instant_limit(100);
    let entity = sim.spawn(()).entity();
    let stall = (0..200).find_map(|_| {
        sim.tell(entity, Game::Said(0));
        sim.step().err()
    });
    assert!(matches!(stall, Some(Error::Stalled { kind, .. }) if kind == "Said"));
    Ok(())
}

#[test]
fn cancelling_all_spares_a_layers_events() -> Outcome {
    let mut sim = Sim::new();
    sim.add(Fuses);
    let bomb = tick_every(&mut sim, 100)?;
    sim.on(bomb)?.set_at(secs(1), Fuse);
    for key in 0..5 {
        sim.send(bomb, Game::Key(key));
    }
    assert_eq!(sim.cancel_all(bomb)?, 6);
    sim.send(bomb, Game::Tick);
    assert_eq!(sim.on(bomb)?.cancel_all(), 1);
    assert_eq!(next(&mut sim)?.event, Game::Said(1));
    Ok(())
}

#[test]
fn entities_that_despawn_each_other_each_go_once() -> Outcome {
    let mut sim = Sim::new();
    sim.add(Fuses);
    sim.add(Ear::<'a'>);
    let first = sim.spawn((1_u8,)).entity();
    let second = sim.spawn((2_u8, first)).entity();
    sim.world_mut().insert_one(first, second)?;
    sim.despawn(first)?;
    assert_eq!(HEARD.take(), ["a despawn 1", "a despawn 2"]);
    assert!(sim.world().is_empty());
    assert!(matches!(
        sim.despawn(first),
        Err(Error::NoSuchEntity { .. })
    ));
    Ok(())
}

#[test]
fn a_layer_that_fails_keeps_neither_the_entity_nor_the_others_from_hearing() {
    let mut sim = Sim::new();
    sim.add(Ear::<'a'>);
    sim.add(Fuses);
    // It lacks the component that the ear reads.
    let partner = sim.spawn((2_u8,)).entity();
    let entity = sim.spawn((partner,)).entity();
    assert!(matches!(
        sim.despawn(entity),
        Err(Error::MissingComponent { .. })
    ));
    assert!(sim.world().is_empty());
}

#[test]
fn layers_are_asked_about_a_kind_once_and_a_watcher_sees_every_event() -> Outcome {
    let mut sim = Sim::new();
    sim.add(Fuses);
    let ticker = tick_every(&mut sim, 10)?;
    until(&mut sim, secs(1))?;
    assert_eq!(ASKED.get(), 1);

    sim.add(Counter::default());
    sim.on(ticker)?.send(Fuse);
    assert_eq!(until(&mut sim, secs(2))?.len(), 102);
    assert_eq!(sim.layer::<Counter>().map(|counter| counter.0), Some(101));
    Ok(())
}

#[test]
fn a_trace_drops_the_future_at_a_rewind_and_all_at_a_load_of_another_game() -> Outcome {
    let (mut sim, mut other) = (Sim::new(), Sim::new());
    sim.add(Trace::new(100));
    tick_every(&mut sim, 1000)?;
    until(&mut sim, secs(3))?;
    let snapshot = sim.snapshot()?;
    until(&mut sim, secs(6))?;
    let length = |sim: &Sim<Game>| sim.layer::<Trace<Game>>().map(Trace::len);

    sim.restore(&snapshot)?;
    assert_eq!(length(&sim), Some(3));
    let ticket = next(&mut sim)?.ticket;
    let chain = sim
        .layer::<Trace<Game>>()
        .map(|it| it.chain(ticket).count());
    assert_eq!(chain, Some(4));

    tick_every(&mut other, 900)?;
    until(&mut other, secs(2))?;
    sim.restore(&other.snapshot()?)?;
    assert_eq!(length(&sim), Some(0));
    Ok(())
}

#[test]
fn a_sim_can_move_to_another_thread() -> Outcome {
    let mut sim = crate::rig::with_layers();
    tick_every(&mut sim, 1000)?;
    let fired = std::thread::spawn(move || next(&mut sim)).join();
    assert_eq!(
        fired.map_err(|_| Error::other("it panicked"))??.time,
        secs(1)
    );
    Ok(())
}

/// Removes itself and the first `Ear` at the first event that it sees.
struct Quitter;

impl Layer<Game> for Quitter {
    fn name() -> &'static str {
        "a quitter"
    }

    fn watch(&mut self, sim: &mut Sim<Game>, _: &Fired<Game>) {
        assert!(sim.remove_layer::<Self>() && sim.remove_layer::<Ear<'a'>>());
    }
}

#[test]
fn a_layer_that_is_removed_hears_no_more_even_if_it_removes_itself() -> Outcome {
    let mut sim = Sim::<Game>::new();
    sim.add(Quitter);
    sim.add(Ear::<'a'>);
    sim.add(Ear::<'b'>);
    sim.add(Trace::<Game>::new(10));
    let entity = sim.spawn((7_u8,)).entity();
    (0..2).for_each(|_| _ = sim.send(entity, Game::Tick));
    while sim.step()?.is_some() {}
    sim.despawn(entity)?;
    assert_eq!(HEARD.take(), ["b despawn 7"]);
    assert_eq!(sim.layer::<Trace<Game>>().map(Trace::len), Some(2));
    assert!(!sim.remove_layer::<Quitter>());
    Ok(())
}

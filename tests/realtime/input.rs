//! Messages from outside the world.

use hecs_desk::realtime::SendError;
use hecs_desk::{Span, Time};

use crate::rig::{Game, Rig, fixed, ms};

#[test]
fn an_input_is_stamped_with_the_present_after_what_was_due_before() {
    let mut rig = Rig::headless();
    rig.tick_every(Span::from_millis(100));
    rig.step();
    rig.clock.advance(ms(130));
    rig.sim.sender(1).send(rig.player, Game::Key(1)).unwrap();

    assert_eq!(rig.step().time, Time::from_millis(200));
    let key = rig.step();
    assert_eq!(
        (key.time, key.event),
        (Time::from_millis(230), Game::Key(1))
    );
    assert_eq!((key.entity, key.source), (rig.player, None));
}

#[test]
fn a_full_queue_gives_the_event_back_and_keeps_the_others_in_order() {
    let mut rig = Rig::headless();
    let (sender, other) = (rig.sim.sender(2), rig.sim.sender(1));
    sender.send(rig.player, Game::Key(1)).unwrap();
    sender.clone().send(rig.player, Game::Key(2)).unwrap();
    let refused = sender.send(rig.player, Game::Key(3));
    assert_eq!(refused, Err(SendError::Full(Game::Key(3))));
    other.send(rig.player, Game::Key(4)).unwrap();

    assert_eq!([(); 3].map(|()| rig.step().event), [1, 2, 4].map(Game::Key));
    sender.send(rig.player, Game::Key(3)).unwrap();
}

#[test]
fn an_input_for_an_entity_that_has_gone_is_counted() {
    let mut rig = Rig::windowed(fixed(60));
    let gone = rig.sim.world_mut().spawn(());
    rig.sim.sender(1).send(gone, Game::Key(1)).unwrap();
    rig.sim.world_mut().despawn(gone).unwrap();
    assert!(rig.run(0.1).events.is_empty());
    assert_eq!(rig.sim.runner().status().undelivered, 1);
}

#[test]
fn a_sender_stops_the_runner_only_after_its_inputs_have_fired() {
    let mut rig = Rig::headless();
    let sender = rig.sim.sender(100);
    for key in 0..100 {
        sender.send(rig.player, Game::Key(key)).unwrap();
    }
    sender.stop();
    let refused = sender.send(rig.player, Game::Tick);
    assert_eq!(refused, Err(SendError::Stopped(Game::Tick)));
    drop(sender);

    for key in 0..100 {
        assert_eq!(rig.step().event, Game::Key(key));
        rig.clock.advance(ms(10));
    }
    assert!(rig.try_step().is_none());
}

#[test]
fn a_runner_that_is_stopped_or_dropped_refuses_input() {
    let (mut stopped, mut dropped) = (Rig::headless(), Rig::headless());
    let senders = [stopped.sim.sender(1), dropped.sim.sender(1)];
    stopped.sim.stop();
    drop(dropped);
    for sender in senders.into_iter().chain([stopped.sim.sender(1)]) {
        let error = sender.send(stopped.player, Game::Tick).unwrap_err();
        assert!(error.to_string().contains("stopped"));
        assert_eq!(error.into_event(), Game::Tick);
    }
    assert!(stopped.try_step().is_none());
}

#[test]
fn a_flood_of_input_starves_neither_the_world_nor_the_frames() {
    let mut rig = Rig::windowed(fixed(50));
    rig.tick_every(Span::from_millis(100));
    let sender = rig.sim.sender(8);
    let (mut ticks, mut frames) = (0, 0);
    while rig.clock.elapsed() < ms(1010) {
        while sender.send(rig.player, Game::Key(0)).is_ok() {}
        match rig.step().event {
            Game::Tick => ticks += 1,
            Game::Render => frames += 1,
            _ => rig.clock.advance(ms(1) / 10),
        }
    }
    assert_eq!((ticks, frames), (10, 50));
}

#[test]
fn input_that_comes_faster_than_it_is_handled_is_held_back_and_the_world_goes_on() {
    // An input may also cause more events at its own instant.
    for (mut rig, effects) in [
        (Rig::windowed(fixed(60)), 0),
        (Rig::windowed(fixed(60)), 3),
        (Rig::headless(), 0),
        (Rig::headless(), 3),
    ] {
        rig.tick_every(Span::from_millis(10));
        let sender = rig.sim.sender(64);
        let (mut accepted, mut fired) = (0, 0);
        while rig.clock.elapsed() < ms(20_000) {
            while sender.send(rig.player, Game::Key(effects)).is_ok() {
                accepted += 1;
            }
            if let Game::Key(left) = rig.step().event {
                fired += u32::from(left == effects);
                rig.clock.advance(ms(1));
                if left > 0 {
                    rig.sim.send(rig.player, Game::Key(left - 1));
                }
            }
            // One queueful waits, one is on its way, and one is in the calendar.
            assert!(accepted - fired <= 3 * 64);
        }
        assert!(rig.sim.now() > Time::from_secs(15));
    }
}

#[test]
fn a_flood_in_one_queue_does_not_hold_back_another() {
    let mut rig = Rig::windowed(fixed(60));
    let (network, keyboard) = (rig.sim.sender(1000), rig.sim.sender(4));
    rig.event_cost = ms(1);
    while network.send(rig.player, Game::Tick).is_ok() {}
    rig.run(0.1);
    for _ in 0..8 {
        keyboard.send(rig.player, Game::Key(1)).ok();
    }
    rig.run(0.1);
    assert!(keyboard.send(rig.player, Game::Key(2)).is_ok());
}

//! The real clock, woken from other threads. No test here depends on how long anything takes.

use std::thread;

use hecs_desk::Span;
use hecs_desk::realtime::SendError;

use crate::rig::{Game, Rig};

#[test]
fn an_empty_calendar_waits_for_messages_and_loses_none() {
    let mut rig = Rig::on_system_clock();
    let (sender, player) = (rig.sim.sender(4), rig.player);
    let server = thread::spawn(move || std::iter::from_fn(|| rig.try_step()).collect::<Vec<_>>());
    thread::scope(|scope| {
        for client in 0..3 {
            let sender = sender.clone();
            scope.spawn(move || {
                for key in client * 500..(client + 1) * 500 {
                    sender.send_blocking(player, Game::Key(key)).unwrap();
                }
            });
        }
    });
    sender.stop();

    let mut next = [0, 500, 1000];
    for fired in server.join().unwrap() {
        let Game::Key(key) = fired.event else {
            panic!("{:?} was never sent", fired.event);
        };
        assert_eq!(key, next[key as usize / 500]);
        next[key as usize / 500] += 1;
    }
    assert_eq!(next, [500, 1000, 1500]);
}

#[test]
fn a_message_ends_the_sleep_before_a_distant_event() {
    let (mut sim, later) = (hecs_desk::Sim::new(), Span::from_secs(600));
    let (sender, player) = (sim.sender(1), sim.spawn(()).entity());
    sim.on(player).unwrap().set_after(later, Game::Tick);
    sim.real_time_headless();
    thread::spawn(move || sender.send(player, Game::Key(1)));
    let event = sim.step().unwrap().map(|fired| fired.event);
    assert_eq!(event, Some(Game::Key(1)));
}

#[test]
fn dropping_the_runner_frees_a_blocked_sender() {
    let mut rig = Rig::headless();
    let (sender, player) = (rig.sim.sender(1), rig.player);
    sender.send(player, Game::Key(1)).unwrap();
    let blocked = thread::spawn(move || sender.send_blocking(player, Game::Key(2)));
    drop(rig);
    assert_eq!(
        blocked.join().unwrap(),
        Err(SendError::Stopped(Game::Key(2)))
    );
}

use hecs_desk::Time;
use hecs_desk::contact::{Body, Contact, Guard};
use hecs_desk::hecs::Entity;

use super::board::{CUP, MARBLE, SIZE, SPOUT};
use super::model::{Cup, Marble, Pachinko, PachinkoEvent, census};
use crate::scenes::trial::Trial;

#[test]
fn once_the_machine_stops_every_marble_sleeps_in_a_cup_and_nothing_is_due() {
    for (seed, restitution) in [(1, 0.55), (2, 0.0), (3, 0.8)] {
        let mut trial = Trial::<Pachinko>::seeded(1, seed);
        let machine = trial.model.machine;
        trial
            .sim
            .send(machine, PachinkoEvent::Restitution(restitution));
        trial.watch(Time::from_secs(12), |_, fired| {
            if let PachinkoEvent::Touched(Contact::Hit(hit)) = fired.event {
                assert_ne!(hit.guard, Some(Guard::Stop), "seed {seed}");
            }
        });
        trial.sim.send(machine, PachinkoEvent::Toggle);
        trial.run_to(70);
        assert_eq!(trial.next_time(), None, "seed {seed}");
        let world = trial.sim.world();
        assert!(matches!(census(world), (30.., 0)), "seed {seed}");
        for body in &mut world.query::<&Body>().with::<&Marble>() {
            let at = body.position(Time::from_secs(70));
            assert!(
                (0.0..SIZE.x).contains(&at.x) && (MARBLE - 1e-9..CUP.y).contains(&at.y),
                "seed {seed}: a marble sleeps at {at}"
            );
        }
    }
}

#[test]
fn a_cup_counts_a_dropped_marble_and_lets_it_out_when_opened() {
    let mut trial = Trial::<Pachinko>::new();
    let machine = trial.model.machine;
    trial.sim.send(machine, PachinkoEvent::Toggle);
    for at in [[14.0, 7.0], [14.0, 7.1], [-9.0, 7.0], [f64::NAN, 7.0]] {
        trial.sim.send(machine, PachinkoEvent::Drop(at));
    }
    trial.run_to(9);
    let held: Vec<u32> = trial.all::<Cup>().iter().map(|cup| cup.held).collect();
    assert_eq!(
        (held, census(trial.sim.world())),
        (vec![0, 0, 0, 1, 0, 0, 0, 0, 0], (1, 0))
    );

    let cups = trial.sim.world_mut().query_mut::<(Entity, &Cup)>();
    let (cup, _) = cups.into_iter().find(|(_, cup)| cup.held == 1).unwrap();
    trial.sim.send(cup, PachinkoEvent::Open);
    trial.run_to(12);
    assert_eq!(
        (census(trial.sim.world()), trial.next_time()),
        ((0, 0), None)
    );
}

/// Stops the machine, drops a marble at each point with two seconds between, and lets them settle.
fn drop_by_hand(points: &[[f64; 2]]) -> Trial<Pachinko> {
    let mut trial = Trial::<Pachinko>::new();
    let machine = trial.model.machine;
    trial.sim.send(machine, PachinkoEvent::Toggle);
    for (second, &at) in (2..).step_by(2).zip(points) {
        trial.sim.send(machine, PachinkoEvent::Drop(at));
        trial.run_to(second);
    }
    trial.run_to(60);
    trial
}

#[test]
fn marbles_dropped_under_the_spout_roll_off_into_the_cups() {
    let trial = drop_by_hand(&[[SPOUT.x, SPOUT.y]; 4]);
    let held = trial.all::<Cup>().into_iter().map(|cup| cup.held);
    assert_eq!(held.sum::<u32>(), 4);
}

#[test]
fn a_cup_counts_the_marbles_that_start_inside_it() {
    let trial = drop_by_hand(&[[13.0, 1.0], [14.0, 2.0], [15.0, 3.0]]);
    assert_eq!(trial.all::<Cup>()[3].held, 3);
}

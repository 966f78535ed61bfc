use hecs_desk::Time;

use super::model::{Factory, FactoryEvent as Event};
use super::parts::*;
use crate::scene::{Loop, only};
use crate::scenes::trial::Trial;

const LOOPS: [Loop; 2] = [Loop::Discrete, Loop::Continuous];

/// Runs a factory under a loop until `end`. Each input, at its second, is for the office or the only district.
fn run(machines: u32, main_loop: Loop, input: &[(u64, Event)], end: u64) -> Trial<Factory> {
    let mut trial = Trial::<Factory>::with_objects(machines);
    for (second, event) in [(0, Event::Switch(main_loop))].iter().chain(input) {
        trial.run_to(*second);
        let entity = match event {
            Event::Switch(_) | Event::Packing(_) => trial.model.office,
            _ => only::<District>(trial.sim.world()).unwrap(),
        };
        trial.sim.input(entity, event.clone());
    }
    trial.run_to(end);
    trial
}

#[test]
fn both_loops_make_the_same_within_two_percent() {
    for packing in [1.0, 10.0] {
        let switches =
            [(40, Loop::Continuous), (80, Loop::Discrete)].map(|(at, to)| (at, Event::Switch(to)));
        let input = [&[(0, Event::Packing(packing))], &switches[..]].concat();
        let made = |main_loop: Loop, input: &[(u64, Event)]| {
            run(470, main_loop, input, 120).figure("made")
        };
        let expected = made(Loop::Continuous, &input[..1]);
        for found in [
            made(Loop::Discrete, &input[..1]),
            made(Loop::Discrete, &input),
        ] {
            assert!(
                (found / expected - 1.0).abs() < 0.02,
                "{found} and {expected}"
            );
        }
    }
}

#[test]
fn about_two_thirds_of_the_machines_wait() {
    let trial = run(4_000, Loop::Discrete, &[], 60);
    assert_eq!(trial.figure("machines"), 4_000.0);
    assert!((0.30..0.37).contains(&(trial.figure("working") / 4_000.0)));
}

#[test]
fn a_line_makes_what_its_mines_dig() {
    // 400 s are ten rounds of the grid, with 370 s of work. A mine digs one ore in two of them.
    let mine = (0, Event::Place(Tile { line: 0, column: 0 }, Building::Mine));
    let input = [(0, Event::Packing(5.0)), mine];
    for (main_loop, mines) in LOOPS.into_iter().flat_map(|it| [(it, 1), (it, 2)]) {
        let [before, after] =
            [40, 440].map(|end| run(7, main_loop, &input[..mines], end).figure("made"));
        assert!(
            (after - before - 185.0 * mines as f64).abs() <= 5.0,
            "{before} to {after}"
        );
    }
}

#[test]
fn a_broken_line_sleeps_until_it_is_mended() {
    let tile = Tile { line: 0, column: 6 };
    let input = [
        (10, Event::Remove(tile)),
        (200, Event::Place(tile, Building::Chest)),
    ];
    let mut broken = run(7, Loop::Discrete, &input[..1], 150);
    assert_eq!(
        ["blocked", "starved"].map(|it| broken.figure(it)),
        [4.0, 3.0]
    );
    let later = broken.until(Time::from_secs(200));
    assert!(
        !later
            .iter()
            .any(|it| broken.sim.world().satisfies::<&Machine>(it.entity))
    );
    assert!(run(7, Loop::Discrete, &input, 230).figure("made") > broken.figure("made"));
}

#[test]
fn a_district_makes_up_for_a_freeze_but_not_for_a_power_cut() {
    for main_loop in LOOPS {
        let made = |input: &[(u64, Event)], end: u64| run(47, main_loop, input, end).figure("made");
        for (event, makes_up) in [
            (Event::Freeze as fn(bool) -> Event, true),
            (Event::Cut, false),
        ] {
            let input = [(10, event(true)), (80, event(false))];
            assert_eq!(made(&input[..1], 80), made(&[], 10));
            // At eight times the speed, 70 s are made up in 10.
            assert_eq!(made(&input, 91) == made(&[], 91), makes_up);
        }
    }
}

#[test]
fn a_meal_holds_up_a_job() {
    // 40 s of work, and so four chests, for each meal of 5 s.
    let mut trial = run(7, Loop::Discrete, &[], 45);
    let line = |trial: &Trial<Factory>| {
        let mut workers = trial.all::<Worker>().into_iter();
        workers.find(|it| it.round.0 == 1).unwrap().line
    };
    let mut packed = 0;
    for second in 46..=45 + 450 {
        let before = line(&trial);
        trial.run_to(second);
        packed += u32::from(line(&trial) != before);
    }
    assert_eq!(packed, 40);
}

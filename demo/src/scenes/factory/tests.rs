mod screen;

use hecs_desk::Time;
use hecs_desk::hecs::Entity;
use hecs_desk::trace::Trace;

use super::model::{Factory, FactoryEvent as Event};
use super::parts::Building::{Assembler, Chest, Inserter, Mine};
use super::parts::*;
use super::switching::{self, Scripted};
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

/// The input that builds a row from this column on. With 7 machines, all lines but the top one are empty.
fn build(line: u8, first: u8, buildings: &[Building]) -> Vec<(u64, Event)> {
    let tiles = (first..).map(|column| Tile { line, column });
    Vec::from_iter(
        tiles
            .zip(buildings)
            .map(|(tile, &it)| (0, Event::Place(tile, it))),
    )
}

fn at(trial: &Trial<Factory>, line: usize, column: usize) -> Entity {
    trial.all::<Floor>()[0].lines[line][column].unwrap()
}

fn read<T: Scripted>(trial: &Trial<Factory>, entity: Entity) -> T {
    T::read(trial.sim.world().entity(entity).unwrap(), trial.sim.now()).unwrap()
}

fn store(trial: &Trial<Factory>, entity: Entity) -> (u8, Goods) {
    let store = switching::read_store(trial.sim.world(), trial.model.main_loop, entity).unwrap();
    (store.count, store.goods)
}

/// The items of each kind in stores and in machines. What a machine works on counts as what it gives.
fn stock(trial: &mut Trial<Factory>) -> [u32; 3] {
    let mut stock = [0; 3];
    for entity in switching::all::<Store>(&mut trial.sim) {
        let (count, goods) = store(trial, entity);
        stock[goods as usize] += u32::from(count);
    }
    for entity in switching::all::<Machine>(&mut trial.sim) {
        let machine = read::<Machine>(trial, entity);
        if machine.state != State::Starved && machine.building != Mine {
            stock[machine.gives as usize] += machine.building.lot();
        }
    }
    stock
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
    // The scripts' events never reach the loop, so only a trace shows them.
    broken.sim.add(Trace::new(1_000));
    broken.run_to(200);
    let trace = broken.sim.layer::<Trace<Event>>().unwrap();
    let is_machine = |entity: Entity| broken.sim.world().satisfies::<&Machine>(entity);
    assert!(trace.iter().count() > 0 && !trace.iter().any(|it| is_machine(it.entity)));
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
            // The frame loop's longer steps may hold up one batch.
            let slack = if main_loop == Loop::Discrete {
                0.0
            } else {
                5.0
            };
            assert_eq!((made(&input, 91) - made(&[], 91)).abs() <= slack, makes_up);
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

#[test]
fn every_mine_wakes_when_its_hopper_has_room() {
    for main_loop in LOOPS {
        let mut input = build(1, 4, &[Mine, Mine, Mine, Mine, Assembler, Inserter, Chest]);
        input.extend([(0, Event::Packing(120.0)), (100, Event::Packing(1.0))]);
        let mut trial = run(7, main_loop, &input[..8], 100);
        let mines = [4, 5, 6, 7].map(|column| at(&trial, 1, column));
        let is_blocked = |trial: &Trial<Factory>| {
            mines.map(|it| read::<Machine>(trial, it).state == State::Blocked)
        };
        assert_eq!(is_blocked(&trial), [true; 4]);

        trial = run(7, main_loop, &input, 100);
        let (hopper, mut woken) = (trial.get::<Hoppers>(at(&trial, 1, 8)).0, [false; 4]);
        for tenth in 1_001..1_400 {
            trial.until(Time::from_millis(100 * tenth + 5));
            for (woken, is_blocked) in woken.iter_mut().zip(is_blocked(&trial)) {
                *woken |= !is_blocked;
                // The frame loop may take a step to notice the room.
                assert!(
                    !is_blocked || store(&trial, hopper).0 == 10 || main_loop == Loop::Continuous
                );
            }
        }
        assert_eq!(woken, [true; 4], "{main_loop:?}");
    }
}

#[test]
fn ore_passes_from_a_mine_through_inserters_in_any_order_of_building() {
    for main_loop in LOOPS {
        for row in [
            &[Mine, Inserter, Chest][..],
            &[Mine, Mine, Inserter, Inserter, Chest],
        ] {
            for is_reversed in [false, true] {
                let mut input = build(1, 0, row);
                if is_reversed {
                    input.reverse();
                }
                (0..).zip(&mut input).for_each(|(step, it)| it.0 = 3 * step);
                let trial = run(7, main_loop, &input, 60);
                assert_eq!(
                    store(&trial, at(&trial, 1, row.len() - 1)),
                    (16, Goods::Ore)
                );
            }
        }
    }
}

#[test]
fn the_time_to_make_up_is_kept_over_a_switch() {
    for [first, second] in [LOOPS, [LOOPS[1], LOOPS[0]]] {
        let (freeze, thaw) = ((10, Event::Freeze(true)), (34, Event::Freeze(false)));
        let [there, back] = [second, first].map(Event::Switch);
        for (rest, behind) in [
            (vec![(34, there.clone())], 24.0),
            (vec![(20, there.clone()), thaw.clone()], 24.0),
            (vec![thaw.clone(), (35, there.clone())], 17.0),
            (
                vec![(20, there.clone()), (30, back.clone()), thaw.clone()],
                24.0,
            ),
            (vec![thaw.clone(), (35, there), (36, back)], 10.0),
        ] {
            let end = rest[rest.len() - 1].0;
            let mut trial = run(47, first, &[vec![freeze.clone()], rest].concat(), end);
            let district = trial.model.districts[0];
            let found = read::<District>(&trial, district).behind;
            assert!(
                (found - behind).abs() < 0.2,
                "{found} for {behind} from {first:?}"
            );

            trial.sim.input(district, Event::Freeze(false));
            trial.run_to(60);
            let (found, usual) = (read::<District>(&trial, district), run(47, first, &[], 60));
            assert_eq!(found.behind, 0.0);
            assert!((found.left - read::<District>(&usual, district).left).abs() < 0.2);
            assert!((trial.figure("made") - usual.figure("made")).abs() <= 5.0);
        }
    }
}

#[test]
fn goods_keep_their_kind_when_an_assembler_goes() {
    let tile = Tile { line: 1, column: 4 };
    for main_loop in LOOPS {
        let input = [
            (0, Event::Packing(120.0)),
            (1, Event::Remove(tile)),
            (2, Event::Place(tile, Chest)),
        ];
        for given in [2, 3] {
            let trial = run(47, main_loop, &input[..given], 5);
            assert_eq!(store(&trial, at(&trial, 1, 6)).1, Goods::Plates);
            assert_eq!(store(&trial, at(&trial, 1, 10)).1, Goods::Finished);
        }
    }
}

#[test]
fn ore_waits_until_the_plates_before_it_have_gone() {
    for main_loop in LOOPS {
        let mut input = build(1, 0, &[Mine, Assembler, Inserter, Chest]);
        let tile = |column: u8| Tile { line: 1, column };
        input.extend([
            (40, Event::Remove(tile(1))),
            (40, Event::Place(tile(1), Chest)),
        ]);
        let mut trial = run(7, main_loop, &input, 45);
        let (chest, before) = (at(&trial, 1, 3), stock(&mut trial)[1]);
        let plates = store(&trial, chest);
        assert!(plates.0 > 0 && plates.1 == Goods::Plates && before >= plates.0.into());
        trial.run_to(60);
        assert_eq!(store(&trial, chest), plates);

        input.extend([
            (60, Event::Place(tile(4), Inserter)),
            (60, Event::Place(tile(5), Chest)),
        ]);
        let trial = run(7, main_loop, &input, 120);
        assert_eq!(store(&trial, at(&trial, 1, 5)), plates);
        assert_eq!(store(&trial, chest), (16, Goods::Ore));
    }
}

#[test]
fn a_switch_or_a_relink_loses_no_goods_and_adds_none() {
    for hold in [Event::Cut(false), Event::Cut(true), Event::Freeze(true)] {
        let mut trial = run(
            47,
            Loop::Discrete,
            &[(0, Event::Packing(2.0)), (5, hold)],
            5,
        );
        let (office, district) = (trial.model.office, trial.model.districts[0]);
        for second in 6..30 {
            trial.run_to(second);
            let before = stock(&mut trial);
            let relinks = (0..LINES as u8).map(|line| (district, Event::Relink(line)));
            let switches = [Loop::Continuous, Loop::Discrete].map(|it| (office, Event::Switch(it)));
            for (entity, event) in relinks.chain(switches) {
                trial.sim.input(entity, event);
                trial.run_to(second);
                assert_eq!(stock(&mut trial), before, "at {second} s");
            }
        }
    }
}

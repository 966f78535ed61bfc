//! What the view says and sends, with no window.

use std::cell::RefCell;

use super::*;
use crate::egui::{Key, PointerButton};
use crate::paint::{Bounds, Point};
use crate::scene::{Frame, Input, Message, Order, Request, View};
use crate::scenes::factory::census::Census;
use crate::scenes::factory::{FactoryView, art, status};

/// Shows one frame to `look`, and then carries out what that has sent.
fn in_frame<T>(trial: &mut Trial<Factory>, look: impl FnOnce(&Frame<'_, Factory>) -> T) -> T {
    let (orders, now) = (RefCell::default(), trial.sim.now());
    let seen = look(&Frame {
        model: &trial.model,
        sim: &trial.sim,
        world: trial.sim.world(),
        now,
        pointer: None,
        tints: None,
        orders: &orders,
    });
    for order in orders.take() {
        let Order::Send(Request::Message(message)) = order else {
            panic!("the view only sends messages");
        };
        let (entity, event) = *message.downcast::<Message<Event>>().unwrap();
        trial.sim.input(entity, event);
    }
    trial.until(now);
    seen
}

fn four_districts(main_loop: Loop) -> Trial<Factory> {
    run(180, main_loop, &[], 1)
}

fn tap(at: Point) -> Input {
    Input::Click(PointerButton::Primary, at)
}

fn words(trial: &mut Trial<Factory>, line: u8, column: u8) -> (String, bool) {
    in_frame(trial, |frame| {
        status::describe(frame, Site(0, Tile { line, column })).unwrap()
    })
}

#[test]
fn a_machine_says_which_neighbour_it_lacks() {
    let cases: [(&[Building], u8, &str); 7] = [
        (
            &[Mine, Mine],
            0,
            "lacks a chest, an inserter or an assembler on its right",
        ),
        (&[Inserter, Chest], 0, "lacks a building on its left"),
        (
            &[Chest, Inserter, Mine],
            1,
            "lacks a chest, an inserter or an assembler on its right",
        ),
        (&[Inserter], 0, "on its left, and lacks"),
        (
            &[Chest, Assembler, Inserter],
            1,
            "lacks a mine or an inserter on its left",
        ),
        (
            &[Mine, Assembler, Chest],
            1,
            "lacks an inserter on its right",
        ),
        (
            &[Mine, Assembler, Assembler],
            1,
            "lacks an inserter on its right",
        ),
    ];
    for main_loop in LOOPS {
        for (row, index, lack) in cases {
            for first in [0, (TILES - row.len()) as u8] {
                let mut trial = run(7, main_loop, &build(1, first, row), 5);
                let (words, is_cut_off) = words(&mut trial, 1, first + index);
                assert!(is_cut_off && words.contains(lack), "{row:?}: {words}");
            }
        }
        let mut input = build(
            1,
            0,
            &[Mine, Mine, Inserter, Inserter, Assembler, Inserter, Chest],
        );
        let mut whole = run(7, main_loop, &input, 5);
        assert!((0..7).all(|column| !words(&mut whole, 1, column).1));

        // Its tray stays, but nothing fills it.
        input.push((5, Event::Remove(Tile { line: 1, column: 2 })));
        let (words, _) = words(&mut run(7, main_loop, &input, 9), 1, 3);
        assert!(
            words.ends_with("in District 1 lacks a building on its left."),
            "{words}"
        );
    }
}

#[test]
fn a_machine_says_that_other_goods_cut_it_off() {
    for main_loop in LOOPS {
        let (mut input, tile) = (
            build(1, 0, &[Mine, Assembler, Inserter, Chest]),
            Tile { line: 1, column: 1 },
        );
        input.extend([(40, Event::Remove(tile)), (40, Event::Place(tile, Mine))]);
        let mut trial = run(7, main_loop, &input, 50);
        assert!(
            words(&mut trial, 1, 2)
                .0
                .contains("lacks a place for ore: other goods")
        );
        assert!(words(&mut trial, 1, 3).0.ends_with(" plates."));
    }
}

#[test]
fn p_and_f_act_on_the_district_last_chosen_wherever_the_pointer_is() {
    for main_loop in LOOPS {
        let (mut trial, mut view) = (four_districts(main_loop), FactoryView::default());
        let [second, fourth] = [1, 3].map(|it| art::middle(&trial.model, it, -1.0, 0.0));
        let [p, f] = [Key::P, Key::F].map(Input::Pressed);
        for (input, cut, frozen) in [
            (tap(fourth), None, None),
            (p, Some(3), None),
            (p, None, None),
            (p, Some(3), None),
            (Input::Selected(second), Some(3), None),
            (f, Some(3), Some(1)),
            (tap([-5.0, 5.0]), Some(3), Some(1)),
            (f, Some(3), None),
        ] {
            in_frame(&mut trial, |frame| view.input(frame, input));
            let districts = trial.all::<District>();
            assert_eq!(districts.iter().find(|it| it.cut).map(|it| it.number), cut);
            assert_eq!(
                districts.iter().find(|it| it.frozen).map(|it| it.number),
                frozen
            );
        }
    }
}

#[test]
fn taps_alone_remove_and_build() {
    for main_loop in LOOPS {
        let (mut trial, mut view) = (run(7, main_loop, &[], 1), FactoryView::default());
        let at = art::middle(&trial.model, 0, 0.0, 4.0);
        let [mine, remove] = [Key::Num1, Key::Num5].map(Input::Pressed);
        for (inputs, machines) in [
            ([mine, tap(at)], 7.0),
            ([remove, tap(at)], 6.0),
            ([mine, Input::Selected(at)], 6.0),
            ([mine, tap(at)], 7.0),
            ([remove, Input::Selected(at)], 6.0),
        ] {
            in_frame(&mut trial, |frame| inputs.map(|it| view.input(frame, it)));
            assert_eq!(trial.figure("machines"), machines);
        }
    }
}

#[test]
fn the_counts_are_of_the_machines_in_view_and_stopped_ones_are_apart() {
    for main_loop in LOOPS {
        let (mut trial, mut census) = (run(7_000, main_loop, &[], 0), Census::default());
        let mut count = |trial: &mut Trial<Factory>, view: Bounds| {
            assert!((0..5).any(|_| in_frame(trial, |frame| census.advance(frame, view))));
            census.counts
        };
        let all = Bounds::around([0.0; 2], [1e6; 2]);
        let states = ["working", "starved", "blocked"].map(|it| trial.figure(it) as u32);
        assert_eq!(count(&mut trial, all), [states[0], states[1], states[2], 0]);

        for (number, event) in [(0, Event::Cut(true)), (140, Event::Freeze(true))] {
            trial.sim.input(trial.model.districts[number], event);
        }
        trial.run_to(0);
        let counts = count(&mut trial, all);
        assert_eq!((counts.iter().sum(), counts[3]), (7_000, 2 * 47));
        let two_mines = Bounds::around(art::middle(&trial.model, 0, 1.0, 0.5), [1.5, 0.5]);
        assert_eq!(count(&mut trial, two_mines), [0, 0, 0, 2]);
    }
}

#[test]
fn the_inspector_has_the_names_that_are_on_the_floor() {
    let trial = four_districts(Loop::Discrete);
    let label = |entity: Entity| FactoryView::label(trial.sim.world().entity(entity).unwrap());
    let district = trial.model.districts[3];
    assert_eq!(label(district), "District 4");
    assert_eq!(
        label(trial.get::<District>(district).grid),
        "the grid of District 4"
    );
    let mine = at(&trial, 0, 1);
    assert_eq!(label(mine), format!("mine {}", mine.id()));
}

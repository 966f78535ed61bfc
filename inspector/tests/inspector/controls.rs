use egui::{Event as Input, Pos2, pos2};
use hecs_desk::prelude::*;

use crate::Outcome;
use crate::layout::SIZES;
use crate::rig::{DESKTOP, Game, Screen, button, play, skirmish, spawn, ticking};

/// A point on the time bar, which ends at the clock.
fn on_time_bar(screen: &Screen, share: f32) -> Pos2 {
    let clock = screen.find(&format!("{:.2} s", screen.sim.now().as_secs_f64()));
    let left = match screen.size.x < 600.0 {
        true => 14.0,
        false => screen.find("+").center().x + 27.0,
    };
    let right = clock.center().x - 51.0;
    pos2(left + (right - left) * share, clock.center().y)
}

fn tick_pause_box(screen: &mut Screen, kind: &str) {
    let (column, row) = (screen.find("pause"), screen.find(kind));
    screen.tap_at(pos2(column.center().x - 4.0, row.center().y));
}

#[test]
fn each_control_does_what_it_says_at_each_size() {
    for size in SIZES {
        let mut screen = Screen::new(skirmish().0, size);
        screen.run_to(4_050);
        screen.tap("+");
        assert_eq!(screen.sim.speed(), 2.0);
        screen.tap("−");
        screen.tap("−");
        assert_eq!(screen.sim.speed(), 0.5);
        screen.tap("Pause");
        assert!(screen.sim.is_paused());

        // 40 ticks, 4 shots and 4 hits, and then one more tick.
        screen.tap("Step");
        assert_eq!(screen.sim.scheduler().world_events(), 49);
        screen.find("Last: Tick for orc 0, 4.100 s");

        screen.tap_at(on_time_bar(&screen, 0.5));
        let now = screen.sim.now();
        assert!((now.as_secs_f64() - 2.05).abs() < 0.1, "{now} at {size}");
        assert!(screen.sim.is_replaying());
        screen.tap("Take over");
        assert!(!screen.sim.is_paused() && !screen.sim.is_replaying());
        assert_eq!(screen.sim.recorded(), Some(Time::ZERO..=now));
    }
}

#[test]
fn a_click_on_the_time_bar_counts_though_the_pointer_has_moved_on_by_the_frame() {
    let mut screen = Screen::new(skirmish().0, DESKTOP);
    screen.run_to(4_000);
    let (at, away) = (
        on_time_bar(&screen, 0.25),
        Input::PointerMoved(pos2(9.0, 9.0)),
    );
    screen.draw(vec![button(at, true), button(at, false), away]);
    screen.settle();
    assert!((screen.sim.now().as_secs_f64() - 1.0).abs() < 0.03);

    let to = on_time_bar(&screen, 0.75);
    screen.draw(vec![button(at, true)]);
    screen.draw(vec![Input::PointerMoved(to - egui::vec2(0.0, 200.0))]);
    screen.settle();
    assert!((screen.sim.now().as_secs_f64() - 3.0).abs() < 0.03);
}

#[test]
fn a_game_that_does_not_record_has_no_time_bar() {
    let screen = Screen::new(Sim::new(), DESKTOP);
    assert!(screen.has("Step") && !screen.has("Take over"));
}

#[test]
fn a_chosen_kind_pauses_at_its_event_even_within_an_instant_and_while_closed() {
    let mut screen = Screen::new(skirmish().0, DESKTOP);
    screen.run_to(500);
    tick_pause_box(&mut screen, "Shoot");
    screen.tap("Inspector");
    // The archer's timer is older than the orc's tenth, so it is first in their instant.
    play(&mut screen.sim, Time::from_secs(9));
    assert_eq!(screen.sim.scheduler().world_events(), 9 + 1);
    screen.settle();
    screen.find("Stopped at Shoot(0v1) for archer 1, 1.000 s");

    // A seek passes over it, and a replay stops at it.
    screen.tap("Play");
    screen.run_to(9_000);
    assert_eq!(screen.sim.now(), Time::from_secs(2));
    screen.seek(1_500);
    assert_eq!(screen.sim.now(), Time::from_millis(1_500));
    screen.tap("Play");
    screen.run_to(9_000);
    assert_eq!(screen.sim.now(), Time::from_secs(2));

    screen.tap("Kinds");
    tick_pause_box(&mut screen, "Shoot");
    screen.tap("Play");
    screen.run_to(4_500);
    assert!(!screen.sim.is_paused());
}

#[test]
fn a_chosen_entity_pauses_at_its_event_and_at_its_visit() -> Outcome {
    let mut sim = Sim::new();
    ticking(&mut sim, "other", 50, Game::Tick);
    let (member, cohort) = (
        spawn(&mut sim, "ant"),
        sim.spawn_cohort(Span::hz(10), Game::Beat)?,
    );
    sim.cohort(cohort)?.join(member, Span::from_millis(700))?;
    sim.on(member)?.set_after(Span::from_millis(333), Game::Fed);
    let mut screen = Screen::new(sim, DESKTOP);
    screen.inspector.select(Some(member));
    screen.settle();
    screen.tap("pause when it fires");
    for millis in [333, 700, 900] {
        play(&mut screen.sim, Time::from_secs(9));
        assert_eq!(screen.sim.now(), Time::from_millis(millis));
        screen.sim.resume();
    }
    Ok(())
}

use std::time::Duration;

use hecs_desk::monitor::{Monitor, Phase};
use hecs_desk::prelude::*;
use hecs_desk_inspector::Inspector;

use crate::Outcome;
use crate::rig::{DESKTOP, Game, GameKind, Screen, name_of, skirmish, spawn, ticking};

#[test]
fn a_tick_shows_its_data_and_its_causes() {
    let (sim, orc, archer) = skirmish();
    let mut screen = Screen::new(sim, DESKTOP);
    screen.run_to(3_050);
    assert_eq!(screen.ticks_of("archer 1").len(), 3);
    assert_eq!(screen.inspector.rate(&screen.sim, orc), Some(10.0));
    assert_eq!(screen.row("Tick")[0], "30");

    screen.tap("Hit");
    assert_eq!(screen.ticks.len(), 3);
    screen.tap_at(screen.ticks_of("orc 0")[2]);
    screen.find("Hit { damage: 7 } for orc 0, 3.000 s");
    screen.find("which came from the set-up");
    screen.tap("set by Shoot ×3 for archer 1, 1.000 s to 3.000 s");
    assert_eq!(screen.inspector.selected(), Some(archer));
    screen.find("Shoot(0v1) in 0.950 s, every 1 s");
}

#[test]
fn a_kind_s_time_has_three_digits_at_any_size() -> Outcome {
    for (nanos, shown) in [
        (9_996, "10.0 µs"),
        (999_400, "999 µs"),
        (999_600, "1.00 ms"),
        (50_884_000, "50.9 ms"),
        (2_500_000_000, "2.50 s"),
    ] {
        let (mut sim, mut monitor) = (skirmish().0, Monitor::new());
        monitor.event(&sim.step()?.expect("the orc ticks"), Duration::ZERO);
        monitor.enter(Phase::Free, Duration::from_nanos(nanos));
        sim.set_monitor(monitor);
        assert_eq!(Screen::new(sim, DESKTOP).row("Tick")[..2], ["1", shown]);
    }
    Ok(())
}

#[test]
fn the_search_narrows_the_rows_the_events_and_the_busiest() {
    let mut sim = skirmish().0;
    (0..30).for_each(|_| _ = spawn(&mut sim, "Stone"));
    let mut screen = Screen::new(sim, DESKTOP);
    screen.run_to(2_050);
    assert!(!screen.has("Stone"));
    screen.tap("Busiest");
    // Of 20 ticks, 2 shots and 2 hits.
    assert!(screen.find("orc 0: 22, or 91.7%").top() < screen.find("archer 1: 2, or 8.3%").top());

    screen.search("ARCH");
    assert!(screen.has("archer 1: 2") && !screen.has("orc"));
    screen.tap("Events");
    screen.find("2.000 s  Shoot(0v1) for archer 1");
    assert!(!screen.has("Tick"));

    for search in ["17", "stone 17"] {
        screen.tap("clear");
        screen.search(search);
        assert_eq!(
            screen
                .texts
                .iter()
                .filter(|it| it.0.starts_with("Stone"))
                .count(),
            1
        );
        screen.tap("Stone 17");
        assert_eq!(screen.inspector.selected().map(Entity::id), Some(17));
        screen.tap("close");
    }
}

#[test]
fn a_cohort_s_member_has_a_tick_for_each_visit_though_the_trace_is_short() -> Outcome {
    let mut sim = Sim::new();
    sim.add(Trace::<Game>::new(40));
    let cohort = sim.spawn_cohort(Span::hz(10), Game::Beat)?;
    for _ in 0..30 {
        let member = spawn(&mut sim, "ant");
        sim.cohort(cohort)?.join(member, Span::hz(5))?;
    }
    let first = sim
        .world()
        .iter()
        .map(|it| it.entity())
        .find(|it| it.id() == 1);
    let mut screen = Screen::new(sim, DESKTOP);
    screen.inspector.select(first);
    screen.run_to(2_100);
    assert_eq!(screen.ticks_of("ant 1").len(), 10);
    screen.find("next visit in 0.100 s, with thing 0");
    Ok(())
}

#[test]
fn a_frame_loop_visits_every_row_and_its_ticks_stay_when_it_ends() -> Outcome {
    let mut sim = Sim::new();
    let (stone, director) = (
        spawn(&mut sim, "stone"),
        ticking(&mut sim, "loop", 20, Game::Sweep),
    );
    let inspector = Inspector::new(&mut sim).with_names(name_of);
    let mut screen = Screen::with(sim, inspector.with_frame_loop(GameKind::Sweep), DESKTOP);
    screen.run_to(1_000);
    assert_eq!(screen.inspector.rate(&screen.sim, stone), Some(20.0));
    screen.sim.cancel_all(director)?;
    screen.run_to(2_000);
    assert_eq!(screen.ticks_of("stone 0").len(), 20);
    assert_eq!(screen.inspector.rate(&screen.sim, stone), None);
    Ok(())
}

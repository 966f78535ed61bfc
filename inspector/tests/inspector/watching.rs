use hecs_desk::monitor::Monitor;
use hecs_desk::prelude::*;
use hecs_desk_inspector::Inspector;

use crate::rig::{DESKTOP, Game, Screen, play, skirmish, ticking};

#[test]
fn the_run_is_the_same_with_it_absent_open_closed_or_used() {
    let game = || {
        let mut sim = skirmish().0;
        ticking(&mut sim, "hen", 3, Game::Lay);
        sim
    };
    let outcome = |sim: &mut Sim<Game>| (sim.scheduler().fingerprint(), sim.checksum().unwrap());
    let mut absent = game();
    play(&mut absent, Time::from_secs(5));

    let used = [
        "Events",
        "Busiest",
        "orc 0",
        "Pause",
        "Step",
        "Play",
        "Inspector",
        "Inspector",
    ];
    for taps in [&[][..], &["Inspector"], &used] {
        let mut screen = Screen::new(game(), DESKTOP);
        for (turn, tap) in (1..).zip(taps) {
            screen.run_to(turn * 400);
            screen.tap(tap);
        }
        screen.run_to(5_000);
        assert_eq!(outcome(&mut screen.sim), outcome(&mut absent), "{taps:?}");
    }
}

fn watchers(sim: &Sim<Game>) -> (bool, bool) {
    (
        sim.layer::<Trace<Game>>().is_some(),
        sim.monitor().is_some(),
    )
}

#[test]
fn closing_takes_its_watchers_away_and_opening_brings_them_back() {
    let (sim, orc, _) = skirmish();
    let mut screen = Screen::new(sim, DESKTOP);
    screen.run_to(1_000);
    assert!(screen.inspector.tint(&screen.sim, orc).is_some());
    screen.tap("Inspector");
    assert_eq!(watchers(&screen.sim), (false, false));
    assert_eq!(screen.inspector.tint(&screen.sim, orc), None);
    screen.run_to(2_000);
    screen.tap("Inspector");
    screen.run_to(2_500);
    screen.find("Counted since it was opened at 2.000 s");
    assert_eq!(screen.ticks_of("orc 0").len(), 5);
    screen.find("older than the trace");
}

#[test]
fn the_game_s_own_watchers_stay_whenever_it_set_them() {
    let set = |sim: &mut Sim<Game>| {
        sim.add(Trace::<Game>::new(5));
        sim.set_monitor(Monitor::new());
    };
    for moment in 0..3 {
        let mut sim = skirmish().0;
        (moment == 0).then(|| set(&mut sim));
        let inspector = Inspector::new(&mut sim);
        (moment == 1).then(|| set(&mut sim));
        let mut screen = Screen::with(sim, inspector, DESKTOP);
        screen.run_to(1_000);
        (moment == 2).then(|| set(&mut screen.sim));
        screen.tap("Inspector");
        screen.run_to(2_000);
        assert_eq!(watchers(&screen.sim), (true, true));
        let trace = screen.sim.layer::<Trace<Game>>().unwrap();
        assert_eq!(trace.len(), 5);
        assert!(trace.iter().all(|entry| trace.event(entry).is_none()));
    }
}

#[test]
fn the_lines_for_the_starter_are_at_most_five() {
    let page = include_str!("../../README.md");
    let added = page.lines().filter(|line| line.starts_with('+')).count();
    assert!((1..=5).contains(&added));
}

#[test]
fn events_before_the_first_frame_are_counted() {
    let mut sim = skirmish().0;
    let inspector = Inspector::new(&mut sim);
    play(&mut sim, Time::from_secs(2));
    assert_eq!(Screen::with(sim, inspector, DESKTOP).row("Tick")[0], "20");
}

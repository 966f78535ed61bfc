use hecs_desk::prelude::*;

use crate::Outcome;
use crate::rig::{DESKTOP, Game, Screen, skirmish};

#[test]
fn a_rewind_drops_the_future_and_says_that_the_counts_start_again() {
    let mut screen = Screen::new(skirmish().0, DESKTOP);
    screen.run_to(1_550);
    let before = screen.ticks.clone();
    screen.run_to(3_050);
    screen.tap_at(screen.ticks_of("archer 1")[2]);
    screen.find("Chain of causes");

    screen.seek(1_550);
    assert!(!screen.has("Chain of causes"));
    assert_eq!(screen.ticks, before);
    screen.tap("Kinds");
    screen.find("Counted since the last rewind");
    assert_eq!(screen.row("Tick")[0], "15");
    screen.tap("Events");
    assert!(screen.has("1.500 s  Tick") && !screen.has("1.600 s"));
}

#[test]
fn the_selection_tells_the_unborn_from_the_despawned() -> Outcome {
    let (mut sim, orc, _) = skirmish();
    sim.on(orc)?.set_after(Span::from_secs(1), Game::Lay);
    let mut screen = Screen::new(sim, DESKTOP);
    screen.run_to(1_500);
    screen.tap("egg 2");
    screen.find("Expire in 0.500 s, from orc 0");
    screen.run_to(2_500);
    screen.find("It has been despawned");
    screen.find("egg 2");
    screen.seek(500);
    screen.find("It has not been spawned yet");
    screen.seek(1_750);
    screen.find("Expire in 0.250 s");
    Ok(())
}

#[test]
fn a_load_of_another_game_leaves_nothing_of_the_old_one() -> Outcome {
    let (mut other, orc, _) = skirmish();
    other.despawn(orc)?;
    crate::rig::play(&mut other, Time::from_secs(20));
    let mut screen = Screen::new(skirmish().0, DESKTOP);
    screen.inspector.select(Some(orc));
    screen.run_to(19_000);
    screen.sim.restore(&other.snapshot()?)?;
    screen.settle();
    assert_eq!(screen.ticks, []);
    screen.run_to(21_000);
    assert_eq!(screen.ticks.len(), 1);
    Ok(())
}

#[test]
fn each_event_keeps_its_own_data_in_a_full_trace_that_is_rewound() -> Outcome {
    let (mut sim, orc, archer) = skirmish();
    sim.cancel_all(orc).and(sim.cancel_all(archer))?;
    for damage in 1..=9 {
        let delay = Span::from_secs(damage.into());
        sim.on(orc)?.send_after(delay, Game::Hit { damage });
    }
    sim.add(Trace::<Game>::new(5));
    let mut screen = Screen::new(sim, DESKTOP);
    screen.tap("Events");
    screen.run_to(6_000);
    let snapshot = screen.sim.snapshot()?;
    screen.run_to(8_000);
    screen.sim.restore(&snapshot)?;
    screen.run_to(7_000);
    for damage in 4..=7 {
        screen.find(&format!("{damage}.000 s  Hit {{ damage: {damage} }}"));
    }
    screen.find("No other among the last 4 events");
    Ok(())
}

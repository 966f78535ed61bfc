use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hecs_desk::prelude::*;
use hecs_desk_inspector::Inspector;

use crate::Outcome;
use crate::rig::{DESKTOP, Game, Screen, name_of, spawn};

#[test]
fn a_large_world_is_searched_and_counted_a_part_in_each_frame() -> Outcome {
    let mut sim = Sim::new();
    for _ in 0..30_000 {
        let (arm, chest) = (sim.spawn(()).entity(), sim.spawn(()).entity());
        sim.wait(arm, &[chest], Span::FOREVER, Game::Take)?;
    }
    let (needle, chest) = (spawn(&mut sim, "needle"), spawn(&mut sim, "box"));
    sim.wait(needle, &[chest], Span::FOREVER, Game::Take)?;
    let named = Arc::new(AtomicUsize::new(0));
    let counter = named.clone();
    let inspector = Inspector::new(&mut sim).with_names(move |entity| {
        counter.fetch_add(1, Relaxed);
        name_of(entity)
    });
    let mut screen = Screen::with(sim, inspector, DESKTOP);
    assert_eq!(screen.row("Take"), ["0", "30,001"]);

    screen.search("needle");
    for _ in 0..40 {
        named.store(0, Relaxed);
        screen.draw(Vec::new());
        assert!(named.load(Relaxed) < 7_000);
    }
    screen.tap("needle 60000");
    screen.find("waits for box 60001");
    Ok(())
}

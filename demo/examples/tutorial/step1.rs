//! Creeps that come and go, without a window.

use hecs_desk::prelude::*;

#[derive(Clone, Event)]
enum Game {
    Spawn,
    Arrive,
}

fn main() -> Result<(), Error> {
    let mut sim = Sim::new();
    let mut cave = sim.spawn(());
    cave.set_repeat(Span::from_secs(1), Span::from_secs(2), 3, Game::Spawn)?;

    while let Some(fired) = sim.step()? {
        match fired.event {
            Game::Spawn => {
                println!("{}: a creep sets out", fired.time);
                sim.spawn(()).set_after(Span::from_secs(3), Game::Arrive);
            }
            Game::Arrive => {
                println!("{}: a creep reaches the keep", fired.time);
                sim.despawn(fired.entity)?;
            }
        }
    }
    Ok(())
}

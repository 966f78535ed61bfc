//! Creeps that come and go, without a window.

use hecs_desk::{Error, Event, Scheduler, Span, hecs::World};

#[derive(Clone, Event)]
enum Game {
    Spawn,
    Arrive,
}

fn main() -> Result<(), Error> {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let mut cave = scheduler.spawn(&mut world, ());
    cave.set_repeat(Span::from_secs(1), Span::from_secs(2), 3, Game::Spawn)?;

    while let Some(fired) = scheduler.step(&mut world)? {
        match fired.event {
            Game::Spawn => {
                println!("{}: a creep sets out", fired.time);
                let mut creep = scheduler.spawn(&mut world, ());
                creep.set_after(Span::from_secs(3), Game::Arrive);
            }
            Game::Arrive => {
                println!("{}: a creep reaches the keep", fired.time);
                world.despawn(fired.entity)?;
            }
        }
    }
    Ok(())
}

//! A small tower defence.

mod creeps;
mod keep;

use hecs_desk::prelude::*;
use macroquad::prelude::*;

#[derive(Clone, Event)]
enum Game {
    Spawn,
    Turn,
    Touched,
    #[event(nested)]
    Contact(ContactEvent),
    #[event(system)]
    Render,
}

#[macroquad::main("Defence")]
async fn main() -> Result<(), Error> {
    let sim = &mut Sim::new();
    sim.add(contact::layer(|_| Game::Touched));
    keep::start(sim)?;

    while let Some(Fired { entity, event, .. }) = sim.step()? {
        match event {
            Game::Spawn => creeps::spawn(sim)?,
            Game::Turn => creeps::turn(sim, entity)?,
            Game::Touched | Game::Contact(_) => {}
            Game::Render => {
                creeps::draw(sim);
                keep::draw(sim)?;
                next_frame().await;
            }
        }
    }
    Ok(())
}

//! A small tower defence.

mod creeps;
mod state;

use hecs_desk::Event;
use hecs_desk::contact::{self, ContactEvent};
use state::{Result, State};

#[derive(Clone, Event)]
enum Game {
    Spawn,
    Turn,
    #[event(nested)]
    Contact(ContactEvent),
    #[event(system)]
    Render,
}

#[macroquad::main("Defence")]
async fn main() -> Result {
    let state = &mut State::new()?;
    while let Some(fired) = state.scheduler.step(&mut state.world)? {
        let entity = fired.entity;
        match fired.event {
            Game::Spawn => creeps::spawn(state)?,
            Game::Turn => creeps::turn(state, entity)?,
            Game::Contact(event) => {
                contact::handle(&mut state.world, &mut state.scheduler, entity, event)?;
            }
            Game::Render => {
                creeps::draw(state);
                state.present(entity).await?;
            }
        }
    }
    Ok(())
}

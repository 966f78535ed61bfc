//! A small tower defence.

mod creeps;
mod spells;
mod state;
mod towers;

use hecs_desk::Event;
use hecs_desk::contact::{self, ContactEvent};
use state::{Result, State};

#[derive(Clone, Event)]
enum Game {
    Spawn,
    Turn,
    Aim,
    Miss,
    Hurt(u32),
    Thaw,
    Dose,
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
            Game::Aim => towers::aim(state, entity)?,
            Game::Miss => state.world.despawn(entity)?,
            Game::Hurt(damage) => towers::hurt(state, entity, damage)?,
            Game::Thaw => spells::thaw(state, entity)?,
            Game::Dose => towers::hurt(state, entity, 1)?,
            Game::Contact(event) => {
                let met = contact::handle(&mut state.world, &mut state.scheduler, entity, event)?;
                towers::touch(state, met)?;
            }
            Game::Render => {
                creeps::draw(state);
                towers::draw(state);
                spells::draw(state);
                state.present(entity).await?;
                towers::build_on_click(state)?;
                spells::cast_on_key(state)?;
            }
        }
    }
    Ok(())
}

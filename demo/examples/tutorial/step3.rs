//! A small tower defence.

mod creeps;
mod keep;
mod towers;

use hecs_desk::{contact::DVec2, prelude::*};
use macroquad::prelude::*;

#[derive(Clone, Event)]
enum Game {
    Spawn,
    Turn,
    Build(DVec2),
    Aim,
    Miss,
    Touched(Contact),
    #[event(nested)]
    Contact(ContactEvent),
    #[event(system)]
    Render,
}

#[macroquad::main("Defence")]
async fn main() -> Result<(), Error> {
    let sim = &mut Sim::new();
    sim.add(contact::layer(Game::Touched));
    keep::start(sim)?;

    while let Some(Fired { entity, event, .. }) = sim.step()? {
        match event {
            Game::Spawn => creeps::spawn(sim)?,
            Game::Turn => creeps::turn(sim, entity)?,
            Game::Build(at) => towers::build(sim, at)?,
            Game::Aim => towers::aim(sim, entity)?,
            Game::Miss => sim.despawn(entity)?,
            Game::Touched(contact) => towers::touch(sim, contact)?,
            Game::Contact(_) => {}
            Game::Render => {
                creeps::draw(sim);
                towers::draw(sim);
                keep::draw(sim)?;
                next_frame().await;
                if is_mouse_button_pressed(MouseButton::Left) {
                    sim.input(entity, Game::Build(towers::mouse()));
                }
            }
        }
    }
    Ok(())
}

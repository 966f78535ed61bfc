//! A small tower defence.

mod creeps;
mod keep;
mod spells;
mod towers;

use hecs_desk::{contact::DVec2, prelude::*};
use macroquad::prelude::*;
use spells::Spell;

#[derive(Clone, Event)]
enum Game {
    Spawn,
    Turn,
    Build(DVec2),
    Aim,
    Miss,
    Cast(Spell, DVec2),
    Thaw,
    Dose,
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
            Game::Cast(spell, at) => spells::cast(sim, spell, at)?,
            Game::Thaw => sim.set_rate(entity, 1.0)?,
            Game::Dose => towers::hurt(sim, entity)?,
            Game::Touched(contact) => towers::touch(sim, contact)?,
            Game::Contact(_) => {}
            Game::Render => {
                creeps::draw(sim);
                towers::draw(sim);
                spells::draw(sim);
                keep::draw(sim)?;
                next_frame().await;
                if is_mouse_button_pressed(MouseButton::Left) {
                    sim.input(entity, Game::Build(towers::mouse()));
                }
                for (key, spell) in [(KeyCode::F, Spell::Frost), (KeyCode::P, Spell::Poison)] {
                    if is_key_pressed(key) {
                        sim.input(entity, Game::Cast(spell, towers::mouse()));
                    }
                }
            }
        }
    }
    Ok(())
}

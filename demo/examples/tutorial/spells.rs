use hecs_desk::{contact::DVec2, prelude::*};
use macroquad::prelude::*;

use crate::{Game, GameKind, creeps::CREEPS, keep};

const PRICE: u32 = 10;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spell {
    Frost,
    Poison,
}

pub(crate) fn cast(sim: &mut Sim<Game>, spell: Spell, at: DVec2) -> Result<(), Error> {
    let keep = keep::get(sim)?;
    if keep.gold < PRICE {
        return Ok(());
    }
    keep.gold -= PRICE;
    let space = Space::find(sim.world()).ok_or_else(|| Error::other("there is no space"))?;
    let second = Span::from_secs(1);
    for creep in space.within(sim.world(), sim.now(), at, 150.0, CREEPS) {
        let mut timers = sim.on(creep.entity)?.on_world_clock();
        if spell == Spell::Frost {
            timers.set_after(second * 4, Game::Thaw);
            sim.set_rate(creep.entity, 0.3)?;
        } else {
            timers.set_repeat(second, second, 5, Game::Dose)?;
        }
    }
    Ok(())
}

pub(crate) fn draw(sim: &Sim<Game>) {
    for (body, timers) in &mut sim.world().query::<(&Body, &Scheduled<Game>)>() {
        let at = body.position(sim.now()).as_vec2();
        if timers.rate() < 1.0 {
            draw_circle_lines(at.x, at.y, 18.0, 4.0, SKYBLUE);
        }
        if timers.contains(GameKind::Dose) {
            draw_circle_lines(at.x, at.y, 14.0, 4.0, GREEN);
        }
    }
    draw_text("F: frost, P: poison, 10 gold", 460.0, 570.0, 24.0, WHITE);
}

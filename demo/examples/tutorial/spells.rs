use hecs_desk::contact::{self, Body};
use hecs_desk::{Scheduled, Span, hecs::Entity};
use macroquad::prelude::*;

use crate::state::{Result, State};
use crate::{Game, GameKind, creeps::CREEPS, towers::mouse};

const PRICE: u32 = 10;

pub(crate) fn cast_on_key(state: &mut State) -> Result {
    let (frost, poison) = (is_key_pressed(KeyCode::F), is_key_pressed(KeyCode::P));
    if !(frost || poison) || state.gold < PRICE {
        return Ok(());
    }
    state.gold -= PRICE;
    let (world, scheduler) = (&mut state.world, &mut state.scheduler);
    let (now, second) = (scheduler.now(), Span::from_secs(1));
    for creep in state.space.within(world, now, mouse(), 150.0, CREEPS) {
        let mut timers = scheduler.on(world, creep.entity)?.on_world_clock();
        if frost {
            timers.set_after(second * 4, Game::Thaw);
            contact::set_rate(world, scheduler, creep.entity, 0.3)?;
        } else {
            timers.set_repeat(second, second, 5, Game::Dose)?;
        }
    }
    Ok(())
}

pub(crate) fn thaw(state: &mut State, creep: Entity) -> Result {
    contact::set_rate(&mut state.world, &mut state.scheduler, creep, 1.0)?;
    Ok(())
}

pub(crate) fn draw(state: &State) {
    for (body, timers) in &mut state.world.query::<(&Body, &Scheduled<Game>)>() {
        let at = body.position(state.scheduler.now()).as_vec2();
        if timers.rate() < 1.0 {
            draw_circle_lines(at.x, at.y, 18.0, 4.0, SKYBLUE);
        }
        if timers.contains(GameKind::Dose) {
            draw_circle_lines(at.x, at.y, 14.0, 4.0, GREEN);
        }
    }
    draw_text("F: frost, P: poison, 10 gold", 460.0, 570.0, 24.0, WHITE);
}

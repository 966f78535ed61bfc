use hecs_desk::contact::{self, Body, DVec2, Layers, Shape, dvec2};
use hecs_desk::hecs::Entity;
use macroquad::prelude::*;

use crate::Game;
use crate::state::{Result, State};

pub(crate) const CREEPS: Layers = Layers::single(0);
const ROAD: [DVec2; 6] = [
    dvec2(-20.0, 150.0),
    dvec2(620.0, 150.0),
    dvec2(620.0, 310.0),
    dvec2(180.0, 310.0),
    dvec2(180.0, 470.0),
    dvec2(740.0, 470.0),
];

pub(crate) struct Creep {
    pub(crate) health: u32,
    /// The corner of the road that it is walking to.
    corner: usize,
}

pub(crate) fn spawn(state: &mut State) -> Result {
    let health = 6 + state.gone / 2;
    // It is on the layer CREEPS, and meets every other.
    let shape = Shape::disc(ROAD[0], 14.0).layers(CREEPS, !CREEPS);
    let (world, scheduler) = (&mut state.world, &mut state.scheduler);
    let creep = (Creep { health, corner: 0 },);
    let entity = state
        .space
        .spawn(world, scheduler, shape.may_overlap(), creep)?;
    turn(state, entity)
}

pub(crate) fn turn(state: &mut State, entity: Entity) -> Result {
    let (world, scheduler) = (&mut state.world, &mut state.scheduler);
    let creep = world.query_one_mut::<&mut Creep>(entity)?;
    creep.corner += 1;
    if let Some(&corner) = ROAD.get(creep.corner) {
        let trip = contact::head_for(world, scheduler, entity, corner, 110.0)?;
        scheduler.on(world, entity)?.set_after(trip, Game::Turn);
    } else {
        contact::despawn(world, scheduler, entity)?;
        state.lives = state.lives.saturating_sub(1);
        state.gone += 1;
    }
    Ok(())
}

pub(crate) fn draw(state: &State) {
    clear_background(Color::from_hex(0x42744c));
    for leg in ROAD.windows(2) {
        let (min, max) = (leg[0].min(leg[1]) - 22.0, leg[0].max(leg[1]) + 22.0);
        let (at, size) = (min.as_vec2(), (max - min).as_vec2());
        draw_rectangle(at.x, at.y, size.x, size.y, BEIGE);
    }
    for (creep, body) in &mut state.world.query::<(&Creep, &Body)>() {
        let at = body.position(state.scheduler.now()).as_vec2();
        draw_circle(at.x, at.y, 14.0, MAROON);
        let health = format!("{:^3}", creep.health);
        draw_text(&health, at.x - 11.0, at.y + 4.0, 16.0, WHITE);
    }
    let keep = ROAD[5].as_vec2();
    draw_poly(keep.x, keep.y, 4, 48.0, 45.0, DARKBLUE);
}

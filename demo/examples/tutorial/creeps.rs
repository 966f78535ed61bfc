use hecs_desk::contact::{DVec2, Layers, dvec2};
use hecs_desk::prelude::*;
use macroquad::prelude::*;

use crate::{Game, keep};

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

pub(crate) fn spawn(sim: &mut Sim<Game>) -> Result<(), Error> {
    let health = 6 + keep::get(sim)?.gone / 2;
    // It is on the channel CREEPS, and meets every other.
    let shape = Shape::disc(ROAD[0], 14.0).layers(CREEPS, !CREEPS);
    let creep = (Creep { health, corner: 0 },);
    let entity = sim.contact()?.spawn(shape.may_overlap(), creep)?;
    turn(sim, entity)
}

pub(crate) fn turn(sim: &mut Sim<Game>, entity: Entity) -> Result<(), Error> {
    let creep = sim.world_mut().query_one_mut::<&mut Creep>(entity)?;
    creep.corner += 1;
    if let Some(&corner) = ROAD.get(creep.corner) {
        let trip = sim.contact()?.head_for(entity, corner, 110.0)?;
        sim.on(entity)?.set_after(trip, Game::Turn);
    } else {
        let keep = keep::get(sim)?;
        (keep.lives, keep.gone) = (keep.lives.saturating_sub(1), keep.gone + 1);
        if keep.lives == 0 {
            sim.pause();
        }
        sim.despawn(entity)?;
    }
    Ok(())
}

pub(crate) fn draw(sim: &Sim<Game>) {
    clear_background(Color::from_hex(0x42744c));
    for leg in ROAD.windows(2) {
        let (min, max) = (leg[0].min(leg[1]) - 22.0, leg[0].max(leg[1]) + 22.0);
        let (at, size) = (min.as_vec2(), (max - min).as_vec2());
        draw_rectangle(at.x, at.y, size.x, size.y, BEIGE);
    }
    for (creep, body) in &mut sim.world().query::<(&Creep, &Body)>() {
        let at = body.position(sim.now()).as_vec2();
        draw_circle(at.x, at.y, 14.0, MAROON);
        let health = format!("{:^3}", creep.health);
        draw_text(&health, at.x - 11.0, at.y + 4.0, 16.0, WHITE);
    }
    let keep = ROAD[5].as_vec2();
    draw_poly(keep.x, keep.y, 4, 48.0, 45.0, DARKBLUE);
}

use hecs_desk::contact::{DVec2, Layers};
use hecs_desk::prelude::*;
use macroquad::prelude::*;

use crate::creeps::{CREEPS, Creep};
use crate::{Game, GameKind, keep};

const DEFENCES: Layers = Layers::single(1);
const PRICE: u32 = 30;
const SHOT_SPEED: f64 = 500.0;

struct Tower;
struct Shot;

pub(crate) fn mouse() -> DVec2 {
    let (x, y) = mouse_position();
    DVec2::new(x.into(), y.into())
}

pub(crate) fn build(sim: &mut Sim<Game>, at: DVec2) -> Result<(), Error> {
    let keep = keep::get(sim)?;
    if keep.gold >= PRICE {
        keep.gold -= PRICE;
        let range = Shape::sensor(at, 120.0).layers(DEFENCES, CREEPS);
        sim.contact()?.spawn(range, (Tower,))?;
    }
    Ok(())
}

pub(crate) fn touch(sim: &mut Sim<Game>, contact: Contact) -> Result<(), Error> {
    if let Contact::Entered { sensor, .. } = contact {
        sim.on(sensor)?.set_unless_pending(Span::ZERO, Game::Aim);
    } else if let Contact::Hit(hit) = contact
        && let Some((shot, creep)) = hit.between::<Shot, Creep>(sim.world())
    {
        sim.despawn(shot)?;
        hurt(sim, creep)?;
    }
    Ok(())
}

pub(crate) fn aim(sim: &mut Sim<Game>, tower: Entity) -> Result<(), Error> {
    let Some(&creep) = sim.contact()?.inside(tower).first() else {
        return Ok(()); // It schedules nothing, and so it sleeps.
    };
    let (world, now) = (sim.world(), sim.now());
    let from = world.get::<&Body>(tower)?.position(now);
    let target = world.get::<&Body>(creep)?.intercept(now, from, SHOT_SPEED);
    if let Some(target) = target {
        let shape = Shape::disc(from, 4.0).layers(DEFENCES, CREEPS);
        let shot = sim.contact()?.spawn(shape.may_overlap(), (Shot,))?;
        let trip = sim.contact()?.head_for(shot, target, SHOT_SPEED)?;
        sim.on(shot)?.set_after(trip, Game::Miss);
    }
    sim.on(tower)?.set_after(Span::from_millis(500), Game::Aim);
    Ok(())
}

pub(crate) fn hurt(sim: &mut Sim<Game>, entity: Entity) -> Result<(), Error> {
    let creep = sim.world_mut().query_one_mut::<&mut Creep>(entity)?;
    creep.health -= 1;
    if creep.health == 0 {
        sim.despawn(entity)?;
        let keep = keep::get(sim)?;
        (keep.gold, keep.gone) = (keep.gold + 5, keep.gone + 1);
    }
    Ok(())
}

pub(crate) fn draw(sim: &Sim<Game>) {
    for (_, body, timers) in &mut sim.world().query::<(&Tower, &Body, &Scheduled<Game>)>() {
        let (at, range) = (body.position(sim.now()).as_vec2(), body.radius() as f32);
        let is_awake = timers.contains(GameKind::Aim);
        let colour = if is_awake { GOLD } else { GRAY };
        draw_poly(at.x, at.y, 48, range, 0.0, colour.with_alpha(0.12));
        draw_poly(at.x, at.y, 6, 18.0, 0.0, colour);
    }
    for (_, body) in &mut sim.world().query::<(&Shot, &Body)>() {
        let at = body.position(sim.now()).as_vec2();
        draw_circle(at.x, at.y, 4.0, WHITE);
    }
    draw_text("Click: tower, 30 gold", 20.0, 570.0, 24.0, WHITE);
}

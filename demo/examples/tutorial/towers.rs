use hecs_desk::contact::{self, Body, Contact, DVec2, Layers, Shape};
use hecs_desk::{Scheduled, Span, hecs::Entity};
use macroquad::prelude::*;

use crate::creeps::{CREEPS, Creep};
use crate::state::{Result, State};
use crate::{Game, GameKind};

const DEFENCES: Layers = Layers::single(1);
const PRICE: u32 = 30;
const SHOT_SPEED: f64 = 500.0;

struct Tower;
struct Shot;

pub(crate) fn mouse() -> DVec2 {
    let (x, y) = mouse_position();
    DVec2::new(x.into(), y.into())
}

pub(crate) fn build_on_click(state: &mut State) -> Result {
    if is_mouse_button_pressed(MouseButton::Left) && state.gold >= PRICE {
        state.gold -= PRICE;
        let (world, scheduler) = (&mut state.world, &mut state.scheduler);
        let range = Shape::sensor(mouse(), 120.0).layers(DEFENCES, CREEPS);
        state.space.spawn(world, scheduler, range, (Tower,))?;
    }
    Ok(())
}

pub(crate) fn touch(state: &mut State, contact: Option<Contact>) -> Result {
    let (world, scheduler) = (&mut state.world, &mut state.scheduler);
    match contact {
        Some(Contact::Entered { sensor, .. }) => {
            let mut tower = scheduler.on(world, sensor)?;
            tower.set_unless_pending(Span::ZERO, Game::Aim);
        }
        Some(Contact::Hit(hit)) => {
            if let Some((shot, creep)) = hit.between::<Shot, Creep>(world) {
                world.despawn(shot)?;
                scheduler.send(world, creep, Game::Hurt(1));
            }
        }
        _ => {}
    }
    Ok(())
}

pub(crate) fn aim(state: &mut State, tower: Entity) -> Result {
    let (world, scheduler) = (&mut state.world, &mut state.scheduler);
    let Some(&creep) = contact::inside(world, tower).first() else {
        return Ok(()); // It schedules nothing, and so it sleeps.
    };
    let now = scheduler.now();
    let from = world.get::<&Body>(tower)?.position(now);
    let target = world.get::<&Body>(creep)?.intercept(now, from, SHOT_SPEED);
    if let Some(target) = target {
        let shape = Shape::disc(from, 4.0).layers(DEFENCES, CREEPS);
        let shot = state
            .space
            .spawn(world, scheduler, shape.may_overlap(), (Shot,))?;
        let trip = contact::head_for(world, scheduler, shot, target, SHOT_SPEED)?;
        scheduler.on(world, shot)?.set_after(trip, Game::Miss);
    }
    let reload = Span::from_millis(500);
    scheduler.on(world, tower)?.set_after(reload, Game::Aim);
    Ok(())
}

pub(crate) fn hurt(state: &mut State, entity: Entity, damage: u32) -> Result {
    let creep = state.world.query_one_mut::<&mut Creep>(entity)?;
    creep.health = creep.health.saturating_sub(damage);
    if creep.health == 0 {
        contact::despawn(&mut state.world, &mut state.scheduler, entity)?;
        state.gold += 5;
        state.gone += 1;
    }
    Ok(())
}

pub(crate) fn draw(state: &State) {
    let (world, now) = (&state.world, state.scheduler.now());
    for (_, body, timers) in &mut world.query::<(&Tower, &Body, &Scheduled<Game>)>() {
        let (at, range) = (body.position(now).as_vec2(), body.radius() as f32);
        let colour = if timers.contains(GameKind::Aim) {
            GOLD
        } else {
            GRAY
        };
        draw_poly(at.x, at.y, 48, range, 0.0, colour.with_alpha(0.12));
        draw_poly(at.x, at.y, 6, 18.0, 0.0, colour);
    }
    for (_, body) in &mut world.query::<(&Shot, &Body)>() {
        let at = body.position(now).as_vec2();
        draw_circle(at.x, at.y, 4.0, WHITE);
    }
    draw_text("Click: tower, 30 gold", 20.0, 570.0, 24.0, WHITE);
}

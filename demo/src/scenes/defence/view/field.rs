//! The valleys, and all that stands or moves in them. The grid says which bodies are in view.

use hecs_desk::Scheduled;
use hecs_desk::contact::{Body, DVec2, Layers, dvec2};
use hecs_desk::hecs::{Entity, Query};

use super::art;
use super::effects::Effects;
use super::pen::Pen;
use crate::egui::Color32;
use crate::paint::{Bounds, Painter, palette};
use crate::scene::Frame;
use crate::scenes::defence::creeps::Creep;
use crate::scenes::defence::event::{DefenceEvent, DefenceEventKind};
use crate::scenes::defence::map::{Cell, Map, PITCH, SIZE};
use crate::scenes::defence::model::Defence;
use crate::scenes::defence::rules::{CREEPS, SHOTS, TOWERS};
use crate::scenes::defence::shots::Shot;
use crate::scenes::defence::towers::Tower;
use crate::scenes::defence::valley::{Outcome, Realm, Valley};

const GRASS: Color32 = Color32::from_rgb(66, 116, 76);
const MOWN: Color32 = Color32::from_rgb(71, 123, 80);
const ROAD: Color32 = Color32::from_rgb(204, 180, 132);
/// With fewer points of the screen to a tile, the figures of several valleys are drawn as dots.
const DETAIL: f64 = 14.0;
/// With fewer still, even roads and dots are too small to tell apart.
const OUTLINE: f64 = 1.0;

type Timers = Scheduled<DefenceEvent>;

pub(super) fn draw(frame: &Frame<'_, Defence>, painter: &mut Painter, effects: &mut Effects) {
    let valleys = valleys_in_view(frame, painter.visible());
    let each_valley = |draw: &mut dyn FnMut(Entity, &Valley)| {
        for &entity in &valleys {
            if let Some(valley) = frame.get::<Valley>(entity) {
                draw(entity, &valley);
            }
        }
    };
    if painter.scale() < DETAIL && valleys.len() > 1 {
        each_valley(&mut |_, valley| sketch(painter, valley));
        return dots(frame, painter);
    }
    each_valley(&mut |_, valley| ground(painter, &valley.map));
    in_view::<(&Tower, &Body, &Timers)>(frame, painter, TOWERS, tower);
    in_view::<(&Creep, &Body, &Timers)>(frame, painter, CREEPS, creep);
    each_valley(&mut |entity, valley| buildings(frame, painter, entity, valley));
    in_view::<(&Creep, &Body)>(frame, painter, CREEPS, health_bar);
    in_view::<(&Shot, &Body)>(frame, painter, SHOTS, shot);
    effects.draw(frame, painter);
}

fn valleys_in_view(frame: &Frame<'_, Defence>, view: Bounds) -> Vec<Entity> {
    let Some(realm) = frame.get::<Realm>(frame.model.realm) else {
        return Vec::new();
    };
    let [min, max] = [view.min, view.max].map(|corner| DVec2::from(corner) / PITCH);
    let rows = realm.valleys.chunks(realm.columns.max(1) as usize);
    let rows = rows.take(max.y.ceil() as usize).skip(min.y as usize);
    let valleys = rows.flat_map(|row| row.iter().take(max.x.ceil() as usize).skip(min.x as usize));
    valleys.copied().collect()
}

fn in_view<Q: Query>(
    frame: &Frame<'_, Defence>,
    painter: &mut Painter,
    layers: Layers,
    draw: fn(&Frame<'_, Defence>, &mut Painter, Entity, Q::Item<'_>),
) {
    // Legs and trails reach a little past a body.
    let Bounds { min, max } = painter.visible();
    let (min, max) = (DVec2::from(min) - 0.6, DVec2::from(max) + 0.6);
    let space = frame.model.space;
    for entity in space.in_rect(frame.world, frame.now, min, max, layers) {
        if let Ok(item) = frame.world.query_one::<Q>(entity).get() {
            draw(frame, painter, entity, item);
        }
    }
}

/// A valley from afar. Its colour tells how its game has ended.
fn sketch(painter: &mut Painter, valley: &Valley) {
    let colour = match valley.outcome {
        Outcome::Playing => art::shade(GRASS, 0.4),
        Outcome::Won => GRASS,
        Outcome::Lost => art::shade(palette::RED, 0.65),
    };
    let map = &valley.map;
    painter.rect(Bounds::new(map.origin, map.origin + SIZE), colour);
    if painter.scale() > OUTLINE {
        let width = painter.points(0.8);
        painter.path(map.corners(), width, art::shade(ROAD, 0.4));
    }
}

fn dots(frame: &Frame<'_, Defence>, painter: &mut Painter) {
    let mut dot = |entity: Entity, body: &Body, radius: f64, colour: Color32| {
        painter.disc(body.position(frame.now), radius, frame.tint(entity, colour));
    };
    for (entity, tower, body) in &mut frame.world.query::<(Entity, &Tower, &Body)>() {
        dot(entity, body, 0.45, art::weapon_colour(tower.design.weapon));
    }
    for (entity, creep, body) in &mut frame.world.query::<(Entity, &Creep, &Body)>() {
        dot(
            entity,
            body,
            body.radius(),
            art::species_colour(creep.species),
        );
    }
}

fn ground(painter: &mut Painter, map: &Map) {
    let area = Bounds::new(map.origin - 0.08, map.origin + SIZE + 0.08);
    painter.rounded_rect(area, 0.2, GRASS);
    let variety = |Cell(column, row): Cell| {
        let mixed = (column as u32 * 31 + row as u32 * 977 + 5).wrapping_mul(0x9e37_79b9);
        ((mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b) >> 24) as u8
    };
    let scatter = |cell: Cell| map.centre(cell) + DVec2::from_angle(variety(cell).into()) * 0.24;
    for cell in Cell::all() {
        if (cell.0 + cell.1) % 2 == 0 {
            painter.rect(Bounds::around(map.centre(cell), [1.0, 1.0]), MOWN);
        }
        let mut pen = Pen::at(painter, scatter(cell));
        match variety(cell) % 12 {
            0 => pen.disc((0.0, 0.0), 0.04, Color32::from_rgb(214, 224, 190)),
            1..=3 => {
                for lean in [-0.07, 0.0, 0.07] {
                    pen.bar(
                        (lean * 0.4, -0.05),
                        (lean, 0.06),
                        0.025,
                        art::shade(GRASS, 0.2),
                    );
                }
            }
            _ => {}
        }
    }
    for (half, colour) in [(0.48, art::shade(ROAD, 0.4)), (0.42, ROAD)] {
        for (from, to) in map.corners().zip(map.corners().skip(1)) {
            let leg = Bounds::new(from.min(to) - half, from.max(to) + half);
            painter.rounded_rect(leg, half, colour);
        }
    }
    for cell in Cell::all().filter(|&cell| variety(cell) % 3 != 0 && map.is_road(cell)) {
        painter.disc(scatter(cell), 0.04, art::shade(ROAD, 0.14));
    }
    // Chevrons show which way the creeps go.
    for (from, to) in map.corners().zip(map.corners().skip(1)) {
        let mut pen = Pen::at(painter, from.lerp(to, 0.3));
        pen.turn((to - from).normalize());
        for side in [1.0, -1.0] {
            pen.bar(
                (0.1, -0.02 * side),
                (-0.08, 0.17 * side),
                0.06,
                art::shade(ROAD, 0.18),
            );
        }
    }
    for &cell in &map.trees {
        art::tree(&mut Pen::at(painter, map.centre(cell)), variety(cell));
    }
}

fn buildings(frame: &Frame<'_, Defence>, painter: &mut Painter, entity: Entity, valley: &Valley) {
    art::cave(&mut Pen::at(painter, valley.map.cave()));
    let (roof, flutter) = match valley.outcome {
        Outcome::Lost => (palette::FAINT, None),
        _ => (palette::BLUE, Some((frame.now.as_secs_f64() * 5.0).sin())),
    };
    let mut pen = Pen::at(painter, valley.map.keep());
    art::keep(&mut pen, frame.tint(entity, roof), flutter);
}

fn tower(
    frame: &Frame<'_, Defence>,
    painter: &mut Painter,
    entity: Entity,
    (tower, body, timers): (&Tower, &Body, &Timers),
) {
    let at = body.position(frame.now);
    let reload = timers.progress(DefenceEventKind::Aim, frame.now);
    let own = art::weapon_colour(tower.design.weapon);
    let colour = frame.tint(entity, reload.map_or(art::shade(own, 0.25), |_| own));
    let recoil = reload.map_or(0.0, |done| (1.0 - done).powi(3));
    art::tower(
        &mut Pen::at(painter, at),
        tower.design,
        tower.facing,
        recoil,
        colour,
    );
    if reload.is_none() {
        let size = painter.points(0.26);
        let rise = (frame.now.as_secs_f64() * 2.0 + at.x).sin() * 0.04;
        let above = at + dvec2(0.42, 0.44 + rise);
        painter.label(above, "zZ", size, palette::TEXT);
    }
}

fn creep(
    frame: &Frame<'_, Defence>,
    painter: &mut Painter,
    entity: Entity,
    (creep, body, timers): (&Creep, &Body, &Timers),
) {
    let (at, radius) = (body.position(frame.now), body.radius());
    let mut colour = art::species_colour(creep.species);
    painter.disc(
        at + dvec2(0.04, -0.06),
        radius * 1.1,
        Color32::from_black_alpha(50),
    );
    if timers.rate() < 1.0 {
        colour = colour.lerp_to_gamma(art::ICE, 0.55);
        Pen::at(painter, at).regular((0.0, 0.0), radius * 1.55, 6, art::ICE.gamma_multiply(0.7));
    }
    // By its own clock, so that frost slows its legs too.
    let age = timers.clock(frame.now).as_secs_f64() + f64::from(entity.id());
    let stride = (age * 2.0 * body.velocity().length() / radius).sin();
    let mut pen = Pen::at(painter, at);
    pen.turn(body.velocity().normalize_or(DVec2::X) * radius);
    art::creep(&mut pen, creep.species, stride, frame.tint(entity, colour));
    if let Some(rise) = timers.progress(DefenceEventKind::Dose, frame.now) {
        for (x, lag) in [(-0.7, 0.0), (0.1, 0.35), (0.75, 0.7)] {
            let rise = (rise + lag).fract();
            let bubble = at + dvec2(x, 1.8 * rise - 0.4) * radius;
            painter.disc(bubble, 0.1 - 0.06 * rise, art::shade(art::VENOM, 0.5));
            painter.disc(bubble, 0.075 - 0.05 * rise, art::VENOM);
        }
    }
}

fn health_bar(
    frame: &Frame<'_, Defence>,
    painter: &mut Painter,
    _: Entity,
    (creep, body): (&Creep, &Body),
) {
    if creep.health >= creep.full_health {
        return;
    }
    let share = f64::from(creep.health) / f64::from(creep.full_health);
    let radius = body.radius();
    let mut pen = Pen::at(
        painter,
        body.position(frame.now) + dvec2(-radius, radius + 0.16),
    );
    pen.bar(
        (-0.02, 0.0),
        (2.0 * radius + 0.02, 0.0),
        0.11,
        palette::BACKGROUND,
    );
    let colour = palette::heat(1.0 - share as f32 / 2.0);
    pen.bar((0.0, 0.0), (2.0 * radius * share, 0.0), 0.07, colour);
}

fn shot(
    frame: &Frame<'_, Defence>,
    painter: &mut Painter,
    entity: Entity,
    (shot, body): (&Shot, &Body),
) {
    let weapon = shot.design.weapon;
    let mut pen = Pen::at(painter, body.position(frame.now));
    pen.turn(body.velocity().normalize_or(DVec2::X));
    art::shot(
        &mut pen,
        weapon,
        frame.tint(entity, art::weapon_colour(weapon)),
    );
}

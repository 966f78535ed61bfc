//! What a district looks like. A tile is one unit wide.

use std::f64::consts::{PI, TAU};

use hecs_desk::hecs::{Entity, EntityRef};

use super::model::Factory;
use super::parts::*;
use super::status::{self, Lack};
use super::switching::{self, Scripted};
use crate::egui::{Align2, Color32};
use crate::paint::palette::*;
use crate::paint::{Bounds, Painter, Point, polar};
use crate::scene::Frame;

/// The room that a district takes, and the distance between its lines.
pub(super) const SIZE: Point = [13.6, 8.6];
pub(super) const PITCH: f64 = 1.15;
/// From so many points for a tile on, machines are drawn as dots, and then in full.
const DOTS: f64 = 5.0;
pub(super) const DETAIL: f64 = 16.0;
/// In the order of [`State`].
pub(super) const SIGNS: [Color32; 3] = [GREEN, YELLOW, RED];
/// In the order of [`Goods`].
const GOODS: [Color32; 3] = [Color32::from_rgb(205, 170, 135), BLUE, PURPLE];

/// The middle of a tile. The districts lie in a square, and column `TILES` is the workers' aisle.
pub(super) fn middle(factory: &Factory, district: u32, line: f64, column: f64) -> Point {
    let x = f64::from(district % factory.across) * SIZE[0];
    let y = f64::from(district / factory.across) * SIZE[1];
    [x + 1.1 + column, -y - 1.7 - line * PITCH]
}

/// The district's floor, without the gap to the next.
pub(super) fn ground(factory: &Factory, district: u32) -> Bounds {
    let [x, y] = middle(factory, district, 0.0, 0.0);
    Bounds::new([x - 0.9, y + 1.9 - SIZE[1]], [x - 1.3 + SIZE[0], y + 1.5])
}

pub(super) fn districts_in(
    factory: &Factory,
    Bounds { min, max }: Bounds,
) -> impl Iterator<Item = Entity> {
    let across = factory.across as usize;
    let seen = |from: f64, to: f64| from as usize..across.min(to.ceil() as usize);
    let columns = seen(min[0] / SIZE[0], max[0] / SIZE[0]);
    seen(-max[1] / SIZE[1], -min[1] / SIZE[1])
        .flat_map(move |row| columns.clone().map(move |column| row * across + column))
        .filter_map(|number| factory.districts.get(number).copied())
}

/// Where a worker is, and how much of the job is done. A job begins with the walk to its line.
pub(super) fn post(frame: &Frame<'_, Factory>, entity: EntityRef<'_>) -> Option<(Point, f64)> {
    let worker @ Worker { line, round, .. } = Worker::read(entity, frame.now)?;
    let office = frame.get::<Office>(frame.model.office)?;
    let district = frame.get::<District>(worker.district)?.number;
    let done = f64::from(1.0 - worker.left / office.packing);
    let from = f64::from(if line > round.0 { line - 1 } else { round.1 });
    let line = from + (f64::from(line) - from) * (done * 8.0).min(1.0);
    let at = middle(frame.model, district, line, TILES as f64 + 0.1);
    Some((at, done))
}

pub(super) struct Pen<'a> {
    pub(super) frame: &'a Frame<'a, Factory>,
    pub(super) painter: &'a mut Painter,
}

impl Pen<'_> {
    pub(super) fn district(&mut self, entity: Entity) -> Option<()> {
        let (frame, scale) = (self.frame, self.painter.scale());
        let entity = frame.world.entity(entity).ok()?;
        let (district, floor) = (District::read(entity, frame.now)?, entity.get::<&Floor>()?);
        let [x, y] = middle(frame.model, district.number, 0.0, 0.0);
        let ground = ground(frame.model, district.number);
        let (lag, is_stopped) = (district.behind, district.cut || district.frozen);
        let (words, colour, shade) = match () {
            () if district.frozen => (format!("frozen, {lag:.0} s behind"), CYAN, 0),
            () if lag > 0.0 => (format!("catching up, {lag:.0} s behind"), CYAN, 0),
            () if district.cut => ("power cut".into(), RED, 150),
            () if district.browned_out => ("brownout: half speed".into(), ORANGE, 60),
            () => ("full power".into(), WALL, 0),
        };
        if scale < DOTS {
            self.painter.rect(ground, dim(colour, 0.55));
            return Some(());
        }
        self.painter.rounded_rect(ground, 0.25, SURFACE);
        self.bar([x - 0.45, y + 0.66], [12.3, 0.08], colour);
        for (line, tiles) in (0..).zip(&floor.lines) {
            let buildings = status::buildings(frame.world, tiles);
            for (column, tile) in (0_u8..).zip(tiles) {
                let at = middle(frame.model, district.number, line.into(), column.into());
                let Some(building) = tile.and_then(|it| frame.world.entity(it).ok()) else {
                    self.painter.disc(at, 0.06, FAINT);
                    continue;
                };
                match Machine::read(building, frame.now) {
                    Some(machine) => {
                        let lacks = status::lacks(&machine, &buildings, column.into());
                        self.machine(building, machine, at, lacks, is_stopped);
                    }
                    None => self.chest(at, building.entity()),
                }
            }
        }
        let shade = Color32::from_black_alpha(shade);
        self.bar(ground.min, [11.45, 7.3], shade);
        let name = District::name(district.number);
        self.text([x - 0.45, y + 1.1], Align2::LEFT_CENTER, &name, MUTED);
        if scale >= DETAIL {
            floor.workers.iter().for_each(|&it| _ = self.worker(it));
            self.text([x + 11.85, y + 1.1], Align2::RIGHT_CENTER, &words, colour);
        }
        if district.frozen {
            let ice = CYAN.gamma_multiply(0.16);
            self.painter.rounded_rect(ground, 0.25, ice);
        }
        Some(())
    }

    /// A machine that works is bright. A sleeper is dim, with a sign on the side that it waits on.
    /// One that is cut off has a cross on that side.
    fn machine(
        &mut self,
        entity: EntityRef<'_>,
        machine: Machine,
        at @ [x, y]: Point,
        lacks: [Option<Lack>; 2],
        is_stopped: bool,
    ) {
        let (goods, scale) = (GOODS[machine.gives as usize], self.painter.scale());
        let (sign, whole) = (SIGNS[machine.state as usize], machine.building.seconds());
        let (done, glow, ink) = match machine.state {
            State::Working => (f64::from(1.0 - machine.left / f32::from(whole)), 0.33, TEXT),
            State::Starved => (0.0, 0.14, WALL),
            State::Blocked => (1.0, 0.12, WALL),
        };
        let is_cut_off = lacks != [None; 2];
        let (sign, glow, ink) = match () {
            () if is_cut_off => (ORANGE, 0.25, ink),
            () if is_stopped => (WALL, 0.25, WALL),
            () => (sign, glow, ink),
        };
        if scale < DETAIL {
            return self.painter.disc(at, 0.42, dim(sign, 3.0 * glow));
        }
        let hoppers = entity.get::<&Hoppers>().map(|it| *it);
        let (ground, ink) = (dim(sign, glow), self.frame.tint(entity.entity(), ink));
        let (painter, tile) = (&mut *self.painter, Bounds::around(at, [0.9; 2]));
        painter.rounded_rect(tile, 0.14, ground);
        if machine.building == Building::Mine {
            let tip = y - 0.14 - 0.06 * (done * 4.0 * TAU).sin();
            painter.polygon(
                [[x - 0.3, y - 0.3], [x, y - 0.1], [x + 0.3, y - 0.3]],
                goods,
            );
            painter.polygon(
                [[x - 0.15, tip + 0.3], [x + 0.15, tip + 0.3], [x, tip]],
                ink,
            );
            self.bar([x - 0.22, tip + 0.33], [0.44, 0.09], ink);
        } else if machine.building == Building::Inserter {
            let hand = polar([x, y - 0.2], 0.4, PI * (0.8 - 0.6 * done));
            painter.line([x, y - 0.2], hand, 0.08 * scale as f32, ink);
            painter.disc([x, y - 0.2], 0.11, ink);
            if machine.state != State::Starved {
                painter.disc(hand, 0.1, goods);
            }
            let tray = hoppers.and_then(|it| self.store(it.0));
            if let Some(tray) = tray.filter(|it| it.count > 0) {
                (self.painter).disc([x - 0.3, y - 0.26], 0.08, GOODS[tray.goods as usize]);
            }
        } else {
            for turn in [0.0, 0.25, 0.5, 0.75] {
                let [from, to] = [0.25, -0.25].map(|it| polar(at, it, (turn - done) * PI));
                painter.line(from, to, 0.1 * scale as f32, ink);
            }
            painter.disc(at, 0.19, ink);
            painter.disc(at, 0.09, ground);
            self.hopper(hoppers.map(|it| it.0), [x - 0.39, y - 0.27]);
            self.hopper(hoppers.and_then(|it| it.1), [x + 0.29, y - 0.27]);
        }
        for (lack, side) in lacks.into_iter().zip([-0.36, 0.36]) {
            lack.inspect(|_| self.cross([x + side, y + 0.3]));
        }
        match machine.state {
            State::Working => self.bar([x - 0.33, y - 0.42], [0.66 * done, 0.06], sign),
            _ if is_cut_off => {}
            State::Starved => self.painter.ring([x - 0.5, y], 0.09, 1.5, sign),
            State::Blocked => self.bar([x + 0.44, y - 0.25], [0.06, 0.5], dim(sign, 0.8)),
        }
    }

    fn cross(&mut self, at @ [x, y]: Point) {
        self.painter.disc(at, 0.2, ORANGE);
        let width = self.painter.points(0.06);
        for up in [0.09, -0.09] {
            (self.painter).line([x - 0.09, y - up], [x + 0.09, y + up], width, BACKGROUND);
        }
    }

    fn chest(&mut self, at @ [x, y]: Point, entity: Entity) {
        if self.painter.scale() < DETAIL {
            return self.painter.disc(at, 0.3, FAINT);
        }
        self.bar([x - 0.42, y - 0.42], [0.84; 2], FAINT);
        self.bar([x - 0.38, y - 0.38], [0.76; 2], BACKGROUND);
        let store = self.store(entity).unwrap_or(Store::CHEST);
        for item in 0..store.count {
            let [across, up] = [item % 4, item / 4].map(|it| f64::from(it) * 0.18 - 0.27);
            self.painter
                .disc([x + across, y + up], 0.07, GOODS[store.goods as usize]);
        }
    }

    fn store(&self, entity: Entity) -> Option<Store> {
        switching::read_store(self.frame.world, self.frame.model.main_loop, entity)
    }

    fn hopper(&mut self, hopper: Option<Entity>, at: Point) {
        if let Some(store) = hopper.and_then(|it| self.store(it)) {
            self.gauge(
                at,
                f32::from(store.count) / f32::from(store.capacity),
                GOODS[store.goods as usize],
            );
        }
    }

    /// The ring is its job, and the gauge its food.
    fn worker(&mut self, entity: Entity) -> Option<()> {
        let entity = self.frame.world.entity(entity).ok()?;
        let worker = Worker::read(entity, self.frame.now)?;
        let (at @ [x, y], done) = post(self.frame, entity)?;
        let ink = if worker.eating { ORANGE } else { TEXT };
        let body = Bounds::around([x, y - 0.11], [0.32, 0.24]);
        self.painter.rounded_rect(body, 0.09, ink);
        self.painter.disc([x, y + 0.14], 0.11, ink);
        self.painter.dial(at, 0.38, done, 2.0, ink);
        self.gauge([x + 0.52, y - 0.27], worker.food / FULL, ORANGE);
        if worker.eating {
            self.text([x, y - 0.4], Align2::CENTER_TOP, "eats", ink);
        }
        Some(())
    }

    fn gauge(&mut self, at: Point, full: f32, colour: Color32) {
        self.bar(at, [0.1, 0.54], BACKGROUND);
        self.bar(at, [0.1, 0.54 * f64::from(full)], colour);
    }

    fn bar(&mut self, at @ [x, y]: Point, [width, height]: Point, colour: Color32) {
        let bounds = Bounds::new(at, [x + width, y + height]);
        self.painter.rect(bounds, colour);
    }

    fn text(&mut self, at: Point, anchor: Align2, text: &str, colour: Color32) {
        let size = self.painter.points(0.4).max(11.5);
        self.painter.text(at, anchor, text, size, colour);
    }
}

fn dim(colour: Color32, share: f32) -> Color32 {
    SURFACE.lerp_to_gamma(colour, share)
}

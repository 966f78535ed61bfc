use hecs_desk::hecs::{Entity, EntityRef};
use hecs_desk::motion::Motion;
use hecs_desk::{Scheduled, Time};

use super::model::{
    Bullet, Button, Chain, ChainEvent, ChainEventKind, Gun, HEALTH, MUZZLE, Player, TARGET_RADIUS,
    Tally, Target,
};
use crate::egui::{Align2, Key, Ui};
use crate::paint::{Bounds, Painter, Point, palette};
use crate::scene::{Actions, Frame, Input, Place, View};

const PLAYER: Point = [1.6, MUZZLE[1]];
const GUN: Point = [MUZZLE[0] - 1.2, MUZZLE[1]];
/// Seconds for which something that has just fired stays lit.
const GLOW: f64 = 0.45;

/// The picture of `Chain`.
#[derive(Debug, Default)]
pub struct ChainView;

impl View for ChainView {
    type Model = Chain;

    const KEYS: &'static [(&'static str, &'static str)] =
        &[("F", "fire"), ("W S", "aim"), ("A", "autopilot")];

    fn bounds(&self, _: &Frame<'_, Chain>) -> Bounds {
        Bounds::new([0.0, 0.0], [20.0, 9.2])
    }

    fn draw(&mut self, frame: &Frame<'_, Chain>, painter: &mut Painter) {
        painter.shrink_text_below(36.0);
        painter.rounded_rect(Bounds::new([0.0, 2.0], [20.0, 9.2]), 0.25, palette::SURFACE);
        let mut players = frame.world.query::<(&Player, &Tally)>();
        let mut guns = frame.world.query::<(&Gun, &Scheduled<ChainEvent>)>();
        let (Some((player, tally)), Some((gun, timers))) =
            (players.iter().next(), guns.iter().next())
        else {
            return;
        };
        let aimed = gun.targets.get(usize::from(player.aim));
        for (entity, target, motion) in &mut frame.world.query::<(Entity, &Target, &Motion<2>)>() {
            draw_target(
                painter,
                target,
                motion.position_at(frame.now),
                aimed == Some(&entity),
                frame.now,
            );
        }
        for (bullet, motion) in &mut frame.world.query::<(&Bullet, &Motion<2>)>() {
            for (age, &point) in (0u8..40).zip(bullet.trail.iter().rev()) {
                painter.disc(
                    point,
                    0.05,
                    palette::YELLOW.gamma_multiply(0.8 - f32::from(age) / 50.0),
                );
            }
            painter.disc(
                motion.position_at(frame.now),
                0.26,
                palette::YELLOW.gamma_multiply(0.2),
            );
            painter.disc(motion.position_at(frame.now), 0.13, palette::YELLOW);
        }
        draw_player(painter, player, glow(tally.shots.last, frame.now));
        let reload = timers
            .progress(ChainEventKind::Reloaded, frame.now)
            .unwrap_or(1.0);
        draw_gun(painter, reload);
        draw_links(painter, tally, frame.now);
    }

    fn place(&self, frame: &Frame<'_, Chain>, entity: EntityRef<'_>) -> Option<Place> {
        let Some(motion) = entity.get::<&Motion<2>>() else {
            let at = entity
                .has::<Gun>()
                .then_some(GUN)
                .or(entity.has::<Player>().then_some(PLAYER));
            return at.map(|at| Place::fixed(at, 0.7));
        };
        let radius = if entity.has::<Target>() {
            TARGET_RADIUS
        } else {
            0.25
        };
        Some(Place {
            at: motion.position_at(frame.now),
            stored: motion.stored_position(),
            radius,
        })
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        let names = [
            (entity.has::<Player>(), "player"),
            (entity.has::<Gun>(), "gun"),
            (entity.has::<Target>(), "target"),
        ];
        names
            .into_iter()
            .find(|&(is, _)| is)
            .map_or("bullet", |(_, name)| name)
    }

    fn panel(&mut self, frame: &Frame<'_, Chain>, ui: &mut Ui, actions: &mut Actions<Chain>) {
        ui.label("Nothing here calls anything else: each object only sends events. A bullet leaves a dot wherever it samples itself and steers.");
        ui.horizontal(|ui| {
            for button in [Button::Fire, Button::Up, Button::Down, Button::Auto] {
                if ui.button(format!("{button:?}")).clicked() {
                    actions.send(frame.model.player, ChainEvent::Key(button));
                }
            }
        });
    }

    fn input(&mut self, frame: &Frame<'_, Chain>, input: Input, actions: &mut Actions<Chain>) {
        let button = match input {
            Input::Pressed(Key::F | Key::Enter) => Button::Fire,
            Input::Pressed(Key::W | Key::ArrowUp) => Button::Up,
            Input::Pressed(Key::S | Key::ArrowDown) => Button::Down,
            Input::Pressed(Key::A) => Button::Auto,
            _ => return,
        };
        actions.send(frame.model.player, ChainEvent::Key(button));
    }
}

/// 1 at `since`, fading to 0.
fn glow(since: Option<Time>, now: Time) -> f32 {
    since.map_or(0.0, |since| {
        (1.0 - (now - since).as_secs_f64() / GLOW).max(0.0) as f32
    })
}

fn draw_name(painter: &mut Painter, [x, y]: Point, name: &str) {
    painter.text(
        [x, y - 1.2],
        Align2::CENTER_CENTER,
        name,
        13.0,
        palette::MUTED,
    );
}

fn draw_player(painter: &mut Painter, player: &Player, glow: f32) {
    let ([x, y], colour) = (
        PLAYER,
        palette::BLUE.lerp_to_gamma(palette::TEXT, 0.6 * glow),
    );
    painter.disc([x, y + 0.45], 0.3, colour);
    painter.rounded_rect(
        Bounds::new([x - 0.45, y - 0.7], [x + 0.45, y + 0.08]),
        0.3,
        colour,
    );
    let name = if player.autoplay {
        "player, on autopilot"
    } else {
        "player"
    };
    draw_name(painter, [x, y], name);
}

fn draw_gun(painter: &mut Painter, reload: f64) {
    let [x, y] = GUN;
    let tip = MUZZLE[0] - 0.3 * (1.0 - reload);
    painter.polygon(
        [[x, y], [x - 0.6, y - 0.7], [x + 0.6, y - 0.7]],
        palette::FAINT,
    );
    painter.rounded_rect(
        Bounds::new([x, y - 0.14], [tip, y + 0.14]),
        0.05,
        palette::MUTED,
    );
    painter.disc(GUN, 0.42, palette::WALL);
    painter.disc(GUN, 0.2 * reload, palette::YELLOW);
    let name = if reload < 1.0 {
        "gun, reloading"
    } else {
        "gun"
    };
    draw_name(painter, [x, y], name);
}

fn draw_target(painter: &mut Painter, target: &Target, [x, y]: Point, is_aimed: bool, now: Time) {
    painter.line(
        [target.beat[0], y],
        [target.beat[1], y],
        2.0,
        palette::FAINT,
    );
    let glow = glow(target.last_hit, now);
    let paint = if target.health == 0 {
        palette::FAINT
    } else {
        palette::RED
    };
    let paint = paint.lerp_to_gamma(palette::TEXT, glow);
    for (share, colour) in [(1.0, paint), (0.68, palette::SURFACE), (0.38, paint)] {
        painter.disc([x, y], TARGET_RADIUS * share, colour);
    }
    if glow > 0.0 {
        painter.ring(
            [x, y],
            TARGET_RADIUS + 0.6 * f64::from(1.0 - glow),
            3.0,
            palette::ORANGE.gamma_multiply(glow),
        );
    }
    for pip in 0..HEALTH {
        let colour = if pip < target.health {
            palette::GREEN
        } else {
            palette::FAINT
        };
        painter.disc([x + 0.22 * (f64::from(pip) - 1.0), y + 0.72], 0.075, colour);
    }
    if is_aimed {
        let tip = target.beat[0] - 0.8;
        painter.polygon(
            [[tip, y], [tip - 0.35, y + 0.2], [tip - 0.35, y - 0.2]],
            palette::BLUE,
        );
    }
}

/// The chain as a diagram, in which each arrow lights up as its event fires.
fn draw_links(painter: &mut Painter, tally: &Tally, now: Time) {
    const HALF: f64 = 0.85;
    let links = [
        ("keyboard", "Key", tally.keys),
        ("player", "Shoot", tally.shots),
        ("gun", "spawns", tally.bullets),
        ("bullet", "Sample", tally.samples),
        ("bullet", "Hit", tally.hits),
    ];
    let centre = |index: u8| HALF + f64::from(index) * (20.0 - 2.0 * HALF) / 5.0;
    for (index, name) in (0..).zip(links.iter().map(|link| link.0).chain(["target"])) {
        painter.rounded_rect(
            Bounds::around([centre(index), 0.9], [2.0 * HALF, 0.9]),
            0.2,
            palette::FAINT,
        );
        painter.text(
            [centre(index), 0.9],
            Align2::CENTER_CENTER,
            name,
            14.0,
            palette::TEXT,
        );
    }
    for (index, (_, event, link)) in (0..).zip(links) {
        let (from, to) = (centre(index) + HALF + 0.12, centre(index + 1) - HALF - 0.12);
        let colour = palette::WALL.lerp_to_gamma(palette::PURPLE, glow(link.last, now));
        painter.arrow([from, 0.9], [to, 0.9], 2.5, colour);
        painter.text(
            [from.midpoint(to), 1.3],
            Align2::CENTER_CENTER,
            event,
            14.0,
            palette::PURPLE,
        );
        painter.text(
            [from.midpoint(to), 0.5],
            Align2::CENTER_CENTER,
            link.count,
            13.0,
            palette::MUTED,
        );
    }
}

use hecs_desk::hecs::{Entity, EntityRef};
use hecs_desk::motion::Motion;
use hecs_desk::{Scheduled, Span};

use super::model::{
    Bullet, Button, Chain, ChainEvent, ChainEventKind, Gun, HEALTH, MUZZLE, Player, TARGET_RADIUS,
    Tally, Target,
};
use crate::egui::{Key, Ui};
use crate::paint::{Bounds, Painter, Point, palette};
use crate::scene::{Frame, Input, Marker, View};

const PLAYER: Point = [1.6, MUZZLE[1]];
const GUN: Point = [MUZZLE[0] - 1.2, MUZZLE[1]];
/// How long something that has just fired stays lit.
const GLOW: Span = Span::from_millis(450);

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
        painter.slab([0.0, 2.0], [20.0, 9.2], 0.25, palette::SURFACE);
        let mut players = frame.world.query::<(&Player, &Tally)>();
        let mut guns = frame.world.query::<(&Gun, &Scheduled<ChainEvent>)>();
        let Some(((player, tally), (gun, timers))) = players.iter().zip(&mut guns).next() else {
            return;
        };
        let aimed = gun.targets.get(usize::from(player.aim));
        for (entity, target, motion) in &mut frame.world.query::<(Entity, &Target, &Motion<2>)>() {
            let (at, glow) = (
                motion.position_at(frame.now),
                frame.glow(target.last_hit, GLOW),
            );
            draw_target(painter, target, at, aimed == Some(&entity), glow);
        }
        for (bullet, motion) in &mut frame.world.query::<(&Bullet, &Motion<2>)>() {
            let faded = |share: f32| palette::YELLOW.gamma_multiply(share);
            for (age, &point) in (0u8..40).zip(bullet.trail.iter().rev()) {
                painter.disc(point, 0.05, faded(0.8 - f32::from(age) / 50.0));
            }
            painter.disc(motion.position_at(frame.now), 0.26, faded(0.2));
            painter.disc(motion.position_at(frame.now), 0.13, palette::YELLOW);
        }
        draw_player(painter, player, frame.glow(tally.shots.last, GLOW));
        let reload = timers
            .progress(ChainEventKind::Reloaded, frame.now)
            .unwrap_or(1.0);
        draw_gun(painter, reload);
        draw_links(frame, painter, tally);
    }

    fn marker(&self, frame: &Frame<'_, Chain>, entity: EntityRef<'_>) -> Option<Marker> {
        Some(match entity.get::<&Motion<2>>() {
            Some(it) if entity.has::<Target>() => Marker::moving(&it, frame.now, TARGET_RADIUS),
            Some(it) => Marker::moving(&it, frame.now, 0.25),
            None if entity.has::<Gun>() => Marker::fixed(GUN, 0.7),
            None if entity.has::<Player>() => Marker::fixed(PLAYER, 0.7),
            None => return None,
        })
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        match entity {
            _ if entity.has::<Player>() => "player",
            _ if entity.has::<Gun>() => "gun",
            _ if entity.has::<Target>() => "target",
            _ => "bullet",
        }
    }

    fn panel(&mut self, frame: &Frame<'_, Chain>, ui: &mut Ui) {
        ui.label("Nothing here calls anything else: each object only sends events. A bullet leaves a dot wherever it samples itself and steers.");
        ui.horizontal(|ui| {
            for button in [Button::Fire, Button::Up, Button::Down, Button::Auto] {
                let text = format!("{button:?}");
                frame.button(ui, &text, frame.model.player, ChainEvent::Key(button));
            }
        });
    }

    fn input(&mut self, frame: &Frame<'_, Chain>, input: Input) {
        let button = match input {
            Input::Pressed(Key::F | Key::Enter) => Button::Fire,
            Input::Pressed(Key::W | Key::ArrowUp) => Button::Up,
            Input::Pressed(Key::S | Key::ArrowDown) => Button::Down,
            Input::Pressed(Key::A) => Button::Auto,
            _ => return,
        };
        frame.send(frame.model.player, ChainEvent::Key(button));
    }
}

fn draw_player(painter: &mut Painter, player: &Player, glow: f32) {
    let ([x, y], colour) = (
        PLAYER,
        palette::BLUE.lerp_to_gamma(palette::TEXT, 0.6 * glow),
    );
    painter.disc([x, y + 0.45], 0.3, colour);
    painter.slab([x - 0.45, y - 0.7], [x + 0.45, y + 0.08], 0.3, colour);
    let name = if player.autoplay {
        "autopilot"
    } else {
        "player"
    };
    painter.label([x, y - 1.2], name, 13.0, palette::MUTED);
}

fn draw_gun(painter: &mut Painter, reload: f64) {
    let [x, y] = GUN;
    let tip = MUZZLE[0] - 0.3 * (1.0 - reload);
    painter.polygon(
        [[x, y], [x - 0.6, y - 0.7], [x + 0.6, y - 0.7]],
        palette::FAINT,
    );
    painter.slab([x, y - 0.14], [tip, y + 0.14], 0.05, palette::MUTED);
    painter.disc(GUN, 0.42, palette::WALL);
    painter.disc(GUN, 0.2 * reload, palette::YELLOW);
    let name = if reload < 1.0 {
        "gun, reloading"
    } else {
        "gun"
    };
    painter.label([x, y - 1.2], name, 13.0, palette::MUTED);
}

fn draw_target(painter: &mut Painter, target: &Target, [x, y]: Point, is_aimed: bool, glow: f32) {
    painter.line(
        [target.beat[0], y],
        [target.beat[1], y],
        2.0,
        palette::FAINT,
    );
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
fn draw_links(frame: &Frame<'_, Chain>, painter: &mut Painter, tally: &Tally) {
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
        let x = centre(index);
        painter.slab([x - HALF, 0.45], [x + HALF, 1.35], 0.2, palette::FAINT);
        painter.label([x, 0.9], name, 14.0, palette::TEXT);
    }
    for (index, (_, event, link)) in (0..).zip(links) {
        let (from, to) = (centre(index) + HALF + 0.12, centre(index + 1) - HALF - 0.12);
        let colour = palette::WALL.lerp_to_gamma(palette::PURPLE, frame.glow(link.last, GLOW));
        painter.arrow([from, 0.9], [to, 0.9], 2.5, colour);
        painter.label([from.midpoint(to), 1.3], event, 14.0, palette::PURPLE);
        painter.label([from.midpoint(to), 0.5], link.count, 13.0, palette::MUTED);
    }
}

use std::f64::consts::TAU;

use hecs_desk::hecs::{Entity, EntityRef};
use hecs_desk::motion::Motion;
use hecs_desk::{Span, Time};

use super::model::{Ball, BallEvent, Balls, Fan, Hand, REACH, awake};
use super::room::{self, HEIGHT, WIDTH};
use crate::egui::{Color32, Key, PointerButton, Ui};
use crate::paint::{Bounds, Painter, Point, palette, polar};
use crate::scene::{Frame, Input, Loop, Marker, Model, View};

const FRONT: Bounds = Bounds {
    min: [0.0, 0.0],
    max: [WIDTH, HEIGHT],
};
const FAN: Point = [WIDTH / 2.0, HEIGHT - 0.55];
/// How long a click leaves a ring.
const RIPPLE: Span = Span::from_millis(400);

/// The picture of `Balls`.
#[derive(Debug, Default)]
pub struct BallsView;

impl View for BallsView {
    type Model = Balls;

    const KEYS: &'static [(&'static str, &'static str)] =
        &[("click", "wake balls"), ("F", "fan"), ("L", "other loop")];

    fn bounds(&self, _frame: &Frame<'_, Balls>) -> Bounds {
        FRONT
    }

    fn draw(&mut self, frame: &Frame<'_, Balls>, painter: &mut Painter) {
        draw_room(painter);
        draw_balls(frame, painter);
        let speed = if fan_is_on(frame) { 7.0 } else { 0.0 };
        draw_fan(painter, speed * frame.now.as_secs_f64());
        if let Some((at, time)) = frame.get::<Hand>(frame.model.hand).and_then(|hand| hand.0)
            && let Some(age) = frame.age(time, RIPPLE)
        {
            let colour = palette::TEXT.gamma_multiply(1.0 - age as f32);
            painter.ring(at, REACH * age.sqrt(), 2.0, colour);
        }
    }

    fn marker(&self, frame: &Frame<'_, Balls>, entity: EntityRef<'_>) -> Option<Marker> {
        if let (Some(ball), Some(motion)) = (entity.get::<&Ball>(), entity.get::<&Motion<2>>()) {
            return Some(Marker {
                at: room::project(position(&ball, &motion, frame.now), ball.depth),
                stored: room::project(motion.stored_position(), ball.depth),
                radius: ball.radius * room::shrink(ball.depth),
            });
        }
        if entity.has::<Fan>() {
            return Some(Marker::fixed(FAN, 0.4));
        }
        Some(Marker::fixed(entity.get::<&Hand>()?.0?.0, 0.0))
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        match (entity.has::<Fan>(), entity.has::<Hand>()) {
            (true, _) => "fan",
            (_, true) => "hand",
            _ => "ball",
        }
    }

    fn panel(&mut self, frame: &Frame<'_, Balls>, ui: &mut Ui) {
        let balls = frame.model;
        ui.label(format!(
            "Balls awake: {} of {}",
            awake(frame.world),
            balls.count(frame.world)
        ));
        let mut on = fan_is_on(frame);
        if ui
            .checkbox(&mut on, "The fan kicks a ball now and then")
            .changed()
        {
            frame.send(balls.fan, BallEvent::Fan(on));
        }
    }

    fn input(&mut self, frame: &Frame<'_, Balls>, input: Input) {
        let balls = frame.model;
        match input {
            Input::Click(PointerButton::Primary, at) => frame.send(balls.hand, BallEvent::Wake(at)),
            Input::Pressed(Key::F) => frame.send(balls.fan, BallEvent::Fan(!fan_is_on(frame))),
            Input::Pressed(Key::L) => {
                let other = match balls.running_loop(frame.world) {
                    Loop::Discrete => Loop::Continuous,
                    Loop::Continuous | Loop::Cohorts => Loop::Discrete,
                };
                frame.send(balls.fan, BallEvent::Switch(other));
            }
            _ => {}
        }
    }

    fn is_moving(&self, frame: &Frame<'_, Balls>) -> bool {
        fan_is_on(frame) || awake(frame.world) > 0
    }
}

fn draw_balls(frame: &Frame<'_, Balls>, painter: &mut Painter) {
    let mut balls = frame.world.query::<(Entity, &Ball, &Motion<2>)>();
    for (entity, ball, motion) in &mut balls {
        let [x, y] = position(ball, motion, frame.now);
        let (centre, radius) = (
            room::project([x, y], ball.depth),
            ball.radius * room::shrink(ball.depth),
        );
        let is_large = radius * painter.scale() > 3.0;
        if is_large && y > 2.0 * ball.radius {
            painter.disc(
                room::project([x, 0.0], ball.depth),
                radius * 0.6,
                Color32::from_black_alpha(70),
            );
        }
        painter.disc(
            centre,
            radius,
            frame.tint(entity, palette::series(entity.id() as usize)),
        );
        if is_large {
            let gleam = [centre[0] - radius * 0.3, centre[1] + radius * 0.3];
            painter.disc(gleam, radius * 0.35, Color32::WHITE.gamma_multiply(0.22));
        }
    }
}

/// Between two steps of the continuous loop, a ball's course may lead into a wall.
fn position(ball: &Ball, motion: &Motion<2>, now: Time) -> Point {
    let [x, y] = motion.position_at(now);
    [
        x.max(ball.radius).min(WIDTH - ball.radius),
        y.max(ball.radius).min(HEIGHT - ball.radius),
    ]
}

fn draw_room(painter: &mut Painter) {
    let floor = |x: f64, depth: f64| room::project([x, 0.0], depth);
    let back = Bounds::new(floor(0.0, 1.0), room::project([WIDTH, HEIGHT], 1.0));
    painter.rect(
        FRONT,
        palette::BACKGROUND.lerp_to_gamma(palette::SURFACE, 0.55),
    );
    painter.rect(back, palette::SURFACE);
    let corners = [
        floor(0.0, 1.0),
        floor(WIDTH, 1.0),
        floor(WIDTH, 0.0),
        floor(0.0, 0.0),
    ];
    painter.polygon(
        corners,
        palette::SURFACE.lerp_to_gamma(palette::FAINT, 0.45),
    );
    for share in (0..=10).map(|line| f64::from(line) / 10.0) {
        painter.line(
            floor(WIDTH * share, 0.0),
            floor(WIDTH * share, 1.0),
            1.0,
            palette::FAINT,
        );
    }
    for depth in [0.25, 0.5, 0.75] {
        painter.line(floor(0.0, depth), floor(WIDTH, depth), 1.0, palette::FAINT);
    }
    painter.outline(back, 1.0, palette::FAINT);
    painter.outline(FRONT, 1.5, palette::WALL);
}

fn draw_fan(painter: &mut Painter, angle: f64) {
    painter.line(FAN, [FAN[0], HEIGHT], 2.0, palette::WALL);
    for blade in [0.0, 1.0, 2.0] {
        let spoke = |turn: f64| polar(FAN, 0.4, angle + blade * TAU / 3.0 + turn);
        painter.polygon([FAN, spoke(0.7), spoke(0.35), spoke(0.0)], palette::WALL);
    }
    painter.disc(FAN, 0.09, palette::MUTED);
}

fn fan_is_on(frame: &Frame<'_, Balls>) -> bool {
    frame.get::<Fan>(frame.model.fan).is_some_and(|fan| fan.on)
}

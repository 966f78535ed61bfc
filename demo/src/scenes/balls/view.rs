use hecs_desk::Time;
use hecs_desk::hecs::{Entity, EntityRef};
use hecs_desk::motion::Motion;

use super::model::{Ball, BallEvent, Balls, Fan, Hand, REACH, awake};
use super::room::{self, HEIGHT, WIDTH};
use crate::egui::{Color32, Key, PointerButton, Ui};
use crate::paint::{Bounds, Painter, Point, palette};
use crate::scene::{Actions, Frame, Input, Loop, Model, Place, View};

const FRONT: Bounds = Bounds {
    min: [0.0, 0.0],
    max: [WIDTH, HEIGHT],
};
const FAN: Point = [WIDTH / 2.0, HEIGHT - 0.55];
/// Seconds for which a click leaves a ring.
const RIPPLE: f64 = 0.4;

/// The picture of [`Balls`].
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
        draw_fan(
            painter,
            if fan_is_on(frame) {
                frame.now.as_secs_f64() * 7.0
            } else {
                0.0
            },
        );
        for (at, time) in frame
            .world
            .query::<&Hand>()
            .iter()
            .filter_map(|hand| hand.0)
        {
            let age = (frame.now - time).as_secs_f64() / RIPPLE;
            if age < 1.0 {
                painter.ring(
                    at,
                    REACH * age.sqrt(),
                    2.0,
                    palette::TEXT.gamma_multiply(1.0 - age as f32),
                );
            }
        }
    }

    fn place(&self, frame: &Frame<'_, Balls>, entity: EntityRef<'_>) -> Option<Place> {
        if let (Some(ball), Some(motion)) = (entity.get::<&Ball>(), entity.get::<&Motion<2>>()) {
            return Some(Place {
                at: room::project(position(&ball, &motion, frame.now), ball.depth),
                stored: room::project(motion.stored_position(), ball.depth),
                radius: ball.radius * room::shrink(ball.depth),
            });
        }
        if entity.has::<Fan>() {
            return Some(Place::fixed(FAN, 0.4));
        }
        entity
            .get::<&Hand>()?
            .0
            .map(|(at, _)| Place::fixed(at, 0.0))
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        match (entity.has::<Fan>(), entity.has::<Hand>()) {
            (true, _) => "fan",
            (_, true) => "hand",
            _ => "ball",
        }
    }

    fn panel(&mut self, frame: &Frame<'_, Balls>, ui: &mut Ui, actions: &mut Actions<Balls>) {
        let balls = frame.model;
        ui.label(format!(
            "{} of {} balls are awake",
            awake(frame.world),
            balls.count(frame.world)
        ));
        let mut on = fan_is_on(frame);
        if ui
            .checkbox(&mut on, "The fan kicks a ball now and then")
            .changed()
        {
            actions.send(balls.fan, BallEvent::Fan(on));
        }
    }

    fn input(&mut self, frame: &Frame<'_, Balls>, input: Input, actions: &mut Actions<Balls>) {
        let balls = frame.model;
        match input {
            Input::Click(PointerButton::Primary, at) => {
                actions.send(balls.hand, BallEvent::Wake(at))
            }
            Input::Pressed(Key::F) => actions.send(balls.fan, BallEvent::Fan(!fan_is_on(frame))),
            Input::Pressed(Key::L) => {
                let other = match balls.running_loop(frame.world) {
                    Loop::Discrete => Loop::Continuous,
                    Loop::Continuous | Loop::Cohorts => Loop::Discrete,
                };
                actions.send(balls.fan, BallEvent::Switch(other));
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
    let [x, y] = FAN;
    painter.line(FAN, [x, HEIGHT], 2.0, palette::WALL);
    for blade in [0.0, 1.0, 2.0] {
        let spoke = |turn: f64| {
            let (sine, cosine) = (angle + blade * std::f64::consts::TAU / 3.0 + turn).sin_cos();
            [x + 0.4 * cosine, y + 0.4 * sine]
        };
        painter.polygon([FAN, spoke(0.7), spoke(0.35), spoke(0.0)], palette::WALL);
    }
    painter.disc(FAN, 0.09, palette::MUTED);
}

fn fan_is_on(frame: &Frame<'_, Balls>) -> bool {
    frame
        .world
        .get::<&Fan>(frame.model.fan)
        .is_ok_and(|fan| fan.on)
}

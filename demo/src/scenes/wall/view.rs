use hecs_desk::hecs::EntityRef;
use hecs_desk::motion::Motion;
use hecs_desk::{Span, Time};

use super::model::{
    Body, FRAME, Lane, Outcome, Referee, Shape, WALL_BACK, WALL_FRONT, Wall, WallEvent, wrong_lanes,
};
use crate::egui::{Align2, Color32, Key, RichText, Ui};
use crate::paint::{Bounds, Painter, Point, palette, polar};
use crate::scene::{Frame, Input, Loop, Marker, View};

const LANE_END: f64 = 9.0;
const COLUMN: f64 = LANE_END + 0.7;
const ROW: f64 = 3.1;
/// Half the height of a lane.
const HALF: f64 = 1.1;
/// The height of text is in the world's units, so that it keeps to its lane.
const LETTERS: f64 = 0.42;
/// How long the fire at a fallen wall shows.
const FIRE: Span = Span::from_millis(600);

/// The picture of `Wall`.
#[derive(Debug, Default)]
pub struct WallView;

impl View for WallView {
    type Model = Wall;

    const KEYS: &'static [(&'static str, &'static str)] = &[("R", "launch again")];
    const VISUALIZER: bool = false;

    fn bounds(&self, _: &Frame<'_, Wall>) -> Bounds {
        Bounds::new([-0.4, -4.0 * ROW - HALF], [2.0 * COLUMN - 0.2, HALF + 2.8])
    }

    fn draw(&mut self, frame: &Frame<'_, Wall>, painter: &mut Painter) {
        let Some(referee) = frame.get::<Referee>(frame.model.referee) else {
            return;
        };
        let frames = (frame.now - referee.launched).ticks() / FRAME.ticks();
        let counting = format!("visits all in every frame: {frames}");
        for (main_loop, title, note) in [
            (Loop::Continuous, "Frame loop", counting.as_str()),
            (Loop::Discrete, "hecs-desk", "visits each once, at the wall"),
        ] {
            let note = match wrong_lanes(frame.world, main_loop) {
                (bullets, others) if referee.judged => format!("{} of 5 wrong", bullets + others),
                _ => note.to_owned(),
            };
            let x = column(main_loop) + LANE_END / 2.0;
            painter.label([x, HALF + 2.3], title, painter.points(0.6), palette::TEXT);
            painter.label(
                [x, HALF + 1.4],
                note,
                painter.points(LETTERS),
                palette::MUTED,
            );
        }
        for lane in &mut frame.world.query::<&Lane>() {
            draw_lane(
                painter,
                lane,
                referee.judged,
                frame.age(lane.destroyed, FIRE),
            );
        }
        for (body, motion) in &mut frame.world.query::<(&Body, &Motion<1>)>() {
            if let Some(lane) = frame.get::<Lane>(body.lane) {
                draw_body(painter, &lane, body, shown(&lane, motion, frame.now));
            }
        }
    }

    fn marker(&self, frame: &Frame<'_, Wall>, entity: EntityRef<'_>) -> Option<Marker> {
        let (body, motion) = (entity.get::<&Body>()?, entity.get::<&Motion<1>>()?);
        let lane = frame.get::<Lane>(body.lane)?;
        let centre = |x: f64| track(&lane, body.shape, x.min(LANE_END) - 0.26);
        let at = centre(shown(&lane, &motion, frame.now));
        Some(Marker {
            at,
            stored: centre(motion.stored_position()[0]),
            radius: 0.4,
        })
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        match entity.get::<&Body>() {
            Some(body) => noun(body.shape),
            None if entity.has::<Lane>() => "wall",
            None => "referee",
        }
    }

    fn panel(&mut self, frame: &Frame<'_, Wall>, ui: &mut Ui) {
        ui.label("The missile destroys the wall. A ball that gets there first should bounce, and one that comes second should pass.");
        ui.label("Both sides share those rules. The frame loop is a plain hecs query that moves each body and tests for overlap.");
        let note =
            "One frame is stretched to half a second. The dots show where each body was visited.";
        ui.label(RichText::new(note).color(palette::MUTED));
        frame.button(ui, "Launch again", frame.model.referee, WallEvent::Launch);
    }

    fn input(&mut self, frame: &Frame<'_, Wall>, input: Input) {
        if input == Input::Pressed(Key::R) {
            frame.send(frame.model.referee, WallEvent::Launch);
        }
    }

    fn is_moving(&self, frame: &Frame<'_, Wall>) -> bool {
        frame
            .get::<Referee>(frame.model.referee)
            .is_some_and(|referee| !referee.judged)
    }
}

fn noun(shape: Shape) -> &'static str {
    match shape {
        Shape::Ball => "ball",
        Shape::Missile => "missile",
        Shape::Bullet => "bullet",
    }
}

fn colour(shape: Shape) -> Color32 {
    match shape {
        Shape::Ball => palette::BLUE,
        Shape::Missile => palette::ORANGE,
        Shape::Bullet => palette::YELLOW,
    }
}

fn column(main_loop: Loop) -> f64 {
    if main_loop == Loop::Continuous {
        0.0
    } else {
        COLUMN
    }
}

fn in_lane(lane: &Lane, x: f64, y: f64) -> Point {
    [column(lane.main_loop) + x, y - f64::from(lane.row) * ROW]
}

fn track(lane: &Lane, shape: Shape, x: f64) -> Point {
    let y = match shape {
        Shape::Ball => 0.1,
        Shape::Missile => -0.6,
        Shape::Bullet => -0.2,
    };
    in_lane(lane, x, y)
}

/// A frame loop knows only where a body was in the last frame.
fn shown(lane: &Lane, motion: &Motion<1>, now: Time) -> f64 {
    let [x] = match lane.main_loop {
        Loop::Continuous => motion.stored_position(),
        Loop::Discrete | Loop::Cohorts => motion.position_at(now),
    };
    x.min(LANE_END)
}

fn draw_lane(painter: &mut Painter, lane: &Lane, judged: bool, fire: Option<f64>) {
    let at = |x: f64, y: f64| in_lane(lane, x, y);
    let size = painter.points(LETTERS);
    let is_bullet = lane.arrives_first == Shape::Bullet;
    if lane.main_loop == Loop::Continuous {
        let (first, stored) = (noun(lane.arrives_first), noun(lane.stored_first));
        let case = match is_bullet {
            true => "A fast bullet, and a thin wall".to_owned(),
            false => format!("The {first} arrives first, and the {stored} is stored first"),
        };
        painter.text(
            at(0.0, HALF),
            Align2::LEFT_BOTTOM,
            case,
            size,
            colour(lane.arrives_first),
        );
    }

    let verdict = if lane.is_wrong() {
        palette::RED
    } else {
        palette::GREEN
    };
    let tint = if judged && lane.is_wrong() { 0.14 } else { 0.0 };
    let ground = palette::SURFACE.lerp_to_gamma(verdict, tint);
    painter.slab(at(-0.2, -HALF), at(LANE_END + 0.2, HALF), 0.2, ground);
    if let Some(outcome) = lane.outcome.filter(|_| judged) {
        let what = match outcome {
            Outcome::Bounced if lane.is_wrong() => "hit a fallen wall",
            Outcome::Bounced => "bounced",
            Outcome::Passed if is_bullet => "tunnelled through",
            Outcome::Passed if lane.is_wrong() => "passed the wall",
            Outcome::Passed => "passed the gap",
            Outcome::Stopped => "stopped by the wall",
        };
        let line = format!(
            "{}: {what}",
            if lane.is_wrong() { "Wrong" } else { "Right" }
        );
        painter.text(
            at(0.05, HALF - 0.35),
            Align2::LEFT_CENTER,
            line,
            size,
            verdict,
        );
    }

    let brick = palette::WALL.gamma_multiply(if lane.destroyed.is_some() { 0.18 } else { 1.0 });
    for course in 0..5 {
        let y = -1.0 + 0.4 * f64::from(course);
        let joint = WALL_FRONT + if course % 2 == 0 { 0.28 } else { 0.52 };
        for (from, to) in [(WALL_FRONT, joint - 0.025), (joint + 0.025, WALL_BACK)] {
            painter.rect(Bounds::new(at(from, y + 0.025), at(to, y + 0.375)), brick);
        }
    }
    if let Some(age) = fire {
        let fire = palette::ORANGE.gamma_multiply(0.7 * (1.0 - age) as f32);
        painter.disc(
            track(lane, Shape::Missile, WALL_FRONT),
            0.35 + 0.6 * age,
            fire,
        );
    }
}

fn draw_body(painter: &mut Painter, lane: &Lane, body: &Body, nose: f64) {
    let colour = colour(body.shape);
    for &x in body.visits.iter().filter(|&&x| x < LANE_END) {
        painter.disc(track(lane, body.shape, x), 0.07, colour.gamma_multiply(0.7));
    }
    let [x, y] = track(lane, body.shape, nose);
    let dart = |length: f64, width: f64| {
        let (neck, tail) = (x - 1.6 * width, x - length);
        [
            [x, y],
            [neck, y - width],
            [tail, y - width],
            [tail, y + width],
            [neck, y + width],
        ]
    };
    match body.shape {
        Shape::Ball => painter.disc([x - 0.26, y], 0.26, colour),
        Shape::Bullet => painter.polygon(dart(0.45, 0.1), colour),
        Shape::Missile if body.outcome == Outcome::Stopped => {
            for ray in 0..8 {
                let angle = f64::from(ray) * std::f64::consts::FRAC_PI_4;
                let [from, to] = [0.14, 0.32].map(|reach| polar([x, y], reach, angle));
                painter.line(from, to, 1.5, colour);
            }
        }
        Shape::Missile => {
            painter.polygon(
                [[x - 0.35, y], [x - 0.75, y - 0.26], [x - 0.75, y + 0.26]],
                palette::RED,
            );
            painter.polygon(dart(0.7, 0.13), colour);
        }
    }
}

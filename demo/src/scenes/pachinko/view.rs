//! The picture of the board.

use hecs_desk::contact::{Body, Cast, DVec2, Layers, Space, dvec2};
use hecs_desk::hecs::{Entity, EntityRef};
use hecs_desk::{Span, Time};

use super::board::{CUP, DRAIN, MARBLE, SIZE, SPOUT, TRACK};
use super::model::{
    Cup, Drain, FULL, Fixture, LIVELIEST, Machine, Marble, Pachinko, PachinkoEvent, Paddle, census,
    is_on_board,
};
use crate::egui::{Color32, Key, PointerButton, Ui};
use crate::paint::{Bounds, Painter, palette};
use crate::scene::{Frame, Input, Marker, View, slider};

/// How long a pin glows after a hit.
const GLOW: Span = Span::from_millis(500);
/// A marble's tail is drawn through this many points of its course, this far apart.
const TAIL: (u64, Span) = (6, Span::from_millis(25));
const COLOURS: [Color32; 6] = [
    palette::BLUE,
    palette::CYAN,
    palette::GREEN,
    palette::YELLOW,
    palette::RED,
    palette::PURPLE,
];

/// The picture of [`Pachinko`].
#[derive(Debug, Default)]
pub struct PachinkoView;

impl View for PachinkoView {
    type Model = Pachinko;

    const KEYS: &'static [(&'static str, &'static str)] = &[
        ("click", "drop a marble"),
        ("P", "stop or start"),
        ("E", "empty the cups"),
    ];
    const VISUALIZER: bool = false;

    fn bounds(&self, _frame: &Frame<'_, Pachinko>) -> Bounds {
        Bounds::new([-0.5, DRAIN], SIZE + 0.5)
    }

    fn draw(&mut self, frame: &Frame<'_, Pachinko>, painter: &mut Painter) {
        painter.rect(self.bounds(frame), palette::SURFACE);
        draw_cups(frame, painter);
        painter.line(TRACK[0], TRACK[1], 2.0, palette::FAINT);
        draw_aim(frame, painter);
        for (entity, body, marble) in &mut frame.world.query::<(Entity, &Body, &Marble)>() {
            let colour = frame.tint(entity, COLOURS[marble.number as usize % COLOURS.len()]);
            draw_marble(painter, body, frame.now, colour);
        }
        for (body, fixture) in &mut frame.world.query::<(&Body, &Fixture)>() {
            draw_fixture(painter, body, frame.now, frame.glow(fixture.struck, GLOW));
        }
        for (entity, body) in &mut frame.world.query::<(Entity, &Body)>().with::<&Paddle>() {
            painter.polygon(body.corners(frame.now), frame.tint(entity, palette::ORANGE));
            painter.disc(body.position(frame.now), 0.2, palette::SURFACE);
        }
        let spout = [[-1.5, 1.5], [-0.7, 0.1], [0.7, 0.1], [1.5, 1.5]];
        painter.polygon(
            spout.map(|corner| SPOUT + DVec2::from(corner)),
            palette::WALL,
        );
    }

    fn marker(&self, frame: &Frame<'_, Pachinko>, entity: EntityRef<'_>) -> Option<Marker> {
        if entity.has::<Machine>() {
            return Some(Marker::fixed(SPOUT + DVec2::Y, 1.0));
        }
        let body = entity.get::<&Body>()?;
        let radius = body.radius().clamp(MARBLE, 1.0);
        Some(Marker::moving(&body.motion(), frame.now, radius))
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        let is_round = entity
            .get::<&Body>()
            .is_some_and(|body| body.radius() > 0.0);
        match () {
            () if entity.has::<Marble>() => "marble",
            () if entity.has::<Cup>() => "cup",
            () if entity.has::<Paddle>() => "paddle",
            () if entity.has::<Machine>() => "spout",
            () if entity.has::<Drain>() => "drain",
            () if is_round => "pin",
            () => "wall",
        }
    }

    fn panel(&mut self, frame: &Frame<'_, Pachinko>, ui: &mut Ui) {
        let Some(machine) = frame.get::<Machine>(frame.model.machine) else {
            return;
        };
        let (asleep, moving) = census(frame.world);
        ui.label(format!("Moving, and drawn bright: {moving}"));
        ui.label(format!("Asleep with no event, and drawn dark: {asleep}"));
        ui.label(format!(
            "Hits so far: {}. A cup empties itself at {FULL}.",
            machine.hits
        ));
        if let Some(restitution) = slider(ui, machine.restitution, 0.0..=LIVELIEST, |it| {
            it.text("restitution")
        }) {
            frame.send(frame.model.machine, PachinkoEvent::Restitution(restitution));
        }
        ui.horizontal(|ui| {
            let text = if machine.running { "Stop" } else { "Start" };
            frame.button(ui, text, frame.model.machine, PachinkoEvent::Toggle);
            if ui.button("Empty the cups").clicked() {
                empty_cups(frame);
            }
        });
    }

    fn input(&mut self, frame: &Frame<'_, Pachinko>, input: Input) {
        match input {
            Input::Click(PointerButton::Primary, at) => {
                frame.send(frame.model.machine, PachinkoEvent::Drop(at))
            }
            Input::Pressed(Key::P) => frame.send(frame.model.machine, PachinkoEvent::Toggle),
            Input::Pressed(Key::E) => empty_cups(frame),
            _ => {}
        }
    }

    fn is_moving(&self, frame: &Frame<'_, Pachinko>) -> bool {
        let mut bodies = frame.world.query::<&Body>();
        bodies.iter().any(|body| !body.motion().is_resting())
    }
}

fn empty_cups(frame: &Frame<'_, Pachinko>) {
    for cup in &mut frame.world.query::<Entity>().with::<&Cup>() {
        frame.send(cup, PachinkoEvent::Open);
    }
}

fn draw_cups(frame: &Frame<'_, Pachinko>, painter: &mut Painter) {
    for (mouth, cup) in &mut frame.world.query::<(&Body, &Cup)>() {
        let middle = mouth.position(frame.now).x;
        let share = (cup.held as f32 / FULL as f32).min(1.0);
        let inside = Bounds::around([middle, CUP.y / 2.0], CUP);
        painter.rect(
            inside,
            palette::BACKGROUND.lerp_to_gamma(palette::FAINT, share),
        );
        let colour = if cup.held >= FULL {
            palette::YELLOW
        } else {
            palette::MUTED
        };
        let size = painter.points(1.0);
        painter.label([middle, DRAIN / 2.0], cup.held, size, colour);
        if let Some(door) = frame.get::<Body>(cup.door)
            && door.layers() != Layers::NONE
        {
            painter.polygon(
                door.corners(frame.now),
                palette::WALL.lerp_to_gamma(colour, share),
            );
        }
    }
}

/// Where a marble that was dropped from the pointer would first hit, if all else stood still.
fn draw_aim(frame: &Frame<'_, Pachinko>, painter: &mut Painter) {
    if let Some(from) = frame.pointer.map(DVec2::from).filter(|&at| is_on_board(at))
        && let Some(space) = Space::find(frame.world)
        && let cast = Cast::disc(from, dvec2(from.x, DRAIN), MARBLE)
        && let Some(obstacle) = space.cast(frame.world, frame.now, cast)
    {
        let (to, colour) = (from - DVec2::Y * obstacle.distance, palette::MUTED);
        painter.line(from, to, 1.0, colour.gamma_multiply(0.5));
        painter.ring(from, MARBLE, 1.5, colour);
        painter.ring(to, MARBLE, 1.0, colour.gamma_multiply(0.5));
    }
}

fn draw_marble(painter: &mut Painter, body: &Body, now: Time, colour: Color32) {
    let (motion, centre) = (body.motion(), body.position(now));
    if motion.is_resting() {
        let dark = palette::SURFACE.lerp_to_gamma(colour, 0.45);
        painter.disc(centre, MARBLE, dark);
        return painter.ring(
            centre,
            MARBLE,
            1.0,
            colour.lerp_to_gamma(palette::TEXT, 0.3),
        );
    }
    // The tail goes back along the present course, and so no further than the last hit.
    let back = |n: u64| {
        let age = (TAIL.1 * n).min(now - motion.time());
        motion.position_at(now - age)
    };
    for n in 0..TAIL.0 {
        let share = 1.0 - n as f32 / TAIL.0 as f32;
        let width = share * painter.points(1.3 * MARBLE);
        painter.line(
            back(n),
            back(n + 1),
            width,
            colour.gamma_multiply(0.35 * share),
        );
    }
    painter.disc(centre, MARBLE, colour);
    let shine = Color32::WHITE.gamma_multiply(0.7);
    painter.disc(centre + dvec2(-0.3, 0.35) * MARBLE, 0.27 * MARBLE, shine);
}

fn draw_fixture(painter: &mut Painter, body: &Body, now: Time, glow: f32) {
    if body.radius() == 0.0 {
        return painter.polygon(body.corners(now), palette::WALL);
    }
    let centre = body.position(now);
    let halo = palette::YELLOW.gamma_multiply(0.25 * glow);
    painter.disc(centre, body.radius() * (3.2 - f64::from(glow)), halo);
    painter.disc(
        centre,
        body.radius(),
        palette::MUTED.lerp_to_gamma(palette::YELLOW, glow),
    );
}

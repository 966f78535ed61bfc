use hecs_desk::hecs::EntityRef;
use hecs_desk::monitor::pending_by_kind;
use hecs_desk::motion::Motion;
use hecs_desk::{Span, Time};

use super::model::{
    Droplet, FALL, FRAME, FRAME_START, Fate, Faucet, FaucetEvent, FaucetEventKind, IMPACT,
    LAUNCH_X, Missile, OFF_AT, SPOUT, TARGET_X, Tap, Timer, WATER_LEVEL,
};
use crate::egui::{Align2, Key, Ui};
use crate::paint::{Bounds, Painter, Point, palette};
use crate::scene::{Frame, Input, Marker, View};

const HANDLE: Point = [3.1, 8.25];
const TIMER: Point = [7.5, 7.4];
/// How long a ripple or an explosion shows.
const FADE: Span = Span::from_millis(600);

/// The picture of `Faucet`.
#[derive(Debug, Default)]
pub struct FaucetView;

impl View for FaucetView {
    type Model = Faucet;

    const KEYS: &'static [(&'static str, &'static str)] =
        &[("T", "turn the faucet"), ("R", "start again")];

    fn bounds(&self, _: &Frame<'_, Faucet>) -> Bounds {
        Bounds::new([0.0, 0.0], [20.0, 9.2])
    }

    fn draw(&mut self, frame: &Frame<'_, Faucet>, painter: &mut Painter) {
        painter.shrink_text_below(32.0);
        painter.slab([0.0, 0.0], [9.3, 9.2], 0.25, palette::SURFACE);
        painter.slab([9.6, 0.0], [20.0, 9.2], 0.25, palette::SURFACE);
        for motion in &mut frame.world.query::<&Motion<2>>().with::<&Droplet>() {
            let [x, y] = motion.position_at(frame.now);
            painter.polygon(
                [[x, y + 0.34], [x - 0.125, y + 0.06], [x + 0.125, y + 0.06]],
                palette::CYAN,
            );
            painter.disc([x, y], 0.145, palette::CYAN);
        }
        for tap in &mut frame.world.query::<&Tap>() {
            draw_tap(frame, painter, tap);
        }
        draw_timer(painter, frame.now);
        draw_frame_axis(painter);
        for (row, (missile, motion)) in
            (0..).zip(&mut frame.world.query::<(&Missile, &Motion<2>)>())
        {
            draw_missile(frame, painter, missile, motion);
            draw_frame_row(painter, missile, 2.25 - 0.85 * f64::from(row));
        }
    }

    fn marker(&self, frame: &Frame<'_, Faucet>, entity: EntityRef<'_>) -> Option<Marker> {
        Some(match entity.get::<&Motion<2>>() {
            Some(motion) => Marker::moving(&motion, frame.now, 0.35),
            None if entity.has::<Tap>() => Marker::fixed(HANDLE, 0.7),
            None => entity.has::<Timer>().then(|| Marker::fixed(TIMER, 0.8))?,
        })
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        match entity {
            _ if entity.has::<Tap>() => "faucet",
            _ if entity.has::<Timer>() => "timer",
            _ if entity.has::<Missile>() => "missile",
            _ => "drop",
        }
    }

    fn panel(&mut self, frame: &Frame<'_, Faucet>, ui: &mut Ui) {
        let pending = pending_by_kind::<FaucetEvent>(frame.world).into_iter();
        let world_events = pending.filter(|(kind, _)| !matches!(kind, FaucetEventKind::Shell(_)));
        match world_events.map(|(_, count)| count).sum::<usize>() {
            0 => ui.colored_label(
                palette::GREEN,
                "Nothing is pending: the world costs nothing.",
            ),
            count => ui.label(format!("World events pending: {count}")),
        };
        ui.horizontal(|ui| {
            if ui.button("Turn the faucet").clicked() {
                turn(frame);
            }
            if ui.button("Start again").clicked() {
                frame.restart();
            }
        });
    }

    fn input(&mut self, frame: &Frame<'_, Faucet>, input: Input) {
        match input {
            Input::Pressed(Key::T) => turn(frame),
            Input::Pressed(Key::R) => frame.restart(),
            _ => {}
        }
    }

    fn is_moving(&self, frame: &Frame<'_, Faucet>) -> bool {
        let rippling = |tap: &Tap| frame.age(tap.splashes[0], FADE).is_some();
        frame.now < OFF_AT
            || frame.world.query::<&Droplet>().iter().next().is_some()
            || frame.world.query::<&Tap>().iter().any(rippling)
    }
}

fn turn(frame: &Frame<'_, Faucet>) {
    let tap = frame.model.tap;
    match frame.get::<Tap>(tap).is_some_and(|it| it.open) {
        true => frame.send(tap, FaucetEvent::TurnOff),
        false => frame.send(tap, FaucetEvent::TurnOn),
    }
}

fn draw_tap(frame: &Frame<'_, Faucet>, painter: &mut Painter, tap: &Tap) {
    let ([x, y], [hx, hy]) = (SPOUT, HANDLE);
    painter.slab([0.6, y + 0.4], [x + 0.3, y + 0.95], 0.27, palette::WALL);
    painter.slab([x - 0.3, y + 0.1], [x + 0.3, y + 0.7], 0.0, palette::WALL);
    painter.slab(
        [x - 0.38, y - 0.05],
        [x + 0.38, y + 0.2],
        0.06,
        palette::MUTED,
    );
    painter.slab([0.55, y + 0.1], [0.9, y + 1.25], 0.08, palette::MUTED);
    painter.slab(
        [hx - 0.1, y + 0.9],
        [hx + 0.1, hy + 0.1],
        0.0,
        palette::MUTED,
    );
    let (reach, colour) = if tap.open {
        (0.65, palette::GREEN)
    } else {
        (0.22, palette::RED)
    };
    painter.slab([hx - reach, hy], [hx + reach, hy + 0.26], 0.12, colour);
    painter.slab(
        [x - 2.6, 1.0],
        [x + 2.6, WATER_LEVEL],
        0.0,
        palette::SURFACE.lerp_to_gamma(palette::BLUE, 0.35),
    );
    let rim = WATER_LEVEL + 0.5;
    painter.path(
        [
            [x - 2.6, rim],
            [x - 2.6, 1.0],
            [x + 2.6, 1.0],
            [x + 2.6, rim],
        ],
        4.0,
        palette::WALL,
    );

    for age in tap
        .splashes
        .iter()
        .filter_map(|&time| frame.age(time, FADE))
    {
        let ellipse = (0..=32).map(|step| {
            let (sine, cosine) = (f64::from(step) / 32.0 * std::f64::consts::TAU).sin_cos();
            [x + 1.8 * age * cosine, WATER_LEVEL + 0.22 * age * sine]
        });
        painter.path(ellipse, 2.0, palette::CYAN.gamma_multiply(1.0 - age as f32));
    }
    let state = if tap.open {
        "a drip every 0.3 s"
    } else {
        "closed: no events"
    };
    painter.label(
        [x, 0.5],
        format!("{state} ({} so far)", tap.drips),
        14.0,
        palette::TEXT,
    );
}

fn draw_timer(painter: &mut Painter, now: Time) {
    let left = (OFF_AT - now).as_secs_f64();
    painter.dial(
        TIMER,
        0.75,
        left / OFF_AT.as_secs_f64(),
        4.0,
        palette::PURPLE,
    );
    painter.label(TIMER, format!("{left:.1} s"), 16.0, palette::TEXT);
    let note = if left > 0.0 {
        "then TurnOff"
    } else {
        "sent TurnOff"
    };
    painter.label([TIMER[0], TIMER[1] - 1.2], note, 13.0, palette::MUTED);
}

fn draw_missile(
    frame: &Frame<'_, Faucet>,
    painter: &mut Painter,
    missile: &Missile,
    motion: &Motion<2>,
) {
    let ([x, y], ground) = (motion.position_at(frame.now), missile.height - FALL - 0.27);
    painter.line([10.1, ground], [19.5, ground], 2.0, palette::FAINT);
    let (top, colour, result) = match missile.fate {
        Fate::Flying => (missile.height + 0.55, palette::WALL, ""),
        Fate::SwitchedOff => (missile.height + 0.55, palette::GREEN, ": no hit"),
        Fate::Exploded => (ground + 0.12, palette::RED, ": hit"),
    };
    painter.slab([TARGET_X, ground], [TARGET_X + 0.9, top], 0.08, colour);
    let when = if missile.off_at < IMPACT {
        "before"
    } else {
        "after"
    };
    let margin = (missile.off_at - IMPACT)
        .max(IMPACT - missile.off_at)
        .as_secs_f64()
        * 1e3;
    let label = format!("switched off {margin:.0} ms {when} impact{result}");
    painter.text(
        [LAUNCH_X - 1.1, missile.height + 0.65],
        Align2::LEFT_CENTER,
        label,
        14.0,
        palette::TEXT,
    );

    if missile.fate == Fate::Exploded {
        for (along, size) in [
            (-0.75, 0.16),
            (-0.35, 0.26),
            (0.3, 0.55),
            (0.7, 0.42),
            (1.15, 0.18),
        ] {
            let shard = [[-1.0, 0.0], [0.2, 1.4], [0.9, 0.0]];
            painter.polygon(
                shard.map(|[across, up]| [x + along + across * size * 0.7, ground + up * size]),
                colour,
            );
        }
        if let Some(age) = frame.age(motion.time(), FADE) {
            painter.disc(
                [x, y],
                0.4 + 0.8 * age,
                palette::ORANGE.gamma_multiply(1.0 - age as f32),
            );
        }
        return;
    }
    let hull = if missile.fate == Fate::Flying {
        let flame = 1.45 + 0.1 * (frame.now.as_secs_f64() * 40.0).sin();
        painter.polygon(
            [[x - 0.95, y + 0.11], [x - flame, y], [x - 0.95, y - 0.11]],
            palette::YELLOW,
        );
        palette::ORANGE
    } else {
        palette::MUTED
    };
    painter.polygon(
        [[x - 0.5, y], [x - 1.0, y + 0.3], [x - 1.0, y - 0.3]],
        hull.gamma_multiply(0.7),
    );
    let outline = [
        [0.0, 0.0],
        [-0.3, 0.15],
        [-0.95, 0.15],
        [-0.95, -0.15],
        [-0.3, -0.15],
    ];
    painter.polygon(outline.map(|[along, up]| [x + along, y + up]), hull);
}

/// Where a time lies in the magnified frame.
fn magnified(time: Time) -> f64 {
    11.4 + 7.4 * (time - FRAME_START).ratio(FRAME).min(1.0)
}

fn draw_frame_axis(painter: &mut Painter) {
    painter.label(
        [15.1, 3.2],
        "one frame at 60 a second, magnified",
        13.0,
        palette::MUTED,
    );
    for edge in [FRAME_START, FRAME_START + FRAME] {
        let x = magnified(edge);
        painter.line([x, 0.95], [x, 2.85], 1.5, palette::WALL);
        painter.label(
            [x, 0.6],
            format!("{:.3} s", edge.as_secs_f64()),
            12.0,
            palette::MUTED,
        );
    }
}

fn draw_frame_row(painter: &mut Painter, missile: &Missile, y: f64) {
    let (off, hit) = (magnified(missile.off_at), magnified(IMPACT));
    let name = if missile.height > 6.0 {
        "upper"
    } else {
        "lower"
    };
    painter.text([11.2, y], Align2::RIGHT_CENTER, name, 12.0, palette::MUTED);
    painter.line(
        [magnified(FRAME_START), y],
        [magnified(FRAME_START + FRAME), y],
        1.5,
        palette::FAINT,
    );
    let strength = if missile.fate == Fate::Flying {
        0.55
    } else {
        1.0
    };
    let (purple, red) = (
        palette::PURPLE.gamma_multiply(strength),
        palette::RED.gamma_multiply(strength),
    );
    painter.disc([off, y], 0.12, purple);
    painter.label([off, y + 0.34], "SwitchOff", 12.0, purple);
    if missile.fate == Fate::SwitchedOff {
        painter.ring([hit, y], 0.12, 1.5, palette::MUTED);
        painter.text(
            [hit - 0.2, y + 0.34],
            Align2::LEFT_CENTER,
            "Hit, cancelled",
            12.0,
            palette::MUTED,
        );
    } else {
        painter.disc([hit, y], 0.12, red);
        painter.label([hit, y + 0.34], "Hit", 12.0, red);
    }
}

use hecs_desk::hecs::EntityRef;
use hecs_desk::motion::Motion;
use hecs_desk::{Span, Time};

use super::model::{Ball, FIRST_COUNT, Load, LoadEvent, Ramp, SPREAD, STAGE};
use super::plots::{self, Series};
use super::readings::Readings;
use super::wind::SIZE;
use crate::egui::{Key, RichText, Ui, UiBuilder, vec2};
use crate::paint::{Bounds, Painter, palette};
use crate::scene::{Actions, Frame, Input, Loop, Place, View};

/// The share of the picture, from the top, that the balls have. The plots have the rest.
const FIELD_SHARE: f64 = 0.34;

/// The picture of `Load`.
#[derive(Debug, Default)]
pub struct LoadView {
    discrete: Readings,
    continuous: Readings,
    /// The times shown by the last two frames, latest first.
    shown: [Time; 2],
}

impl LoadView {
    fn loops(&self) -> [Series<'_>; 2] {
        [
            Series {
                name: "Frame loop",
                colour: palette::PURPLE,
                readings: &self.continuous,
            },
            Series {
                name: "hecs-desk",
                colour: palette::YELLOW,
                readings: &self.discrete,
            },
        ]
    }

    /// Takes in the cost of the previous frame, if all of it lay well inside this stage: the start
    /// of a stage pays for spawning and switching.
    fn measure(&mut self, frame: &Frame<'_, Load>, ramp: &Ramp) {
        let [end, start] = self.shown;
        self.shown = [frame.now, end];
        if frame.now < end && frame.now < Time::ZERO + STAGE {
            (self.discrete, self.continuous) = Default::default();
        }
        let settled = ramp
            .since
            .is_some_and(|since| start > since + Span::from_millis(50));
        if settled && start < end && end < frame.now && frame.speed == 1.0 {
            let readings = match ramp.main_loop {
                Loop::Discrete => &mut self.discrete,
                Loop::Continuous => &mut self.continuous,
            };
            readings.add(ramp.balls.len() as u32, frame.cost);
        }
    }

    /// Both loops have been under 25 frames a second for a whole stage, and are losing to the
    /// balls rather than to drawing.
    fn is_decided(&self, frame: &Frame<'_, Load>, ramp: &Ramp) -> bool {
        let is_beaten = |series: &Series<'_>| {
            let last = series.readings.iter().next_back();
            series.readings.limit().is_some()
                && last.is_some_and(|(_, reading)| reading.shares()[0] > 0.45)
        };
        let is_late = ramp
            .since
            .is_some_and(|since| frame.now > since + STAGE / 2);
        is_late && ramp.main_loop == Loop::Continuous && self.loops().iter().all(is_beaten)
    }
}

impl View for LoadView {
    type Model = Load;

    const KEYS: &'static [(&'static str, &'static str)] = &[("R", "measure again")];
    const VISUALIZER: bool = false;

    fn bounds(&self, _: &Frame<'_, Load>) -> Bounds {
        Bounds::new([0.0, SIZE[1] - SIZE[1] / (FIELD_SHARE - 0.03)], SIZE)
    }

    fn draw(&mut self, frame: &Frame<'_, Load>, painter: &mut Painter) {
        let Ok(ramp) = frame.world.get::<&Ramp>(frame.model.ramp) else {
            return;
        };
        self.measure(frame, &ramp);
        let mut query = frame.world.query::<(&Ball, &Motion<2>)>();
        let balls = query.view();
        for &entity in ramp.balls.iter().take(FIRST_COUNT as usize) {
            if let Some((ball, motion)) = balls.get(entity) {
                let colour = palette::heat(1.0 + ball.lightness.log(SPREAD) as f32);
                // A fading tail shows the wind even in a still picture.
                let tail: u8 = if ball.lightness > 0.15 { 4 } else { 0 };
                for back in 1..=tail {
                    let at =
                        motion.position_at(frame.now - Span::from_millis(40) * u64::from(back));
                    painter.disc(
                        at,
                        0.03,
                        colour.gamma_multiply(0.6 - 0.11 * f32::from(back)),
                    );
                }
                painter.disc(
                    motion.position_at(frame.now),
                    0.035,
                    frame.tint(entity, colour),
                );
            }
        }
        painter.outline(Bounds::new([0.0; 2], SIZE), 1.0, palette::FAINT);
    }

    fn place(&self, frame: &Frame<'_, Load>, entity: EntityRef<'_>) -> Option<Place> {
        let motion = entity
            .get::<&Motion<2>>()
            .filter(|_| entity.get::<&Ball>().is_some_and(|ball| ball.shown))?;
        Some(Place {
            at: motion.position_at(frame.now),
            stored: motion.stored_position(),
            radius: 0.06,
        })
    }

    fn name(entity: EntityRef<'_>) -> &'static str {
        if entity.has::<Ramp>() { "ramp" } else { "ball" }
    }

    fn panel(&mut self, frame: &Frame<'_, Load>, ui: &mut Ui, actions: &mut Actions<Load>) {
        let Ok(ramp) = frame.world.get::<&Ramp>(frame.model.ramp) else {
            return;
        };
        let loops = self.loops();
        let running = &loops[usize::from(ramp.main_loop == Loop::Discrete)];
        ui.label(match ramp.since {
            Some(_) if frame.speed != 1.0 => "Measuring needs speed 1.".into(),
            Some(_) => format!(
                "Measuring {} balls: {}",
                plots::balls((ramp.balls.len() as f64).log2()),
                running.name
            ),
            None => "Finished.".into(),
        });
        for series in &loops {
            let verdict = match series.readings.limit() {
                Some(limit) if series.readings.iter().all(|(x, _)| x >= limit) => {
                    "under 25 a second from the start".into()
                }
                Some(limit) => format!("under 25 a second from {} balls", plots::balls(limit)),
                None => "not under 25 a second yet".into(),
            };
            ui.colored_label(series.colour, format!("{}: {verdict}", series.name));
        }
        let note = "No ball may move farther between visits than the fastest does in a 60 Hz frame. The frame loop visits them all at 60 Hz; with events, slow balls (blue) are visited less often. Under both, the first 2,000 are drawn.";
        ui.label(RichText::new(note).color(palette::MUTED));
        if ui.button("Measure again").clicked() {
            actions.restart();
        }
    }

    fn hud(&mut self, frame: &Frame<'_, Load>, ui: &mut Ui, actions: &mut Actions<Load>) {
        let Ok(ramp) = frame.world.get::<&Ramp>(frame.model.ramp) else {
            return;
        };
        if self.is_decided(frame, &ramp) {
            actions.send(frame.model.ramp, LoadEvent::Finish);
        }
        let (_, area) = ui
            .max_rect()
            .split_top_bottom_at_fraction(FIELD_SHARE as f32 + 0.02);
        ui.painter().rect_filled(area, 0.0, palette::BACKGROUND);
        let range = [ramp.most.min(FIRST_COUNT), ramp.most].map(|count| f64::from(count).log2());
        let inner = UiBuilder::new().max_rect(area.shrink2(vec2(10.0, 6.0)));
        ui.scope_builder(inner, |ui| plots::show(ui, &self.loops(), range));
    }

    fn input(&mut self, _: &Frame<'_, Load>, input: Input, actions: &mut Actions<Load>) {
        if input == Input::Pressed(Key::R) {
            actions.restart();
        }
    }
}
